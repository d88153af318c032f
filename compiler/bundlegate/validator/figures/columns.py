"""The sum or the mean of a table's column, as one figure."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from bundlegate.formats.claim import Aggregate
from bundlegate.validator.figures.numbers import MONTH_NAME, YEAR_NUMBER
from bundlegate.validator.figures.passages import Passage, Table
from bundlegate.validator.figures.reader import Figure, FigureReader
from bundlegate.validator.figures.tables import TableLabels
from bundlegate.validator.units import IN_A_YEAR, MONTH, QUARTER, SPAN, YEAR, Unit

_TOTAL_ROW = re.compile(
    r"\b(?:(?:del|års)?sum|(?:sub|års)?totalt?|totals|i alt|til sammen|samlet|hele året|full year"
    r"|(?:gjennom)?snitt|middel|average|mean)\b",
    re.IGNORECASE,
)
_ROW_PERIODS = {
    MONTH: re.compile(rf"(?:\d{{4}} )?{MONTH_NAME.pattern}|\d{{4}}-\d\d$|\d\d?[./]\d{{4}}$", re.I),
    QUARTER: re.compile(r"(?:\d{4}[ -])?[QK][1-4]\b|[1-4]\. kv", re.IGNORECASE),
    YEAR: re.compile(rf"(?:{YEAR_NUMBER.pattern})$"),
}


class Column(NamedTuple):
    figure: Figure
    rows: int
    unread: list[str]  # the rows whose cell holds no single figure in the column's unit
    caption: str


def headings_in(reader: FigureReader) -> list[str]:
    tables = (block for block in reader.blocks if isinstance(block, Table))
    return [heading.text for table in tables for heading in table.headings]


def columns_called(reader: FigureReader, name: str, aggregate: Aggregate) -> Iterator[Column]:
    """One for each table that has the column. Its name may leave out a unit in brackets."""
    wanted = " ".join(name.casefold().split())
    for table in (block for block in reader.blocks if isinstance(block, Table)):
        headings = [heading.text.casefold() for heading in table.headings]
        if wanted not in headings:
            headings = [re.sub(r"\s*[(\[,].*", "", heading) for heading in headings]
        for at in (at for at, heading in enumerate(headings) if heading == wanted):
            yield from _aggregated(reader, table, at, aggregate)


def _aggregated(reader: FigureReader, table: Table, at: int, how: Aggregate) -> Iterator[Column]:
    labels = TableLabels(table, reader.dialect)
    cells: list[list[Figure]] = []
    unread = []
    for row in table.rows():
        label = labels.row_label(row)
        if _TOTAL_ROW.search(label) or not any(cell.text for cell in row):
            continue
        found = list(reader.in_cell(labels, row, at)) if at < len(row) else []
        is_single = len({figure.start for figure in found}) == 1
        if is_single and found[0].unit.dimension == (cells or [found])[0][0].unit.dimension:
            cells.append(found)
        else:
            unread.append(label)
    if not cells:
        return
    first = cells[0][0]
    values = [_in_unit(found[0], first.unit) for found in cells]
    if len(values) > 3 and values[-1] == sum(values[:-1]):  # a total under some other label
        del values[-1], cells[-1]
    total = sum(values, Decimal(0))
    heading = table.headings[at]
    line, start = heading.position(0)
    rows = [found[0].row for found in cells]
    figure = replace(
        first,
        value=total if how == "sum" else total / len(values),
        line=line,
        start=start,
        end=heading.column + len(heading.markdown),
        words=heading.text,
        quote=f"{heading.text}: the {how} of {len(rows)} rows, {rows[0]} to {rows[-1]}",
        row="",
        range=None,
        has_minus=False,
        reads_two_ways=any(found[0].reads_two_ways for found in cells),
    )
    for unit in dict.fromkeys(each.unit for each in cells[0]):
        over_rows = _over_rows(unit, rows, labels.headings[0], how)
        caption = Passage(table.caption, 0).text
        yield Column(replace(figure, unit=over_rows), len(rows), unread, caption)


def _in_unit(figure: Figure, unit: Unit) -> Decimal:
    factor = figure.unit.scale / unit.scale * (-1 if figure.has_minus else 1)
    return figure.value * factor.numerator / factor.denominator


def _over_rows(unit: Unit, rows: list[str], first_heading: str, how: Aggregate) -> Unit:
    """Where the rows are periods, twelve months add up to a year, and their mean is per month."""
    periods = (each for each, label in _ROW_PERIODS.items() if all(map(label.match, rows)))
    period = MONTH if first_heading.casefold() in ("måned", "month") else next(periods, None)
    if period is None or unit.is_share or unit.dimension.below or unit.dimension == Unit.of(W=1):
        return unit
    if unit.period.below == period:
        unit = (unit * period).named(unit.name.removesuffix(f"/{period.name}"))
    if unit.period:
        return unit
    if how == "mean":
        return unit / period if unit.dimension else unit
    return unit / SPAN if len(rows) > IN_A_YEAR[period.name] else unit
