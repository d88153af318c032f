"""A workbook's sheet as a reader finds it, and the table that a person would see in it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from math import isfinite

from bundlegate.authoring.tables.cell_formats import CellFormat
from bundlegate.authoring.tables.table import (
    Row,
    StoredDate,
    StoredNumber,
    Table,
    Uncalculated,
    check_cells,
    check_characters,
    check_rows,
    column_letters,
)


@dataclass
class Sheet:
    """Rows and columns are counted from 0."""

    file: str
    name: str = ""
    is_hidden: bool = False
    cells_in_earlier_sheets: int = 0
    characters_so_far: int = 0  # in this and earlier sheets
    height: int = 0
    width: int = 0
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # column, top and bottom row
    formats: list[tuple[int, int, CellFormat]] = field(default_factory=list)
    text_boxes: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def cells_so_far(self) -> int:
        return self.cells_in_earlier_sheets + self.height * self.width

    def next_sheet(self, name: str, is_hidden: bool) -> "Sheet":
        """An empty sheet of the same file, whose limits it shares."""
        return Sheet(self.file, name, is_hidden, self.cells_so_far, self.characters_so_far)

    def count_characters(self, count: int) -> None:
        self.characters_so_far += count
        check_characters(self.file, self.characters_so_far)

    def extend_to(self, row: int, column: int) -> None:
        """Make room for a cell, within the limits: one in a far corner makes a grid of billions."""
        if row >= self.height or column >= self.width:
            self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
            check_rows(f"{self.file}, sheet {self.name}", self.height)
            check_cells(f"{self.file}, sheet {self.name}", self.cells_so_far)

    def grid_of(self, values: Iterable[Iterable[object]]) -> list[list[str]]:
        """The values as text, in rows of the sheet's full width."""
        grid = [list(map(_as_text, row)) for row in values]
        grid += ([] for _ in range(self.height - len(grid)))
        for cells in grid:
            cells += [""] * (self.width - len(cells))
        return grid

    def table_of(self, grid: list[list[str]]) -> Table:
        number_formats = {}
        for row, column, cell_format in self.formats:
            grid[row][column] = cell = cell_format.apply(grid[row][column])
            if cell_format.number and type(cell) is StoredNumber:
                number_formats[row + 1, column] = cell_format.number
        rows = [Row(number, cells) for number, cells in enumerate(grid, 1)]
        # Merged ranges cannot overlap in a sound file, so this holds only against a damaged one.
        check_cells(self.file, sum(min(end, len(rows)) - top for _, top, end in self.merged))
        return Table(
            self.file,
            rows,
            self.name,
            self.is_hidden,
            hidden_rows={row + 1 for row in self.hidden_rows},
            hidden_columns=self.hidden_columns,
            merged={
                (row.number, column): rows[top].cell(column)
                for column, top, bottom in self.merged
                for row in rows[top + 1 : bottom + 1]
            },
            formats=number_formats,
            text_boxes=self.text_boxes,
            left_out=self.left_out,
        )


def uncalculated(row: int, column: int) -> Uncalculated:
    return Uncalculated(f"(the formula in {column_letters(column)}{row + 1} has no stored value)")


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip() if type(value) is str else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int) and isfinite(value):
        digits = f"{value:.15g}"  # all that Excel itself keeps; the rest is binary noise
        return StoredNumber(f"{Decimal(digits):f}" if "e" in digits else digits)
    if isinstance(value, timedelta):  # in hours, as a sheet shows it
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        return StoredDate(f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    if isinstance(value, date | time):
        return StoredDate(value)
    return str(getattr(value, "value", value))  # an error's value is its text, such as #REF!
