"""Fills the cells that a PDF page's ruled lines draw with the words that stand in them.

tablers finds the cells, but never reads the text. So no number can be lost or invented here.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, product
from typing import Any

import tablers

from bundlegate.authoring.ingest.cell_grid import STRUCK_START, Cell, grids_of
from bundlegate.authoring.ingest.pdf.lines import Line, Phrase, lines_of
from bundlegate.authoring.ingest.pdf.page_table import PageTable
from bundlegate.authoring.ingest.pdf.words import Word, upright
from bundlegate.base import limits
from bundlegate.compiler import markup

_COLUMN_GAP = 5  # points
_LINES_IN_A_ROW = 1000  # row numbers are this far apart, so that a row can be divided

_Place = tuple[range, range]  # a cell's rows and columns


def ruled_tables(page: Any, words: Sequence[Word], angle: int) -> Iterator[PageTable]:
    """`page` is tablers' own, and `angle` is that of most of its text."""
    edges = tablers.get_edges(page)
    if angle % 90 or len(edges["h"]) * len(edges["v"]) > limits.PDF_RULE_CROSSINGS:
        return  # a drawing
    height = page.width if page.rotation_degrees % 180 else page.height
    free = [word for word in words if word.angle % 90 == 0]
    tables = tablers.find_tables(page, extract_text=False)
    # The smallest first, as a table may stand inside a frame.
    for found in sorted(tables, key=lambda it: it.bbox[3] - it.bbox[1]):
        boxes = []
        for x1, y1, x2, y2 in (cell.bbox for cell in found.cells):
            corners = upright(x1, height - y1, angle), upright(x2, height - y2, angle)
            boxes.append(
                [sorted(round(it, 1) for it in axis) for axis in zip(*corners, strict=True)]
            )
        if table := _filled(boxes, free, angle):
            free = [word for word in free if word not in table.words]
            yield table


def _filled(
    boxes: Sequence[list[list[float]]], words: Sequence[Word], angle: int
) -> PageTable | None:
    xs, ys = (sorted({edge for box in boxes for edge in box[axis]}) for axis in (0, 1))
    places: dict[tuple[int, int], _Place] = {}
    for (left, right), (top, bottom) in boxes:
        rows = range(bisect(ys, top) - 1, bisect(ys, bottom) - 1)
        columns = range(bisect(xs, left) - 1, bisect(xs, right) - 1)
        places |= dict.fromkeys(product(rows, columns), (rows, columns))
    content = _words_by_place(words, angle, places, xs, ys)
    lines = {
        place: _cell_lines(inside)
        for whole, all_inside in content.items()
        for place, inside in _divided_by_columns(whole, all_inside, xs).items()
    }
    grids = grids_of(list(_cells(_with_missing_rules(lines))))
    if not grids or len(grids[0].columns) < 2 or len({rows.start for rows, _ in lines}) < 2:
        return None
    if _hides_columns(lines):
        return None
    inside = frozenset(word for cell in content.values() for word in cell)
    return PageTable(grids, list(pairwise(xs)), inside, ys[0])


def _words_by_place(
    words: Sequence[Word],
    angle: int,
    places: Mapping[tuple[int, int], _Place],
    xs: Sequence[float],
    ys: Sequence[float],
) -> dict[_Place, list[Word]]:
    """The words in each cell. `places` gives the cell that covers a row and a column."""
    content: dict[_Place, list[Word]] = defaultdict(list)
    place = None
    for before, word in pairwise([*words[:1], *words]):
        x, y = word.centre(angle)
        if word.text.startswith(STRUCK_START):  # the line through it may pass for a rule
            y -= word.size * 0.3
        row, column = bisect(ys, y) - 1, bisect(xs, x) - 1
        if place and _runs_on(before, word):
            pass
        elif 0 <= row < len(ys) - 1 and 0 <= column < len(xs) - 1:
            # A spreadsheet leaves some cells without borders.
            place = places.get((row, column), (range(row, row + 1), range(column, column + 1)))
        else:
            place = None
        if place:
            content[place].append(word)
    return content


def _divided_by_columns(
    place: _Place, words: list[Word], xs: Sequence[float]
) -> dict[_Place, list[Word]]:
    """Divide a cell that spans columns, if it has several texts and each keeps to one column.
    A shaded header often has no rules between its headings."""
    rows, columns = place
    phrases = [it for line in _cell_lines(words) for it in line.phrases] if len(columns) > 1 else []
    divided: dict[_Place, list[Word]] = defaultdict(list)
    for phrase in phrases:
        column = bisect(xs, phrase.left + 1) - 1
        if column not in columns or phrase.right - 1 > xs[column + 1]:
            return {place: words}
        divided[rows, range(column, column + 1)] += phrase.words
    return divided if len(divided) > 1 else {place: words}


def _runs_on(before: Word, word: Word) -> bool:
    """Whether a word goes on a text that is too long for its cell."""
    is_next = word.baseline == before.baseline and 0 < word.left - before.right < word.size * 0.35
    return word.follows_space and is_next


def _cell_lines(words: Sequence[Word]) -> list[Line]:
    angles = dict.fromkeys(word.angle for word in words)
    return [line for angle in angles for line in lines_of(it for it in words if it.angle == angle)]


def _hides_columns(cells: dict[_Place, list[Line]]) -> bool:
    """Whether the rules leave some columns or rows undivided, with figures in them."""
    lines = [line for cell in cells.values() for line in cell]
    apart = [
        (before, phrase)
        for line in lines
        for before, phrase in pairwise(line.phrases)
        if phrase.is_figure and phrase.left - before.right > line.size * 0.7
    ]
    return (
        any(before.is_figure for before, _ in apart)
        or _has_figures_side_by_side(cells)
        or len(apart) > max(2, len(lines) / 20)
        or any(len(rows) > 1 and _count_figures(cell) > 2 for (rows, _), cell in cells.items())
    )


def _has_figures_side_by_side(cells: dict[_Place, list[Line]]) -> bool:
    """Whether several figures in one ruled column stand well to the left of several others."""
    figures: dict[range, list[Phrase]] = defaultdict(list)
    for (_, columns), lines in cells.items():
        if _count_figures(lines):
            figures[columns] += [line.phrases[0] for line in lines if line.phrases[0].is_figure]
    return any(
        sorted(it.right for it in column)[2] + _COLUMN_GAP < sorted(it.left for it in column)[-3]
        for column in figures.values()
        if len(column) > 5
    )


def _count_figures(lines: Sequence[Line]) -> int:
    """The lines that are figures, or none if the cell is mostly text."""
    count = sum(line.phrases[0].is_figure for line in lines if len(line.phrases) == 1)
    return count if count * 2 > len(lines) else 0


def _with_missing_rules(cells: dict[_Place, list[Line]]) -> dict[_Place, list[Line]]:
    """Divide a cell that spans rows, if each of its lines is level with another row's figure."""
    row_at = {
        round(lines[0].baseline): rows
        for (rows, _), lines in cells.items()
        if len(rows) == 1 and _count_figures(lines)
    }
    divided: dict[_Place, list[Line]] = {}
    for (rows, columns), lines in cells.items():
        near = ([row_at.get(round(it.baseline) + step) for step in (0, -1, 1)] for it in lines)
        own = [next((it for it in found if it and it.start in rows), None) for found in near]
        if len(lines) > 1 and len(set(own) - {None}) == len(lines):
            divided |= {(row, columns): [it] for row, it in zip(own, lines, strict=True) if row}
        else:
            divided[rows, columns] = lines
    return divided


def _cells(cells: dict[_Place, list[Line]]) -> Iterator[Cell]:
    """A row with several figures above each other in a cell is divided into its lines."""
    baselines: dict[int, list[float]] = {
        rows.start: [] for (rows, _), lines in cells.items() if _count_figures(lines) > 1
    }
    for row in baselines:
        in_row = (lines for (rows, _), lines in cells.items() if rows.start == row)
        words = (word for line in chain(*in_row) for word in line.words)
        baselines[row] = [line.baseline for line in lines_of(words)]
    for (rows, columns), lines in cells.items():
        start = rows.start * _LINES_IN_A_ROW
        if rows.start not in baselines:
            yield Cell(_text(lines), range(start, rows.stop * _LINES_IN_A_ROW), columns)
            continue
        by_row = defaultdict(list)
        for line in lines:
            distances = [abs(it - line.baseline) for it in baselines[rows.start]]
            by_row[start + distances.index(min(distances))].append(line)
        yield from (Cell(_text(it), range(row, row + 1), columns) for row, it in by_row.items())


def _text(lines: Sequence[Line]) -> str:
    return markup.cell("\n".join(line.text for line in lines))
