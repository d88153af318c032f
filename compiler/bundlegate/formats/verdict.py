"""An expert's verdict, the proposal that it answers, and what later runs make of it."""

import hashlib
import json
import re
from datetime import UTC
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AwareDatetime, StrictBool, StringConstraints, model_validator

from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.limits import HIGHEST_RATE, VERDICT_CHARACTERS
from bundlegate.base.phrases import format_number
from bundlegate.base.record import Figure, Number, Record, StoredRecord, to_cents
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.bundle import Decision
from bundlegate.formats.proposal import Evidence

Answer = Literal["approve", "adjust", "reject"]
DECISIONS: dict[Answer, Decision] = {
    "approve": "approved",
    "adjust": "approved_with_adjustment",
    "reject": "rejected",
}
NO_TYPE = "unspecified"  # completes the key of a promoted verdict whose proposal had no type

VerdictId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{16}$")]
Words = Annotated[str, StringConstraints(max_length=VERDICT_CHARACTERS)]


def parse_rate(typed: str) -> Decimal:
    """`0.81`, `0,81` and `81 %` are the same rate."""
    match = re.fullmatch(r"([0-9]{0,3}[.,]?[0-9]{1,6})\s*(%?)", typed.strip())
    if match and (number := Decimal(match[1].replace(",", "."))):
        digits, is_percent, may_be_share = match[1], bool(match[2]), number <= HIGHEST_RATE
        if may_be_share and is_percent:
            raise Refusal(
                f"'{typed}' could mean two rates. Write {format_number(number * 100)}% or"
                f" {format_number(number / 100)}, whichever you expect of the saving"
            )
        if may_be_share:
            return number
        if number / 100 <= HIGHEST_RATE:
            if not is_percent:
                raise Refusal(f"'{typed}' is not a rate. Did you mean {digits}%?")
            return number / 100
    raise Refusal(
        f"'{typed}' is not a rate. Give the share of the saving that you expect, such as 0,81 or"
        f" 81%: above zero, and at most {HIGHEST_RATE:.0%}"
    )


def realised(claim: Decimal, rate: Decimal) -> Decimal:
    return to_cents(claim * rate)


class ProposalSummary(Record):
    """A proposal in brief. A verdict holds a copy, so that it can be read without the outbox."""

    verdict_id: VerdictId
    run_id: str
    started_at: str
    project_id: str
    bundle_id: str
    approach_id: str
    outcome_type: Literal["validated", "rejected"]
    evidence: Evidence | None
    anchored: bool
    measure: str
    measure_type: str | None  # the mandate's, where it names one
    affected_codes: tuple[str, ...]
    claimed_saving_nok: Figure
    currency: str
    answered_in: str = ""  # the concept, if a promoted verdict on it stood in the bundle

    @property
    def amount(self) -> str:
        return f"{format_number(self.claimed_saving_nok)} {self.currency}"

    @property
    def status(self) -> str:
        words = (self.outcome_type.upper(), "" if self.anchored else UNANCHORED)
        return " ".join(filter(None, words)) + (f" ({self.evidence})" if self.evidence else "")


class Verdict(StoredRecord):
    """One file in the inbox. It is never changed: a later one supersedes it."""

    verdict_id: VerdictId
    decision: Decision
    realization_rate: Number | None = None
    reason: Words = ""
    by: Words = ""
    given_at: AwareDatetime
    origin: str = ""  # such as the address of a comment
    confirmed: StrictBool = True  # a model's draft counts for nothing until a person confirms it
    drafted_by: str = ""
    source_text: Words = ""  # the expert's own words, if a model drafted the verdict from them
    proposal: ProposalSummary

    @property
    def file_name(self) -> str:
        """Follows from what was said, by whom and when, so saying it twice makes one file."""
        rate, moment = self.realization_rate, self.given_at.astimezone(UTC)
        said = [self.decision, rate and format_number(rate), self.reason, self.confirmed]
        identity = json.dumps([*said, self.by, moment.isoformat(), self.origin])
        digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
        return f"{self.verdict_id}-{moment:%Y%m%dT%H%M%SZ}-{digest}.json"

    @property
    def expected_saving(self) -> Decimal | None:
        rate = self.realization_rate
        return rate and realised(self.proposal.claimed_saving_nok, rate)

    @property
    def summary(self) -> str:
        rate = self.realization_rate
        return self.decision.replace("_", " ") + (f", rate {format_number(rate)}" if rate else "")

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        rate = self.realization_rate
        if self.verdict_id != self.proposal.verdict_id:
            raise MisplacedError("verdict_id is not that of its proposal", "verdict_id")
        if rate is not None and not 0 < rate <= HIGHEST_RATE:
            reason = f"a rate is above 0 and at most {HIGHEST_RATE}, such as 0.81"
            raise MisplacedError(reason, "realization_rate")
        if self.decision == "approved_with_adjustment" and rate is None:
            raise MisplacedError("an adjustment needs a rate, such as 0,81", "decision")
        if self.decision == "rejected" and rate is not None:
            raise MisplacedError("a rejection takes no rate", "realization_rate")
        if self.decision == "rejected" and not self.reason.strip():
            raise MisplacedError("a rejection needs a reason", "reason")
        return self


class Precedent(Record):
    """An earlier verdict as a run uses it, whether from the bundle or from the inbox."""

    id: str  # its proposal's verdict id; for a concept that has none, the path
    decision: Decision
    description: str
    realization_rate: Figure | None = None
    expected_actual_saving_nok: Figure | None = None
    measure: str
    measure_type: str | None = None
    project_id: str
    by: str = ""
    path: str = ""  # in the bundle, if it stands there

    @property
    def whose(self) -> str:
        by = f" by {self.by}" if self.by else ""
        if self.path:
            return f"the verdict{by} in {self.path}"
        return f"verdict {self.id}{by} on {self.project_id}"


class Expectation(Record):
    """This claim, at the rate of an earlier verdict on the same type of measure."""

    expected_saving_nok: Figure
    realization_rate: Figure
    rate_from: Precedent

    def in_words(self, currency: str) -> str:
        return (
            f"{format_number(self.expected_saving_nok)} {currency} expected, at the rate"
            f" {format_number(self.realization_rate)} of {self.rate_from.whose}"
        )


class Pending(NamedTuple):
    subject: ProposalSummary
    experts: tuple[str, ...]  # empty if the settings route none of its codes
    has_draft: bool = False


class ReviewQueue(NamedTuple):
    """Every proposal once: those that wait, and the verdicts that stand on the others."""

    waiting: tuple[Pending, ...] = ()
    answered: tuple[Verdict, ...] = ()
    proposals: int = 0  # also those that only a concept in their bundle answers

    @property
    def summary(self) -> str:
        waiting, proposals = len(self.waiting), self.proposals
        noun = "proposal waits" if proposals == 1 else "proposals wait"
        return f"{waiting} of {proposals} {noun} for a verdict"
