"""Which files a bundle holds. Nothing outside its root is ever listed."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.text import encodable
from bundlegate.base.writing import COMMENT_FILE, OUTPUT_MARKER, SITE_LISTING
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES, SET_POINTER
from bundlegate.formats.findings import Fault


class Tree(NamedTuple):
    """The files and folders found under a root, and what had to be left out."""

    files: dict[str, str]  # from each bundle path to the file on disk
    folders: set[str]
    faults: list[Fault]  # one for each entry that was left out
    context_sets: list[str]
    excluded: list[str]

    def with_files(self, more: dict[str, str]) -> "Tree":
        folders = set(self.folders)
        for path in more:
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
        return self._replace(files=dict(sorted((self.files | more).items())), folders=folders)


class _Folder(NamedTuple):
    prefix: str
    on_disk: str
    real: str
    linked_from: tuple[str, ...]  # the real folders whose symlinks led here


def scan(root: Path, is_excluded: Callable[[str], bool] | None = None) -> Tree:
    """List a folder and all below it, without dot files, output folders and nested context sets."""
    tree = Tree({}, set(), [], [], [])
    real_root = os.path.realpath(root)
    if not _is_utf8(os.path.basename(os.path.abspath(root))):  # it becomes the bundle's id
        raise Refusal(f"the name of the folder {root} is not UTF-8; rename it")
    waiting = [_Folder("", str(root), real_root, ())]
    linked_folders = 0
    while waiting:
        folder = waiting.pop()
        entries = _entries(folder, tree)
        if entries is None:
            continue
        tree.folders.add(folder.prefix[:-1])
        for name, entry in entries.items():
            path = folder.prefix + name
            if is_excluded and is_excluded(path):
                tree.excluded.append(path)
            elif entry.is_symlink() and (fault := _symlink_fault(path, entry, folder, real_root)):
                tree.faults.append(fault)
            elif entry.is_file():
                tree.files[path] = entry.path
            elif entry.is_dir():
                via = (*folder.linked_from, folder.real) if entry.is_symlink() else None
                real = os.path.realpath(entry) if via else os.path.join(folder.real, entry.name)
                linked_folders += bool(via)
                waiting.append(_Folder(path + "/", entry.path, real, via or folder.linked_from))
            else:
                tree.faults.append(_unreadable(path, "This is neither a file nor a folder."))
        for count, limit, what in (
            (len(tree.files) + len(tree.folders), limits.FILES_PER_BUNDLE, "files"),
            (folder.prefix.count("/"), limits.FOLDER_DEPTH, "levels of folders"),
            (linked_folders, limits.LINKED_FOLDERS, "symlinks to folders"),
        ):
            if count > limit:
                raise Refusal(f"{root} is past the limit of {limit} {what} a bundle")
    return tree._replace(files={path: tree.files[path] for path in sorted(tree.files)})


def _entries(folder: _Folder, tree: Tree) -> dict[str, os.DirEntry[str]] | None:
    """A folder's entries by their name in NFC, or None if it is no part of the bundle."""
    try:
        with os.scandir(folder.on_disk) as listing:
            found = {entry.name: entry for entry in listing}
    except OSError as error:
        if not folder.prefix:
            raise
        tree.faults.append(_unreadable(folder.prefix[:-1], f"{error.strerror}."))
        return None
    if folder.prefix and OUTPUT_MARKER in found and is_output(folder.on_disk):
        return None
    if folder.prefix and SET_POINTER in found and MANDATE in found:
        tree.context_sets.append(folder.on_disk)
        return None
    entries = {}
    for name in sorted(found):
        if name.startswith("."):
            continue
        if name.isascii() and name not in entries:
            entries[name] = found[name]
            continue
        composed = normalize("NFC", name)
        if not _is_utf8(composed):
            shown = folder.prefix + encodable(composed)
            tree.faults.append(_unreadable(shown, "The file name is not UTF-8."))
        elif composed in entries:
            message = "Two names here differ only in how their letters are composed."
            hint = "Rename or remove one; macOS and git cannot keep both."
            tree.faults.append(
                Fault("path-collision", folder.prefix + composed, 1, 1, message, hint)
            )
        else:
            entries[composed] = found[name]
    return entries


def _is_utf8(name: str) -> bool:
    return encodable(name) == name


def _symlink_fault(
    path: str, entry: os.DirEntry[str], folder: _Folder, real_root: str
) -> Fault | None:
    target = Path(os.path.realpath(entry))
    inside = target.is_relative_to(real_root)
    if not inside or any(part.startswith(".") for part in target.relative_to(real_root).parts):
        message = "This symlink leaves the bundle, so it is not read."
        return Fault("link-outside-bundle", path, 1, 1, message, "Copy the file into the bundle.")
    if not os.path.exists(entry):
        return _unreadable(path, "This symlink leads to nothing.")
    if any(Path(above).is_relative_to(target) for above in (*folder.linked_from, folder.real)):
        return _unreadable(path, "This symlink leads in a loop.")
    return None


def _unreadable(path: str, message: str) -> Fault:
    return Fault("unreadable-file", path, 1, 1, message, "Repair it, or move it out of the bundle.")


def is_output(folder: str | Path) -> bool:
    """Whether a folder has our marker and no content. A stray marker must not hide a bundle."""
    if not os.path.exists(os.path.join(folder, OUTPUT_MARKER)):
        return False
    for _, folders, files in os.walk(folder):
        if SITE_LISTING in files:
            folders.clear()  # a site holds copies of the files that its pages link to
        folders[:] = [name for name in folders if not name.startswith(".")]
        if any(map(_is_content, files)):
            return False
    return True


def _is_content(name: str) -> bool:
    if name in (SET_POINTER, *NUMBER_FILES):
        return True
    return name.endswith(".md") and not name.startswith(".") and name != COMMENT_FILE
