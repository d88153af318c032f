"""What one build leaves for the next, so that only what changed is drawn again."""

import os
from hashlib import blake2b
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from bundlegate.formats.settings import SiteSettings
from bundlegate.site.search import Indexed

Memory = dict[str, Any]  # plain values only, so that the cache can hold it

_LIBRARIES = ("jinja2", "material", "mkdocs", "nh3", "pygments", "pyromark")


class Drawn(NamedTuple):
    stamp: bytes | None
    state: tuple[int, int] | None  # of the page's file, which someone else may change or remove
    indexed: Indexed | None
    copies: tuple[tuple[str, str], ...]


def stamp(*shown: object) -> bytes:
    """Changes whenever any of these does. Each must have the same repr in every process."""
    return blake2b(repr(shown).encode(), digest_size=12).digest()


def code_edition() -> str:
    """Changes with the site's code, its templates and the libraries that draw it."""
    files: list[str | Path] = [
        file for file in sorted(Path(__file__).parent.rglob("*.*")) if file.suffix != ".pyc"
    ]
    files += (spec.origin for spec in map(PathFinder.find_spec, _LIBRARIES) if spec and spec.origin)
    return stamp([(s.st_size, s.st_mtime_ns) for s in map(os.stat, files)]).hex()


def forget_if_outdated(memory: Memory, edition: str, settings: SiteSettings) -> None:
    """Other code or other settings change every page."""
    made_with = stamp(edition, settings)
    if memory.get("made with") != made_with:
        memory.clear()
        memory["made with"] = made_with
