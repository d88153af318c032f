"""Compares the lines with the totals that a sheet states outside the column of amounts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import parse_number
from bundlegate.authoring.prices.priced_row import ROUNDING, PricedRow
from bundlegate.authoring.prices.row_reader import RowReader
from bundlegate.authoring.tables.table import Row, Table
from bundlegate.base.record import to_cents
from bundlegate.formats.derivation import Reconciliation

_HALF_A_CENT = Decimal("0.005")
_ROWS_SAMPLED = 200
_LONGEST_LABEL = 40


def is_stated(checked: Reconciliation, lines: Sequence[PricedRow]) -> bool:
    """Whether one of the sheet's sums covers every line, exactly or as their totals are shown."""
    exact = sum((line.amount or 0 for line in lines), Decimal(0))
    shown = sum((line.total or line.amount or 0 for line in lines), Decimal(0))
    stated = checked.largest_sum
    return stated is not None and min(abs(stated - exact), abs(stated - shown)) <= ROUNDING


def with_totals_elsewhere(
    checked: Reconciliation,
    tables: Sequence[Table],
    reader: RowReader,
    lines: Sequence[PricedRow],
    has_alternates: bool,
) -> Reconciliation:
    """Any figure beside the lines may confirm their total. One named `Total` may also refute it."""
    total = sum((line.amount or Decimal(0) for line in lines), Decimal(0))
    tolerance = min(max(_HALF_A_CENT, total / 100_000), Decimal(1))
    options = reader.options
    is_settled = abs((checked.largest_sum or 0) - total) <= tolerance
    if is_settled or options.where or sum(bool(it.amount) for it in lines) < 2:
        return checked
    names = {header.table.name for header in reader.headers}
    tax = sum(row.stated_amount or 0 for row in reader.rows if row.is_tax)
    named: list[tuple[Decimal, str]] = []
    for table in (it for it in tables if it.name in names or (len(names) > 1 and it.sheet)):
        own = [line for line in lines if line.header.table.name == table.name]
        for row, figure, is_named in _figures_beside(table, own):
            if min(abs(figure - total), abs(figure - tax - total)) <= tolerance:
                sums, agreeing = checked.sums + 1, checked.sums_agreeing + 1
                return checked._replace(sums=sums, sums_agreeing=agreeing, largest_sum=total)
            if own and figure > 0 and is_named:
                named.append((figure, f"{table.name}, row {row.number}"))
    is_part = options.rows or options.skipped_rows or options.hidden_rows
    if not named or checked.sums or is_part or has_alternates or len(names) > 1:
        return checked
    figure, place = max(named)
    difference = f"{place}: the sheet's sum is {figure}, but the lines add up to {to_cents(total)}"
    return checked._replace(sums=1, differences=[*checked.differences, difference])


def _figures_beside(
    table: Table, lines: Sequence[PricedRow]
) -> Iterator[tuple[Row, Decimal, bool]]:
    """Each figure that is no part of a line, and whether the words by it call it the total."""
    taken = {line.source.number for line in lines}
    sample = [row for row in table.rows if row.number in taken][:_ROWS_SAMPLED]
    used = {n for line in lines[:1] for n in line.header.columns.values()}
    quantity = lines[0].header.columns.get("quantity") if lines else None
    quantities = sum(line.quantity or 0 for line in lines)
    names = lines[0].header.row if lines else Row(0, [])
    counts = Counter(n for row in sample for n, cell in enumerate(row.cells) if parse_number(cell))
    sparse = {n for n, it in counts.items() if n not in used and it <= max(len(sample) / 3, 1)}
    # The sum of a column of weights or hours says nothing about the money.
    unrelated = {n for n in counts.keys() - used - sparse if not words.names_money(names.cell(n))}
    above = Row(0, [])
    for row in table.rows:
        for column in sparse if row.number in taken else range(len(row.cells)):
            number = parse_number(row.cell(column))
            for figure in set(number.readings.values()) if number else ():
                label = next(filter(None, reversed(row.cells[:column])), "")
                if column not in used and not _names_the_total(label):
                    label = above.cell(column)
                is_a_count = column == quantity and figure == quantities
                yield (
                    row,
                    figure,
                    not (is_a_count or column in unrelated) and _names_the_total(label),
                )
        above = row


def _names_the_total(label: str) -> bool:
    if len(label) > _LONGEST_LABEL or words.WITH_TAX.search(label) or words.NOT_MONEY.search(label):
        return False
    is_total = words.MENTIONS_A_SUM.search(label) or words.STARTS_AS_A_SUM.match(label)
    return bool(words.BARE_SUM.match(label) or (is_total and words.NAMES_A_PRICE.search(label)))
