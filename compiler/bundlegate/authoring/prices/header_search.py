"""Finds a table's header rows, and which column plays which role under each."""

import shlex
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple, get_args

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import adjustment_named
from bundlegate.authoring.prices.cell_numbers import parse_number
from bundlegate.authoring.prices.choices import (
    Choice,
    Decide,
    Proposal,
    decide_by_the_sums,
    decide_if_confirmed,
    propose,
)
from bundlegate.authoring.prices.figure_columns import FigureColumns, Roles, Sample, figure_columns
from bundlegate.authoring.prices.header import ABOVE, Header, is_known_name, normalised, roles_in
from bundlegate.authoring.prices.sheet_options import FIGURES, Role, SheetOptions, quoted
from bundlegate.authoring.tables.table import Row, Table, column_letters
from bundlegate.base.errors import Refusal

_ROWS_SEARCHED = 200  # for a first header whose names are not all known
_ROWS_SAMPLED = 80
_ROWS_ABOVE_WITH_NAMES = 8
_LONGEST_NAME = 60


class PriceTable(NamedTuple):
    table: Table
    headers: Mapping[int, Header]  # by row number
    has_quantities: bool
    has_known_names: bool  # for a code, a quantity and a price
    refusal: Refusal | None = None  # raised only if this table is the one to read


class _Found(NamedTuple):
    row: Row
    sample: Sample
    roles: Roles
    readings: Sequence[FigureColumns]

    @property
    def has_quantities(self) -> bool:
        return any(it.quantity is not None and not it.is_guess for it in self.readings)


def find_headers(table: Table, options: SheetOptions) -> PriceTable | None:
    """Search a table for price headers. Gives None if it has none."""
    if any(role in FIGURES for role in options.columns_by_letter):
        found = list(_under_letters(table, options))
    else:
        found = list(_with_known_names(table, options))
        found = (
            _blocks_above(table, found[0], options) + found
            if found
            else _with_other_names(table, options)
        )
    if not found:
        return None
    has_quantities = any(it.has_quantities for it in found)
    has_known_names = has_quantities and any(
        it.roles.keys() >= {"code", "quantity"} and {"unit_cost", "total"} & it.roles.keys()
        for it in found
    )
    try:
        headers = {it.row.number: _header(table, it, options) for it in found}
    except Refusal as why:
        return PriceTable(table, {}, has_quantities, has_known_names, why)
    return PriceTable(table, headers, has_quantities, has_known_names)


def _with_known_names(table: Table, options: SheetOptions) -> Iterator[_Found]:
    quantity = -1
    for at, row in enumerate(table.rows):
        if row.cell(quantity)[:1].isdigit() or not any(row.cells):
            continue
        roles = roles_in(row.cells, options)
        if roles.keys() >= {"quantity", "unit_cost"} or ("total" in options.columns and roles):
            quantity = roles.get("quantity", [-1])[0]
            yield _examine(table, at, row, options)


def _with_other_names(table: Table, options: SheetOptions) -> list[_Found]:
    """A header with quantities outranks those with only amounts, which may head a summary."""
    found: list[_Found] = []
    for at, row in enumerate(table.rows):
        if not found and at > _ROWS_SEARCHED:
            break
        if _header_words(row) > bool(found) and (it := _examine(table, at, row, options)).readings:
            found.append(it)
    found = [it for it in found if it.has_quantities] or found
    return found[:1] + [it for it in found[1:] if len(it.readings) == 1]


def _blocks_above(table: Table, first: _Found, options: SheetOptions) -> list[_Found]:
    """Blocks such as labour above materials, which have their amounts in the same column."""
    above = table._replace(rows=list(takewhile(lambda it: it is not first.row, table.rows)))
    totals = {it.total for it in first.readings} - {None}
    return [
        it
        for it in _with_other_names(above, options)
        if it.has_quantities and len(it.readings) == 1 and it.readings[0].total in totals
    ]


def _under_letters(table: Table, options: SheetOptions) -> Iterator[_Found]:
    """Letters hold whatever the header says. With no header, they hold from the first figures."""
    lettered = [n for role, n in options.columns_by_letter.items() if role in FIGURES]

    def has_figures(row: Row) -> bool:
        return all(parse_number(row.cell(n)) for n in lettered)

    scores = [0 if has_figures(row) else _header_words(row) for row in table.rows]
    best = max(scores, default=0)
    places = [at for at, score in enumerate(scores) if score * 2 > best][: None if best > 1 else 1]
    headers = [(at, table.rows[at]) for at in places]
    first = next((at for at, row in enumerate(table.rows) if has_figures(row)), None)
    if first is None:
        return
    if not headers or (best == 1 and places[0] > first):
        above = [(at, row) for at, row in enumerate(table.rows[:first]) if any(row.cells)]
        headers = above[-1:] or [(-1, Row(0, [""] * len(table.rows[first].cells)))]
    for at, row in headers:
        padded = [*row.cells, *[""] * (max(lettered) + 1 - len(row.cells))]
        if (found := _examine(table, at, Row(row.number, padded), options)).readings:
            yield found


def _header_words(row: Row) -> int:
    """How many cells sound like column names, in a row of words that speaks of money."""
    cells = [cell for cell in row.cells if cell]
    figures = [it for it in cells if it[-1].isdigit() and parse_number(it)]
    if len(cells) < 2 or len(figures) * 3 > len(cells):
        return 0
    names = [cell for cell in cells if len(cell) <= _LONGEST_NAME and not parse_number(cell)]
    if not any(map(words.names_money, names)):
        return 0
    count = sum(
        bool(is_known_name(it) or words.names_money(it) or words.NAMES_A_QUANTITY.search(it))
        for it in names
    )
    return count if count > 2 or not any(map(parse_number, cells)) else 0


def _examine(table: Table, at: int, row: Row, options: SheetOptions) -> _Found:
    below = (table.rows[n] for n in range(at + 1, min(at + 5 * _ROWS_SAMPLED, len(table.rows))))
    filled = (it for it in below if sum(map(bool, it.cells)) > 1)
    rows = islice(takewhile(lambda it: _header_words(it) < 2, filled), _ROWS_SAMPLED)
    sample = Sample(row.cells, rows, table.hidden_columns)
    roles = roles_in(row.cells, options)
    if options.columns and not roles:
        return _Found(row, sample, roles, [])
    return _Found(row, sample, roles, figure_columns(sample, roles, options.columns))


def _header(table: Table, found: _Found, options: SheetOptions) -> Header:
    row, sample, roles, (reading, *others) = found
    if others or reading.is_guess:
        raise _choice(table, found, options)
    columns = reading.by_role
    for role, places in roles.items():
        if role not in FIGURES and (free := [n for n in places if n not in columns.values()]):
            columns[role] = free[0]
    if "description" not in columns and not roles.keys() >= {"code", "quantity", "unit_cost"}:
        columns |= _wordiest_column(sample, set(columns.values()))
    if "total" not in columns:
        _refuse_unchecked_columns(table, row, columns, options)
    adjustments = {
        n: kind
        for n, cell in enumerate(row.cells)
        if n not in columns.values() and (kind := adjustment_named(cell.rpartition(ABOVE)[2]))
    }
    in_order = {role: columns[role] for role in get_args(Role) if role in columns}
    return Header(table, row, in_order, adjustments, reading.subtotals)


def _wordiest_column(sample: Sample, taken: set[int]) -> dict[Role, int]:
    """The column with the most different texts, which is taken as the description."""
    texts = {
        n: len(
            {it for row in sample.rows if words.WORD.search(it := row.cell(n)) and "://" not in it}
        )
        for n in range(len(sample.names))
        if n not in taken
    }
    return {"description": max(texts, key=texts.__getitem__)} if any(texts.values()) else {}


def _choice(table: Table, found: _Found, options: SheetOptions) -> Choice:
    row, _, roles, readings = found
    prices = [it.unit_cost if it.unit_cost is not None else it.by_role["total"] for it in readings]
    is_named = "unit_cost" in roles and "quantity" in roles
    return Choice(
        f"{table.name}, row {row.number}: "
        + ("several columns could hold the figures" if is_named else "the names leave a choice"),
        [
            f"{column_letters(n)}: {quoted(row.cells[n])}"
            + (f", under {quoted(owner)}" if (owner := _owner(table, row, n, prices)) else "")
            for n in dict.fromkeys(prices)
        ],
        [_proposal(table, found, it, prices, options) for it in readings],
        decide=_decider(readings, is_named),
    )


def _decider(readings: Sequence[FigureColumns], is_named: bool) -> Decide | None:
    """Rival prices are the user's to choose among, even if only one of them adds up."""
    if is_named or any(len(it.by_role) == 3 for it in readings):
        return None
    return decide_if_confirmed if all(it.is_guess for it in readings) else decide_by_the_sums


def _proposal(
    table: Table,
    found: _Found,
    reading: FigureColumns,
    prices: Sequence[int],
    options: SheetOptions,
) -> Proposal:
    row, roles = found.row, found.roles
    price = reading.by_role.get("unit_cost", reading.total) or 0
    letters = {
        role: column_letters(n)
        for role, n in reading.by_role.items()
        if role not in options.columns
        and (n == price or (role == "quantity" and list(roles.get(role, [])) != [n]))
    }
    flags = [part for role, it in letters.items() for part in ("--column", f"{role}={it}")]
    meaning = "for one unit" if reading.unit_cost is not None else "for the whole row"
    label = _owner(table, row, price, prices) or f"{quoted(row.cells[price])} is {meaning}"
    return propose(options, *flags, label=label, columns={**options.columns, **letters})


def _owner(table: Table, header: Row, column: int, prices: Sequence[int]) -> str:
    """The bidder or version whose name stands above a price column, or above its group."""
    if ABOVE in header.cells[column]:
        return header.cells[column].partition(ABOVE)[0]
    start = max((n + 1 for n in prices if n < column), default=max(column - 1, 0))
    end = bisect_left(table.rows, header.number, key=lambda row: row.number)
    names: list[str] = []
    for row in reversed(table.rows[max(end - _ROWS_ABOVE_WITH_NAMES, 0) : end]):
        texts = (row.cell(n) for n in range(column, start - 1, -1))
        if name := next((it for it in texts if words.WORD.search(it)), ""):
            names.insert(0, " ".join(name.split())[:40])
        elif names and not any(row.cells):
            break
    return ", ".join(names[:3])


def _refuse_unchecked_columns(
    table: Table, row: Row, columns: Mapping[Role, int], options: SheetOptions
) -> None:
    """With no total to check them against, refuse figure columns that are likely to be wrong."""
    name = row.cells[columns["unit_cost"]]
    is_named = normalised(options.columns.get("unit_cost", "")) == normalised(name)
    if is_named and words.NAMES_A_TOTAL.search(name) and not words.NAMES_A_RATE.search(name):
        raise Refusal(
            f"{quoted(name)} seems to hold each row's total, which must not be multiplied by the"
            f" quantity. Pass --column {shlex.quote(f'total={name}')}; or, if it is the price of"
            " one unit, give the column's letter"
        )
    for role in ("quantity", "unit_cost"):
        if columns[role] in table.hidden_columns and role not in options.columns:
            letter = column_letters(columns[role])
            given = {**options.columns, role: letter}
            raise Choice(
                f"{table.name}: the {role} is in a hidden column, and no total shows that it holds",
                [f"{letter}: {quoted(row.cells[columns[role]])}"],
                [propose(options, "--column", f"{role}={letter}", columns=given)],
                "Or name the column to read instead.",
            )
