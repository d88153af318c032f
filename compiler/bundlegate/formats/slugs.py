"""Words as ids: GitHub's for a file's headings, and ASCII ones for files and approaches."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from unicodedata import category, normalize

_SPELLED_OUT = str.maketrans({"æ": "ae", "ø": "oe", "å": "aa"})


def in_ascii(words: str) -> str:
    """Lower-case letters and digits, with one hyphen for each run of anything else."""
    spelled = normalize("NFKD", normalize("NFC", words).lower().translate(_SPELLED_OUT))
    return re.sub(r"[^a-z0-9]+", "-", re.sub("[\u0300-\u036f]", "", spelled))


def slugs(headings: Iterable[str]) -> Iterator[str]:
    repeats: dict[str, int] = {}
    for heading in headings:
        text = heading.lower()
        if text.isascii():
            text = re.sub(r"[^\w\- ]", "", text)
        else:
            text = "".join(filter(_stays_in_slug, normalize("NFC", text)))
        slug = base = text.replace(" ", "-")
        while slug in repeats:
            repeats[base] += 1
            slug = f"{base}-{repeats[base]}"
        repeats[slug] = 0
        yield slug


@cache
def _stays_in_slug(character: str) -> bool:
    kind = category(character)
    return kind[0] in "LM" or kind in ("Nd", "Nl", "Pc") or character in "- "
