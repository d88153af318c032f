"""What a run of digits and separators can mean, and how a number is written in JSON."""

import re
from decimal import Decimal

GROUP_SPACE = "[ \u00a0\u2007\u2009\u202f'’]"

# By decimal mark. A number groups its thousands with the other mark or with spaces, never both.
_SPELLINGS = {
    point: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:(?:[{group}]\d{{3}})+|(?:{GROUP_SPACE}\d{{3}})+)|\d*)(?:[{point}]\d+)?"
    )
    for point, group in (".,", ",.")
}
_GROUPING = {point: re.compile(rf"[^\d{point}]").sub for point in _SPELLINGS}


def readings_of(digits: str) -> dict[str, Decimal]:
    """The value under each decimal mark that fits: `1,234` has two, and `1,5` has one."""
    readings = {}
    for point, spelling in _SPELLINGS.items():
        if spelling.fullmatch(digits):
            readings[point] = Decimal(_GROUPING[point]("", digits).replace(",", "."))
    return readings


def as_json_number(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)
