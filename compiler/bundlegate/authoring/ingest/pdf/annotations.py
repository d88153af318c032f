"""Reads what is laid over a PDF page: form fields, and comments."""

from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import raw

from bundlegate.authoring.ingest.pdf.strikes import Box, marked_lines
from bundlegate.authoring.ingest.pdf.words import Word

_TICK_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WITH_TEXT = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_WITHOUT_CONTENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


@dataclass
class Annotations:
    choices: list[Word] = field(default_factory=list)  # the state of each tick box
    strikes: list[Box] = field(default_factory=list)  # the lines with which comments strike text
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
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.strikes += marked_lines(annotation)
        found.comments += _has_contents(annotation)
    elif kind in _WITH_TEXT:
        found.has_text = True
    elif kind not in _WITHOUT_CONTENT:
        found.comments += 1


def _in_place_of(annotation: Any, text: str) -> Word:
    """Hide a field, and give a word that stands where it stood."""
    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    size = min(abs(box.top - box.bottom), 10)
    return Word(text, box.left, box.right, size * 0.3 - (box.top + box.bottom) / 2, size)


def _has_contents(annotation: Any) -> bool:
    return bool(raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2)  # the end mark
