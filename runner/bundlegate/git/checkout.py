"""Checks a revision's bundles out into a scratch folder, for lint to read.

Writing and parsing files is most of a diff's time. So a markdown file that is the same in the
other version is not written, and its parse is reused.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import is_normalized

from bundlegate.base.errors import Refusal
from bundlegate.base.writing import OUTPUT_MARKER
from bundlegate.compiler.load.bundle import ReusedParses, read_content
from bundlegate.compiler.load.discover import is_bundle, is_context_set
from bundlegate.formats.bundle import INDEX, SET_POINTER, Bundle
from bundlegate.git.process import GitOutput, run_git
from bundlegate.git.revision import Revision

_SYMLINK, _SUBMODULE = "120000", "160000"
_OPENED_BY_LINT = (".md", ".json", SET_POINTER)


class Checkout(NamedTuple):
    revision: Revision
    top: Path
    home: Path  # stands for the workspace's root
    reused: Mapping[Path, ReusedParses]  # by each bundle's folder
    notes: tuple[str, ...]  # what could not be checked out

    def copy_of(self, path: Path) -> Path:
        """Give the place of a path in the checkout. It starts with `home`, which messages drop."""
        place = self.revision.inside(path)
        return path if place is None else self.home / os.path.relpath(self.top / place, self.home)


class _IndexEntry(NamedTuple):
    mode: str
    object_id: str


_Listing = dict[str, _IndexEntry]


class _Index(NamedTuple):
    """A scratch git index to check files out from. `git archive` would obey export-ignore."""

    revision: Revision
    file: Path

    def load(self) -> _Listing:
        self._git("read-tree", self.revision.commit)
        rows = (row.partition("\t") for row in self._git("ls-files", "--stage", "-z").names)
        return {name: _IndexEntry(*about.split()[:2]) for about, _, name in rows}

    def write(self, names: Iterable[str], top: Path) -> None:
        given = os.fsencode("".join(f"{name}\0" for name in names))
        self._git("checkout-index", "-z", "--stdin", f"--prefix={top.as_posix()}/", given=given)

    def _git(self, *arguments: str, given: bytes = b"") -> GitOutput:
        answer = run_git(
            *("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", *arguments),
            folder=self.revision.top,
            given=given,
            index_file=self.file,
        )
        if answer.failure:
            raise Refusal(f"git could not read {self.revision}: {answer.failure}")
        return answer


def check_out(
    revision: Revision,
    folders: Sequence[Path],
    roots: Sequence[Path],
    parsed: Mapping[Path, Bundle],
    scratch: Path,
) -> Checkout:
    """Check out the folders, and also the roots if a set or a project may name a bundle there.

    `parsed` holds the other version's bundles, by their folder in the repository.
    """
    top = scratch.resolve() / "tree" / revision.top.name  # a bundle may take its id from this name
    top.mkdir(parents=True)
    folders, roots = (list(filter(None, map(revision.inside, paths))) for paths in (folders, roots))
    index = _Index(revision, scratch / "index")
    listing = index.load()
    files = _touching(listing, folders)
    if not _has_no_links(files) or _may_name_a_bundle(revision, files):
        folders = [*folders, *roots]
        files = _touching(listing, folders)
    if _has_no_links(files):
        reused, notes = (
            _write_sparsely(index, files, _reusable_parses(parsed, files, folders), top),
            [],
        )
    else:
        reused, notes = {}, list(_write_through_links(index, folders, top))
    home = top / (revision.inside(revision.home) or "")
    home.mkdir(parents=True, exist_ok=True)
    return Checkout(revision, top, home, reused, tuple(notes))


def _may_name_a_bundle(revision: Revision, files: _Listing) -> bool:
    if any(name.endswith(SET_POINTER) for name in files):
        return True
    search = "grep", "-l", "-z", "-F", "references", revision.commit, "--", f"*{INDEX}"
    found = run_git(*search, folder=revision.top).names
    return any(name.partition(":")[2] in files for name in found)


def _touching(listing: _Listing, paths: Sequence[Path]) -> _Listing:
    """Select what lies under the paths, and each symlink or submodule on the way to them."""
    on_the_way = {above.as_posix() for path in paths for above in (path, *path.parents)}
    under = tuple(map(_prefix, paths))
    return {n: stored for n, stored in listing.items() if n.startswith(under) or n in on_the_way}


def _prefix(folder: Path) -> str:
    return "" if folder == Path() else f"{folder.as_posix()}/"


def _has_no_links(files: _Listing) -> bool:
    return not any(stored.mode in (_SYMLINK, _SUBMODULE) for stored in files.values())


def _reusable_parses(
    parsed: Mapping[Path, Bundle], files: _Listing, folders: Sequence[Path]
) -> dict[Path, ReusedParses]:
    """Find the parses that can be reused, in bundles whose files the loader would list alike."""
    deciding = [name for name in files if _decides_what_belongs(name)]
    # A reused file is not written, so a bundle nested in this one would not find it.
    holders = {above for folder in (*folders, *parsed) for above in folder.parents}
    reusable = {}
    for root, bundle in parsed.items():
        prefix = _prefix(root)
        is_regular = not any(name.startswith(prefix) for name in deciding)
        if is_regular and prefix + INDEX in files and root not in holders:
            reusable[root] = _unchanged(bundle, prefix, files)
    return reusable


def _decides_what_belongs(name: str) -> bool:
    return name.endswith((SET_POINTER, OUTPUT_MARKER)) or not is_normalized("NFC", name)


def _unchanged(bundle: Bundle, prefix: str, files: _Listing) -> ReusedParses:
    """Find the documents whose content is the same. Git can be told to overlook a change."""
    return {
        path: (bundle.files[path], document)
        for path, document in bundle.documents.items()
        if path != INDEX  # which shows that the folder is a bundle
        and document.size
        and (stored := files.get(prefix + path))
        and _is_blob(read_content(bundle, path), stored.object_id)
    }


def _is_blob(content: bytes, object_id: str) -> bool:
    algorithm = hashlib.sha1 if len(object_id) == 40 else hashlib.sha256
    return algorithm(b"blob %d\0%b" % (len(content), content)).hexdigest() == object_id


def _write_sparsely(
    index: _Index, files: _Listing, reusable: Mapping[Path, ReusedParses], top: Path
) -> dict[Path, ReusedParses]:
    """Check out only the files whose parse cannot be reused. Return the parses that can."""
    rest = files.keys() - _names(reusable)
    index.write((name for name in rest if name.endswith(_OPENED_BY_LINT)), top)
    attachments = {name: files[name] for name in rest if not name.endswith(_OPENED_BY_LINT)}
    _write_attachments(index.revision, attachments, top)
    above = {folder for root in reusable for folder in root.parents}
    outer = {folder for folder in above if is_bundle(top / folder) or is_context_set(top / folder)}
    # What was then only a folder in another bundle is read with that one.
    if inner := {
        root: parses for root, parses in reusable.items() if outer.intersection(root.parents)
    }:
        index.write(_names(inner), top)
    return {top / root: parses for root, parses in reusable.items() if root not in inner}


def _write_attachments(revision: Revision, files: _Listing, top: Path) -> None:
    """Copy each attachment that the working tree has unchanged, and write its object id for any
    other. That shows the diff which ones differ, and fetches nothing from Git LFS."""
    present = [name for name in files if name.isprintable() and (revision.top / name).is_file()]
    given = os.fsencode("".join(f"./{name}\n" for name in present))
    hashed = run_git("hash-object", "--stdin-paths", folder=revision.top, given=given)
    object_ids = dict(zip(present, hashed.text.split(), strict=False))
    for name, stored in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if object_ids.get(name) == stored.object_id:
            shutil.copyfile(revision.top / name, top / name)
        else:
            (top / name).write_text(stored.object_id, encoding="ascii")


def _names(reusable: Mapping[Path, ReusedParses]) -> Iterator[str]:
    for root, parses in reusable.items():
        prefix = _prefix(root)
        yield from (prefix + path for path in parses)


def _write_through_links(index: _Index, paths: Sequence[Path], top: Path) -> Iterator[str]:
    """Check out every file, following symlinks and submodules. Yield a note on each that fails."""
    waiting, links = index.load(), []
    while files := _touching(waiting, paths):
        waiting = {name: stored for name, stored in waiting.items() if name not in files}
        index.write(files, top)
        for name, stored in files.items():
            if stored.mode == _SUBMODULE:
                yield from _write_submodule(index, name, stored.object_id, top)
            elif (top / name).is_symlink():
                links.append(name)
        targets = (Path(os.path.realpath(top / name)) for name in links)
        paths = [target.relative_to(top) for target in targets if target.is_relative_to(top)]
    for name in links:
        if not Path(os.path.realpath(top / name)).is_relative_to(top):
            (top / name).unlink()
            (top / name).symlink_to(index.file.with_name("nowhere"))
            yield f"At {index.revision} the symlink {name} leaves the repository and is not read."


def _write_submodule(outer: _Index, name: str, commit: str, top: Path) -> Iterator[str]:
    inner = Revision(name, commit, outer.revision.top / name, outer.revision.home)
    if run_git("cat-file", "-e", commit, folder=inner.top).failure:
        yield (
            f"The submodule {inner} is not in this clone, so its bundles at {outer.revision}"
            f" were not compared. Fetch it: git submodule update --init --no-recommend-shallow"
        )
    else:
        index = _Index(inner, outer.file.with_name(f"index-{commit}"))
        yield from _write_through_links(index, [Path()], top / name)
