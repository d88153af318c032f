"""Writes that are whole or absent, whenever the process is stopped."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Stands in each folder that bundlegate made for its output. The loader never enters one.
OUTPUT_MARKER = ".bundlegate-output"


@contextmanager
def atomic_file(path: str | Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """A file that takes its name only once written. Without `replace`, an existing name raises
    FileExistsError, even when two processes race for it."""
    folder = os.path.dirname(path) or "."  # not pathlib, which is slow over a site's many pages
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    draft = f"{folder}/.draft-{os.urandom(8).hex()}"
    try:
        with open(draft, "xb") as file:
            yield file
        (os.replace if replace else os.link)(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def write_text(path: Path, text: str, *, replace: bool = True) -> None:
    with atomic_file(path, replace=replace) as file:
        file.write(text.encode())


def claim_folder(folder: Path) -> bool:
    """Mark a new or empty folder as output. Says whether the folder is ours, now or already."""
    folder.mkdir(parents=True, exist_ok=True)
    marker = folder / OUTPUT_MARKER
    if not any(folder.iterdir()):
        marker.touch()
    return marker.exists()
