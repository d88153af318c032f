"""Writes that are whole or absent, whenever the process is stopped."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# Stands in each folder that bundlegate made for its output. The loader never enters one.
OUTPUT_MARKER = ".bundlegate-output"


@contextmanager
def atomic_file(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """A file that takes its name only once written. Without `replace`, an existing name raises
    FileExistsError, even when two processes race for it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            yield file
        if replace:
            draft.replace(path)
        else:
            path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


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
