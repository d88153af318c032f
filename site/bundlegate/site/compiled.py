"""Keeps what is made from templates alone between builds, as Python keeps compiled modules.

It stands in Jinja's own temporary folder, which only this user can open. No bundle's text is there.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jinja2 import FileSystemBytecodeCache

from bundlegate.base.writing import write_text

# Jinja notices a changed template, but not changed options: raise this when those change.
_EDITION = 1


def compiled_templates() -> FileSystemBytecodeCache | None:
    try:
        return FileSystemBytecodeCache(pattern=f"bundlegate-{_EDITION}-%s.cache")
    except (OSError, RuntimeError):
        return None


def kept(name: str, edition: str, render: Callable[[], str]) -> str:
    """What `render` gave for this edition of the code. It is called only if that is not at hand."""
    if (cache := compiled_templates()) is None:
        return render()
    file = Path(cache.directory, cache.pattern % name)
    with suppress(OSError, ValueError):
        kept_edition, text = file.read_bytes().decode().split("\n", 1)
        if kept_edition == edition:
            return text
    text = render()
    with suppress(OSError):
        write_text(file, f"{edition}\n{text}")
    return text
