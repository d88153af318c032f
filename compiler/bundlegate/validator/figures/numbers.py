"""Finds the numbers in a passage, and passes over digits that only name or date something."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bundlegate.base.numerals import GROUP_SPACE
from bundlegate.validator.figures.unit_phrases import phrase_after
from bundlegate.validator.figures.vocabulary import Dialect, Units, units_called

LONGEST_NUMBER = 40
DIGITS = rf"(?:[1-9]\d{{0,2}}(?:{GROUP_SPACE}\d{{3}}(?!\d))+|\d+|(?<![^\s(|=$£€])\.\d+)(?:[.,]\d+)*"
CURRENCY = r"(?:(?<![^\W\d])(?:[Kk]r\.?|[kKMT]?(?:NOK|SEK|DKK|EUR|USD|GBP|CHF))|[$€£])"

_ENGLISH = "one two three four five six seven eight nine ten eleven twelve"
_NORWEGIAN = "en|én|ett|éin to tre fire fem seks sju|syv åtte ni ti elleve tolv"
_IN_WORDS = {
    word: str(value)
    for words in (_ENGLISH, _NORWEGIAN)
    for value, spellings in enumerate(words.split(), 1)
    for word in spellings.split("|")
}
_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:s|ch)?|apr(?:il)?|ma[iy]|jun[ie]?|jul[iy]?|aug(?:ust)?"
    r"|sep(?:t|tember)?|o[kc]t(?:ober)?|nov(?:ember)?|de[sc](?:ember)?)\b"
)
MONTH_NAME = re.compile(_MONTH, re.IGNORECASE)
_NUMBER = re.compile(
    rf"""
    # What is no figure: page marks, powers, fractions, addresses, dates,
    # clock times, ordinals, telephone numbers and codes.
      \(p\.\d+\) | \^(?:[^\s^]|(?<=[,;])\ ){{1,20}}\^ | \^\d+
    | (?<![\d.,/])(?:1/[2348]|2/3|3/[48])(?![\w/]|[.,]\d)
    | ://[^\s)>|]+ | \b\d{{4}}-\d\d-\d\d(?:T[\d:.+Z-]+)? | \b\d\d?[/.]\d\d?[/.]\d{{4}}\b
    | \b(?:19|20)\d\d[-/](?:0\d|1[0-2])\b | \b\d\d?:\d\d(?!\d) | \b\d\d?\ ?[ap]m\b
    | \b(?:per|pr\.?)\ \d\d?\.(?:0\d|1[0-2])\b
    | \b0\d\.[0-5]\d(?:\ ?(?:[-–]|til|og|to|and)\ ?\d\d?\.[0-5]\d)?\b
    | \bkl(?:\.|okk(?:a|en))?\ ?\d\d?(?:\.\d\d)?(?:\ ?(?:[-–]|til|og)\ ?\d\d?(?:\.\d\d)?)?(?![\d:])
    | \b\d\d?\.?\ (?!may\b(?<!(?-i:May))){_MONTH} | \b\d+(?:st|nd|rd|th)\b
    | \b\d\d?\.(?=\ (?-i:[a-zæøå])) | \b(?:tlf|telefon|phone|tel|org\.?\ ?nr)\b[.:\ +]*[\d\ ]+
    | (?<!\w)(?!(?:kr|nok|sek|dkk|eur|usd|gbp|ca|maks|max|min|approx|x)\.?\d)
      [^\W\d]++[-.]?\d\w*(?:[-:.,/]\d\w*)*
    # A figure: not the 2 in 500m2, but the 36 in 2x36W.
    | (?P<minus>(?<![\w)%])(?<!\d\ )[-−–])?
      (?:(?<!\d)(?<!\d[.,])(?<!\d[^\W\dx])(?<!\d[^\W\d]{{2}})(?<!\.\d—)(?P<digits>{DIGITS}))
    | \b(?P<word>{"|".join(_IN_WORDS)})(?=[\ -]\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_CURRENCY_BEFORE = re.compile(rf"({CURRENCY}) ?$")
_LABEL_BEFORE = re.compile(
    r"""(?: [§\#] | \b(?<!per\ )(?<!hver\ )(?<!each\ )(?<!hvert\ )(?<!\ba\ )
      (?: trinn|steg|fase|uke|nr|nummer|postnummer|krav|kap|kapittel|avsnitt|pkt|punkt|tabell|figur
        | prosess|post|side|vedlegg|alternativ|sone|klasse|rom|bygg|linje|versjon|ref|år|kvartal
        | step|stage|phase|week|no|survey|chapter|section|clause|table|figure|item|page|appendix
        | option|zone|class|room|building|line|tier|lot|version|year|quarter|iso|ns ) )\.?\ ?$""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_BEFORE = re.compile(r"[a-zæøå,] [A-ZÆØÅ][a-zæøå]+ $")  # `according to Audit 2`
# `fv. 714`, `Sak 24/1182` and `NS-EN 13201` name something, but `ca. 40` and `COP 3` do not.
_CODE_BEFORE = re.compile(
    r"\b(?!(?i:ca|maks|max|min|ant|antall|qty|s?cop|seer|faktor|factor|total|totalt|sum)\b)"
    r"(?:[^\W\d]{1,3}\.|[A-ZÆØÅ][^\W\d]*) (?:\d+/)?$"
)
_COUNT_GOES_ON = re.compile(r" ?[-–×*=]| (?:av|of|til|to|x|per|pr|i|in)\b")
_DATE_BEFORE = re.compile(
    rf"\b(?:i|in|siden|since|innen|during|until|våren|høsten|utgangen av|{_MONTH}) $", re.IGNORECASE
)
_COUNT_BEFORE = re.compile(r"\b(?:antall|number of)\b[^.;\d]*(?::|=| er| is) $", re.IGNORECASE)
_PLURAL_AFTER = re.compile(r" (?!er\b|was\b|has\b|is\b)[^\W\d]+(?:-?er|ere|s)\b| stk\b")
YEAR_NUMBER = re.compile(r"19\d\d|20\d\d")
_RANGE = re.compile(r" ?[-–—] ?| til | to ")
_SHARES_UNIT = re.compile(r" ?(?:[-–—→]|->) ?|/| (?:ned |down )?(?:til|to|og|and|eller|or|mot) ")


class Number(NamedTuple):
    digits: str
    units: Units
    start: int
    end: int  # of its unit
    is_stated: bool  # a unit, or a thing that is counted, stands beside it
    has_minus: bool = False
    other_end: "Number | None" = None  # of its range


def numbers_in(text: str, dialect: Dialect, is_cell: bool = False) -> list[Number]:
    numbers = list(_numbers(text, dialect, is_cell))
    for at in reversed(range(len(numbers) - 1)):
        numbers[at : at + 2] = _joined(numbers[at], numbers[at + 1], text)
    return numbers


def _numbers(text: str, dialect: Dialect, is_cell: bool) -> Iterator[Number]:
    read_to = 0
    for found in _NUMBER.finditer(text):
        word = (found["word"] or "").casefold()
        digits = _IN_WORDS.get(word) or found["digits"]
        if not digits or len(digits) > LONGEST_NUMBER or found.start() < read_to:
            continue
        before = text[max(read_to, found.start() - 30) : found.start()]
        sign = _CURRENCY_BEFORE.search(before)
        currency = units_called(sign[1].rstrip("."), dialect) if sign else ()
        units, end, is_stated = phrase_after(text, found.end(), dialect, currency)
        has_unit = bool(units[0].dimension or units[0].above or units[0].is_share)
        if word and not _is_number_word(word, has_unit, dialect):
            continue
        if not has_unit and _is_name_or_year(digits, before, text, found.end(), is_cell):
            continue
        is_alone = not (is_stated or word or _COUNT_GOES_ON.match(text, found.end()))
        if is_alone and digits.isdecimal() and _CODE_BEFORE.search(before):
            continue
        start = found.start() - (len(sign[0]) if sign else 0)
        read_to = found.end() if units[0]["span"] else end  # the 5 in `over 5 years` is a figure
        yield Number(digits, units, start, end, is_stated, bool(found["minus"]))


def _is_number_word(word: str, has_unit: bool, dialect: Dialect) -> bool:
    """`to` and `fire` are also English words, and `en` is mostly an article."""
    if dialect.is_english and word not in _ENGLISH.split():
        return False
    return has_unit or word not in ("en", "one")


def _is_name_or_year(digits: str, before: str, text: str, end: int, is_cell: bool) -> bool:
    if re.fullmatch(r"[\d.]+", digits) and _LABEL_BEFORE.search(before):
        return True
    is_counting = bool(_PLURAL_AFTER.match(text, end) or _COUNT_BEFORE.search(before))
    if YEAR_NUMBER.fullmatch(digits) and not (is_cell and text == digits):
        return not is_counting or bool(_DATE_BEFORE.search(before))
    return len(digits) <= 2 and not is_counting and bool(_NAME_BEFORE.search(before))


def _joined(first: Number, second: Number, text: str) -> tuple[Number, Number]:
    """Neighbours share a unit, as in `fra 3 640 til 2 640 timer`, and may be a range."""
    between = text[first.end : second.start]
    if not _SHARES_UNIT.fullmatch(between):
        return first, second
    before = text[max(0, first.start - 10) : first.start].casefold()
    is_between = before.endswith(("mellom ", "between "))
    is_list = between.strip() in ("og", "and") and not is_between
    ours, theirs = first.units[0], second.units[0]
    if not first.is_stated and not ours and second.is_stated and (theirs or not is_list):
        first = first._replace(units=second.units, is_stated=True)
    elif not second.is_stated and first.is_stated and not is_list:
        units = tuple(unit * theirs for unit in first.units)
        first, second = first._replace(units=units), second._replace(units=units, is_stated=True)
    elif ours == theirs.without([name for name, _ in theirs.below.powers]) and not is_list:
        first = first._replace(units=second.units)
    is_change = before.endswith(("fra ", "from "))
    if first.units == second.units and (
        is_between or (_RANGE.fullmatch(between) and not is_change)
    ):
        return first._replace(other_end=second), second._replace(other_end=first)
    return first, second
