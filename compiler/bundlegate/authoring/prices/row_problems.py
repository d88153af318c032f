"""What can keep a row from becoming a cost line, and the way out of each problem."""

import re
from collections.abc import Iterator

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import (
    Ambiguous,
    NumberReader,
    Unreadable,
    describe_struck,
    is_wholly_struck,
)
from bundlegate.authoring.prices.header import Header
from bundlegate.authoring.prices.priced_row import Cells, PricedRow
from bundlegate.authoring.prices.sheet_options import Role, quoted
from bundlegate.authoring.tables.table import STRUCK, StoredDate, Uncalculated

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_EXCEL_ERROR = re.compile(r"#.*(?:[!?]|/A|/T)")

# What is wrong, and the way out.
RowProblem = tuple[str, str]
UNREADABLE = ("some cells are not numbers", "Correct them, or empty them if they have no price.")
UNCALCULATED = (
    "some formulas have no stored value",
    "Open the workbook in Excel or LibreOffice, let it calculate, and save it.",
)
AMBIGUOUS = (
    "some numbers could be read two ways",
    "Say which mark the sheet uses for decimals: --decimal-mark , or --decimal-mark .",
)
BAD_CODE = (
    "some priced rows have no usable code",
    "Type each code as text, or leave the row out with --skip-rows.",
)
NEGATIVE = (
    "a cost line cannot be negative",
    "Work the deduction into the prices, or leave the row out with --skip-rows.",
)
HUNDREDTHS = (
    "some rows are in percent or øre, and no total shows what they cost",
    "Give each its total, or leave the row out with --skip-rows.",
)
SHIFTED = (
    "some rows do not fit the header's columns",
    "Line them up. A cell that holds the separator, as 12,50 may, needs quotes around it.",
)
HEADLESS = (
    "some rows look like cost lines, but stand under no price header",
    "Put a header above them that names a quantity and a unit cost, or remove them.",
)
SHARED = (
    "some rows share a merged price cell with the row above",
    "Unmerge it, and give each row its own price.",
)
MONEY_AS_QUANTITY = (
    "some rows have money where the quantity belongs, and no price",
    "Move each amount to its column, or leave the row out with --skip-rows.",
)
ADJUSTED = (
    "some rows have a discount or a factor, and no total shows whether the price includes it",
    "Give each its total, or pass --ignore-totals to take the prices as they stand.",
)
# These concern a single row, so the rest of the table can be read without it.
MAY_BE_SKIPPED = {UNREADABLE, BAD_CODE, NEGATIVE, HUNDREDTHS, HEADLESS, SHARED, MONEY_AS_QUANTITY}


def unreadable_cells(
    header: Header, cells: Cells, numbers: NumberReader
) -> Iterator[tuple[RowProblem, str]]:
    roles: tuple[Role, ...] = ("quantity", "unit_cost", "total")
    for role in roles:
        cell = getattr(cells, role)
        try:
            numbers.read(cell)
        except Unreadable as why:
            kind = AMBIGUOUS if isinstance(why, Ambiguous) else UNREADABLE
            yield (
                UNCALCULATED if type(cell) is Uncalculated else kind,
                f"{header.name_of(role)} {why}",
            )


def problem_with(line: PricedRow) -> tuple[RowProblem, str] | None:
    cell = line.cells.code
    if type(cell) is Uncalculated:
        return UNCALCULATED, f"the code is unknown {cell}"
    if type(cell) is StoredDate or (not line.header.table.sheet and words.DATE.fullmatch(cell)):
        return BAD_CODE, f"Excel has made it the date {cell}"
    if _ROUNDED.fullmatch(cell):
        return BAD_CODE, f"Excel has rounded it to {cell}"
    if STRUCK in cell or (not cell and is_wholly_struck(line.cells.description)):
        return BAD_CODE, describe_struck(cell or line.cells.description)
    if _EXCEL_ERROR.fullmatch(line.code):
        return BAD_CODE, quoted(" ".join(line.source.cells))
    if (line.quantity or 0) < 0 or (line.unit_cost or 0) < 0:
        return NEGATIVE, f"{line.code} is {line.quantity} × {line.unit_cost}"
    if line.amount and not line.total and words.IN_HUNDREDTHS.match(line.cells.unit):
        return HUNDREDTHS, f"{line.code} is {line.quantity} × {line.unit_cost} ({line.cells.unit})"
    return None
