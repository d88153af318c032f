"""Reads the dates and times in a table's cells. One that reads two ways is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

_MONTH_NAMES = (
    "january januar", "february februar", "march mars", "april", "may mai", "june juni",
    "july juli", "august", "september", "october oktober", "november", "december desember",
)  # fmt: skip
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
_YEAR, _NUMBER, _NAME = r"(?P<year>\d{4}|\d\d)", r"\d\d?", r"(?P<month>[a-z]{3,9})\.?"
_DATES = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>{_NUMBER})(?:[-/.](?P<day>{_NUMBER}))?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>{_NUMBER})\. ?(?P<month>{_NUMBER})\. ?{_YEAR}",
    rf"(?P<first>{_NUMBER})[-/](?P<second>{_NUMBER})[-/]{_YEAR}",
    rf"(?P<month>{_NUMBER})[-/.](?P<year>\d{{4}})",
    rf"(?:(?P<day>{_NUMBER})[-. ]+)?{_NAME}[-, ]+{_YEAR}",
    rf"{_NAME} (?P<day>{_NUMBER}),? {_YEAR}",
)
_TIME = (
    r"(?:(?:t|,? (?:kl\.? )?)(?P<hour>\d\d?)[:.](?P<minute>\d\d)"
    r"(?:[:.](?P<seconds>\d\d)(?:\.\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<offset>z|utc|[-+]\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [re.compile(date + _TIME) for date in _DATES]


class UnreadableDate(Exception):
    """The message says what is wrong with the cell, and what to do."""


class DateReader:
    """Reads one table's dates. `01/02/2024` goes by the cells that can be read only one way."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._day_places = {
            place
            for cell in cells
            if not cell[:4].isdigit() and (parts := _parts(cell))
            for place in ("first", "second")
            if int(parts.get(place) or 0) > 12
        }

    def read(self, cell: str) -> datetime:
        parts = _parts(cell)
        if parts and "first" in parts:
            if len(self._day_places) != 1:
                raise UnreadableDate(
                    "could have the day or the month first. Write dates as 2024-03-31 or 31.03.2024"
                )
            order = ("day", "month") if "first" in self._day_places else ("month", "day")
            parts |= zip(order, (parts["first"], parts["second"]), strict=True)
        if parts:
            with suppress(ValueError, OverflowError):
                return _moment(parts)
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            raise UnreadableDate("is a spreadsheet's day number. Format the column as dates")
        raise UnreadableDate("is not a date. Write dates as 2024-03-31 or 31.03.2024")


def _parts(cell: str) -> dict[str, str] | None:
    text = " ".join(cell.lower().split()).removeprefix("'")
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    return match.groupdict("") if match else None


def _moment(parts: dict[str, str]) -> datetime:
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    month = _MONTHS.get(parts["month"]) or int(parts["month"])
    hour, minute, seconds = (int(parts[key] or 0) for key in ("hour", "minute", "seconds"))
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    if not 1900 < year < 2200:
        raise ValueError(year)
    offset = parts["offset"].upper().replace("UTC", "Z")
    zone = datetime.fromisoformat(f"2000-01-01T00:00{offset}").tzinfo if offset else None
    day = datetime(year, month, int(parts.get("day") or 1), tzinfo=zone)
    if (hour, minute, seconds) == (24, 0, 0):
        return day + timedelta(days=1)
    return day.replace(hour=hour, minute=minute, second=seconds)
