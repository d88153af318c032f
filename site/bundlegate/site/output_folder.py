"""The folder that the site is written to. It lists its own files, and removes no others."""

import filecmp
import json
import os
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from shutil import copyfileobj

from bundlegate.base.writing import SITE_LISTING, atomic_file, write_text


class SiteFolder:
    def __init__(self, root: Path) -> None:
        self.root, self._prefix = root, f"{root}/"
        self.listed: Set[str] = set()
        with suppress(FileNotFoundError, ValueError):
            self.listed = set(json.loads((root / SITE_LISTING).read_bytes()))
        self._listed_before = self.listed
        self._recorded: Set[str] = self.listed  # what the listing on disk holds

    def write(self, address: str, content: bytes) -> None:
        """Write a file unless it is unchanged, so that whatever syncs the site can skip it."""
        path = self._prefix + address
        if address in self._listed_before:
            with suppress(FileNotFoundError), open(path, "rb", buffering=0) as earlier:
                if earlier.readall() == content:
                    return
        with atomic_file(path) as file:
            file.write(content)

    def copy(self, address: str, source: str | Path) -> None:
        """Copy a file into the site, unless it is there unchanged."""
        path = self._prefix + address
        if not (os.path.isfile(path) and filecmp.cmp(source, path, shallow=False)):
            with open(source, "rb") as original, atomic_file(path) as file:
                copyfileobj(original, file)

    def state(self, address: str) -> tuple[int, int] | None:
        """A file's size and time of change, or None if it is missing."""
        try:
            status = os.stat(self._prefix + address)
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns

    def adopt(self, folder: str) -> set[str]:
        """List every file in a folder that is the site's alone, also those of a killed build."""
        found = set[str]()
        with suppress(FileNotFoundError):
            found = {f"{folder}/{name}" for name in os.listdir(self._prefix + folder)}
        self.listed = self.listed | found
        return found

    def keep_only(self, addresses: Set[str]) -> None:
        """Remove what an earlier build made and this one does not, and record what may remain."""
        if addresses == self.listed == self._recorded:
            return
        inside = self.root.resolve()
        for address in self.listed - addresses:
            path = inside / address
            if path.parent.resolve().is_relative_to(inside) and path.is_file():
                path.unlink()
                with suppress(OSError):  # stops at the first folder that holds something
                    for folder in Path(address).parents[:-1]:
                        (inside / folder).rmdir()
        write_text(self.root / SITE_LISTING, json.dumps(sorted(addresses)))
        self.listed = self._recorded = addresses
