"""What to fund. The terminal, the JSON, the workbook, the comment and the site all show this."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple, Self

from bundlegate.base.phrases import format_number
from bundlegate.formats.goals import Progress
from bundlegate.formats.reasons import Reason
from bundlegate.formats.settings import EconomicsSettings
from bundlegate.formats.standing import Basis, Standing


class Rates(NamedTuple):
    discount_rate: Decimal = EconomicsSettings().discount_rate
    price_growth: Decimal = EconomicsSettings().price_growth

    @classmethod
    def of(cls, settings: EconomicsSettings) -> Self:
        return cls(settings.discount_rate, settings.price_growth)

    @property
    def in_words(self) -> str:
        discount, growth = (format_number(100 * rate) for rate in self)
        return f"a real discount rate of {discount}% and real price growth of {growth}%"


class Appraisal(NamedTuple):
    net_investment: Decimal  # less the grant
    npv: Decimal
    payback_years: Decimal | None  # None if the savings never cover the investment
    savings_to_investment: Decimal | None  # None if nothing is invested
    years: Decimal  # how long the measure was valued for

    @property
    def loses_money(self) -> bool:
        return self.npv < 0


class FundingTotals(NamedTuple):
    """Sums over the selected set. An unpriced measure adds only its saving."""

    investment: Decimal = Decimal(0)  # net of grants
    npv: Decimal = Decimal(0)
    yearly_saving: Decimal = Decimal(0)
    one_off_saving: Decimal = Decimal(0)


class BudgetPoint(NamedTuple):
    budget: Decimal
    investment: Decimal
    npv: Decimal
    is_exact: bool  # otherwise within 1% of the best


class FundingRow(NamedTuple):
    """A measure with what it is worth, and whether to fund it."""

    standing: Standing
    appraisal: Appraisal | None  # None if it is not priced, or no saving is expected of it
    why_not: Reason | None  # None if it is selected

    @property
    def selected(self) -> bool:
        return self.why_not is None

    @property
    def is_done(self) -> bool:
        return self.standing.state == "measured"

    @property
    def loses_money(self) -> bool:
        return bool(self.appraisal and self.appraisal.loses_money)


class FundingPlan(NamedTuple):
    rows: tuple[FundingRow, ...]  # every measure once
    currency: str
    budget: Decimal | None
    rates: Rates
    include_unreviewed: bool
    totals: FundingTotals
    by_basis: Mapping[Basis, FundingTotals]
    is_proven: bool  # false if the solver ran out of time: the set is valid, but may not be best
    notes: tuple[Reason, ...]  # to be shown wherever the totals are
    goals: tuple[Progress, ...] = ()
    curve: tuple[BudgetPoint, ...] = ()  # only for the site; empty if it took too long

    @property
    def selected(self) -> list[FundingRow]:
        return [row for row in self.rows if row.selected]

    @property
    def left_out(self) -> list[FundingRow]:
        """The measures that are neither selected nor done."""
        return [row for row in self.rows if row.why_not and not row.is_done]


class FundingMove(NamedTuple):
    """A measure that a change brings into the funded set, or takes out of it."""

    standing: Standing
    why_not: Reason | None  # None if it comes in


class FundingChange(NamedTuple):
    before: FundingPlan
    after: FundingPlan
    moves: tuple[FundingMove, ...]
