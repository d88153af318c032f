"""What markdown means here: the dialect, heading ids and link targets. Lint and site share it."""

import posixpath
import re
from functools import cache
from unicodedata import category, normalize
from urllib.parse import unquote

from pyromark import Options

DIALECT = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES  # without it, `[^1]: word` defines a link
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)

_OTHER_HOST = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//")  # one letter is a Windows drive
_PUNCTUATION = re.compile(r"[^\w\- ]")


class Slugs:
    """Gives one file's headings the ids that GitHub gives them."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def add(self, heading: str) -> str:
        text = heading.lower()
        if text.isascii():
            text = _PUNCTUATION.sub("", text)
        else:
            text = "".join(filter(_stays_in_slug, normalize("NFC", text)))
        slug = base = text.replace(" ", "-")
        while slug in self._repeats:
            self._repeats[base] += 1
            slug = f"{base}-{self._repeats[base]}"
        self._repeats[slug] = 0
        return slug


@cache
def _stays_in_slug(character: str) -> bool:
    kind = category(character)
    return kind[0] in "LM" or kind in ("Nd", "Nl", "Pc") or character in "- "


def resolve(written: str, from_path: str) -> tuple[str, str] | None:
    """A link's path from the bundle root, and its fragment. None if it leads to another host."""
    if _OTHER_HOST.match(written):
        return None
    target, _, fragment = written.partition("#")
    target = target.partition("?")[0]
    if "%" in written or not written.isascii():
        target, fragment = normalize("NFC", unquote(target)), normalize("NFC", unquote(fragment))
    if not target:
        return from_path, fragment
    if target[0] != "/":
        target = f"{from_path.rpartition('/')[0]}/{target}"
    target = posixpath.normpath(target.lstrip("/"))
    return {".": "", "..": "../"}.get(target, target), fragment
