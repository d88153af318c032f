"""What became of each input of an ingest."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bundlegate.base.phrases import pluralise

Status = Literal["added", "updated", "unchanged", "left alone", "skipped"]


class Outcome(NamedTuple):
    input: str
    status: Status
    concepts: Sequence[str] = ()
    notes: Sequence[str] = ()


def tally(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.items())
    return f"{pluralise(len(outcomes), 'input')}: {statuses}"
