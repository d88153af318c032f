"""Writes a bundle as an artefact whose bytes depend on its content alone."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile, ZipInfo

from bundlegate.base.writing import atomic_file, not_ours
from bundlegate.compiler.frozen_files import frozen_files
from bundlegate.compiler.load.bundle import read_content
from bundlegate.formats.bundle import Bundle, Document, VerdictFields, is_read_by_runs
from bundlegate.formats.manifest import (
    FILES_FOLDER,
    FORMAT,
    MANIFEST,
    ZIP_COMMENT,
    Manifest,
    ManifestFile,
    SeedVerdict,
    as_stored,
    manifest_hashes,
)
from bundlegate.formats.reports import Frozen, LintedBundle, LintedSet, LintReport

if TYPE_CHECKING:
    from bundlegate.formats.artefact import Artefact

SETS_FOLDER = "sets"


def freeze(
    bundle: Bundle, path: Path | None = None, *, run_ready: bool, is_derived: bool = False
) -> "Artefact":
    """Freeze a bundle into an artefact in memory. With a path, also write it there as a zip."""
    from bundlegate.formats.artefact import Artefact  # with pydantic, which `freeze_all` can spare

    contents: dict[str, bytes] = {}
    return Artefact(_freeze(bundle, path, run_ready, is_derived, contents), contents)


def with_references(
    artefact: "Artefact", bundle: Bundle, frozen: "dict[Path, Artefact] | None" = None
) -> "Artefact":
    """Freeze the bundle's reference bundles in memory, and attach them to its artefact.

    `frozen` keeps them by folder, for the next bundle that names them.
    """
    frozen = {} if frozen is None else frozen
    for each in bundle.references.values():
        if each.root not in frozen:
            frozen[each.root] = freeze(each, run_ready=False)
    return artefact.with_references({n: frozen[each.root] for n, each in bundle.references.items()})


def freeze_all(report: LintReport, folder: Path) -> tuple[Frozen, ...]:
    """Write every bundle's artefact, with one file's text in memory at a time."""
    frozen = []
    for linted in report.bundles:
        if path := claim_artefact(linted, folder):
            manifest = _freeze(linted.bundle, path, linted.run_ready)
            frozen.append(Frozen(manifest.bundle_id, path, manifest.digest))
    return tuple(frozen)


def _freeze(
    bundle: Bundle,
    path: Path | None,
    run_ready: bool,
    is_derived: bool = False,
    contents: dict[str, bytes] | None = None,
) -> Manifest:
    """Make the manifest, write any zip, and put the files that a run reads in any `contents`."""
    entries = {}
    with _archive(path) as archive:
        for name in frozen_files(bundle):
            content = read_content(bundle, name)
            entries[name] = manifest_entry(content, bundle.documents.get(name))
            if contents is not None and is_read_by_runs(name):
                contents[name] = content
            if archive:
                archive.writestr(_member(FILES_FOLDER + name), content)
        unhashed = _unhashed_manifest(bundle, entries, run_ready, is_derived)
        stored = as_stored(unhashed)
        stored |= manifest_hashes(stored)
        if archive:
            archive.writestr(_member(MANIFEST), json.dumps(stored, ensure_ascii=False))
    return unhashed._replace(digest=stored["digest"], checksum=stored["checksum"])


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
        stale_at=0.0 if fields.stale_after and fields.stale_at is None else fields.stale_at,
        verdict=fields.verdict and _seed_verdict(fields.verdict),
    ).with_visible_text()


def _seed_verdict(fields: VerdictFields) -> SeedVerdict:
    def number(written: str) -> Decimal | None:
        return Decimal(written) if written else None

    return SeedVerdict(
        decision=fields.decision,
        realization_rate=number(fields.realization_rate),
        modelled_saving_nok=number(fields.modelled_saving_nok),
        expected_actual_saving_nok=number(fields.expected_actual_saving_nok),
        affected_codes=fields.affected_codes,
        measure_type=fields.measure_type or None,
        claimed_saving_nok=number(fields.claimed_saving_nok),
        provenance=fields.provenance,
        verdict_id=fields.verdict_id or None,
    )


def _unhashed_manifest(
    bundle: Bundle, entries: dict[str, ManifestFile], run_ready: bool, is_derived: bool
) -> Manifest:
    found = {name: reference.bundle_id for name, reference in bundle.references.items()}
    references = {name: found.get(name, name) for name in bundle.named_references}
    return Manifest(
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


def is_our_zip(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == ZIP_COMMENT
    except BadZipFile:
        return False
