"""What became of each input of an ingest."""

from collections.abc import Iterator, Sequence
from typing import Any

from bundlegate.base.phrases import pluralise
from bundlegate.formats.ingestion import Outcome, Status, tally
from bundlegate.report.terminal.text import Style, printable, styled

_STYLES: dict[Status, Style] = {
    "added": "green",
    "updated": "green",
    "unchanged": "dim",
    "left alone": "yellow",
    "skipped": "yellow",
}


def ingestion_text(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for name, status, concepts, notes in outcomes:
        became = f" -> {concepts[0]}" if concepts else ""
        if len(concepts) > 1:
            became += f" and {pluralise(len(concepts) - 1, 'more concept')}"
        yield styled(f"{status:<11}", _STYLES[status]) + printable(name + became)
        yield from (printable(f"{'':<13}{note}") for note in notes)
    yield f"Ingest of {tally(outcomes)}"


def ingestion_json(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {"inputs": [outcome._asdict() for outcome in outcomes]}
