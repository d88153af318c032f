"""Small pieces of wording that messages share."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal

Suggest = Callable[[str, Iterable[str]], str]

MOST_SUGGESTIONS = 50
_NEIGHBOURS = 50


def pluralise(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def join_names(names: Iterable[str], most: int = 8) -> str:
    """Names with commas between them. A long list says how many it leaves out."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion with a space before it, or nothing if no known word is close."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    word = word.casefold()
    close = get_close_matches(word, _likeliest(word, by_folded), n=1, cutoff=0.7)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""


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
    """A number as reports print it: no exponent, no grouping, no trailing zeros."""
    return f"{number.normalize():f}"
