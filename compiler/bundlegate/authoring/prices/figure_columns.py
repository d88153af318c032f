"""Lists the ways to read a block's columns as quantity, unit cost and total."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import combinations, product
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.blocks import Block, is_a_numbering
from bundlegate.authoring.prices.sheet_options import FIGURES, Role

_ROWS_MULTIPLIED = 25
_MOST_COLUMNS = 60
_MOST_GUESSES = 3

Roles = Mapping[Role, Sequence[int]]  # the columns whose names fit each role


class Support(IntEnum):
    """How much speaks for a reading before its total is known."""

    SHAPE = 0  # only that the columns hold figures
    MONEY = 1  # a name or a currency shows money, but not what it is the price of
    SURE = 2  # the names say what each figure is, or money multiplies out


class FigureColumns(NamedTuple):
    quantity: int | None = None
    unit_cost: int | None = None
    total: int | None = None
    support: Support = Support.SURE
    subtotals: Sequence[int] = ()  # further columns of amounts, for the chapters

    @property
    def by_role(self) -> dict[Role, int]:
        return {role: n for role, n in zip(FIGURES, self[:3], strict=True) if n is not None}

    @property
    def price_role(self) -> Role:
        return "total" if self.unit_cost is None else "unit_cost"

    @property
    def price(self) -> int:
        return self.by_role[self.price_role]


def figure_columns(block: Block, roles: Roles) -> list[FigureColumns]:
    """List every reading of a block, starting with those that have the most support."""
    others = {n for role in ("code", "unit") for n in roles.get(role, ()) if not block.is_money(n)}
    columns = [
        n for n in block.numbers if n not in others and not words.NAMES_TAX.match(block.name(n))
    ]
    columns = columns[:_MOST_COLUMNS]
    if any(block.is_money(n) and not words.WITH_TAX.search(block.name(n)) for n in columns):
        columns = [n for n in columns if not words.WITH_TAX.search(block.name(n))]
    named = list(_under_known_names(block, roles))
    products = _products(block, columns)
    for at, it in enumerate(named):  # a name gives way to the column that does multiply out
        better = (e for e in products if (e.quantity, e.total) == (it.quantity, it.total))
        better = (e for e in better if block.is_money(e.price))
        named[at] = it if _agreement(block, it)[0] >= 0.5 else next(better, it)
    found = named + [it for it in products if not named or _is_a_rival(block, it, named)]
    filled = [n for n in columns if block.is_well_filled(n)]
    found = _as_one_if_they_add_up(block, roles, found, filled)
    loose = list(_without_arithmetic(block, roles, filled))
    if any(it.support is Support.SURE for it in found):
        loose = [it._replace(support=min(it.support, Support.MONEY)) for it in loose]
    unique: dict[tuple[int | None, int], FigureColumns] = {}
    for it in sorted(found + loose, key=lambda it: -it.support):
        unique.setdefault((None if it.unit_cost is None else it.quantity, it.price), it)
    return list(unique.values())


def with_given_columns(
    block: Block, roles: Roles, found: Sequence[FigureColumns], given: Mapping[Role, int]
) -> list[FigureColumns]:
    """Keep the readings with the columns that the user has named, or else make one of those."""
    fitting = [it for it in found if given.items() <= it.by_role.items()]
    fitting = [it for it in fitting if it.support is fitting[0].support]
    if given.keys() == {"quantity"}:
        found = [it._replace(quantity=given["quantity"]) for it in found]
        return fitting or [it for it in found if given["quantity"] not in (it.unit_cost, it.total)]
    free = {role: [n for n in roles.get(role, ()) if n not in given.values()] for role in FIGURES}
    quantities = [given["quantity"]] if "quantity" in given else free["quantity"]
    price, total = given.get("unit_cost"), given.get("total")
    if price is None:
        # Beside a named unit cost, the total checks it, unless the two have nothing in common.
        named = [FigureColumns(n, it, total) for n in quantities[:1] for it in free["unit_cost"]]
        fitting = [it for it in fitting if it.unit_cost is None or _agreement(block, it)[0] == 1]
        fitting = [it for it in named if _agreement(block, it)[0] >= 0.5] + fitting
        fitting = fitting[:1] or [FigureColumns(next(iter(quantities), None), None, total)]
    made = [
        FigureColumns(n, price, _total_of(block, free, n, price) if total is None else total)
        for n in quantities
        if price is not None
    ]
    return [it._replace(support=Support.SURE) for it in fitting or made]


def _under_known_names(block: Block, roles: Roles) -> Iterator[FigureColumns]:
    prices = roles.get("unit_cost", ()) if "quantity" in roles else ()
    for price in prices:
        quantities = roles["quantity"]
        if len(prices) > 1:  # each bidder or version may have its own, to the left of its price
            quantities = [max((n for n in quantities if n < price), default=quantities[0])]
        found = [FigureColumns(n, price, _total_of(block, roles, n, price)) for n in quantities]
        yield from [it for it in found if multiplies_out(block, it)] or found


def _total_of(block: Block, roles: Roles, quantity: int, price: int) -> int | None:
    """The column of row totals: by its name, or else because it multiplies out."""
    named, prices = roles.get("total", []), {price, *roles.get("unit_cost", ())}
    next_price = min((n for n in prices if n > price), default=len(block.names))
    others = block.numbers.keys() - {quantity, *prices, *roles.get("code", [])}
    for column in sorted(others, key=lambda n: (n not in named, n < price, n)):
        if price < column < next_price or len(prices) == 1:
            share, is_telling = _agreement(block, FigureColumns(quantity, price, column))
            is_named = words.NAMES_A_TOTAL.search(block.name(column))
            if (is_telling and share >= 0.5) or (is_named and share):
                return column
    return next((n for n in named if len(prices) == 1 or price < n < next_price), None)


def _is_a_rival(block: Block, found: FigureColumns, named: Sequence[FigureColumns]) -> bool:
    """Whether a product is a second set of prices, beside those under known names."""
    is_named = block.is_quantity(found.by_role["quantity"]) and block.is_money(found.price)
    return is_named and all(
        found.total not in it[:3] and found.price != it.total and found[:2] != it[:2]
        for it in named
    )


def _products(block: Block, columns: Sequence[int]) -> list[FigureColumns]:
    """Each column that is the product of two others, with the pair that gives it most often."""

    def likeness_to_a_quantity(n: int) -> tuple[bool, bool, bool, float]:
        largest = max(block.values(n))
        is_whole = not any(it % 1 for it in block.values(n))
        return block.is_quantity(n), not block.is_money(n), is_whole, -largest

    best: dict[int, tuple[float, FigureColumns]] = {}
    for *pair, total in sorted(_products_in_any_row(block, columns)):
        price, quantity = sorted(pair, key=likeness_to_a_quantity)
        is_named = block.is_quantity(quantity) and block.is_money(price)
        is_money = is_named or block.is_money(total) or block.is_money(price)
        it = FigureColumns(quantity, price, total, Support.SURE if is_money else Support.SHAPE)
        share, is_telling = _agreement(block, it)
        # Where every quantity is 1, only the names tell the price from the total.
        is_telling |= is_named and bool(words.NAMES_A_TOTAL.search(block.name(total)))
        is_other = any(words.NOT_MONEY.search(block.name(n)) for n in (price, total))
        if share > 0.5 and is_telling and not is_other:
            score = share * len(block.numbers[price].keys() & block.numbers[total]) + is_named
            best[total] = max(best.get(total, (0, it)), (score, it), key=lambda it: it[0])
    found: list[FigureColumns] = []
    for _, it in sorted(best.values(), key=lambda it: -it[0]):
        if all(set(it[:3]) != set(other[:3]) for other in found):  # as where quantities are 1
            found.append(it)
    found = [it for it in found if block.is_quantity(it.by_role["quantity"])] or found
    # A column of subtotals multiplies out too, in the chapters that have one line.
    found.sort(key=lambda it: len(block.numbers[it.by_role["total"]]))
    by_pair = {
        it[:2]: it._replace(subtotals=[o.by_role["total"] for o in found if o[:2] == it[:2]])
        for it in found
    }
    return sorted(by_pair.values(), key=lambda it: it.price)


def _products_in_any_row(block: Block, columns: Sequence[int]) -> set[tuple[int, int, int]]:
    found = set()
    step = len(block.rows) // _ROWS_MULTIPLIED + 1
    for row in block.rows[::step]:
        cells = sorted((it, n) for n in columns for it in block.numbers[n].get(row.number, ()))
        for (a, first), (b, second) in combinations(cells, 2):
            at = bisect_left(cells, (a * b - abs(a * b) / 100, 0))
            for stated, total in cells[at : at + 4]:
                if len({first, second, total}) == 3 and stated and _is_close(a * b, stated):
                    found.add((min(first, second), max(first, second), total))
    return found


def _as_one_if_they_add_up(
    block: Block, roles: Roles, found: list[FigureColumns], columns: Sequence[int]
) -> list[FigureColumns]:
    """Materials, labour and shipping are no rival prices if another column holds their sum."""
    money = [n for n in columns if block.is_money(n) or words.SHIPPING.search(block.name(n))]
    products = [it.total for it in found if it.total is not None]
    extras = [n for n in money if words.SHIPPING.search(block.name(n))]
    for column in columns:
        parts = [n for n in (products + extras if found else money) if n != column]
        if (found or column in money) and _is_the_sum_of(block, column, parts):
            quantities = [it.quantity for it in found] or roles.get("quantity", [None])
            return [FigureColumns(quantities[0], total=column)]
    return found


def _is_the_sum_of(block: Block, column: int, others: Sequence[int]) -> bool:
    parts = [block.numbers.get(n, {}) for n in others]
    agrees = [
        _is_close(sum(min(part[row]) for part in parts if row in part), min(values))
        for row, values in block.numbers[column].items()
        if sum(row in part for part in parts) > 1
    ]
    return sum(agrees) * 2 > len(agrees)


def _without_arithmetic(
    block: Block, roles: Roles, columns: Sequence[int]
) -> Iterator[FigureColumns]:
    """Read each column as the price of a unit, and as the row's whole amount."""
    columns = [n for n in columns if block.is_money(n) or not is_a_numbering(block.values(n))]
    money = [n for n in columns if block.is_money(n) and not words.SHIPPING.search(block.name(n))]
    counts = [n for n in columns if block.is_quantity(n) and not block.shows_a_currency(n)]
    counts = list(dict.fromkeys((*roles.get("quantity", ()), *counts)))
    money = [n for n in money if n not in counts]
    unnamed = [n for n in columns if n not in (*money, *counts) and not block.is_money(n)]
    rates = [n for n in money if words.NAMES_A_RATE.search(block.name(n))]
    totals = [n for n in money if words.NAMES_A_TOTAL.search(block.name(n))]
    totals = [n for n in totals if not words.NAMES_A_UNIT_PRICE.search(block.name(n))]
    rates = [n for n in rates if n not in totals]
    quantity = counts[0] if len(counts) == 1 else next(iter(roles.get("quantity", ())), None)

    def is_always_one(column: int) -> bool:
        return set(block.values(column)) == {1}

    for column in dict.fromkeys(totals + money + unnamed):
        name = block.name(column)
        if words.NOT_MONEY.search(name):
            continue
        support = Support.MONEY if column in money else Support.SHAPE
        is_a_units = column in rates and bool(counts or words.NAMES_A_UNIT_PRICE.search(name))
        is_a_units |= money == [column] and _is_a_bills_price(block, roles, column)
        if column not in totals and (is_a_units or not all(map(is_always_one, counts))):
            is_sure = is_a_units and len(counts) == 1 and not totals
            yield from (
                FigureColumns(n, column, None, Support.SURE if is_sure else support) for n in counts
            )
        if column not in totals and not counts:
            guesses = [n for n in unnamed if n != column and (n or column in rates)]
            guesses = [n for n in guesses if is_a_units or not block.has_the_shape_of_money(n)]
            as_guess = Support.SHAPE if is_a_units else support
            yield from (FigureColumns(n, column, None, as_guess) for n in guesses[:_MOST_GUESSES])
        if totals == [column]:
            support = Support.SURE
        elif column in rates and (is_a_units or len(rates) < len(money)):
            support = Support.SHAPE
        yield FigureColumns(quantity, None, column, support)
    for column in counts if not money else ():  # `Amount` may be either
        if block.is_money(column):
            yield FigureColumns(None, None, column, Support.SHAPE)


def _is_a_bills_price(block: Block, roles: Roles, column: int) -> bool:
    """In a bill with units, as in NS 3420, `Pris` is a unit's, unless the quantities divide it."""
    if not (roles.keys() >= {"unit", "quantity"} and words.PRICE.fullmatch(block.name(column))):
        return False
    quantities, prices = block.numbers.get(roles["quantity"][0], {}), block.numbers[column]
    pairs = [(min(quantities[n]), min(it)) for n, it in prices.items() if n in quantities]
    is_divided = all(round(price / quantity, 6) % 1 == 0 for quantity, price in pairs)
    return not (is_divided and any(1000 % quantity for quantity, _ in pairs))


def _agreement(block: Block, found: FigureColumns) -> tuple[float, bool]:
    """The share of rows that multiply out, and whether any does so with no factor of 1."""
    columns = [block.numbers.get(-1 if n is None else n, {}) for n in found[:3]]
    rows = [[it[n] for it in columns] for n in columns[2] if all(n in it for it in columns)]
    agreeing = [row for row in rows if any(_is_close(a * b, c) for a, b, c in product(*row))]
    return len(agreeing) / max(len(rows), 1), any({1} not in row[:2] for row in agreeing)


def multiplies_out(block: Block, found: FigureColumns) -> bool:
    share, is_telling = _agreement(block, found)
    return is_telling and share >= 0.5


def _is_close(worked_out: float, stated: float) -> bool:
    return abs(worked_out - stated) <= max(min(1, abs(stated) / 100), abs(stated) / 10_000)
