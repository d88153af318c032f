"""Finds the number tokens in prose and in JSON, and passes over digits that are no figures."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bundlegate.base.numerals import GROUP_SPACE

LONGEST_TOKEN = 40

# The words after a number that scale it, by their power of ten.
_SCALE_WORDS = {
    -3: r"‰|promille\b",
    -2: r"\\?%|(?:prosent|pst|per\ ?cent)\b",
    3: r"(?:tusen|thousand|[kt]nok|tkr)\b",
    6: r"(?:mill|million(?:er)?|mnok|mkr)\b",
    9: r"(?:mrd|milliard(?:er)?|billion|bn)\b",
}
_ANY_SCALE = "|".join(_SCALE_WORDS.values())
_PROSE_NUMBER = re.compile(
    rf"""(?<!\w) _*+ [^\W\d]++ [-./]?\d\w* (?:[-:.,/]\d\w*)*  # a code, such as N500 or EL-12
    | (?P<minus> (?<![\w)%]) [-−–] )?
      (?: (?<![^\W_]) (?<!\d[.,]) | (?<=\dx) )  # not the 2 in 500m2, but the 36 in 2x36W
      (?P<digits>
        (?: [1-9]\d{{0,2}} (?:{GROUP_SPACE}\d{{3}}(?!\d))+ | \d+ | (?<![^\s(|=$£€])\.\d+ )
        (?:[.,]\d+)* )
      (?= (?: \s?(?:[-–]|til|og|to|and)\s? \d[\d.,]*+ )?  # both ends of `10–15 %` are shares
          [*_]*+ \s? (?P<scale>{_ANY_SCALE}) )?""",
    re.VERBOSE | re.IGNORECASE,
)
# What is typed for a space, and the abbreviations that people join to a number.
_AS_SPACE = re.compile(
    r"""&(?:nbsp|thinsp|numsp|\#160|\#8201|\#8239|\#xa0|\#x2009|\#x202f); | \\[, ]
    | \b(?:kr|nok|sek|dkk|eur|usd|gbp|ca|maks|max|min|approx)\.?(?=\d)""",
    re.VERBOSE | re.IGNORECASE,
)
# Addresses, HTML attributes, dates, clock times, footnote labels and list numbers.
_NO_FIGURE = re.compile(
    r"""\]\([^()\s]*(?:\ "[^"]*")?\) | ://[^\s)>|]+ | ^\[[^\[\]^]+\]:\ *\S+$
    | <\w+\ [\w-]+=[^<>]*> | \[\^[^\[\]\s]+\] | &\#?\w+;
    | \d(?<!\d\d) (?: \d{3}-\d\d-\d\d(?:T[\d:.+Z-]+)? | \d?/\d\d?/\d{4} | \d?:\d\d(?!\d) )
    | \b[Kk]l(?:\.|okk(?:a|en))?\ ?\d\d?\.\d\d(?:\ ?(?:[-–]|til|og)\ ?\d\d?\.\d\d)?
    | ^[ >]*\d\d?[.)](?=\ )""",
    re.VERBOSE,
)
# The number of a section or a version, whose point would pass for a decimal mark.
_NUMBERING = re.compile(
    r"""(?: ^\#+ | § | \b(?<!per\ )(?:krav|kap|kapittel|avsnitt|pkt|tabell|figur|prosess|post
    | chapter|section|clause|table|figure|item|(?:ref|versjon|(?:okf_)?version):?) )
    \.?\ *["']?\d+(?:\.\d\d?)+(?:[—–-]\d+)?(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
# A reader never sees a comment. One that starts a line and is never closed runs to the end.
_COMMENT = re.compile(
    r"^ {0,3}<!--.*?(?:-->|\Z)|<!--(?:(?!<!--|\n\n).)*?-->", re.DOTALL | re.MULTILINE
)
# An editor that wraps lines breaks `445 500 kr` at its space. The page shows it whole.
_WRAPPED = re.compile(
    r"(?<=[^\W\d])( [1-9]\d{0,2}(?: \d{3})*)\n(\d{3}(?: \d{3})*(?:,\d+)?)(?= [^\W\d])"
)
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?|(-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)')
_JSON_LABELS = ("code", "project_id", "source")  # their digits name things
_DIGIT = re.compile(r"\d")


class Token(NamedTuple):
    written: str
    power: int = 0  # of ten: -2 before `%`, 6 before `million`
    has_minus: bool = False
    is_json: bool = False


def tokens_in(path: str, text: str) -> Iterator[tuple[int, Token]]:
    """Each token with the number of its line."""
    is_json = path.endswith(".json")
    if not is_json:
        text = _COMMENT.sub(lambda comment: ";" + "\n" * comment[0].count("\n"), text)
        text = _WRAPPED.sub(r"\1 \2\n", text)
    for number, line in enumerate(text.split("\n"), 1):
        if _DIGIT.search(line):
            for token in _json_tokens(line) if is_json else _prose_tokens(line):
                yield number, token


def _prose_tokens(line: str) -> Iterator[Token]:
    line = _NUMBERING.sub(";", _NO_FIGURE.sub(";", _AS_SPACE.sub(" ", line)))
    for minus, digits, scale in _PROSE_NUMBER.findall(line):
        if 0 < len(digits) <= LONGEST_TOKEN:
            yield Token(digits, _power_of(scale) if scale else 0, bool(minus))


def _power_of(scale: str) -> int:
    return next(
        power for power, words in _SCALE_WORDS.items() if re.fullmatch(words, scale, re.IGNORECASE)
    )


def _json_tokens(line: str) -> Iterator[Token]:
    key = ""
    for text, is_key, number in _JSON_TOKEN.findall(line):
        if is_key:
            key = text
        elif number:
            yield Token(number, is_json=True)
        elif key not in _JSON_LABELS:
            yield from _prose_tokens(re.sub(r"\\u\w{4}|\\.", " ", text))
