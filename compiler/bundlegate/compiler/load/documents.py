"""Every markdown file of a bundle, parsed on several cores or recalled from the cache."""

import functools
import os
from collections.abc import Callable, Mapping
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import Any

from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.document import read_document
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.bundle import Document
from bundlegate.formats.findings import Fault

# A file changed this recently can change again and keep its times. FAT's clock ticks every 2 s.
CLOCK_TICK_SECONDS = 2.5
# Writing the cache costs about as much as parsing this share of a bundle again.
WORTH_WRITING = 0.005

State = tuple[int, int, int, int]
Plain = tuple[Any, ...]
Entry = tuple[State | None, Plain]

# A named tuple's own constructor is written in Python, and a large bundle has many thousands.
_document: Callable[[Plain], Document] = functools.partial(tuple.__new__, Document)
_fault: Callable[[Plain], Fault] = functools.partial(tuple.__new__, Fault)


def read_documents(
    root: Path, files: Mapping[str, str], cache: Cache | None
) -> dict[str, Document]:
    markdown = [path for path in files if path.endswith(".md")]
    known: dict[str, Entry] = cache.read("markdown", root) if cache else {}
    settled_before = int((cache.now - CLOCK_TICK_SECONDS) * 1e9) if cache else 0

    def refresh(path: str) -> tuple[State | None, Plain | None]:
        """No parse crosses from a worker if the known one still holds."""
        state = _state(files[path]) if cache else None  # before the file is read
        if state and max(state[:2]) >= settled_before:
            state = None
        earlier = _from_plain(known[path][1]) if path in known else None
        document = read_document(path, files[path], earlier)
        return state, None if document is earlier else _to_plain(document)

    states = {path: state for path, (state, _) in known.items() if state}
    in_doubt = [p for p in markdown if p not in states or states[p] != _state(files[p])]
    learnt = []
    refreshed = parallel_map(refresh, in_doubt)
    for path, (state, parse) in zip(in_doubt, refreshed, strict=True):
        known[path] = (state, parse or known[path][1])
        if state or parse:
            learnt.append(path)
    documents = {path: _from_plain(known[path][1]) for path in markdown}
    total_size = sum(map(attrgetter("size"), documents.values()))
    if cache and sum(documents[path].size for path in learnt) > WORTH_WRITING * total_size:
        # A file that could not be opened has no size, and next time it may open.
        cache.write("markdown", root, {p: known[p] for p, d in documents.items() if d.size})
    return documents


def _state(on_disk: str) -> State | None:
    """What shows, without reading a file, that it has not changed. The two times stand first."""
    try:
        stat = os.stat(on_disk)
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino


def _to_plain(document: Document) -> Plain:
    """Plain tuples with shared strings cross from a worker, and from the disk, much faster."""
    if not document.faults:
        return tuple(document)
    faults = [(*fault[:4], intern(fault.message), fault.hint) for fault in document.faults]
    return (*document[:-1], tuple(faults))


def _from_plain(plain: Plain) -> Document:
    return _document((*plain[:-1], tuple(map(_fault, plain[-1]))) if plain[-1] else plain)
