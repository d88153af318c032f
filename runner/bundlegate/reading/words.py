"""The analyser of both the model's search and the site's: what a word is, and what it counts for.

A collection may mix Norwegian and English, and a query is too short to tell them apart, so both
are tried. The site's `search.js` applies these tables in the browser, and a test compares the two.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from unicodedata import normalize

JOINT = "·"  # between the numbers of a code, however it was typed, so that the code is one word
SHORTEST_PART = 3
SHORTEST_START = 2  # before a later part, as in `el-tavle`
LONGEST_WORD = 40
MOST_WORDS = 48  # of a query

# What a word counts for, when it is not the one that was asked for.
INFLECTED = 0.9
FIRST_PART = 0.5  # of a compound, or of a longer code
LATER_PART = 0.35

# What a match counts for in a text's score.
SATURATION, _LENGTH_PENALTY = 1.2, 0.75  # BM25's usual k1 and b
FIELD_WEIGHTS = (16, 6, 2)  # of the ref, title and description, beside a body of usual length
OWN_CODE = 2  # on top, for the text that bears a code; no number of mentions can reach it
PART_OF_COMPOUND = 0.5
MOST_FORMS_OF_A_PART = 500  # past that, its compounds tell no text from another

_BETWEEN_NUMBERS = re.compile(r"[-.,‐-―−](?<=\d.)(?=\d)")
WORD = re.compile(rf"[^\W_]+(?:{JOINT}[^\W_]+)*")
_PUNCTUATION_PAST_ASCII = re.compile(rf"[^\0-\x7f\w{JOINT}]")
_ASCII_PUNCTUATION_TO_SPACES = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256))
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """av at ble blir da de den denne der det dette du eller en er et etter for fra har hva hvem
        hvilke hvilken hvis hvor hvordan hvorfor i ikke jeg kan med må når og om på seg skal som til
        ved vi vil være å
        a an and are as be by can do does from how if in is it its my of on or our should that the
        this to was we what when where which who why will with""",
    )
)
_NORWEGIAN_ENDINGS = """a e en et er ene ane ar s es ens ets ers enes ede ende ert erte ere est este
    ing inga ingen inger ingene ings het heten heter else elsen elser"""
_ENGLISH_ENDINGS = "s e es ed er ers ing ings ly ion ions ation ations ment ments al ity able"
# Each ending, and what stands in its place in the root. A table and not a stemming library,
# because the site's search box gets the same table and must arrive at the same roots.
ENDINGS = {
    **dict.fromkeys(f"{_NORWEGIAN_ENDINGS} {_ENGLISH_ENDINGS}".split(), ""),
    **dict.fromkeys(("ies", "ied"), "y"),
    **{2 * letter + end: letter for letter in "bdgmnpt" for end in ("ing", "ed")},
    **dict.fromkeys(("mmen", "mmet", "mmer", "mmene"), "m"),
}

Forms = Mapping[str, float]  # words of the collection, each with what it counts for


def searchable(text: str) -> str:
    return _BETWEEN_NUMBERS.sub(JOINT, normalize("NFC", text).replace(JOINT, " "))


def words_in(text: str) -> list[str]:
    """What `WORD` finds in the searchable text, in lower case. Splitting is far faster."""
    text = searchable(text).lower()
    if not text.isascii():
        text = _PUNCTUATION_PAST_ASCII.sub(" ", text)
    return text.encode().translate(_ASCII_PUNCTUATION_TO_SPACES).decode().split()


def own_code(ref: str, title: str) -> str:
    """The code that a text bears, in its ref or at the start of its title: `76.3 Lysmast`."""
    words = words_in(ref) + words_in(title)[:2]
    return next((word for word in words if any(map(str.isdecimal, word))), "")


def later_starts(word: str) -> Iterable[int]:
    """Where a later part of a compound or of a code may start."""
    if word.isalpha():
        last = len(word) - SHORTEST_PART if len(word) <= LONGEST_WORD else 0
        return range(SHORTEST_START, last + 1)
    return [at + 1 for at, letter in enumerate(word) if letter == JOINT] if JOINT in word else ()


def body_weights(sizes: Sequence[int]) -> list[float]:
    """What one occurrence counts for in each body: less in a longer one."""
    usual = sum(sizes) / max(len(sizes), 1)
    return [1 / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * size / usual) for size in sizes]


def as_data() -> dict[str, object]:
    """The tables and weights, for the site's search box."""
    return {
        "joint": JOINT,
        "betweenNumbers": _BETWEEN_NUMBERS.pattern,
        "fillers": sorted(_FILLERS),
        "endings": ENDINGS,
        "shortestPart": SHORTEST_PART,
        "shortestStart": SHORTEST_START,
        "longestWord": LONGEST_WORD,
        "mostWords": MOST_WORDS,
        "inflected": INFLECTED,
        "firstPart": FIRST_PART,
        "laterPart": LATER_PART,
        "saturation": SATURATION,
        "ownCode": OWN_CODE,
        "partOfCompound": PART_OF_COMPOUND,
        "mostFormsOfAPart": MOST_FORMS_OF_A_PART,
    }


def words_of(query: str) -> list[str]:
    """Without words such as `the` and `hvordan`, unless there are no others."""
    words = words_in(query)
    return [word for word in words if word not in _FILLERS] or words


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        # One text, since finding a substring in it is far faster than a loop over the words.
        self._text = "\n" + "\n".join(words) + "\n"
        self.forms = cache(self._forms)  # each way to cut a compound asks for its parts' forms

    def _forms(self, word: str) -> Forms:
        if not word.isalpha() or not SHORTEST_PART <= len(word) <= LONGEST_WORD:
            return self._codes(word)
        roots, found = _roots(word), dict[str, float]()
        for root in roots:
            # In the middle of a word, three letters are there by chance more often than not.
            ends = [f"{form}\n" for form in (root, word)]
            for part in [root] if len(root) > SHORTEST_PART else ends:
                later = (w for w in self._holding(part) if part in f"{w[SHORTEST_START:]}\n")
                found |= dict.fromkeys(later, LATER_PART)
        for root in roots:
            found |= dict.fromkeys(self._holding(f"\n{root}"), FIRST_PART)
        for known in self._holding(f"\n{word[:SHORTEST_PART]}"):
            if roots & _roots(known):
                found[known] = 1.0 if known == word else INFLECTED
        return found

    def parts(self, word: str) -> tuple[str, ...]:
        """What the collection knows of a compound: `snøbrøyting` gives `snø` and `brøyting`."""
        if not word.isalpha() or len(word) > LONGEST_WORD:
            return ()
        cuts = range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
        known = (tuple(filter(self._knows, (word[:cut], word[cut:]))) for cut in cuts)
        best = tuple(filter(self._is_telling, max(known, key=self._evidence, default=())))
        return best if sum(map(len, best)) > SHORTEST_PART else ()

    def _knows(self, part: str) -> bool:
        return any(f"\n{root}" in self._text or f"{root}\n" in self._text for root in _roots(part))

    def _is_telling(self, part: str) -> bool:
        """Three letters start or end some word by chance, so they must be a word themselves."""
        return len(part) > SHORTEST_PART or max(self.forms(part).values(), default=0) >= INFLECTED

    def _evidence(self, parts: tuple[str, ...]) -> float:
        """Most for the cut whose parts are long, and are words in their own right."""
        return sum(
            min(map(len, _roots(part))) * max(self.forms(part).values(), default=0)
            for part in parts
        )

    def _codes(self, code: str) -> Forms:
        """`12.1` stands for itself and less for `12.1.3`, but never for `12.10`."""
        found: dict[str, float] = {}
        for part, worth in (
            (f"{JOINT}{code}\n", LATER_PART),
            (f"{JOINT}{code}{JOINT}", LATER_PART),
            (f"\n{code}{JOINT}", FIRST_PART),
            (f"\n{code}\n", 1.0),
        ):
            found |= dict.fromkeys(self._holding(part), worth)
        return found

    def _holding(self, part: str) -> list[str]:
        text, found = self._text, []
        at = text.find(part)
        while at >= 0:
            end = text.index("\n", at + 1)
            found.append(text[text.rindex("\n", 0, at + 1) + 1 : end])
            at = text.find(part, end)
        return found


@lru_cache(maxsize=50_000)
def _roots(word: str) -> frozenset[str]:
    """The word, and what is left when an ending is taken off. Forms of a word share a root."""
    roots = {word}
    for ending, instead in ENDINGS.items():
        if word.endswith(ending) and len(root := word[: -len(ending)] + instead) >= SHORTEST_PART:
            roots.add(root)
    return frozenset(roots)
