"""The results of an ingest, as terminal text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from bundlegate.base.phrases import pluralise
from bundlegate.formats.ingestion import IngestResult, IngestStatus, count_by_status
from bundlegate.report.terminal.text import Style, printable, styled

_STYLES: dict[IngestStatus, Style] = {
    "added": "green",
    "updated": "green",
    "moved": "green",
    "unchanged": "dim",
    "deprecated": "yellow",
    "left alone": "red",
    "skipped": "yellow",
}


def ingestion_text(results: Sequence[IngestResult]) -> Iterator[str]:
    for name, status, concepts, notes in results:
        became = f" -> {concepts[0]}" if concepts else ""
        if len(concepts) > 1:
            became += f" and {pluralise(len(concepts) - 1, 'more concept')}"
        yield styled(f"{status:<11}", _STYLES[status]) + printable(name + became)
        yield from (printable(f"{'':<13}{note}") for note in notes)
    yield f"Ingest of {count_by_status(results)}"


def ingestion_json(results: Sequence[IngestResult]) -> dict[str, Any]:
    return {"inputs": [result._asdict() for result in results]}
