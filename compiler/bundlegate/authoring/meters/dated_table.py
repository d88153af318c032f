"""A table of dated figures, as readings and temperatures both are: finds it and reads its cells."""

import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

from bundlegate.authoring.meters.dates import DateReader, UnreadableDate
from bundlegate.authoring.prices.cell_numbers import Ambiguous, NumberReader, Unreadable
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.authoring.prices.sources import tables_of_file
from bundlegate.authoring.tables.table import Row, Table
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names

_ROWS_ABOVE_HEADER = 50
_TOTAL = re.compile(r"(grand |sub)?(sum|total|totalt|i alt|average|mean|gjennomsnitt|snitt)\b")


class DatedTable:
    """The rows under a header. Every table has the columns `start` and `value`."""

    def __init__(
        self, table: Table, header: Row, columns: Mapping[str, int], decimal_mark: str | None
    ) -> None:
        self.name, self.header, self.columns = table.name, header, columns
        self.rows: list[Row] = []
        self.left_out: list[Row] = []  # totals, and text with neither a date nor a figure
        for row in table.rows:
            if row.number > header.number and any(row.cells) and row.cells != header.cells:
                (self.rows if self._holds_data(row) else self.left_out).append(row)
        if not self.rows:
            raise Refusal(f"{self.name} has no rows of figures under its header")
        self.value_heading = self.cell(header, "value")
        if len(self.rows) > 1 and self._holds_units(self.rows[0]):
            self.value_heading += " " + self.cell(self.rows.pop(0), "value")
        if not any(self.cell(row, "value") for row in self.rows):
            raise Refusal(f"{self.name} has no figures under {quoted(self.value_heading)}")
        for row in self.rows:
            if any(row.cells[len(header.cells) :]):
                raise self.refusal(
                    row,
                    "there are more cells than headings. If a decimal comma has cut a number in"
                    " two, save the file with semicolons",
                )
        dates = (self.cell(row, role) for row in self.rows for role in ("start", "end"))
        self._read_date = cache(DateReader(dates).read)
        self._numbers = NumberReader([self.cell(row, "value") for row in self.rows], decimal_mark)

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self.columns.get(role, -1))

    def moment(self, row: Row, role: str) -> datetime:
        try:
            return self._read_date(self.cell(row, role))
        except UnreadableDate as error:
            raise self._about_cell(row, role, f"{quoted(self.cell(row, role))} {error}") from None

    def value(self, row: Row, never_grouped: bool) -> Decimal | None:
        """None for a cell with no number. Where thousands are never grouped, `1,452` is clear."""
        cell = self.cell(row, "value")
        if never_grouped and re.fullmatch(r"-?\d{1,12}[.,]\d+", cell):
            return Decimal(cell.replace(",", "."))
        try:
            return self._numbers.read(cell)
        except Ambiguous as error:
            advice = "Say which mark is the decimal one with --decimal-mark"
            raise self._about_cell(row, "value", f"{error}. {advice}") from None
        except Unreadable as error:
            raise self._about_cell(row, "value", str(error)) from None

    def refusal(self, row: Row, problem: str) -> Refusal:
        return Refusal(f"{self.name}, row {row.number}: {problem}")

    def _about_cell(self, row: Row, role: str, problem: str) -> Refusal:
        return self.refusal(row, f"under {quoted(self.cell(self.header, role))}, {problem}")

    def _holds_units(self, row: Row) -> bool:
        """Whether this is a second header row, with `kWh` under `Use`."""
        has_date = re.search(r"\d", self.cell(row, "start"))
        return not has_date and not re.match(r"\W*\d", self.cell(row, "value"))

    def _holds_data(self, row: Row) -> bool:
        start = self.cell(row, "start")
        if not any(map(str.isdigit, start)) and any(_TOTAL.match(it.lower()) for it in row.cells):
            return False
        is_only_text = sum(map(bool, row.cells)) == 1 and not self.cell(row, "value")
        return start[:1].isdigit() or not is_only_text


def open_dated_table(
    path: Path, headings: Mapping[str, str], example: str, decimal_mark: str | None = None
) -> DatedTable:
    """Find the one table in a file whose header has the columns `start` and `value`.

    `headings` has a pattern for each role that a column can have; the first that matches counts.
    """
    found = []
    for table in tables_of_file(path):
        for row in () if table.is_hidden else table.rows[:_ROWS_ABOVE_HEADER]:
            roles = _roles(row, headings)
            if "start" in roles and "value" in roles:
                found.append((table, row, roles))
                break
    if not found:
        raise Refusal(f"{path.name} has no header that can be recognised, such as {example}")
    if len(found) > 1:
        sheets = join_names(table.sheet for table, _, _ in found)
        raise Refusal(f"{path.name} has several sheets that fit ({sheets}); keep only one of them")
    [(table, header, roles)] = found
    for columns in roles.values():
        if len(columns) > 1:
            names = join_names(quoted(header.cells[column]) for column in columns)
            raise Refusal(f"{table.name} has several columns for one thing ({names}); keep one")
    return DatedTable(table, header, {role: it[0] for role, it in roles.items()}, decimal_mark)


def _roles(header: Row, headings: Mapping[str, str]) -> dict[str, list[int]]:
    roles: dict[str, list[int]] = {}
    for column, cell in enumerate(header.cells):
        words = " ".join(re.findall(r"[^\W_]+", cell.lower()))
        if role := next((it for it in headings if re.fullmatch(headings[it], words)), None):
            roles.setdefault(role, []).append(column)
    return roles
