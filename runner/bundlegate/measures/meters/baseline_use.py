"""Predicts what a meter would have shown without the measure, from the months before it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from math import sqrt
from typing import NamedTuple

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.measures.meters.readings import Month, Note

BASE_TEMPERATURE = 17  # °C
DAYS_IN_A_MONTH = 365.25 / 12
_MOST_DAYS_WITHOUT_TEMPERATURE = 3  # in one month


class Prediction(NamedTuple):
    quantities: Mapping[date, float]  # by the first day of each month after that can be predicted
    cv_rmse: float  # the scatter that the model leaves unexplained, as a share of the mean
    observations: int  # the months that the scatter was measured on
    parameters: int
    notes: Sequence[Note]


def by_degree_days(
    before: Sequence[Month], after: Sequence[Month], temperatures: Mapping[date, float]
) -> Prediction:
    """Fit use per day on heating degree days per day, with each month weighted by its days."""
    notes = list(_check_temperatures([*before, *after], temperatures))
    cold_before = [_degree_days_per_day(month, temperatures) for month in before]
    cold_after = [_degree_days_per_day(month, temperatures) for month in after]
    if max(cold_before) - min(cold_before) < 0.1:
        raise Refusal(
            "the months before the installation all had the same need for heating, so the effect"
            " of the weather cannot be fitted. Add colder months, or leave out the temperatures"
        )
    import numpy

    per_day = [month.quantity / month.days for month in before]
    weights = [sqrt(month.days) for month in before]  # numpy squares them
    slope, base_load = map(float, numpy.polyfit(cold_before, per_day, 1, w=weights))
    if slope * max(cold_before) < -0.05 * base_load:
        message = "Use falls in cold weather, so heating degree days may not suit this meter."
        notes.append(Note("poor_fit", message))

    def predicted(months: Sequence[Month], cold: Sequence[float]) -> dict[date, float]:
        pairs = zip(months, cold, strict=True)
        return {it.first_day: (base_load + slope * degrees) * it.days for it, degrees in pairs}

    cv_rmse, count = _scatter(before, predicted(before, cold_before), parameters=2)
    return Prediction(predicted(after, cold_after), cv_rmse, count, 2, notes)


def by_like_months(before: Sequence[Month], after: Sequence[Month]) -> Prediction:
    """Expect each month to use as much a day as the same calendar month did before.

    That fits the months before exactly, so the scatter is taken from the months after: how far
    they are from having all changed by the same share.
    """
    earlier: dict[int, list[Month]] = defaultdict(list)
    for month in before:
        earlier[month.first_day.month].append(month)
    quantities = {}
    for month in after:
        like = earlier[month.first_day.month]
        # A few days say too little about a whole month.
        if (days := sum(it.days for it in like)) >= month.days / 4:
            quantities[month.first_day] = sum(it.quantity for it in like) / days * month.days
    compared = [month for month in after if month.first_day in quantities]
    message = "If this use depends on the weather, a milder year counts as a saving."
    notes = [Note("weather", f"{message} Give temperatures to correct for that.")]
    if unmatched := [f"{it.first_day:%Y-%m}" for it in after if it.first_day not in quantities]:
        message = f"Left out, with no like month before the installation: {join_names(unmatched)}."
        notes.append(Note("left_out", message))
    expected = sum(quantities.values())
    if not expected:
        return Prediction(quantities, 0, len(compared), 1, notes)
    share = sum(month.quantity for month in compared) / expected
    scaled = {first_day: share * quantity for first_day, quantity in quantities.items()}
    cv_rmse, count = _scatter(compared, scaled, parameters=1, total=expected)
    return Prediction(quantities, cv_rmse, count, 1, notes)


def _scatter(
    months: Sequence[Month], fitted: Mapping[date, float], parameters: int, total: float = 0
) -> tuple[float, int]:
    """CV(RMSE), and the number of months. Two part months count as one."""
    count = min(len(months), round(sum(month.days for month in months) / DAYS_IN_A_MONTH))
    count = max(count, parameters + 1)
    squares = sum((month.quantity - fitted[month.first_day]) ** 2 for month in months)
    mean = (total or sum(month.quantity for month in months)) / count
    return sqrt(squares / (count - parameters)) / mean, count


def _degree_days_per_day(month: Month, temperatures: Mapping[date, float]) -> float:
    known = {day: share for day, share in month.coverage.items() if day in temperatures}
    degree_days = sum(max(BASE_TEMPERATURE - temperatures[day], 0) * known[day] for day in known)
    return degree_days / sum(known.values())


def _check_temperatures(
    months: Sequence[Month], temperatures: Mapping[date, float]
) -> Iterator[Note]:
    missing = []
    for month in months:
        days = [str(day) for day in month.coverage if day not in temperatures]
        if len(days) > min(_MOST_DAYS_WITHOUT_TEMPERATURE, len(month.coverage) / 2):
            raise Refusal(
                f"there is no temperature for {pluralise(len(days), 'day')} with readings, from"
                f" {days[0]} to {days[-1]}. Give a daily mean for every day that has readings"
            )
        missing += days
    if missing:
        message = f"No temperature for {join_names(missing)}; the month's other days stand in."
        yield Note("gap", message)
