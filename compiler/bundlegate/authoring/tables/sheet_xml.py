"""What a workbook's values do not tell: which formulas were never calculated, what is hidden or
merged, and how each cell looks.

The sheet's XML is searched, not parsed: a library that reports them is nine times slower.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from bundlegate.authoring.tables.cell_formats import CellFormat, looks_by_style, marked_texts
from bundlegate.base import limits
from bundlegate.base.errors import Refusal

_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_ADDRESS = re.compile(rb"""\br=["']([A-Z]+)(\d+)""")
_DIMENSION = re.compile(rb"""<dimension ref=["'][A-Z]+\d+:([A-Z]+)(\d+)""")
_FILLED = re.compile(rb"""<c [^>]*?\br=["']([A-Z]+)(\d+)[^>]*(?<!/)>\s*<[vfi]""")
_FORMULA = re.compile(rb"<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(<v\b[^>]*>)?([^<]*)")
_HIDDEN_ROW = re.compile(rb"""<row [^>]*?\bhidden=["'](?:1|true)[^>]*""")
_MERGED = re.compile(rb"""<mergeCell ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")
_HIDDEN_COLUMNS = re.compile(rb"""<col [^>]*?\bhidden=["'](?:1|true)[^>]*""")
_SHARED_TEXT = re.compile(rb"""(<c [^>]*?\bt=["']s["'][^>]*>)\s*<v>(\d+)""")
# In a format for amounts, only a typed 12.10 may be a code that has lost its zero.
_ONE_DECIMAL = rb"(?=[^>]*+>\s*<v>\d++\.\d<)"
_LAST_COLUMN = 16_384


class SheetXml(NamedTuple):
    name: str
    xml: bytes
    looks: Mapping[bytes, CellFormat]  # by style, for those that change how a cell reads
    marked_texts: Mapping[bytes, str]
    never_calculated: bool  # the file was written by a program that stores 0 for each formula

    def extent(self) -> tuple[int, int]:
        """Rows and columns. A stray value in a far corner would make a grid of billions."""
        declared = _DIMENSION.search(self.xml, 0, 4096)
        rows, columns = (int(declared[2]), _column(declared[1]) + 1) if declared else (0, 0)
        if not 0 < rows <= limits.TABLE_ROWS or rows * columns > limits.TABLE_CELLS:
            rows = columns = 0  # formatting alone also stretches the declared size
            for cell in _FILLED.finditer(self.xml):
                rows, columns = max(rows, int(cell[2])), max(columns, _column(cell[1]) + 1)
        return rows, columns

    def marked_cells(self) -> Iterator[tuple[int, int, str]]:
        for tag, index in _SHARED_TEXT.findall(self.xml) if self.marked_texts else ():
            if index in self.marked_texts and (address := _ADDRESS.search(tag)):
                yield int(address[2]) - 1, _column(address[1]), self.marked_texts[index]

    def styled_cells(self) -> Iterator[tuple[int, int, CellFormat]]:
        for_amounts = [style for style, look in self.looks.items() if look.is_for_amounts]
        yield from self._cells_in(for_amounts, holding=_ONE_DECIMAL)
        yield from self._cells_in([style for style in self.looks if style not in for_amounts])

    def _cells_in(
        self, styles: Sequence[bytes], holding: bytes = b""
    ) -> Iterator[tuple[int, int, CellFormat]]:
        if styles:
            styled = rb"""(?=[^>]*?\bs=["'](%b)["'])""" % b"|".join(styles)
            pattern = rb"<c %b%b[^>]*?%b" % (holding, styled, _ADDRESS.pattern)
            for cell in re.finditer(pattern, self.xml):
                style, column, row = cell.groups()
                yield int(row) - 1, _column(column), self.looks[style]

    def merged_downwards(self) -> Iterator[tuple[int, int, int]]:
        """A column, with the first and last row number."""
        for column, top, bottom in _MERGED.findall(self.xml):
            yield _column(column), int(top), int(bottom)

    def hidden_rows(self) -> set[int]:
        numbers = (re.search(rb"""\br=["'](\d+)""", row) for row in _HIDDEN_ROW.findall(self.xml))
        return {int(number[1]) for number in numbers if number}

    def hidden_columns(self) -> Iterator[int]:
        for tag in _HIDDEN_COLUMNS.findall(self.xml):
            ends = [int(end) for end in re.findall(rb"""\b(?:min|max)=["'](\d+)""", tag)]
            yield from range(min(ends, default=1) - 1, min(max(ends, default=0), _LAST_COLUMN))

    def uncalculated_cells(self, name: str) -> Iterator[tuple[int, int, str]]:
        for formula in _FORMULA.finditer(self.xml):
            value = formula[2].strip() if formula[1] else None
            if value and not (self.never_calculated and value == b"0"):
                continue
            tag = self.xml[self.xml.rfind(b"<c", 0, formula.start()) : formula.start()]
            if value == b"" and re.search(rb"""\bt=["']str""", tag):
                continue  # calculated, and the result is empty text
            address = _ADDRESS.search(tag)
            if not address:
                raise Refusal(f"{name} has a formula with no stored value; open and save it")
            yield int(address[2]) - 1, _column(address[1]), (address[1] + address[2]).decode()


def worksheets(archive: ZipFile) -> Iterator[SheetXml]:
    workbook = fromstring(archive.read("xl/workbook.xml"))
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    members = {
        relation.attrib["Id"]: posixpath.join("/xl", relation.attrib["Target"]).lstrip("/")
        for relation in relations
        if relation.attrib["Type"].endswith("/worksheet")
    }
    never_calculated = any(
        setting.get("fullCalcOnLoad") in ("1", "true") for setting in workbook.findall("{*}calcPr")
    )
    styles, texts = (
        archive.read(name) if name in archive.namelist() else b""
        for name in ("xl/styles.xml", "xl/sharedStrings.xml")
    )
    looks, marked = looks_by_style(styles), marked_texts(texts)
    for sheet in workbook.findall("{*}sheets/{*}sheet"):
        relation_id = next((v for key, v in sheet.attrib.items() if key.endswith("}id")), "")
        if relation_id in members:
            xml = archive.read(members[relation_id])
            if prefix := _PREFIX.search(xml, 0, 4096):
                xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
            yield SheetXml(sheet.attrib["name"], xml, looks, marked, never_calculated)


@cache
def _column(letters: bytes) -> int:
    return (_column(letters[:-1]) + 1) * 26 + letters[-1] - ord("A") if letters else -1
