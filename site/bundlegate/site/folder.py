"""The site's folder. It lists the files that it made, and removes no others."""

import json
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from shutil import copyfileobj

from bundlegate.formats.writing import atomic_file, write_text

_MADE = ".bundlegate-files"


class SiteFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def write(self, address: str, text: str) -> None:
        """An unchanged file is left alone, so that whatever syncs the site can skip it."""
        path, content = self.root / address, text.encode(errors="replace")
        with suppress(FileNotFoundError):
            if path.read_bytes() == content:
                return
        with atomic_file(path) as file:
            file.write(content)

    def copy(self, address: str, source: str | Path) -> None:
        with open(source, "rb") as original, atomic_file(self.root / address) as file:
            copyfileobj(original, file)

    def made(self) -> set[str]:
        try:
            return set(json.loads((self.root / _MADE).read_bytes()))
        except (FileNotFoundError, ValueError):
            return set()

    def keep_only(self, addresses: Set[str]) -> None:
        """Remove what an earlier build made and this one does not, and record what may remain."""
        inside = self.root.resolve()
        for address in self.made() - addresses:
            path = inside / address
            if path.parent.resolve().is_relative_to(inside) and path.is_file():
                path.unlink()
                with suppress(OSError):  # stops at the first folder that holds something
                    for folder in Path(address).parents[:-1]:
                        (inside / folder).rmdir()
        write_text(self.root / _MADE, json.dumps(sorted(addresses)))
