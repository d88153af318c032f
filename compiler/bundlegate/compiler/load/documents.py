"""Every markdown file of a bundle, parsed on several cores or recalled from the cache."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from sys import intern
from typing import Any
from zlib import crc32

from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats import limits
from bundlegate.formats.bundle import Document, Frontmatter, Source, VerdictFields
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
_fields, _fault, _source = (
    partial(tuple.__new__, record) for record in (Frontmatter, Fault, Source)
)


def read_documents(root: Path, files: Mapping[str, str], cache: Cache | None) -> list[Document]:
    markdown = [path for path in files if path.endswith(".md")]
    if cache is None:
        return list(map(_from_plain, _parsed(markdown, files)))
    known: dict[str, tuple[State | None, Plain]] = cache.read("markdown", root)
    settled_before = int((cache.now - CLOCK_TICK_SECONDS) * 1e9)
    in_doubt = {}
    for path in markdown:
        state = _state(files[path], settled_before)
        if not state or path not in known or known[path][0] != state:
            in_doubt[path] = state
    changed = [p for p in in_doubt if p not in known or _differs(known[p][1], files[p])]
    parses = dict(zip(changed, _parsed(changed, files), strict=True))
    for path, state in in_doubt.items():
        known[path] = (state, parses.get(path) or known[path][1])
    documents = [_from_plain(known[path][1]) for path in markdown]
    learnt = sum(d.size for d in documents if d.path in parses or in_doubt.get(d.path))
    if learnt > WORTH_WRITING * sum(document.size for document in documents):
        # A file that could not be opened has no size, and next time it may open.
        cache.write("markdown", root, {d.path: known[d.path] for d in documents if d.size})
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


def _parsed(paths: list[str], files: Mapping[str, str]) -> list[Plain]:
    if not paths:
        return []  # and YAML is never imported

    from bundlegate.compiler.load.document import read_document

    return parallel_map(lambda path: _to_plain(read_document(path, files[path])), paths)


def _to_plain(document: Document) -> Plain:
    """Plain tuples with shared strings cross from a worker, and from the disk, much faster."""
    fields: Any = document.frontmatter
    if fields.sources or fields.verdict:
        sources, verdict = tuple(map(tuple, fields.sources)), fields.verdict
        fields = fields._replace(sources=sources, verdict=verdict and tuple(verdict))
    faults = [(*fault[:4], intern(fault.message), fault.hint) for fault in document.faults]
    return (*document[:-2], tuple(fields), tuple(faults))


def _from_plain(plain: Plain) -> Document:
    fields: Any = _fields(plain[-2])
    if fields.sources or fields.verdict:
        verdict = fields.verdict and VerdictFields(*fields.verdict)
        fields = fields._replace(sources=tuple(map(_source, fields.sources)), verdict=verdict)
    return _document((*plain[:-2], fields, plain[-1] and tuple(map(_fault, plain[-1]))))
