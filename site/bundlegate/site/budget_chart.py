"""Lays out the chart of net present value against budget. The template draws it."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from bundlegate.formats.funding import FundingPlan
from bundlegate.site.translator import Translator

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 388, 24, 186  # of the plot, in a picture of 400 by 224
_MOST_STEPS = 5  # on an axis


class Axis(NamedTuple):
    unit: str
    ticks: Sequence[tuple[float, str]]  # each with its place and its label
    place: Callable[[Decimal], float]


class BudgetChart(NamedTuple):
    x: Axis
    y: Axis
    line: str  # an SVG path
    budget: float | None  # None if there is none, or it lies far to the right
    chosen: tuple[float, float] | None
    most_investment: Decimal  # beyond which more buys nothing
    most_npv: Decimal
    is_exact: bool


def budget_chart(plan: FundingPlan, t: Translator) -> BudgetChart | None:
    """Draw a step at each set that can really be funded. None if no investment gains anything."""
    if not plan.curve or plan.curve[-1].investment <= 0:
        return None
    last, own = plan.curve[-1], (plan.totals.investment, plan.totals.npv)
    budget = plan.budget if plan.budget is not None and plan.budget <= 2 * last.budget else None
    x = _axis(max(last.budget, budget or last.budget, own[0]), _LEFT, _RIGHT, plan.currency, t)
    y = _axis(last.npv, _BOTTOM, _TOP, plan.currency, t)
    line, best = f"M{_LEFT} {_BOTTOM}", Decimal(0)
    for investment, npv in sorted({own, *((point.investment, point.npv) for point in plan.curve)}):
        if npv > best:
            line, best = f"{line}H{x.place(investment)}V{y.place(npv)}", npv
    return BudgetChart(
        x,
        y,
        f"{line}H{_RIGHT}",
        None if budget is None else x.place(budget),
        (x.place(own[0]), y.place(own[1])) if plan.selected else None,
        last.investment,
        last.npv,
        last.is_exact,
    )


def _axis(highest: Decimal, start: int, end: int, currency: str, t: Translator) -> Axis:
    """Run from zero to a round number, in steps of 1, 2 or 5 times a power of ten."""
    power = Decimal(10) ** (highest / _MOST_STEPS).adjusted()
    step = next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_STEPS > highest)
    steps = int(highest // step) + 1
    scale, unit = 1, currency
    if highest >= 10**6:
        scale, unit = 10**6, t("million {currency}", currency=currency)
    elif highest >= 10**3:
        scale, unit = 10**3, t("thousand {currency}", currency=currency)

    def place(amount: Decimal) -> float:
        return round(start + (end - start) * float(amount / (steps * step)), 1)

    ticks = [(place(n * step), t.number(n * step / scale)) for n in range(steps + 1)]
    return Axis(unit, ticks, place)
