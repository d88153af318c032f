"""What a fix may touch, and how its result is written."""

import os
import shutil
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from bundlegate.compiler.load.reach import page_at
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.errors import Refusal
from bundlegate.formats.text import canonical
from bundlegate.formats.writing import atomic_file


class Edit(NamedTuple):
    on_disk: Path
    content: bytes
    what: str
    is_new: bool = False


def apply(edit: Edit) -> None:
    with atomic_file(edit.on_disk, replace=not edit.is_new) as file:
        file.write(edit.content)
        if not edit.is_new:
            shutil.copymode(edit.on_disk, file.name)


def is_editable(bundle: Bundle, path: str) -> bool:
    document, on_disk = bundle.documents[path], Path(bundle.files[path])
    if document.is_verdict or document.is_unparsed:
        return False
    return os.access(on_disk, os.W_OK) and not is_aliased(bundle, on_disk)


def is_aliased(bundle: Bundle, on_disk: Path) -> bool:
    """Through a symlink one file has two paths, and a link can be right from only one of them."""
    return on_disk.resolve() != bundle.root.resolve() / on_disk.relative_to(bundle.root)


def read_as_saved(bundle: Bundle, path: str) -> bytes:
    content = Path(bundle.files[path]).read_bytes()
    if crc32(canonical(path, content)) != bundle.documents[path].checksum:
        raise Refusal(f"{bundle.files[path]} changed while it was being fixed; run the fix again")
    return content


def ways_to_a_verdict(bundle: Bundle) -> set[str]:
    """The unreached verdicts, and every page from which links lead to one.

    A verdict steers later runs, so only a person may bring one in.
    """
    reached = set(bundle.reading_order)
    waiting = [
        path
        for path, document in bundle.documents.items()
        if document.is_verdict and path not in reached
    ]
    linked_from = defaultdict(list)
    for path, document in bundle.documents.items() if waiting else ():
        for target in () if document.is_verdict else document.targets:
            if page := page_at(target, bundle.documents):
                linked_from[page.path].append(path)
    found: set[str] = set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += linked_from[path]
    return found
