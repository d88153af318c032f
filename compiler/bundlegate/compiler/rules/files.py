"""The rules for files' names and places, and for whether they can be frozen."""

import os
from collections.abc import Collection, Iterator
from itertools import filterfalse

from bundlegate.base import limits
from bundlegate.base.phrases import phrase
from bundlegate.base.text import FETCH_FROM_LFS, LFS_POINTER, is_lfs_pointer
from bundlegate.compiler.frozen_files import frozen_files
from bundlegate.formats.bundle import (
    ANSWER_KEY,
    MANDATE,
    NUMBER_FILES,
    Bundle,
    is_read_by_runs,
)
from bundlegate.formats.findings import Fault

_NESTED = tuple(f"/{name}" for name in NUMBER_FILES)


def check_files(bundle: Bundle) -> Iterator[Fault]:
    yield from _check_collisions(bundle)
    yield from _check_freezing(bundle)
    others = sorted(bundle.files.keys() - bundle.documents.keys())
    # A project bundle says itself which number file it lacks.
    expected = (MANDATE,) if bundle.kind == "project" else (MANDATE, *NUMBER_FILES)
    yield from check_names(others, expected)
    nested = {path.rpartition("/")[0]: path for path in others if path.endswith(_NESTED)}
    for path in others:
        folder, _, name = path.rpartition("/")
        if name.lower() == ANSWER_KEY:
            message = (
                "An answer key in a bundle is not read, so nothing in it is checked or scored."
            )
            hint = "Move it to a context set: a folder with mandate.json and bundle.txt."
            yield Fault("unread-answer-key", path, 1, 1, message, hint)
        elif folder and name.lower() == MANDATE and folder not in nested:
            message = "A mandate in a subfolder is not read, so it is neither checked nor gated."
            hint = "Move it to the top folder, or add a bundle.txt to make a context set."
            yield Fault("unread-mandate", path, 1, 1, message, hint)
    for folder, path in nested.items():
        message = phrase(
            "{folder} is read as a part of {bundle}, and not as a bundle, so its "
            "numbers are not checked and it does not run.",
            folder=folder,
            bundle=bundle.root.as_posix(),
        )
        hint = "If it is a bundle, keep index.md and concepts out of the folders above it."
        yield Fault("misplaced-file", path, 1, 1, message, hint)


def _check_collisions(bundle: Bundle) -> Iterator[Fault]:
    paths = (*sorted(bundle.folders), *bundle.files)
    if len(set(map(str.lower, paths))) == len(paths):
        return
    first_spelling: dict[str, str] = {}
    for path in paths:
        # Names are compared within their folder, so two folders that collide are reported once.
        folder, _, name = path.rpartition("/")
        first = first_spelling.setdefault(f"{folder}/{name.lower()}", path)
        if first != path:
            message = phrase("This path differs from {first} only in letter case.", first=first)
            hint = "Rename one; Windows and macOS cannot keep both."
            yield Fault("path-collision", path, 1, 1, message, hint)


def check_names(paths: Collection[str], expected: Collection[str]) -> Iterator[Fault]:
    """Report a file whose name just misses an expected one, such as `Mandate.json`."""
    for name in expected:
        for path in () if name in paths else paths:
            # Windows hides endings, so `mandate.json` is easily saved as `mandate.json.txt`.
            if path.lower() in (name, f"{name}.txt", f"{name}.json"):
                message = phrase(
                    "Only a file named exactly '{name}' is read, so this one is not.", name=name
                )
                yield Fault(
                    "misplaced-file", path, 1, 1, message, phrase("Rename it to {name}.", name=name)
                )


def _check_freezing(bundle: Bundle) -> Iterator[Fault]:
    """Find what would stop the bundle's artefact from being written or opened."""
    if bundle.artefact_hashes:
        return
    sizes = {path: document.size for path, document in bundle.documents.items()}
    for path in filterfalse(sizes.__contains__, frozen_files(bundle)):
        sizes[path] = os.path.getsize(bundle.files[path])
        if not is_read_by_runs(path):
            yield from _check_attachment(path, bundle.files[path])
    if (total := sum(sizes.values())) > limits.UNPACKED_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        message = phrase(
            "The artefact would hold {size} MB, past the limit of {limit} GB. This is"
            " its largest file.",
            size=total // limits.MEGABYTE,
            limit=limits.UNPACKED_BYTES >> 30,
        )
        hint = "Keep large attachments elsewhere, and link to them by their full URL."
        yield Fault("unreadable-file", largest, 1, 1, message, hint)


def _check_attachment(path: str, on_disk: str) -> Iterator[Fault]:
    try:
        with open(on_disk, "rb", buffering=0) as file:
            opening = file.read(100)
    except OSError:
        message = "This linked file cannot be read, so the bundle cannot be frozen."
        yield Fault("unreadable-file", path, 1, 1, message, "Check its permissions.")
        return
    if is_lfs_pointer(opening):
        yield Fault("unfetched-attachment", path, 1, 1, LFS_POINTER, FETCH_FROM_LFS)
