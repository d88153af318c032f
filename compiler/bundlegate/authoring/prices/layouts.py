"""The ways to read one table, each as the options that choose it, and the headers that follow."""

import shlex
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, get_args

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import adjustment_named
from bundlegate.authoring.prices.blocks import Block, blocks_of, panes_of
from bundlegate.authoring.prices.cell_numbers import parse_number
from bundlegate.authoring.prices.choices import Choice, NothingPriced, Proposal, propose
from bundlegate.authoring.prices.figure_columns import (
    FigureColumns,
    Roles,
    Support,
    figure_columns,
    multiplies_out,
    with_given_columns,
)
from bundlegate.authoring.prices.header import ABOVE, Header, normalised, roles_in
from bundlegate.authoring.prices.sheet_options import (
    FIGURES,
    Role,
    SheetOptions,
    column_number,
    quoted,
)
from bundlegate.authoring.prices.two_row_header import with_headers_joined
from bundlegate.authoring.tables.table import Row, Table, column_letters
from bundlegate.base.errors import Refusal

_ROWS_ABOVE_WITH_NAMES = 8
_MOST_PARTS = 1000  # in a pane

Layout = Mapping[int, Header]  # a table's headers, by row number


class Candidate(NamedTuple):
    """A way to read a table's columns."""

    proposal: Proposal
    columns: FigureColumns
    block: Block
    part: int  # candidates of one part read the same rows and the same pane
    is_default: bool = False  # it is also what the table gives without the proposal's flags
    is_a_summary: bool = False  # its figures stand in the blocks that the default reads

    @property
    def is_sure(self) -> bool:
        return self.columns.support is Support.SURE

    @property
    def shipping_columns(self) -> list[int]:
        """The columns of shipping, apart from those that stand before the row's total."""
        block, total = self.block, self.columns.total
        is_named = total is not None and words.NAMES_A_TOTAL.search(block.name(total))
        start = total if total and is_named and self.columns.unit_cost is None else 0
        return [n for n in block.numbers if n > start and words.SHIPPING.search(block.name(n))]


class _Found(NamedTuple):
    block: Block
    roles: Roles
    readings: Sequence[FigureColumns]

    @property
    def sure(self) -> list[FigureColumns]:
        return [it for it in self.readings if it.support is Support.SURE]


class TableLayouts:
    """Examines a table once, and then lays it out for any options."""

    def __init__(self, table: Table, options: SheetOptions) -> None:
        letters = options.columns_by_letter
        names = {role: name for role, name in options.columns.items() if role not in letters}
        by_name = options._replace(columns=names)
        self.table = with_headers_joined(table, options)
        whole = _examine(self.table, by_name)
        panes = {} if options.where else panes_of(self.table)
        together = [letters.values(), *(e.by_role.values() for it in whole for e in it.sure)]
        if all(any(set(pane) >= set(columns) for pane in panes) for columns in together):
            self._panes = [_examine(it, by_name) for it in panes.values()]
        else:
            self._panes = [whole]

    def candidates(self, options: SheetOptions) -> list[Candidate]:
        """Every reading of every pane, starting with those that have the most support."""
        found: dict[Sequence[str], Candidate] = {}
        for number, pane in enumerate(self._panes):
            blocks = _fitting(pane, options)
            settled = _settled(blocks, options)
            has_default = any(it.is_default for it in found.values())
            for it in _candidates(blocks, settled, number * _MOST_PARTS, options):
                it = it._replace(is_default=it.is_default and not has_default)
                found.setdefault(it.proposal.flags, it)
        return sorted(found.values(), key=lambda it: -it.columns.support)

    def layouts(self, options: SheetOptions) -> list[Layout]:
        """The headers that the options lead to: one layout, and one for each added column."""
        first = self._layout(options)
        layouts = [first]
        for name in options.added_columns:
            column = column_number(name)
            letter = column_letters(first[min(first)].column(name) if column is None else column)
            layouts.append(self._layout(options._replace(columns={"total": letter}), first))
        return layouts

    def _layout(self, options: SheetOptions, beside: Layout | None = None) -> Layout:
        panes = [blocks for pane in self._panes if (blocks := _fitting(pane, options))]
        if not panes:
            raise NothingPriced(f"{self.table.name} has no figures in the columns that are named")
        found = next(filter(None, (_settled(it, options) for it in panes)), panes[0])
        return {
            row.number: _header(it, row, options, beside)
            for it in found
            for row in it.block.headers
        }


def _examine(table: Table, options: SheetOptions) -> list[_Found]:
    return [
        _Found(block, roles, figure_columns(block, roles))
        for block in blocks_of(table, options)
        if (roles := roles_in(block.names, options)) or not options.columns
    ]


def _candidates(
    blocks: Sequence[_Found], settled: Sequence[_Found], part: int, options: SheetOptions
) -> Iterator[Candidate]:
    """The readings of one pane. A block that the settled ones leave out is read by its rows."""
    read = {it.block for it in settled}
    figures = {round(e, 2) for it in read for n in it.numbers for e in it.values(n)}
    for place, it in enumerate([*settled[:1], *(it for it in blocks if it.block not in read)]):
        is_main = it.block in read
        is_below = bool(settled) and it.block.last_row > settled[0].block.headers[0].number
        for reading in it.readings:
            is_continued = is_below and reading.price == settled[0].readings[0].total
            is_apart = not (is_main or is_continued or options.rows) and len(blocks) > 1
            is_apart = is_apart and bool(settled or not it.block.weight)
            if settled and not is_main:
                reading = reading._replace(support=min(reading.support, Support.MONEY))
            values = it.block.values(reading.price)
            yield Candidate(
                _proposal(it, reading, options, is_apart),
                reading,
                it.block,
                part + (place + 1) * is_apart,
                is_default=is_main and reading == it.readings[0],
                is_a_summary=is_apart
                and sum(round(e, 2) in figures for e in values) * 2 >= len(values),
            )


def _fitting(pane: Sequence[_Found], options: SheetOptions) -> list[_Found]:
    """The blocks that have a reading within the rows and columns that the options name."""
    blocks, rows = [], options.rows
    for block, roles, readings in pane:
        if rows and not (block.headers[0].number < rows[-1] and rows[0] <= block.last_row):
            continue
        named = {role: roles[role][0] for role in options.columns if role in roles}
        given = {r: n for r, n in (named | options.columns_by_letter).items() if r in FIGURES}
        if given:
            readings = with_given_columns(block, roles, readings, given)
            has_names = block.weight > 1 and max(given.values()) < len(block.names)
            readings = [
                it
                for it in readings
                if it.price in block.numbers
                or (has_names and words.names_money(block.name(it.price)))
            ]
        if readings:
            blocks.append(_Found(block, roles, readings))
    if given_blocks := [it for it in blocks if it.block.weight and options.names_a_price]:
        # A row with a word for money in it does not interrupt a table that has a real header.
        best = max(it.block.weight for it in given_blocks)
        return [it for it in given_blocks if it.block.weight * 2 > best or it.sure[0].unit_cost]
    return blocks


def _settled(blocks: Sequence[_Found], options: SheetOptions) -> list[_Found]:
    """The blocks that are read together, if each has just one sure reading."""
    sure = [it for it in blocks if it.sure]
    sure = [it for it in sure if it.sure[0].quantity is not None] or sure
    if not sure or any(len(it.sure) > 1 for it in sure):
        return []
    first = sure[0].sure[0]
    for block, roles, readings in blocks[: blocks.index(sure[0])]:
        # A block such as labour above materials has its amounts in the same column.
        same = [it for it in readings if it.total is not None and it.total == first.total]
        # One with only amounts may be a summary, so it is read only if --rows takes it in.
        is_alike = same and (same[0].quantity is not None or first.quantity is None)
        if same and (options.rows or (block.weight and is_alike)):
            sure.append(_Found(block, roles, same))
    return sure


def _proposal(
    found: _Found, reading: FigureColumns, options: SheetOptions, is_apart: bool
) -> Proposal:
    block, roles, readings = found
    letters: dict[Role, str] = {reading.price_role: column_letters(reading.price)}
    quantities = {it.quantity for it in found.sure if it.price == reading.price}
    quantities.update(roles.get("quantity", [None]))
    if reading.unit_cost is not None and quantities != {reading.quantity}:
        letters = {"quantity": column_letters(reading.by_role["quantity"]), **letters}
    letters = {role: it for role, it in letters.items() if role not in options.columns}
    flags = [part for role, it in letters.items() for part in ("--column", f"{role}={it}")]
    if is_apart and block.rows:
        rows = range(block.rows[0].number, block.last_row + 1)
        flags += ["--rows", f"{rows[0]}-{rows[-1]}"]
        options = options._replace(rows=rows)

    def name(column: int) -> str:
        return quoted(block.name(column)) if block.name(column) else column_letters(column)

    label = f"{name(reading.price)} is for the whole row"
    if reading.quantity is not None and reading.unit_cost is not None:
        label = f"{name(reading.quantity)} × {name(reading.price)}"
    prices = [it.price for it in readings if it.support is reading.support]
    if sum(block.name(n) == block.name(reading.price) for n in set(prices)) > 1:
        label = _owner(block.table, block.headers[0], reading.price, prices) or label
    return propose(options, *flags, label=label, columns={**options.columns, **letters})


def _header(found: _Found, row: Row, options: SheetOptions, beside: Layout | None) -> Header:
    block, roles, (reading, *_) = found
    columns = reading.by_role
    is_same_rows = beside is not None and beside[min(beside)].table is block.table
    if is_same_rows and not multiplies_out(block, reading):
        columns = {"total": columns["total"]}  # shipping is for the row, whatever its quantity
    roles = {**roles, **{role: [n] for role, n in options.columns_by_letter.items()}}
    for role, places in roles.items():
        free = [n for n in places if n not in columns.values()]
        if role not in FIGURES and free and not (is_same_rows and role in ("code", "unit")):
            columns[role] = free[0]
    if "code" not in columns and block.has_chapter_numbers and 0 not in columns.values():
        columns["code"] = 0
    if "description" not in columns and not roles.keys() >= {"code", "quantity", "unit_cost"}:
        columns |= _wordiest_column(block, set(columns.values()))
    row = Row(row.number, [*row.cells, *[""] * (max(columns.values()) + 1 - len(row.cells))])
    if "total" not in columns:
        _refuse_unchecked_columns(block.table, row, columns, options)
    adjustments = {
        n: kind
        for n, cell in enumerate(row.cells)
        if n not in columns.values() and (kind := adjustment_named(cell.rpartition(ABOVE)[2]))
    }
    in_order = {role: columns[role] for role in get_args(Role) if role in columns}
    table = block.table
    return Header(table, row, in_order, adjustments, reading.subtotals, is_added=bool(beside))


def _wordiest_column(block: Block, taken: set[int]) -> dict[Role, int]:
    """The column with the most different texts, which is taken as the description."""
    columns = {
        n: {it for row in block.rows if "://" not in (it := row.cell(n)) and not parse_number(it)}
        for n in range(len(block.names))
        if n not in taken
    }
    counts = {
        n: (len(list(filter(words.WORD.search, it))), len(it - {""})) for n, it in columns.items()
    }
    best = max(counts, key=counts.__getitem__, default=None)
    return {"description": best} if best is not None and any(counts[best]) else {}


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
