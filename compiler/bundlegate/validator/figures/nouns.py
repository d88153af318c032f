"""Reads what a figure counts or weighs, and says whether two words name the same thing."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import takewhile

from bundlegate.validator.figures.unit_phrases import LINKING_WORD
from bundlegate.validator.figures.vocabulary import SCALES, Dialect, units_called

Nouns = tuple[str, ...]  # in lower case, as they are written

PEOPLE, BUILDINGS, EMISSIONS, _ANYTHING = "people", "buildings", "emissions", "anything"
_STAFF, _PUBLIC = "staff", "public"  # both are people, but the number of one is not the other's
# The Norwegian and the English words for one kind of thing. Any other word is a kind of its own.
_THINGS = {
    PEOPLE: ("person deltaker", "people participant member"),
    _STAFF: (
        "ansatt tilsatt medarbeider lærer årsverk sjåfør",
        "employee staff teacher worker fte",
    ),
    _PUBLIC: (
        "elev student innbygger beboer pasient besøkende barn",
        "pupil resident inhabitant patient visitor child children",
    ),
    "lamps": (
        "lampe armatur lyspunkt lyskilde lyskaster lysrør lysstoffrør pære veglys veilys gatelys"
        " lykt mast",
        "lamp luminaire fixture fitting light streetlight downlight floodlight bulb tube led lys",
    ),
    "vehicles": ("bil kjøretøy buss traktor", "car van truck lorry lorries bus vehicle"),
    "phones": ("mobil telefon", "phone handset"),
    "computers": ("datamaskin nettbrett", "pc computer laptop desktop workstation tablet"),
    "printers": ("skriver kopimaskin", "printer copier"),
    "licences": (
        "lisens abonnement konto",
        "licence license subscription seat account user brukere",
    ),
    "fans": ("vifte ventilator aggregat", "fan"),
    "pumps": ("pumpe", "pump"),
    "windows": ("vindu", "window"),
    BUILDINGS: ("bygg bygning hus skole barnehage eiendom", "building school site property"),
    # These may stand for anything, so they neither confirm nor contradict.
    _ANYTHING: (
        "stk stykk enhet punkt anlegg gang runde besøk maskin sesong vinter sommer",
        "unit item piece pcs time point visit trip tur machine device season winter summer",
    ),
}
_SUBSTANCES = {
    EMISSIONS: ("klimagass utslipp karbon", "co2 co2e co₂ co₂e carbon emission ghg nox"),
    "salt": ("salt", "brine"),
    "sand": ("sand grus pukk", "gravel grit"),
    "asphalt": ("asfalt", "asphalt"),
    "concrete": ("betong sement", "concrete cement"),
    "waste": ("avfall søppel", "waste refuse rubbish"),
    "water": ("vann avløp", "water sewage wastewater"),
    "fuel": ("diesel bensin drivstoff olje parafin", "petrol gasoline fuel oil"),
    "wood": ("pellets flis", "pellet woodchip"),
    "snow": ("snø", "snow"),
}
_NORWEGIAN_ENDINGS = ("", "e", "er", "en", "ene", "et", "a", "ar", "ane", "r", "n", "ne", "s")
_ENGLISH_ENDINGS = ("", "s", "es")
_SHORTEST_PART = 3  # of a compound
_LONGEST_PHRASE = 3  # words, as in `gamle, store armaturer`

_WORD = re.compile(r"[^\W\d_]{1,40}(?:[2₂]e?\b)?")
_PHRASE = re.compile(r"(?:[ -]+[^\W\d_]+[2₂]?e?)*")
_PER = re.compile(r"(?:/ ?|\b(?:per|pr\.?|(?P<each>hvert?|kvart?|each|every)) )(?=[^\W\d])", re.I)
_VERB = re.compile(r"skal|kan|må|bør|vil|ble|blir|har|will|can|must|should|were|has|have|\w{3,}tes")
_COUNTED = re.compile(r"\d [^\W\d]+")


class _Dictionary:
    def __init__(self, kinds: Mapping[str, tuple[str, str]]) -> None:
        self._norwegian, self._english = (
            {
                word + ending: kind
                for kind, words in kinds.items()
                for word in words[language].split()
                for ending in endings
            }
            for language, endings in enumerate((_NORWEGIAN_ENDINGS, _ENGLISH_ENDINGS))
        )

    def kind_of(self, word: str, by_first_part: bool = False) -> str | None:
        """A Norwegian compound is of the kind of its last part, so `skolebuss` is a vehicle."""
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        parts = (word, *(word[at:] for at in cuts), *(word[:at] for at in cuts if by_first_part))
        kinds = (self._norwegian[part] for part in parts if part in self._norwegian)
        return self._english.get(word) or next(kinds, None)


_THING_WORDS, _SUBSTANCE_WORDS = _Dictionary(_THINGS), _Dictionary(_SUBSTANCES)


def words_in(text: str) -> Nouns:
    return tuple(_WORD.findall(text.casefold()))


def phrase_at(text: str, at: int = 0) -> Nouns:
    """The words from a place and up to the first one that cannot be part of a thing's name."""
    found = _PHRASE.match(text, at)
    words = words_in(found[0] if found else "")[:_LONGEST_PHRASE]
    named = takewhile(lambda it: not (LINKING_WORD.fullmatch(it) or _VERB.fullmatch(it)), words)
    return tuple(word for word in named if word not in SCALES and not _is_unit(word))


def thing_named(phrase: Nouns) -> Nouns:
    """The words of a phrase that may name a thing: the first that is known, or else all."""
    for word in phrase:
        if _THING_WORDS.kind_of(word) == _ANYTHING:
            return ()
        if kind_of(word):
            return (word,)
    return phrase


def things_per(text: str) -> Nouns:
    """The `lampe` of `per lampe`, `W/lampe` and `hver lampe`."""
    found: list[str] = []
    for per in _PER.finditer(text):
        rest = " " + text[per.end() :]
        if not _is_unit(words_in(rest[:40])[0]):
            named = thing_named(phrase_at(rest))[:1]
            found += filter(kind_of, named) if per["each"] else named  # not `hver sparer`
    return tuple(found)


def words_beside_counts(text: str) -> Nouns:
    """The words of a text, less each that follows a number."""
    return words_in(_COUNTED.sub("", text))


@lru_cache(maxsize=4096)
def kind_of(word: str) -> str | None:
    kind = _THING_WORDS.kind_of(word)
    return PEOPLE if kind in (_STAFF, _PUBLIC) else None if kind == _ANYTHING else kind


@lru_cache(maxsize=4096)
def substance_of(word: str) -> str | None:
    """`veisalt` and `saltforbruk` both tell of salt."""
    return _SUBSTANCE_WORDS.kind_of(word, by_first_part=True)


def agree(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Whether any two of the words are of one kind, or forms or compounds of one word."""
    others = tuple(theirs)
    return any(_are_alike(one, other) for one in ours for other in others)


@lru_cache(maxsize=4096)
def _are_alike(one: str, other: str) -> bool:
    if kind_of(one) and kind_of(other):
        roles = {_THING_WORDS.kind_of(one), _THING_WORDS.kind_of(other)}
        return kind_of(one) == kind_of(other) and roles != {_STAFF, _PUBLIC}
    short, long = sorted((_stem(one), _stem(other)), key=len)
    is_part = len(short) >= _SHORTEST_PART and (
        long.startswith(short) or short in long[-len(short) - 1 :]
    )
    return short == long or is_part


def _stem(word: str) -> str:
    """Without its ending, and without the letters that an ending changes: `sykkel`, `sykler`."""
    stems = (word.removesuffix(ending) for ending in (*_NORWEGIAN_ENDINGS, *_ENGLISH_ENDINGS))
    stem = min((each for each in stems if len(each) >= _SHORTEST_PART), key=len, default=word)
    return re.sub(r"(.)\1", r"\1", re.sub(r"e(?=[lr]$)|[yi]$", "", stem))


def _is_unit(word: str) -> bool:
    return any(units_called(word, Dialect()))
