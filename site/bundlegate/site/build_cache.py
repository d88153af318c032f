"""What one build remembers for the next, so that only changed pages are drawn again."""

import os
from hashlib import blake2b
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from bundlegate.formats.settings import SiteSettings
from bundlegate.reading import words

BuildCache = dict[str, Any]  # plain values only, so that it can be stored

_LIBRARIES = ("jinja2", "material", "math_core", "mkdocs", "mmdr", "nh3", "pygments", "pyromark")


class CachedPage(NamedTuple):
    fingerprint: bytes | None
    state: tuple[int, int] | None  # of the page's file, which someone else may change or remove
    indexed: tuple[Any, ...]  # the fields of an IndexedPage, if search finds the page
    search_files: tuple[str, ...]  # the addresses of the files that hold its text
    copies: tuple[tuple[str, str], ...]


def fingerprint(*shown: object) -> bytes:
    """Hash the values that a page shows. Each must have the same repr in every process."""
    return blake2b(repr(shown).encode(), digest_size=12).digest()


def code_version() -> str:
    """A hash that changes with the site's code, its templates and the libraries that draw it."""
    files: list[str | Path] = [
        file for file in sorted(Path(__file__).parent.rglob("*.*")) if file.suffix != ".pyc"
    ]
    files.append(words.__file__)
    files += (spec.origin for spec in map(PathFinder.find_spec, _LIBRARIES) if spec and spec.origin)
    return fingerprint([(s.st_size, s.st_mtime_ns) for s in map(os.stat, files)]).hex()


def forget_if_outdated(cache: BuildCache, version: str, settings: SiteSettings) -> None:
    """Empty the cache if the code or the settings have changed, since they affect every page."""
    made_with = fingerprint(version, settings)
    if cache.get("made with") != made_with:
        cache.clear()
        cache["made with"] = made_with
