"""The markdown dialect that lint and the site share, and how links name files."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from pyromark import Options, events_with_range

DIALECT = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES  # without it, `[^1]: word` defines a link
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)

_NEEDS_QUOTING = re.compile(r"(?=[\0-\x7f])[^\w./~-]")  # letters such as æøå stay readable
_OTHER_HOST = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//")  # one letter is a Windows drive


def elements(text: str, *kinds: str) -> Iterator[tuple[str, Any, int, int]]:
    """Yield the kind, details, and start and end in bytes of each element of these kinds."""
    events: Iterator[tuple[Any, Any]] = events_with_range(text, options=DIALECT)
    for event, span in events:
        tag = event.get("Start") if type(event) is dict else None
        if type(tag) is dict:
            [(kind, details)] = tag.items()
            if kind in kinds:
                yield kind, details, span["start"], span["end"]


def resolve(written: str, from_path: str) -> tuple[str, str] | None:
    """Turn a link as written into a path from the bundle root and a fragment. None for a URL."""
    if (":" in written or "//" in written) and _OTHER_HOST.match(written):
        return None
    target, _, fragment = written.partition("#")
    target = target.partition("?")[0]
    if "%" in written:
        from urllib.parse import unquote

        target, fragment = unquote(target), unquote(fragment)
    if not (target.isascii() and fragment.isascii()):
        target, fragment = normalize("NFC", target), normalize("NFC", fragment)
    if not target:
        return from_path, fragment
    if target[0] != "/":
        target = f"{from_path.rpartition('/')[0]}/{target}"
    target = posixpath.normpath(target.lstrip("/"))
    return {".": "", "..": "../"}.get(target, target), fragment


def href(source: str, target: str) -> str:
    """The relative link, safely quoted, that leads from the file `source` to `target`."""
    relative = posixpath.relpath("/" + target, "/" + source.rpartition("/")[0])
    return _NEEDS_QUOTING.sub(lambda match: f"%{ord(match[0]):02X}", relative)


def field_targets(written: str, from_path: str) -> list[str]:
    """What a path in frontmatter may mean, likeliest first. Empty if it is a URL.

    It is read from its own file, and then from the root, as OKF's examples write it. It may be a
    concept's id, which lacks `.md`.
    """
    places = (resolve(written, from_path), None if written[0] == "." else resolve(written, ""))
    paths = dict.fromkeys(place[0] for place in places if place)
    return [path + ending for path in paths for ending in ("", ".md")]
