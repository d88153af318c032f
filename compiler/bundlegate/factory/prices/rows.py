"""Decides what each row of a price table is: a cost line, a sum, or neither and why."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.factory.prices.amounts import Ambiguous, Notation, Unreadable, currencies_in, spell
from bundlegate.factory.prices.header import Header, folded, header_in, names_a_code_column
from bundlegate.factory.prices.request import Request, Role, quoted
from bundlegate.factory.tables.markdown import Misaligned
from bundlegate.factory.tables.table import Row, StoredDate, StoredNumber, Table, Uncalculated
from bundlegate.formats.derivation import Reason, SkippedRow

_NUMBERS: tuple[Role, ...] = ("quantity", "unit_cost", "total")
_LUMP_SUM = re.compile(r"[rl]\.? ?s\.?|rund ?sum|lump ?sum|lsum", re.IGNORECASE)
_SUM_WORD = (
    r"(?:(?:del|total|tilbuds|kontrakts|slutt|side)?sum(?:ma)?|(?:sub|grand)?[ -]?totalt?s?"
    r"|i alt|overført|transport til|(?:carried|brought) forward)"
)
_SUM_LABEL = re.compile(rf"{_SUM_WORD}(?:[:.]?$|:? )|.* (?:totalt?|sum):?$", re.IGNORECASE)
_EXCEL_TEXT = re.compile(r"""="(.*)"|'(\d.*)""")  # two ways to stop Excel from changing a code

# What is wrong, and the way out.
Trouble = tuple[str, str]
UNREADABLE = ("some cells are not numbers", "Correct them, or empty them if they have no price.")
UNCALCULATED = (
    "some formulas have no stored value",
    "Open the workbook in Excel or LibreOffice, let it calculate, and save it.",
)
AMBIGUOUS = (
    "some numbers could be read two ways",
    "Say which mark the sheet uses for decimals: --decimal-mark , or --decimal-mark .",
)
SHIFTED = (
    "some rows do not fit the header's columns",
    "Line them up. A cell that holds the separator, as 12,50 may, needs quotes around it.",
)
BAD_CODE = (
    "some priced rows have no usable code",
    "Type each code as text, or leave the row out with --where 'COLUMN!=VALUE'.",
)
NEGATIVE = (
    "a cost line cannot be negative",
    "Work the deduction into the prices, or leave the row out with --where 'COLUMN!=VALUE'.",
)


class Entry(NamedTuple):
    """A row under a header, with its numbers read."""

    header: Header
    row: Row
    code: str
    quantity: Decimal | None
    unit_cost: Decimal | None
    total: Decimal | None  # the sheet's own
    is_sum: bool
    is_chapter: bool = False  # a sum of the lines whose codes start with its own

    @property
    def place(self) -> str:
        return f"{self.header.table.name}, row {self.row.number}"

    @property
    def amount(self) -> Decimal | None:
        if self.is_sum or self.quantity is None or self.unit_cost is None:
            return None
        return self.quantity * self.unit_cost

    def text(self, role: Role) -> str:
        return " ".join(_cell(self.header, self.row, role).split())


@dataclass
class Reading:
    """All that is gathered from the tables, row by row."""

    request: Request
    headers: list[Header] = field(default_factory=list)  # the first of each table
    entries: list[Entry] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    troubles: dict[Trouble, list[str]] = field(default_factory=lambda: defaultdict(list))
    currencies: set[str] = field(default_factory=set)
    inferred: list[str] = field(default_factory=list)

    def skip(self, table: Table, row: Row, reason: Reason) -> None:
        text = " | ".join(filter(None, row.cells))[:120]
        self.skipped.append(SkippedRow(table.name, row.number, reason, text))

    def add(self, table: Table) -> None:
        """The table must have a header."""
        rows = list(self._under_headers(table))
        cells = (_cell(header, row, role) for header, row in rows for role in _NUMBERS)
        notation = Notation(cells, self.request.decimal_mark)
        for header, row in rows:
            if entry := self._entry(header, row, notation):
                self.entries.append(entry)
        self.currencies |= notation.currencies
        self.inferred += notation.inferred.values()

    def _under_headers(self, table: Table) -> Iterator[tuple[Header, Row]]:
        header: Header | None = None
        tested: Sequence[int] = ()
        for row in table.rows:
            if not any(row.cells):
                self.skip(table, row, "empty")
                continue
            if type(row.cells[0]) is Misaligned:
                self.troubles[SHIFTED].append(f"{table.name}, row {row.number}: {row.cells[0]}")
                continue
            if not (header and _cell(header, row, "quantity")[:1].isdigit()):
                if found := self._header(table, row, header):
                    header = found
                    tested = [found.column(test.column) for test in self.request.where]
                    self.skip(table, row, "header")
                    continue
                if header and names_a_code_column(_cell(header, row, "code")):
                    header = None  # another kind of table starts here
            if header is None:
                self.skip(table, row, "outside the table")
            elif _is_shifted(header, row):
                counts = f"{len(row.cells)} cells under a header of {len(header.row.cells)}"
                self.troubles[SHIFTED].append(f"{table.name}, row {row.number}: {counts}")
            elif tested and not self._is_wanted(header, row, tested):
                self.skip(table, row, "filtered out")
            else:
                yield header, row

    def _header(self, table: Table, row: Row, current: Header | None) -> Header | None:
        if current and "unit_cost" in self.request.columns:
            # A column that was chosen by its letter fits many rows, so only a repeat counts.
            return current if row.cells == current.row.cells else None
        header = header_in(table, row, self.request)
        if header:
            self.currencies |= currencies_in(header.name_of("unit_cost"))
            if not self.headers or self.headers[-1].table is not table:
                self.headers.append(header)
        return header

    def _is_wanted(self, header: Header, row: Row, columns: Sequence[int]) -> bool:
        for test, column in zip(self.request.where, columns, strict=True):
            cell = row.cells[column] if column < len(row.cells) else ""
            if column != header.columns["code"] and test.value.isdigit():
                cell = re.sub(r"[.,]00?$", "", cell)  # an export writes the year 2026 as 2026.0
            if (folded(cell) == folded(test.value)) != test.is_wanted:
                return False
        return True

    def _entry(self, header: Header, row: Row, notation: Notation) -> Entry | None:
        numbers = []
        for role in _NUMBERS:
            cell = _cell(header, row, role)
            try:
                numbers.append(notation.read(cell) if cell else None)
            except Unreadable as why:
                if role == "total" and self.request.ignore_totals and None not in numbers:
                    numbers.append(None)
                    continue
                kind = AMBIGUOUS if isinstance(why, Ambiguous) else UNREADABLE
                self.troubles[UNCALCULATED if type(cell) is Uncalculated else kind].append(
                    f"{header.table.name}, row {row.number}: {header.name_of(role)} {why}"
                )
        if len(numbers) < len(_NUMBERS):
            return None
        quantity, unit_cost, total = numbers
        code = _code(_cell(header, row, "code"))
        if quantity is None and _is_lump_sum(header, row):
            quantity = Decimal(1)
        is_complete = quantity is not None and unit_cost is not None
        # A full line whose description starts with "Total" is still a line.
        labels = [code] if code and quantity is not None else filter(None, row.cells)
        is_sum = any(map(_SUM_LABEL.match, labels))
        if not is_complete and not is_sum and code and quantity and total:
            unit_cost = total / quantity
        entry = Entry(header, row, code, quantity, unit_cost, total, is_sum)
        if entry.amount is not None:
            self._check_line(entry, min(quantity or 0, unit_cost or 0) < 0)
        return entry

    def _check_line(self, entry: Entry, is_negative: bool) -> None:
        cell = _cell(entry.header, entry.row, "code")
        if type(cell) is Uncalculated:
            self.troubles[UNCALCULATED].append(f"{entry.place}: the code is unknown {cell}")
        elif type(cell) is StoredDate:
            self.troubles[BAD_CODE].append(f"{entry.place}: Excel has made it the date {cell}")
        elif not entry.code or (
            entry.code.startswith("#") and entry.code.endswith(("!", "?", "/A"))
        ):
            self.troubles[BAD_CODE].append(f"{entry.place}: {quoted(' '.join(entry.row.cells))}")
        elif is_negative:
            figures = f"{entry.quantity} × {entry.unit_cost}"
            self.troubles[NEGATIVE].append(f"{entry.place}: {entry.code} is {figures}")
        if currency := _cell(entry.header, entry.row, "currency"):
            self.currencies |= currencies_in(currency) or {currency.upper()}
        elif entry.unit_cost == 1 and "/" not in entry.text("unit"):  # a dollar costs a dollar
            self.currencies |= currencies_in(entry.text("unit"))


def has_numeric_code(entry: Entry) -> bool:
    return type(_cell(entry.header, entry.row, "code")) is StoredNumber and "." in entry.code


def _cell(header: Header, row: Row, role: Role) -> str:
    column = header.columns.get(role)
    return row.cells[column] if column is not None and column < len(row.cells) else ""


def _code(cell: str) -> str:
    if guarded := _EXCEL_TEXT.fullmatch(cell):
        cell = guarded[1] or guarded[2] or ""
    if not cell.isascii():
        cell = normalize("NFC", re.sub("[\u200b\ufeff\u00ad]", "", cell))
    return " ".join(cell.split())


def _is_lump_sum(header: Header, row: Row) -> bool:
    roles: tuple[Role, ...] = ("quantity", "unit")
    return any(_LUMP_SUM.fullmatch(_cell(header, row, role)) for role in roles)


def _is_shifted(header: Header, row: Row) -> bool:
    """An unquoted separator or a lost one moves every later number to the wrong column."""
    width = len(header.row.cells)
    if header.table.sheet or len(row.cells) == width:
        return False
    if len(row.cells) > width:
        return any(row.cells[width:]) or bool(
            spell(row.cells[width - 1]) and not _ends_in_number(header)
        )
    return bool(spell(_cell(header, row, "unit")))


def _ends_in_number(header: Header) -> bool:
    return any(header.columns.get(role) == len(header.row.cells) - 1 for role in _NUMBERS)
