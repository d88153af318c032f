"""Turns words into ids for headings, files and approaches."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import category, normalize

# `## Payback {#pay}`. The parser's own option for it would also swallow `## GET /users/{id}`.
HEADING_ID = re.compile(r" ?\{#([\w:.-]+)\}\Z")

_SPELLED_OUT = str.maketrans({"æ": "ae", "ø": "oe", "å": "aa"})


class _InSlug(dict[int, str]):
    """What each character becomes in a heading's id, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        kind = category(chr(code))
        stays = kind[0] in "LM" or kind in ("Nd", "Nl", "Pc")
        return self.setdefault(code, chr(code) if stays else "")


_IN_SLUG = _InSlug({ord(" "): "-", ord("-"): "-"})


def in_ascii(words: str) -> str:
    """Reduce words to lower-case ASCII letters and digits, with hyphens between them."""
    spelled = normalize("NFKD", normalize("NFC", words).lower().translate(_SPELLED_OUT))
    return re.sub(r"[^a-z0-9]+", "-", re.sub("[\u0300-\u036f]", "", spelled))


def slugs(headings: Iterable[str]) -> Iterator[str]:
    """Each heading's id: the one written after it as `{#id}`, or else the one GitHub gives it."""
    repeats: dict[str, int] = {}
    for heading in headings:
        written = HEADING_ID.search(heading)
        slug = base = (
            written[1] if written else normalize("NFC", heading.lower()).translate(_IN_SLUG)
        )
        while slug in repeats:
            repeats[base] += 1
            slug = f"{base}-{repeats[base]}"
        repeats[slug] = 0
        yield slug
