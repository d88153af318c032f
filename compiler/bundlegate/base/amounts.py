"""Reads an amount of money as people type it: `9 000 000`, `kr 250.000,-` or `4,5 mill`."""

import re
from decimal import Decimal
from typing import NamedTuple

from bundlegate.base.errors import Refusal
from bundlegate.base.numerals import GROUP_SPACE, readings_of

TypedAmount = str | int | float | Decimal

_LARGEST = 10**15
_SCALES = {
    **dict.fromkeys(("k", "tusen", "thousand"), 10**3),
    **dict.fromkeys(("m", "mil", "mill", "million", "millions", "millioner", "millionar"), 10**6),
    **dict.fromkeys(("bn", "mrd", "billion", "milliard", "milliarder", "milliardar"), 10**9),
}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))  # or `mill` would be million ILL
_SIGNS = {"€": "EUR", "£": "GBP", "$": "USD"}
_CROWNS = ("kr", "kroner")  # of whichever country the projects are in
_CURRENCY = r"kroner|kr|[€£$]|[a-z]{3}"
_AMOUNT = re.compile(
    rf"(?P<before>{_CURRENCY})?\.?\s*(?P<sign>[-−–+]?)\s*"
    rf"(?P<digits>\d(?:(?:[\d.,]|{GROUP_SPACE})*\d)?)(?:[.,][-–])?\s*"
    rf"(?P<scale>{_SCALE})?\.?\s*(?P<after>{_CURRENCY})?\.?",
    re.IGNORECASE,
)


class Money(NamedTuple):
    amount: Decimal
    currency: str | None = None  # if one was named


def parse_amount(typed: TypedAmount) -> Money:
    if not isinstance(typed, str):
        return _within_range(typed, Money(Decimal(str(typed))))
    match = _AMOUNT.fullmatch(typed.strip().replace("_", " "))
    readings = set(readings_of(match["digits"]).values()) if match else set()
    if not (match and readings) or (match["before"] and match["after"]):
        raise Refusal(f"'{typed}' is not an amount. Write it like 9000000, '9 000 000' or 9m")
    if len(readings) > 1 and match["scale"]:
        raise Refusal(f"'{typed}' could mean two amounts. Write it in full")
    # Money has no third decimal, so `250.000` and `250,000` are both thousands.
    amount = max(readings) * _SCALES.get((match["scale"] or "").lower(), 1)
    amount *= 1 if match["sign"] in ("", "+") else -1
    named = match["before"] or match["after"] or _CROWNS[0]
    currency = None if named.lower() in _CROWNS else _SIGNS.get(named, named.upper())
    return _within_range(typed, Money(amount + 0, currency))


def is_scaled(typed: str) -> bool:
    """Say whether the text is an amount with a word or letter for its size, as `2,4 mill` is."""
    match = _AMOUNT.fullmatch(typed.strip())
    return bool(match and match["scale"])


def _within_range(typed: object, parsed: Money) -> Money:
    if not parsed.amount.is_finite() or abs(parsed.amount) > _LARGEST:
        raise Refusal(f"'{typed}' is too large to be an amount")
    return parsed
