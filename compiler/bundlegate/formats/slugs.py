"""The ids that GitHub gives a file's headings."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from unicodedata import category, normalize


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
