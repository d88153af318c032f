"""Where each measure stands. The terminal, the JSON, the comments and the site all show this."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple, Self

from bundlegate.formats.announcement import RunSource
from bundlegate.formats.bundle import Decision
from bundlegate.formats.claim import Recurs
from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import Assessment, Economics, Judgement, Proposal
from bundlegate.formats.reasons import Reason
from bundlegate.formats.result import MeasuredResult
from bundlegate.formats.verdict import EarlierVerdict, MeasureKey, ProposalSummary, Verdict

# The first that applies wins.
State = Literal["measured", "disputed", "rejected", "outdated", "failed", "approved", "waiting"]
Basis = Literal["measured", "expert", "borrowed", "unreviewed"]
# Why a waiting measure counts in no total until an expert approves it.
Held = Literal["above_ceiling", "off_line"]
_OFF_LINE_DOUBTS = ("other-price", "assumed-price", "more-than-line")

UNDATED = datetime.min.replace(tzinfo=UTC)


class Proposed(NamedTuple):
    """A proposal as a run made it. One that only a verdict tells of has just its summary."""

    summary: ProposalSummary
    judgement: Assessment | None = None
    read_whole: Callable[[], tuple[Proposal, Judgement]] | None = None  # from the ledger, each time
    is_by_model: bool = False
    has_derived_baseline: bool = False
    approach: Approach | None = None  # as the run was given it
    source: RunSource | None = None


class Answer(NamedTuple):
    """What an expert said, whether the inbox holds it or a verdict concept does."""

    name: str  # by which a later answer replaces it
    decision: Decision
    rate: Decimal | None
    reason: str
    by: str
    given_at: datetime  # UNDATED for a concept that has no date
    project_id: str
    label: str
    measure_type: str | None
    codes: tuple[str, ...]
    claimed: Decimal | None
    expected: Decimal | None  # only if a rate or an amount was given
    measure_id: str = ""  # these three are empty for a concept that a person wrote
    verdict_id: str = ""
    sum_id: str = ""
    replaces: tuple[str, ...] = ()
    overrule: bool = False
    path: str = ""  # of its concept
    verdict: Verdict | None = None  # its record in the inbox

    @property
    def is_rejection(self) -> bool:
        return self.decision == "rejected"

    @property
    def is_dated(self) -> bool:
        return self.given_at != UNDATED

    def as_earlier_verdict(self) -> EarlierVerdict:
        return EarlierVerdict(
            id=self.verdict_id or self.path,
            decision=self.decision,
            description=self.reason,
            realization_rate=self.rate,
            expected_actual_saving_nok=self.expected,
            measure=self.label,
            measure_type=self.measure_type,
            project_id=self.project_id,
            by=self.by,
            path=self.path,
        )


class Expected(NamedTuple):
    """The saving to count on, and what that rests on."""

    amount: Decimal
    basis: Basis
    rate: Decimal | None = None
    source: Answer | None = None  # whose rate or amount it is
    result: MeasuredResult | None = None  # if it, or its rate, was measured
    is_capped: bool = False  # it is the amount that an expert expected of this measure before


class Savings(NamedTuple):
    promised: Decimal
    expected: Decimal | None
    measured: Decimal | None = None


class Standing(NamedTuple):
    """One measure: its current proposal, its state, and the answers behind that."""

    current: Proposed
    state: State
    expected: Expected | None  # None unless it is measured, approved or waiting
    approvals: tuple[Answer, ...] = ()  # those that hold, the lowest rate first
    rejections: tuple[Answer, ...] = ()  # those that hold
    answers: tuple[Answer, ...] = ()  # all that it ever got, the latest first
    changes: tuple[Reason, ...] = ()  # in what its proposal used
    experts: tuple[str, ...] = ()  # empty if the settings route none of its codes
    has_draft: bool = False
    approach: Approach | None = None  # as its mandate has it now, or else as its run was given it

    @property
    def summary(self) -> ProposalSummary:
        return self.current.summary

    @property
    def key(self) -> MeasureKey:
        return self.summary.measure_key

    def is_current(self, proposal: ProposalSummary) -> bool:
        """Say whether a proposal, from whichever run, is the measure's current one."""
        own = self.summary
        return (own.verdict_id, own.terms_id) == (proposal.verdict_id, proposal.terms_id)

    @property
    def economics(self) -> Economics:
        return self.current.judgement.economics if self.current.judgement else Economics()

    @property
    def recurs(self) -> Recurs | None:
        return self.current.judgement.recurs if self.current.judgement else None

    @property
    def savings(self) -> Savings:
        """A measured one is held against the proposal that was carried out."""
        if self.state == "measured" and self.expected and self.expected.result:
            share = self.expected.result.share_of(self.key)
            return Savings(share.proposal.claimed_saving_nok, share.expected, share.saving)
        return Savings(self.summary.claimed_saving_nok, self.expected and self.expected.amount)

    @property
    def held_for(self) -> Held | None:
        """`off_line` means that its sum rests on other figures than its cost line has."""
        if self.state != "waiting":
            return None
        if self.summary.above_ceiling:
            return "above_ceiling"
        doubts = self.current.judgement.doubts if self.current.judgement else ()
        return "off_line" if any(doubt.kind in _OFF_LINE_DOUBTS for doubt in doubts) else None

    @property
    def deciding_answers(self) -> tuple[Answer, ...]:
        return (*self.rejections, *self.approvals)

    @property
    def is_pending(self) -> bool:
        """Whether experts are asked about it. They are about a failed proposal too, once, and
        about one whose bundle or mandate may only lie elsewhere."""
        if self.state == "outdated":
            elsewhere = ("bundle-not-found", "approach-not-found")
            return not self.answers and any(change.kind in elsewhere for change in self.changes)
        return self.state == "waiting" or (self.state == "failed" and not self.approvals)


class Remark(NamedTuple):
    """Something about an answer that people should know, such as that it no longer counts."""

    project_id: str
    reason: Reason
    path: str = ""  # of the verdict concept that it is about


class Total(NamedTuple):
    """A sum over measures that can be had together, in one currency."""

    currency: str
    counted: tuple[Standing, ...]
    claimed: Decimal
    by_basis: Mapping[Basis, Decimal]
    in_other_currency: tuple[str, ...] = ()  # the projects that are left out for that
    recurs: Recurs = "yearly"  # `once` only if every saving in it is
    one_off: Decimal = Decimal(0)  # beside a yearly sum, and not in it
    is_proven: bool = True  # false if the search for the best set ran out of time

    @property
    def expected(self) -> Decimal:
        return sum(self.by_basis.values(), Decimal(0))


@dataclass(frozen=True)
class Standings:
    """Every measure once."""

    measures: tuple[Standing, ...] = ()
    remarks: tuple[Remark, ...] = ()

    def of(self, proposal: ProposalSummary) -> Standing | None:
        """Find the measure that a proposal is for. Its current proposal may be another."""
        return self._by_key.get(proposal.measure_key)

    def where(self, is_kept: Callable[[Standing], bool]) -> Self:
        measures = tuple(filter(is_kept, self.measures))
        projects = {each.summary.project_id for each in measures}
        return type(self)(measures, tuple(r for r in self.remarks if r.project_id in projects))

    def of_proposals(self, proposals: Iterable[ProposalSummary]) -> Self:
        keys = {proposal.measure_key for proposal in proposals}
        return self.where(lambda each: each.key in keys)

    @cached_property
    def pending(self) -> tuple[Standing, ...]:
        return tuple(each for each in self.measures if each.is_pending)

    @cached_property
    def states(self) -> Counter[State]:
        return Counter(each.state for each in self.measures)

    @cached_property
    def _by_key(self) -> Mapping[MeasureKey, Standing]:
        return {each.key: each for each in self.measures}
