"""Writes a bundle as an artefact whose bytes depend on its content alone."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from bundlegate.base.writing import atomic_file, not_ours
from bundlegate.compiler.frozen_files import frozen_files
from bundlegate.compiler.load.bundle import read_content
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import Bundle, Document, is_read_by_runs
from bundlegate.formats.manifest import (
    FILES_FOLDER,
    FORMAT,
    MANIFEST,
    ZIP_COMMENT,
    Manifest,
    ManifestFile,
    SeedVerdict,
    manifest_hashes,
)
from bundlegate.formats.reports import Frozen, LintedBundle, LintedSet, LintReport

SETS_FOLDER = "sets"


def freeze(
    bundle: Bundle,
    path: Path | None = None,
    *,
    run_ready: bool,
    is_derived: bool = False,
    keeps_text: bool = True,
) -> Artefact:
    """Freeze a bundle into an artefact in memory. With a path, also write it there as a zip."""
    entries, contents = {}, {}
    with _archive(path) as archive:
        for name in frozen_files(bundle):
            content = read_content(bundle, name)
            entries[name] = manifest_entry(content, bundle.documents.get(name))
            if keeps_text and is_read_by_runs(name):
                contents[name] = content
            if archive:
                archive.writestr(_member(FILES_FOLDER + name), content)
        manifest, stored = _manifest(bundle, entries, run_ready, is_derived)
        if archive:
            archive.writestr(_member(MANIFEST), json.dumps(stored, ensure_ascii=False))
    return Artefact(manifest, contents)


def with_references(artefact: Artefact, bundle: Bundle) -> Artefact:
    """Freeze the bundle's reference bundles in memory, and attach them to its artefact."""
    frozen = {name: freeze(each, run_ready=False) for name, each in bundle.references.items()}
    return replace(artefact, references=frozen)


def freeze_all(report: LintReport, folder: Path) -> tuple[Frozen, ...]:
    """Writes every bundle's artefact, and holds one file's text at a time."""
    frozen = []
    for linted in report.bundles:
        if path := claim_artefact(linted, folder):
            artefact = freeze(linted.bundle, path, run_ready=linted.run_ready, keeps_text=False)
            frozen.append(Frozen(linted.bundle.bundle_id, path, artefact.manifest.digest))
    return tuple(frozen)


def claim_artefact(linted: LintedBundle | LintedSet, folder: Path) -> Path | None:
    """The path to write a bundle's or set's artefact to. If it gets none, remove any old one."""
    if isinstance(linted, LintedSet):
        path = folder / SETS_FOLDER / f"{linted.context_set.name}.zip"
        gets_one = linted.run_ready and linted.context_set.has_own_numbers
    else:
        path, gets_one = folder / f"{linted.bundle.bundle_id}.zip", not linted.errors
    if path.exists() and not is_our_zip(path):
        raise not_ours(path)
    if gets_one:
        return path
    path.unlink(missing_ok=True)
    return None


@contextmanager
def _archive(path: Path | None) -> Iterator[ZipFile | None]:
    if path is None:
        yield None
        return
    with atomic_file(path) as file, ZipFile(file, "w") as archive:
        archive.comment = ZIP_COMMENT
        yield archive


def _member(name: str) -> ZipInfo:
    # Stored, not deflated: zlib builds differ in the bytes they write. The date is zip's first.
    member = ZipInfo(name)
    member.create_system = 3
    member.external_attr = 0o100644 << 16
    return member


def manifest_entry(content: bytes, document: Document | None) -> ManifestFile:
    sha256 = hashlib.sha256(content).hexdigest()
    if document is None:
        return ManifestFile(sha256=sha256, size=len(content))
    fields = document.frontmatter
    verdict = fields.verdict and {
        key: value for key, value in fields.verdict._asdict().items() if value
    }
    return ManifestFile(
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
        # A date that cannot be read counts as passed.
        stale_at=0 if fields.stale_after and fields.stale_at is None else fields.stale_at,
        verdict=SeedVerdict.model_validate(verdict) if verdict else None,
    )


def _manifest(
    bundle: Bundle, entries: dict[str, ManifestFile], run_ready: bool, is_derived: bool
) -> tuple[Manifest, dict[str, Any]]:
    """Build the manifest with its hashes, both as a record and as the JSON to store."""
    found = {name: reference.bundle_id for name, reference in bundle.references.items()}
    references = {name: found.get(name, name) for name in bundle.named_references}
    unhashed = Manifest(
        format=FORMAT if references else 1,
        digest="",
        checksum="",
        bundle_id=bundle.bundle_id,
        bundle_id_source=bundle.id_source,
        project_id=bundle.project_id,
        kind=bundle.kind,
        anchored=bundle.baseline is not None,
        run_ready=run_ready,
        baseline_derived=is_derived,
        references=references,
        reading_order=bundle.reading_order,
        files=entries,
    )
    # Without its defaults, a field added later leaves the digests of today's bundles as they are.
    stored = {"format": unhashed.format} | unhashed.model_dump(mode="json", exclude_defaults=True)
    hashes = manifest_hashes(stored)
    return unhashed.model_copy(update=hashes), stored | hashes


def is_our_zip(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == ZIP_COMMENT
    except BadZipFile:
        return False
