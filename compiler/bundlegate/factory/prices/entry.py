"""Reads one row under its header, and names what keeps it from being read."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.factory.prices.amounts import Ambiguous, Notation, Unreadable, spell
from bundlegate.factory.prices.header import Header
from bundlegate.factory.prices.request import Role, quoted
from bundlegate.factory.tables.table import Row, StoredDate, StoredNumber, Uncalculated

_LUMP_SUM = re.compile(r"[rl]\.? ?s\.?|rund ?sum|lump ?sum|lsum", re.IGNORECASE)
_SUM_WORD = (
    r"(?:(?:del|total|tilbuds|kontrakts|slutt|side)?sum(?:ma)?|(?:sub|grand)?[ -]?totalt?s?"
    r"|i alt|overført|transport til|(?:carried|brought) forward)"
)
_SUM_LABEL = re.compile(rf"{_SUM_WORD}(?:[:.]?$|:? )|.* (?:totalt?|sum):?$", re.IGNORECASE)
_CAPTION = re.compile(r"[^\W\d_]{3}|[\d ,.]+%$|\d+[-./]\d+[-./]\d+$")  # words, a rate or a date
_EXCEL_TEXT = re.compile(r"""="(.*)"|'(\d.*)""")  # two ways to stop Excel from changing a code
_EXCEL_ERROR = re.compile(r"#.*(?:[!?]|/A|/T)")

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
BAD_CODE = (
    "some priced rows have no usable code",
    "Type each code as text, or leave the row out with --where 'COLUMN!=VALUE'.",
)
NEGATIVE = (
    "a cost line cannot be negative",
    "Work the deduction into the prices, or leave the row out with --where 'COLUMN!=VALUE'.",
)


class Cells(NamedTuple):
    """A row's text by role, in the order of `Role`. Empty where the table has no such column."""

    code: str
    quantity: str
    unit_cost: str
    description: str
    unit: str
    total: str
    currency: str


class Entry(NamedTuple):
    header: Header
    row: Row
    cells: Cells
    code: str
    quantity: Decimal | None
    unit_cost: Decimal | None
    total: Decimal | None  # the sheet's own
    amount: Decimal | None  # quantity × unit cost; only a cost line has one
    is_sum: bool
    is_chapter: bool = False  # a sum of the lines whose codes start with its own

    @property
    def place(self) -> str:
        return f"{self.header.table.name}, row {self.row.number}"

    @property
    def sounds_like_a_sum(self) -> bool:
        return bool(_SUM_LABEL.match(self.cells.description))

    @property
    def has_numeric_code(self) -> bool:
        """Then Excel may have made it `12.1` from a typed `12.10`."""
        return type(self.cells.code) is StoredNumber and "." in self.code


def read_entry(header: Header, row: Row, cells: Cells, notation: Notation) -> Entry:
    """Raises Unreadable; `unreadable_cells` then says which cells are."""
    quantity, unit_cost = notation.read(cells.quantity), notation.read(cells.unit_cost)
    total, code = notation.read(cells.total), _code(cells.code)
    if quantity is None and any(map(_LUMP_SUM.fullmatch, (cells.quantity, cells.unit))):
        quantity = Decimal(1)
    # A line whose description starts with "Total" is still a line.
    labels = [code] if code and quantity is not None else row.cells
    is_sum = any(map(_SUM_LABEL.match, labels))
    if unit_cost is None and code and quantity and total and not is_sum:
        unit_cost = total / quantity
    amount = None if is_sum or quantity is None or unit_cost is None else quantity * unit_cost
    return Entry(header, row, cells, code, quantity, unit_cost, total, amount, is_sum)


def without_captions(cells: Cells) -> Cells:
    """`Sum chapter 12` or `Page 2 of 9` under a number's heading, in a row that is no cost line."""
    quantity, unit_cost, total = (
        "" if _CAPTION.match(cell) and not spell(cell) else cell
        for cell in (cells.quantity, cells.unit_cost, cells.total)
    )
    has_code = cells.code and not _SUM_LABEL.match(cells.code)
    if has_code and (quantity or unit_cost or any(map(str.isdigit, cells.code))):
        return cells
    return cells._replace(quantity=quantity, unit_cost=unit_cost, total=total)


def unreadable_cells(
    header: Header, cells: Cells, notation: Notation
) -> Iterator[tuple[Trouble, str]]:
    roles: tuple[Role, ...] = ("quantity", "unit_cost", "total")
    for role in roles:
        cell = getattr(cells, role)
        try:
            notation.read(cell)
        except Unreadable as why:
            kind = AMBIGUOUS if isinstance(why, Ambiguous) else UNREADABLE
            yield (
                UNCALCULATED if type(cell) is Uncalculated else kind,
                f"{header.name_of(role)} {why}",
            )


def trouble_with(line: Entry) -> tuple[Trouble, str] | None:
    cell = line.cells.code
    if type(cell) is Uncalculated:
        return UNCALCULATED, f"the code is unknown {cell}"
    if type(cell) is StoredDate:
        return BAD_CODE, f"Excel has made it the date {cell}"
    if not line.code or _EXCEL_ERROR.fullmatch(line.code):
        return BAD_CODE, quoted(" ".join(line.row.cells))
    if (line.quantity or 0) < 0 or (line.unit_cost or 0) < 0:
        return NEGATIVE, f"{line.code} is {line.quantity} × {line.unit_cost}"
    return None


def _code(cell: str) -> str:
    if guarded := _EXCEL_TEXT.fullmatch(cell):
        cell = guarded[1] or guarded[2] or ""
    if not cell.isascii():
        cell = normalize("NFC", re.sub("[\u200b\ufeff\u00ad]", "", cell))
    return " ".join(cell.split())
