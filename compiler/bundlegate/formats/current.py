"""Whether a concept is current. The validator, the context and exploration all ask here."""

from datetime import datetime

from bundlegate.formats.bundle import is_stale
from bundlegate.formats.manifest import ManifestFile
from bundlegate.formats.reasons import Reason


def why_withdrawn(concept: ManifestFile) -> Reason | None:
    """None unless its author has taken the concept back, whatever the date."""
    if concept.superseded_by:
        return Reason.of("superseded", successor=concept.superseded_by)
    if concept.status == "deprecated":
        return Reason.of("deprecated")
    if concept.status not in ("", "draft", "stable"):
        return Reason.of("status", status=concept.status)
    return None


def why_not_current(concept: ManifestFile, as_of: datetime | None) -> Reason | None:
    """None for a current concept. One that can go stale is not current on an unknown date."""
    if withdrawn := why_withdrawn(concept):
        return withdrawn
    if concept.stale_at is None:
        return None
    if as_of is None:
        return Reason.of("undated")
    return Reason.of("stale") if is_stale(concept.stale_at, as_of.timestamp()) else None


def not_current_mark(concept: ManifestFile, as_of: datetime | None) -> str:
    """What a model is told before it reads the concept. Empty if the concept is current."""
    why = why_not_current(concept, as_of)
    return f"NOT CURRENT: this concept {why}. Do not rely on its figures." if why else ""
