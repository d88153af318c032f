"""What a measure is worth: net present value, simple payback and savings-to-investment ratio.

The investment falls in year 0, and savings and added costs at the end of each year. Prices grow
from year one, for savings and added costs alike. All rates are real.
"""

from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple, Self

from bundlegate.formats.claim import Recurs
from bundlegate.formats.funding import Appraisal, Rates
from bundlegate.formats.proposal import Economics

ZERO, ONE = Decimal(0), Decimal(1)


class CashFlow(NamedTuple):
    saving: Decimal  # a year, or once at the end of year one
    investment: Decimal | None = None  # None is unknown, not zero
    lifetime_years: Decimal | int | None = None
    grant: Decimal = ZERO
    added_cost: Decimal = ZERO  # a year, also where the saving comes once
    recurs: Recurs = "yearly"

    @classmethod
    def of(cls, saving: Decimal, economics: Economics) -> Self:
        """Join a saving with what the validator worked out for the same proposal."""
        costs = {key: cost.amount for key, cost in economics.costs.items()}
        return cls(
            saving, **costs, lifetime_years=economics.lifetime_years, recurs=economics.recurs
        )

    @property
    def yearly_saving(self) -> Decimal:
        return self.saving if self.recurs == "yearly" else ZERO

    @property
    def one_off_saving(self) -> Decimal:
        return self.saving if self.recurs == "once" else ZERO

    @property
    def missing(self) -> tuple[str, ...]:
        """The keys that must be stated before the measure can be priced."""
        if self.investment == 0:
            return ()
        return tuple(key for key in ("investment", "lifetime_years") if getattr(self, key) is None)


def appraise(flow: CashFlow, rates: Rates) -> Appraisal | None:
    """Work out a measure's figures, to two decimals. None if it is not priced."""
    if flow.investment is None or flow.missing:
        return None
    years = ONE if flow.lifetime_years is None else Decimal(flow.lifetime_years)
    net_investment = two_decimals(flow.investment - flow.grant)
    savings = present_value_yearly(flow.yearly_saving - flow.added_cost, years, rates)
    savings += present_value(flow.one_off_saving, 1, rates)
    return Appraisal(
        net_investment=net_investment,
        npv=two_decimals(savings - net_investment),
        payback_years=_payback_years(flow, net_investment),
        savings_to_investment=(
            two_decimals(savings / net_investment) if net_investment > 0 else None
        ),
        years=years,
    )


def present_value(amount: Decimal, year: int, rates: Rates) -> Decimal:
    """What an amount in today's prices, at the end of the given year, is worth today."""
    return amount * ((1 + rates.price_growth) / (1 + rates.discount_rate)) ** year


def present_value_yearly(amount: Decimal, years: Decimal | int, rates: Rates) -> Decimal:
    """What an amount at the end of each year is worth today. A last part of a year earns a part."""
    return amount * _yearly_factor(years, rates)


def two_decimals(amount: Decimal) -> Decimal:
    # Adding zero turns -0.00 into 0.00.
    return (amount * 100).to_integral_value(ROUND_HALF_UP) * Decimal("0.01") + 0


@lru_cache(maxsize=1024)
def _yearly_factor(years: Decimal | int, rates: Rates) -> Decimal:
    step, whole = present_value(ONE, 1, rates), int(years)
    if step == 1:
        return Decimal(years)
    return step * (1 - step**whole) / (1 - step) + (years - whole) * step ** (whole + 1)


def _payback_years(flow: CashFlow, net_investment: Decimal) -> Decimal | None:
    first_year = flow.saving - flow.added_cost
    if net_investment <= 0:
        return ZERO if first_year >= net_investment else None
    if flow.recurs == "once":
        return ONE if first_year >= net_investment else None
    return two_decimals(net_investment / first_year) if first_year > 0 else None
