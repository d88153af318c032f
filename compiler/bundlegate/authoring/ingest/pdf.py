"""Converts a PDF to markdown: tables, headings and paragraphs, with a mark for each page."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, groupby
from typing import Any, NamedTuple

import pypdfium2
import tablers

from bundlegate.authoring.ingest.cell_grid import STRUCK_END, STRUCK_START, Grid, is_figure
from bundlegate.authoring.ingest.conversion import Conversion, left_out_note
from bundlegate.authoring.ingest.pdf_aligned_tables import aligned_tables
from bundlegate.authoring.ingest.pdf_lines import Line, lines_of, prose_columns
from bundlegate.authoring.ingest.pdf_ruled_tables import PageTable, ruled_tables
from bundlegate.authoring.ingest.pdf_side_by_side import separated
from bundlegate.authoring.ingest.pdf_words import Word, read_words
from bundlegate.authoring.tables.table import STRUCK
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler import markup
from bundlegate.formats.origin import PAGE_MARK, page_mark

_HEADING_SIZE = 1.12  # of the body text's
_LONGEST_HEADING = 120
_MOST_HEADING_LINES = 3
_PARAGRAPH_DISTANCE = 1.7  # between baselines, of the font's size
_MOST_LINES_INSIDE_A_TABLE = 8  # a page's footer and the next one's header


class _Paragraph(NamedTuple):
    """Lines of one style that follow each other closely, or one row of cells."""

    lines: Sequence[str]
    size: float
    is_bold: bool
    figures_apart: int  # how many stand apart, as in a table

    @property
    def text(self) -> str:
        return " ".join(self.lines)


class _Table(NamedTuple):
    grid: Grid
    columns: Sequence[tuple[float, float]]  # the left and right edge of each
    is_sure: bool


_Block = _Paragraph | _Table


def from_pdf(name: str, content: bytes) -> Conversion:
    left_out = Counter[str]()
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
                pages = [
                    _page_blocks(read_words(name, document, index, left_out), drawn.get_page(index))
                    for index in range(len(document))
                ]
    except (pypdfium2.PdfiumError, RuntimeError) as error:
        raise Refusal(f"{name} cannot be read: it is damaged or has a password ({error})") from None
    if not any(pages):
        reason = "it looks like a scan, or its text is scrambled"
        return Conversion("", [f"{reason}; run text recognition (OCR) on it first"])
    _repeat_headers(pages)
    notes = [*_page_notes(pages), *left_out_note(left_out)]
    markdown = _with_struck_marks("\n\n".join(_markdown(pages, bookmarks)))
    return Conversion(markdown, notes, has_pages=True)


def _page_blocks(words: Sequence[Word], drawn_page: Any) -> list[_Block]:
    """The page in reading order. Text that runs in other directions than most comes last."""
    letters = Counter[int]()
    for word in words:
        letters[word.angle] += len(word.text)
    blocks: list[_Block] = []
    for rank, (angle, _) in enumerate(letters.most_common()):
        ruled = (
            [] if rank else _best_ruled(list(ruled_tables(drawn_page, words, angle)), words, angle)
        )
        taken = {word for table in ruled for word in table.words}
        words = [word for word in words if word not in taken]
        for lines in prose_columns(lines_of(word for word in words if word.angle == angle)):
            here = [it for it in ruled if lines and _stands_among(it, lines)]
            ruled = [it for it in ruled if it not in here]
            blocks += _column_blocks(lines, here)
        blocks += _column_blocks([], ruled)
    return blocks


def _best_ruled(ruled: Sequence[PageTable], words: Sequence[Word], angle: int) -> list[PageTable]:
    """Leave out a ruled table that is only a part of a table, without its header or most rows."""
    aligned = aligned_tables(lines_of(it for it in words if it.angle == angle)) if ruled else ()
    headed = [table for table in aligned if table.grids[0].header]

    def is_part_of(part: PageTable, whole: PageTable) -> bool:
        if part.grids[0].header:
            is_less = len(part.words) * 2 < len(whole.words)
        else:
            is_less = whole.top < part.top or len(whole.columns) > 2
        return (
            is_less
            and part.words < whole.words
            and len(part.grids[0].columns) <= len(whole.columns)
        )

    return [part for part in ruled if not any(is_part_of(part, whole) for whole in headed)]


def _stands_among(table: PageTable, lines: Sequence[Line]) -> bool:
    right = max(line.phrases[-1].right for line in lines)
    return table.top < lines[-1].baseline and table.columns[0][0] < right


def _column_blocks(lines: Sequence[Line], ruled: Sequence[PageTable]) -> Iterator[_Block]:
    """One column's tables and paragraphs, from the top."""
    for is_text, group in groupby(_from_the_top(lines, ruled), lambda it: isinstance(it, Line)):
        items = list(group)
        if is_text:
            text = [it for it in items if isinstance(it, Line)]
            aligned = list(aligned_tables(text))
            taken = {word for table in aligned for word in table.words}
            items = _from_the_top([it for it in text if it.words[0] not in taken], aligned)
        paragraph: list[Line] = []
        for item in (*items, None):
            if paragraph and not (isinstance(item, Line) and _goes_on(paragraph[-1], item)):
                first = paragraph[0]
                figures = sum(it.is_figure for it in first.phrases) if first.is_table_row else 0
                yield _Paragraph(
                    [it.text for it in paragraph], round(first.size * 2) / 2, first.is_bold, figures
                )
                paragraph = []
            if isinstance(item, Line):
                paragraph.append(item)
            elif item:
                for grid in chain(*map(separated, item.grids)):
                    edges = [
                        (item.columns[it[0]][0], item.columns[it[-1]][1]) for it in grid.columns
                    ]
                    yield _Table(grid, edges, item.is_sure)


def _from_the_top(lines: Sequence[Line], tables: Sequence[PageTable]) -> list[Line | PageTable]:
    items: list[Line | PageTable] = [*lines, *tables]
    return sorted(items, key=lambda it: it.baseline if isinstance(it, Line) else it.top)


def _goes_on(above: Line, line: Line) -> bool:
    return (
        line.baseline - above.baseline < _PARAGRAPH_DISTANCE * line.size
        and abs(line.size - above.size) < 0.5
        and line.is_bold == above.is_bold
        and " | " not in above.text + line.text
    )


def _repeat_headers(pages: Sequence[list[_Block]]) -> None:
    """Give a table without a header that of the table which it continues, column under column."""
    above: _Table | None = None
    lines_between = 0
    for blocks in pages:
        for at, block in enumerate(blocks):
            if isinstance(block, _Paragraph):
                lines_between += len(block.lines)
                continue
            if block.grid.header:
                above = block
            elif (
                above
                and lines_between <= _MOST_LINES_INSIDE_A_TABLE
                and (header := _header_over(block, above))
            ):
                blocks[at] = block._replace(grid=block.grid._replace(header=header))
            else:
                above = None
            lines_between = 0


def _header_over(table: _Table, above: _Table) -> list[str]:
    """The headings of `above`, if each column of figures stands under just one of them."""
    values = [row[-1] for row in above.grid.body if row[-1]]
    if len(above.columns) == 2 and sum(map(is_figure, values)) * 2 < len(values):
        return []  # a form, whose first row is no header
    places: dict[int, int] = {}
    for at, (left, right) in enumerate(table.columns):
        over = [
            number
            for number, (start, end) in enumerate(above.columns)
            if min(right, end) - max(left, start) > min(right - left, end - start) / 3
        ]
        if len(over) == 1 and over[0] not in places.values():
            places[at] = over[0]
        elif any(is_figure(row[at]) for row in table.grid.body):
            return []
    if len(places) * 3 < len(above.columns) * 2:
        return []
    return [
        above.grid.header[places[at]] if at in places else "" for at in range(len(table.columns))
    ]


def _page_notes(pages: Sequence[Sequence[_Block]]) -> Iterator[str]:
    def numbers(test: Any) -> list[str]:
        return [str(number) for number, blocks in enumerate(pages, 1) if test(blocks)]

    if blank := numbers(lambda blocks: not blocks):
        share = f"{len(blank)} of {pluralise(len(pages), 'page')}"
        yield f"no text on {share}, which may be scans or scrambled: {join_names(blank)}"
    if unsure := numbers(lambda blocks: sum(getattr(it, "figures_apart", 0) for it in blocks) > 2):
        yield f"rows that fit no columns were kept as text, on page {join_names(unsure)}"
    if bare := numbers(
        lambda blocks: any(type(it) is _Table and it.grid.lacks_headings for it in blocks)
    ):
        yield f"no column headings were found for a table on page {join_names(bare)}"
    if shared := numbers(lambda blocks: not all(getattr(it, "is_sure", True) for it in blocks)):
        yield f"texts that stand apart share a cell, with | between, on page {join_names(shared)}"


def _markdown(pages: Sequence[Sequence[_Block]], bookmarks: Mapping[str, int]) -> Iterator[str]:
    texts = [[it for it in blocks if isinstance(it, _Paragraph)] for blocks in pages]
    everything = [it for page in texts for it in page]
    body_size, repeats = _usual_size(everything), Counter(it.text for it in everything)
    headings = []
    for page in texts:
        # A page may be in larger type throughout.
        sentences = [it for it in page if it.text.endswith(".")]
        size = max(body_size, _usual_size(sentences))
        headings.append({id(it) for it in page if _looks_like_a_heading(it, size)})
    is_running = {text for text, count in repeats.items() if count > max(2, len(pages) / 2)}
    sizes = sorted(
        {
            it.size
            for page, ids in zip(texts, headings, strict=True)
            for it in page
            if id(it) in ids
        },
        reverse=True,
    )
    for number, (blocks, ids) in enumerate(zip(pages, headings, strict=True), 1):
        yield from [page_mark(number)] if blocks else []
        for block in blocks:
            if isinstance(block, _Table):
                yield from map(_without_page_marks, block.grid.blocks())
            elif block.text in bookmarks or (id(block) in ids and block.text not in is_running):
                level = bookmarks.get(block.text) or sizes.index(block.size) + 1
                yield f"{'#' * min(level, 6)} {markup.line(block.text)}"
            else:
                yield _without_page_marks(markup.paragraphs("\n".join(block.lines)))


def _usual_size(paragraphs: Sequence[_Paragraph]) -> float:
    letters = Counter[float]()
    for paragraph in paragraphs:
        letters[paragraph.size] += len(paragraph.text)
    return max(letters, key=letters.__getitem__, default=0)


def _looks_like_a_heading(it: _Paragraph, body_size: float) -> bool:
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
