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
_POINTS_IN_A_Z = 4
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
    for path, to_page in _paths(page):
        bounds = [c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(path, *bounds)
        left, bottom, right, top = box = to_page.on_rect(*(it.value for it in bounds))
        if min(right - left, top - bottom) <= _THICKEST:
            level += _shown_part(box, path, to_page)
            continue
        for (x1, y1), (x2, y2) in _straight_lines(path, to_page):
            if min(abs(x2 - x1), abs(y2 - y1)) > 1:
                slanted.append(((x1, y1), (x2, y2)))
            else:
                box = min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)
                level += _shown_part(box, path, to_page)
    return level, slanted if len(slanted) <= _MOST_SLANTED else []


def _paths(page: Any) -> Iterator[tuple[Any, PdfMatrix]]:
    """Each path, also inside a placed drawing, with what takes its bounds to the page."""
    to_page = [PdfMatrix()]  # for each level of nesting
    for drawing in page.get_objects(max_depth=_DEEPEST_NESTING):
        del to_page[drawing.level + 1 :]
        if drawing.type == raw.FPDF_PAGEOBJ_FORM:
            to_page.append(drawing.get_matrix().multiply(to_page[-1]))
        elif drawing.type == raw.FPDF_PAGEOBJ_PATH:
            yield drawing, to_page[-1]


def _straight_lines(path: Any, to_page: PdfMatrix) -> list[Segment]:
    """Those of a path that is separate lines or a Z, and not a shape or a curve."""
    fill, is_stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    count = raw.FPDFPath_CountSegments(path) if is_stroked.value else 0
    steps = [raw.FPDFPath_GetPathSegment(path, at) for at in range(count)]
    kinds = [raw.FPDFPathSegment_GetType(it) for it in steps]
    are_separate = kinds == [raw.FPDF_SEGMENT_MOVETO, raw.FPDF_SEGMENT_LINETO] * (count // 2)
    if count > _POINTS_IN_A_Z and not are_separate:
        return []
    matrix = path.get_matrix().multiply(to_page)
    ends = pairwise(matrix.on_point(*_end_of(it)) for it in steps)
    return [it for it, kind in zip(ends, kinds[1:], strict=True) if kind == raw.FPDF_SEGMENT_LINETO]


def _shown_part(box: Box, path: Any, to_page: PdfMatrix) -> list[Box]:
    left, bottom, right, top = box
    for clip in (to_page.on_rect(*it) for it in _clips(path)):
        left, bottom = max(left, clip[0]), max(bottom, clip[1])
        right, top = min(right, clip[2]), min(top, clip[3])
    return [(left, bottom, right, top)] if left <= right and bottom <= top else []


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
