"""Keeps the parse of each file between runs. If anything is wrong with it, files are parsed again.

Nothing that depends on two files is kept: a deleted file breaks links in files that did not change.
"""

import marshal
import os
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from bundlegate import base, formats
from bundlegate.base.writing import atomic_file

UNUSED_SECONDS = 30 * 24 * 3600
_SUFFIX = ".parses"
_PARSERS = ("yaml", "pyromark", "pydantic")


class Cache(NamedTuple):
    folder: Path
    now: float  # in POSIX time, taken before any file is read

    def read(self, topic: str, about: Path) -> dict[str, Any]:
        """Return what was last written on a topic for a path, or nothing if it is missing or
        damaged.
        """
        key = _key(topic, about)
        try:
            # Mapped, not copied: a large bundle's parses take megabytes.
            with self._path(key).open("rb") as file:
                content = memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
        except (OSError, ValueError):  # an empty file cannot be mapped
            return {}
        # marshal trusts what it reads, so it sees nothing that this very code did not write whole.
        if content[:4] != _checksum(key, content[4:]):
            return {}
        entries: dict[str, Any] = marshal.loads(content[4:])
        return entries

    def write(self, topic: str, about: Path, entries: dict[str, Any]) -> None:
        key, payload = _key(topic, about), marshal.dumps(entries)
        with suppress(OSError):
            if not self._path(key).exists():
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                _forget_unused(self.folder, self.now)
            with atomic_file(self._path(key)) as file:
                file.write(_checksum(key, payload))
                file.write(payload)

    def _path(self, key: bytes) -> Path:
        return self.folder / f"{crc32(key):08x}{_SUFFIX}"


@cache  # once a command, not once for each of a thousand bundles
def _forget_unused(folder: Path, now: float) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            state = entry.stat()
            last_use = max(state.st_atime, state.st_mtime)
            if entry.name.endswith(_SUFFIX) and last_use < now - UNUSED_SECONDS:
                os.unlink(entry)


def _key(topic: str, about: Path) -> bytes:
    return os.fsencode(f"{topic}\0{os.path.abspath(about)}\0{sys.prefix}")


def _checksum(key: bytes, payload: bytes | memoryview) -> bytes:
    return crc32(payload, crc32(key + _version())).to_bytes(4)


@cache
def _version() -> bytes:
    """Identify the code that parses, so that a change to it makes old entries invalid."""
    here = os.path.dirname(__file__)
    packages = (base.__file__, formats.__file__)
    folders = (here, os.path.dirname(here), *map(os.path.dirname, packages))
    files = [f"{folder}/{name}" for folder in folders for name in sorted(os.listdir(folder))]
    files += (spec.origin or "" for spec in map(PathFinder.find_spec, _PARSERS) if spec)
    states = [os.stat(file) for file in files if file.endswith(".py")]
    return repr((sys.version, [(s.st_size, s.st_mtime_ns, s.st_ino) for s in states])).encode()
