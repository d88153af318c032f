"""Proposals built from the mandate's own figures, with no model."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import AffectedItem, CostLine
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach
from bundlegate.formats.outbox import Run
from bundlegate.formats.proposal import Proposal, ProposedItem
from bundlegate.formats.reasons import Reason
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.recorder import Judged, NotEvaluated, RunRecorder
from bundlegate.validator.judge import judge


class StatedRun(NamedTuple):
    """Started and finished as a `LiveRun` is, but it costs nothing and cannot fail."""

    recorder: RunRecorder

    @classmethod
    def start(cls, job: Job, outbox: Outbox, run_id: str | None, started_at: str) -> Self:
        config = outbox.start_run(run_id, job.announce(), "from-mandate", started_at)
        return cls(RunRecorder(job, config, outbox))

    def finish(self) -> Run:
        for approach in self.recorder.unfinished:
            self.recorder.record(approach, evaluate_stated(self.recorder.job, approach))
        return self.recorder.close()


def evaluate_stated(job: Job, approach: Approach) -> Judged | NotEvaluated:
    if approach.id == OWN_PROPOSAL:
        return NotEvaluated(Reason.of("needs-model"))
    codes, claim = approach.codes, approach.claimed_saving_nok or approach.calculation
    if not codes and claim is None:
        return NotEvaluated(Reason.of("nothing-stated"))
    if not codes or claim is None:
        key = "claimed_saving_nok" if codes else "affected_codes"
        return NotEvaluated(Reason.of("not-stated", key=key))
    lines = _known_lines(job)
    if unknown := [code for code in codes if code not in lines]:
        return NotEvaluated(Reason.of("no-prices", codes=join_names(unknown)))
    proposal = Proposal(
        measure=approach.label,
        rationale=approach.description,
        affected_items=tuple(
            ProposedItem(code=code, quantity=lines[code].quantity, unit_cost=lines[code].unit_cost)
            for code in codes
        ),
        **approach.claim_fields(),
    )
    return Judged(proposal, judge(proposal, job.validation_context, codes))


def _known_lines(job: Job) -> Mapping[str, CostLine | AffectedItem]:
    """An unanchored run has only the projected candidate's word for its lines."""
    baseline, candidate = job.artefact.baseline, job.artefact.candidate
    if baseline:
        return baseline.items
    return {item.code: item for item in candidate.affected_items} if candidate else {}
