"""Finds the bundles and context sets that the given paths mean."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.errors import Refusal
from bundlegate.compiler.load.document import read_document
from bundlegate.compiler.load.tree import is_output
from bundlegate.formats.bundle import (
    ANSWER_KEY,
    INDEX,
    MANDATE,
    NUMBER_FILES,
    SET_POINTER,
)
from bundlegate.formats.settings import SETTINGS_FILE


class Found(NamedTuple):
    bundles: tuple[Path, ...]
    context_sets: tuple[Path, ...]

    @property
    def folders(self) -> tuple[Path, ...]:
        return (*self.bundles, *self.context_sets)


def holds_nothing(folder: Path) -> bool:
    """Say whether a folder has no bundle and no context set in it."""
    return not any(_top_most(folder))


def discover(paths: Sequence[Path]) -> Found:
    folders = []
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path} does not exist")
        found = list(_top_most(path) if path.is_dir() else _around(path))
        if not found:
            raise Refusal(
                f"nothing to check: no bundle {'in' if path.is_dir() else 'around'} {path}."
                f" A bundle is a folder with {INDEX}, a number file or concepts"
            )
        folders += found
    return _sorted_out(folders)


def discover_any(folders: Sequence[Path]) -> Found:
    """As `discover`, where a folder may be absent or hold nothing."""
    return _sorted_out(
        [found for folder in folders if folder.is_dir() for found in _top_most(folder)]
    )


def _sorted_out(found: Sequence[Path]) -> Found:
    folders: dict[Path, Path] = {}
    for folder in found:
        folders.setdefault(folder.resolve(), folder)
    sets = tuple(folder for folder in folders.values() if is_context_set(folder))
    return Found(tuple(folder for folder in folders.values() if folder not in sets), sets)


def bundles_under(folder: Path) -> list[Path]:
    return [found for found in _top_most(folder) if not is_context_set(found)]


def is_context_set(folder: Path) -> bool:
    # With its mandate or its pointer lost it is still a set, so that the loss gets reported.
    if (folder / SET_POINTER).exists():
        return (folder / MANDATE).exists() or not (folder / INDEX).exists()
    if not (folder / MANDATE).exists() or is_bundle(folder):
        return False
    return any(name.lower().startswith((SET_POINTER, ANSWER_KEY)) for name in os.listdir(folder))


def is_bundle(folder: Path) -> bool:
    return _has_root_file(folder) or _holds_concepts(folder)


def _has_root_file(folder: Path) -> bool:
    return any((folder / name).exists() for name in (INDEX, *NUMBER_FILES))


def _holds_concepts(folder: Path) -> bool:
    with os.scandir(folder) as entries:
        return any(
            read_document(entry.name, entry.path).is_concept
            for entry in entries
            if entry.name.endswith(".md")
            and not entry.name.startswith(".")
            and entry.is_file(follow_symlinks=False)
        )


def _top_most(start: Path) -> Iterator[Path]:
    waiting, seen = [start], set()
    while waiting:
        folder = waiting.pop()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        if is_context_set(folder) or is_bundle(folder):
            yield folder
            continue
        waiting += [
            child
            for child in sorted(folder.iterdir(), reverse=True)
            if child.is_dir() and not child.name.startswith(".") and not is_output(child)
        ]


def _around(file: Path) -> Iterator[Path]:
    """The top-most bundle above a file, unless a nearer folder shows that it is a root."""
    around = None
    in_unbroken_chain = True
    for folder in Path(os.path.abspath(file)).parents:
        if _is_surely_root(folder):
            around = folder
            break
        in_unbroken_chain = in_unbroken_chain and (is_bundle(folder) or around is None)
        if _has_root_file(folder) or (in_unbroken_chain and _holds_concepts(folder)):
            around = folder
        if (folder / ".git").exists() or (folder / SETTINGS_FILE).exists():
            break
    if around:
        yield around if file.is_absolute() else Path(os.path.relpath(around))


def _is_surely_root(folder: Path) -> bool:
    if is_context_set(folder) or any((folder / name).exists() for name in NUMBER_FILES):
        return True
    index = folder / INDEX
    return index.is_file() and bool(read_document(INDEX, str(index)).frontmatter.bundle_id)
