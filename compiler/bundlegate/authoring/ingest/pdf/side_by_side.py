"""Separates tables that stand side by side on a PDF page, and were first read as one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bundlegate.authoring.ingest.cell_grid import Cell, Grid, grids_of, is_figure, is_heading

_WORD = re.compile(r"[^\W\d]{3}")

_Row = Sequence[str]


def separated(grid: Grid) -> Iterator[Grid]:
    """The grid itself, or the tables in it from left to right, each with its own headings."""
    cut = next((at for at in range(2, len(grid.columns) - 1) if _starts_a_table(grid, at)), None)
    if cut is None:
        yield grid
        return
    titles = grid.titles
    for side in (range(cut), range(cut, len(grid.columns))):
        cells = [
            Cell(row[column], range(number, number + 1), range(column, column + 1))
            for number, row in enumerate([grid.header, *grid.body])
            for column in (side if row else ())
        ]
        for part in grids_of(cells):
            edges = [
                range(grid.columns[it[0]].start, grid.columns[it[-1]].stop) for it in part.columns
            ]
            yield from separated(part._replace(titles=[*titles, *part.titles], columns=edges))
            titles = []


def _starts_a_table(grid: Grid, cut: int) -> bool:
    """Whether both sides have their own labels and figures, and something shows that a row's two
    halves do not belong together. A column of units or suppliers does not start a table."""
    left, right = [row[:cut] for row in grid.body], [row[cut:] for row in grid.body]
    labels = [row[0] for row in right if _WORD.search(row[0]) and _is_entry(row)]
    if len(labels) < 2 or len(set(labels)) * 2 <= len(labels) or sum(map(_is_entry, left)) < 2:
        return False
    if any(map(_parts_a_label_from_its_figure, left, right)):
        return False
    header = grid.header or [""] * len(grid.columns)
    if (
        header[cut - 1]
        and (
            header[1:cut] == header[cut + 1 : 2 * cut]  # the same headings again
            or (len(set(header[:cut])) == 1 and header[cut] == header[cut + 1] != header[0])
        )
    ):
        return True
    if all(header[cut + column] for row in right for column in _figures(row)):
        return False
    pairs = list(zip(left, right, strict=True))
    return (
        not {row[0] for row in left}.isdisjoint(labels)
        or _has_header_beside_figures(left, right)
        or _has_header_beside_figures(right, left)
        or (
            any(_is_entry(a) and not any(b) for a, b in pairs)
            and any(_is_entry(b) and not _figures(a) for a, b in pairs)
        )
    )


def _parts_a_label_from_its_figure(left: _Row, right: _Row) -> bool:
    before, after = [it for it in left if it], [it for it in right if it]
    return bool(before and after) and is_heading(before[-1]) and is_figure(after[0])


def _has_header_beside_figures(side: Sequence[_Row], other: Sequence[_Row]) -> bool:
    """Whether one side has headings, for the figures below, in a row of figures on the other."""
    return any(
        _figures(beside)
        and not _figures(row)
        and len(figures := _figures(below)) > 1
        and all(row[at] and not row[at][0].isdigit() for at in figures)
        for (row, below), beside in zip(pairwise(side), other, strict=False)
    )


def _is_entry(row: _Row) -> bool:
    """Whether a figure follows a label."""
    label = next((at for at, text in enumerate(row) if is_heading(text)), len(row))
    return any(map(is_figure, row[label:]))


def _figures(row: _Row) -> list[int]:
    return [at for at, text in enumerate(row) if is_figure(text)]
