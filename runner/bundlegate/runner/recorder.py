"""Records each approach's answer as it comes, and settles the run however it ends."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bundlegate.formats.announcement import Announcement
from bundlegate.formats.mandate import Approach
from bundlegate.formats.outbox import (
    Evaluation,
    Outcome,
    ParseFailures,
    ProposalRecord,
    Provenance,
    Run,
    RunConfig,
    SettledApproach,
    Settlement,
    Stop,
    gravest_of,
)
from bundlegate.formats.proposal import Graded, Judgement, Proposal
from bundlegate.formats.reasons import Reason, because
from bundlegate.formats.standing import Proposed, Standing
from bundlegate.formats.verdict import EarlierVerdict, Expectation, ProposalSummary
from bundlegate.formats.work import (
    CheckerVerdict,
    ModelActivity,
    ParseFailure,
    TokenUsage,
    sum_by_role,
)
from bundlegate.measures.standing import standing_of
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.proposal_summary import summarise

KILLED = Reason.of("killed")


class Judged(NamedTuple):
    proposal: Proposal
    judgement: Judgement
    checker_verdict: CheckerVerdict | None = None
    checker_reason: str = ""


class NotEvaluated(NamedTuple):
    reason: Reason
    unfinished: bool = False
    stop: Stop | None = None


Answer = Judged | NotEvaluated


class RunRecorder:
    """One run's records. An approach's line says that it is unfinished until it is answered."""

    def __init__(self, job: Job, config: RunConfig, outbox: Outbox) -> None:
        self.job, self.config, self._outbox = job, config, outbox
        self.announcement = config.announcement
        self._lines = {
            a.id: _unanswered(a.id, NotEvaluated(KILLED, True)) for a in job.mandate.agenda
        }
        self._evaluations: dict[str, Evaluation] = {}
        self._failures: dict[str | None, Sequence[ParseFailure]] = {}
        self._resumptions: tuple[Announcement, ...] = ()
        self._stops: set[Stop | None] = set()

    def take_up(self, earlier: Run, announcement: Announcement) -> None:
        """Go on from an earlier sitting of the same run."""
        if progress := self._outbox.progress_of(earlier):
            self._lines |= {line.approach_id: line for line in progress.approaches}
            self._resumptions = progress.resumptions
        for evaluation in earlier.evaluations:
            self._enter(evaluation)
        self._failures[None] = earlier.parse_failures
        self._resumptions += (announcement,)
        self.announcement = announcement

    @property
    def unfinished(self) -> list[Approach]:
        return [a for a in self.job.mandate.agenda if self._lines[a.id].unfinished]

    @property
    def tokens_by_role(self) -> Mapping[str, TokenUsage]:
        evaluated = [outcome.tokens_by_role for _, outcome in self._evaluations.values()]
        others = [line.work.tokens_by_role for line in self._lines.values() if line.work]
        return sum_by_role(evaluated + others)

    def work_on(self, approach: Approach) -> ModelActivity:
        return self._lines[approach.id].work or ModelActivity()

    def open(self) -> None:
        """Marks the run as under way, before anything is spent."""
        self._outbox.write_progress(self._settlement())

    def note(self, approach_id: str, work: ModelActivity, failures: Sequence[ParseFailure]) -> None:
        """Keep what has been done so far, where it outlives a kill."""
        self._lines[approach_id] = _unanswered(approach_id, NotEvaluated(KILLED, True), work)
        self._outbox.write_work(self.config.run_id, self._lines[approach_id])
        if len(failures) > len(self._failures.get(approach_id, ())):
            self._failures[approach_id] = tuple(failures)
            self._outbox.write_parse_failures(
                ParseFailures(
                    run_id=self.config.run_id,
                    **self._common_fields(),
                    artefact_digest=self.config.artefact_digest,
                    failures=self._parse_failures(),
                )
            )

    def record(self, approach: Approach, answer: Answer) -> SettledApproach:
        work = self._lines[approach.id].work
        if isinstance(answer, Judged):
            evaluation = self._as_records(approach, answer, work or ModelActivity())
            self._outbox.write_evaluation(evaluation)
            self._enter(evaluation)
        else:
            self._lines[approach.id] = _unanswered(approach.id, answer, work)
            self._stops.add(answer.stop)
            if work:
                self._outbox.write_work(self.config.run_id, self._lines[approach.id])
        return self._lines[approach.id]

    def close(self) -> Run:
        settlement = self._settlement()
        self._outbox.write_settlement(settlement)
        evaluations = tuple(
            self._evaluations[name] for name in self._lines if name in self._evaluations
        )
        return Run(self.config, evaluations, settlement, self._parse_failures())

    def _enter(self, evaluation: Evaluation) -> None:
        proposal, outcome = evaluation.proposal.proposal, evaluation.outcome
        saving = proposal.claimed_saving_nok or outcome.saving
        recurs = outcome.judgement.recurs or proposal.recurs
        self._evaluations[outcome.approach_id] = evaluation
        self._lines[outcome.approach_id] = SettledApproach(
            approach_id=outcome.approach_id,
            status=outcome.outcome_type,
            **because(outcome.why),
            measure=proposal.measure,
            affected_codes=proposal.codes,
            **proposal.claim_fields() | {"claimed_saving_nok": saving, "recurs": recurs},
            doubts=outcome.doubts,
            above_ceiling=outcome.above_ceiling,
            evidence=outcome.evidence,
            verdict_id=outcome.verdict_id,
            expected_saving=outcome.expected_saving,
            expert_verdict=_deciding_verdict(self._standing(outcome.subject)),
        )

    def _standing(self, summary: ProposalSummary) -> Standing:
        return standing_of(Proposed(summary), self.job.project_history)

    def _common_fields(self) -> dict[str, Any]:
        """Give the fields that every record of the run repeats."""
        return {
            "anchored": self.job.anchored,
            "anchoring": self.config.anchoring,
            "reference_digests": self.config.reference_digests,
        }

    def _parse_failures(self) -> tuple[ParseFailure, ...]:
        return tuple(failure for failures in self._failures.values() for failure in failures)

    def _settlement(self) -> Settlement:
        return Settlement(
            run_id=self.config.run_id,
            project_id=self.job.project_id,
            **self._common_fields(),
            artefact_digest=self.config.artefact_digest,
            currency=self.job.currency,
            approaches=tuple(self._lines.values()),
            tokens_by_role=self.tokens_by_role,
            stopped=gravest_of(self._stops),
            resumptions=self._resumptions,
        )

    def _as_records(self, approach: Approach, answer: Judged, work: ModelActivity) -> Evaluation:
        job, config, plan = self.job, self.config, self.announcement.model
        proposal, judgement = answer.proposal, answer.judgement
        vetoed = answer.checker_verdict == "reject"
        summary = summarise(job, config, approach, proposal, judgement, vetoed)
        why = Reason.of("vetoed", objection=answer.checker_reason) if vetoed else judgement.why
        earlier = job.prior_verdicts[approach.id]
        return Evaluation(
            ProposalRecord(
                run_id=config.run_id,
                project_id=job.project_id,
                approach_id=approach.id,
                **self._common_fields(),
                artefact_digest=config.artefact_digest,
                proposal=proposal,
            ),
            Outcome(
                run_id=config.run_id,
                project_id=job.project_id,
                approach_id=approach.id,
                **self._common_fields(),
                outcome_type=summary.outcome_type,
                **because(why),
                **{name: getattr(judgement, name) for name in Graded.model_fields},
                evidence=summary.evidence,
                verdict_id=summary.verdict_id,
                subject=summary,
                expected_saving=_expectation(self._standing(summary)),
                earlier_verdicts=earlier,
                checker_verdict=answer.checker_verdict,
                token_usage=work.token_usage,
                judgement=judgement,
                provenance=Provenance(
                    mode=config.mode,
                    validator_decision=judgement.outcome_type,
                    anchored=job.anchored,
                    bundle_id=job.artefact.manifest.bundle_id,
                    artefact_digest=config.artefact_digest,
                    prior_verdicts=tuple(verdict.id for verdict in earlier),
                    external_calls=work.external_calls,
                    models=plan.models if plan else {},
                ),
                attempts=work.attempts,
                tokens_by_role=work.tokens_by_role,
                tool_calls=work.tool_calls,
            ),
        )


def _deciding_verdict(standing: Standing) -> EarlierVerdict | None:
    return next((answer.as_earlier_verdict() for answer in standing.deciding_answers), None)


def _expectation(standing: Standing) -> Expectation | None:
    """Record the expected saving as it is now, if a rate makes it differ from the claim."""
    expected, claim = standing.expected, standing.summary.claimed_saving_nok
    if not (expected and (expected.rate is not None or expected.is_capped)):
        return None
    return Expectation(
        expected_saving_nok=expected.amount,
        realization_rate=round(expected.amount / claim, 6)
        if expected.rate is None
        else expected.rate,
        rate_from=expected.source.as_earlier_verdict() if expected.source else None,
        measured_in=expected.result.name if expected.result else "",
    )


def _unanswered(
    approach_id: str, why: NotEvaluated, work: ModelActivity | None = None
) -> SettledApproach:
    return SettledApproach(
        approach_id=approach_id,
        status="not-evaluated",
        **because(why.reason),
        unfinished=why.unfinished,
        work=work,
    )
