"""The records that a run leaves in the outbox."""

from typing import Literal, NamedTuple

from bundlegate.formats.announcement import UNANCHORED, Announcement
from bundlegate.formats.phrases import counted
from bundlegate.formats.proposal import Evidence, Judgement, Proposal
from bundlegate.formats.record import Figure, Record, StoredRecord, plain

Mode = Literal["from-mandate", "scripted", "live"]
Status = Literal["validated", "rejected", "not-evaluated"]


class RunConfig(StoredRecord):
    """`<run>-runconfig.json`, written before anything else happens."""

    run_id: str
    started_at: str  # RFC 3339, in UTC
    mode: Mode
    anchored: bool
    artefact_digest: str
    announcement: Announcement


class ProposalRecord(StoredRecord):
    """`<run>-<approach>-proposal.json`"""

    run_id: str
    project_id: str
    approach_id: str
    anchored: bool
    artefact_digest: str
    proposal: Proposal


class TokenUsage(Record):
    input_tokens: int = 0
    output_tokens: int = 0


class Provenance(Record):
    mode: Mode
    validator_decision: Literal["validated", "rejected"]
    anchored: bool
    bundle_id: str
    artefact_digest: str
    prior_verdicts: tuple[str, ...] = ()
    external_calls: tuple[()] = ()  # an empty list states that there were none


class Outcome(StoredRecord):
    """`<run>-<approach>-outcome.json`"""

    run_id: str
    project_id: str
    approach_id: str
    outcome_type: Literal["validated", "rejected"]
    reason: str
    evidence: Evidence | None
    verdict_id: str
    checker_verdict: Literal["approve", "reject"] | None = None  # None if no checker was asked
    token_usage: TokenUsage = TokenUsage()
    judgement: Judgement
    provenance: Provenance


class SettledApproach(Record):
    approach_id: str
    status: Status
    reason: str
    measure: str = ""
    claimed_saving_nok: Figure | None = None
    evidence: Evidence | None = None
    verdict_id: str | None = None


class Settlement(StoredRecord):
    """`<run>-settlement.json`: exactly one line for each approach.

    Approaches are alternatives on the same cost lines, so there is a best one and never a sum.
    """

    run_id: str
    project_id: str
    anchored: bool
    artefact_digest: str
    currency: str
    approaches: tuple[SettledApproach, ...]

    @property
    def validated(self) -> list[SettledApproach]:
        return [line for line in self.approaches if line.status == "validated"]

    @property
    def best(self) -> SettledApproach | None:
        return max(self.validated, key=lambda line: line.claimed_saving_nok or 0, default=None)

    def status_of(self, line: SettledApproach) -> str:
        status = line.status.upper().replace("-", " ")
        return status if self.anchored else f"{status} {UNANCHORED}"

    def amount_of(self, line: SettledApproach) -> str:
        amount = line.claimed_saving_nok
        return "" if amount is None else f"{plain(amount)} {self.currency}"

    def detail_of(self, line: SettledApproach) -> str:
        if line.status != "validated":
            return line.reason
        return f"{self.amount_of(line)}  {line.measure} ({line.evidence})"

    @property
    def summary(self) -> str:
        out_of = counted(len(self.approaches), "approach", "approaches")
        summary = f"Validated: {len(self.validated)} of {out_of}"
        if self.best:
            summary += f" — best {self.amount_of(self.best)} (the outcome this run carries)"
        return summary if self.anchored else f"{summary} — {UNANCHORED}"


class Evaluation(NamedTuple):
    proposal: ProposalRecord
    outcome: Outcome


class Run(NamedTuple):
    """Every record of one run. The settlement is missing if the run was killed or still goes on."""

    config: RunConfig
    evaluations: tuple[Evaluation, ...]
    settlement: Settlement | None
