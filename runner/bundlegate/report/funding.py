"""The funding plan in English, as the terminal and the comments both say it."""

from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.formats.funding import Rates
from bundlegate.formats.reasons import Reason


def grouped(amount: Decimal) -> str:
    """Write a whole amount in groups of three. A space cannot be taken for a decimal mark."""
    return f"{amount:z,.0f}".replace(",", " ")


def in_words(reason: Reason) -> str:
    """Word a reason with its amounts grouped. What changed in a proposal keeps its decimals."""

    def fill(template: str, /, **values: Decimal | str) -> str:
        return template.format_map(
            {name: _number(v) if isinstance(v, Decimal) else v for name, v in values.items()}
        )

    return reason.say(fill)


def rates_words(rates: Rates) -> str:
    discount, growth = (format_number(100 * rate) for rate in rates)
    return f"a real discount rate of {discount}% and real price growth of {growth}%"


def _number(number: Decimal) -> str:
    return f"{number.normalize():,f}".replace(",", " ")
