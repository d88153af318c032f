"""Finds the unit of a row's quantity, wherever the sheet writes it."""

import re

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import parse_number, without_its_pack
from bundlegate.authoring.prices.header import Header, unit_in_heading
from bundlegate.authoring.prices.priced_row import Cells
from bundlegate.authoring.tables.table import Row

_PRICE_PER_UNIT = re.compile(rf"(.{{1,30}}?) ?(?:each|ea\.?|(?:/|per |pr\.? )({words.UNIT}))")
_WITH_UNIT = re.compile(rf"(.*\d) ?({words.UNIT})")


def with_unit(header: Header, row: Row, cells: Cells) -> Cells:
    """Fill an empty unit from the quantity's cell or format, a merged cell, or the heading."""
    if type(cells.unit_cost) is str and (per_unit := _PRICE_PER_UNIT.fullmatch(cells.unit_cost)):
        unit = per_unit[2] or ""
        if parse_number(per_unit[1]) and (not unit or cells.unit in ("", unit)):
            cells = cells._replace(unit_cost=per_unit[1], unit=cells.unit or unit)
    if "unit_cost" not in header.columns and not (cells.quantity and "ea" in cells.total[-4:]):
        cells = cells._replace(total=without_its_pack(cells.total))  # the row buys one pack
    quantity = cells.quantity
    if not quantity:
        return cells
    if (
        not parse_number(quantity)
        and (match := _WITH_UNIT.fullmatch(quantity))
        and parse_number(match[1])
    ):
        number, unit = match.groups()
        # Beside another unit, it is unclear which of the two the price is for.
        return cells._replace(quantity=number, unit=unit) if cells.unit in ("", unit) else cells
    if cells.unit:
        return cells
    table, column = header.table, header.columns["quantity"]
    label = table.label(row.number, column)
    return cells._replace(
        unit=table.merged.get((row.number, header.columns.get("unit", -1)))
        or (quantity if words.LUMP_SUM.fullmatch(quantity) else "")
        or (label if re.fullmatch(words.UNIT, label) and not parse_number(f"1 {label}") else "")
        or unit_in_heading(header.row.cells[column])
    )


def unit_of_quantity(cells: Cells) -> str:
    """The unit of a row's quantity: `kWh`, also where the sheet gives its price's, `øre/kWh`."""
    price_per = words.PRICE_PER.match(cells.unit)
    return cells.unit[price_per.end() :] if price_per else cells.unit
