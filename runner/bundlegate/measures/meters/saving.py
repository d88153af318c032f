"""The saving that a meter shows, with its uncertainty, and what that is worth."""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from math import sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeVar

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.measures.economics import ZERO, two_decimals
from bundlegate.measures.meters import baseline_use
from bundlegate.measures.meters.baseline_use import DAYS_IN_A_MONTH, Prediction
from bundlegate.measures.meters.readings import (
    DAY,
    Meter,
    Month,
    Note,
    Reading,
    by_month,
    gaps,
    in_order,
    midnight,
    on_the_clock,
    span,
)

Key = TypeVar("Key")

_FEWEST_DAYS = 84  # three months, in whole weeks; a fit on two months has no scatter to measure
_DAYS_THAT_MAKE_A_YEAR = 357  # so that a few missing hours, or weekly readings, do not count
_HIGHEST_GOOD_CV_RMSE = 0.25
# Student's t for 90%, two-sided, from one degree of freedom and up.
_T_VALUES = (6.314, 2.920, 2.353, 2.132, 2.015, 1.943, 1.895, 1.860, 1.833, 1.812)


class Installation(NamedTuple):
    first_day: date
    last_day: date  # this day is left out too


class MeteredSaving(NamedTuple):
    """Quantities are for one year, in the meter's unit."""

    method: Literal["degree_days", "like_months"]
    unit: str
    saved_quantity: Decimal  # negative if use went up
    baseline_quantity: Decimal  # what would have been used without the measure
    margin: Decimal  # the saving lies within ± this, with 90% confidence
    cv_rmse: float
    days_before: int
    days_after: int
    is_provisional: bool
    notes: Sequence[Note]

    @property
    def uncertainty(self) -> float | None:
        """The margin as a share of the saving. None where nothing was saved."""
        return float(self.margin / abs(self.saved_quantity)) if self.saved_quantity else None

    @property
    def is_within_noise(self) -> bool:
        return self.margin >= abs(self.saved_quantity)


def metered_saving(
    meter: Meter, installed: Installation, temperatures: Mapping[date, float] | None = None
) -> MeteredSaving:
    """Compare use after the installation with what the months before it predict.

    A gap is left out of both sides of the comparison, and never counts as no use.
    """
    if installed.last_day < installed.first_day:
        raise Refusal(f"the installation ends on {installed.last_day}, before it starts")
    readings, repeats = in_order(meter.readings)
    start, end = midnight(installed.first_day), midnight(installed.last_day) + DAY
    earlier = [it for it in readings if on_the_clock(it.end) <= start]
    later = [it for it in readings if on_the_clock(it.start) >= end]
    before, after = by_month(earlier), by_month(later)
    _require_enough(before, f"before {installed.first_day}", readings)
    _require_enough(after, f"after {installed.last_day}", readings)
    if not any(month.quantity for month in before):
        raise Refusal("every reading before the installation is zero, so nothing can be compared")

    if temperatures is None:
        prediction = baseline_use.by_like_months(before, after)
        after = [month for month in after if month.first_day in prediction.quantities]
        _require_enough(after, "after the installation that have a like month before it", readings)
    else:
        prediction = baseline_use.by_degree_days(before, after, temperatures)
    baseline = _for_a_year(after, prediction.quantities)
    used = _for_a_year(after, {month.first_day: month.quantity for month in after})

    short = list(_short_sides(before=before, after=after))
    notes = [*meter.notes, *short, *_notes_on(readings, earlier, later, repeats), *prediction.notes]
    if prediction.cv_rmse > _HIGHEST_GOOD_CV_RMSE:
        message = (
            f"CV(RMSE) is {prediction.cv_rmse:.0%}: use varies in ways that are not explained."
        )
        notes.append(Note("poor_fit", message))
    return MeteredSaving(
        method="like_months" if temperatures is None else "degree_days",
        unit=meter.unit,
        saved_quantity=two_decimals(Decimal(baseline - used)),
        baseline_quantity=two_decimals(Decimal(baseline)),
        margin=two_decimals(Decimal(abs(baseline) * _margin_share(prediction, after))),
        cv_rmse=prediction.cv_rmse,
        days_before=_days(before),
        days_after=_days(after),
        is_provisional=bool(short),
        notes=notes,
    )


def share_by_expected(amount: Decimal, expected: Mapping[Key, Decimal]) -> dict[Key, Decimal]:
    """Share one meter's result among measures by their expected savings. The shares add up."""
    if len(expected) > 1 and min(expected.values()) <= 0:
        lacking = join_names(str(key) for key, saving in expected.items() if saving <= 0)
        raise Refusal(
            f"the result is shared by expected savings, but none is expected of {lacking}."
            " Record that measure on its own"
        )
    shares, left, whole = {}, amount, sum(expected.values(), ZERO)
    for key, saving in expected.items():
        shares[key] = left if saving == whole else two_decimals(left * saving / whole)
        left, whole = left - shares[key], whole - saving
    return shares


def _days(months: Sequence[Month]) -> int:
    return round(sum(month.days for month in months))


def _require_enough(months: Sequence[Month], which: str, readings: Sequence[Reading]) -> None:
    if _days(months) < _FEWEST_DAYS:
        extent = (
            f" The readings run from {span(readings[0].start, readings[-1].end)}."
            if readings
            else ""
        )
        raise Refusal(
            f"the period is too short: there are readings for {pluralise(_days(months), 'day')}"
            f" {which}.{extent} Three months give a provisional result, and twelve a final one"
        )


def _short_sides(**sides: Sequence[Month]) -> Iterator[Note]:
    for side, months in sides.items():
        seasons = {day.month for month in months for day in month.coverage}
        if _days(months) < _DAYS_THAT_MAKE_A_YEAR or len(seasons) < 12:
            yield Note(
                "provisional",
                f"The {_days(months)} days of readings {side} the installation do not cover all"
                " twelve months. The result is provisional, is scaled to a year and"
                " teaches no rate.",
            )


def _notes_on(
    readings: Sequence[Reading], earlier: Sequence[Reading], later: Sequence[Reading], repeats: int
) -> Iterator[Note]:
    if missing := [span(*gap) for side in (earlier, later) for gap in gaps(side)]:
        message = (
            f"No readings from {join_names(missing)}. That time is left out of the comparison."
        )
        yield Note("gap", message)
    if repeats:
        yield Note("repeated", f"Left out {pluralise(repeats, 'exact repeat')} of another row.")
    if during := len(readings) - len(earlier) - len(later):
        yield Note(
            "left_out", f"Left out {pluralise(during, 'reading')} from the installation period."
        )
    used = [*earlier, *later]
    if estimated := [it.quantity for it in used if it.is_estimated]:
        share = sum(estimated, ZERO) / sum(it.quantity for it in used)
        message = f"{share:.1%} of the use is estimated, in {pluralise(len(estimated), 'reading')}."
        yield Note("estimated", message)


def _for_a_year(months: Sequence[Month], quantities: Mapping[date, float]) -> float:
    """Scale to a year. A calendar month that comes twice is averaged, and so counts once."""
    like_months: dict[int, list[Month]] = defaultdict(list)
    for month in months:
        like_months[month.first_day.month].append(month)
    quantity = days = 0.0
    for like in like_months.values():
        covered = sum(month.days for month in like)
        length = max(monthrange(it.first_day.year, it.first_day.month)[1] for it in like)
        weight = min(length / covered, 1) if len(like) > 1 else 1
        quantity += weight * sum(quantities[month.first_day] for month in like)
        days += weight * covered
    is_whole_year = round(days) in (365, 366)
    return quantity if is_whole_year else quantity * 365 / days


def _margin_share(prediction: Prediction, after: Sequence[Month]) -> float:
    """The margin as a share of the baseline, by ASHRAE Guideline 14's formula for monthly data."""
    n, m = prediction.observations, _days(after) / DAYS_IN_A_MONTH
    return _t_value(n - prediction.parameters) * 1.26 * prediction.cv_rmse * sqrt((1 + 2 / n) / m)


def _t_value(degrees_of_freedom: int) -> float:
    if degrees_of_freedom <= len(_T_VALUES):
        return _T_VALUES[degrees_of_freedom - 1]
    z, v = NormalDist().inv_cdf(0.95), degrees_of_freedom  # Fisher's expansion, good to 0.001
    return z + (z**3 + z) / (4 * v) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * v**2)
