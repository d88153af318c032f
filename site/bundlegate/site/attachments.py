"""The files beside the markdown: which may be copied to the site, and in what form."""

import os
from base64 import b64encode
from pathlib import Path

from bundlegate.base.limits import MEGABYTE

PICTURES = ("png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico")
# No browser runs these as a page of the site. Any other type is published as plain text.
_SAFE_TYPES = {
    *PICTURES,
    *("tif", "tiff", "mp3", "mp4", "webm", "pdf", "txt", "csv", "tsv", "json", "zip", "gz"),
    *("doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp", "dwg", "dxf", "ifc"),
}
_LARGEST_DRAWING = 2 * MEGABYTE
DRAWINGS_IN_A_PAGE = 10 * MEGABYTE  # or a few lines that repeat one drawing would fill the disk


def extension(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def published_name(path: str) -> tuple[str, str]:
    """The stem and the suffix under which a file is published."""
    if extension(path) in _SAFE_TYPES:
        return os.path.splitext(path)
    folder, _, name = path.rpartition("/")
    return f"{folder}/{name.replace('.', '-')}", ".txt"


def embedded_drawing(on_disk: str, bytes_left: int) -> str | None:
    """An SVG as a data URL, in which it can run no script. None if it is too large."""
    file = Path(on_disk)
    if file.stat().st_size > min(_LARGEST_DRAWING, bytes_left):
        return None
    return "data:image/svg+xml;base64," + b64encode(file.read_bytes()).decode()
