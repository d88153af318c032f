"""Ingests files and folders of documents."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.concept_files import (
    SOURCE_PATH,
    ConvertedSource,
    ingested_fields,
    withdraw_source,
    without_text,
    write_source,
)
from bundlegate.authoring.ingest.conversion import Conversion, from_markdown, from_tables, from_text
from bundlegate.authoring.ingest.inputs import InputFile, list_inputs, location_of
from bundlegate.authoring.ingest.known_sources import (
    KnownSource,
    Matches,
    distinct_names,
    match_sources,
)
from bundlegate.authoring.ingest.log import describe, update_index_and_log
from bundlegate.authoring.source_file import decode, read_source
from bundlegate.authoring.tables import delimited, workbook
from bundlegate.base.errors import Refusal
from bundlegate.base.extras import need_extra
from bundlegate.compiler import markup
from bundlegate.formats.ingestion import IngestResult

FOLDER = "sources"

Progress = Callable[[str], AbstractContextManager[None]]


def ingest_documents(
    draft: Draft, paths: Sequence[Path], now: str, progress: Progress
) -> list[IngestResult]:
    inputs, known, root = (
        list_inputs(paths, draft.root),
        _known_sources(draft),
        draft.root.resolve(),
    )
    readable = [it for it in inputs if not it.why_skipped]
    folders = [location_of(path, root) for path in paths if path.is_dir()]
    matches = match_sources(
        readable, known, folders, lambda at: os.path.exists(os.path.normpath(root / at))
    )
    names = distinct_names(readable, matches.by_location, known)
    holders = _holders_of_content(draft, known, readable, matches, names)
    numbered = cache(markup.numbered)  # each goes on from the last name that it gave

    def ingest(it: InputFile, name: str) -> IngestResult:
        earlier = matches.by_location.get(it.location)
        if not earlier and it.sha256 in holders:
            note = f"the same content is here already, from {holders[it.sha256]}"
            return IngestResult(name, "unchanged", (), [note])
        converted = _convert(name, it.path)
        if not converted.markdown:
            return without_text(draft, name, earlier.concept if earlier else None, converted)
        if earlier:
            path = earlier.concept
        else:
            path = _free_path(draft, numbered(markup.slug(name, "source")))
        has_stayed = earlier is not None and earlier.location in ("", it.location)
        folder = earlier.folder if earlier and has_stayed else it.folder
        fields = {"source_file": name, "source_folder": folder}
        source = ConvertedSource(
            name, path, "reference", name, fields, it.sha256, converted, it.location
        )
        holders[it.sha256] = name
        return _with_history(write_source(draft, source, now), it, earlier)

    results = []
    for number, it in enumerate(inputs, 1):
        if it.why_skipped:
            results.append(IngestResult(it.name, "skipped", (), [it.why_skipped]))
            continue
        with progress(f"Converting {number} of {len(inputs)}: {names[it.location]}"):
            results.append(ingest(it, names[it.location]))
    results += _missing_sources(draft, matches)
    if all(result.status == "skipped" for result in results):
        lines = [f"  {describe(result)}" for result in results] or ["  there are no files"]
        raise Refusal("\n".join(["nothing to ingest:", *lines]))
    update_index_and_log(draft, results, now)
    return results


def _known_sources(draft: Draft) -> list[KnownSource]:
    keys = ("source_file", SOURCE_PATH, "source_folder", "source_sha256")
    return [
        KnownSource(path, *(fields.get(key, "") for key in keys))
        for path in draft.markdown_in(FOLDER)
        if (fields := ingested_fields(draft, path))
    ]


def _holders_of_content(
    draft: Draft,
    known: Sequence[KnownSource],
    inputs: Sequence[InputFile],
    matches: Matches,
    names: dict[str, str],
) -> dict[str, str]:
    """By hash, the name of each source that will be in force when this ingest is done."""
    changing = {*matches.by_location.values(), *matches.gone}
    return {
        it.sha256: it.name
        for it in known
        if it not in changing
        and markup.fields_of(draft.read(it.concept)).get("status") != "deprecated"
    } | {it.sha256: names[it.location] for it in inputs if it.location in matches.by_location}


def _with_history(result: IngestResult, it: InputFile, earlier: KnownSource | None) -> IngestResult:
    """Say so if a document was taken for an earlier one on other grounds than its location."""
    if not earlier or earlier.location == it.location or result.status == "left alone":
        return result
    is_same = earlier.sha256 == it.sha256
    if earlier.location:
        notes = [f"it has moved from {earlier.location}", *result.notes]
        return result._replace(status="moved" if is_same else result.status, notes=notes)
    note = "matched by name alone, as the earlier ingest recorded no path"
    return result if is_same else result._replace(notes=[note, *result.notes])


def _missing_sources(draft: Draft, matches: Matches) -> Iterator[IngestResult]:
    for source in matches.gone:
        if withdrawn := withdraw_source(draft, source.concept):
            yield IngestResult(source.name, "deprecated", withdrawn, [f"{source.location} is gone"])
    for source in matches.unplaced:
        if markup.fields_of(draft.read(source.concept)).get("status") != "deprecated":
            note = (
                f"it was not found, and {source.concept} records no path; ingest it again, or"
                " set `status: deprecated` there if it is withdrawn"
            )
            yield IngestResult(source.name, "skipped", (), [note])


def _convert(name: str, path: Path) -> Conversion:
    content, suffix = read_source(path), path.suffix.lower()
    if suffix == ".docx":
        need_extra("documents", f"reading {name}", "anydoc", "lxml")
        from bundlegate.authoring.ingest.word import from_word

        return from_word(name, content)
    if suffix == ".pdf":
        need_extra("documents", f"reading {name}", "pypdfium2", "tablers")
        from bundlegate.authoring.ingest.pdf import from_pdf

        return from_pdf(name, content)
    if suffix in workbook.SUFFIXES:
        return from_tables(workbook.read_workbook(name, content))
    text = decode(name, content)
    if suffix in delimited.SUFFIXES:
        return from_tables([delimited.read_delimited(name, text)])
    return from_text(text) if suffix == ".txt" else from_markdown(text)


def _free_path(draft: Draft, names: Iterator[str]) -> str:
    paths = (f"{FOLDER}/{name}.md" for name in names)
    return next(path for path in paths if draft.read(path) is None)
