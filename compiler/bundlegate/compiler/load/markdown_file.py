"""Reads a markdown file's bytes, in half the system calls of `open`."""

import os

from bundlegate.base import limits

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def read_markdown(on_disk: str) -> bytes | None:
    """None if the file is past the limit."""
    descriptor = os.open(on_disk, _READ_ONLY)
    try:
        size = os.fstat(descriptor).st_size
        if size > limits.MARKDOWN_BYTES:
            return None
        content = b""
        while len(content) < size and (more := os.read(descriptor, size - len(content))):
            content += more
        return content
    finally:
        os.close(descriptor)
