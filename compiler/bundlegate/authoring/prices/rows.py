"""Walks through a price table, and gives each row to an entry, a reason or a trouble."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import changing_cells
from bundlegate.authoring.prices.amounts import (
    Notation,
    Unreadable,
    currencies_in,
    multiply_out,
    spell,
)
from bundlegate.authoring.prices.entry import (
    HUNDREDTHS,
    Cells,
    PricedRow,
    Trouble,
    read_entry,
    trouble_with,
    unreadable_cells,
    with_percentages_as_numbers,
    without_captions,
)
from bundlegate.authoring.prices.header import Header, header_in, names_a_code
from bundlegate.authoring.prices.multirow_items import waiting_post, with_code_from_above
from bundlegate.authoring.prices.request import Request, Role, quoted
from bundlegate.authoring.prices.row_filter import RowFilter
from bundlegate.authoring.prices.units import with_unit
from bundlegate.authoring.tables.markdown import Misaligned
from bundlegate.authoring.tables.table import Row, Table
from bundlegate.formats.derivation import Reason, SkippedRow

SHIFTED = (
    "some rows do not fit the header's columns",
    "Line them up. A cell that holds the separator, as 12,50 may, needs quotes around it.",
)
HEADLESS = (
    "some rows look like cost lines, but stand under no price header",
    "Put a header above them that names a code, a quantity and a unit cost, or remove them.",
)
SHARED = (
    "some rows share a merged price cell with the row above",
    "Unmerge it, and give each row its own price.",
)
ADJUSTED = (
    "some rows have a discount or a factor, and no total shows whether the price includes it",
    "Give each its total, or pass --ignore-totals to take the prices as they stand.",
)
_COLUMN_NUMBER = re.compile(r"\(?(\d+)\)?(?: ?[=(].*)?")  # `4`, `(4)` or `6 = 4 x 5`


@dataclass
class Reading:
    """All that is gathered from the tables, row by row."""

    request: Request
    headers: list[Header] = field(default_factory=list)  # the first of each table
    entries: list[PricedRow] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    troubles: dict[Trouble, list[str]] = field(default_factory=lambda: defaultdict(list))
    currencies: set[str] = field(default_factory=set)
    inferred: list[str] = field(default_factory=list)

    def skip(self, table: Table, row: Row, reason: Reason) -> None:
        text = " | ".join(filter(None, row.cells))[:120]
        self.skipped.append(SkippedRow(table.name, row.number, reason, text))

    def add(self, table: Table) -> None:
        rows = list(self._under_headers(table))
        numbers = (cell for *_, it in rows for cell in (it.quantity, it.unit_cost, it.total))
        notation = Notation(numbers, self.request.decimal_mark)
        post: Cells | None = None  # a coded row that still waits for its figures
        for header, row, cells in rows:
            try:
                entry = self._entry(header, row, cells, notation)
                if coded := with_code_from_above(post, entry):
                    entry = self._entry(header, row, coded, notation)
            except Unreadable:
                for trouble in unreadable_cells(header, cells, notation):
                    self._report(table, row, *trouble)
                continue
            post = waiting_post(post, entry)
            self.entries.append(entry)
            is_shared = entry.merged_above("unit_cost") or entry.merged_above("total")
            if is_shared and entry.quantity and entry.amount is None:
                self._report(table, row, SHARED, quoted(" ".join(row.cells)))
        self.currencies |= notation.currencies
        self.inferred += notation.inferred.values()

    def _entry(self, header: Header, row: Row, cells: Cells, notation: Notation) -> PricedRow:
        try:
            return read_entry(header, row, cells, notation)
        except Unreadable:
            cells = without_captions(cells)
            if cells.total:  # which will show whether `10 %` was read rightly
                cells = with_percentages_as_numbers(cells)
            if self.request.ignore_totals and cells.unit_cost:
                cells = cells._replace(total="")
            return read_entry(header, row, cells, notation)

    def check_line(self, line: PricedRow) -> None:
        trouble = trouble_with(line)
        if trouble and not (trouble[0] is HUNDREDTHS and self.request.price_scale):
            self._report(line.header.table, line.row, *trouble)
        if line.total is None and not self.request.ignore_totals:
            for cell, _ in changing_cells(line.header.adjustments, line.row):
                self._report(line.header.table, line.row, ADJUSTED, cell)
        if currency := line.cells.currency:
            self.currencies |= currencies_in(currency) or {currency.upper()}
        elif line.unit_cost == 1 and "/" not in line.cells.unit:  # a dollar costs a dollar
            self.currencies |= currencies_in(line.cells.unit)

    def _report(self, table: Table, row: Row, trouble: Trouble, detail: str) -> None:
        self.troubles[trouble].append(f"{table.name}, row {row.number}: {detail}")

    def _under_headers(self, table: Table) -> Iterator[tuple[Header, Row, Cells]]:
        header: Header | None = None
        places = list[int]()
        sieve = RowFilter(self.request.where)
        outside: list[Row] = []
        section = ""
        for row in table.rows:
            if not any(row.cells):
                self.skip(table, row, "empty")
                continue
            if type(row.cells[0]) is Misaligned:
                self._report(table, row, SHIFTED, row.cells[0])
                continue
            width = len(row.cells)
            cells = header and Cells._make([row.cells[n] if -1 < n < width else "" for n in places])
            if not (cells and cells.quantity[:1].isdigit()):
                if found := header_in(table, row, self.request):
                    header = self._take_header(found)
                    places = [header.columns.get(role, -1) for role in get_args(Role)]
                    sieve.follow(header)
                    continue
                if cells and names_a_code(cells.code) and (cells.quantity or cells.unit_cost):
                    header = None  # another kind of table starts here
            if not (header and cells):
                outside.append(row)
                continue
            if _numbers_the_columns(row, cells):
                self.skip(table, row, "header")
                continue
            section = cells.section or section  # often written only where it changes
            if _is_shifted(header, row, cells):
                counts = f"{width} cells under a header of {len(header.row.cells)}"
                self._report(table, row, SHIFTED, counts)
            elif self.request.where and (reason := sieve.why_not(header, row, cells)):
                self.skip(table, row, reason)
            elif self.request.hidden_rows == "skip" and row.number in table.hidden_rows:
                self.skip(table, row, "hidden")
            else:
                cells = with_unit(header, row, cells)
                yield header, row, cells._replace(section=section) if section else cells
        for row in outside:
            self._leave_outside(self.headers[-1], row)

    def _leave_outside(self, header: Header, row: Row) -> None:
        roles: tuple[Role, ...] = ("code", "quantity", "unit_cost", "total")
        code, *figures = (row.cell(header.columns.get(role, -1)) for role in roles)
        if code and multiply_out(*figures) and not any(map(words.TAX_ROW.match, row.cells)):
            self._report(header.table, row, HEADLESS, quoted(" ".join(row.cells)))
        elif sum(bool(spell(cell)) for cell in row.cells) > 1:
            self.skip(header.table, row, "figures outside the table")
        else:
            self.skip(header.table, row, "outside the table")

    def _take_header(self, header: Header) -> Header:
        self.skip(header.table, header.row, "header")
        self.currencies |= currencies_in(header.name_of(header.price_role))
        if not self.headers or self.headers[-1].table is not header.table:
            self.headers.append(header)
        return header


def _numbers_the_columns(row: Row, cells: Cells) -> bool:
    """A form's `1 2 3 4 5` under its header. A line would have words for its description."""
    if not _COLUMN_NUMBER.fullmatch(cells.description or cells.unit):
        return False
    matches = [_COLUMN_NUMBER.fullmatch(cell) for cell in row.cells if cell]
    return all(match and match[1] == str(number) for number, match in enumerate(matches, 1))


def _is_shifted(header: Header, row: Row, cells: Cells) -> bool:
    """An unquoted separator or a lost one moves every later number to the wrong column."""
    width = len(header.row.cells)
    if len(row.cells) == width or header.table.sheet:
        return False
    if len(row.cells) < width:
        return bool(spell(cells.unit))
    # Empty cells past the end are harmless, unless a number has moved into a last column of notes.
    ends_in_notes = width - 1 not in header.columns.values()
    return any(row.cells[width:]) or (ends_in_notes and bool(spell(row.cells[width - 1])))
