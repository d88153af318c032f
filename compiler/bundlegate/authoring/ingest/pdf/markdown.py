"""Writes a PDF's blocks as markdown, with its headings and a mark for each page."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from bundlegate.authoring.ingest.cell_grid import STRUCK_END, STRUCK_START
from bundlegate.authoring.ingest.pdf.blocks import Block, Paragraph, Table
from bundlegate.authoring.tables.table import STRUCK
from bundlegate.compiler import markup
from bundlegate.formats.origin import PAGE_MARK, page_mark

_HEADING_SIZE = 1.12  # of the body text's
_LONGEST_HEADING = 120
_MOST_HEADING_LINES = 3


def to_markdown(pages: Sequence[Sequence[Block]], bookmarks: Mapping[str, int]) -> str:
    """`bookmarks` gives the level of each heading that the PDF itself lists."""
    parts = []
    for number, (blocks, levels) in enumerate(zip(pages, _heading_levels(pages), strict=True), 1):
        if blocks:
            parts.append(page_mark(number))
        for block in blocks:
            if isinstance(block, Table):
                parts += map(_without_page_marks, block.grid.blocks())
            elif level := bookmarks.get(block.text) or levels.get(block):
                parts.append(f"{'#' * min(level, 6)} {markup.line(block.text)}")
            else:
                parts.append(_without_page_marks(markup.paragraphs("\n".join(block.lines))))
    return _with_struck_marks("\n\n".join(parts))


def _heading_levels(pages: Sequence[Sequence[Block]]) -> list[dict[Paragraph, int]]:
    """For each page, the paragraphs that look like headings. The largest type has level 1."""
    texts = [[it for it in blocks if isinstance(it, Paragraph)] for blocks in pages]
    body_size = _usual_size(chain(*texts))
    headings = []
    for page in texts:
        # A page may be in larger type throughout.
        size = max(body_size, _usual_size(it for it in page if it.text.endswith(".")))
        headings.append([it for it in page if _looks_like_a_heading(it, size)])
    sizes = sorted({it.size for it in chain(*headings)}, reverse=True)
    repeats = Counter(it.text for it in chain(*texts))
    most_repeats = max(2, len(pages) / 2)  # with more, it is a running header
    return [
        {it: sizes.index(it.size) + 1 for it in page if repeats[it.text] <= most_repeats}
        for page in headings
    ]


def _usual_size(paragraphs: Iterable[Paragraph]) -> float:
    letters = Counter[float]()
    for paragraph in paragraphs:
        letters[paragraph.size] += len(paragraph.text)
    return max(letters, key=letters.__getitem__, default=0)


def _looks_like_a_heading(it: Paragraph, body_size: float) -> bool:
    if it.is_slanted:
        return False
    stands_out = it.size > body_size * _HEADING_SIZE or (it.is_bold and it.size >= body_size)
    is_short = len(it.lines) <= _MOST_HEADING_LINES and len(it.text) <= _LONGEST_HEADING
    has_words = re.search(r"[^\W\d]{2}", it.text) and " | " not in it.text
    return stands_out and is_short and bool(has_words) and not it.text.endswith((".", ",", ";"))


def _with_struck_marks(markdown: str) -> str:
    joined = markdown.replace(f"{STRUCK_END} {STRUCK_START}", " ")
    return joined.replace(STRUCK_START, STRUCK).replace(STRUCK_END, STRUCK)


def _without_page_marks(markdown: str) -> str:
    """Escape the document's own `(p.7)`, which would pass for one of ours."""
    return PAGE_MARK.sub(r"\\\g<0>", markdown)
