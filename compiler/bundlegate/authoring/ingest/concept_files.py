"""Puts a converted source into a bundle, and never over a person's work."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.conversion import Conversion
from bundlegate.authoring.ingest.parts import Part, split_into_parts
from bundlegate.base.phrases import join_names
from bundlegate.base.text import canonical
from bundlegate.compiler import markup
from bundlegate.formats.bundle import INDEX, LOG
from bundlegate.formats.ingestion import IngestResult, count_by_status

ACTOR = "process:bundlegate-ingest"
INDEX_SECTION = "Sources"
EDIT_HASH = "ingest_sha256"  # of the rest of the file, which shows whether someone has edited it

_EDIT_HASH_LINE = re.compile(rf'(?m)^{EDIT_HASH}: "(\w+)"\n'.encode())
_LONGEST_HEADING = 70


class ConvertedSource(NamedTuple):
    name: str
    path: str  # of its first concept; the other parts go in a folder of the same name
    type: str
    title: str
    fields: Mapping[str, object]  # where it came from, and whatever else its concepts carry
    sha256: str
    converted: Conversion


def write_source(draft: Draft, source: ConvertedSource, now: str) -> IngestResult:
    folder = source.path.removesuffix(".md")
    earlier = {path: draft.read(path) for path in (source.path, *draft.markdown_in(folder))}
    stamp = markup.fields_of(earlier[source.path])
    ours = {path: it for path, it in earlier.items() if it and EDIT_HASH in markup.fields_of(it)}
    parts = split_into_parts(source.converted.markdown)
    files = dict(_files(source, parts, stamp.get("ingested_at", now)))
    concepts = [source.path, *(it for it in files if it not in (source.path, f"{folder}/{INDEX}"))]
    if files == {path: canonical(path, content) for path, content in ours.items()}:
        return IngestResult(source.name, "unchanged", concepts, source.converted.notes)
    if taken := [path for path in files if earlier.get(path) is not None and path not in ours]:
        return IngestResult(source.name, "left alone", (), [f"{join_names(taken)} is hand-written"])
    if edited := [path for path, content in ours.items() if not _is_unedited(content)]:
        if stamp.get("source_sha256") == source.sha256:
            note = f"edits by hand are kept in {join_names(edited)}"
            return IngestResult(source.name, "unchanged", concepts, [note])
        why = f"the source has changed, but {join_names(edited)} was edited by hand"
        return IngestResult(source.name, "left alone", (), [f"{why}; delete it to ingest anew"])
    for path in ours:
        draft.write(path, None)
    for path, content in _files(source, parts, now):
        draft.write(path, content)
    return IngestResult(
        source.name, "updated" if ours else "added", concepts, source.converted.notes
    )


def update_index_and_log(draft: Draft, results: Sequence[IngestResult], now: str) -> None:
    """Link what is new from the index, and say in the log what became of each input."""
    written = [it for it in results if it.status in ("added", "updated")]
    heads = (result.concepts[0] for result in written)
    titles = {path: markup.fields_of(draft.read(path))["title"] for path in heads}
    draft.link_from_index(INDEX_SECTION, titles)
    log = draft.text(LOG) or "# Log\n"
    lines = {result.input: f"  - {markup.line(describe(result))}\n" for result in results}
    logged = set(log.splitlines(keepends=True))
    if not written and all(o.status == "unchanged" or lines[o.input] in logged for o in results):
        return
    entry = f"- **Ingest** of {count_by_status(results)}.\n{''.join(lines.values())}"
    today = f"## {now[:10]}\n\n"
    newest = re.search(r"(?m)^## ", log)
    if today in log:
        log = log.replace(today, today + entry, 1)
    elif newest:
        log = f"{log[: newest.start()]}{today}{entry}\n{log[newest.start() :]}"
    else:
        log = f"{log.rstrip()}\n\n{today}{entry}"
    draft.edit(LOG, log)


def describe(result: IngestResult) -> str:
    words = f"{result.input}: {result.status}"
    if result.concepts:
        more = len(result.concepts) - 1
        words += f", as {result.concepts[0]}" + (f" and {more} more" if more else "")
    return "; ".join([words, *result.notes])


def _files(source: ConvertedSource, parts: Sequence[Part], now: str) -> Iterator[tuple[str, bytes]]:
    folder = source.path.removesuffix(".md")
    stamps = {
        **source.fields,
        "source_sha256": source.sha256,
        "ingested_at": now,
        "generated": {"by": ACTOR, "at": now},
        "adjudication": "proposed",
    }
    first, listing = parts[0].text, []
    for number, (part, title) in enumerate(zip(parts[1:], _titles(parts), strict=True), 2):
        name = f"{number:03}-{markup.slug(title, 'part')}.md"
        fields = {"type": source.type, "title": f"{source.title}: {title}"}
        yield _with_edit_hash(f"{folder}/{name}", fields | stamps, part.text)
        listing.append(f"- {markup.link(title, name)}")
    if listing:
        yield _with_edit_hash(f"{folder}/{INDEX}", {"title": source.title}, "\n".join(listing))
        onward = f"This is the first of {len(parts)} parts"
        # Above the text, which may end inside something that would swallow a link.
        first = f"{markup.link(onward, folder.rpartition('/')[2] + '/' + INDEX)}\n\n{first}"
    yield _with_edit_hash(source.path, {"type": source.type, "title": source.title} | stamps, first)


def _titles(parts: Sequence[Part]) -> Iterator[str]:
    """For each part after the first: its heading; or with the one above, if others share it."""
    paths = [[" ".join(it.split())[:_LONGEST_HEADING] for it in part.headings] for part in parts]
    uses = Counter(path[-1].lower() for path in set(map(tuple, paths)) if path)
    titles = [" › ".join(p[-2:] if p and uses[p[-1].lower()] > 1 else p[-1:]) for p in paths]
    repeats = Counter(title.lower() for title in titles)
    for number, title in enumerate(titles[1:], 2):
        if not title:
            yield f"part {number}"
        elif repeats[title.lower()] > 1 or re.search(r"part \d+\)?$", title, re.IGNORECASE):
            yield f"{title} (part {number})"
        else:
            yield title


def _with_edit_hash(path: str, fields: Mapping[str, object], body: str) -> tuple[str, bytes]:
    text = markup.concept(fields, body)
    seal = markup.field(EDIT_HASH, sha256(text.encode()).hexdigest())
    return path, text.replace("\n---\n", f"\n{seal}---\n", 1).encode()


def _is_unedited(content: bytes) -> bool:
    content = canonical(".md", content)
    seal = _EDIT_HASH_LINE.search(content)
    return bool(
        seal and sha256(_EDIT_HASH_LINE.sub(b"", content, 1)).hexdigest() == seal[1].decode()
    )
