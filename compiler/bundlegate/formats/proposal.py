"""A proposal, and what the validator made of it."""

from datetime import date
from typing import Literal

from bundlegate.base.record import Figure, Number, Record, Text
from bundlegate.formats.claim import Claim, Recurs, TypedCalculation
from bundlegate.formats.reasons import Explained, Reason

Evidence = Literal["traced", "assumed", "ceiling-only"]
Check = Literal["shape", "baseline", "scope", "evidence", "units", "economics", "risk", "ceiling"]
LineFigure = Literal["quantity", "unit_cost", "total"]

MEANING_OF_VALIDATED = "VALIDATED means that the figures held, not that the saving is promised."
MEANING_OF_EVIDENCE: dict[Evidence, str] = {
    "traced": "the bundle's own figures, which does not make the formula the right one",
    "assumed": "the sum adds up, but something in it is in doubt",
    "ceiling-only": "no calculation, so only held against the ceiling",
}


class PriceBand(Record):
    code: Text
    low: Number
    high: Number


class ProposedItem(Record):
    """A cost line as a proposal states it. The validator, not the type, judges its values."""

    code: Text
    quantity: Number | None = None
    unit_cost: Number | None = None
    saving: TypedCalculation | None = None  # on this line alone; it may be negative


class _Measure(Record):
    measure: Text
    rationale: str = ""
    affected_items: tuple[ProposedItem, ...]
    assumptions: tuple[PriceBand, ...] = ()


class Proposal(Claim, _Measure):
    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(item.code for item in self.affected_items)

    @property
    def is_calculated(self) -> bool:
        return bool(self.calculation) or any(item.saving for item in self.affected_items)


class Place(Record):
    """Where a figure stands: in a concept, or on a cost line."""

    source: str
    line: int
    quote: str  # a whole sentence, or a cell with its row label and column heading
    words: str = ""  # the number and its unit, as they are written
    start: int | None = None  # the columns of those words in the line, from 0
    end: int | None = None
    row: str = ""
    column: str = ""
    code: str = ""  # of the cost line, if the source is a number file


class TracedInput(Record):
    """A figure of the calculation. `source`, `line` and `quote` are those of its first place.

    An assumption has no place, and a format 1 record has no unit and no `places`.
    """

    name: str  # an input's name, or the words of the expression
    value: Figure
    unit: str = ""  # empty for a count or a plain share
    source: str
    line: int | None = None
    quote: str = ""
    places: tuple[Place, ...] = ()
    equals: tuple[tuple[str, LineFigure], ...] = ()  # the cost lines' figures that it is
    low: Figure | None = None
    high: Figure | None = None

    @property
    def known_places(self) -> tuple[Place, ...]:
        """Its `places`, or the one line that a format 1 record quotes."""
        if self.places or self.line is None:
            return self.places
        return (Place(source=self.source, line=self.line, quote=self.quote),)


class Trace(Record):
    formula: str  # with its values and units filled in, and every conversion written out
    result: Figure
    inputs: tuple[TracedInput, ...]
    assumptions: tuple[str, ...]
    pieces: tuple[int | str, ...] = ()  # the formula again, each input as its place in `inputs`


class LineSaving(Record):
    """A cost line as it stood in the baseline, and what the proposal saves on it."""

    code: str
    quantity: Figure
    unit: str | None = None
    unit_cost: Figure
    ceiling: Figure
    saving: Figure | None = None  # None without a calculation


class SavingRange(Record):
    p10: Figure
    p50: Figure
    p90: Figure
    driver: str  # the name of the input that moves the saving most


class CheckedAmount(Record):
    amount: Figure
    trace: Trace | None = None  # None for a plain amount, which is taken as stated
    doubts: tuple[Reason, ...] = ()


class Economics(Record):
    """What a measure costs and how long it lasts, with each calculation worked out."""

    investment: CheckedAmount | None = None  # None is unknown, not zero
    grant: CheckedAmount | None = None
    added_cost: CheckedAmount | None = None  # a year
    lifetime_years: Figure | None = None
    recurs: Recurs = "yearly"

    @property
    def costs(self) -> dict[str, CheckedAmount]:
        """The amounts that are stated, by key."""
        return {key: cost for key, cost in self if isinstance(cost, CheckedAmount)}


class Graded(Record):
    """What a judgement and an outcome both say of the saving."""

    saving: Figure | None = None  # the claim if one is given, else the calculated total
    doubts: tuple[Reason, ...] = ()
    above_ceiling: bool = False  # rejected, but graded, and an expert may approve it
    range: SavingRange | None = None
    as_of: date | None = None  # the day on which concepts were held to be current or not


class Assessment(Graded, Explained):
    """A judgement without its trace, which is most of its size and which few views need.

    A figure is None if the proposal failed before it was computed.
    """

    outcome_type: Literal["validated", "rejected"]
    evidence: Evidence | None = None  # only if it is validated, or above the ceiling
    feasible: Figure | None = None
    p10: Figure | None = None  # of the ceiling, as prices vary in their bands
    p50: Figure | None = None
    p90: Figure | None = None
    anchored: bool
    failed_check: Check | None = None
    counted_codes: tuple[str, ...] = ()  # the lines that make up `feasible`
    lines: tuple[LineSaving, ...] = ()
    economics: Economics = Economics()  # empty if the proposal failed before that check

    @property
    def is_surely_wrong(self) -> bool:
        """Whether it is rejected for something that a higher ceiling would not put right."""
        return self.outcome_type == "rejected" and not self.exceeds_ceiling

    @property
    def recurs(self) -> Recurs | None:
        """How often the saving comes. None if the proposal failed before that was settled."""
        return None if self.is_surely_wrong else self.economics.recurs

    @property
    def exceeds_ceiling(self) -> bool:
        """Like `above_ceiling`, but also for a claim with no calculation."""
        return self.why.kind in ("above-ceiling", "above-p90")


class Judgement(Assessment):
    """The validator's answer."""

    trace: Trace | None = None

    @property
    def traced_inputs(self) -> list[TracedInput]:
        """The figures of the saving, and those of the investment, grant and added cost."""
        traces = (self.trace, *(cost.trace for cost in self.economics.costs.values()))
        return [given for trace in traces if trace for given in trace.inputs]
