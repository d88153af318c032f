"""Writes a converted source as concept files, and never over what a person has written."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple

from bundlegate.authoring.concept_text import ConceptText, parse_concept
from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.conversion import Conversion
from bundlegate.authoring.ingest.parts import part_titles, split_into_parts, with_page_marks
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.compiler import markup
from bundlegate.formats.bundle import INDEX
from bundlegate.formats.ingestion import IngestResult, IngestStatus

ACTOR = "process:bundlegate-ingest"
EDIT_HASH = "ingest_sha256"  # of the file as ingest wrote it, to show whether it was edited
SOURCE_PATH = "source_path"  # outside that hash, so that an edited concept can follow a move

_TIME_KEYS = ("ingested_at", "generated")
_REVIEW_KEYS = ("adjudication", "verified")
# In the text, because a model is not shown the frontmatter.
_WITHDRAWN = "\n> **Withdrawn.** The source no longer holds this text. Do not rely on it.\n"


class ConvertedSource(NamedTuple):
    name: str
    path: str  # of its first concept; the other parts go in a folder of the same name
    type: str
    title: str
    fields: Mapping[str, str | None]  # where it came from, and whatever else its concepts carry
    sha256: str
    converted: Conversion
    source_path: str | None = None  # from the bundle to the document


class _File(NamedTuple):
    """A file that ingest wants to write, without the time of writing."""

    fields: Mapping[str, str | None]
    body: str


class _StoredFile(NamedTuple):
    """A file that an earlier ingest wrote, as it is now."""

    fields: Mapping[str, str]
    concept: ConceptText

    @property
    def is_withdrawn(self) -> bool:
        return self.concept.body.startswith(_WITHDRAWN)

    @property
    def restored(self) -> ConceptText:
        """The file without the marks that `withdraw_source` put on it."""
        if not self.is_withdrawn:
            return self.concept
        body = self.concept.body.removeprefix(_WITHDRAWN)
        return self.concept.with_keys(status=None)._replace(body=body)

    def is_edited(self, source: ConvertedSource) -> bool:
        """Whether the text or one of ingest's own keys was changed. A review is no edit."""
        file = _File({key: self.fields.get(key) for key in _own_keys(source)}, self.restored.body)
        return _hash(_text(file, self.fields.get("ingested_at"))) != self.fields[EDIT_HASH]

    def added_entries(self, source: ConvertedSource) -> dict[str, str]:
        """The keys that people added, other than a review."""
        others = {*_own_keys(source), *_TIME_KEYS, *_REVIEW_KEYS, EDIT_HASH, SOURCE_PATH}
        return {key: it for key, it in self.restored.entries.items() if it and key not in others}


def write_source(draft: Draft, source: ConvertedSource, now: str) -> IngestResult:
    """Add or update a source's concepts. Keys that people added stay, and so does a review
    for as long as the source and the text are the same."""
    stored, files = _stored_files(draft, source.path), dict(_files(source))
    if taken := [path for path in files if path not in stored and draft.read(path) is not None]:
        return IngestResult(source.name, "left alone", (), [f"{join_names(taken)} is hand-written"])
    first, notes = stored.get(source.path), list(source.converted.notes)
    edited = [
        path
        for path, it in stored.items()
        if it.is_edited(source) or (path not in files and it.added_entries(source))
    ]
    if edited and not (first and first.fields.get("source_sha256") == source.sha256):
        why = f"the source has changed, but {join_names(edited)} was edited by hand"
        return IngestResult(source.name, "left alone", (), [f"{why}; delete it to ingest anew"])
    if edited:
        concepts = {path: it.restored for path, it in stored.items()}
        renewed, notes = [], [f"edits by hand are kept in {join_names(edited)}"]
    else:
        renewed = [path for path in files if not _is_current(stored.get(path), files[path])]
        concepts = {
            path: _concept(source, file, stored.get(path), now, path in renewed)
            for path, file in files.items()
        }
        gone = [path for path in stored if path not in files]
        if lapsed := [p for p in (*renewed, *gone) if p in stored and _is_reviewed(stored[p])]:
            notes.append(f"the review of {join_names(lapsed)} has lapsed")
        for path in gone:
            draft.write(path, None)
    status: IngestStatus = "updated" if stored else "added"
    if concepts == {path: it.concept for path, it in stored.items()}:
        status = "unchanged"
    concepts[source.path] = concepts[source.path].with_keys(source_path=source.source_path)
    for path, concept in concepts.items():
        draft.edit(path, concept.text)
    return IngestResult(source.name, status, _concept_paths(source.path, concepts), notes)


def withdraw_source(draft: Draft, path: str) -> list[str]:
    """Mark a source's concepts as deprecated, and return those that were not already."""
    concepts = {
        path: it.concept.with_keys(status="deprecated")._replace(body=_WITHDRAWN + it.concept.body)
        for path, it in _stored_files(draft, path).items()
        if "type" in it.fields and it.fields.get("status") != "deprecated" and not it.is_withdrawn
    }
    for concept_path, concept in concepts.items():
        draft.edit(concept_path, concept.text)
    return list(concepts)


def without_text(draft: Draft, name: str, path: str | None, conversion: Conversion) -> IngestResult:
    """The result for a source that holds no text. What it held before is withdrawn."""
    withdrawn = withdraw_source(draft, path) if path else []
    notes = ["it holds no text", *conversion.notes]
    return IngestResult(name, "deprecated" if withdrawn else "skipped", withdrawn, notes)


def ingested_fields(draft: Draft, path: str) -> dict[str, str]:
    """Read the frontmatter of a file that ingest wrote. Any other file gives nothing."""
    content = draft.read(path) or b""
    fields = markup.fields_of(content)
    if not fields and f"\n{EDIT_HASH}:".encode() in content:
        raise Refusal(
            f"the frontmatter of {draft.root / path} does not load, so its source cannot be told."
            " `bundlegate lint` says what to mend"
        )
    return fields if EDIT_HASH in fields else {}


def _stored_files(draft: Draft, first: str) -> dict[str, _StoredFile]:
    paths = (first, *draft.markdown_in(first.removesuffix(".md")))
    return {
        path: _StoredFile(fields, parse_concept(path, draft.text(path)))
        for path in paths
        if (fields := ingested_fields(draft, path))
    }


def _files(source: ConvertedSource) -> Iterator[tuple[str, _File]]:
    """The first concept comes last, so that after a kill it never vouches for missing parts."""
    folder, parts = source.path.removesuffix(".md"), split_into_parts(source.converted.markdown)

    if source.converted.has_pages:
        parts = list(with_page_marks(parts))

    def concept(title: str, text: str) -> _File:
        fields = {"type": source.type, "title": title, **source.fields}
        return _File(fields | {"source_sha256": source.sha256}, text)

    first, listing = parts[0].text, []
    for number, (part, title) in enumerate(zip(parts[1:], part_titles(parts), strict=True), 2):
        name = f"{number:03}-{markup.slug(title, 'part')}.md"
        yield f"{folder}/{name}", concept(f"{source.title}: {title}", part.text)
        listing.append(f"- {markup.link(title, name)}")
    if listing:
        yield f"{folder}/{INDEX}", _File({"title": source.title}, "\n".join(listing))
        onward = f"This is the first of {len(parts)} parts"
        # Above the text, which may end inside something that would swallow a link.
        first = f"{markup.link(onward, folder.rpartition('/')[2] + '/' + INDEX)}\n\n{first}"
    yield source.path, concept(source.title, first)


def _is_current(stored: _StoredFile | None, file: _File) -> bool:
    return (
        stored is not None
        and stored.restored.body.strip() == file.body.strip()
        and stored.fields.get("source_sha256") == file.fields.get("source_sha256")
    )


def _concept(
    source: ConvertedSource, file: _File, stored: _StoredFile | None, now: str, is_renewed: bool
) -> ConceptText:
    if stored and not is_renewed:
        edit_hash = _hash(_text(file, stored.fields.get("ingested_at")))
        changed = {k: v or None for k, v in file.fields.items() if v != stored.fields.get(k)}
        if edit_hash == stored.fields[EDIT_HASH]:
            return stored.restored
        dropped = {key: None for key in _own_keys(source) if key not in file.fields}
        return stored.restored.with_keys(**dropped, **changed, ingest_sha256=edit_hash)
    text = _text(file, now)
    concept = parse_concept(source.name, text).with_keys(ingest_sha256=_hash(text))
    added = stored.added_entries(source) if stored else {}
    return concept._replace(entries={**concept.entries, **added})


def _own_keys(source: ConvertedSource) -> list[str]:
    """The keys that describe a source, in the order in which they are written."""
    described = (key for key in ("description", "dimension") if key in source.fields)
    origin = ("source_file", "source_folder", "source", "source_query", "source_sha256")
    return ["type", "title", *described, *origin]


def _text(file: _File, at: str | None) -> str:
    made = {"ingested_at": at, "generated": {"by": ACTOR, "at": at}, "adjudication": "proposed"}
    return markup.concept(
        {**file.fields, **(made if at and file.fields.get("type") else {})}, file.body
    )


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _is_reviewed(stored: _StoredFile) -> bool:
    is_adjudicated = stored.fields.get("adjudication", "").casefold() == "adjudicated"
    return is_adjudicated or "verified" in stored.concept.entries


def _concept_paths(first: str, files: Mapping[str, ConceptText]) -> list[str]:
    return [first, *(path for path, it in files.items() if path != first and "type" in it.entries)]
