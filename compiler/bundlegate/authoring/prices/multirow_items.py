"""Joins items whose code is on one row and whose figures are on a later one, as in NS 3420."""

import re

from bundlegate.authoring.prices.priced_row import Cells, PricedRow

_NS_CODE_ALONE = re.compile(r"(?:[A-Z]+\d\S*)?")


def unfinished_item(item: Cells | None, row: PricedRow) -> Cells | None:
    """The coded row that still lacks its figures once this row has been read."""
    if row.is_sum:
        return item
    if row.code:
        if row.quantity is not None or row.unit_cost or row.total:
            return None
        is_page_title = item and not any(map(str.isdigit, row.code))
        return item if is_page_title else row.cells
    if item and _NS_CODE_ALONE.fullmatch(item.description):  # the item's title follows
        return item._replace(description=f"{item.description} {row.cells.description}".strip())
    return item


def with_code_from_above(item: Cells | None, row: PricedRow) -> Cells | None:
    """Give a row of figures the code of the item that it ends, or of a merged cell above it."""
    cells = row.cells
    if row.code:
        return None
    if item and _closes_an_item(row):
        unit = (
            cells.unit or item.unit or ("" if cells.quantity else "RS")
        )  # its description said `Rund sum`
        return cells._replace(code=item.code, description=item.description, unit=unit)
    code = row.merged_above("code")
    return cells._replace(code=code) if code and row.amount is not None else None


def _closes_an_item(row: PricedRow) -> bool:
    if row.quantity is None or row.is_tax or row.cells.unit == "%":
        return False
    if row.is_sum:  # `Lengde totalt` may label a quantity
        return bool(row.cells.unit and row.unit_cost and row.quantity != 1)
    return bool(row.cells.unit or row.unit_cost or row.quantity == 1)
