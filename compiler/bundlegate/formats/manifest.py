"""`manifest.json`: all that a run needs to know of a bundle's files without parsing them.

These records are named tuples, so that an artefact can be written without importing pydantic.
"""

import hashlib
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from bundlegate.base.numerals import as_json_number
from bundlegate.base.visible_text import without_invisible_characters
from bundlegate.formats.bundle import Adjudication, Decision, Kind, Trust

FORMAT = 2  # adds `references`; an artefact without any is still written as format 1
MANIFEST = "manifest.json"
FILES_FOLDER = "bundle/"
ZIP_COMMENT = b"bundlegate artefact"


class SeedVerdict(NamedTuple):
    """A verdict that is part of the bundle, as a concept, and not of the inbox."""

    decision: Decision
    realization_rate: Decimal | None = None
    modelled_saving_nok: Decimal | None = None
    expected_actual_saving_nok: Decimal | None = None
    affected_codes: tuple[str, ...] = ()
    measure_type: str | None = None
    claimed_saving_nok: Decimal | None = None
    provenance: str = ""
    verdict_id: str | None = None  # of the proposal that it answered, if it was promoted


class ManifestFile(NamedTuple):
    """What the manifest records of one frozen file."""

    sha256: str
    size: int
    type: str = ""  # only a concept has one
    title: str = ""
    description: str = ""
    body_line: int = 1
    dimension: str = ""
    ref: str = ""
    trust: Trust = "unverified"
    adjudication: Adjudication = "unknown"
    status: str = ""
    superseded_by: str = ""
    stale_at: float | None = None  # in POSIX time
    verdict: SeedVerdict | None = None

    @property
    def is_verdict(self) -> bool:
        return self.type.casefold() == "verdict"

    def with_visible_text(self) -> "ManifestFile":
        """Drop the invisible characters from the frontmatter that reaches a model."""
        visible = without_invisible_characters
        verdict = self.verdict
        return self._replace(
            type=visible(self.type),
            title=visible(self.title),
            description=visible(self.description),
            ref=visible(self.ref),
            status=visible(self.status),
            superseded_by=visible(self.superseded_by),
            verdict=verdict and verdict._replace(provenance=visible(verdict.provenance)),
        )


class Manifest(NamedTuple):
    format: int
    digest: str
    checksum: str
    bundle_id: str
    bundle_id_source: Literal["index", "folder"]
    project_id: str | None
    kind: Kind
    anchored: bool
    run_ready: bool
    reading_order: tuple[str, ...]
    files: Mapping[str, ManifestFile]
    baseline_derived: bool = False  # from the bundle's tables, for one run
    references: Mapping[str, str] = {}  # the id of each reference bundle, by its name


def as_stored(record: Manifest | ManifestFile | SeedVerdict) -> dict[str, Any]:
    """Turn a record into JSON values.

    Defaults are left out, so that a field added later leaves today's digests as they are.
    """
    defaults = record._field_defaults
    return {
        name: value if type(value) is str else _stored_value(value)
        for name, value in zip(record._fields, record, strict=True)
        if name not in defaults or value != defaults[name]
    }


def _stored_value(value: object) -> object:
    if isinstance(value, ManifestFile | SeedVerdict):
        return as_stored(value)
    if isinstance(value, dict):
        return {key: _stored_value(each) for key, each in value.items()}
    return as_json_number(value) if isinstance(value, Decimal) else value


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
