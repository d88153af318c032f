"""Ingests files and folders of documents."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.concept_files import (
    EDIT_HASH,
    ConvertedSource,
    describe,
    update_index_and_log,
    write_source,
)
from bundlegate.authoring.ingest.conversion import Conversion, from_markdown, from_tables, from_text
from bundlegate.authoring.source_file import decode, read_source
from bundlegate.authoring.tables import delimited, workbook
from bundlegate.base.errors import Refusal
from bundlegate.base.extras import need_extra
from bundlegate.compiler import markup
from bundlegate.formats.ingestion import IngestResult

FOLDER = "sources"
SUFFIXES = (".docx", ".pdf", *workbook.SUFFIXES, *delimited.SUFFIXES, ".txt", ".md", ".markdown")

Progress = Callable[[str], AbstractContextManager[None]]


class _Input(NamedTuple):
    name: str  # what tells it from other sources, now and in a later ingest
    path: Path
    why_not: str = ""
    folder: str = ""  # the name of the folder that it was given in


def ingest_documents(
    draft: Draft, paths: Sequence[Path], now: str, progress: Progress
) -> list[IngestResult]:
    stamps = {path: markup.fields_of(draft.read(path)) for path in draft.markdown_in(FOLDER)}
    homes = {it.get("source_file"): path for path, it in stamps.items() if EDIT_HASH in it}
    folders = {name: stamps[path].get("source_folder", "") for name, path in homes.items()}
    contents = {it.get("source_file"): it.get("source_sha256") for it in stamps.values()}
    inputs = [
        _with_distinct_name(it, folders.get(it.name, "")) for it in _inputs(paths, draft.root)
    ]
    digests = {it.name: sha256(read_source(it.path)).hexdigest() for it in inputs if not it.why_not}
    holders = {
        digest: name
        for name, digest in contents.items()
        if digests.get(name or "", digest) == digest
    }
    numbered = cache(markup.numbered)  # each goes on from the last name that it gave
    results = []
    for number, (name, path, why_not, folder) in enumerate(inputs, 1):
        if not why_not and name not in homes and digests[name] in holders:
            why_not = f"the same content is here already, from {holders[digests[name]]}"
            results.append(IngestResult(name, "unchanged", (), [why_not]))
            continue
        with progress(f"Converting {number} of {len(inputs)}: {name}"):
            converted = Conversion("", [why_not]) if why_not else _convert(name, path)
            if not converted.markdown:
                notes = converted.notes if why_not else ["it holds no text", *converted.notes]
                results.append(IngestResult(name, "skipped", (), notes))
                continue
            home = homes.get(name) or _free_path(draft, numbered(markup.slug(name, "source")))
            fields = {"source_file": name, "source_folder": folders.get(name, folder)}
            source = ConvertedSource(
                name, home, "reference", name, fields, digests[name], converted
            )
            results.append(write_source(draft, source, now))
            holders[digests[name]] = name
    if all(result.status == "skipped" for result in results):
        lines = [f"  {describe(result)}" for result in results] or ["  there are no files"]
        raise Refusal("\n".join(["nothing to ingest:", *lines]))
    update_index_and_log(draft, results, now)
    return results


def _with_distinct_name(it: _Input, earlier_folder: str) -> _Input:
    """`2026/report.pdf` must not replace what came from `2025/report.pdf`."""
    is_another = it.folder and earlier_folder and it.folder != earlier_folder
    return it._replace(name=f"{it.folder}/{it.name}") if is_another else it


def _convert(name: str, path: Path) -> Conversion:
    content, suffix = read_source(path), path.suffix.lower()
    if suffix == ".docx":
        need_extra("documents", f"reading {name}", "mammoth")
        from bundlegate.authoring.ingest.word import from_word

        return from_word(name, content)
    if suffix == ".pdf":
        need_extra("documents", f"reading {name}", "pypdfium2")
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


def _inputs(paths: Sequence[Path], bundle: Path) -> list[_Input]:
    found: dict[Path, _Input] = {}
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path} does not exist")
        if path.resolve() == bundle.resolve():
            raise Refusal(f"{path} is the bundle itself; name the documents to put into it")
        for it in _walk(path, bundle) if path.is_dir() else [_input(path.name, path)]:
            folder = normalize("NFC", (path if path.is_dir() else path.parent).name.strip("."))
            found.setdefault(Path(os.path.abspath(it.path)), it._replace(folder=folder))
    uses = Counter(it.name for it in found.values())
    return [
        it if uses[it.name] == 1 else _input(it.path.as_posix(), it.path) for it in found.values()
    ]


def _walk(top: Path, bundle: Path) -> Iterator[_Input]:
    waiting, real_bundle = [top], bundle.resolve()
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            name = path.relative_to(top).as_posix()
            if path.name.startswith(".") or (path.is_dir() and path.resolve() == real_bundle):
                continue
            if path.is_symlink():
                yield _input(name, path)._replace(
                    why_not="it is a symlink; name it to have it read"
                )
            elif path.is_dir():
                waiting.append(path)
            else:
                yield _input(name, path)


def _input(name: str, path: Path) -> _Input:
    name = normalize("NFC", markup.clean(name))
    if path.name.startswith("~$"):
        return _Input(name, path, "it is Office's lock on an open file")
    if path.suffix.lower() not in SUFFIXES:
        return _Input(name, path, "save it as DOCX, PDF, XLSX, CSV, markdown or text")
    return _Input(name, path)
