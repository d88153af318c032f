"""Reads a price table's rows in order, following its headers and applying the filters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import changing_cells
from bundlegate.authoring.prices.cell_numbers import (
    NumberReader,
    Unreadable,
    multiply_out,
    parse_number,
)
from bundlegate.authoring.prices.currencies import currencies_in
from bundlegate.authoring.prices.header import Header, names_a_code, normalised
from bundlegate.authoring.prices.layouts import Layout
from bundlegate.authoring.prices.multirow_items import unfinished_item, with_code_from_above
from bundlegate.authoring.prices.priced_row import (
    Cells,
    PricedRow,
    at_its_total,
    read_row,
    with_percentages_as_numbers,
    without_captions,
    without_errors,
)
from bundlegate.authoring.prices.row_problems import (
    ADJUSTED,
    HEADLESS,
    HUNDREDTHS,
    MONEY_AS_QUANTITY,
    SHARED,
    SHIFTED,
    RowProblem,
    problem_with,
    unreadable_cells,
)
from bundlegate.authoring.prices.sheet_options import Condition, Role, SheetOptions, quoted
from bundlegate.authoring.prices.units import with_unit
from bundlegate.authoring.tables.markdown import Misaligned
from bundlegate.authoring.tables.table import STRUCK, Row, Table
from bundlegate.formats.derivation import Reason, SkippedRow

_NO_CODE = re.compile(r"[-–—?]+|n/?a|none|tbd", re.IGNORECASE)
_COLUMN_NUMBER = re.compile(r"\(?(\d+)\)?(?: ?[=(].*)?")  # `4`, `(4)` or `6 = 4 x 5`


@dataclass
class RowReader:
    """Collects the rows of the tables that are added: read, skipped or with a problem."""

    options: SheetOptions
    headers: list[Header] = field(default_factory=list)  # the first of each table
    rows: list[PricedRow] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    problems: dict[RowProblem, list[str]] = field(default_factory=lambda: defaultdict(list))
    rows_with_problems: set[int] = field(default_factory=set)
    currencies: set[str] = field(default_factory=set)
    errors_in_unused_rows: list[str] = field(default_factory=list)
    inferred: list[str] = field(default_factory=list)

    def skip(self, table: Table, row: Row, reason: Reason) -> None:
        text = " | ".join(filter(None, row.cells))[:120]
        self.skipped.append(SkippedRow(table.name, row.number, reason, text))

    def add(self, layout: Layout) -> None:
        table = layout[min(layout)].table
        if layout[min(layout)].is_added:  # its rows are checked apart from the first layout's
            table = table._replace()
            layout = {number: replace(it, table=table) for number, it in layout.items()}
        rows = list(self._under_headers(table, layout))
        figures = (cell for *_, it in rows for cell in (it.quantity, it.unit_cost, it.total))
        numbers = NumberReader(figures, self.options.decimal_mark)
        item: Cells | None = None  # a coded row that still waits for its figures
        for header, row, cells in rows:
            try:
                priced = self._read_row(header, row, cells, numbers)
                if coded := with_code_from_above(item, priced):
                    priced = self._read_row(header, row, coded, numbers)
            except Unreadable:
                for problem in unreadable_cells(header, cells, numbers):
                    self._report(table, row, *problem)
                continue
            item = unfinished_item(item, priced)
            self.rows.append(at_its_total(priced) if self.options.use_totals else priced)
            if priced.quantity and priced.amount is None:
                self._check_unpriced(priced)
        self.currencies |= numbers.currencies
        self.inferred += numbers.inferred.values()

    def _read_row(self, header: Header, row: Row, cells: Cells, numbers: NumberReader) -> PricedRow:
        try:
            return read_row(header, row, cells, numbers)
        except Unreadable:
            if cells.total == f"{STRUCK}0{STRUCK}":  # withdrawn, and in none of the sums
                cells = cells._replace(quantity="", unit_cost="", total="")
            is_in_words = cells.quantity and not parse_number(cells.quantity)
            if is_in_words and "unit_cost" not in header.columns and parse_number(cells.total):
                cells = cells._replace(
                    quantity="1", unit=""
                )  # `2 (3 pack)` does not change the amount
            if unused := without_errors(header, row, cells):
                self.errors_in_unused_rows.append(f"{header.table.name}, row {row.number}")
            cells = without_captions(header, row, unused or cells)
            if cells.total:  # which will show whether `10 %` was read rightly
                cells = with_percentages_as_numbers(cells)
            if self.options.ignore_totals and cells.unit_cost:
                cells = cells._replace(total="")
            elif self.options.use_totals and parse_number(cells.total):
                quantity = cells.quantity if parse_number(cells.quantity) else ""
                cells = cells._replace(quantity=quantity, unit_cost="")
            return read_row(header, row, cells, numbers)

    def _check_unpriced(self, row: PricedRow) -> None:
        """A row with a quantity and no price is skipped, unless its price stands elsewhere."""
        table, text = row.header.table, quoted(" ".join(row.source.cells))
        if row.merged_above("unit_cost") or row.merged_above("total"):
            self._report(table, row.source, SHARED, text)
        elif currencies_in(row.cells.quantity) and not (row.mentions_a_sum or row.is_tax):
            self._report(table, row.source, MONEY_AS_QUANTITY, text)

    def check_line(self, line: PricedRow) -> None:
        problem = problem_with(line)
        if problem and not (problem[0] is HUNDREDTHS and self.options.price_scale):
            self._report(line.header.table, line.source, *problem)
        if line.total is None and not self.options.ignore_totals:
            for cell, _ in changing_cells(line.header.adjustments, line.source):
                self._report(line.header.table, line.source, ADJUSTED, cell)
        if currency := line.cells.currency:
            self.currencies |= currencies_in(currency) or {currency.upper()}
        elif line.unit_cost == 1 and "/" not in line.cells.unit:  # a dollar costs a dollar
            self.currencies |= currencies_in(line.cells.unit)

    def _report(self, table: Table, row: Row, problem: RowProblem, detail: str) -> None:
        self.problems[problem].append(f"{table.name}, row {row.number}: {detail}")
        self.rows_with_problems.add(row.number)

    def _under_headers(self, table: Table, headers: Layout) -> Iterator[tuple[Header, Row, Cells]]:
        row_filter = RowFilter(self.options.where)
        header = self._take_header(headers[0], row_filter) if 0 in headers else None
        outside: list[Row] = []
        section = ""
        for row in table.rows:
            if not any(row.cells):
                self.skip(table, row, "empty")
                continue
            if row.number in self.options.skipped_rows:
                self.skip(table, row, "in --skip-rows")
                continue
            if type(row.cells[0]) is Misaligned:
                self._report(table, row, SHIFTED, row.cells[0])
                continue
            if row.number in headers:
                self.skip(table, row, "header")
                header = self._take_header(headers[row.number], row_filter)
                continue
            cells = header and Cells._make(map(row.cell, header.places))
            if cells and _heads_another_table(cells):
                header = None
            if not (header and cells):
                outside.append(row)
                continue
            if _numbers_the_columns(row, cells):
                self.skip(table, row, "header")
                continue
            section = cells.section or section  # often written only where it changes
            if self.options.rows and row.number not in self.options.rows:
                self.skip(table, row, "outside --rows")
            elif _is_shifted(header, row, cells):
                counts = f"{len(row.cells)} cells under a header of {len(header.row.cells)}"
                self._report(table, row, SHIFTED, counts)
            elif self.options.where and (reason := row_filter.why_not(header, row, cells)):
                self.skip(table, row, reason)
            elif self.options.hidden_rows == "skip" and row.number in table.hidden_rows:
                self.skip(table, row, "hidden")
            else:
                cells = with_unit(header, row, cells)
                if header.subtotals and not (cells.total or cells.unit_cost):
                    amounts = filter(None, map(row.cell, header.subtotals))
                    cells = cells._replace(total=next(amounts, ""))
                if _NO_CODE.fullmatch(cells.code):
                    cells = cells._replace(code="")
                yield header, row, cells._replace(section=section) if section else cells
        for row in outside:
            self._leave_outside(self.headers[-1], row)

    def _leave_outside(self, header: Header, row: Row) -> None:
        roles: tuple[Role, ...] = ("code", "quantity", "unit_cost", "total")
        code, *figures = (row.cell(header.columns.get(role, -1)) for role in roles)
        is_wanted = not self.options.rows or row.number in self.options.rows
        is_line = (code or "code" not in header.columns) and multiply_out(*figures)
        if is_wanted and is_line and not any(map(words.TAX_ROW.match, row.cells)):
            self._report(header.table, row, HEADLESS, quoted(" ".join(row.cells)))
        elif sum(bool(parse_number(cell)) for cell in row.cells) > 1:
            self.skip(header.table, row, "figures outside the table")
        else:
            self.skip(header.table, row, "outside the table")

    def _take_header(self, header: Header, row_filter: "RowFilter") -> Header:
        row_filter.follow(header)
        self.currencies |= currencies_in(header.name_of(header.price_role))
        if not self.headers or self.headers[-1].table is not header.table:
            self.headers.append(header)
        return header


class RowFilter:
    """Applies `--where` to a table's rows, from top to bottom."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        self._conditions = conditions
        self._columns: list[int] = []
        self._item: Row | None = None  # whose figures are still to come

    def follow(self, header: Header) -> None:
        self._columns = [header.column(condition.column) for condition in self._conditions]

    def why_not(self, header: Header, row: Row, cells: Cells) -> Reason | None:
        """The reason to leave a row out, if any. An item of several rows is treated as one."""
        item = None if cells.code else self._item
        if any(map(str.isdigit, cells.code)):
            self._item = row
        if cells.quantity or cells.unit_cost:
            self._item = None
        for condition, column in zip(self._conditions, self._columns, strict=True):
            cell = row.cell(column) or header.table.merged.get((row.number, column), "")
            cell = (cell or (item.cell(column) if item else "")).replace(STRUCK, "")
            if column != header.columns.get("code") and condition.value.isdigit():
                cell = re.sub(r"[.,]00?$", "", cell)  # an export writes the year 2026 as 2026.0
            if (normalised(cell) == normalised(condition.value)) != condition.is_wanted:
                is_doubtful = not cell and condition.is_wanted and cells.unit_cost
                return "with nothing to filter by" if is_doubtful else "filtered out"
        return None


def _heads_another_table(cells: Cells) -> bool:
    has_names = (cells.quantity or cells.unit_cost) and not cells.quantity[:1].isdigit()
    return bool(has_names and names_a_code(cells.code))


def _numbers_the_columns(row: Row, cells: Cells) -> bool:
    """Whether this is a form's `1 2 3 4 5` under its header."""
    if not _COLUMN_NUMBER.fullmatch(cells.description or cells.unit):
        return False
    matches = [_COLUMN_NUMBER.fullmatch(cell) for cell in row.cells if cell]
    return all(match and match[1] == str(number) for number, match in enumerate(matches, 1))


def _is_shifted(header: Header, row: Row, cells: Cells) -> bool:
    """Whether a separator too many or too few has moved the numbers to other columns."""
    width = len(header.row.cells)
    if len(row.cells) == width or header.table.sheet:
        return False
    if len(row.cells) < width:
        return bool(parse_number(cells.unit))
    # Empty cells past the end are harmless, unless a number has moved into a last column of notes.
    ends_in_notes = width - 1 not in header.columns.values()
    return any(row.cells[width:]) or (ends_in_notes and bool(parse_number(row.cells[width - 1])))
