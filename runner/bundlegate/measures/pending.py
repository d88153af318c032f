"""The proposals that wait for an expert."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from pydantic import ConfigDict, ValidationError

from bundlegate.base.json_file import read_json
from bundlegate.base.record import StoredRecord
from bundlegate.formats.outbox import RUN_FORMAT, Run
from bundlegate.formats.settings import Experts
from bundlegate.formats.verdict import Pending, ProposalSummary, ReviewQueue, Verdict
from bundlegate.measures.inbox import open_drafts, standing
from bundlegate.measures.routing import experts_for


class _Brief(StoredRecord):
    """An outcome without its attempts and traces, which take most of the time to read."""

    model_config = ConfigDict(extra="ignore")
    format: int = RUN_FORMAT
    subject: ProposalSummary


def subjects_in(outbox: Path) -> list[ProposalSummary]:
    """The proposal of every outcome in an outbox folder."""
    names = sorted(os.listdir(outbox)) if outbox.exists() else ()
    outcomes = (n for n in names if n.endswith("-outcome.json") and not n.startswith("."))
    return [_subject(os.path.join(outbox, name)) for name in outcomes]


def subjects_of(runs: Iterable[Run]) -> list[ProposalSummary]:
    return [outcome.subject for run in runs for _, outcome in run.evaluations]


def latest(subjects: Iterable[ProposalSummary]) -> dict[str, ProposalSummary]:
    """Each proposal by its id, as the last run that made it left it."""
    in_order = sorted(subjects, key=lambda subject: (subject.started_at, subject.run_id))
    return {subject.verdict_id: subject for subject in in_order}


def docket(
    subjects: Iterable[ProposalSummary], verdicts: Sequence[Verdict], experts: Experts
) -> ReviewQueue:
    """`verdicts` are an inbox's, oldest first."""
    answers, drafts, proposals = standing(verdicts), open_drafts(verdicts), latest(subjects)
    routed = cache(lambda codes: experts_for(codes, experts))
    waiting = (
        Pending(subject, routed(subject.affected_codes), verdict_id in drafts)
        for verdict_id, subject in proposals.items()
        if verdict_id not in answers and not subject.answered_in
    )
    answered = (answers[verdict_id] for verdict_id in proposals if verdict_id in answers)
    return ReviewQueue(tuple(waiting), tuple(answered), len(proposals))


def _subject(path: str) -> ProposalSummary:
    try:
        with open(path, "rb") as file:
            return _Brief.model_validate_json(file.read()).subject
    except ValidationError:
        return read_json(Path(path), _Brief).value.subject  # slower, but says what is wrong
