"""Reads the number in a cell, and never guesses at one that could be read two ways."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import NamedTuple

from bundlegate.authoring.prices.currencies import currencies_in, without_currencies
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.authoring.tables.table import STRUCK, StoredNumber, Uncalculated
from bundlegate.base.numerals import GROUP_SPACE, readings_of
from bundlegate.base.phrases import format_number

_NUMBER = re.compile(
    rf"""'?(?P<before>[-−–(+]?)\s*
    (?P<digits>[.,]?[0-9](?:[0-9.,]|{GROUP_SPACE}(?=[0-9])){{0,40}}?)
    (?: (?P<whole>[.,])[-–—]{{1,2}} | [eE](?P<exponent>[-+]?[0-9]{{1,2}}) )?
    \s*(?P<after>[-−)]?)""",
    re.VERBOSE,
)
# What a spreadsheet or a program writes where a calculation has failed.
_FAILED_CALCULATION = re.compile(
    r"#[A-ZÆØÅ#]|=.|Err:|(?i:\W*(?:[sq]?nan|inf|infinity|undefined)\W*$)|.*∞"
)
_PACK_PRICE = re.compile(
    r"(.{1,20}?) ?(?:\(.*\)|ea\.?|each|(?:for|per|pr\.?) (?:a )?(?:\d|pack|pk|box|set|roll).*)",
    re.IGNORECASE,
)
_BREAK = r"[\n\t]+"  # shown as a space, it would make two numbers look like one
_MOST_DIGITS = 15
_LONGEST_NUMBER = 80


class Unreadable(Exception):
    """The cell cannot be taken as a number, nor as empty."""


class Ambiguous(Unreadable):
    """The cell is one number with a decimal comma, and another with a decimal point."""


class ParsedNumber(NamedTuple):
    readings: Mapping[str, Decimal]  # by which mark is taken as the decimal one
    digits: str


class NumberReader:
    """Reads one table's numbers. For a cell such as `1,234`, the others show the decimal mark."""

    def __init__(self, cells: Iterable[str], stated_mark: str | None) -> None:
        self._cells, self._stated_mark = cells, stated_mark
        self.currencies: set[str] = set()
        self.inferred: dict[str, str] = {}  # what each two-way cell was read as, and why

    def read(self, cell: str) -> Decimal | None:
        """Read a cell. Gives None for one that holds no number, such as `-` or `incl.`."""
        if type(cell) is StoredNumber:
            return _in_range(cell, Decimal(cell))
        if not cell:
            return None
        readings = readings_of(cell) or self._adorned(cell)
        if not readings:
            return None
        if self._stated_mark:
            if self._stated_mark not in readings:
                raise Unreadable(f"{quoted(cell)} does not fit --decimal-mark {self._stated_mark}")
            return _in_range(cell, readings[self._stated_mark])
        value, *other = readings.values()
        return (
            self._infer(cell, readings) if other and other[0] != value else _in_range(cell, value)
        )

    def _adorned(self, cell: str) -> Mapping[str, Decimal]:
        if type(cell) is Uncalculated:
            raise Unreadable(f"is unknown {cell}")
        if STRUCK in cell and any(map(str.isdigit, cell)):
            raise Unreadable(describe_struck(cell))
        if spelling := parse_number(cell):
            self.currencies |= currencies_in(cell)
            return spelling.readings
        if any(map(str.isnumeric, cell)) or is_failed_calculation(cell):
            raise Unreadable(f"{quoted(re.sub(_BREAK, ' / ', cell))} is not a number")
        return {}

    def _infer(self, cell: str, readings: Mapping[str, Decimal]) -> Decimal:
        marks, groupings = self._habits
        if len(marks) == 1:
            [(mark, witness)] = marks.items()
            own = re.findall(r"\d([.,])\d", cell)[0]
            # `1.234` among `12,50` is a thousand, unless the table writes its thousands otherwise.
            if own == mark or own in groupings or not groupings:
                reading = f"{quoted(cell)} as {readings[mark]}, going by {quoted(witness)}"
                self.inferred[cell] = reading
                return readings[mark]
        low, high = sorted(readings.values())
        raise Ambiguous(f"{quoted(cell)} is either {format_number(low)} or {format_number(high)}")

    @cached_property
    def _habits(self) -> tuple[dict[str, str], set[str]]:
        """The decimal marks in the table, each with an example, and its grouping marks."""
        marks: dict[str, str] = {}
        groupings = set()
        for cell in dict.fromkeys(cell for cell in self._cells if type(cell) is str):
            readings, digits = parse_number(cell) or ({}, "")
            if len(set(readings.values())) == 1:
                mark, *other = readings
                if not other:
                    marks.setdefault(mark, cell)
                if len(whole := digits.partition(mark)[0]) > 3:
                    groupings.add("" if whole.isdigit() else whole[-4])
        return marks, groupings


def parse_number(cell: str) -> ParsedNumber | None:
    """Find every value that a cell can mean, or None if it is not a number."""
    if cell and (readings := readings_of(cell)):
        return ParsedNumber(readings, cell)
    if len(cell) > _LONGEST_NUMBER:
        return None
    match = _NUMBER.fullmatch(without_currencies(cell, "\t").strip())
    if not match or (match["before"] == "(") != (match["after"] == ")"):
        return None
    digits = match["digits"]
    if match["exponent"]:
        if not re.fullmatch(r"\d+(?:[.,]\d+)?", digits):
            return None
        value = Decimal(f"{digits.replace(',', '.')}e{match['exponent']}")
        readings = {mark: value for mark in ".," if mark in digits or digits.isdigit()}
    elif match["whole"]:  # `12,-` is twelve and no øre; `12,50,-` is a common slip
        readings = readings_of(f"{digits}{match['whole']}0") or readings_of(digits)
    else:
        readings = readings_of("0" + digits if digits[0] in ".," else digits)
        if cell[0] in "$£" and "," in digits and "." in readings:  # $4,000 is never four dollars
            readings = {".": readings["."]}
    if match["before"] not in ("", "+") or match["after"]:
        readings = {mark: -value for mark, value in readings.items()}
    return ParsedNumber(readings, digits) if readings else None


def without_its_pack(cell: str) -> str:
    """The price in `13.99 (pack of 110)` or `$6 for 10`. Any other cell is left as it is."""
    pack = _PACK_PRICE.fullmatch(cell) if type(cell) is str else None
    return pack[1] if pack and parse_number(pack[1]) else cell


def is_failed_calculation(cell: str) -> bool:
    return bool(_FAILED_CALCULATION.match(without_currencies(cell, "")))


def multiply_out(quantity: str, price: str, total: str) -> bool:
    """Whether quantity × price is the total, under any reading of their decimal marks."""
    readings = (
        it.readings.values() if (it := parse_number(cell)) else ()
        for cell in (quantity, price, total)
    )
    return any(
        c and abs(a * b - c) <= min(Decimal(1), abs(c) / 100) for a, b, c in product(*readings)
    )


def is_wholly_struck(cell: str) -> bool:
    return cell.startswith(STRUCK) and cell.endswith(STRUCK) and cell.count(STRUCK) == 2


def describe_struck(cell: str) -> str:
    is_whole = is_wholly_struck(cell)
    return f"{quoted(cell.replace(STRUCK, ''))} is {'' if is_whole else 'partly '}struck through"


def _in_range(cell: str, value: Decimal) -> Decimal:
    if value and abs(value.adjusted()) >= _MOST_DIGITS:
        raise Unreadable(f"{quoted(cell)} is out of range")
    return value
