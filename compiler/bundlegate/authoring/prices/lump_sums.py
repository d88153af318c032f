"""Decides whether a row with only an amount is a lump sum, or a sum of other rows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby
from math import gcd, prod

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.totals import mark_chapter_sums, mark_running_sums

_ZERO, _ONE = Decimal(0), Decimal(1)
_LEAST_ODDS = 10_000
_TOLERANCE = Decimal("0.02")


def readings_of_amounts(rows: Sequence[PricedRow]) -> Iterator[list[PricedRow]]:
    """The rows with their lump sums as lines. Less likely readings follow, if there are any."""
    tables = [list(it) for _, it in groupby(rows, lambda row: id(row.header.table))]
    has_amounts = any(map(_may_be_a_lump_sum, rows)) or any(map(_has_no_unit_cost, rows))
    likely = [list(_with_lump_sums(table)) for table in tables]
    likely = list(map(mark_chapter_sums, likely)) if has_amounts else likely
    yield [row for table in likely for row in table]
    if has_amounts:  # of which some may be sums under any name, such as `Huskostnad`
        yield [row for table in likely for row in _with_unnamed_sums(table)]
        for fewest in (2, 1):
            yield [row for table in tables for row in _with_lump_sums(table, fewest)]


def _with_unnamed_sums(rows: list[PricedRow]) -> list[PricedRow]:
    """Find the sums that stand below their lines, and then those that stand above."""
    for are_headings in (False, True):
        known = sum(row.is_sum for row in rows)
        marked = list(mark_running_sums(rows, fewest=2, are_headings=are_headings))
        if sum(row.is_sum for row in marked) == known + 1:  # two lines may give a third by chance
            marked = list(mark_running_sums(rows, fewest=3, are_headings=are_headings))
        rows = marked[::-1]
    return rows


def may_be_chance(sums: Sequence[PricedRow], lines: Sequence[PricedRow]) -> bool:
    """Whether the amounts are so round that these rows may equal their neighbours by chance."""
    step = gcd(*(round((line.amount or 0) * 100) for line in lines)) or 1
    return prod((it.amount or _ZERO) * 100 / step for it in sums[:9]) < _LEAST_ODDS


def _with_lump_sums(rows: Sequence[PricedRow], fewest: int = 0) -> Iterator[PricedRow]:
    """In a less likely reading, any amount heads a group if `fewest` rows below add up to it."""
    is_likely = not fewest
    suspects = {at for at, row in enumerate(rows) if _may_be_a_lump_sum(row)}
    if is_likely and not suspects:
        yield from rows
        return
    in_lines = [row.amount and (row.total or row.amount) for row in rows]
    in_all = [rows[at].total if at in suspects else it for at, it in enumerate(in_lines)]
    runs = _Runs(in_lines), _Runs(in_all)
    sums = [
        at for at, row in enumerate(rows) if row.amount is None and row.total and at not in suspects
    ]
    first_line = next((at for at, amount in enumerate(in_all) if amount), 0)
    end = sums[-1] if sums and sums[-1] > first_line else len(rows)
    codes = sorted(row.code for row in rows if row.amount is not None)
    for at, row in enumerate(rows):
        amount = row.total or _ZERO
        if at not in suspects:
            is_sum = not is_likely and _has_no_unit_cost(row) and runs[0].follow(at, amount, fewest)
            yield row._replace(amount=None, is_sum=True, is_chapter=True) if is_sum else row
        elif "quantity" not in row.header.columns:
            heads_a_group = not is_likely or _stands_out(rows, at)
            is_sum = heads_a_group and runs[1].follow(at, amount, fewest or 1)
            yield row._replace(is_sum=True, is_chapter=True) if is_sum else _as_line(row)
        elif row.code:
            following = codes[bisect_left(codes, row.code + ".") :][:1]
            is_chapter = any(it.startswith(row.code + ".") for it in following)
            is_sum = runs[0].follow(at, amount, 2) or runs[0].precede(at, amount, 2)
            yield row._replace(is_sum=True) if is_sum or is_chapter else _as_line(row)
        else:
            is_sum = any(it.follow(at, amount, 1) or it.precede(at, amount, 1) for it in runs)
            is_line = is_likely and at < end and not (is_sum or row.says(words.MARK_UP))
            yield _as_line(row) if is_line else row


def _may_be_a_lump_sum(row: PricedRow) -> bool:
    if row.amount is not None or (row.total or 0) <= 0 or row.is_sum or row.is_tax:
        return False
    return bool(row.label or row.code) and not row.mentions_a_sum


def _has_no_unit_cost(row: PricedRow) -> bool:
    """Then a line may be a heading that adds up the hours and amounts below it."""
    return bool(row.amount and "unit_cost" not in row.header.columns)


def _as_line(row: PricedRow) -> PricedRow:
    """With a unit cost, the amount shows the quantity. Without one, it is for no known unit."""
    if row.unit_cost and row.total:
        return row._replace(quantity=row.total / row.unit_cost, amount=row.total)
    return row._replace(
        cells=row.cells._replace(unit=""),
        quantity=_ONE,
        unit_cost=row.total,
        amount=row.total,
        is_lump_sum=True,
    )


def _stands_out(rows: Sequence[PricedRow], at: int) -> bool:
    """Whether a row is written as a heading is, compared with the row below it."""
    row, below = rows[at], rows[min(at + 1, len(rows) - 1)]
    if not (row.label and below.label):
        return False
    return (
        not row.source.cell(below.source.cells.index(below.label))
        or ("".join(row.source.cells).isupper() and not below.label.isupper())
        or (bool(below.code) and not row.code)
    )


class _Runs:
    """Tells whether the rows next to a row add up to its amount."""

    def __init__(self, amounts: Sequence[Decimal | None]) -> None:
        self._places = [at for at, amount in enumerate(amounts) if amount and amount > 0]
        self._totals = [_ZERO, *accumulate(amounts[at] or _ZERO for at in self._places)]

    def follow(self, at: int, amount: Decimal, fewest: int) -> bool:
        start = bisect_left(self._places, at + 1)
        end = self._find(self._totals[start] + amount)
        return end is not None and self._is_a_group(start, end, end, fewest)

    def precede(self, at: int, amount: Decimal, fewest: int) -> bool:
        end = bisect_left(self._places, at)
        start = self._find(self._totals[end] - amount)
        return start is not None and self._is_a_group(start, end, start, fewest)

    def _is_a_group(self, start: int, end: int, far_edge: int, fewest: int) -> bool:
        """A single row counts only if it stands alone, since two items often cost the same."""
        around = self._places[max(far_edge - 1, 0) : far_edge + 1]
        stands_alone = len(around) < 2 or around[1] - around[0] > 1
        return end - start > 1 or (end - start == fewest == 1 and stands_alone)

    def _find(self, total: Decimal) -> int | None:
        at = bisect_left(self._totals, total - _TOLERANCE)
        return at if at < len(self._totals) and self._totals[at] <= total + _TOLERANCE else None
