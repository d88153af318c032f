"""Every markdown file of a bundle, parsed on several cores or recalled from the cache."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import Any
from zlib import crc32

from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats import limits
from bundlegate.formats.bundle import Document
from bundlegate.formats.findings import Fault
from bundlegate.formats.text import canonical

# A file changed this recently can change again and keep its times. FAT's clock ticks every 2 s.
CLOCK_TICK_SECONDS = 2.5
# Writing the cache costs about as much as parsing this share of a bundle again.
WORTH_WRITING = 0.005

State = tuple[int, int, int, int]
Plain = tuple[Any, ...]

# A named tuple's own constructor is written in Python, and a large bundle has many thousands.
_document: Callable[[Plain], Document] = partial(tuple.__new__, Document)
_fault: Callable[[Plain], Fault] = partial(tuple.__new__, Fault)


def read_documents(
    root: Path, files: Mapping[str, str], cache: Cache | None, meanwhile: Callable[[], object]
) -> dict[str, Document]:
    """`meanwhile` is other work for this process, in case workers are started."""
    markdown = [path for path in files if path.endswith(".md")]
    if cache is None:
        return _by_path(_parsed(markdown, files, meanwhile))
    known: dict[str, tuple[State | None, Plain]] = cache.read("markdown", root)
    settled_before = int((cache.now - CLOCK_TICK_SECONDS) * 1e9)
    in_doubt = {}
    for path in markdown:
        state = _state(files[path], settled_before)
        if not state or path not in known or known[path][0] != state:
            in_doubt[path] = state
    changed = [p for p in in_doubt if p not in known or _differs(known[p][1], files[p])]
    parses = dict(zip(changed, _parsed(changed, files, meanwhile), strict=True))
    for path, state in in_doubt.items():
        known[path] = (state, parses.get(path) or known[path][1])
    documents = _by_path([known[path][1] for path in markdown])
    learnt = sum(documents[path].size for path in in_doubt if path in parses or in_doubt[path])
    if learnt > WORTH_WRITING * sum(map(attrgetter("size"), documents.values())):
        # A file that could not be opened has no size, and next time it may open.
        cache.write("markdown", root, {p: known[p] for p, d in documents.items() if d.size})
    return documents


def _state(on_disk: str, settled_before: int) -> State | None:
    """What shows, without reading a file, that it has not changed. None while nothing does."""
    try:
        stat = os.stat(on_disk)
    except OSError:
        return None
    modified, changed = stat.st_mtime_ns, stat.st_ctime_ns
    is_settled = modified < settled_before and changed < settled_before
    return (stat.st_size, modified, changed, stat.st_ino) if is_settled else None


def _differs(plain: Plain, on_disk: str) -> bool:
    """A checkout touches files that it does not change, and reading is cheaper than parsing."""
    document = _document(plain)
    try:
        with open(on_disk, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limits.MARKDOWN_BYTES:
                return True
            content = canonical(document.path, file.readall())
    except OSError:
        return True
    return (len(content), crc32(content)) != (document.size, document.checksum)


def _parsed(
    paths: list[str], files: Mapping[str, str], meanwhile: Callable[[], object]
) -> list[Plain]:
    if not paths:
        return []  # and YAML is never imported

    from bundlegate.compiler.load.document import read_document

    return parallel_map(lambda path: _to_plain(read_document(path, files[path])), paths, meanwhile)


def _to_plain(document: Document) -> Plain:
    """Plain tuples with shared strings cross from a worker, and from the disk, much faster."""
    faults = [(*fault[:4], intern(fault.message), fault.hint) for fault in document.faults]
    return (*document[:-1], tuple(faults))


def _by_path(plains: list[Plain]) -> dict[str, Document]:
    return {
        plain[0]: _document((*plain[:-1], tuple(map(_fault, plain[-1]))) if plain[-1] else plain)
        for plain in plains
    }
