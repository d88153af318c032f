"""Reads OpenDocument spreadsheets, one row at a time.

The format stores each cell's value beside its text as shown, so no number format has to be read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from bundlegate.authoring.tables.cell_formats import CellFormat, TextRun, marked_text
from bundlegate.authoring.tables.sheet import Sheet, uncalculated
from bundlegate.authoring.tables.table import NumberFormat, StoredDate, StoredNumber, Table

_DRAW, _OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}"
    for part in ("drawing", "office", "style", "table", "text")
)
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_SHAPES = (f"{_DRAW}text-box", f"{_DRAW}custom-shape", f"{_DRAW}rect")
_OBJECTS = {f"{_OFFICE}annotation": "comment", f"{_DRAW}control": "form control"}
_FRAMED = {f"{_DRAW}image": "image", f"{_DRAW}object": "chart"}
_SHOWN_NUMBER = re.compile(r"(\D*)(?:.*\d)(\D*)")
_LAST_COLUMN = 16_384


class _Style(NamedTuple):
    is_struck: bool = False
    is_raised: bool = False
    is_hidden: bool = False


def read_ods(name: str, archive: ZipFile) -> Iterator[Table]:
    styles: dict[str, _Style] = {}
    builder = _SheetBuilder(Sheet(name), styles)
    for member in ("styles.xml", "content.xml"):
        if member not in archive.namelist():
            continue
        with archive.open(member) as xml:
            for is_start, element in _elements(xml):
                if element.tag == f"{_TABLE}table" and is_start:
                    is_hidden = builder.style_of(element).is_hidden
                    sheet = builder.sheet.next_sheet(element.get(f"{_TABLE}name", ""), is_hidden)
                    builder = _SheetBuilder(sheet, styles)
                elif element.tag == f"{_TABLE}table":
                    yield builder.sheet.table_of(builder.sheet.grid_of(builder.values))
                elif element.tag == f"{_STYLE}style" and not is_start:
                    styles[element.get(f"{_STYLE}name", "")] = _style(element, styles)
                elif not is_start:
                    builder.add(element)


def _elements(xml: IO[bytes]) -> Iterator[tuple[bool, Element]]:
    """Each element's start and end. Rows and cells are dropped from the tree once they are read."""
    open_elements: list[Element] = []
    for event, element in iterparse(xml, ("start", "end")):
        yield event == "start", element
        if event == "start":
            open_elements.append(element)
        elif open_elements.pop().tag.startswith(_TABLE) and open_elements:
            del open_elements[-1][:]


class _SheetBuilder:
    """Places a sheet's columns, cells and rows, each of which may stand for a run of equal ones."""

    def __init__(self, sheet: Sheet, styles: Mapping[str, _Style]) -> None:
        self.sheet, self._styles = sheet, styles
        self.values: list[list[object]] = []
        self._column_styles: list[str] = []
        self._cells: list[tuple[int, object, CellFormat | None]] = []  # those of the open row
        self._row = self._column = 0

    def style_of(self, element: Element, default: str = "") -> _Style:
        return self._styles.get(element.get(f"{_TABLE}style-name", default), _Style())

    def add(self, element: Element) -> None:
        if element.tag in _CELLS:
            self._add_cell(element)
        elif element.tag == f"{_TABLE}table-row":
            self._end_row(element)
        elif element.tag == f"{_TABLE}table-column":
            first = len(self._column_styles)
            count = min(_count(element, "columns-repeated"), _LAST_COLUMN - first)
            self._column_styles += [element.get(f"{_TABLE}default-cell-style-name", "")] * count
            if _is_hidden(element):
                self.sheet.hidden_columns.update(range(first, first + count))
        elif element.tag in _SHAPES:
            runs = _paragraph_runs(element.iter(f"{_TEXT}p"), self._styles)
            if text := marked_text(runs) or "".join(it.text for it in runs).strip():
                self.sheet.text_boxes.append(text)
        elif element.tag in _OBJECTS:
            self.sheet.left_out[_OBJECTS[element.tag]] += 1
        elif element.tag == f"{_DRAW}frame":  # after its content comes a picture of it
            self.sheet.left_out.update(_FRAMED[it.tag] for it in element[:1] if it.tag in _FRAMED)

    def _add_cell(self, cell: Element) -> None:
        first, row = self._column, self._row
        self._column += _count(cell, "columns-repeated")
        if (span := _count(cell, "rows-spanned")) > 1:
            self.sheet.merged.append((first, row, row + span - 1))
        value, cell_format = _read_cell(cell, self._styles)
        if value is None:
            value = uncalculated(row, first)
        if value != "" and cell.tag == _CELLS[0]:
            self.sheet.extend_to(row, self._column - 1)
            if self._column > _LAST_COLUMN:
                raise ValueError(f"row {row + 1} has more than {_LAST_COLUMN} columns")
            if self.style_of(cell, "".join(self._column_styles[first : first + 1])).is_struck:
                cell_format = CellFormat(is_struck=True)
            self._cells += ((column, value, cell_format) for column in range(first, self._column))

    def _end_row(self, element: Element) -> None:
        rows = range(self._row, self._row + _count(element, "rows-repeated"))
        if self._cells:
            self.sheet.extend_to(rows[-1], 0)
            cells: list[object] = [""] * self.sheet.width
            self.values += [[]] * (rows.start - len(self.values)) + [cells] * len(rows)
        for column, value, cell_format in self._cells:
            cells[column] = value
            if isinstance(value, str):
                self.sheet.count_characters(len(value) * len(rows))
            if cell_format:
                self.sheet.formats += ((row, column, cell_format) for row in rows)
        if self._cells and _is_hidden(element):
            self.sheet.hidden_rows.update(rows)
        self._row, self._column, self._cells = rows.stop, 0, []


def _read_cell(cell: Element, styles: Mapping[str, _Style]) -> tuple[object, CellFormat | None]:
    """A cell's value and format. The value is None for a formula that was never calculated."""
    kind, paragraphs = cell.get(f"{_OFFICE}value-type"), cell.findall(f"{_TEXT}p")
    runs = _paragraph_runs(paragraphs, styles)
    shown = "".join(run.text for run in runs).strip()
    if cell.get(f"{_TABLE}formula") and not (kind or paragraphs):
        return None, None
    if kind == "date":
        return StoredDate(cell.get(f"{_OFFICE}date-value", shown).replace("T", " ")), None
    if kind not in ("float", "currency", "percentage") or shown.startswith(("#", "Err:")):
        return marked_text(runs) or shown, None
    value = float(cell.attrib[f"{_OFFICE}value"])
    if re.fullmatch(r"\d+[.,]?\d*", shown) and float(shown.replace(",", ".")) == value:
        return StoredNumber(shown.replace(",", ".")), None  # with its zeros, as in the code 12.10
    if re.fullmatch(r"\d+(?:[-/]\d+)+", shown) and float(re.sub(r"\D", "", shown)) == value:
        return shown, None  # a code in a mask, such as 807-04654
    around = _SHOWN_NUMBER.fullmatch(shown)
    before, after = (it.strip(" \u00a0-−(),.") for it in (around.groups() if around else ("", "")))
    number = NumberFormat(before, after, 2 * (kind == "percentage"))
    return value, CellFormat(number=number) if any(number) else None


def _paragraph_runs(paragraphs: Iterable[Element], styles: Mapping[str, _Style]) -> list[TextRun]:
    return [run for it in paragraphs for run in (*_runs(it, styles), TextRun("\n"))]


def _runs(paragraph: Element, styles: Mapping[str, _Style]) -> Iterator[TextRun]:
    yield TextRun(paragraph.text or "")
    for part in paragraph:
        style = styles.get(part.get(f"{_TEXT}style-name", ""), _Style())
        # An element with no text is a space, a tab or a line break.
        yield TextRun("".join(part.itertext()) or " ", style.is_struck, style.is_raised)
        yield TextRun(part.tail or "")


def _style(element: Element, styles: Mapping[str, _Style]) -> _Style:
    style = styles.get(element.get(f"{_STYLE}parent-style-name", ""), _Style())
    for properties in element:
        if line := properties.get(f"{_STYLE}text-line-through-style"):
            style = style._replace(is_struck=line != "none")
        if position := properties.get(f"{_STYLE}text-position"):
            style = style._replace(is_raised=not position.startswith(("0", "-", "sub")))
        if properties.get(f"{_TABLE}display") == "false":
            style = style._replace(is_hidden=True)
    return style


def _count(element: Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}", 1)))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"
