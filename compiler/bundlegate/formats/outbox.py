"""The records that a run leaves in the outbox."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from pydantic import Field

from bundlegate.base.phrases import format_money, pluralise
from bundlegate.base.record import Record, StoredRecord
from bundlegate.formats.announcement import UNANCHORED, Announcement
from bundlegate.formats.claim import Claim
from bundlegate.formats.proposal import Evidence, Graded, Judgement, Proposal
from bundlegate.formats.reasons import Explained, Reason
from bundlegate.formats.verdict import EarlierVerdict, Expectation, ProposalSummary
from bundlegate.formats.work import (
    Attempt,
    CheckerVerdict,
    ExternalCall,
    ModelActivity,
    ParseFailure,
    TokenUsage,
    ToolCall,
)

if TYPE_CHECKING:
    from bundlegate.formats.score import Score

RUN_FORMAT = 2  # of every record that holds a mandate, a proposal or a settlement

Mode = Literal["from-mandate", "scripted", "live"]
Status = Literal["validated", "rejected", "not-evaluated"]
Stop = Literal["interrupted", "service", "budget", "script"]  # the gravest first


def gravest_of(stops: Container[Stop | None]) -> Stop | None:
    """Pick the stop to report when several things cut a run short."""
    return next((stop for stop in get_args(Stop) if stop in stops), None)


class RunRecord(StoredRecord):
    format: int = RUN_FORMAT
    anchored: bool
    # In a word, for whoever reads or searches the file; "derived" if the baseline was.
    anchoring: str = Field(default_factory=lambda r: "anchored" if r["anchored"] else UNANCHORED)
    reference_digests: Mapping[str, str] = {}  # of the reference bundles that it read, by name


class RunConfig(RunRecord):
    """`<run>-runconfig.json`, written before anything else happens."""

    run_id: str
    started_at: str  # RFC 3339, in UTC
    mode: Mode
    artefact_digest: str
    announcement: Announcement


class ProposalRecord(RunRecord):
    """`<run>-<approach>-proposal.json`"""

    run_id: str
    project_id: str
    approach_id: str
    artefact_digest: str
    proposal: Proposal


class Provenance(Record):
    mode: Mode
    validator_decision: Literal["validated", "rejected"]
    anchored: bool
    bundle_id: str
    artefact_digest: str
    prior_verdicts: tuple[str, ...] = ()
    external_calls: tuple[ExternalCall, ...] = ()  # an empty list states that there were none
    models: Mapping[str, str] = {}  # by role


class Outcome(Graded, Explained, RunRecord):
    """`<run>-<approach>-outcome.json`"""

    run_id: str
    project_id: str
    approach_id: str
    outcome_type: Literal["validated", "rejected"]
    evidence: Evidence | None
    verdict_id: str
    subject: ProposalSummary
    expected_saving: Expectation | None = None
    earlier_verdicts: tuple[EarlierVerdict, ...] = ()  # those that bear on the approach, best first
    checker_verdict: CheckerVerdict | None = None  # None if no checker was asked
    token_usage: TokenUsage = TokenUsage()
    judgement: Judgement  # the validator's own; a checker's no makes the outcome `rejected`
    provenance: Provenance
    attempts: tuple[Attempt, ...] = ()  # every round; the last is this outcome
    tokens_by_role: Mapping[str, TokenUsage] = {}
    tool_calls: tuple[ToolCall, ...] = ()


class ParseFailures(RunRecord):
    """`<run>-parse-failures.json`, written if and only if a reply did not parse."""

    run_id: str
    artefact_digest: str
    failures: tuple[ParseFailure, ...]


class _Line(Record):
    approach_id: str
    status: Status
    measure: str = ""
    affected_codes: tuple[str, ...] = ()


class SettledApproach(Claim, Explained, _Line):
    """`claimed_saving_nok` is the saving here: the claim if one was given, else its sum."""

    doubts: tuple[Reason, ...] = ()
    above_ceiling: bool = False
    evidence: Evidence | None = None
    verdict_id: str | None = None
    expected_saving: Expectation | None = None
    expert_verdict: EarlierVerdict | None = (
        None  # if the same proposal was answered before this run
    )
    unfinished: bool = False  # cut short, so `--resume` takes it up
    work: ModelActivity | None = None  # only where there is no outcome to hold it

    @property
    def codes(self) -> tuple[str, ...]:
        return self.affected_codes


class Settlement(RunRecord):
    """`<run>-settlement.json`: exactly one line for each approach, as the run left it."""

    run_id: str
    project_id: str
    artefact_digest: str
    currency: str
    approaches: tuple[SettledApproach, ...]
    tokens_by_role: Mapping[str, TokenUsage] = {}  # of the whole run, resumptions included
    stopped: Stop | None = None  # what cut the run short
    resumptions: tuple[Announcement, ...] = ()  # what was announced each time it was taken up

    @property
    def token_usage(self) -> TokenUsage:
        return TokenUsage.sum_of(self.tokens_by_role.values())

    @property
    def validated(self) -> list[SettledApproach]:
        return [line for line in self.approaches if line.status == "validated"]

    def status_of(self, line: SettledApproach) -> str:
        status = line.status.upper().replace("-", " ")
        return status if self.anchored else f"{status} {UNANCHORED}"

    def amount_of(self, line: SettledApproach) -> str:
        amount = line.claimed_saving_nok
        return "" if amount is None else format_money(amount, self.currency, line.recurs)

    def detail_of(self, line: SettledApproach) -> str:
        if line.status != "validated":
            why = line.why.in_words
            return f"({line.evidence}) {why}" if line.above_ceiling else why
        return f"{self.amount_of(line)}  {line.measure} ({line.evidence})"

    def notes_on(self, line: SettledApproach) -> list[str]:
        """List the validator's doubts about a line."""
        return [f"doubt: {doubt.in_words}" for doubt in line.doubts if line.evidence]

    @property
    def summary(self) -> str:
        out_of = pluralise(len(self.approaches), "approach", "approaches")
        summary = f"Validated: {len(self.validated)} of {out_of}"
        return summary if self.anchored else f"{summary} — {UNANCHORED}"


class Evaluation(NamedTuple):
    proposal: ProposalRecord
    outcome: Outcome


class Run(NamedTuple):
    """Every record of one run. The settlement is missing if the run was killed or still goes on."""

    config: RunConfig
    evaluations: tuple[Evaluation, ...]
    settlement: Settlement | None
    parse_failures: tuple[ParseFailure, ...] = ()
    score: "Score | None" = None
