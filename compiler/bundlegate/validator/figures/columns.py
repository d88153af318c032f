"""The sum or the mean of a table's column, as one figure."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from bundlegate.formats.claim import Aggregate
from bundlegate.validator.figures.numbers import MONTH_NAME, YEAR_NUMBER
from bundlegate.validator.figures.passages import Passage, Table
from bundlegate.validator.figures.reader import Figure, FigureReader
from bundlegate.validator.figures.tables import TableLabels
from bundlegate.validator.units import IN_A_YEAR, MONTH, QUARTER, SPAN, YEAR, Unit

TOTAL_ROW = re.compile(
    r"\b(?:(?:del|års)?sum|(?:sub|års)?totalt?|totals|i alt|til sammen|samlet|hele året|full year"
    r"|(?:gjennom)?snitt|middel|average|mean|herav|of which)\b",
    re.IGNORECASE,
)
_ROW_PERIODS = {
    MONTH: re.compile(rf"(?:\d{{4}} )?{MONTH_NAME.pattern}|\d{{4}}-\d\d$|\d\d?[./]\d{{4}}$", re.I),
    QUARTER: re.compile(r"(?:\d{4}[ -])?[QK][1-4]\b|[1-4]\. kv", re.IGNORECASE),
    YEAR: re.compile(rf"(?:{YEAR_NUMBER.pattern})$"),
}


class Column(NamedTuple):
    figure: Figure
    unread: list[str]  # the rows whose cell holds no single figure in the column's unit
    unsure: list[str]  # the rows that may be totals, though their labels do not say so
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
    unread, has_label = [], True
    for row in table.rows():
        label = labels.row_label(row)
        if TOTAL_ROW.search(label) or not any(cell.text for cell in row):
            continue
        found = list(reader.in_cell(labels, row, at)) if at < len(row) else []
        is_single = len({figure.start for figure in found}) == 1
        if is_single and found[0].unit.dimension == (cells or [found])[0][0].unit.dimension:
            cells.append(found)
            has_label = bool(row[0].text)
        else:
            unread.append(label)
    if not cells:
        return
    totals = _unlabelled_totals([found[0] for found in cells])
    # A last row is a total if it has no label, or if it is the sum of three rows or more.
    is_sure = totals == {len(cells) - 1} and (len(cells) > 3 or not has_label)
    unsure = [] if is_sure else [cells[each][0].row or "?" for each in sorted(totals)]
    without_totals = [found for each, found in enumerate(cells) if each not in totals]
    caption = Passage(table.caption, 0).text
    for counted in (without_totals, cells) if unsure else (without_totals,):
        for figure in _as_one(counted, table, at, how):
            yield Column(figure, unread, unsure, caption)


def _unlabelled_totals(cells: list[Figure]) -> set[int]:
    """Which cells are the sum of those above them, or of those since the last such cell."""
    if _period_of([cell.row for cell in cells]):
        return set()
    totals: set[int] = set()
    of_all, of_part, rows_in_part = Decimal(0), Decimal(0), 0
    for at, cell in enumerate(cells):
        value = _in_unit(cell, cells[0].unit)
        if value and ((rows_in_part > 1 and value == of_part) or (totals and value == of_all)):
            totals.add(at)
            of_part, rows_in_part = Decimal(0), 0
        else:
            of_all, of_part, rows_in_part = of_all + value, of_part + value, rows_in_part + 1
    return totals


def _as_one(cells: list[list[Figure]], table: Table, at: int, how: Aggregate) -> Iterator[Figure]:
    """One figure for each unit that the cells may have. It stands at the column's heading."""
    first = cells[0][0]
    total = sum((_in_unit(found[0], first.unit) for found in cells), Decimal(0))
    heading = table.headings[at]
    line, start = heading.position(0)
    rows = [found[0].row for found in cells]
    figure = first._replace(
        value=total if how == "sum" else total / len(cells),
        line=line,
        start=start,
        end=heading.column + len(heading.markdown),
        words=heading.text,
        quote=f"{heading.text}: the {how} of {len(rows)} rows, {rows[0]} to {rows[-1]}",
        row="",
        range=None,
        has_minus=False,
        is_loss=False,
        reads_two_ways=any(found[0].reads_two_ways for found in cells),
    )
    for unit in dict.fromkeys(each.unit for each in cells[0]):
        yield figure._replace(unit=_over_rows(unit, rows, table.headings[0].text, how))


def _in_unit(figure: Figure, unit: Unit) -> Decimal:
    factor = figure.unit.scale / unit.scale * (-1 if figure.has_minus else 1)
    return figure.value * factor.numerator / factor.denominator


def _period_of(rows: list[str]) -> Unit | None:
    """The period that each of the rows' labels names, if they all name one."""
    return next((each for each, label in _ROW_PERIODS.items() if all(map(label.match, rows))), None)


def _over_rows(unit: Unit, rows: list[str], first_heading: str, how: Aggregate) -> Unit:
    """Where the rows are periods, twelve months add up to a year, and their mean is per month."""
    period = MONTH if first_heading.casefold() in ("måned", "month") else _period_of(rows)
    if period is None or unit.is_share or unit.dimension.below or unit.dimension == Unit.of(W=1):
        return unit
    if unit.period.below == period:
        unit = (unit * period).named(unit.name.removesuffix(f"/{period.name}"))
    if unit.period:
        return unit
    if how == "mean":
        return unit / period if unit.dimension else unit
    return unit / SPAN if len(rows) > IN_A_YEAR[period.name] else unit
