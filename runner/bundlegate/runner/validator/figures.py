"""The figures that a source holds: whole number tokens, however people spell them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_SPACE = "[ \u00a0\u202f\u2009'’]"
# A run of digits and separators, unless it is part of a word or a code such as N500 or EL-12.
_PROSE_NUMBER = re.compile(
    rf"""(?P<code>[^\W\d_]\w*(?:[-:./]?\d\w*)*)
    | (?P<minus>(?<![\w)%])[-−])?
      (?P<digits>(?:[1-9]\d{{0,2}}(?:{_SPACE}\d{{3}})+(?!\d) | \d+)(?:[.,]\d+)*)
      (?P<percent>[*_]*[ \u00a0\u202f]?(?:%|prosent\b|per\ ?cent\b))?""",
    re.VERBOSE,
)
_CURRENCY_PREFIX = re.compile(r"\b(?:kr|nok|sek|dkk|eur|usd|gbp|ca)\.?(?=\d)", re.IGNORECASE)
# Digits that are no figures: addresses, dates, clock times, footnote labels and list numbers.
_NO_FIGURE = re.compile(
    r"""\]\([^()\s]*\) | \b\w+://[^\s)>|]+ | \[\^[^\[\]\s]+\] | &\#?\w+;
    | (?<!\d)\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)? | (?<!\d)\d\d?/\d\d?/\d{4} | (?<!\d)\d\d?:\d\d(?!\d)
    | ^[ >]*\d\d?[.)](?=\ )""",
    re.VERBOSE,
)
# Nor is the number of a section or a version, whose point would pass for a decimal mark.
_NUMBERING = re.compile(
    r"""(?: ^\#+ | § | \b(?:krav|kap|kapittel|avsnitt|pkt|tabell|figur|prosess|post|versjon
    | chapter|section|clause|table|figure|item|ref|(?:okf_)?version) )
    [.:]?\ *["']?\d+(?:\.\d\d?)+(?:[—–-]\d+)?(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
# A reader of the page never sees a comment. One that is never closed runs to the end.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?|(-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)')
_JSON_LABELS = ("code", "project_id", "source")  # their digits name things
_SPELLINGS = {
    point: re.compile(rf"(?:[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+|\d+)(?:[{point}]\d+)?")
    for point, group in (".,", ",.")
}


class Mention(NamedTuple):
    line: int
    quote: str
    token: str
    is_certain: bool  # False if the token reads two ways and its document does not say which


class _Token(NamedTuple):
    line: int
    written: str
    readings: dict[str, Decimal]  # by which mark is taken as the decimal one
    scales: tuple[Decimal, ...]


def figures_in(path: str, text: str, body_line: int = 1) -> dict[Decimal, Mention]:
    """Each value that the text holds, with its first mention. A certain one wins, and the body
    comes before the frontmatter."""
    lines = text.split("\n")
    read_line = _json_tokens if path.endswith(".json") else _prose_tokens
    visible = _COMMENT.sub(lambda comment: ";" + "\n" * comment[0].count("\n"), text).split("\n")
    tokens = [token for n, line in enumerate(visible, 1) for token in read_line(n, line)]
    # `0,85` and `1,234.5` read only one way, and so show which decimal mark the writer uses.
    marks = {mark for token in tokens if len(token.readings) == 1 for mark in token.readings} - {""}
    figures: dict[Decimal, Mention] = {}
    for token in sorted(tokens, key=lambda token: token.line < body_line):
        values = set(token.readings.values())
        if len(values) > 1 and len(marks) == 1:
            values = {token.readings[mark] for mark in marks}
        mention = Mention(token.line, lines[token.line - 1], token.written, len(values) == 1)
        for value in (value * scale for value in values for scale in token.scales):
            if value not in figures or (mention.is_certain and not figures[value].is_certain):
                figures[value] = mention
    return figures


def _prose_tokens(line_number: int, line: str) -> Iterator[_Token]:
    line = _NUMBERING.sub(";", _NO_FIGURE.sub(";", line))
    for match in _PROSE_NUMBER.finditer(_CURRENCY_PREFIX.sub(" ", line)):
        if match["code"] or len(match["digits"]) > 40:
            continue
        digits = re.sub(_SPACE, " ", match["digits"])
        readings = {
            point: Decimal(re.sub(rf"[^\d{point}]", "", digits).replace(",", "."))
            for point, spelling in _SPELLINGS.items()
            if spelling.fullmatch(digits)
        }
        scales = [Decimal(1), Decimal("0.01")] if match["percent"] else [Decimal(1)]
        if match["minus"]:  # "-30 %" states a change of -0.3 and a reduction of 0.3
            scales += [-scale for scale in scales]
        yield _Token(line_number, match["digits"], readings, tuple(scales))


def _json_tokens(line_number: int, line: str) -> Iterator[_Token]:
    key = ""
    for text, is_key, number in _JSON_TOKEN.findall(line):
        if is_key:
            key = text
        elif number:
            yield _Token(line_number, number, {"": Decimal(number)}, (Decimal(1),))
        elif key not in _JSON_LABELS:
            yield from _prose_tokens(line_number, re.sub(r"\\u\w{4}|\\.", " ", text))
