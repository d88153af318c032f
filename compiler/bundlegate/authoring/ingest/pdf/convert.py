"""Converts each page of a PDF, and notes the pages that a person should check."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

import pypdfium2
import tablers

from bundlegate.authoring.ingest.conversion import Conversion, left_out_note
from bundlegate.authoring.ingest.pdf.blocks import Block, Paragraph, Table, page_blocks
from bundlegate.authoring.ingest.pdf.continued_tables import repeat_headers
from bundlegate.authoring.ingest.pdf.markdown import to_markdown
from bundlegate.authoring.ingest.pdf.page import read_page
from bundlegate.authoring.ingest.pdf.words import Word
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise

_MOST_LOOSE_FIGURES = 2  # on a page, outside its tables
_WORDS_QUOTED = 5


def from_pdf(name: str, content: bytes) -> Conversion:
    left_out = Counter[str]()
    pages: list[list[Block]] = []
    crossed: dict[int, Sequence[Word]] = {}  # by page number
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > limits.PDF_PAGES:
                raise Refusal(f"{name} is past the limit of {limits.PDF_PAGES} pages; split it")
            document.init_forms()
            bookmarks = {
                " ".join(it.get_title().split()): it.level + 1 for it in document.get_toc()
            }
            left_out["attached file"] = document.count_attachments()
            with tablers.Document(bytes=content) as drawn:
                for index in range(len(document)):
                    text = read_page(name, document, index, left_out)
                    pages.append(page_blocks(text.words, drawn.get_page(index)))
                    if text.crossed:
                        crossed[index + 1] = text.crossed
    except (pypdfium2.PdfiumError, RuntimeError) as error:
        raise Refusal(f"{name} cannot be read: it is damaged or has a password ({error})") from None
    if not any(pages):
        reason = "it looks like a scan, or its text is scrambled"
        return Conversion("", [f"{reason}; run text recognition (OCR) on it first"])
    repeat_headers(pages)
    notes = [*_crossing_note(crossed), *_page_notes(pages), *left_out_note(left_out)]
    return Conversion(to_markdown(pages, bookmarks), notes, has_pages=True)


def _crossing_note(crossed: Mapping[int, Sequence[Word]]) -> Iterator[str]:
    if crossed:
        pages = join_names(
            f"{number} ('{' '.join(it.text for it in words[:_WORDS_QUOTED])}')"
            for number, words in crossed.items()
        )
        yield f"text that may be crossed out was kept as ordinary text, on page {pages}"


def _page_notes(pages: Sequence[Sequence[Block]]) -> Iterator[str]:
    blank, loose, bare, shared = [], [], [], []
    for number, blocks in enumerate(pages, 1):
        tables = [it for it in blocks if isinstance(it, Table)]
        if not blocks:
            blank.append(str(number))
        if (
            sum(it.figures_apart for it in blocks if isinstance(it, Paragraph))
            > _MOST_LOOSE_FIGURES
        ):
            loose.append(str(number))
        if any(it.grid.lacks_headings for it in tables):
            bare.append(str(number))
        if not all(it.is_sure for it in tables):
            shared.append(str(number))
    if blank:
        share = f"{len(blank)} of {pluralise(len(pages), 'page')}"
        yield f"no text on {share}, which may be scans or scrambled: {join_names(blank)}"
    if loose:
        yield f"rows that fit no columns were kept as text, on page {join_names(loose)}"
    if bare:
        yield f"no column headings were found for a table on page {join_names(bare)}"
    if shared:
        yield f"texts that stand apart share a cell, with | between, on page {join_names(shared)}"
