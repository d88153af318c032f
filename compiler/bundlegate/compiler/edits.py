"""Changes to people's own files, made all together or not at all."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.errors import Refusal
from bundlegate.base.writing import atomic_file, clear_drafts, locked


class Edit(NamedTuple):
    """The new content of one file."""

    on_disk: Path
    before: bytes | None  # what the change was worked out from; None for a new file
    content: bytes | None  # None removes the file
    what: str = ""
    replaced: tuple[tuple[str, str], ...] = ()  # each link target or line, before and after


def apply(root: Path, edits: Sequence[Edit]) -> None:
    """Write all the edits under a lock on `root`. If one fails, undo those before it."""
    if not edits:
        return
    folders = {folder for edit in edits for folder in edit.on_disk.parents}
    new_folders = sorted(folder for folder in folders | {root} if not folder.exists())
    undo: list[Callable[[], object]] = [folder.rmdir for folder in new_folders]
    with locked(root):
        try:
            for edit in edits:
                if content_of(edit.on_disk) != edit.before:
                    raise changed_meanwhile(edit.on_disk)
            for folder in {edit.on_disk.parent for edit in edits}:
                clear_drafts(folder)
            for edit in edits:
                undo.append(partial(_put, edit.on_disk, edit.before))
                _put(edit.on_disk, edit.content)
        except BaseException:
            for step in reversed(undo):
                with suppress(OSError):
                    step()
            raise


def content_of(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def changed_meanwhile(file: Path) -> Refusal:
    return Refusal(f"{file} was changed by someone else meanwhile; run the command again")


def _put(file: Path, content: bytes | None) -> None:
    if content is None:
        file.unlink(missing_ok=True)
        return
    with atomic_file(file) as draft:
        draft.write(content)
        with suppress(OSError):  # the file is new, or its drive has no permissions
            shutil.copymode(file, draft.name)
