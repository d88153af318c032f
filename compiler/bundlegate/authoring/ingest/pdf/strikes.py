"""Finds the lines that strike out text on a PDF page. A PDF has no such style, only drawings."""

from bisect import bisect
from collections.abc import Iterator
from ctypes import c_float
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

_THICKEST = 4  # points, as PDFium measures a line: twice its width
# Shares of the font's size:
_THICKEST_FOR_TEXT = 0.3
_LOWEST, _HIGHEST = 0.15, 0.5  # above the baseline
_DEEPEST_NESTING = 15

Box = tuple[float, float, float, float]  # left, bottom, right and top, in the PDF's coordinates


class Stroke(NamedTuple):
    """A level line on a page turned as for a `Word`."""

    height: float
    left: float
    right: float
    thickness: float


def thin_drawings(page: Any) -> Iterator[Box]:
    """The box of each line that is drawn across or along the page."""
    to_page = [PdfMatrix()]  # for each level of nesting
    box = [c_float() for _ in range(4)]
    for drawing in page.get_objects(max_depth=_DEEPEST_NESTING):
        del to_page[drawing.level + 1 :]
        if drawing.type == raw.FPDF_PAGEOBJ_FORM:
            to_page.append(drawing.get_matrix().multiply(to_page[-1]))
        elif drawing.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(drawing, *box):
            left, bottom, right, top = to_page[-1].on_rect(*(it.value for it in box))
            if min(right - left, top - bottom) > _THICKEST:
                continue
            for clip in (to_page[-1].on_rect(*it) for it in _clips(drawing)):
                left, bottom = max(left, clip[0]), max(bottom, clip[1])
                right, top = min(right, clip[2]), min(top, clip[3])
            if left <= right and bottom <= top:
                yield left, bottom, right, top


def _clips(drawing: Any) -> Iterator[Box]:
    """The boxes outside which a drawing is not shown, such as a spreadsheet's cell."""
    clip, x, y = raw.FPDFPageObj_GetClipPath(drawing), c_float(), c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        xs, ys = [], []
        for at in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, at), x, y)
            xs.append(x.value)
            ys.append(y.value)
        yield from [(min(xs), min(ys), max(xs), max(ys))] if xs else []


def marked_lines(annotation: Any) -> Iterator[Box]:
    """The lines of a comment that strikes out text: one through the middle of each marked box."""
    points = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, points)
        xs = sorted((points.x1, points.x2, points.x3, points.x4))
        ys = sorted((points.y1, points.y2, points.y3, points.y4))
        x, y = sum(xs) / 4, sum(ys) / 4
        yield xs[0], y, xs[-1], y
        yield x, ys[0], x, ys[-1]  # for text that runs up or down


def strokes_through(strokes: list[Stroke], baseline: float, size: float) -> list[Stroke]:
    """Of sorted strokes, those level with the middle of the letters on a baseline."""
    start = bisect(strokes, baseline - _HIGHEST * size, key=lambda it: it.height)
    end = bisect(strokes, baseline - _LOWEST * size, key=lambda it: it.height)
    return [it for it in strokes[start:end] if it.thickness < _THICKEST_FOR_TEXT * size]
