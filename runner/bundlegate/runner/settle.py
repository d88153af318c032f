"""Takes a job through its approaches, recording each answer as it comes."""

from collections.abc import Callable
from typing import NamedTuple

from bundlegate.formats.mandate import Approach
from bundlegate.formats.outbox import (
    Evaluation,
    Outcome,
    ProposalRecord,
    Provenance,
    Run,
    RunConfig,
    SettledApproach,
    Settlement,
)
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.verdict_id import verdict_id


class Judged(NamedTuple):
    proposal: Proposal
    judgement: Judgement


class NotEvaluated(NamedTuple):
    reason: str


Evaluator = Callable[[Job, Approach], Judged | NotEvaluated]


def settle(job: Job, config: RunConfig, evaluate: Evaluator, outbox: Outbox) -> Run:
    evaluations, lines = [], []
    for approach in job.mandate.agenda:
        answer = evaluate(job, approach)
        if isinstance(answer, NotEvaluated):
            reason = answer.reason
            lines.append(
                SettledApproach(approach_id=approach.id, status="not-evaluated", reason=reason)
            )
            continue
        evaluation = _as_records(job, config, approach, answer)
        outbox.write_evaluation(evaluation)
        evaluations.append(evaluation)
        lines.append(_as_line(evaluation))
    settlement = Settlement(
        run_id=config.run_id,
        project_id=job.project_id,
        anchored=job.anchored,
        artefact_digest=config.artefact_digest,
        currency=job.currency,
        approaches=tuple(lines),
    )
    outbox.write_settlement(settlement)
    return Run(config, tuple(evaluations), settlement)


def _as_records(job: Job, config: RunConfig, approach: Approach, answer: Judged) -> Evaluation:
    proposal, judgement = answer.proposal, answer.judgement
    return Evaluation(
        ProposalRecord(
            run_id=config.run_id,
            project_id=job.project_id,
            approach_id=approach.id,
            anchored=job.anchored,
            artefact_digest=config.artefact_digest,
            proposal=proposal,
        ),
        Outcome(
            run_id=config.run_id,
            project_id=job.project_id,
            approach_id=approach.id,
            anchored=job.anchored,
            outcome_type=judgement.outcome_type,
            reason=judgement.reason,
            evidence=judgement.evidence,
            verdict_id=verdict_id(job.project_id, approach.id, proposal, job.artefact.baseline),
            judgement=judgement,
            provenance=Provenance(
                mode=config.mode,
                validator_decision=judgement.outcome_type,
                anchored=job.anchored,
                bundle_id=job.artefact.manifest.bundle_id,
                artefact_digest=config.artefact_digest,
            ),
        ),
    )


def _as_line(evaluation: Evaluation) -> SettledApproach:
    proposal, outcome = evaluation.proposal.proposal, evaluation.outcome
    return SettledApproach(
        approach_id=outcome.approach_id,
        status=outcome.outcome_type,
        reason=outcome.reason,
        measure=proposal.measure,
        claimed_saving_nok=proposal.claimed_saving_nok,
        evidence=outcome.evidence,
        verdict_id=outcome.verdict_id,
    )
