"""Changes to a folder that are gathered first, and then made all together or not at all."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from bundlegate.formats.errors import Refusal
from bundlegate.formats.writing import atomic_file


class Draft:
    """Reads as the folder will be once the changes are made."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.changes: dict[str, bytes | None] = {}  # None removes the file

    def read(self, path: str) -> bytes | None:
        return self.changes[path] if path in self.changes else self.on_disk(path)

    def on_disk(self, path: str) -> bytes | None:
        file = self._inside(path)
        return file.read_bytes() if file.exists() else None

    def markdown_in(self, folder: str) -> list[str]:
        """The markdown files directly in a folder."""
        stored = {f"{folder}/{file.name}" for file in self._inside(folder).glob("*.md")}
        drafted = {path for path in self.changes if path.rpartition("/")[0] == folder}
        return sorted(p for p in stored | drafted if self.changes.get(p, b"") is not None)

    def write(self, path: str, content: str | bytes | None) -> None:
        content = content.encode() if isinstance(content, str) else content
        self.changes[path] = content
        if content == self.on_disk(path):
            del self.changes[path]

    def text(self, path: str) -> str:
        """With LF line endings, and empty if there is no such file."""
        try:
            return (self.read(path) or b"").decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise Refusal(f"{self.root / path} is not UTF-8; save it again as UTF-8") from None

    def edit(self, path: str, text: str) -> None:
        """Write text back in the way that the file's editor saved it."""
        before = self.read(path) or b""
        if text != self.text(path):
            mark = "\ufeff" if before.startswith("\ufeff".encode()) else ""
            self.write(path, mark + (text.replace("\n", "\r\n") if b"\r\n" in before else text))

    def _inside(self, path: str) -> Path:
        file = self.root / path
        if Path(os.path.realpath(file)) != Path(os.path.realpath(self.root), path):
            raise Refusal(f"{file} is behind a symlink, and nothing is written through one")
        return file


def apply(*drafts: Draft) -> None:
    """If a write fails or is interrupted, every earlier one is taken back."""
    undo: list[Callable[[], object]] = []
    try:
        for draft in drafts:
            for path, content in draft.changes.items():
                file = draft.root / path
                undo += [folder.rmdir for folder in reversed(file.parents) if not folder.exists()]
                undo.append(partial(_put, file, draft.on_disk(path)))
                _put(file, content)
    except BaseException:
        for step in reversed(undo):
            with suppress(OSError):
                step()
        raise


def _put(file: Path, content: bytes | None) -> None:
    if content is None:
        file.unlink(missing_ok=True)
        return
    with atomic_file(file) as handle:
        handle.write(content)
