"""Keeps compiled templates between builds, as Python keeps compiled modules."""

from jinja2 import BytecodeCache, FileSystemBytecodeCache

# Jinja notices a changed template, but not changed options: raise this when those change.
_EDITION = 1


def compiled_templates() -> BytecodeCache | None:
    """In Jinja's own temporary folder, which only this user can open. It holds no bundle's text."""
    try:
        return FileSystemBytecodeCache(pattern=f"bundlegate-{_EDITION}-%s.cache")
    except (OSError, RuntimeError):
        return None
