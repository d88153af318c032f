"""Reads what is laid over a PDF page: form fields, and comments."""

from collections.abc import Iterator
from ctypes import c_ushort
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import raw

from bundlegate.authoring.ingest.pdf.strikes import Box, Segment, marked_lines, pen_lines
from bundlegate.authoring.ingest.pdf.words import Word

_TICK_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WITH_TEXT = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_WITHOUT_CONTENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_TALLEST_LINE = 30  # points; a taller field is labelled at its top


@dataclass
class Annotations:
    choices: list[Word] = field(default_factory=list)  # the state of each tick box and list
    strikes: list[Box] = field(default_factory=list)  # the lines with which comments strike text
    pen_lines: list[Segment] = field(default_factory=list)
    comments: int = 0  # those that are left out
    has_text: bool = False  # whether other fields or notes show text


def read_annotations(form: Any, page: Any) -> Annotations:
    """`form` is PDFium's form environment, or None. A field that is read here is also hidden."""
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            _add(found, form, annotation)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, form: Any, annotation: Any) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    field_kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else None
    if field_kind in _TICK_FIELDS:  # its own picture of a tick is a digit in a symbol font
        mark = "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
        found.choices.append(_in_place_of(annotation, mark))
    elif field_kind == raw.FPDF_FORMFIELD_LISTBOX:  # it shows every option, and shades the chosen
        chosen = "; ".join(_chosen_options(form, annotation))
        found.choices.append(_in_place_of(annotation, chosen or "☐"))
    elif kind == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
        found.comments += 1  # PDFium draws no text that comes without its own appearance
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.strikes += marked_lines(annotation)
        found.comments += _has_contents(annotation)
    elif kind in _WITH_TEXT:
        found.has_text = True
    elif kind not in _WITHOUT_CONTENT:
        found.pen_lines += pen_lines(annotation)
        found.comments += 1


def _chosen_options(form: Any, annotation: Any) -> Iterator[str]:
    for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation)):
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index):
            size = raw.FPDFAnnot_GetOptionLabel(form, annotation, index, None, 0)
            label = (c_ushort * (size // 2))()
            raw.FPDFAnnot_GetOptionLabel(form, annotation, index, label, size)
            yield bytes(label).decode("utf-16-le", "replace").rstrip("\0")


def _in_place_of(annotation: Any, text: str) -> Word:
    """Hide a field, and give a word that stands where it stood."""
    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    height = abs(box.top - box.bottom)
    size, middle = min(height, 10), max(box.top, box.bottom) - min(height, _TALLEST_LINE) / 2
    return Word(text, box.left, box.right, size * 0.3 - middle, size)


def _has_contents(annotation: Any) -> bool:
    return bool(raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2)  # the end mark
