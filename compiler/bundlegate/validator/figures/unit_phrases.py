"""Reads the unit that follows a number (`kr i avslag per måned`) or stands in a label."""

import re
from typing import NamedTuple

from bundlegate.validator.figures.vocabulary import (
    MILLION,
    SCALES,
    THOUSAND,
    Dialect,
    Units,
    units_called,
)
from bundlegate.validator.units import COUNT, DAY, HOUR, MONTH, QUARTER, SPAN, WEEK, YEAR, Unit

LABEL_CHARACTERS = 300  # in which a unit is looked for

_LETTERS = r"[^\W\d_²³]+"
_WORD = re.compile(rf"\s*-?({_LETTERS}(?:[²³]|[23](?!\d))?|[%‰$€£]|°(?:[CF]\b)?)")
_TWO_WORDS = re.compile(rf"\s*({_LETTERS}[ -]{_LETTERS})")
_NOUN = re.compile(rf"\s+({_LETTERS}(?:-{_LETTERS})*)")
_SENTENCE_GOES_ON = re.compile(r"\.(?=/| [a-zæøå])")
_WHOLE_KRONER = re.compile(r"[,.][-–—](?!\d)")
_SCALE_WORD = rf"((?a:{'|'.join(SCALES)}))"  # or else a dotless i would match an i
_SCALE = re.compile(rf"\s*{_SCALE_WORD}\b(?:\.(?= ?(?-i:[a-zæøå]|[A-Z]{{3}})))?", re.I)
# The small words that can follow a number without naming what it counts.
LINKING_WORD = re.compile(
    r"og|eller|men|som|når|hvis|til|mot|i|på|av|for|fra|med|ved|om|per|pr|hver|hvert|er|var|etter"
    r"|and|or|but|that|which|when|if|to|in|on|of|at|from|with|by|an?|the|each|every|is|are|was|x",
    re.IGNORECASE,
)
_ADVERBS = {
    YEAR: r"årlige?|yearly|annual(?:ly)?|p\.a\b\.?",
    QUARTER: r"kvartalsvise?|quarterly",
    MONTH: r"månedlige?|monthly|pcm",
    WEEK: r"ukentlige?|weekly",
    DAY: r"daglige?|daily|nightly",
    HOUR: r"hourly|timen",
}
_ADVERB = re.compile(
    rf"\s*\b(?:{'|'.join(f'({words})' for words in _ADVERBS.values())})(?!\w)", re.I
)
_PER = re.compile(
    r"\s*/|\s*\b(?:per|pr\b\.?|(?:for )?(?:hvert?|kvart?|each|every))(?![^\W\d])"
    r"|\s*\b(?P<needs_unit>an?|og|and|(?:i|om)(?= (?:året|\w+(?:en|et|ka|ta))\b))\b",
    re.IGNORECASE,
)
_PER_MANY = re.compile(r"\s*(100|1[ ,]?000)\b")
_SEVERAL = (
    r"(?:\d+\.?|to|tre|fire|fem|seks|ti|andre|tredje|fjerde|femte"
    r"|two|three|four|five|six|ten|other|second|third)"
)
_LONGER_PERIOD = re.compile(
    rf"""\s*(?:totalt\ |samlet\ |in\ total\ )?
    (?: (?:over|for|per|every|hvert?|i\ løpet\ av)\ (?:the\ |an?\ |de\ )?(?!12\ m|1\ ){_SEVERAL}
        [ -](?:år|years?|måned(?:er)?|months|uke|weeks)\b
      | (?:i|in|på)\ (?!1\ |\d{{4}}){_SEVERAL}\ (?:år|years)\b
      | (?:(?:over|for)\ (?:the|its|an?)\ )?(?!1-){_SEVERAL}-(?:year|års)\b
      | (?:i\ perioden|over\ the\ period)\ \d{{4}}\ ?[-–]\ ?\d{{4}}
      | annen?t?\ ?hvert?\ (?:år|måned|uke)\b
      | (?:over|i|for)\ (?:hele\ |the\ |its\ )?(?:levetiden|\w+perioden
        |lifetime|contract\ (?:term|period))\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_FOR_SOME_MONTHS = re.compile(
    rf",? (?:i|in|for|over) (?:de |the )?(?!12 )(?:{_SEVERAL}|sju|syv|åtte|ni|seven|eight|nine)"
    r" \w*(?:måneder|månedene|mnd|months)\b",
    re.IGNORECASE,
)
# What may stand between a unit and its period, as in `kr eks. mva. per måned`.
_ASIDE = re.compile(
    rf""",?\s*\(?(?:eks|ekskl|inkl|uten|ex|excl|incl|excluding|including|plus)
        \.?\ ?(?:mva|moms|vat)\b\.?\)?,?
    | \s+(?:mindre|mer|lavere|høyere|billigere|ekstra|spart|less|more|lower|cheaper|extra|saved|off
        |rabatt|avslag|discount|kortere|færre|shorter|fewer|each|hver|stk\.?)\b
    | \s+(?:i|in|of|for|til|på|on)\ (?:the\ )?{_LETTERS}""",
    re.IGNORECASE | re.VERBOSE,
)
_PLURAL_TIME = re.compile(r"hours|days|weeks|months|nights|timer|dager|uker|måneder|kwh", re.I)
_COST_NOUN = (
    r"(?:pris|leie|kostnad|beløp|avgift|gebyr|sats|forbruk|bruk|utgift|besparelse|rabatt|avslag"
    r"|abonnement|faktura|regning|honorar|lønn|price|rent|cost|fee|charge|rate|bill|payment|saving"
    r"|discount|consumption|use|subscription|spend|lease|invoice)"
)
_FIRST_PARTS = {"års": "år", "måneds": "måned", "kvartals": "kvartal", "dags": "dag"}
_RATE_COMPOUND = re.compile(
    rf"\b(års|måneds|kvartals|uke|dags?|døgn|time|liter|kilo|tonn|kvadratmeter|kwh)-?{_COST_NOUN}",
    re.IGNORECASE,
)
_BEFORE_COST = re.compile(rf"\s+(?:{_LETTERS}\s+)?\w*?{_COST_NOUN}", re.IGNORECASE)
_AFTER_COST = re.compile(rf"{_COST_NOUN}\w*\s*$", re.IGNORECASE)
_LABEL_THOUSANDS = re.compile(r"(?<![\d/])(?<!per )(?:\b1[ ,.]?|['’]|(?<=[£$€]))000s?\b")
_LABEL_START = re.compile(
    r"(?<![\w/-])(?<!\d )(?<!per )(?<!pr\. )(?<!om )[^\W\d]|"
    r"(?<!\d)(?<!\d )[%‰$€£]"
)
_ANNOUNCES_UNIT = re.compile(r"(?:[(\[,]|\b(?:i|in|antall|of))\s*$", re.IGNORECASE)
# In a label these mostly say when, as in `I dag`, `År 1` and `Saving in year 2`.
_SAYS_WHEN = re.compile(
    r"\w*(?:år|året|dag|dagen|uke|uken|natt|natten|måned|måneden|kvartal)"
    r"|year|quarter|month|week|day|night"
)
_OFTEN_NO_UNIT = re.compile(rf".|time|meter|min|mål|ha|nok|mnd|grad|degree|{_SAYS_WHEN.pattern}")


class Phrase(NamedTuple):
    units: Units
    end: int
    is_stated: bool  # False if neither a unit nor a thing that is counted follows the number


def phrase_after(text: str, at: int, dialect: Dialect, currency: Units = ()) -> Phrase:
    """The unit of the number that ends at `at`. `currency` is one that stood before it."""
    scale, units = COUNT, currency
    if mark := _WHOLE_KRONER.match(text, at):
        at, units = mark.end(), units or units_called("kr", dialect)
    if word := _SCALE.match(text, at):
        at, scale = word.end(), SCALES[word[1].casefold()]
    elif word := re.compile(r"m\b" if currency else r"(?-i:M)\b", re.I).match(text, at):
        at, scale = word.end(), MILLION
    found, end = _unit_word(text, at, dialect, in_plural=True)
    if found and (not units or found[0].currencies):
        units, at = found, end
    noun = _NOUN.match(text, at)
    is_counted = bool(noun and not units and not _is_linking(noun))
    if noun and is_counted:
        at = noun.end()
    is_stated = bool(units) or is_counted
    units = tuple(scale * unit for unit in units or (COUNT,))
    return Phrase(*_with_rates(units, text, at, dialect), is_stated)


def unit_in_label(label: str, dialect: Dialect, is_unit: bool = False) -> Units:
    """The unit in `Effekt [kW]`, `Hours a year` or `1000 kr`. With `is_unit`, the label is known
    to be one, as a cost line's is."""
    label = _LABEL_THOUSANDS.sub(" thousand ", label[:LABEL_CHARACTERS])
    found: list[tuple[bool, Units]] = []
    for start in _LABEL_START.finditer(label):
        at = start.start()
        word, (units, end) = _WORD.match(label, at), _unit_word(label, at, dialect)
        if not units or not word or (word[1].isalpha() and label[:at].endswith((" a ", " an "))):
            continue
        is_announced = _announces(label[:at], word[1])
        is_sure = is_unit or (is_announced and not _PER.match(label, max(0, at - 3)))
        is_symbol = not word[1].isalpha() or word[1] in ("NOK", "W")
        if len(word[1]) == 1 and label.startswith("/", end):  # `t/år`, but not `m/mva`
            is_symbol |= any(rate.period for rate in _rate(label, end, dialect, is_first=True)[0])
        if is_sure or is_symbol or not _OFTEN_NO_UNIT.fullmatch(word[1].casefold()):
            found.append((is_announced, _scaled_in(label, units, at, end, dialect)))
    return max(found, key=lambda each: each[0], default=(False, ()))[1]


def rate_in_label(label: str, dialect: Dialect, is_prose: bool = False) -> Units:
    """What a figure is per, by the words before it: `Pris per kWh`, `Månedsleien`. In prose the
    words must be those of a cost, since `monthly cleaning saves 900 kr` says nothing of 900."""
    label = label[:LABEL_CHARACTERS]
    if compound := _RATE_COMPOUND.search(label):
        first = compound[1].casefold()
        return units_called(_FIRST_PARTS.get(first, first), dialect._replace(is_english=False))
    for gap in re.finditer(r"^|[\s/(]", label):
        at = gap.start() + (gap[0] == "(")
        adverb = _ADVERB.match(label, at)
        is_cost = (
            _BEFORE_COST.match(label, adverb.end()) if adverb else _AFTER_COST.search(label[:at])
        )
        per, _ = _rate(label, at, dialect, is_first=True)
        if any(per) and (not is_prose or is_cost or (at == 0 and not adverb)):
            return per
    return ()


def with_rate(units: Units, rates: Units) -> Units:
    """Adds what a label says the figure is per, unless its own words say so already."""

    def divided(unit: Unit, rate: Unit) -> Unit:
        if rate.period:
            return unit / rate if _can_recur(unit) and not unit.period.below else unit
        return unit if unit.dimension.below or not unit.currencies else unit / rate

    return tuple(dict.fromkeys(divided(unit, rate) for unit in units for rate in rates or (COUNT,)))


def span_leading(sentence: str) -> Units:
    """What a whole sentence is per, if it opens as `Over tre år sparer vi` does."""
    return (SPAN,) if _LONGER_PERIOD.match(sentence) else ()


def lasts_some_months(text: str, at: int) -> bool:
    """Whether words such as `i 7 måneder` follow."""
    return bool(_FOR_SOME_MONTHS.match(text, at))


def _announces(before: str, word: str) -> bool:
    """Whether what stands before a word in a label says that it is the unit."""
    lead = _ANNOUNCES_UNIT.search(before.casefold())
    if lead and lead[0].strip() in ("i", "in"):
        return not _SAYS_WHEN.fullmatch(word.casefold())
    return bool(lead)


def _scaled_in(label: str, units: Units, start: int, end: int, dialect: Dialect) -> Units:
    """A label's scale may stand on either side: `mill. kr`, `NOK thousand`, `£m`."""
    before = re.search(rf"\b{_SCALE_WORD}\.?(?: of)?\s*$", label[:start], re.IGNORECASE)
    scale = SCALES[before[1].casefold()] if before else COUNT
    if units[0].currencies:
        units = phrase_after(label, end + (label[end : end + 2] == " m"), dialect, units).units
    else:
        units = _with_rates(units, label, end, dialect)[0]
    return tuple(scale * unit for unit in units)


def _is_linking(noun: re.Match[str]) -> bool:
    return bool(LINKING_WORD.fullmatch(noun[1]) or _ADVERB.fullmatch(noun[1]))


def _unit_word(text: str, at: int, dialect: Dialect, in_plural: bool = False) -> tuple[Units, int]:
    if (words := _TWO_WORDS.match(text, at)) and (units := units_called(words[1], dialect)):
        return units, words.end()
    word = _WORD.match(text, at)
    units = units_called(word[1], dialect) if word else ()
    # One word may describe the unit: `190 school days`, `4,460 night hours`, `per working day`.
    first = _NOUN.match(text, at) if units in ((), (DAY,)) else None
    second = _WORD.match(text, first.end()) if first and not _is_linking(first) else None
    if second and _PLURAL_TIME.fullmatch(second[1] if in_plural else second[1] + "s"):
        word, units = second, units_called(second[1], dialect)
    if not word or not units:
        return (), at
    is_shortened = word[1].casefold() in ("kr", "mnd", "md", "pst", "min")
    return units, word.end() + bool(is_shortened and _SENTENCE_GOES_ON.match(text, word.end()))


def _can_recur(unit: Unit) -> bool:
    """`22 kW every day` is 22 kW, and `10 % each month` is 10 %."""
    return not unit.is_share and unit.dimension not in (Unit.of(W=1), Unit.of(m=2))


def _with_rates(units: Units, text: str, at: int, dialect: Dialect) -> tuple[Units, int]:
    """Divides by each `per kWh`, `/år` or `i uken` that follows."""
    end, is_first, asides = at, True, 0
    while True:
        rates, after = _rate(text, at, dialect, is_first)
        if rates:
            if _is_rate_of(units[0], rates[0]):
                units = tuple(dict.fromkeys(unit / rate for unit in units for rate in rates))
            elif rates == (SPAN,):  # in `20 hours a week for 34 weeks`, the 34 is the next figure
                return units, end
            at, end, is_first = after, after, False
            continue
        aside = _ASIDE.match(text, at)
        noun = _NOUN.match(text, at)
        if not aside and noun and not _is_linking(noun) and not units[0].currencies and not asides:
            aside = noun  # `200 liter diesel per måned`
        if not aside or asides == 2 or not units[0].dimension:
            return units, end
        at, asides = aside.end(), asides + 1


def _is_rate_of(unit: Unit, rate: Unit) -> bool:
    if not rate.period:
        return True
    # `8 måneder i året` are eight months, and not two thirds.
    is_part_of_year = rate == YEAR and unit in (MONTH, QUARTER)
    return _can_recur(unit) and not unit.period.below and not is_part_of_year


def _rate(text: str, at: int, dialect: Dialect, is_first: bool) -> tuple[Units, int]:
    """One `per something`, and where it ends."""
    if longer := _LONGER_PERIOD.match(text, at):
        return (SPAN,), longer.end()
    if (adverb := _ADVERB.match(text, at)) and adverb.lastindex:
        return (list(_ADVERBS)[adverb.lastindex - 1],), adverb.end()
    per = _PER.match(text, at)
    is_and = per and (per["needs_unit"] or "").casefold() in ("og", "and")  # `per m² og år`
    if not per or (is_and and is_first):
        return (), at
    many = _PER_MANY.match(text, per.end())
    size = COUNT if not many else Unit.of("100", hundred=1) if many[1] == "100" else THOUSAND
    start = many.end() if many else per.end()
    units, end = _unit_word(text, start, dialect)
    if units and (not is_and or units[0].period):
        return tuple(size * unit for unit in units), end
    noun = _WORD.match(text, start)
    if per["needs_unit"] or not noun or _is_linking(noun):
        return (), at
    return (size,), noun.end()
