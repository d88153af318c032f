"""Reads one row of a price table: its code, its figures, and whether it is a line or a sum."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import possible_prices
from bundlegate.authoring.prices.cell_numbers import (
    NumberReader,
    is_failed_calculation,
    parse_number,
)
from bundlegate.authoring.prices.header import Header
from bundlegate.authoring.prices.sheet_options import Role
from bundlegate.authoring.tables.table import Row, StoredNumber, Uncalculated

ROUNDING = Decimal("0.5")  # totals are often shown in whole kroner
_ROUNDING_OF_CENTS = Decimal("0.05")
_ZERO = Decimal(0)
_HALF_A_CENT = Decimal("0.005")
_LONGEST_LABEL = 60  # a longer text describes a line, whatever it says of totals
_CAPTION = re.compile(r"\W?[^\W\d_]{3}|[\d ,.]+%$|\d+[-./]\d+[-./]\d+$")  # words, a rate or a date
_EXCEL_TEXT = re.compile(r"""="(.*)"|'(\d.*)""")  # two ways to stop Excel from changing a code
_NUMBER_WITH_COMMA = re.compile(r"\d+,\d+")  # a code that Norwegian Excel took for a number


class Cells(NamedTuple):
    """A row's text by role, in the order of `Role`. Empty where the table has no such column."""

    code: str
    quantity: str
    unit_cost: str
    description: str
    unit: str
    total: str
    currency: str
    section: str


class PricedRow(NamedTuple):
    """A row under a price header. It is a cost line if it has an amount."""

    header: Header
    source: Row
    cells: Cells
    code: str
    quantity: Decimal | None
    unit_cost: Decimal | None
    total: Decimal | None  # the sheet's own
    amount: Decimal | None  # quantity × unit cost; only a cost line has one
    is_sum: bool
    is_chapter: bool = False  # a sum of the lines whose codes start with its own
    is_tax: bool = False
    is_adjusted: bool = False  # its unit cost is after a discount or a factor
    is_unrounded: bool = False  # its total gave the decimals that its price or quantity lacked
    is_lump_sum: bool = False  # it has only an amount, and is taken as one unit

    @property
    def place(self) -> str:
        return f"{self.header.table.name}, row {self.source.number}"

    def merged_above(self, role: Role) -> str:
        return self.header.table.merged.get(
            (self.source.number, self.header.columns.get(role, -1)), ""
        )

    @property
    def stated_amount(self) -> Decimal | None:
        """The figure of a row that is no cost line, such as a sum."""
        return self.total or (
            self.unit_cost if self.is_sum or self.is_tax or not self.code else None
        )

    @property
    def label(self) -> str:
        """The row's first cell with words in it, or else its description."""
        return next(filter(words.WORD.search, self.source.cells), self.cells.description)

    @property
    def mentions_a_sum(self) -> bool:
        labels = (it for it in _labels(self.header, self.source) if len(it) <= _LONGEST_LABEL)
        return any(map(words.MENTIONS_A_SUM.search, labels))

    def says(self, phrase: re.Pattern[str]) -> bool:
        """Whether any cell has the phrase, apart from web addresses."""
        return any(phrase.search(cell) for cell in self.source.cells if "://" not in cell)

    @property
    def is_hidden(self) -> bool:
        return self.source.number in self.header.table.hidden_rows

    @property
    def agrees_with_its_total(self) -> bool:
        """Whether quantity × unit cost is the stated total, within rounding."""
        quantity, unit_cost = self.quantity or _ZERO, self.unit_cost or _ZERO
        difference = abs((self.amount or _ZERO) - (self.total or _ZERO))
        rounding = _ROUNDING_OF_CENTS if (self.total or 0) % 1 else ROUNDING
        if difference <= rounding:
            return True
        hidden = (quantity if unit_cost % 1 else 0) + (unit_cost if quantity % 1 else 0)
        return difference <= rounding + _HALF_A_CENT * hidden

    @property
    def sounds_like_a_sum(self) -> bool:
        return bool(words.MAY_BE_A_SUM.match(self.cells.description or self.label))

    @property
    def is_the_total(self) -> bool:
        """Whether a sum is written as the whole sheet's is: with no label, or just `Total`."""
        is_bare = not self.label or words.BARE_SUM.match(self.label)
        return bool(is_bare and not words.SUBTOTAL.match(self.label))

    @property
    def has_numeric_code(self) -> bool:
        """Whether the code is stored as a number, in which a typed `12.10` becomes `12.1`."""
        cell = self.cells.code
        if type(cell) is StoredNumber:
            return "." in cell
        return "," in cell and bool(_NUMBER_WITH_COMMA.fullmatch(cell))


def read_row(header: Header, row: Row, cells: Cells, numbers: NumberReader) -> PricedRow:
    """Read a row's cells. Raises Unreadable if a figure is not a number."""
    quantity, unit_cost = numbers.read(cells.quantity), numbers.read(cells.unit_cost)
    total, code = numbers.read(cells.total), _code(cells.code)
    if quantity is None and (_is_lump_sum(cells) or (code and total and total == unit_cost)):
        quantity = Decimal(1)
    is_tax = _is_tax(
        (cells.description, cells.code) if quantity and unit_cost else _labels(header, row)
    )
    if quantity is None or not (code or unit_cost):
        is_sum = any(map(words.MAY_BE_A_SUM.match, _labels(header, row)))
    elif any(map(str.isdigit, code)):
        is_sum = bool(words.MAY_BE_A_SUM.match(code))
    else:  # `Total station` is a line, and `Total` may add up the quantities and prices too
        is_sum = any(map(words.BARE_SUM.match, [code] if code else _labels(header, row)))
    is_sum = is_sum and not is_tax
    if quantity == 1 and words.SURELY_A_SUM.match(cells.description):
        is_sum, total = True, total or unit_cost
    if code and cells.section and not is_sum:
        code = f"{_code(cells.section)}/{code}"
    amount = None
    # Contingency is written so: no code and no unit cost, but a rate and an amount.
    is_share = not code and unit_cost is None and "unit_cost" in header.columns
    is_share = is_share and any(map(words.MARK_UP.search, (cells.unit, cells.description)))
    if quantity is not None and not (is_sum or is_tax or is_share):
        unit_cost = _unit_cost(cells, quantity, unit_cost, total)
        amount = None if unit_cost is None else quantity * unit_cost
    priced = PricedRow(
        header, row, cells, code, quantity, unit_cost, total, amount, is_sum, is_tax=is_tax
    )
    return _unrounded(_adjusted(priced) if header.adjustments else priced)


def _unrounded(line: PricedRow) -> PricedRow:
    """Where the total shows that the price or the quantity is rounded, work it out in full."""
    quantity, price, total = line.quantity, line.unit_cost, line.total
    if not (line.amount and quantity and price and total):
        return line
    difference = abs(line.amount - total)
    rounding = _HALF_A_CENT if total % 1 else ROUNDING
    if difference <= rounding or not line.agrees_with_its_total:
        return line
    if quantity % 1 and not (price % 1 and difference <= rounding + _HALF_A_CENT * quantity):
        return line._replace(quantity=total / price, amount=total, is_unrounded=True)
    return line._replace(unit_cost=total / quantity, amount=total, is_unrounded=True)


def _adjusted(line: PricedRow) -> PricedRow:
    """Apply the row's discount or factor to its price, if that gives the row's total."""
    quantity, stated, total = line.quantity, line.unit_cost, line.total
    if not (line.amount and quantity and stated) or total is None:
        return line
    prices = possible_prices(line.header.adjustments, line.source, stated)
    price = min(prices, key=lambda it: abs(quantity * it - total))
    adjusted = line._replace(unit_cost=price, amount=quantity * price, is_adjusted=price != stated)
    return adjusted if adjusted.agrees_with_its_total else line


def _labels(header: Header, row: Row) -> Sequence[str]:
    """The cells that can say what a row is. Those to the right of its figures are only remarks."""
    filled = [n for n in header.columns.values() if row.cell(n)]
    return row.cells[: max(header.columns.values()) + 1] if filled else row.cells


def _is_lump_sum(cells: Cells) -> bool:
    is_stated = any(map(words.LUMP_SUM.fullmatch, (cells.quantity, cells.unit)))
    return is_stated or bool(words.ENDS_IN_LUMP_SUM.search(cells.description))


def _is_tax(labels: Iterable[str]) -> bool:
    return any(map(words.TAX_ROW.match, labels))


def _unit_cost(
    cells: Cells, quantity: Decimal, price: Decimal | None, total: Decimal | None
) -> Decimal | None:
    if not (quantity and total):
        return price
    if price is None:
        return total / quantity
    if words.IN_HUNDREDTHS.match(cells.unit):  # the total shows whether 10 means 0.10
        return min(price, price / 100, key=lambda it: abs(quantity * it - total))
    return price


def without_captions(header: Header, row: Row, cells: Cells) -> Cells:
    """Empty the figure cells that hold words, such as `Page 2 of 9`, in a row that is no line."""
    quantity, unit_cost, total = (
        "" if _CAPTION.match(cell) and not parse_number(cell) else cell
        for cell in (cells.quantity, cells.unit_cost, cells.total)
    )
    labels = [cells.code] if cells.code else row.cells
    is_sum = any(map(words.MAY_BE_A_SUM.match, labels)) or _is_tax((*labels, cells.description))
    is_amount = "quantity" not in header.columns and cells.description
    if not is_sum and (quantity or unit_cost or is_amount or any(map(str.isdigit, cells.code))):
        return cells
    return cells._replace(quantity=quantity, unit_cost=unit_cost, total=total)


def without_errors(header: Header, row: Row, cells: Cells) -> Cells | None:
    """Empty the `#REF!` cells of a row that is not in use. Gives None for any other row."""
    figures = cells.quantity, cells.unit_cost, cells.total
    is_nameless = not (cells.code or cells.description)

    def has_failed(cell: str) -> bool:
        return is_nameless if type(cell) is Uncalculated else is_failed_calculation(cell)

    quantity, unit_cost, total = ("" if has_failed(it) else it for it in figures)
    texts = [it for it in row.cells if words.WORD.search(it) and not has_failed(it)]
    is_sum = any(map(words.MENTIONS_A_SUM.search, texts)) or _is_tax(texts)
    has_no_quantity = "quantity" in header.columns and not cells.quantity.strip("0.,-")
    is_unused = not (quantity or unit_cost or texts) or (
        has_no_quantity and not _is_lump_sum(cells)
    )
    if (quantity, unit_cost, total) != figures and (is_unused or (is_sum and not unit_cost)):
        return cells._replace(quantity=quantity, unit_cost=unit_cost, total=total)
    return None


def at_its_total(line: PricedRow) -> PricedRow:
    """Give a line that disagrees with its own total the unit cost that gives that total."""
    if line.amount is None or line.total is None or line.agrees_with_its_total:
        return line
    quantity = line.quantity or Decimal(1)
    cells = line.cells._replace(unit_cost="")
    return line._replace(
        cells=cells, quantity=quantity, unit_cost=line.total / quantity, amount=line.total
    )


def with_percentages_as_numbers(cells: Cells) -> Cells:
    def number(cell: str) -> str:
        spelling = parse_number(cell.removesuffix("%").strip()) if cell.endswith("%") else None
        return StoredNumber(min(spelling.readings.values()) / 100) if spelling else cell

    return cells._replace(quantity=number(cells.quantity), unit_cost=number(cells.unit_cost))


def _code(cell: str) -> str:
    if guarded := _EXCEL_TEXT.fullmatch(cell):
        cell = guarded[1] or guarded[2] or ""
    elif "," in cell and _NUMBER_WITH_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    if not cell.isascii():
        cell = normalize("NFC", re.sub("[\u200b\ufeff\u00ad]", "", cell))
    return " ".join(cell.split())
