"""`manifest.json`: all that a run needs to know of a bundle's files without parsing them."""

import hashlib
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from bundlegate.base.record import Figure, Record, StoredRecord
from bundlegate.base.visible_text import without_invisible_characters
from bundlegate.formats.bundle import Adjudication, Decision, Kind, Trust

FORMAT = 2  # adds `references`; an artefact without any is still written as format 1
MANIFEST = "manifest.json"
FILES_FOLDER = "bundle/"
ZIP_COMMENT = b"bundlegate artefact"

# Frontmatter that reaches a model.
_Visible = Annotated[str, AfterValidator(without_invisible_characters)]


class SeedVerdict(Record):
    """A verdict that is part of the bundle, as a concept, and not of the inbox."""

    decision: Decision
    realization_rate: Figure | None = None
    modelled_saving_nok: Figure | None = None
    expected_actual_saving_nok: Figure | None = None
    affected_codes: tuple[str, ...] = ()
    measure_type: str | None = None
    claimed_saving_nok: Figure | None = None
    provenance: _Visible = ""
    verdict_id: str | None = None  # of the proposal that it answered, if it was promoted


class ManifestFile(Record):
    """What the manifest records of one frozen file."""

    sha256: str
    size: int
    type: _Visible = ""  # only a concept has one
    title: _Visible = ""
    description: _Visible = ""
    body_line: int = 1
    dimension: str = ""
    ref: _Visible = ""
    trust: Trust = "unverified"
    adjudication: Adjudication = "unknown"
    status: _Visible = ""
    superseded_by: _Visible = ""
    stale_at: float | None = None  # in POSIX time
    verdict: SeedVerdict | None = None

    @property
    def is_verdict(self) -> bool:
        return self.type.casefold() == "verdict"


class Manifest(StoredRecord):
    format: int = FORMAT
    digest: str
    checksum: str
    bundle_id: str
    bundle_id_source: Literal["index", "folder"]
    project_id: str | None
    kind: Kind
    anchored: bool
    run_ready: bool
    baseline_derived: bool = False  # from the bundle's tables, for one run
    references: Mapping[str, str] = {}  # the id of each reference bundle, by its name
    reading_order: tuple[str, ...]
    files: Mapping[str, ManifestFile]


def manifest_hashes(manifest: Mapping[str, Any]) -> dict[str, str]:
    """Compute a manifest's digest and checksum.

    The digest identifies the content, so it leaves out what a folder name or a setting decides. The
    checksum covers those keys too.
    """
    content = ("files", "reading_order")
    digest = _hash({key: manifest.get(key) for key in content})
    rest = {key: manifest[key] for key in manifest.keys() - {*content, "checksum"}}
    return {"digest": digest, "checksum": _hash(rest | {"digest": digest})}


def _hash(data: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
