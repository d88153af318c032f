"""What a selection is made from, and what it answers."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from bundlegate.formats.funding import Appraisal, FundingTotals, Rates
from bundlegate.formats.standing import Held
from bundlegate.formats.verdict import MeasureKey
from bundlegate.measures.economics import CashFlow
from bundlegate.validator.approach_links import Links


class FundingOption(NamedTuple):
    """A measure, as far as the selection needs to know it."""

    project_id: str
    approach_id: str  # the measure's id, which is another for the system's own proposals
    state: str  # its standing; only `approved`, `waiting` and `measured` take part
    currency: str
    flow: CashFlow  # on the expected saving
    line_costs: Mapping[str, Decimal]  # the whole cost of each line that it saves on, by code
    links: Links = Links()
    held_for: Held | None = None
    line_savings: Mapping[str, Decimal] = {}  # what its calculation saves on each line

    @property
    def key(self) -> MeasureKey:
        return self.project_id, self.approach_id


class FundingTerms(NamedTuple):
    budget: Decimal | None = None
    rates: Rates = Rates()
    currency: str | None = None  # needed only where the measures have several
    include_unreviewed: bool = False
    include_unpriced: bool = False  # for goals; with a budget they are always left out
    solver_seconds: float = 10


class WhyNot(NamedTuple):
    """Why a measure is not selected. Each kind's comment names the fields that it fills."""

    kind: Literal[
        "done",
        "not_approved",  # names: its state
        "above_ceiling",
        "off_line",
        "unreviewed",
        "other_currency",  # names: its currency
        "not_priced",  # names: the keys that it lacks
        "loses_money",  # amount: its net present value
        "excluded",  # others: selected or done measures
        "alternative",  # others: selected or done measures; names: the lines that they share
        "requires",  # others: prerequisites that cannot be had, or cost more than it gains
        "above_line_cost",  # names: the line; amount: the combined saving; limit: the line's cost
        "no_gain",
        "over_budget",  # amount: what it needs, with the prerequisites in others; limit: funds left
        "out_of_time",  # it would improve the set, but the solver was stopped
    ]
    others: tuple[str, ...] = ()  # ids of approaches in the same project
    names: tuple[str, ...] = ()
    amount: Decimal | None = None
    limit: Decimal | None = None


class Selection(NamedTuple):
    selected: tuple[MeasureKey, ...]  # sorted
    why_not: Mapping[MeasureKey, WhyNot]  # for every other measure
    appraisals: Mapping[MeasureKey, Appraisal]  # for every priced measure
    totals: FundingTotals
    currency: str | None  # None if no measure takes part
    is_proven: bool  # false if the solver ran out of time: the set is valid, but may not be best
