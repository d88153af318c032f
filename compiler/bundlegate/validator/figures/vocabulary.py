"""The Norwegian and English words for units. A word that is not here names a count."""

import re
from functools import cache
from typing import NamedTuple

from bundlegate.validator.units import (
    COUNT,
    DAY,
    HOUR,
    MONTH,
    PERCENT,
    QUARTER,
    SPAN,
    WEEK,
    YEAR,
    Unit,
    money,
)

Units = tuple[Unit, ...]  # what a word may mean: `t` is hours or tonnes

THOUSAND = Unit.of("thousand", thousand=1)
MILLION = Unit.of("million", thousand=2)
SCALES = {
    **dict.fromkeys(("tusen", "thousand", "thousands", "k"), THOUSAND),
    **dict.fromkeys(("mill", "million", "millioner", "millions", "mio", "mn"), MILLION),
    **dict.fromkeys(
        ("mrd", "milliard", "milliarder", "billion", "bn"), Unit.of("billion", thousand=3)
    ),
}
_PREFIXES = (("", ""), ("k", "kilo"), ("M", "mega"), ("G", "giga"), ("T", "tera"))
_WORDS = {
    PERCENT: "% prosent pst percent per-cent prosentpoeng percentage-points percentage-point",
    Unit.of("‰", thousand=-1): "‰ promille",
    HOUR: "h hr hrs hour hours t time timer timen timene timar timeverk",
    Unit.of("min", h=1, sixty=-1): "min mins minutt minutter minute minutes",
    Unit.of("s", h=1, sixty=-2): "sekund sekunder seconds",
    Unit.of("W", W=1): "wattage",
    Unit.of("mm", m=1, kilo=-1): "mm",
    Unit.of("cm", m=1, ten=-2): "cm",
    Unit.of("m", m=1): "m meter meters metre metres løpemeter",
    Unit.of("km", m=1, kilo=1): "km kilometer kilometers kilometre kilometres",
    Unit.of("mil", m=1, kilo=1, ten=1): "mil",
    Unit.of("mile", mile=1): "mile miles",
    Unit.of("m²", m=2): "m² m2 kvm sqm sq-m kvadratmeter square-metre square-metres"
    " square-meter square-meters",
    Unit.of("daa", m=2, kilo=1): "daa dekar mål",
    Unit.of("ha", m=2, kilo=1, ten=1): "ha hektar hectare hectares",
    Unit.of("km²", m=2, kilo=2): "km² km2",
    Unit.of("m³", m=3): "m³ m3 sm³ sm3 kbm kubikk kubikkmeter cubic-metre cubic-metres"
    " cubic-meter cubic-meters",
    Unit.of("l", m=3, kilo=-1): "l ltr liter literen liters litre litres",
    Unit.of("ml", m=3, kilo=-2): "ml",
    Unit.of("g", g=1): "g gram grams",
    Unit.of("kg", g=1, kilo=1): "kg kilo kiloen kilogram kilograms",
    Unit.of("tonne", g=1, kilo=2): "t tonn tonnet tonne tonnes ton tons",
    Unit.of("MJ", W=1, h=1, kilo=2, sixty=-2): "mj",
    Unit.of("GJ", W=1, h=1, kilo=3, sixty=-2): "gj",
    YEAR: "år året års year years yr yrs annum",
    QUARTER: "kvartal kvartaler kvartalet kv quarter quarters qtr",
    MONTH: "måned måneder måneden måneders månad månader mnd md month months mo mth",
    WEEK: "uke uker uken uka ukers veke veker veka week weeks wk",
    DAY: "dag dager dagen dagar døgn døgnet natt netter natten natta day days night nights"
    " weekday weekdays workday workdays",
    SPAN: "halvår halvåret half-year fortnight",
    COUNT: "meter meters mål degree-days",  # also a device, and a goal
}
# Units that are never converted. They are known so that `19 °C` does not pass as 19 of something.
_OTHER_WORDS = {
    "°C": "° °c grad grader degree degrees",
    "°F": "°f",
    "V": "v volt volts",
    "kVA": "kva",
    "ampere": "amp amps ampere",
    "Hz": "hz",
    "lx": "lx lux",
    "lumen": "lumen lumens",
    "dB": "db dba",
    "ppm": "ppm",
    "MB": "mb",
    "GB": "gb",
    "TB": "tb",
    "ft": "ft feet fot",
    "ft²": "ft² ft2 sqft sq-ft square-feet square-foot",
    "gallon": "gal gallon gallons",
    "lb": "lb lbs",
    "therm": "therm therms",
}
OTHER_DIMENSIONS = tuple(_OTHER_WORDS)
_CURRENCIES = {
    "NOK": "nok",
    "SEK": "sek",
    "DKK": "dkk",
    "CHF": "chf",
    "EUR": "eur euro euros €",
    "GBP": "gbp pund pound pounds £",
    "USD": "usd dollar dollars $",
}
# `driftstimer` are hours and `skoledager` days, but `bruker` are no weeks.
_FIRST_PART = r"(?:\w{3,}s|skole|ferie|sommer|vinter|kalender|helge|virke|uke|hver|brenn|natt)"
_COMPOUND = re.compile(
    rf"\w{{3,}}(timer)|{_FIRST_PART}(time|dag|dager|døgn|netter|uke|uker|måned|måneder|år)"
)


class Dialect(NamedTuple):
    """What a text's words depend on: `kr` is the baseline's krone, and `time` may be English."""

    currency: str = "NOK"
    is_english: bool = False


def units_called(word: str, dialect: Dialect) -> Units:
    if word == "mW":  # milliwatts, or megawatts carelessly typed
        return (Unit.of("mW", W=1, kilo=-1), *units_called("MW", dialect))
    word = "-".join(word.casefold().split())
    known = _vocabulary(dialect)
    if word not in known and not dialect.is_english and (compound := _COMPOUND.fullmatch(word)):
        word = compound[1] or compound[2]
    return known.get(word, ())


@cache
def _vocabulary(dialect: Dialect) -> dict[str, Units]:
    known: dict[str, Units] = {}

    def add(unit: Unit, words: str) -> None:
        for word in words.casefold().split():
            known[word] = tuple(dict.fromkeys((*known.get(word, ()), unit)))

    for unit, words in _WORDS.items():
        add(unit, words)
    for name, words in _OTHER_WORDS.items():
        add(Unit.of(name, **{name: 1}), words)
    for power, (symbol, prefix) in enumerate(_PREFIXES):
        add(Unit.of(f"{symbol}W", W=1, kilo=power), f"{symbol}W {prefix}watt {prefix}watts")
        endings = ("time", "timer", "ime", "imer", "-hour", "-hours")
        energy = " ".join((f"{symbol}Wh", *(f"{prefix}watt{ending}" for ending in endings)))
        add(Unit.of(f"{symbol}Wh", W=1, h=1, kilo=power), energy + " kWt" * (power == 1))

    own = dialect.currency.upper()
    krone = own if own in ("SEK", "DKK", "ISK", "KR") else "NOK"
    for code, words in (*_CURRENCIES.items(), (own, own), (krone, "kr krone kroner")):
        add(money(code), words)
        short = words.split()[0]
        add(THOUSAND * money(code), f"k{short} t{short}")
        add(MILLION * money(code), f"m{short}")
    cent = own if own in ("EUR", "USD") else "EUR"
    for code, words in ((krone, "øre öre"), (cent, "cent cents ct c"), ("GBP", "pence p")):
        add((PERCENT * money(code)).named(words.split()[0]), words)
    if dialect.is_english:
        del known["time"], known["mil"]
        add(COUNT, "timer")  # a device, unless the text mixes the languages
    return known
