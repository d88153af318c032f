"""A table as its file holds it. Every cell is text, so that `12.10` stays `12.10`."""

from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from typing import NamedTuple

from bundlegate.base import limits
from bundlegate.base.errors import Refusal


class StoredNumber(str):
    """A cell that its file holds as a number. Its text has a decimal point and no grouping."""

    __slots__ = ()  # there may be millions


class ShownNumber(str):
    """A stored number with what its format adds, such as `4.5%`. It keeps the decimal point."""


class NumberFormat(NamedTuple):
    """The part of a number format that changes what a number means."""

    before: str = ""
    after: str = ""
    power_of_ten: int = 0  # 2 for percent, and -3 for a format that shows thousands

    def apply(self, number: str) -> ShownNumber:
        """Show the number without rounding it."""
        value = Decimal(number)
        if self.power_of_ten:
            value = value.scaleb(self.power_of_ten).normalize()
        before = self.before + " " * (self.before[-1:] not in ("", "$", "€", "£"))
        after = " " * (self.after[:1] not in ("", "%")) + self.after
        return ShownNumber(f"{'-' * (value < 0)}{before}{abs(value):f}{after}")


class StoredDate(str):
    """A cell that its workbook holds as a date or a time."""


class Uncalculated(str):
    """A formula with no stored value. Its text names the cell."""


# Markdown cannot hide a row, so one that a workbook hid ends in this cell.
HIDDEN_MARK = "(hidden row)"
HIDDEN_COLUMNS = "Hidden columns: "  # starts the line that names them, below the table
STRUCK = "~~"  # stands on both sides of text that is struck through


class Row(NamedTuple):
    number: int  # the row in a sheet, or the line in markdown
    cells: Sequence[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if 0 <= column < len(self.cells) else ""


class Table(NamedTuple):
    file: str
    rows: Sequence[Row]
    sheet: str = ""
    is_hidden: bool = False
    hidden_rows: Set[int] = frozenset()
    hidden_columns: Set[int] = frozenset()
    captions: Sequence[Row] = ()  # the text just above and below a table in markdown
    merged: Mapping[tuple[int, int], str] = {}  # the text that covers a cell from above
    formats: Mapping[tuple[int, int], NumberFormat] = {}  # by row number and column
    text_boxes: Sequence[str] = ()  # the texts that are laid over a sheet
    left_out: Mapping[str, int] = {}  # by kind, what else it holds besides its cells

    @property
    def name(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file

    def label(self, row: int, column: int) -> str:
        """The text that a cell's format shows beside its number, such as `€`."""
        shown = self.formats.get((row, column))
        return f"{shown.before} {shown.after}".strip() if shown else ""

    def as_shown(self) -> "Table":
        """The table with each number as its format shows it: `4.5%` for a stored 0.045."""
        grid = {row.number: list(row.cells) for row in self.rows} if self.formats else {}
        for (number, column), shown in self.formats.items():
            grid[number][column] = shown.apply(grid[number][column])
        return self._replace(rows=[Row(*it) for it in grid.items()] or self.rows, formats={})


def check_rows(name: str, count: int) -> None:
    if count > limits.TABLE_ROWS:
        raise Refusal(f"{name} is past the limit of {limits.TABLE_ROWS} rows; split or filter it")


def check_cells(name: str, count: int) -> None:
    """Refuse a file with too many cells. The empty ones between the filled ones count too."""
    if count > limits.TABLE_CELLS:
        raise Refusal(
            f"{name} is past the limit of {limits.TABLE_CELLS} cells in a file; split it, or"
            " delete stray values far to the right"
        )


def check_characters(name: str, count: int) -> None:
    """A workbook stores a repeated text once, so its size does not show how much it holds."""
    if count > limits.SOURCE_BYTES:
        limit = limits.SOURCE_BYTES // limits.MEGABYTE
        raise Refusal(f"{name} is past the limit of {limit} MB of text in its cells; split it")


def column_letters(index: int) -> str:
    """A spreadsheet's name for a column that is counted from 0."""
    above, last = divmod(index, 26)
    return (column_letters(above - 1) if above else "") + chr(ord("A") + last)
