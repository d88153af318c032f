"""Finds the lines that strike out text on a PDF page. A PDF has no such style, only drawings.

A level line strikes out the letters that it passes through. A slanted one may cancel a whole
paragraph or belong to a chart, so the words that it crosses are only named in a note.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from ctypes import c_float, c_int
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from bundlegate.authoring.ingest.cell_grid import STRUCK_START
from bundlegate.authoring.ingest.pdf.words import Word, upright

_THICKEST = 4  # points, as PDFium measures a line: twice its width
# Shares of the font's size:
_THICKEST_FOR_TEXT = 0.3
_LOWEST, _HIGHEST = 0.15, 0.5  # above the baseline
_DEEPEST_NESTING = 15
_POINTS_IN_A_CROSS = 4
_POINTS_IN_A_PEN_LINE = 20  # enough to follow it; a pen records thousands
_MOST_SLANTED = 40  # on a page; more are a map or hatching

Box = tuple[float, float, float, float]  # left, bottom, right and top, in the PDF's coordinates
Point = tuple[float, float]
Segment = tuple[Point, Point]


class Stroke(NamedTuple):
    """A level line on a page turned as for a `Word`."""

    height: float
    left: float
    right: float
    thickness: float


def drawn_lines(page: Any) -> tuple[list[Box], list[Segment]]:
    """The box of each line that is drawn across or along the page, and the slanted lines."""
    level: list[Box] = []
    slanted: list[Segment] = []
    to_page = [PdfMatrix()]  # for each level of nesting
    bounds = [c_float() for _ in range(4)]
    for drawing in page.get_objects(max_depth=_DEEPEST_NESTING):
        del to_page[drawing.level + 1 :]
        if drawing.type == raw.FPDF_PAGEOBJ_FORM:
            to_page.append(drawing.get_matrix().multiply(to_page[-1]))
        elif drawing.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(drawing, *bounds):
            left, bottom, right, top = to_page[-1].on_rect(*(it.value for it in bounds))
            if min(right - left, top - bottom) > _THICKEST:
                if len(slanted) <= _MOST_SLANTED:
                    slanted += _slanted_lines(drawing, to_page[-1])
                continue
            for clip in (to_page[-1].on_rect(*it) for it in _clips(drawing)):
                left, bottom = max(left, clip[0]), max(bottom, clip[1])
                right, top = min(right, clip[2]), min(top, clip[3])
            if left <= right and bottom <= top:
                level.append((left, bottom, right, top))
    return level, slanted if len(slanted) <= _MOST_SLANTED else []


def _slanted_lines(drawing: Any, to_page: PdfMatrix) -> list[Segment]:
    """Those of a path that is a line, a cross or a Z, and neither a filled shape nor a curve."""
    count, fill, is_stroked = raw.FPDFPath_CountSegments(drawing), c_int(), c_int()
    raw.FPDFPath_GetDrawMode(drawing, fill, is_stroked)
    if count > _POINTS_IN_A_CROSS or not is_stroked.value:
        return []
    steps = [raw.FPDFPath_GetPathSegment(drawing, at) for at in range(count)]
    matrix = drawing.get_matrix().multiply(to_page)
    lines = [
        (matrix.on_point(*_end_of(before)), matrix.on_point(*_end_of(step)))
        for before, step in pairwise(steps)
        if raw.FPDFPathSegment_GetType(step) == raw.FPDF_SEGMENT_LINETO
    ]
    return [(a, b) for a, b in lines if min(abs(a[0] - b[0]), abs(a[1] - b[1])) > 1]


def _end_of(step: Any) -> Point:
    x, y = c_float(), c_float()
    raw.FPDFPathSegment_GetPoint(step, x, y)
    return x.value, y.value


def _clips(drawing: Any) -> Iterator[Box]:
    """The boxes outside which a drawing is not shown, such as a spreadsheet's cell."""
    clip = raw.FPDFPageObj_GetClipPath(drawing)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        steps = range(raw.FPDFClipPath_CountPathSegments(clip, path))
        if points := [_end_of(raw.FPDFClipPath_GetPathSegment(clip, path, at)) for at in steps]:
            xs, ys = zip(*points, strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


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


def pen_lines(annotation: Any) -> Iterator[Segment]:
    """The lines of a comment that was drawn as a line or with a pen."""
    start, end = raw.FS_POINTF(), raw.FS_POINTF()
    if raw.FPDFAnnot_GetLine(annotation, start, end):
        yield (start.x, start.y), (end.x, end.y)
    for path in range(raw.FPDFAnnot_GetInkListCount(annotation)):
        points = (raw.FS_POINTF * raw.FPDFAnnot_GetInkListPath(annotation, path, None, 0))()
        raw.FPDFAnnot_GetInkListPath(annotation, path, points, len(points))
        step = len(points) // _POINTS_IN_A_PEN_LINE + 1
        yield from pairwise((it.x, it.y) for it in [*points[::step], *points[-1:]])


def crossed_words(words: Sequence[Word], lines: Sequence[Segment]) -> list[Word]:
    """The words whose letters one of the lines passes through, unless they are struck already."""
    live = (word for word in words if STRUCK_START not in word.text)
    return [word for word in live if any(_crosses(line, word) for line in lines)]


def _crosses(line: Segment, word: Word) -> bool:
    """Whether the line meets the word at half the height of its letters, or at its middle."""
    (x1, y1), (x2, y2) = (upright(*point, word.angle) for point in line)
    x, y = word.centre(word.angle)
    if (y1 < y) != (y2 < y) and word.left < x1 + (x2 - x1) * (y - y1) / (y2 - y1) < word.right:
        return True
    return (x1 < x) != (x2 < x) and abs(y1 + (y2 - y1) * (x - x1) / (x2 - x1) - y) < word.size * 0.3


def strokes_through(strokes: list[Stroke], baseline: float, size: float) -> list[Stroke]:
    """Of sorted strokes, those level with the middle of the letters on a baseline."""
    start = bisect(strokes, baseline - _HIGHEST * size, key=lambda it: it.height)
    end = bisect(strokes, baseline - _LOWEST * size, key=lambda it: it.height)
    return [it for it in strokes[start:end] if it.thickness < _THICKEST_FOR_TEXT * size]
