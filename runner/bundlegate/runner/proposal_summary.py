"""What an expert is asked to judge."""

from decimal import Decimal

from bundlegate.formats.mandate import Approach
from bundlegate.formats.outbox import RunConfig
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.formats.verdict import ProposalSummary
from bundlegate.measures.same_sum import priced_lines, sum_id
from bundlegate.measures.verdict_id import verdict_id
from bundlegate.runner.job import Job


def summarise(
    job: Job,
    config: RunConfig,
    approach: Approach,
    proposal: Proposal,
    judgement: Judgement,
    vetoed: bool,
) -> ProposalSummary:
    saving = judgement.saving or Decimal(0)  # none, if its calculation failed
    identity = verdict_id(job.project_id, approach.id, proposal, saving, job.artefact.baseline)
    summary = ProposalSummary(
        verdict_id=identity,
        run_id=config.run_id,
        started_at=config.started_at,
        project_id=job.project_id,
        bundle_id=job.artefact.manifest.bundle_id,
        approach_id=approach.id,
        outcome_type="rejected" if vetoed else judgement.outcome_type,
        evidence=None if vetoed else judgement.evidence,
        anchored=job.anchored,
        measure=proposal.measure,
        # A model cannot borrow another type's rate by renaming the measure that it was given.
        measure_type=approach.measure_type or proposal.measure_type,
        affected_codes=judgement.counted_codes or proposal.codes or approach.codes,
        claimed_saving_nok=saving,
        currency=job.currency,
        sum_id=str(sum_id(proposal, judgement, saving)),
        above_ceiling=judgement.above_ceiling and not vetoed,
        lines=priced_lines(proposal, judgement),
    )
    approvals = job.project_history.answers_to(summary).approvals_of(summary)
    promoted = next((each.path for each in approvals if each.path), "")
    return summary.model_copy(update={"answered_in": promoted}) if promoted else summary
