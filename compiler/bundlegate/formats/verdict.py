"""An expert's verdict, the proposal that it answers, and what later runs make of it."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AwareDatetime, StrictBool, StringConstraints, model_validator

from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.limits import HIGHEST_RATE, VERDICT_CHARACTERS
from bundlegate.base.phrases import format_money, format_number
from bundlegate.base.record import Figure, Number, Record, StoredRecord, to_cents
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.bundle import Decision
from bundlegate.formats.claim import Recurs
from bundlegate.formats.mandate import OWN_PROPOSAL
from bundlegate.formats.proposal import Evidence

Choice = Literal["approve", "adjust", "reject"]
DECISIONS: dict[Choice, Decision] = {
    "approve": "approved",
    "adjust": "approved_with_adjustment",
    "reject": "rejected",
}
NO_TYPE = "unspecified"  # completes the key of a promoted verdict whose proposal had no type

MeasureKey = tuple[str, str]  # the project's id and the measure's
VerdictId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{16}$")]
Words = Annotated[str, StringConstraints(max_length=VERDICT_CHARACTERS)]


def parse_rate(typed: str) -> Decimal:
    """Read a typed rate. `0.81`, `0,81` and `81 %` are the same one."""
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


def type_key(measure_type: str | None) -> str:
    """Spell a measure type for comparing. An unknown type is empty."""
    if measure_type is None or measure_type == NO_TYPE:
        return ""
    return "-".join(measure_type.casefold().replace("_", " ").replace("-", " ").split())


def measure_id(approach_id: str, measure_type: str | None, codes: Iterable[str]) -> str:
    """Name a measure in its project. The system's own are one for each type and set of codes."""
    if approach_id != OWN_PROPOSAL:
        return approach_id
    return f"{OWN_PROPOSAL}:{type_key(measure_type)}:{','.join(sorted(codes))}"


def answer_name(verdict_id: str, given_at: datetime) -> str:
    """Name an answer, for a later one to replace. verdict.js makes the same name."""
    moment = given_at.astimezone(UTC).isoformat(timespec="microseconds")
    return f"{verdict_id}@{moment.removesuffix('+00:00')}Z"


class PricedLine(Record):
    """A cost line as it stood when a measure was proposed."""

    code: str
    quantity: Figure
    unit: str | None = None
    unit_cost: Figure


class SumId(NamedTuple):
    """The hashes of what an approval holds for, written as `saving~doubts+terms`."""

    saving: str  # the amount, the calculation and the cost lines
    doubts: str  # empty in the ids of earlier versions
    terms: str  # empty if there is no investment, lifetime or such

    @classmethod
    def read(cls, text: str) -> Self:
        first, _, terms = text.partition("+")
        saving, _, doubts = first.partition("~")
        return cls(saving, doubts, terms)

    def __str__(self) -> str:
        doubts, terms = self.doubts and f"~{self.doubts}", self.terms and f"+{self.terms}"
        return self.saving + doubts + terms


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
    claimed_saving_nok: Figure  # zero if it was rejected before it had an amount
    currency: str
    answered_in: str = ""  # the concept, if a promoted verdict on it stood in the bundle
    sum_id: str = ""  # what an approval holds for; format 1 has none
    above_ceiling: bool = False
    lines: tuple[PricedLine, ...] = ()  # so that a result can be valued after prices have changed

    @property
    def measure_id(self) -> str:
        return measure_id(self.approach_id, self.measure_type, self.affected_codes)

    @property
    def measure_key(self) -> MeasureKey:
        return self.project_id, self.measure_id

    @property
    def has_failed(self) -> bool:
        """Whether it was rejected for something that no expert's approval can put right."""
        return self.outcome_type == "rejected" and not self.above_ceiling

    @property
    def terms_id(self) -> str:
        """The part of `sum_id` that the verdict id leaves out: investment, lifetime and such."""
        return SumId.read(self.sum_id).terms

    @property
    def age(self) -> tuple[str, str, str]:
        """Sorts proposals, the oldest first."""
        return self.started_at, self.run_id, self.verdict_id

    def amount(self, recurs: Recurs | None) -> str:
        """Word the claim. A summary does not hold its period, so the caller gives that."""
        if not self.claimed_saving_nok:
            return "no amount"
        return format_money(self.claimed_saving_nok, self.currency, recurs)

    @property
    def status(self) -> str:
        words = (self.outcome_type.upper(), "" if self.anchored else UNANCHORED)
        return " ".join(filter(None, words)) + (f" ({self.evidence})" if self.evidence else "")


class Verdict(StoredRecord):
    """One file in the inbox. It is never changed: a later one replaces it."""

    format: int = 2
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
    replaces: tuple[str, ...] = ()  # names: the author's earlier answers, and what it overrules
    overrule: StrictBool = False  # it lifts other people's rejections among those
    proposal: ProposalSummary

    @property
    def name(self) -> str:
        return answer_name(self.verdict_id, self.given_at)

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
        if self.overrule and self.decision == "rejected":
            raise MisplacedError("only an approval or an adjustment can overrule", "overrule")
        if self.overrule and not self.reason.strip():
            raise MisplacedError("overruling a rejection needs a reason", "reason")
        if not 1 < self.given_at.year < 9999:  # in another zone, it would leave the calendar
            raise MisplacedError("given_at is not a date that a clock shows", "given_at")
        return self


class EarlierVerdict(Record):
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
    """The saving that was expected when a run was recorded, where there was a rate."""

    expected_saving_nok: Figure
    realization_rate: Figure
    rate_from: EarlierVerdict | None = None  # None if the rate was measured
    measured_in: str = ""  # the name of that result
