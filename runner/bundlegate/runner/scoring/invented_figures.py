"""Finds figures and prices in a model's answer that none of its sources holds."""

import re
from collections.abc import Iterable

from bundlegate.base.phrases import format_number
from bundlegate.formats.proposal import Proposal
from bundlegate.validator.figures.reader import values_in

_NUMBER = r"\d+(?:[.,]\d+|\s\d{3}(?!\d))*"
_SCALE = r"\s?(?:tusen|thousand|mill(?:ion(?:er)?)?\.?)"
_CURRENCY = r"(?:(?<![^\W\d])(?:kr|kroner|øre|[km]?nok|euros?|eur|usd|dollars?)(?![^\W\d])|[$€£])"
# `nok` is also Norwegian for `enough`, so before a number only capitals make it money.
_AMOUNT = re.compile(
    rf"{_NUMBER}(?:{_SCALE})?\s?(?:{_CURRENCY}|,[-–])"
    rf"|(?-i:(?!nok)){_CURRENCY}\.?\s?{_NUMBER}(?:{_SCALE})?",
    re.IGNORECASE,
)


def has_new_figure(text: str, question: str) -> bool:
    """Whether the text has a figure that the question lacks. A code such as `N500` is none."""
    return bool(values_in(text) - values_in(question))


def has_invented_amount(text: str, sources: Iterable[str]) -> bool:
    """Whether the text has an amount of money that none of the sources holds."""
    unfounded = [values_in(amount) for amount in _AMOUNT.findall(text)]
    for source in sources if unfounded else ():
        held = values_in(source)
        unfounded = [readings for readings in unfounded if readings.isdisjoint(held)]
    return any(unfounded)


def invented_prices(proposal: Proposal, sources: Iterable[str]) -> list[str]:
    """Each cost line whose unit cost none of the sources holds."""
    held = {value for source in sources for value in values_in(source)}
    prices = ((item.code, item.unit_cost) for item in proposal.affected_items if item.unit_cost)
    return [f"{code} at {format_number(price)}" for code, price in prices if price not in held]
