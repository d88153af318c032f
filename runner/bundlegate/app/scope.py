"""Works out which bundles and context sets a change touches."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.app.ledger import INBOX, OUTBOX
from bundlegate.app.lint import find, policy_of
from bundlegate.app.workspace import Workspace
from bundlegate.base.phrases import pluralise
from bundlegate.base.text import canonical
from bundlegate.compiler.load.context_set import folder_name, load_context_set
from bundlegate.compiler.load.discover import Found, is_context_set
from bundlegate.compiler.load.document import parse_document, read_markdown
from bundlegate.compiler.load.frontmatter import BadFrontmatter, split
from bundlegate.formats.bundle import INDEX, MANDATE, SET_POINTER, Frontmatter
from bundlegate.formats.settings import SETTINGS_FILE
from bundlegate.git.process import run_git


class Scope(NamedTuple):
    found: Found
    out_of: int

    @property
    def is_everything(self) -> bool:
        return len(self.found.folders) == self.out_of

    def with_mandates(self, workspace: Workspace) -> list[Path]:
        excludes = policy_of(workspace).excludes
        return [f for f in self.found.folders if (f / MANDATE).exists() and not excludes(f)]

    def __str__(self) -> str:
        out_of = pluralise(self.out_of, "bundle or context set", "bundles and context sets")
        return f"This change touches {len(self.found.folders)} of {out_of}"


def scope_of(workspace: Workspace, paths: Sequence[Path], changed: Sequence[str] | None) -> Scope:
    """Narrow what the paths mean to what the changed files touch. None touches everything."""
    found, home = find(workspace, paths), workspace.root
    roots = paths or workspace.paths(*workspace.settings.roots)
    sets = tuple(dict.fromkeys((*found.context_sets, *_nested_sets(found))))
    everything = Scope(Found(found.bundles, sets), len(found.bundles) + len(sets))
    settings = {place.as_posix() for place in _places(home / SETTINGS_FILE, home)}
    if changed is None or settings.intersection(changed):
        return everything
    if ledger_files_among(workspace, map(Path, changed), home):
        return everything
    by_place = {place: f for f in everything.found.folders for place in _places(f, home)}
    root_places = {place for root in roots for place in _places(root, home)}
    above_places = {above for place in by_place for above in place.parents}
    touched, names = set(), set[str]()
    for path in map(Path, (*changed, *_copied_from(changed, home))):
        places = (_composed(path), *_composed(path).parents)
        if holders := [by_place[place] for place in places if place in by_place]:
            touched.update(holders if _may_take_concepts(home / path) else holders[:1])
        elif places[0] in above_places:
            return everything  # a submodule or a symlink that holds bundles
        elif not (home / path).is_file() and root_places.intersection(places):
            return everything  # a bundle is gone, and any set or project may have named it
        else:
            names.update(places[0].parts)  # a bundle that is named need not be gated itself
    indexes = {folder: _frontmatter(folder / INDEX) for folder in found.bundles}
    ids = {folder: _id_of(folder, indexes.get(folder)) for folder in everything.found.folders}
    taken = {ids[folder] for folder in touched}
    names.update(map(folder_name, touched))
    dependent = [
        folder
        for folder, index in indexes.items()
        if any(name in names for name, _, _ in index.references)
    ]
    names.update(map(folder_name, dependent))
    bundles = tuple(f for f in found.bundles if ids[f] in taken or f in dependent)
    sets = tuple(folder for folder in sets if ids[folder] in taken or _named_by(folder) in names)
    return Scope(Found(bundles, sets), everything.out_of)


def ledger_places(workspace: Workspace, start: Path) -> set[Path]:
    """Name the folders that a run or a gate in this clone takes for its ledger, from `start`."""
    folders = (*workspace.ledger.folders, *workspace.paths(OUTBOX, INBOX))
    return {place for folder in folders for place in _places(folder, start)}


def ledger_files_among(workspace: Workspace, paths: Iterable[Path], start: Path) -> list[Path]:
    """Select the paths inside a ledger folder, and any symlink or submodule on the way to one."""
    places = ledger_places(workspace, start)
    on_the_way = {above for place in places for above in (place, *place.parents)}
    return [path for path in paths if path in on_the_way or not places.isdisjoint(path.parents)]


def _may_take_concepts(path: Path) -> bool:
    """Say whether the file could turn a folder of concepts into a context set, and hide them."""
    return path.name in (SET_POINTER, MANDATE) and any(path.parent.rglob("*.md"))


def _places(path: Path, home: Path) -> list[Path]:
    """Name a path from `home`, both as it is written and with its symlinks followed."""
    return [_composed(os.path.relpath(form, home)) for form in (path, path.resolve())]


def _composed(path: str | Path) -> Path:
    """Normalise a path to NFC, as git does on macOS."""
    return Path(normalize("NFC", str(path)))


def _nested_sets(found: Found) -> Iterator[Path]:
    for bundle in found.bundles:
        for pointer in sorted(bundle.rglob(SET_POINTER)):
            is_hidden = any(part.startswith(".") for part in pointer.relative_to(bundle).parts)
            if pointer.with_name(MANDATE).exists() and not is_hidden:
                yield pointer.parent


def _copied_from(changed: Sequence[str], home: Path) -> Iterator[str]:
    """Find the concepts that name a changed file as their template."""
    templates = {normalize("NFC", path) for path in changed if path.endswith(".md")}
    if not templates:
        return
    search = "grep", "-l", "-z", "-F", "-e", "derived_from", "--", "*.md"
    for path in run_git(*search, folder=home).names:
        origin = _frontmatter(home / path).derived_from
        if origin and Path(origin[0]).as_posix() in templates:
            yield path


def _id_of(folder: Path, index: Frontmatter | None) -> tuple[bool, str]:
    """Give a folder's id. Two with one id are both at fault, so a change touches both."""
    is_set = is_context_set(folder)
    declared = index.bundle_id if index and not is_set else ""
    return is_set, (declared or folder_name(folder)).casefold()


def _frontmatter(file: Path) -> Frontmatter:
    """Parse only the top of a file. Whatever is wrong with it is left for lint to report."""
    try:
        content = canonical(file.name, (file.is_file() and read_markdown(str(file))) or b"")
        _, body_start = split(content)
    except (OSError, BadFrontmatter):
        return Frontmatter()
    return parse_document(file.name, content[:body_start]).frontmatter


def _named_by(context_set: Path) -> str | None:
    pointer = load_context_set(context_set).pointer
    return pointer and pointer.name
