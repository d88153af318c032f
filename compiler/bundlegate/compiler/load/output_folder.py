"""Which folders hold bundlegate's own output, and so are no part of any bundle."""

import os
from pathlib import Path

from bundlegate.base.writing import COMMENT_FILE, OUTPUT_MARKER, SITE_LISTING
from bundlegate.formats.bundle import NUMBER_FILES, SET_POINTER


def is_output(folder: str | Path) -> bool:
    """Whether a folder has our marker and no content. A stray marker must not hide a bundle."""
    if not os.path.exists(os.path.join(folder, OUTPUT_MARKER)):
        return False
    for _, folders, files in os.walk(folder):
        if SITE_LISTING in files:
            folders.clear()  # a site holds copies of the files that its pages link to
        folders[:] = [name for name in folders if not name.startswith(".")]
        if any(map(_is_content, files)):
            return False
    return True


def _is_content(name: str) -> bool:
    if name in (SET_POINTER, *NUMBER_FILES):
        return True
    return name.endswith(".md") and not name.startswith(".") and name != COMMENT_FILE
