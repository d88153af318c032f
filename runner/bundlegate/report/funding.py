"""The funding plan in English, as the terminal and the comments both say it."""

from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.formats.funding import Rates


def grouped(amount: Decimal) -> str:
    """Write a whole amount in groups of three. A space cannot be taken for a decimal mark."""
    return f"{amount:z,.0f}".replace(",", " ")


def rates_words(rates: Rates) -> str:
    discount, growth = (format_number(100 * rate) for rate in rates)
    return f"a real discount rate of {discount}% and real price growth of {growth}%"
