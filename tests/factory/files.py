"""Workbooks and documents, written by other libraries than those that read them."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import pyromark
import xlsxwriter
from reportlab.pdfgen.canvas import Canvas

from bundlegate.base.markdown import DIALECT


def xlsx(sheets, hidden=()):
    """A cell is a value, (value, number format) or ("=formula", stored value)."""
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd.mmm"}) as workbook:
        for name, rows in (sheets if isinstance(sheets, dict) else {"Ark1": sheets}).items():
            sheet = workbook.add_worksheet(name)
            if name in hidden:
                sheet.hide()
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    if not isinstance(cell, tuple):
                        sheet.write(r, c, cell)
                    elif isinstance(cell[0], str):
                        sheet.write_formula(r, c, cell[0], None, cell[1])
                    else:
                        sheet.write(r, c, cell[0], workbook.add_format({"num_format": cell[1]}))
    return file.getvalue()


def rewritten(workbook, pattern, replacement):
    file = BytesIO()
    with ZipFile(BytesIO(workbook)) as old, ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return file.getvalue()


def word(fill):
    document, file = docx.Document(), BytesIO()
    fill(document)
    document.save(file)
    return file.getvalue()


def pdf(pages):
    """A line is a text, (text, font size), or a list of cells. A page without lines is a scan."""
    file = BytesIO()
    canvas = Canvas(file, invariant=True)
    for lines in pages:
        canvas.rect(10, 10, 20, 20)
        for number, line in enumerate(lines):
            text, size = line if isinstance(line, tuple) else (line, 10)
            canvas.setFont("Helvetica", size)
            for column, cell in enumerate(text if isinstance(text, list) else [text]):
                canvas.drawString(50 + 60 * column, 800 - 20 * number, cell)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def snapshot(folder):
    return {it.as_posix(): it.is_file() and it.read_bytes() for it in Path(folder).rglob("*")}


def body_of(path):
    return Path(path).read_text().split("\n---\n", 1)[1]


def html_of(path):
    return pyromark.html(body_of(path), options=DIALECT)
