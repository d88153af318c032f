"""Divides a PDF page's words into tables and paragraphs, in reading order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from bundlegate.authoring.ingest.cell_grid import Grid
from bundlegate.authoring.ingest.pdf.aligned_tables import aligned_tables
from bundlegate.authoring.ingest.pdf.lines import Line, lines_of, prose_columns
from bundlegate.authoring.ingest.pdf.page_table import PageTable, Span
from bundlegate.authoring.ingest.pdf.ruled_tables import ruled_tables
from bundlegate.authoring.ingest.pdf.side_by_side import separated
from bundlegate.authoring.ingest.pdf.words import Word

_PARAGRAPH_DISTANCE = 1.7  # between baselines, of the font's size


class Paragraph(NamedTuple):
    """Lines of one style that follow each other closely, or one row of cells."""

    lines: tuple[str, ...]
    size: float
    is_bold: bool
    figures_apart: int  # how many stand apart, as in a table
    is_slanted: bool  # as a stamp or a watermark is

    @property
    def text(self) -> str:
        return " ".join(self.lines)


class Table(NamedTuple):
    grid: Grid
    columns: Sequence[Span]  # the left and right edge of each
    is_sure: bool  # that each text has a column of its own


Block = Paragraph | Table


def page_blocks(words: Sequence[Word], drawn_page: Any) -> list[Block]:
    """The page in reading order. Text that runs in other directions than most comes last."""
    letters = Counter[int]()
    for word in words:
        letters[word.angle] += len(word.text)
    blocks: list[Block] = []
    for rank, (angle, _) in enumerate(letters.most_common()):
        ruled = _whole_ruled_tables(drawn_page, words, angle) if rank == 0 else []
        taken = {word for table in ruled for word in table.words}
        words = [word for word in words if word not in taken]
        for lines in prose_columns(lines_of(word for word in words if word.angle == angle)):
            here = [it for it in ruled if lines and _stands_among(it, lines)]
            ruled = [it for it in ruled if it not in here]
            blocks += _column_blocks(lines, here)
        blocks += _column_blocks([], ruled)
    return blocks


def _whole_ruled_tables(drawn_page: Any, words: Sequence[Word], angle: int) -> list[PageTable]:
    """Leave out a ruled table that is only a part of a table, without its header or most rows."""
    ruled = list(ruled_tables(drawn_page, words, angle))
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


def _column_blocks(lines: Sequence[Line], ruled: Sequence[PageTable]) -> Iterator[Block]:
    """One column's tables and paragraphs, from the top."""
    for is_text, items in groupby(_lines_and_tables(lines, ruled), lambda it: isinstance(it, Line)):
        if is_text:
            yield from _paragraphs(it for it in items if isinstance(it, Line))
        else:
            yield from chain(*(_tables(it) for it in items if isinstance(it, PageTable)))


def _lines_and_tables(
    lines: Sequence[Line], ruled: Sequence[PageTable]
) -> Iterator[Line | PageTable]:
    """The ruled tables, and between them the aligned tables and the lines that are left over."""
    for is_text, items in groupby(_from_the_top(lines, ruled), lambda it: isinstance(it, Line)):
        if not is_text:
            yield from items
            continue
        text = [it for it in items if isinstance(it, Line)]
        aligned = list(aligned_tables(text))
        taken = {word for table in aligned for word in table.words}
        yield from _from_the_top([it for it in text if it.words[0] not in taken], aligned)


def _tables(found: PageTable) -> Iterator[Table]:
    for grid in chain(*map(separated, found.grids)):
        edges = [(found.columns[it[0]][0], found.columns[it[-1]][1]) for it in grid.columns]
        yield Table(grid, edges, found.is_sure)


def _paragraphs(lines: Iterable[Line]) -> Iterator[Paragraph]:
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _goes_on(groups[-1][-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        first = group[0]
        figures = sum(it.is_figure for it in first.phrases) if first.is_table_row else 0
        size = round(first.size * 2) / 2
        is_slanted = first.words[0].angle % 90 != 0
        yield Paragraph(tuple(it.text for it in group), size, first.is_bold, figures, is_slanted)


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
