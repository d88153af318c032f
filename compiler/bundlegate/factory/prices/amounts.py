"""Reads the number in a cell. One that could be read two ways is never guessed."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from bundlegate.factory.prices.request import quoted
from bundlegate.factory.tables.table import StoredNumber, Uncalculated
from bundlegate.formats.numerals import GROUP_SPACE, readings_of

CURRENCY = r"(?<![a-z])(?:kroner|kr\.?|nok|sek|dkk|usd|eur|gbp|chf|us\$)(?![a-z])|[$€£]"

_CURRENCY = re.compile(CURRENCY, re.IGNORECASE)
_CURRENCY_LABELS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP"}
_NUMBER = re.compile(
    rf"""'?(?P<before>[-−–(+]?)\s*
    (?P<digits>[.,]?[0-9](?:[0-9.,]|{GROUP_SPACE}(?=[0-9])){{0,40}}?)
    (?: (?P<whole>[.,])[-–—]{{1,2}} | [eE](?P<exponent>[-+]?[0-9]{{1,2}}) )?
    \s*(?P<after>[-−)]?)""",
    re.VERBOSE,
)
_SPREADSHEET_ERROR = re.compile(r"#[A-ZÆØÅ#]|=.|Err:")
_LARGEST = Decimal(10) ** 15


class Unreadable(Exception):
    """The cell cannot be taken as a number, nor as empty."""


class Ambiguous(Unreadable):
    pass


class Spelling(NamedTuple):
    readings: Mapping[str, Decimal]  # by which mark is taken as the decimal one
    digits: str


class Notation:
    """How one table writes its numbers, as shown by the cells that read only one way."""

    def __init__(self, cells: Iterable[str], stated_mark: str | None) -> None:
        self._stated_mark = stated_mark
        self._marks: dict[str, str] = {}  # each decimal mark, with a cell that shows it
        self._groupings: set[str] = set()  # "" for a thousand that is written without any
        self.currencies: set[str] = set()
        self.inferred: dict[str, str] = {}  # what each two-way cell was read as, and why
        for cell in dict.fromkeys(cell for cell in cells if type(cell) is str):
            if spelling := spell(cell):
                self._learn(cell, spelling)

    def _learn(self, cell: str, spelling: Spelling) -> None:
        if not cell.isdigit():
            self.currencies |= currencies_in(cell)
        if len(spelling.readings) == 1:
            self._marks.setdefault(next(iter(spelling.readings)), cell)
        if len(set(spelling.readings.values())) == 1:
            whole = spelling.digits.partition(next(iter(spelling.readings)))[0]
            if len(whole) > 3:
                self._groupings.add("" if whole.isdigit() else whole[-4])

    def read(self, cell: str) -> Decimal | None:
        """None for a cell that holds no number, such as an empty one, `-` or `incl.`."""
        if type(cell) is StoredNumber:
            return _in_range(cell, Decimal(cell))
        if type(cell) is Uncalculated:
            raise Unreadable(f"is unknown {cell}")
        spelling = spell(cell)
        if spelling is None:
            if any(map(str.isnumeric, cell)) or _SPREADSHEET_ERROR.match(cell):
                raise Unreadable(f"{quoted(cell)} is not a number")
            return None
        readings = spelling.readings
        if self._stated_mark:
            if self._stated_mark not in readings:
                raise Unreadable(f"{quoted(cell)} does not fit --decimal-mark {self._stated_mark}")
            return _in_range(cell, readings[self._stated_mark])
        if len(readings) == 2 and readings["."] != readings[","]:
            return self._infer(cell, spelling)
        return _in_range(cell, next(iter(readings.values())))

    def _infer(self, cell: str, spelling: Spelling) -> Decimal:
        if len(self._marks) == 1:
            [(mark, witness)] = self._marks.items()
            own = spelling.digits[-4]
            # `1.234` among `12,50` is a thousand, unless the table writes its thousands otherwise.
            if own == mark or own in self._groupings or not self._groupings:
                value = spelling.readings[mark]
                self.inferred[cell] = f"{quoted(cell)} as {value}, going by {quoted(witness)}"
                return value
        low, high = sorted(spelling.readings.values())
        raise Ambiguous(f"{quoted(cell)} is either {low} or {high}")


@lru_cache(maxsize=2**18)
def spell(cell: str) -> Spelling | None:
    match = _NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_CURRENCY.sub("\t", cell).strip())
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
    if match["before"] not in ("", "+") or match["after"]:
        readings = {mark: -value for mark, value in readings.items()}
    return Spelling(readings, digits) if readings else None


def currencies_in(text: str) -> set[str]:
    """`kr` stays `KR`, since three countries use it."""
    signs = {sign.upper() for sign in _CURRENCY.findall(text)}
    return {"KR" if sign.startswith("KR") else _CURRENCY_LABELS.get(sign, sign) for sign in signs}


def _in_range(cell: str, value: Decimal) -> Decimal:
    if value and not 1 / _LARGEST <= abs(value) < _LARGEST:
        raise Unreadable(f"{quoted(cell)} is out of range")
    return value
