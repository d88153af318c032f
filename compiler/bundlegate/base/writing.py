"""Writes files atomically, locks them, and marks the folders that hold our output."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import DEFAULT_BUFFER_SIZE
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from bundlegate.base.errors import Refusal

OUTPUT_MARKER = ".bundlegate-output"  # stands in each folder that bundlegate made for its output
SITE_LISTING = ".bundlegate-files"
COMMENT_FILE = "comment.md"
_DRAFT = ".draft-"


@contextmanager
def atomic_file(path: str | Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """Open a temporary file that gets its name only once it is fully written.

    Without `replace`, an existing name raises FileExistsError, even in a race of two processes.
    """
    folder = os.path.dirname(path) or "."  # not pathlib, which is slow over a site's many pages
    draft = f"{folder}/{_DRAFT}{os.urandom(8).hex()}"
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    try:
        with open(draft, "xb", buffering=DEFAULT_BUFFER_SIZE) as file:
            yield file
        (os.replace if replace else _name_if_free)(draft, path)
    except BaseException as error:
        with suppress(OSError):  # it may never have been made, and must not hide why
            os.unlink(draft)
        # A full disk names no file.
        if isinstance(error, OSError) and error.errno and error.filename in (None, draft):
            error.filename = os.fspath(path)
            del error.filename2
        raise


def _name_if_free(draft: str, path: str | Path) -> None:
    if sys.platform == "win32":
        os.rename(draft, path)  # which never replaces there, on any file system
        return
    try:
        os.link(draft, path)
    except OSError:  # FAT and some network drives have no hard links
        Path(path).touch(exist_ok=False)
        os.replace(draft, path)
    else:
        os.unlink(draft)


def write_text(path: Path, text: str, *, replace: bool = True) -> None:
    with atomic_file(path, replace=replace) as file:
        file.write(text.encode())


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a file or folder against other processes, and leave no lock file beside it.

    A folder is made if nothing is there. Without `wait`, a rival raises BlockingIOError.
    """
    if not path.is_file():
        path.mkdir(parents=True, exist_ok=True)
    descriptor = _lock_handle(path)
    try:
        _lock(descriptor, wait)
        yield
    finally:
        os.close(descriptor)  # which releases the lock, as the end of the process would


def _lock_handle(path: Path) -> int:
    if sys.platform == "win32":  # which cannot lock a folder, so a temporary file stands in
        from tempfile import gettempdir

        key = crc32(os.fsencode(os.path.normcase(os.path.realpath(path))))
        return os.open(f"{gettempdir()}/bundlegate-{key:08x}.lock", os.O_CREAT | os.O_RDWR)
    return os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)


def _lock(descriptor: int, wait: bool) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(PermissionError):
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                return
            if not wait:
                raise BlockingIOError
            time.sleep(0.05)
    else:
        import fcntl

        if wait:
            with suppress(OSError):  # some network drives cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def clear_drafts(folder: Path, below: str = "") -> None:
    """Remove the half-written files that a killed process left."""
    for draft in list(folder.glob(below + _DRAFT + "[0-9a-f]" * 16)):
        draft.unlink(missing_ok=True)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Lock a folder against other builds, and clear what a killed one left there."""
    unfinished = folder / f"{_DRAFT}unfinished"
    with locked(folder):
        if unfinished.exists():
            clear_drafts(folder, "**/")
        unfinished.touch()
        yield
        unfinished.unlink(missing_ok=True)


def claim_folder(folder: Path) -> bool:
    """Mark a new or empty folder as output. Return whether it is ours, now or already."""
    folder.mkdir(parents=True, exist_ok=True)
    marker = folder / OUTPUT_MARKER
    if not any(folder.iterdir()):
        marker.touch()
    return marker.exists()


def not_ours(path: Path) -> Refusal:
    return Refusal(f"{path} was not made by bundlegate; move it, or choose another --out")
