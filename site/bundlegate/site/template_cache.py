"""Caches compiled templates and the empty frame between builds.

The cache is in Jinja's own temporary folder, private to the user. It holds no bundle's text.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jinja2 import FileSystemBytecodeCache

from bundlegate.base.writing import write_text

# Jinja notices a changed template, but not changed options: raise this when those change.
_OPTIONS_VERSION = 1


def bytecode_cache() -> FileSystemBytecodeCache | None:
    try:
        return FileSystemBytecodeCache(pattern=f"bundlegate-{_OPTIONS_VERSION}-%s.cache")
    except (OSError, RuntimeError):
        return None


def cached_text(name: str, version: str, render: Callable[[], str]) -> str:
    """Call `render`, unless its result for this version of the code is cached."""
    if (cache := bytecode_cache()) is None:
        return render()
    file = Path(cache.directory, cache.pattern % name)
    with suppress(OSError, ValueError):
        cached_version, text = file.read_bytes().decode().split("\n", 1)
        if cached_version == version:
            return text
    text = render()
    with suppress(OSError):
        write_text(file, f"{version}\n{text}")
    return text
