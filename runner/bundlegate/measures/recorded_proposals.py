"""Reads an outbox's proposals, and of each no more than a standing needs."""

import os
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from pydantic import ConfigDict, Field, ValidationError

from bundlegate.base.json_file import read_json
from bundlegate.base.record import Record
from bundlegate.formats.announcement import RunSource
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.formats.outbox import RUN_FORMAT, Mode, Outcome, ProposalRecord, RunConfig
from bundlegate.formats.proposal import Assessment, Judgement, Proposal
from bundlegate.formats.standing import Proposed
from bundlegate.formats.verdict import MeasureKey, ProposalSummary, Verdict
from bundlegate.measures.history import approaches_in
from bundlegate.measures.same_sum import priced_lines, sum_id

_OUTCOME, _PROPOSAL = "-outcome.json", "-proposal.json"


class _Part(Record):
    """Some keys of a record. Skipping the rest saves most of the time that reading takes."""

    model_config = ConfigDict(extra="ignore")
    format: Annotated[int, Field(le=RUN_FORMAT)] = RUN_FORMAT


class _Summary(_Part):
    subject: ProposalSummary


class _Mode(_Part):
    mode: Mode


class _Assessment(Assessment):
    model_config = ConfigDict(extra="ignore")


class _Assessed(_Summary):
    anchoring: str = ""
    judgement: _Assessment
    provenance: _Mode


class _Judged(_Part):
    judgement: Judgement


class _Proposal(_Part):
    proposal: Proposal


class _Announcement(_Part):
    mandate: Mandate | None = None
    source: RunSource | None = None


class _Ordered(_Part):
    announcement: _Announcement


class _Order(NamedTuple):
    approaches: dict[str, Approach]
    source: RunSource | None


P = TypeVar("P", bound=_Part)


def summaries_in(outbox: Path) -> dict[str, ProposalSummary]:
    """Read the summary in every outcome, by the file's path."""
    return {path: _read(path, _Summary, Outcome).subject for path in _outcomes_in(outbox)}


def proposals_in(outbox: Path, verdicts: Collection[Verdict]) -> list[Proposed]:
    """Read every proposal: with its assessment if it is a measure's latest, and else in summary.

    One of format 1 that has a verdict is read whole, to find what sum was answered.
    """
    answered = {(v.proposal.run_id, v.verdict_id) for v in verdicts if not v.proposal.sum_id}
    summaries, kept = {}, {}
    latest: dict[MeasureKey, tuple[str, _Assessed]] = {}
    for path in _outcomes_in(outbox):
        outcome = _read(path, _Assessed, Outcome)
        summary = summaries[path] = outcome.subject
        earlier = latest.get(summary.measure_key)
        if not earlier or earlier[1].subject.age <= summary.age:
            latest[summary.measure_key] = path, outcome
        if (summary.run_id, summary.verdict_id) in answered:
            kept[path] = outcome
    kept.update(latest.values())
    ordered = cache(partial(_order_of_run, outbox))
    return [
        _assessed(path, kept[path], ordered(summary.run_id)) if path in kept else Proposed(summary)
        for path, summary in summaries.items()
    ]


def _outcomes_in(outbox: Path) -> list[str]:
    names = sorted(os.listdir(outbox)) if outbox.is_dir() else ()
    return [f"{outbox}{os.sep}{n}" for n in names if n.endswith(_OUTCOME) and n[0] != "."]


def _order_of_run(outbox: Path, run_id: str) -> _Order:
    path = outbox / f"{run_id}-runconfig.json"
    if not path.exists():
        return _Order({}, None)
    announcement = _read(str(path), _Ordered, RunConfig).announcement
    return _Order(approaches_in(announcement.mandate), announcement.source)


def _assessed(path: str, outcome: _Assessed, order: _Order) -> Proposed:
    summary, read_whole = outcome.subject, partial(_read_whole, path)
    if not summary.sum_id:
        proposal, judgement = read_whole()
        # Format 1 recorded no doubts.
        found = str(sum_id(proposal, judgement, summary.claimed_saving_nok)._replace(doubts=""))
        lines = priced_lines(proposal, judgement)
        summary = summary.model_copy(update={"sum_id": found, "lines": lines})
    return Proposed(
        summary,
        outcome.judgement,
        read_whole,
        is_by_model=outcome.provenance.mode != "from-mandate",
        has_derived_baseline=outcome.anchoring == "derived",
        approach=order.approaches.get(summary.approach_id),
        source=order.source,
    )


def _read_whole(path: str) -> tuple[Proposal, Judgement]:
    proposal = _read(path.removesuffix(_OUTCOME) + _PROPOSAL, _Proposal, ProposalRecord).proposal
    return proposal, _read(path, _Judged, Outcome).judgement


def _read(path: str, part: type[P], whole: type[Record]) -> P:
    with open(path, "rb", buffering=0) as file:
        content = file.readall()
    try:
        return part.model_validate_json(content)
    except ValidationError:  # the slower reader says what is wrong, and accepts a byte order mark
        return part.model_validate_json(read_json(Path(path), whole).value.to_json())
