"""Meter readings: puts them in order, finds gaps and overlaps, and groups them by month."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

from bundlegate.base.errors import Refusal

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
_LONGEST_READING = timedelta(days=45)  # a monthly reading that was taken late


class Reading(NamedTuple):
    start: datetime  # with an offset in every reading, or in none
    end: datetime  # the first moment after the period
    quantity: Decimal
    is_estimated: bool = False
    row: int = 0  # in its file, for messages


class Note(NamedTuple):
    """Something that was left out, filled in or is doubtful, and must be shown with the result."""

    kind: Literal[
        "gap",
        "repeated",
        "estimated",
        "left_out",
        "converted",
        "provisional",
        "weather",
        "poor_fit",
    ]
    message: str


class Meter(NamedTuple):
    readings: Sequence[Reading]
    unit: str
    notes: Sequence[Note] = ()


class Month(NamedTuple):
    """The readings that start in one calendar month."""

    first_day: date
    quantity: float
    coverage: dict[date, float]  # the share of each day that they cover

    @property
    def days(self) -> float:
        return sum(self.coverage.values())


def in_order(readings: Iterable[Reading]) -> tuple[list[Reading], int]:
    """Sort the readings, and count the exact repeats that are dropped. An overlap is refused."""
    ordered: list[Reading] = []
    repeats = 0
    for reading in sorted(readings):
        period = f"row {reading.row} ({span(reading.start, reading.end)})"
        if reading.end <= reading.start:
            raise Refusal(f"{period} does not end after it starts")
        if reading.end - reading.start > _LONGEST_READING:
            raise Refusal(f"{period} covers more than a month; readings must be hourly to monthly")
        if ordered and reading[:3] == ordered[-1][:3]:
            repeats += 1
        elif ordered and reading.start < (last := ordered[-1]).end:
            raise Refusal(
                f"{period} overlaps row {last.row} ({span(last.start, last.end)}), so the use"
                " would be counted twice. Keep one meter, and one reading for each period"
            )
        else:
            ordered.append(reading)
    return ordered, repeats


def gaps(ordered: Sequence[Reading]) -> Iterator[tuple[datetime, datetime]]:
    for earlier, later in pairwise(ordered):
        missing = later.start - earlier.end
        is_skipped_by_clocks = (
            earlier.end.tzinfo is None and missing == HOUR and is_changed_hour(earlier.end, month=3)
        )
        if missing and not is_skipped_by_clocks:
            yield earlier.end, later.start


def is_changed_hour(moment: datetime, month: Literal[3, 10]) -> bool:
    """Whether Central European clocks skip this time (in March) or repeat it (in October)."""
    is_last_sunday = moment.weekday() == 6 and moment.day >= 25
    return moment.month == month and is_last_sunday and moment.hour == 2


def by_month(ordered: Iterable[Reading]) -> list[Month]:
    groups: dict[date, list[Reading]] = defaultdict(list)
    for reading in ordered:
        groups[reading.start.date().replace(day=1)].append(reading)
    months = []
    for first_day, readings in groups.items():
        coverage: dict[date, float] = defaultdict(float)
        for reading in readings:
            start, end = on_the_clock(reading.start), on_the_clock(reading.end)
            # The hour in which clocks go back ends, by the clock, no later than it starts.
            coverage[start.date()] += min(end - start, timedelta()) / DAY
            while start < end:
                stop = min(end, midnight(start.date()) + DAY)
                coverage[start.date()] += (stop - start) / DAY
                start = stop
        month = Month(first_day, float(sum(it.quantity for it in readings)), dict(coverage))
        if month.days > 0:
            months.append(month)
    return months


def on_the_clock(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def span(start: datetime, end: datetime) -> str:
    return " to ".join(f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for moment in (start, end))
