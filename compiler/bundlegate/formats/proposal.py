"""A proposal, and what the validator made of it."""

from typing import Literal

from bundlegate.base.record import Figure, Number, Record, Text
from bundlegate.formats.claim import Claim
from bundlegate.formats.costs import AffectedItem
from bundlegate.formats.reasons import Explained

Evidence = Literal["traced", "assumed", "ceiling-only"]
Check = Literal["shape", "baseline", "scope", "risk", "ceiling", "evidence"]

MEANING_OF_VALIDATED = "VALIDATED means that the figures held, not that the saving is promised."
MEANING_OF_EVIDENCE: dict[Evidence, str] = {
    "traced": "the inputs are the bundle's own, which does not make the formula the right one",
    "assumed": "the sum adds up, but rests on figures that the bundle does not hold",
    "ceiling-only": "no calculation was given, so the amount was only held against the ceiling",
}


class PriceBand(Record):
    code: Text
    low: Number
    high: Number


class _Measure(Record):
    measure: Text
    rationale: str = ""
    affected_items: tuple[AffectedItem, ...]
    assumptions: tuple[PriceBand, ...] = ()


class Proposal(Claim, _Measure):
    claimed_saving_nok: Number

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(item.code for item in self.affected_items)


class TracedInput(Record):
    """An input with the line that holds it. An assumption has no line."""

    name: str
    value: Figure
    source: str
    line: int | None = None
    quote: str = ""


class Trace(Record):
    formula: str  # the expression with its values filled in
    result: Figure
    inputs: tuple[TracedInput, ...]
    assumptions: tuple[str, ...]


class Judgement(Explained):
    """The validator's answer. A figure is None if the proposal failed before it was computed."""

    outcome_type: Literal["validated", "rejected"]
    evidence: Evidence | None = None  # only for a validated proposal
    feasible: Figure | None = None
    p10: Figure | None = None
    p50: Figure | None = None
    p90: Figure | None = None
    anchored: bool
    failed_check: Check | None = None
    counted_codes: tuple[str, ...] = ()  # the lines that make up `feasible`
    trace: Trace | None = None
