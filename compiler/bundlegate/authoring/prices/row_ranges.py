"""Finds ranges of rows that may be the costs: those that the sheet adds up or heads as costs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.blocks import is_a_numbering
from bundlegate.authoring.prices.cell_numbers import parse_number
from bundlegate.authoring.prices.choices import Proposal, propose
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.tables.table import Table, column_letters

_MOST_ROWS = 3000
_MOST_RANGES = 3
_SCALE = 1000  # figures are compared as whole thousandths
_TOLERANCE = 5


class _Range(NamedTuple):
    total: int
    column: int
    rows: range


def rows_of_costs(table: Table) -> range | None:
    """In a budget that has income too, the rows under its only heading for costs."""
    labelled = [
        (row, next(filter(words.WORD.search, row.cells), "")) for row in table.rows[:_MOST_ROWS]
    ]
    income = [row.number for row, label in labelled if words.INCOME.fullmatch(label.rstrip(":"))]
    if not income or len(table.rows) > _MOST_ROWS:
        return None
    costs = [
        row.number
        for row, label in labelled
        if words.COSTS.fullmatch(label) and not any(map(parse_number, row.cells))
    ]
    results = [row.number for row, label in labelled if words.RESULT.fullmatch(label)]
    ends = [it for it in (*income, *results, table.rows[-1].number + 1) if costs and it > costs[0]]
    return range(costs[0] + 1, min(ends)) if costs and min(ends) > costs[-1] + 1 else None


def summed_ranges(table: Table, options: SheetOptions) -> Iterator[Proposal]:
    """Propose the largest ranges whose sum stands in the sheet, each as a column of amounts."""
    if options.names_a_price or len(table.rows) > _MOST_ROWS:
        return
    columns: dict[int, dict[int, int]] = defaultdict(dict)
    for row in table.rows:
        for column, cell in enumerate(row.cells):
            number = parse_number(cell) if cell and column not in table.hidden_columns else None
            if number and (value := round(max(number.readings.values()) * _SCALE)) > 0:
                columns[column][row.number] = value
    ranges: list[_Range] = []
    for column, cells in columns.items():
        beside = (it for n, it in columns.items() if n != column and len(it) * 2 < len(cells))
        above = (it.cell(column) for it in table.rows if it.number < min(cells))
        is_numbering = is_a_numbering([it / _SCALE for it in cells.values()])
        if not (is_numbering or any(map(words.NOT_MONEY.search, above))):
            ranges += _ranges_in(
                column, cells, sorted(value for it in beside for value in it.values())
            )
    for _, column, rows in sorted(ranges, key=lambda it: -it.total)[:_MOST_RANGES]:
        letter = column_letters(column)
        flags = "--column", f"total={letter}", "--rows", f"{rows[0]}-{rows[-1]}"
        yield propose(options, *flags, columns={**options.columns, "total": letter}, rows=rows)


def _ranges_in(column: int, cells: Mapping[int, int], beside: Sequence[int]) -> Iterator[_Range]:
    """The ranges that end just above their sum, or start at the top and have it beside them."""
    rows, running = list(cells), [0, *accumulate(cells.values())]
    for end, value in enumerate(cells.values()):
        start = _place_of(running[end] - value, running)
        if start is not None and end - start > 1 and _is_no_accident(value):
            follows_a_gap = rows[start] - 1 not in cells
            if follows_a_gap and (rows[end] + 1 not in cells or end - start > 2):
                yield _Range(value, column, range(rows[start], rows[end] + 1))
        total = running[end + 1]
        if end > 1 and _is_no_accident(total) and _place_of(total, beside) is not None:
            yield _Range(total, column, range(rows[0], rows[end] + 1))


def _is_no_accident(total: int) -> bool:
    """Small counts often add up to another by chance."""
    return total > _SCALE * (1 if total % _SCALE else 100)


def _place_of(value: int, values: Sequence[int]) -> int | None:
    at = bisect_left(values, value - _TOLERANCE)
    return at if at < len(values) and values[at] <= value + _TOLERANCE else None
