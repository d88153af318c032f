"""Reads Excel's older XLS workbooks with xlrd, which also reports formats and what is hidden."""

import struct
from collections.abc import Iterator
from datetime import timedelta
from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd

from bundlegate.authoring.tables.cell_formats import TextRun, marked_text, parse_format
from bundlegate.authoring.tables.sheet import Sheet
from bundlegate.authoring.tables.table import Table

_DAMAGE = (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, struct.error, TypeError)
_SUPERSCRIPT = 1
_OBJECT_RECORD = 0x5D
_OBJECTS = {
    2: "shape",
    5: "chart",
    6: "shape",
    8: "image",
    11: "form control",
    12: "form control",
    25: "comment",
}


def read_xls(name: str, content: bytes) -> Iterator[Table]:
    """Raises ValueError if the file is damaged or has a password."""
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=StringIO(),
        )
        yield from _tables(name, book)
    except _DAMAGE as error:
        raise ValueError(error) from None


def _tables(name: str, book: Any) -> Iterator[Table]:
    codes = {key: it.format_str or "" for key, it in book.format_map.items()}
    formats = [
        parse_format(codes.get(it.format_key, ""), book.font_list[it.font_index].struck_out)
        for it in book.xf_list
    ]
    sheet = Sheet(name)
    for index in range(book.nsheets):
        stored = book.sheet_by_index(index)
        sheet = sheet.next_sheet(stored.name, is_hidden=bool(stored.visibility))
        sheet.left_out.update(_objects(book, index))
        sheet.hidden_rows = {n for n, row in stored.rowinfo_map.items() if row.hidden}
        sheet.hidden_columns = {n for n, column in stored.colinfo_map.items() if column.hidden}
        sheet.merged = [(left, top, below - 1) for top, below, left, _ in stored.merged_cells]
        values = [stored.row_values(row) for row in range(stored.nrows)]
        for row, cells in enumerate(values):
            for column, value in enumerate(cells):
                if value != "":
                    sheet.extend_to(row, column)
                    if isinstance(value, str):
                        sheet.count_characters(len(value))
                    cells[column] = _value(book, stored, row, column)
                    if cell_format := formats[stored.cell_xf_index(row, column)]:
                        sheet.formats.append((row, column, cell_format))
        book.unload_sheet(index)
        yield sheet.table_of(sheet.grid_of(it[: sheet.width] for it in values[: sheet.height]))


def _objects(book: Any, index: int) -> Iterator[str]:
    """The kind of each object that is laid over a sheet. xlrd passes over their records."""
    at = book._sh_abs_posn[index]
    end = min((it for it in book._sh_abs_posn if it > at), default=book.base + book.stream_len)
    while at + 10 <= end:
        record, size, _, _, kind = struct.unpack_from("<5H", book.mem, at)
        if record == _OBJECT_RECORD and kind in _OBJECTS:
            yield _OBJECTS[kind]
        at += 4 + size


def _value(book: Any, stored: Any, row: int, column: int) -> object:
    kind, value = stored.cell_type(row, column), stored.cell_value(row, column)
    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[value]
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if kind == xlrd.XL_CELL_DATE and 0 <= value < 2_950_000:  # up to the year 9999
        code = book.format_map[book.xf_list[stored.cell_xf_index(row, column)].format_key]
        if "[h" in code.format_str.lower():  # hours that go on past 24
            return timedelta(days=value)
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        return moment.time() if value < 1 else moment if value % 1 else moment.date()
    if runs := stored.rich_text_runlist_map.get((row, column)):
        fonts = [(0, book.xf_list[stored.cell_xf_index(row, column)].font_index), *runs, (None, 0)]
        parts = ((value[a:b], book.font_list[font]) for (a, font), (b, _) in pairwise(fonts))
        marked = marked_text(
            TextRun(text, it.struck_out, it.escapement == _SUPERSCRIPT)
            for text, it in parts
            if text
        )
        return marked or value
    return value
