"""Which bundles and context sets a change touches."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.base.phrases import pluralise
from bundlegate.compiler.load.context_set import folder_name, load_context_set
from bundlegate.compiler.load.discover import Found, is_context_set
from bundlegate.compiler.load.document import read_document
from bundlegate.compiler.policy import Policy
from bundlegate.formats.bundle import INDEX, MANDATE, SET_POINTER
from bundlegate.formats.settings import SETTINGS_FILE, Settings
from bundlegate.git.process import run_git


class Scope(NamedTuple):
    found: Found
    out_of: int

    @property
    def is_everything(self) -> bool:
        return len(self.found.folders) == self.out_of

    def with_mandates(self, settings: Settings) -> list[Path]:
        excludes = Policy(settings.lint).excludes
        return [f for f in self.found.folders if (f / MANDATE).exists() and not excludes(f)]

    def __str__(self) -> str:
        out_of = pluralise(self.out_of, "bundle or context set", "bundles and context sets")
        return f"This change touches {len(self.found.folders)} of {out_of}"


def scope_of(found: Found, changed: Sequence[str] | None, roots: Sequence[Path]) -> Scope:
    """`changed` are paths from the working directory; None stands for everything."""
    sets = tuple(dict.fromkeys((*found.context_sets, *_nested_sets(found))))
    everything = Scope(Found(found.bundles, sets), len(found.bundles) + len(sets))
    settings = {place.as_posix() for place in _places(Path(SETTINGS_FILE))}  # it may be a symlink
    if changed is None or settings.intersection(changed):
        return everything
    by_place = {place: f for f in everything.found.folders for place in _places(f)}
    root_places = {place for root in roots for place in _places(root)}
    above_places = {above for place in by_place for above in place.parents}
    touched, names = set(), set[str]()
    for path in map(Path, (*changed, *_copied_from(changed))):
        places = (_composed(path), *_composed(path).parents)
        if holders := [by_place[place] for place in places if place in by_place]:
            touched.update(holders if _may_take_concepts(path) else holders[:1])
        elif places[0] in above_places:
            return everything  # a submodule or a symlink that holds bundles
        elif not path.is_file() and root_places.intersection(places):
            return everything  # a bundle is gone, and any set may have named it
        else:
            names.update(places[0].parts)  # a set may name a bundle that is not gated itself
    ids = {folder: _id_of(folder) for folder in everything.found.folders}
    taken = {ids[folder] for folder in touched}
    names.update(map(folder_name, touched))
    bundles = tuple(folder for folder in found.bundles if ids[folder] in taken)
    sets = tuple(folder for folder in sets if ids[folder] in taken or _named_by(folder) in names)
    return Scope(Found(bundles, sets), everything.out_of)


def _may_take_concepts(path: Path) -> bool:
    """Either file can make a set of a bundle's folder, and then the bundle loses what it holds."""
    return path.name in (SET_POINTER, MANDATE) and any(path.parent.rglob("*.md"))


def _places(folder: Path) -> tuple[Path, Path]:
    return _composed(os.path.relpath(folder)), _composed(os.path.relpath(folder.resolve()))


def _composed(path: str | Path) -> Path:
    """On macOS git names files in NFC, however the disk has them."""
    return Path(normalize("NFC", str(path)))


def _nested_sets(found: Found) -> Iterator[Path]:
    for bundle in found.bundles:
        for pointer in sorted(bundle.rglob(SET_POINTER)):
            is_hidden = any(part.startswith(".") for part in pointer.relative_to(bundle).parts)
            if pointer.with_name(MANDATE).exists() and not is_hidden:
                yield pointer.parent


def _copied_from(changed: Sequence[str]) -> Iterator[str]:
    """The concepts that name a changed file as their template."""
    templates = {normalize("NFC", path) for path in changed if path.endswith(".md")}
    if not templates:
        return
    for path in run_git("grep", "-l", "-z", "-F", "-e", "derived_from", "--", "*.md").names:
        origin = read_document(path, path).frontmatter.derived_from
        if origin and Path(origin[0]).as_posix() in templates:
            yield path


def _id_of(folder: Path) -> tuple[bool, str]:
    """Two folders with one id are both at fault, so touching one touches the other."""
    index, is_set = folder / INDEX, is_context_set(folder)
    has_index = not is_set and index.is_file()
    declared = has_index and read_document(INDEX, str(index)).frontmatter.bundle_id
    return is_set, (declared or folder_name(folder)).casefold()


def _named_by(context_set: Path) -> str | None:
    pointer = load_context_set(context_set).pointer
    return pointer and pointer.name
