"""The files that git shows to have moved, with their content unchanged."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize

from bundlegate.git.process import run_git

# Only an exact copy counts: next year's price list is much like the one that it replaces.
_LISTING = ("--name-status", "--find-renames=100%", "--diff-filter=ADR", "--relative", "-z")


def moved_files(folder: Path) -> dict[str, str]:
    """Map each old path under a folder to where that file is now. Empty outside a repository."""
    if not shutil.which("git"):
        return {}
    history = ("log", "--reverse", "--first-parent", "-m", "--no-show-signature", "--format=")
    committed = run_git(*history, *_LISTING, "--", ".", folder=folder)
    if committed.failure:
        return {}
    former_paths: dict[str, list[str]] = {}  # by each file's present path
    last_moved: dict[str, list[str]] = {}  # for each old path, the list that it was last put in
    for paths in _changes([*committed.names, *_uncommitted(folder)]):
        former = former_paths.pop(paths[0], [])
        for path in paths:  # a file that is added or deleted there is not the one that moved away
            last_moved.pop(path, None)
        if len(paths) == 2:
            former.append(paths[0])
            former_paths[paths[1]] = last_moved[paths[0]] = former
    return {
        old: path
        for path, former in former_paths.items()
        for old in former
        if last_moved.get(old) is former
    }


def _uncommitted(folder: Path) -> list[str]:
    """List uncommitted changes, new files included, without touching the user's index."""
    with TemporaryDirectory() as scratch:
        own = Path(scratch, "index")
        run_git("read-tree", "HEAD", folder=folder, index_file=own)
        run_git("add", "--intent-to-add", ".", folder=folder, index_file=own)
        return run_git("diff", *_LISTING, "HEAD", "--", ".", folder=folder, index_file=own).names


def _changes(listing: list[str]) -> Iterator[list[str]]:
    """Yield the path of each added or deleted file, and both paths of each moved one."""
    fields = iter(listing)
    for status in fields:
        yield [normalize("NFC", next(fields)) for _ in range(2 if "R" in status else 1)]
