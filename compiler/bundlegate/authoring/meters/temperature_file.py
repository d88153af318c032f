"""Reads daily mean temperatures in °C."""

import re
from datetime import date
from pathlib import Path

from bundlegate.authoring.meters.dated_table import open_dated_table
from bundlegate.base.errors import Refusal

_KIND = r"(daily )?(mean|average|avg) (air )?|(døgn)?middel ?|ute|luft"
_HEADINGS = {
    "start": r"(date|dato|day|dag|time|tid)( .*)?",
    "value": rf"({_KIND})?temp(eratur|erature)?( .*)?",
}
_COLDEST, _WARMEST = -60, 45


def read_temperatures(path: Path) -> dict[date, float]:
    """A day with an empty cell is absent from the result."""
    table = open_dated_table(path, _HEADINGS, "date,temperature")
    heading = table.value_heading
    if re.search(r"\b(f|k|fahrenheit|kelvin)\b", heading.lower().replace("_", " ")):
        raise Refusal(f"{table.name} has the heading '{heading}'; temperatures must be in °C")
    temperatures: dict[date, float] = {}
    for row in table.rows:
        day, value = table.moment(row, "start").date(), table.value(row, never_grouped=True)
        if value is None:
            continue
        if not _COLDEST <= value <= _WARMEST:
            raise table.refusal(
                row,
                f"{value} is not a daily mean in °C. Convert Fahrenheit, and leave a missing"
                " day's cell empty",
            )
        if temperatures.setdefault(day, float(value)) != float(value):
            raise table.refusal(row, f"{day} has a second temperature; give one mean for each day")
    return temperatures
