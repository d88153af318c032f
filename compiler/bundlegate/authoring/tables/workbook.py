"""XLSX workbooks. Calamine reads the values; `sheet_xml` adds what it leaves out."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from io import BytesIO
from math import isfinite
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as BadCompression  # noqa: N812

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from bundlegate.authoring.source_file import open_office_file
from bundlegate.authoring.tables.sheet_xml import SheetXml, worksheets
from bundlegate.authoring.tables.table import (
    NumberFormat,
    Row,
    StoredDate,
    StoredNumber,
    Table,
    Uncalculated,
    check_cells,
    check_rows,
)
from bundlegate.base.errors import Refusal

SUFFIXES = (".xlsx", ".xlsm")


def read_workbook(name: str, content: bytes) -> list[Table]:
    try:
        return list(_tables(name, content))
    except (CalamineError, BadZipFile, BadCompression, KeyError, ParseError) as error:
        raise Refusal(f"{name} cannot be read as a workbook ({error}); save it again") from None


def _tables(name: str, content: bytes) -> Iterator[Table]:
    archive = open_office_file(name, content)
    workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    visibility = {sheet.name: sheet.visible for sheet in workbook.sheets_metadata}
    cells_so_far = 0
    for xml in worksheets(archive):
        table = Table(name, (), xml.name, visibility[xml.name] != SheetVisibleEnum.Visible)
        _check_extent(table.name, *xml.extent())  # before Calamine makes room for it
        sheet = workbook.get_sheet_by_name(xml.name, load_merged_cells=False)
        # The XML may declare another size than it has.
        height, width = (last + 1 for last in sheet.end or (0, 0))
        _check_extent(table.name, height, width, cells_so_far)
        cells_so_far += height * width
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = [list(map(_text, row)) for row in values]
        formats = _show_looks(grid, xml)
        _name_uncalculated(grid, xml, table.name)
        formats = {
            (r, c): it for (r, c), it in formats.items() if type(grid[r - 1][c]) is StoredNumber
        }
        rows = [Row(number, cells) for number, cells in enumerate(grid, 1)]
        merged = {
            (row.number, column): rows[top - 1].cell(column)
            for column, top, bottom in xml.merged_downwards()
            for row in rows[top:bottom]
        }
        yield table._replace(
            rows=rows,
            hidden_rows=xml.hidden_rows(),
            hidden_columns=set(xml.hidden_columns()),
            merged=merged,
            formats=formats,
        )


def _check_extent(name: str, rows: int, columns: int, in_earlier_sheets: int = 0) -> None:
    check_rows(name, rows)
    check_cells(name, rows * columns + in_earlier_sheets)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | int) and type(value) is not bool and isfinite(value):
        digits = f"{value:.15g}"  # all that Excel itself keeps; the rest is binary noise
        return StoredNumber(f"{Decimal(digits):f}" if "e" in digits else digits)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time | timedelta):
        return StoredDate(value)
    return value.value if isinstance(value, CellError) else str(value)


def _show_looks(grid: list[list[str]], xml: SheetXml) -> dict[tuple[int, int], NumberFormat]:
    """Makes the cells read as they are shown, and returns the numbers' formats."""
    for row, column, text in xml.marked_cells():
        grid[row][column] = text
    formats = {}
    for row, column, look in xml.styled_cells():
        if row < len(grid) and column < len(grid[row]):
            grid[row][column] = cell = look.shown(grid[row][column])
            if look.number and type(cell) is StoredNumber:
                formats[row + 1, column] = look.number
    return formats


def _name_uncalculated(grid: list[list[str]], xml: SheetXml, name: str) -> None:
    width = len(grid[0]) if grid else 0
    for row, column, address in xml.uncalculated_cells(name):
        grid += ([""] * width for _ in range(row + 1 - len(grid)))
        grid[row] += [""] * (column + 1 - len(grid[row]))
        grid[row][column] = Uncalculated(f"(the formula in {address} has no stored value)")
