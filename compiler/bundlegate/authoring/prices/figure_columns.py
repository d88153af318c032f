"""Finds the columns of quantity, unit cost and total: by arithmetic first, and then by name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import currencies_in, parse_number
from bundlegate.authoring.prices.sheet_options import Role
from bundlegate.authoring.tables.table import Row

_MOST_COLUMNS_COMBINED = 48
_MOST_GUESSES = 3

Roles = Mapping[Role, Sequence[int]]  # the columns whose names fit each role


class FigureColumns(NamedTuple):
    quantity: int | None = None
    unit_cost: int | None = None
    total: int | None = None
    is_guess: bool = False  # neither a name nor arithmetic speaks for it
    subtotals: Sequence[int] = ()  # further columns of amounts, for the chapters

    @property
    def by_role(self) -> dict[Role, int]:
        roles: tuple[Role, ...] = ("quantity", "unit_cost", "total")
        return {role: n for role, n in zip(roles, self[:3], strict=True) if n is not None}


class Sample:
    """A header's names, with the first rows below it."""

    def __init__(self, names: Sequence[str], rows: Iterable[Row], ignored: Iterable[int]) -> None:
        self.names, self._rows, self._ignored = names, rows, set(ignored)

    @cached_property
    def rows(self) -> list[Row]:
        return list(self._rows)

    @cached_property
    def numbers(self) -> dict[int, dict[int, set[float]]]:
        """For each column that holds numbers, each row's possible values, apart from zero."""
        columns: dict[int, dict[int, set[float]]] = {}
        for row in self.rows:
            for column, cell in enumerate(row.cells[: len(self.names)]):
                parsed = parse_number(cell) if column not in self._ignored else None
                if parsed and any(values := set(map(float, parsed.readings.values()))):
                    columns.setdefault(column, {})[row.number] = values
        return dict(sorted(columns.items()))

    def agreement(self, quantity: int, price: int, total: int) -> tuple[float, bool]:
        """The share of rows that multiply out, and whether any does so with no factor of 1."""
        columns = [self.numbers.get(n, {}) for n in (quantity, price, total)]
        rows = [[it[n] for it in columns] for n in columns[2] if all(n in it for it in columns)]
        agreeing = [row for row in rows if any(_is_close(a * b, c) for a, b, c in product(*row))]
        return len(agreeing) / max(len(rows), 1), any({1} not in row[:2] for row in agreeing)

    def multiplies_out(self, quantity: int, price: int, total: int) -> bool:
        share, is_telling = self.agreement(quantity, price, total)
        return is_telling and share >= 0.5

    def is_well_filled(self, column: int) -> bool:
        """A column with a single figure, such as the sheet's total, holds no lines."""
        fullest = max(map(len, self.numbers.values()), default=0)
        return len(self.numbers.get(column, ())) * 4 > fullest

    def looks_like_money(self, column: int) -> bool:
        return any(currencies_in(row.cell(column)) for row in self.rows)

    def is_money(self, column: int) -> bool:
        return words.names_money(self.names[column])

    def is_quantity(self, column: int) -> bool:
        name = self.names[column]
        return bool(words.NAMES_A_QUANTITY.search(name) and not words.NAMES_A_PRICE.search(name))


def figure_columns(sample: Sample, roles: Roles, given: Iterable[Role]) -> list[FigureColumns]:
    """List the ways to read a header's figures. `given` are the roles that the user has named."""
    if "quantity" in roles and "unit_cost" in roles:
        return _one_if_they_add_up(sample, list(_under_known_names(sample, roles)))
    quantities = roles.get("quantity", [])
    quantity = quantities[0] if len(quantities) == 1 else None
    if "total" in given:
        return [FigureColumns(quantity, total=roles["total"][0])]
    found = _one_if_they_add_up(sample, list(_by_arithmetic(sample)))
    totals = [n for n in roles.get("total", []) if sample.is_well_filled(n)]
    if (
        not found
        and len(totals) == 1
        and (quantity is not None or _is_surely_the_total(sample, totals[0]))
    ):
        return [FigureColumns(quantity, total=totals[0])]
    fitting = [role for role in given if role in ("quantity", "unit_cost")]
    return [
        it
        for it in found or _by_loose_names(sample, roles)
        if all(it.by_role.get(role) in roles[role] for role in fitting)
    ]


def _is_surely_the_total(sample: Sample, column: int) -> bool:
    """Whether a column is the only one that is named `Total`. `Amount` may be a quantity."""
    named = [n for n in sample.numbers if words.NAMES_A_TOTAL.search(sample.names[n])]
    return named == [column] and not sample.is_quantity(column)


def _under_known_names(sample: Sample, roles: Roles) -> Iterator[FigureColumns]:
    prices = roles["unit_cost"]
    for price in prices:
        quantities = roles["quantity"]
        if len(prices) > 1:  # each bidder or version may have its own, to the left of its price
            quantities = [max((n for n in quantities if n < price), default=quantities[0])]
        found = [FigureColumns(n, price, _total_of(sample, roles, n, price)) for n in quantities]
        if len(found) > 1:
            found = [it for it in found if _is_confirmed(sample, it)] or found
        yield from found


def _is_confirmed(sample: Sample, columns: FigureColumns) -> bool:
    return columns.total is not None and sample.multiplies_out(*columns.by_role.values())


def _total_of(sample: Sample, roles: Roles, quantity: int, price: int) -> int | None:
    """The column of row totals: by its name, or else because it multiplies out."""
    named = roles.get("total", [])
    if len(named) == len(roles["unit_cost"]) == 1:
        return named[0]
    next_price = min((n for n in roles["unit_cost"] if n > price), default=len(sample.names))
    others = sample.numbers.keys() - {quantity, *roles["unit_cost"], *roles.get("code", [])}
    for column in sorted(others, key=lambda n: (n not in named, n < price, n)):
        if price < column < next_price or len(roles["unit_cost"]) == 1:
            is_named = words.NAMES_A_TOTAL.search(sample.names[column])
            if sample.multiplies_out(quantity, price, column) or (
                is_named and sample.agreement(quantity, price, column)[0]
            ):
                return column
    return next((n for n in named if price < n < next_price), None)


def _by_arithmetic(sample: Sample) -> Iterator[FigureColumns]:
    """Each column of money that is the product of two others."""
    columns = [n for n in sample.numbers if not words.WITH_TAX.search(sample.names[n])]
    columns = columns[:_MOST_COLUMNS_COMBINED]
    found: dict[int, tuple[float, FigureColumns]] = {}
    for total, pair in product(columns, combinations(columns, 2)):
        quantity, price = sorted(
            pair, key=lambda n: (not sample.is_quantity(n), sample.is_money(n))
        )
        is_named = sample.is_quantity(quantity) and sample.is_money(price)
        if total in pair or words.NOT_MONEY.search(sample.names[total]):
            continue
        if not (is_named or sample.is_money(total)):
            continue
        share, is_telling = sample.agreement(quantity, price, total)
        # Where every quantity is 1, only the names tell the price from the total.
        is_total = words.NAMES_A_TOTAL.search(sample.names[total])
        if share > 0.5 and (is_telling or (is_named and is_total)):
            score = share * len(sample.numbers[price].keys() & sample.numbers[total]) + is_named
            if score > found.get(total, (0,))[0]:
                found[total] = score, FigureColumns(quantity, price, total)
    readings = [it for _, it in found.values()]
    readings = [it for it in readings if sample.is_quantity(it.by_role["quantity"])] or readings
    # A column of subtotals multiplies out too, in the chapters that have one line.
    readings.sort(key=lambda it: len(sample.numbers[it.by_role["total"]]))
    named = [it for it in readings if words.NAMES_A_TOTAL.search(sample.names[it.total or 0])]
    best = {
        it[:2]: it._replace(
            subtotals=[other.by_role["total"] for other in readings if other[:2] == it[:2]]
        )
        for it in named or readings
    }
    for it in list(best.values()):  # `Price x50` is a rival of `Price x250`
        stem = sample.names[it.by_role["unit_cost"]].rstrip("0123456789")
        for n in columns:
            if sample.names[n] != stem == sample.names[n].rstrip("0123456789") != "":
                best.setdefault((it.quantity, n), FigureColumns(it.quantity, n))
    yield from sorted(best.values(), key=lambda it: it.unit_cost or 0)


def _one_if_they_add_up(sample: Sample, found: list[FigureColumns]) -> list[FigureColumns]:
    """Materials and labour are no rival prices if another column holds their sum."""
    parts = [it.total for it in found if it.total is not None]
    for column in sample.numbers if len(parts) > 1 else ():
        if _is_the_sum_of(sample, column, parts):
            return [FigureColumns(found[0].quantity, total=column)]
    return found


def _is_the_sum_of(sample: Sample, column: int, others: Sequence[int]) -> bool:
    parts = [sample.numbers.get(n, {}) for n in others]
    agrees = [
        _is_close(sum(min(part[row]) for part in parts if row in part), min(values))
        for row, values in sample.numbers[column].items()
        if sum(row in part for part in parts) > 1
    ]
    return sum(agrees) * 2 > len(agrees)


def _by_loose_names(sample: Sample, roles: Roles) -> Iterator[FigureColumns]:
    """With no arithmetic to go by, a name such as `Cost` may be a unit's or the whole row's."""
    columns = [n for n in sample.numbers if n not in roles.get("code", [])]
    money = [n for n in columns if sample.is_money(n) and sample.is_well_filled(n)]
    quantities = [*roles.get("quantity", [])] or [n for n in columns if sample.is_quantity(n)]
    quantities += [n for n in columns if sample.is_quantity(n) and n not in quantities]
    rates = [n for n in money if words.NAMES_A_UNIT_PRICE.search(sample.names[n])]
    totals = [n for n in money if words.NAMES_A_TOTAL.search(sample.names[n])]
    for total in totals:
        if _is_the_sum_of(sample, total, [n for n in money if n != total]):
            yield FigureColumns(next(iter(roles.get("quantity", [])), None), total=total)
            return
    if len({*quantities, *rates, *totals}) == 3 and quantities and rates and totals:
        yield FigureColumns(quantities[0], rates[0], totals[0])
        return
    for column in money:
        name = sample.names[column]
        is_rate = words.NAMES_A_RATE.search(name)
        is_total = words.NAMES_A_TOTAL.search(name) and not is_rate
        counts = [n for n in quantities if n != column]
        if counts and all(it == {1} for it in sample.numbers.get(counts[0], {}).values()):
            yield FigureColumns(counts[0], total=column)  # which is the unit cost too
            continue
        if not is_total:
            yield from (FigureColumns(n, column) for n in counts)
        if not (is_total or counts):
            unnamed = [n for n in columns if n not in money and (n or is_rate)]
            if len(unnamed) <= _MOST_GUESSES:
                yield from (FigureColumns(n, column, is_guess=True) for n in unnamed)
        if not (is_rate and (counts or words.NAMES_A_UNIT_PRICE.search(name))):
            may_count = sample.is_quantity(column) and not sample.looks_like_money(column)
            quantity = counts[0] if len(counts) == 1 else None
            yield FigureColumns(quantity, total=column, is_guess=may_count)


def _is_close(worked_out: float, stated: float) -> bool:
    return (
        abs(worked_out - stated) <= min(1, abs(stated) / 100) or abs(worked_out / stated - 1) < 1e-4
    )
