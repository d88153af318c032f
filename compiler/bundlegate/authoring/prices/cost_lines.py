"""Gives each line a code of its own, and adds up the rows that are one item."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from pathlib import PurePosixPath

from bundlegate.authoring.prices.choices import Choice, propose
from bundlegate.authoring.prices.header import normalised
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.rival_sets import item_of, named_filters
from bundlegate.authoring.prices.sheet_options import SheetOptions, refusal
from bundlegate.authoring.prices.units import unit_of_quantity
from bundlegate.authoring.tables.table import column_letters
from bundlegate.base.phrases import format_number, join_names
from bundlegate.formats.costs import CostLine
from bundlegate.formats.derivation import Repeat

CODE_FROM_A_ROW = re.compile(r"(?:.*/)?R\d+")

_JSON_PRECISION = Context(prec=15)  # what survives as a JSON number in every reader
_ZERO = Decimal(0)

Groups = Mapping[str, Sequence[PricedRow]]


def with_code(line: PricedRow) -> PricedRow:
    """Give a line that has no code one from its section and row, such as `Walls/R12`."""
    if line.code or line.amount is None:
        return line
    column = column_letters(line.header.columns["total"]) if line.header.is_added else ""
    parts = line.cells.section, column, f"R{line.source.number}"
    return line._replace(code="/".join(filter(None, parts)))


def build_cost_lines(
    lines: Sequence[PricedRow], options: SheetOptions, *, is_one_total: bool
) -> tuple[dict[str, CostLine], list[Repeat]]:
    """Make the cost lines. `is_one_total` says that a sum in the sheet covers every line."""
    groups = _by_code(lines)
    if any(_spans_tables(rows) and not _is_one_item(rows, options) for rows in groups.values()):
        groups = _by_code([it._replace(code=f"{_table_name(it)}/{it.code}") for it in lines])
    mixed = {code: rows for code, rows in groups.items() if not _is_one_item(rows, options)}
    doubtful = {code: rows for code, rows in mixed.items() if _may_be_a_revision(rows)}
    if doubtful and not is_one_total:
        merge = propose(
            options,
            "--merge-duplicates",
            label="each code at its weighted price",
            merge_duplicates=True,
        )
        raise Choice(
            "some codes repeat at different prices",
            _described(doubtful),
            [*named_filters(lines, options), merge],
            "Or give each its own code.",
        )
    scale = options.price_scale or Decimal(1)
    items: dict[str, CostLine] = {}
    repeats = []
    for code, rows in groups.items():
        if code in mixed:
            items |= {f"{code}/R{row.source.number}": _merged([row], scale) for row in rows}
            continue
        items[code] = _merged(rows, scale)
        if len(rows) > 1:
            repeats.append(Repeat(code, _source(rows), len(_prices(rows)) == 1))
    if len(items) != len(groups) + sum(len(rows) - 1 for rows in mixed.values()):
        raise refusal("some codes repeat", _described(mixed), "Give each its own code.")
    return items, repeats


def _by_code(lines: Sequence[PricedRow]) -> Groups:
    groups = defaultdict(list)
    for line in lines:
        groups[line.code].append(line)
    return groups


def _spans_tables(rows: Sequence[PricedRow]) -> bool:
    return any(row.header.table.name != rows[0].header.table.name for row in rows)


def _table_name(line: PricedRow) -> str:
    return line.header.table.sheet or str(PurePosixPath(line.header.table.file).with_suffix(""))


def _is_one_item(rows: Sequence[PricedRow], options: SheetOptions) -> bool:
    if len(rows) == 1:
        return True
    if len(_units(rows)) > 1 or _may_be_two_codes(rows) or not rows[0].cells.code:
        return False
    return options.merge_duplicates or len(_prices(rows)) == 1


def _may_be_a_revision(rows: Sequence[PricedRow]) -> bool:
    """Whether the same item stands at several prices, of which perhaps only one holds."""
    is_same = len({item_of(row) for row in rows}) == 1 and len(_units(rows)) < 2
    return is_same and not _may_be_two_codes(rows)


def _merged(rows: Sequence[PricedRow], scale: Decimal) -> CostLine:
    first = rows[0]
    quantity, unit_cost = first.quantity or _ZERO, first.unit_cost or _ZERO
    description = first.cells.description
    if len(rows) > 1:
        quantity = sum((row.quantity or _ZERO for row in rows), _ZERO)
        if quantity:
            unit_cost = sum(row.amount or _ZERO for row in rows) / quantity
        description = "; ".join(dict.fromkeys(filter(None, (r.cells.description for r in rows))))
    return CostLine(
        quantity=_JSON_PRECISION.plus(quantity),
        unit_cost=_JSON_PRECISION.multiply(unit_cost, scale),
        description=" ".join(description.split()) or None,
        unit=next(filter(None, (unit_of_quantity(row.cells) for row in rows)), None),
        source=_source(rows),
    )


def _may_be_two_codes(rows: Sequence[PricedRow]) -> bool:
    descriptions = {row.cells.description for row in rows}
    return any(row.has_numeric_code for row in rows) and (
        len(descriptions) > 1 or "" in descriptions
    )


def _prices(rows: Sequence[PricedRow]) -> list[Decimal]:
    return list(dict.fromkeys(row.unit_cost or _ZERO for row in rows))


def _units(rows: Sequence[PricedRow]) -> set[str]:
    return {normalised(row.cells.unit).replace(".", "") for row in rows} - {""}


def _source(rows: Sequence[PricedRow]) -> str:
    if len(rows) == 1:
        return rows[0].place
    numbers = defaultdict(list)
    for row in rows:
        numbers[row.header.table.name].append(str(row.source.number))
    return "; ".join(
        f"{name}, row{'s' * (len(them) > 1)} {', '.join(them)}" for name, them in numbers.items()
    )


def _described(repeated: Mapping[str, Sequence[PricedRow]]) -> list[str]:
    """Describe repeated codes, starting with those at different prices."""
    return [
        f"{rows[0].code} at {join_names(map(format_number, _prices(rows)))} ({_source(rows[:8])})"
        for rows in sorted(repeated.values(), key=lambda rows: len(_prices(rows)) == 1)
    ]
