"""Which of a collection's words a query's word stands for, in Norwegian and English.

A collection may mix the two, and a query is too short to tell them apart, so both are tried.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from unicodedata import normalize

JOINT = "·"  # between the numbers of a code, however it was typed, so that the code is one word
SHORTEST_PART = 3
LONGEST_WORD = 40

# What a word counts for, when it is not the one that was asked for.
INFLECTED = 0.9
FIRST_PART = 0.5  # of a compound, or of a longer code
LATER_PART = 0.35

_BETWEEN_NUMBERS = re.compile(r"[-.,‐-―−](?<=\d.)(?=\d)")
WORD = re.compile(rf"[^\W_]+(?:{JOINT}[^\W_]+)*")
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


def words_of(query: str) -> list[str]:
    """Without words such as `the` and `hvordan`, unless there are no others."""
    words = WORD.findall(searchable(query).lower())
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
                found |= dict.fromkeys(self._holding(part), LATER_PART)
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
        best = max(known, key=self._evidence, default=())
        return best if sum(map(len, best)) > SHORTEST_PART else ()

    def _knows(self, part: str) -> bool:
        return any(f"\n{root}" in self._text or f"{root}\n" in self._text for root in _roots(part))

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
