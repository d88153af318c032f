"""Parses all the markdown of a bundle, on several cores, reusing what the cache holds."""

import functools
import marshal
import os
from collections.abc import Callable, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

from bundlegate.base.phrases import Phrase, phrase
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.document import read_document
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.bundle import Document, pack
from bundlegate.formats.findings import Fault

# A file changed this recently can change again and keep its times. FAT's clock ticks every 2 s.
CLOCK_TICK_SECONDS = 2.5
# The cache is rewritten only for edits to more than this share of a bundle.
# Writing it costs about as much as parsing that much again.
WORTH_WRITING = 0.005

FileState = tuple[int, int, int, int]
PlainDocument = tuple[Any, ...]
CacheEntry = tuple[FileState | None, PlainDocument]

# A named tuple's own constructor is written in Python, and a large bundle has many thousands.
_document: Callable[[PlainDocument], Document] = functools.partial(tuple.__new__, Document)
_fault: Callable[[tuple[Any, ...]], Fault] = functools.partial(tuple.__new__, Fault)


def read_documents(
    root: Path, files: Mapping[str, str], cache: Cache | None
) -> dict[str, Document]:
    markdown = [path for path in files if path.endswith(".md")]
    known: dict[str, CacheEntry] = cache.read("markdown", root) if cache else {}
    unchanged_since = int((cache.now - CLOCK_TICK_SECONDS) * 1e9) if cache else 0

    def refresh(path: str) -> tuple[FileState | None, PlainDocument | None]:
        """Return a file's state and its new parse, or None for a parse that is unchanged."""
        state = _state(files[path]) if cache else None  # before the file is read
        if state and max(state[:2]) >= unchanged_since:
            state = None
        earlier = _from_plain(known[path][1]) if path in known else None
        document = read_document(path, files[path], earlier)
        return state, None if document is earlier else _to_plain(document)

    states = {path: state for path, (state, _) in known.items() if state}
    maybe_changed = [p for p in markdown if p not in states or states[p] != _state(files[p])]
    newly_parsed = []
    refreshed = parallel_map(refresh, maybe_changed)
    for path, (state, parse) in zip(maybe_changed, refreshed, strict=True):
        known[path] = (state, parse or known[path][1])
        if state or parse:
            newly_parsed.append(path)
    documents = {path: _from_plain(known[path][1]) for path in markdown}
    total_size = sum(map(attrgetter("size"), documents.values()))
    if cache and sum(documents[path].size for path in newly_parsed) > WORTH_WRITING * total_size:
        # A file that could not be opened has no size, and next time it may open.
        cache.write("markdown", root, {p: known[p] for p, d in documents.items() if d.size})
    return documents


def _state(on_disk: str) -> FileState | None:
    """A file's times, size and inode, which show without reading it whether it has changed."""
    try:
        stat = os.stat(on_disk)
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino


def _to_plain(document: Document) -> PlainDocument:
    """Turn a Document into plain tuples, which are much faster to pickle and to cache."""
    if not document.faults:
        return tuple(document)
    faults = [
        (*fault[:4], pack((_plain_text(fault.message), _plain_text(fault.hint))))
        for fault in document.faults
    ]
    return (*document[:-1], tuple(faults))


def _from_plain(plain: PlainDocument) -> Document:
    if not plain[-1]:
        return _document(plain)
    faults = [_fault(fault[:4] + _message_and_hint(fault[4])) for fault in plain[-1]]
    return _document((*plain[:-1], tuple(faults)))


@functools.lru_cache(maxsize=256)  # one slip is often made in thousands of files
def _message_and_hint(packed: bytes) -> tuple[str, ...]:
    return tuple(map(_text, marshal.loads(packed)))


def _plain_text(text: object) -> Any:
    """A phrase as its template and values, since the cache holds only plain values."""
    if isinstance(text, Phrase):
        return text.template, {name: _plain_text(value) for name, value in text.values.items()}
    return str(text)


def _text(plain: Any) -> Any:
    if isinstance(plain, tuple):
        return phrase(plain[0], **{name: _text(value) for name, value in plain[1].items()})
    return plain
