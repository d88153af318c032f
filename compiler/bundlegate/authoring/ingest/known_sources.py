"""Works out which earlier source each document is, and which sources are gone.

A document is known by where it is. One in a new place is an earlier source only if that source
has left its own place, and either the content is the same or its folder has moved with it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from bundlegate.authoring.ingest.inputs import InputFile


class KnownSource(NamedTuple):
    """A document that is in the bundle already."""

    concept: str  # the path of its first concept
    name: str
    location: str  # empty if version 0.2.0 ingested it
    folder: str
    sha256: str


class Matches(NamedTuple):
    by_location: Mapping[str, KnownSource]  # the earlier source of each input that has one
    gone: Sequence[KnownSource]
    unplaced: Sequence[KnownSource]  # may be gone, but no location was recorded


def match_sources(
    inputs: Sequence[InputFile],
    known: Sequence[KnownSource],
    named_folders: Sequence[str],
    exists: Callable[[str], bool],
) -> Matches:
    """A source is gone only if this ingest looked for it: in a folder that was named, or by its
    name. Others may simply be on a colleague's machine."""
    matched: dict[str, KnownSource] = {}
    free = dict.fromkeys(known)

    def pair(
        sources: Iterable[KnownSource],
        key_of_source: Callable[[KnownSource], Hashable],
        key_of_input: Callable[[InputFile], Hashable],
    ) -> None:
        waiting = defaultdict(list)
        for source in sources:
            if source in free:
                waiting[key_of_source(source)].append(source)
        for it in inputs:
            if it.location not in matched and (candidates := waiting.get(key_of_input(it))):
                matched[it.location] = candidates.pop()
                del free[matched[it.location]]

    pair(known, lambda it: it.location, lambda it: it.location)
    missing = [it for it in free if it.location and not exists(it.location)]
    unplaced = [it for it in free if not it.location]
    pair(missing + unplaced, lambda it: (it.sha256, it.name), lambda it: (it.sha256, it.name))
    pair(missing, lambda it: it.sha256, lambda it: it.sha256)
    moves = _moved_folders(matched, exists)
    pair(missing, lambda it: _after(moves, it.location), lambda it: it.location)
    # Version 0.2.0 knew a source by its name and its folder's, in any of these ways.
    pair(unplaced, lambda it: (it.folder, it.name), lambda it: (it.folder, it.name))
    pair(unplaced, lambda it: it.name, lambda it: f"{it.folder}/{it.name}")
    pair(unplaced, lambda it: it.name, lambda it: it.path.as_posix())
    pair((it for it in unplaced if not it.folder), lambda it: it.name, lambda it: it.name)
    pair(unplaced, lambda it: it.sha256, lambda it: it.sha256)

    new_names = {it.name for it in inputs if it.location not in matched}
    named = set(map(PurePosixPath, named_folders))
    gone = [
        it
        for it in missing
        if it in free
        and (
            not new_names.isdisjoint(_endings(it.name))  # it may have its folders in front
            or _is_inside(_after(moves, it.location), named)
        )
    ]
    folder_names = {folder.name for folder in named}
    return Matches(
        matched, gone, [it for it in unplaced if it in free and it.folder in folder_names]
    )


def _moved_folders(
    matched: Mapping[str, KnownSource], exists: Callable[[str], bool]
) -> dict[PurePosixPath, PurePosixPath]:
    """Where each folder that no longer exists has gone, as the files that moved with it show."""
    moves = {}
    for location, source in matched.items():
        old, new = PurePosixPath(source.location), PurePosixPath(location)
        while old.name and old.name == new.name and old != new:
            old, new = old.parent, new.parent
            moves[old] = new
    return {old: new for old, new in moves.items() if not exists(str(old))}


def _after(moves: Mapping[PurePosixPath, PurePosixPath], location: str) -> str:
    path = PurePosixPath(location)
    moved = (moves[folder] / path.relative_to(folder) for folder in path.parents if folder in moves)
    return str(next(moved, path))


def _is_inside(location: str, folders: set[PurePosixPath]) -> bool:
    path = PurePosixPath(location)
    return any(it in folders and ".." not in path.relative_to(it).parts for it in path.parents)


def distinct_names(
    inputs: Sequence[InputFile], matched: Mapping[str, KnownSource], known: Sequence[KnownSource]
) -> dict[str, str]:
    """A name for each input, by location. A source that stayed in its place keeps its name, and
    others get as many of their folders in front as tell them from sources of the same name."""
    names = {at: it.name for at, it in matched.items() if it.location in ("", at)}
    unnamed = [it for it in inputs if it.location not in names]
    now_at = {source: location for location, source in matched.items()}
    taken = {it.name for it in known if it not in now_at} | set(names.values())
    locations = {now_at.get(it, it.location) for it in known} | {it.location for it in unnamed}
    uses = Counter(ending for location in locations for ending in _endings(location))
    wanted = Counter(it.name for it in unnamed)
    for it in unnamed:
        longer = (end for end in _endings(it.location) if len(end) > len(it.name))
        distinct = next((end for end in longer if uses[end] == 1 and end not in taken), it.location)
        names[it.location] = distinct if it.name in taken or wanted[it.name] > 1 else it.name
    return names


def _endings(location: str) -> list[str]:
    """`c`, `b/c` and `a/b/c`."""
    parts = location.split("/")
    return ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]
