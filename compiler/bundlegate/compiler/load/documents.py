"""Every markdown file of a bundle, parsed on several cores or recalled from the cache."""

import marshal
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats import limits
from bundlegate.formats.bundle import Document, Frontmatter, Link, Source, VerdictFields
from bundlegate.formats.findings import Fault
from bundlegate.formats.text import canonical

# A file changed this recently can change again and keep its times. FAT's clock ticks every 2 s.
CLOCK_TICK_SECONDS = 2.5

State = tuple[int, int, int, int]
_link, _fault, _source = (partial(tuple.__new__, record) for record in (Link, Fault, Source))


def read_documents(root: Path, files: Mapping[str, str], cache: Cache | None) -> list[Document]:
    markdown = {path: on_disk for path, on_disk in files.items() if path.endswith(".md")}
    known = cache.read("markdown", root) if cache else {}
    settled_before = int((cache.now - CLOCK_TICK_SECONDS) * 1e9) if cache else 0
    entries: dict[str, tuple[State | None, bytes]] = {}
    changed = []
    for path, on_disk in markdown.items():
        state = _state(on_disk, settled_before) if cache else None
        known_state, parse = known.get(path, (None, b""))
        entries[path] = (state, parse)
        if not parse or ((not state or state != known_state) and _differs(parse, on_disk)):
            changed.append((path, on_disk))
    for (path, _), parse in zip(changed, _parsed(changed), strict=True):
        entries[path] = (entries[path][0], parse)
    documents = [_from_plain(marshal.loads(parse)) for _, parse in entries.values()]
    if cache and entries != known:
        # Of a file that could not be opened nothing is known, and next time it may open.
        unread = {document.path for document in documents if not document.size}
        cache.write("markdown", root, {p: entries[p] for p in entries if p not in unread})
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


def _differs(parse: bytes, on_disk: str) -> bool:
    """A checkout touches files that it does not change, and reading is cheaper than parsing."""
    document: Document = tuple.__new__(Document, marshal.loads(parse))
    try:
        with open(on_disk, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limits.MARKDOWN_BYTES:
                return True
            content = canonical(document.path, file.readall())
    except OSError:
        return True
    return (len(content), crc32(content)) != (document.size, document.checksum)


def _parsed(files: list[tuple[str, str]]) -> list[bytes]:
    if not files:
        return []  # and neither parser is imported

    from bundlegate.compiler.load.document import read_document

    return parallel_map(lambda file: marshal.dumps(_to_plain(read_document(*file))), files)


def _to_plain(document: Document) -> tuple[Any, ...]:
    """Plain tuples cross from a worker, and from the disk, far faster than records do."""
    fields: Any = document.frontmatter
    if fields.sources or fields.verdict:
        sources, verdict = tuple(map(tuple, fields.sources)), fields.verdict
        fields = fields._replace(sources=sources, verdict=verdict and tuple(verdict))
    *head, _, body_line, size, checksum, links, spaced_links, anchors, faults = document
    plain = (tuple(map(tuple, records)) for records in (links, spaced_links, faults))
    return (
        *head,
        tuple(fields),
        body_line,
        size,
        checksum,
        next(plain),
        next(plain),
        anchors,
        *plain,
    )


def _from_plain(plain: tuple[Any, ...]) -> Document:
    path, title, is_concept, is_verdict, values, line, size, checksum, *rest = plain
    links, spaced_links, anchors, faults = rest
    fields: Any = tuple.__new__(Frontmatter, values)
    if fields.sources or fields.verdict:
        verdict = fields.verdict and VerdictFields(*fields.verdict)
        fields = fields._replace(sources=tuple(map(_source, fields.sources)), verdict=verdict)
    return Document(
        path,
        title,
        is_concept,
        is_verdict,
        fields,
        line,
        size,
        checksum,
        links and tuple(map(_link, links)),
        spaced_links and tuple(map(_link, spaced_links)),
        anchors,
        faults and tuple(map(_fault, faults)),
    )
