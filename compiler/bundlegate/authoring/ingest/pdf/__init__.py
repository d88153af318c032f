"""Converts a PDF to markdown. A PDF holds only letters and lines, so the rest is inferred.

| Step | Modules |
|---|---|
| A page becomes `Word`s | `page`, with `letters`, `words`, `annotations` and `strikes` |
| Words become `Phrase`s and `Line`s | `lines` |
| Drawn cells become a `PageTable` | `ruled_tables` |
| So do lines whose figures line up | `aligned_tables`, `aligned_columns`, `aligned_cells` |
| Tables and paragraphs become `Block`s, in reading order | `blocks`, `side_by_side` |
| Blocks become markdown and notes | `convert`, `continued_tables`, `markdown` |
"""

from bundlegate.authoring.ingest.pdf.convert import from_pdf

__all__ = ["from_pdf"]
