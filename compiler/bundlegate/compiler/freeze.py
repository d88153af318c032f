"""Writes a bundle as an artefact whose bytes depend on its content alone."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from bundlegate.compiler.load.bundle import read_content
from bundlegate.formats import limits
from bundlegate.formats.artefact import Artefact, is_read_by_runs
from bundlegate.formats.bundle import NEVER_FROZEN, Bundle, Document
from bundlegate.formats.errors import Refusal
from bundlegate.formats.manifest import (
    FILES_FOLDER,
    MANIFEST,
    ZIP_COMMENT,
    Entry,
    Manifest,
    SeedVerdict,
    seals,
)
from bundlegate.formats.reports import Frozen, LintedSet, LintReport
from bundlegate.formats.writing import atomic_file, not_ours


def freeze_all(report: LintReport, folder: Path) -> tuple[Frozen, ...]:
    """A bundle with errors gets no artefact, and loses the one it had."""
    frozen = []
    for linted in report.bundles:
        path = folder / f"{linted.bundle.bundle_id}.zip"
        _refuse_foreign(path)
        if linted.errors:
            path.unlink(missing_ok=True)
        else:
            frozen.append(freeze(linted.bundle, path, run_ready=linted.run_ready))
    return tuple(frozen)


def freeze_set(linted: LintedSet, folder: Path) -> Frozen | None:
    """Only a runnable set that brings its own number files has an artefact of its own."""
    path = folder / "sets" / f"{linted.context_set.name}.zip"
    _refuse_foreign(path)
    if linted.run_ready and linted.context_set.has_own_numbers and linted.bundle:
        return freeze(linted.bundle, path, run_ready=True)
    path.unlink(missing_ok=True)
    return None


def _refuse_foreign(path: Path) -> None:
    if path.exists() and not _is_artefact(path):
        raise not_ours(path)


def freeze(bundle: Bundle, path: Path, *, run_ready: bool, is_derived: bool = False) -> Frozen:
    entries = {}
    with atomic_file(path) as file, ZipFile(file, "w") as archive:
        archive.comment = ZIP_COMMENT
        for name, content, entry in _files(bundle):
            archive.writestr(_member(FILES_FOLDER + name), content)
            entries[name] = entry
        manifest = _manifest(bundle, entries, run_ready, is_derived)
        archive.writestr(_member(MANIFEST), json.dumps(manifest, ensure_ascii=False))
    return Frozen(bundle.bundle_id, path, manifest["digest"])


def freeze_in_memory(bundle: Bundle, *, run_ready: bool) -> Artefact:
    """What opening the frozen bundle would give, without the zip in between."""
    entries, contents = {}, {}
    for name, content, entry in _files(bundle):
        entries[name] = entry
        if is_read_by_runs(name):
            contents[name] = content
    manifest = _manifest(bundle, entries, run_ready) | {"files": entries}
    return Artefact(Manifest.model_validate(manifest), contents)


def _files(bundle: Bundle) -> Iterator[tuple[str, bytes, Entry]]:
    unpacked = 0
    for name, on_disk in bundle.files.items():
        if name.rpartition("/")[2].lower() in NEVER_FROZEN:
            continue
        document = bundle.documents.get(name)
        unpacked += document.size if document else Path(on_disk).stat().st_size
        if unpacked > limits.UNPACKED_BYTES:
            limit = f"{limits.UNPACKED_BYTES >> 30} GB"
            raise Refusal(f"{bundle.root} is past the limit of {limit} in an artefact")
        content = read_content(bundle, name)
        yield name, content, _entry(content, document)


def _member(name: str) -> ZipInfo:
    # Stored, not deflated: zlib builds differ in the bytes they write. The date is zip's first.
    member = ZipInfo(name)
    member.create_system = 3
    member.external_attr = 0o100644 << 16
    return member


def _entry(content: bytes, document: Document | None) -> Entry:
    sha256 = hashlib.sha256(content).hexdigest()
    if document is None:
        return Entry(sha256=sha256, size=len(content))
    fields = document.frontmatter
    verdict = fields.verdict and {
        key: value for key, value in fields.verdict._asdict().items() if value
    }
    return Entry(
        sha256=sha256,
        size=len(content),
        type=fields.type if document.is_concept else "",
        title=document.title,
        description=fields.description,
        body_line=document.body_line,
        dimension=fields.dimension,
        ref=fields.ref,
        trust=fields.trust,
        adjudication=fields.adjudication,
        status=fields.status,
        superseded_by=fields.superseded_by,
        stale_at=fields.stale_at,
        verdict=SeedVerdict.model_validate(verdict) if verdict else None,
    )


def _manifest(
    bundle: Bundle, entries: dict[str, Entry], run_ready: bool, is_derived: bool = False
) -> dict[str, Any]:
    unsealed = Manifest(
        digest="",
        checksum="",
        bundle_id=bundle.bundle_id,
        bundle_id_source=bundle.id_source,
        project_id=bundle.project_id,
        kind=bundle.kind,
        anchored=bundle.baseline is not None,
        run_ready=run_ready,
        baseline_derived=is_derived,
        reading_order=bundle.reading_order,
        files=entries,
    )
    # Without its defaults, a field added later leaves the digests of today's bundles as they are.
    manifest = {"format": unsealed.format} | unsealed.model_dump(mode="json", exclude_defaults=True)
    return manifest | seals(manifest)


def _is_artefact(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == ZIP_COMMENT
    except BadZipFile:
        return False
