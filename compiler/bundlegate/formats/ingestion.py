"""What became of each input of an ingest."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bundlegate.base.phrases import pluralise

IngestStatus = Literal[
    "added", "updated", "moved", "unchanged", "deprecated", "left alone", "skipped"
]


class IngestResult(NamedTuple):
    input: str
    status: IngestStatus
    concepts: Sequence[str] = ()
    notes: Sequence[str] = ()


class IngestReport(NamedTuple):
    inputs: Sequence[IngestResult]
    changed: Sequence[str]  # the files that were written or removed, from the bundle's root


def has_conflicts(results: Sequence[IngestResult]) -> bool:
    """Whether a source could not be written, because a person's work was in the way."""
    return any(result.status == "left alone" for result in results)


def count_by_status(results: Sequence[IngestResult]) -> str:
    counts = Counter(result.status for result in results)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.items())
    return f"{pluralise(len(results), 'input')}: {statuses}"
