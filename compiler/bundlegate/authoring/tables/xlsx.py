"""Reads XLSX workbooks.

Calamine reads the values. One pass over each sheet's XML adds what Calamine leaves out: formats,
what is hidden or merged, and which cells hold formulas.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from io import BytesIO
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from bundlegate.authoring.tables.cell_formats import CellFormat, TextRun, marked_text, parse_format
from bundlegate.authoring.tables.sheet import Sheet, uncalculated
from bundlegate.authoring.tables.table import Table
from bundlegate.authoring.tables.xlsx_parts import add_objects, related_parts

_BUILT_IN_FORMATS = {"2": "0.00", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
_TRUE = ("1", "true")
_LAST_COLUMN = 16_384


class _SharedTexts(NamedTuple):
    """The texts that cells refer to by their index."""

    lengths: list[int]
    marked: dict[int, str]  # those of which a part is struck or raised


def read_xlsx(name: str, content: bytes, archive: ZipFile) -> Iterator[Table]:
    workbook = fromstring(archive.read("xl/workbook.xml"))
    # A program that calculates nothing stores 0 for each formula, and asks Excel to calculate.
    zero_is_unknown = any(it.get("fullCalcOnLoad") in _TRUE for it in workbook.findall("{*}calcPr"))
    formats, texts = _cell_formats(archive), _shared_texts(archive)
    values = CalamineWorkbook.from_filelike(BytesIO(content))
    sheet = Sheet(name)
    for entry, member in _worksheets(workbook, archive):
        is_hidden = entry.get("state", "visible") != "visible"
        sheet = sheet.next_sheet(entry.attrib["name"], is_hidden)
        add_objects(sheet, archive, member)
        scan = _SheetScan(sheet, formats, texts)
        with archive.open(member) as xml:
            scan.run(xml)  # first, since it checks the limits before Calamine makes room
        source = _without_its_extent(archive, member) if scan.has_whole_rows else values
        stored = source.get_sheet_by_name(sheet.name, load_merged_cells=False)
        grid = sheet.grid_of(stored.to_python(skip_empty_area=False, preserve_errors=True))
        for row, column, text in scan.marked_cells:
            grid[row][column] = text
        for (row, column), gave_text in scan.formulas.items():
            value = grid[row][column]
            if (value == "0" and zero_is_unknown) or not (value or gave_text):
                grid[row][column] = uncalculated(row, column)
        yield sheet.table_of(grid)


class _SheetScan:
    """Fills in a `Sheet` from the start tags of its XML, without building a tree."""

    def __init__(
        self, sheet: Sheet, formats: Mapping[str, CellFormat], texts: _SharedTexts
    ) -> None:
        self.formulas: dict[tuple[int, int], bool] = {}  # and whether the stored result is text
        self.marked_cells: list[tuple[int, int, str]] = []
        self._sheet, self._formats, self._texts = sheet, formats, texts
        self.has_whole_rows = False  # its extent is written as `1:39`, which Calamine refuses
        self._row = self._column = -1
        self._row_number = ""
        self._cell: Mapping[str, str] = {}  # the attributes of the cell that is open
        self._awaits_text_index = False

    def run(self, xml: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        if self._texts.lengths:
            parser.CharacterDataHandler = self._note_shared_text
        parser.ParseFile(xml)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            self._cell = attributes
            address = attributes.get("r", "")
            letters = address.removesuffix(self._row_number)
            if letters.isalpha():  # the usual case, and much quicker
                self._column = _column(letters)
            elif address:
                self._row, self._column = _position(address)
                self._row_number = str(self._row + 1)
            else:
                self._column += 1
        elif tag in ("v", "f", "is") and self._column >= 0:
            self._fill_cell(tag)
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            self._row_number = str(self._row + 1)
            if attributes.get("hidden") in _TRUE:
                self._sheet.hidden_rows.add(self._row)
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            first, last = int(attributes["min"]), min(int(attributes["max"]), _LAST_COLUMN)
            self._sheet.hidden_columns.update(range(max(first - 1, 0), last))
        elif tag == "dimension":
            self.has_whole_rows = attributes.get("ref", "")[:1].isdigit()
        elif tag == "extLst":
            self._column = -1  # the formulas in it belong to no cell
        elif tag == "mergeCell":
            first_cell, _, last_cell = attributes["ref"].partition(":")
            (top, column), (bottom, _right) = (
                _position(first_cell),
                _position(last_cell or first_cell),
            )
            self._sheet.merged.append((column, top, bottom))

    def _fill_cell(self, tag: str) -> None:
        place = row, column = self._row, self._column
        self._sheet.extend_to(row, column)
        if tag == "f":
            self.formulas[place] = False
            return
        kind = self._cell.get("t")
        if kind == "str" and place in self.formulas:
            self.formulas[place] = True
        elif kind == "s":
            self._awaits_text_index = True
        if cell_format := self._formats.get(self._cell.get("s", "0")):
            self._sheet.formats.append((row, column, cell_format))

    def _note_shared_text(self, index: str) -> None:
        if self._awaits_text_index and index.strip().isdecimal():
            self._sheet.count_characters(self._texts.lengths[int(index)])
            if text := self._texts.marked.get(int(index)):
                self.marked_cells.append((self._row, self._column, text))
        self._awaits_text_index = False


def _without_its_extent(archive: ZipFile, member: str) -> CalamineWorkbook:
    """The workbook with this one sheet, and without the sheet's optional `dimension`."""
    copy = BytesIO()
    with ZipFile(copy, "w") as changed:
        changed.writestr(member, re.sub(rb"<[\w:]*dimension [^>]*/>", b"", archive.read(member)))
        for other in (it for it in archive.namelist() if "worksheets/" not in it and it != member):
            changed.writestr(other, archive.read(other))
    return CalamineWorkbook.from_filelike(BytesIO(copy.getvalue()))


def _worksheets(workbook: Element, archive: ZipFile) -> Iterator[tuple[Element, str]]:
    """Each sheet's entry in the workbook, with the archive's member that holds it."""
    parts = related_parts(archive, "xl/workbook.xml")
    members = {it.id: it.member for it in parts if it.kind == "worksheet"}
    for entry in workbook.findall("{*}sheets/{*}sheet"):
        relation_id = next((value for key, value in entry.items() if key.endswith("}id")), "")
        if relation_id in members:
            yield entry, members[relation_id]


def _cell_formats(archive: ZipFile) -> dict[str, CellFormat]:
    """By style number, the formats that change how a cell reads."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        custom.attrib["numFmtId"]: custom.attrib["formatCode"]
        for custom in styles.findall("{*}numFmts/{*}numFmt")
    }
    fonts = enumerate(styles.findall("{*}fonts/{*}font"))
    struck = {str(index) for index, font in fonts if _is_struck(font)}
    formats = (
        parse_format(codes.get(style.get("numFmtId", ""), ""), style.get("fontId") in struck)
        for style in styles.findall("{*}cellXfs/{*}xf")
    )
    return {str(index): it for index, it in enumerate(formats) if it}


def _shared_texts(archive: ZipFile) -> _SharedTexts:
    texts = _SharedTexts([], {})
    if "xl/sharedStrings.xml" not in archive.namelist():
        return texts
    with archive.open("xl/sharedStrings.xml") as xml:
        elements = (element for _, element in iterparse(xml) if element.tag.endswith("}si"))
        for index, element in enumerate(elements):
            texts.lengths.append(sum(map(len, element.itertext())))
            is_plain = len(element) == 1 and element[0].tag.endswith("}t")
            if not is_plain and (text := marked_text(map(_run, element.findall("{*}r")))):
                texts.marked[index] = text
            element.clear()
    return texts


def _run(run: Element) -> TextRun:
    return TextRun(
        run.findtext("{*}t", ""),
        is_struck=any(map(_is_struck, run.findall("{*}rPr"))),
        is_raised=bool(run.findall("{*}rPr/{*}vertAlign[@val='superscript']")),
    )


def _is_struck(font: Element) -> bool:
    return any(it.get("val", "1") in _TRUE for it in font.findall("{*}strike"))


def _position(address: str) -> tuple[int, int]:
    """The row and column of an address such as `B7`."""
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :]) - 1, _column(letters)


@cache
def _column(letters: str) -> int:
    if len(letters) > 3:
        raise ValueError(f"there is no column {letters[:9]}")
    return (_column(letters[:-1]) + 1) * 26 + ord(letters[-1].upper()) - ord("A") if letters else -1
