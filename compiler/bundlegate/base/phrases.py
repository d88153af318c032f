"""Small pieces of wording that messages share."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decimal import Decimal

Suggest = Callable[[str, Iterable[str]], str]

PERIODS: dict[str | None, str] = {"yearly": "a year", "once": "once"}
MOST_SUGGESTIONS = 50
_NEIGHBOURS = 50


class Phrase(str):
    """English text that keeps its template and values, so that the site can translate it."""

    template: str
    values: dict[str, Any]

    def say(self, translate: Callable[..., str]) -> str:
        """Word it in another language, and so too each value that is a phrase or a reason."""
        values = {
            name: value.say(translate) if hasattr(value, "say") else str(value)
            for name, value in self.values.items()
        }
        return translate(self.template, **values)


def phrase(template: str, /, **values: object) -> str:
    """Fill in a message that the site may show. One with no values can be a plain string."""
    text = Phrase(template.format_map(values) if values else template)
    text.template, text.values = template, values
    return text


def pluralise(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def join_names(names: Iterable[str], most: int = 8) -> str:
    """Join names with commas. A long list is cut, and says how many it leaves out."""
    names = list(names)
    shown, more = ", ".join(names[:most]), len(names) - most
    return phrase("{names} and {more} more", names=shown, more=more) if more > 0 else shown


def join_with_and(names: Sequence[str]) -> str:
    return reduce(lambda a, b: phrase("{first} and {second}", first=a, second=b), names)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Suggest the known word that is closest, after a space. Empty if none is close."""
    name = closest(word, known)
    return phrase(" Did you mean '{name}'?", name=name) if name else ""


def closest(word: str, known: Iterable[str]) -> str:
    """Find the known word that is most like this one. Empty if none is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    word = word.casefold()
    close = get_close_matches(word, _likeliest(word, by_folded), n=1, cutoff=0.7)
    return by_folded[close[0]] if close else ""


def as_sentence(suggestion: str) -> str:
    """A suggestion from `did_you_mean` without the space before it."""
    if not isinstance(suggestion, Phrase):
        return suggestion
    return phrase("Did you mean '{name}'?", **suggestion.values)


def _likeliest(word: str, names: Collection[str]) -> Iterable[str]:
    """Narrow many names down to those worth comparing with a mistyped word.

    A typo leaves the start or the end of a word whole, so the intended name sorts near it, read
    either forwards or backwards.
    """
    from bisect import bisect

    if len(names) <= 4 * _NEIGHBOURS:
        return names
    near = set()
    for step in (1, -1):
        ordered = sorted(name[::step] for name in names)
        at = bisect(ordered, word[::step])
        near |= {name[::step] for name in ordered[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]}
    return near


def first_suggestions() -> Suggest:
    """Make a `did_you_mean` that stops suggesting after a while, as thousands would be slow."""
    asked = iter(range(MOST_SUGGESTIONS, 0, -1))
    return lambda word, known: did_you_mean(word, known) if next(asked, 0) else ""


def format_number(number: "Decimal") -> str:
    """Write a number for a program or a model: no exponent, no grouping, no trailing zeros."""
    return f"{number.normalize():f}"


def format_grouped(number: "Decimal") -> str:
    """Write a number for people, in groups of three. A space cannot be taken for a decimal mark."""
    return f"{number.normalize():,f}".replace(",", " ")


def format_whole(number: "int | Decimal") -> str:
    """Write a count, or an amount with no decimals, in groups of three."""
    return f"{number:z,.0f}".replace(",", " ")


def format_amount(amount: "Decimal") -> str:
    """Write an amount of money for people: grouped, and with two decimals if it has any."""
    return f"{amount:z,.2f}".removesuffix(".00").replace(",", " ")


def format_money(amount: "Decimal", currency: str, recurs: str | None = None) -> str:
    """Write an amount with its currency, and its period if that is known: `7 500 NOK a year`."""
    return f"{format_amount(amount)} {currency} {PERIODS.get(recurs, '')}".rstrip()
