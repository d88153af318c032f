"""Reads a meter's readings: a plain table of periods and quantities, or an export from Elhub."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

from bundlegate.authoring.meters.dated_table import DatedTable, open_dated_table
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.authoring.tables.table import Row
from bundlegate.base.errors import Refusal, refusing_as
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.measures.meters.readings import (
    DAY,
    Meter,
    Note,
    Reading,
    in_order,
    is_changed_hour,
    on_the_clock,
)

_UNIT = r"[kmg]?wh|[kmg]?w|kvarh|[mg]j|s?m3|m³|l|lit(?:er|re)s?|kg|tonn(?:es)?|therms?"
_USE = "volum|volume|forbruk|strømforbruk|energi|energy|consumption|use|usage|quantity|mengde"
_HEADINGS = {
    "start": r"(periode? )?(from|fra|frå|start) ?(date|dato|time|tid)?|date|dato|month|måned",
    "end": r"(periode? )?(to|til|end|slutt) ?(date|dato|time|tid)?",
    "series": r"målenavn|målenamn",
    "unit": r"enhet|eining|unit",
    "quality": r"kvalitet|quality",
    "value": rf"({_UNIT}|k wh)( 15| 60)?( ({_USE}))?|({_USE})( (i|in))?( \w+)?",
}
_EXAMPLE = "from,to,kWh or Elhub's Fra;Til;Målenavn;Volum;Enhet;Kvalitet"
_WATT_HOURS = {"wh": 1, "kwh": 10**3, "mwh": 10**6, "gwh": 10**9}
_NOT_USE = re.compile(r"produksjon|production|kvarh|reaktiv", re.IGNORECASE)
_ESTIMATED = re.compile(r"estim|beregn|berekn|stipul|midlertidig|mellombels|tempor", re.IGNORECASE)
_MISSING = re.compile(r"mangl|missing", re.IGNORECASE)


def read_meter(path: Path, unit: str, decimal_mark: str | None = None) -> Meter:
    """Read what a meter used, converted to the unit of the cost line that it is compared with."""
    table = open_dated_table(path, _HEADINGS, _EXAMPLE, decimal_mark)
    rows = [row for row in table.rows if not _NOT_USE.search(table.cell(row, "series"))]
    notes = []
    if others := len(table.rows) - len(rows):
        message = f"Left out {pluralise(others, 'row')} of production or reactive energy."
        notes.append(Note("left_out", message))
    if table.left_out:
        numbers = join_names(str(row.number) for row in table.left_out)
        notes.append(Note("left_out", f"Left out totals and remarks, in row {numbers}."))
    heading_unit = _unit_in_heading(table)
    is_elhub = "series" in table.columns or bool(re.match(r"(?i)kwh \d+ ", table.value_heading))
    readings, empty, converted = [], [], set()
    for row, (start, end) in zip(rows, _periods(table, rows), strict=True):
        quantity, quality = table.value(row, never_grouped=is_elhub), table.cell(row, "quality")
        if quantity is None or _MISSING.match(quality):
            empty.append(str(row.number))
            continue
        if quantity < 0:
            raise table.refusal(row, f"the use is {quantity}; give use alone, not less production")
        own_unit = table.cell(row, "unit") or heading_unit
        if heading_unit and _unit_name(own_unit) != _unit_name(heading_unit):
            raise table.refusal(row, f"the unit is {own_unit}, but the heading says {heading_unit}")
        if (factor := _factor(table, row, own_unit, unit)) != 1:
            converted.add(own_unit)
        is_estimated = bool(_ESTIMATED.match(quality))
        readings.append(Reading(start, end, quantity * factor, is_estimated, row.number))
    if empty:
        notes.append(Note("gap", f"There is no quantity in row {join_names(empty)}."))
    notes += [Note("converted", f"Converted {it} to {unit}.") for it in sorted(converted)]
    readings = _with_repeated_hours_joined(readings)
    with refusing_as(table.name):
        _refuse_running_totals(in_order(readings)[0])
    return Meter(readings, unit, notes)


def _unit_in_heading(table: DatedTable) -> str:
    found = re.findall(rf"(?i)(?<![^\W_])(?:{_UNIT}|k wh)\b", table.value_heading)
    if len(set(map(_unit_name, found))) > 1:
        raise Refusal(f"{table.name} has several units in its header ({join_names(found)})")
    if re.search(rf"(?i)(?:{_UNIT})(/| per | pr)|tusen|thousand|mill|000", table.value_heading):
        raise Refusal(
            f"{table.name} has the heading {quoted(table.value_heading)}. Give the whole use in"
            " each period, under a plain unit such as kWh"
        )
    return found[0] if found else ""


def _unit_name(unit: str) -> str:
    name = "".join(normalize("NFKC", unit).lower().split()).strip(".()[]")
    return "l" if re.fullmatch("lit(er|re)s?", name) else name


def _factor(table: DatedTable, row: Row, found: str, wanted: str) -> Decimal:
    source, target = _unit_name(found), _unit_name(wanted)
    if not source:
        raise Refusal(
            f"{table.name} does not give a unit that is known. Put it in the heading, as in"
            f" 'Use ({wanted})', or in a column named 'unit'"
        )
    if source == target:
        return Decimal(1)
    if source in _WATT_HOURS and target in _WATT_HOURS:
        return Decimal(_WATT_HOURS[source]) / _WATT_HOURS[target]
    raise table.refusal(
        row,
        f"the reading is in {found}, but the cost line is in {wanted}. Give readings in {wanted}",
    )


def _periods(table: DatedTable, rows: Sequence[Row]) -> list[tuple[datetime, datetime]]:
    """Each row's start, and the first moment after it."""
    if not rows:
        raise Refusal(f"{table.name} has only production or reactive energy, and no use")
    starts = [table.moment(row, "start") for row in rows]
    has_ends = "end" in table.columns
    ends = [table.moment(row, "end") for row in rows] if has_ends else starts
    for row, start, end in zip(rows, starts, ends, strict=True):
        if len({moment.tzinfo is None for moment in (starts[0], start, end)}) > 1:
            raise table.refusal(row, "some times have an offset such as +01:00, and some do not")
    is_whole_days = all(moment.time() == time() for moment in (*starts, *ends))
    if is_whole_days:  # a day is a day, also where the clocks change
        starts, ends = list(map(on_the_clock, starts)), list(map(on_the_clock, ends))
    if not has_ends:
        ends = _implied_ends(table, starts, is_whole_days)
    else:
        # `to` may be the first moment after the period, or its last day, minute or second.
        steps = [DAY] if is_whole_days else [timedelta(minutes=1), timedelta(seconds=1)]
        following = dict(pairwise(sorted(set(starts))))

        def joins(step: timedelta) -> int:
            return sum(following.get(a) == b + step for a, b in zip(starts, ends, strict=True))

        step = max([timedelta(), *steps], key=joins)
        ends = [end + step for end in ends]
    return list(zip(starts, ends, strict=True))


def _implied_ends(
    table: DatedTable, starts: Sequence[datetime], is_whole_days: bool
) -> list[datetime]:
    """With one date to a row, each row is a calendar month or a day."""
    if is_whole_days and all(start.day == 1 for start in starts):
        return [(start + 31 * DAY).replace(day=1) for start in starts]
    steps = Counter(b - a for a, b in pairwise(sorted(set(starts))))
    if is_whole_days and steps[DAY] * 2 > steps.total():
        return [start + DAY for start in starts]
    raise Refusal(f"{table.name} does not say when each period ends; add a column named 'to'")


def _with_repeated_hours_joined(readings: Sequence[Reading]) -> list[Reading]:
    """Without offsets, the hour in which clocks go back comes twice. Both count."""
    kept: list[Reading] = []
    nights: dict[date, list[Reading]] = defaultdict(list)
    for reading in readings:
        is_repeated = reading.start.tzinfo is None and is_changed_hour(reading.start, month=10)
        (nights[reading.start.date()] if is_repeated else kept).append(reading)
    for night in nights.values():
        if max(Counter(reading.start for reading in night).values()) == 2:
            joined = min(night)._replace(
                end=max(reading.end for reading in night),
                quantity=sum((reading.quantity for reading in night), Decimal(0)),
                is_estimated=any(reading.is_estimated for reading in night),
            )
            night = [joined]
        kept += night
    return kept


def _refuse_running_totals(ordered: Sequence[Reading]) -> None:
    """A counter stands still while nothing is used, and starts again when the meter is replaced."""
    rises = sum(a.quantity < b.quantity for a, b in pairwise(ordered))
    falls = sum(a.quantity > b.quantity for a, b in pairwise(ordered))
    if rises >= 11 * (falls + 1) and falls <= 1:
        raise Refusal(
            "the readings keep rising, so they look like the meter's running"
            " total. Give the use in each period"
        )
