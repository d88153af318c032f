"""The figures that a source holds: the values of its number tokens, however people spell them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from bundlegate.base.numerals import readings_of
from bundlegate.validator.tokens import Token, tokens_in

_NO_MARK = ""


class Mention(NamedTuple):
    line: int
    quote: str
    token: str
    is_certain: bool  # False if the token reads two ways and its document does not say which


def figures_in(path: str, text: str, body_line: int = 1) -> dict[Decimal, Mention]:
    """Each value that the text holds, with its first mention. A certain one wins, the body
    comes before the frontmatter, and for 60, `60 kW` comes before `60 %`."""
    body: dict[Token, int] = {}
    frontmatter: dict[Token, int] = {}
    for line, token in tokens_in(path, text):
        (frontmatter if line < body_line else body).setdefault(token, line)
    readings = {token: _readings(token) for token in (*body, *frontmatter)}
    # `0,85` and `1,234.5` read only one way, and so show which decimal mark the writer uses.
    # Frontmatter shows nothing: YAML takes a point in every language.
    marks = {mark for token in body if len(readings[token]) == 1 for mark in readings[token]}
    marks.discard(_NO_MARK)
    lines = text.split("\n")
    figures: dict[Decimal, Mention] = {}
    merits: dict[Decimal, tuple[bool, ...]] = {}
    for token, line in (*body.items(), *frontmatter.items()):
        values = set(readings[token].values())
        if len(values) > 1 and len(marks) == 1:
            values = {readings[token][mark] for mark in marks}
        mention = Mention(line, lines[line - 1], token.written, len(values) == 1)
        for value in _meanings(token, values):
            merit = mention.is_certain, line >= body_line, abs(value).scaleb(-token.power) in values
            if merit > merits.get(value, ()):
                figures[value], merits[value] = mention, merit
    return figures


def _readings(token: Token) -> dict[str, Decimal]:
    """The token's value, by which mark is taken as the decimal one."""
    if token.is_json or token.written.isdecimal():
        return {_NO_MARK: Decimal(token.written)}
    return readings_of(token.written)


def _meanings(token: Token, values: set[Decimal]) -> Iterator[Decimal]:
    """`-30 %` states 30 percent, a reduction of 0.3 and a change of -0.3."""
    for scaled in values | {value.scaleb(token.power) for value in values}:
        yield scaled
        if token.has_minus:
            yield -scaled
