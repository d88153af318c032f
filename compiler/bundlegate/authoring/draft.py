"""Collects changes to a folder in memory, so that they can be written together."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from bundlegate.base.errors import Refusal
from bundlegate.compiler.edits import Edit, content_of
from bundlegate.compiler.index_entries import with_links
from bundlegate.formats.bundle import INDEX, LOG


class Draft:
    """A folder with pending changes. Reading a file gives its content after those changes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_root = os.path.realpath(root)
        self.changes: dict[str, bytes | None] = {}  # None removes the file
        self._written_in: dict[str, set[str]] = defaultdict(set)  # by folder
        self._found: dict[str, bytes | None] = {}  # each file as it was when first read

    def read(self, path: str) -> bytes | None:
        return self.changes[path] if path in self.changes else self._on_disk(path)

    def markdown_in(self, folder: str) -> list[str]:
        """The markdown files directly in a folder."""
        stored = {f"{folder}/{file.name}" for file in self._inside(folder).glob("*.md")}
        paths = stored | self._written_in[folder]
        return sorted(path for path in paths if self.read(path) is not None)

    def write(self, path: str, content: str | bytes | None) -> None:
        content = content.encode() if isinstance(content, str) else content
        self.changes[path] = content
        self._written_in[path.rpartition("/")[0]].add(path)
        if content == self._on_disk(path):
            del self.changes[path]

    def text(self, path: str) -> str:
        """A file's text with LF line endings, or nothing if there is no such file."""
        try:
            return (self.read(path) or b"").decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise Refusal(f"{self.root / path} is not UTF-8; save it again as UTF-8") from None

    def edit(self, path: str, text: str) -> None:
        """Replace a file's text, and keep its line endings and byte order mark."""
        before = self.read(path) or b""
        if text != self.text(path):
            mark = "\ufeff" if before.startswith("\ufeff".encode()) else ""
            self.write(path, mark + (text.replace("\n", "\r\n") if b"\r\n" in before else text))

    def link_from_index(self, section: str, titles: Mapping[str, str]) -> None:
        if titles:
            self.edit(INDEX, with_links(self.text(INDEX).encode(), titles, section).decode())

    def edits(self) -> list[Edit]:
        """The pending changes, with the index and the log first.

        After a kill, a second try adds missing concepts, but would not link those that exist.
        """
        paths = sorted(self.changes, key=lambda path: path not in (INDEX, LOG))
        return [Edit(self.root / path, self._found[path], self.changes[path]) for path in paths]

    def _on_disk(self, path: str) -> bytes | None:
        if path not in self._found:
            self._found[path] = content_of(self._inside(path))
        return self._found[path]

    def _inside(self, path: str) -> Path:
        file = self.root / path
        if Path(os.path.realpath(file)) != Path(self._real_root, path):
            raise Refusal(f"{file} is behind a symlink, and nothing is written through one")
        return file
