"""Loads what was found, and the bundles that its context sets and projects name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache as memoised
from pathlib import Path
from typing import NamedTuple

from bundlegate.compiler.load.bundle import ReusedParses, load_bundle
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.context_set import folder_name, load_context_set
from bundlegate.compiler.load.discover import Found, bundles_under, is_bundle, is_context_set
from bundlegate.compiler.load.word_search import find_words
from bundlegate.compiler.policy import Policy
from bundlegate.formats.bundle import Bundle, is_folder_name
from bundlegate.formats.context_set import ContextSet, Occurrence, Pointer


class Gathered(NamedTuple):
    bundles: tuple[Bundle, ...]
    context_sets: tuple[ContextSet, ...]
    excluded: tuple[Path, ...]  # whole bundles and sets
    unasked: frozenset[Path] = frozenset()  # the bundles that are here only because they are named
    searched: tuple[str, ...] = ()  # where named bundles were looked for


def gather(
    found: Found,
    search: Sequence[Path],
    policy: Policy,
    cache: Cache | None = None,
    reused: Mapping[Path, ReusedParses] = {},
) -> Gathered:
    """A named bundle is looked for among those found, then under each folder of `search`."""
    loaded: dict[Path, Bundle] = {}

    def load(folder: Path) -> Bundle:
        if (real := folder.resolve()) not in loaded:
            loaded[real] = load_bundle(folder, policy.excluder(folder), cache, reused.get(real))
        return loaded[real]

    def named_by(pointer: Pointer) -> Path | None:
        bundles = map(load, folders_named(pointer.name, asked_for, search, policy))
        best = min(bundles, key=lambda bundle: bundle.bundle_id != pointer.bundle_id, default=None)
        return best and best.root

    @memoised
    def reference_called(name: str) -> Bundle | None:
        return next(map(load, folders_named(name, asked_for, search, policy)), None)

    def with_references(bundle: Bundle) -> Bundle:
        names = filter(is_folder_name, bundle.named_references)
        references = {name: found for name in names if (found := reference_called(name))}
        return bundle._replace(references=references)

    excluded = tuple(filter(policy.excludes, found.folders))
    asked_for = [folder for folder in found.bundles if folder not in excluded]
    nested = [folder for bundle in map(load, asked_for) for folder in bundle.nested_sets]
    set_folders = {folder.resolve(): folder for folder in (*nested, *found.context_sets)}
    searched = tuple(dict.fromkeys(folder.as_posix() for folder in search))
    sets = tuple(
        each._replace(bundle_root=each.pointer and named_by(each.pointer), searched=searched)
        for each in (load_context_set(f) for f in set_folders.values() if f not in excluded)
    )
    bundles: tuple[Bundle, ...] = ()
    while len(bundles) < len(loaded):  # a reference bundle is linted too, so it needs its own
        bundles += tuple(map(with_references, list(loaded.values())[len(bundles) :]))
    unasked = frozenset(bundle.root for bundle in bundles).difference(asked_for)
    sets = _searched_for_anchors(sets, bundles, cache)
    return Gathered(bundles, sets, excluded, unasked, searched)


def folders_named(
    name: str, found: Sequence[Path], search: Sequence[Path], policy: Policy
) -> list[Path]:
    """The bundles with this folder name, in the nearest place that has any."""
    for folders in _namesakes(name, found, search):
        if included := [folder for folder in folders if not policy.excludes(folder)]:
            return included
    return []


def _searched_for_anchors(
    sets: Sequence[ContextSet], bundles: Sequence[Bundle], cache: Cache | None
) -> tuple[ContextSet, ...]:
    """A bundle is read once, however many sets name it."""
    anchors: dict[Path | None, set[str]] = defaultdict(set)
    for each in sets:
        for question in each.answer_key.value.unanswerable if each.answer_key else ():
            anchors[each.bundle_root].update(question.anchors)
    found: dict[Path | None, tuple[Occurrence, ...]] = {
        bundle.root: tuple(find_words(bundle, anchors[bundle.root], cache)) for bundle in bundles
    }
    return tuple(each._replace(occurrences=found.get(each.bundle_root, ())) for each in sets)


def _namesakes(name: str, found: Sequence[Path], search: Sequence[Path]) -> Iterator[list[Path]]:
    """The bundles with this folder name, nearest first. The later places cost more to look in."""
    yield [folder for folder in found if folder_name(folder) == name]
    for place in filter(Path.is_dir, search):
        # Listed, not opened by name, so that letter case counts on every system.
        children = (child for child in place.iterdir() if folder_name(child) == name)
        yield [c for c in children if c.is_dir() and not is_context_set(c) and is_bundle(c)]
        yield [folder for folder in bundles_under(place) if folder_name(folder) == name]
