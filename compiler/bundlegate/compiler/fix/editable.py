"""Decides which files `lint --fix` may edit, and which pages it may not link to."""

import os
from collections import defaultdict
from pathlib import Path

from bundlegate.base.text import canonical, fingerprint
from bundlegate.compiler.edits import changed_meanwhile
from bundlegate.compiler.load.reach import page_at
from bundlegate.formats.bundle import Bundle


def is_editable(bundle: Bundle, path: str) -> bool:
    document = bundle.documents[path]
    return not (document.is_verdict or document.is_unparsed) and is_writable(bundle, path)


def is_writable(bundle: Bundle, path: str) -> bool:
    on_disk = Path(bundle.files[path])
    return os.access(on_disk, os.W_OK) and not is_behind_symlink(bundle, on_disk)


def is_behind_symlink(bundle: Bundle, on_disk: Path) -> bool:
    """Whether a path goes through a symlink. A link there can suit only one of its paths."""
    return on_disk.resolve() != bundle.root.resolve() / on_disk.relative_to(bundle.root)


def read_as_saved(bundle: Bundle, path: str) -> bytes:
    on_disk = Path(bundle.files[path])
    content = on_disk.read_bytes()
    if fingerprint(canonical(path, content)) != bundle.documents[path].checksum:
        raise changed_meanwhile(on_disk)
    return content


def pages_leading_to_a_verdict(bundle: Bundle) -> set[str]:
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
