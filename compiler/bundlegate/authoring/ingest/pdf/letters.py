"""Reads a page's letters from PDFium, in runs that have a place, a size and a direction."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from ctypes import c_double, c_uint, create_string_buffer
from functools import cache
from typing import Any

from pypdfium2 import raw

from bundlegate.authoring.ingest.cell_grid import (
    STRUCK_END,
    STRUCK_START,
)
from bundlegate.authoring.ingest.pdf.strikes import (
    Box,
    Stroke,
    strokes_through,
)
from bundlegate.authoring.ingest.pdf.words import UNREADABLE, Word, upright

_LETTER_GAP = 0.3  # of the font's size; a wider gap ends a word, even with no space in it
_LETTERS_SAMPLED, _FEWEST_SCRAMBLED = 200, 20
_SKEW_DEGREES = 4  # as in a scan with recognised text
_BOLD = re.compile(rb"(?i)bold|black|heavy|cmbx|demi")
_HYPHENS = (0x02, 0xFFFE, 0xAD)  # PDFium's marks for one at a line's end, and a soft one
_LEADER = re.compile(r"[.·…](?:[\s\ufffd]*[.·…]){3,}")  # the dots that lead the eye to a figure


def page_letters(text_page: Any) -> str:
    """The page's text, one letter for each of PDFium's indexes. Leader dots become line breaks."""
    count = raw.FPDFText_CountChars(text_page)
    text = "".join(_letter(raw.FPDFText_GetUnicode(text_page, index)) for index in range(count))

    def blanked(dots: re.Match[str]) -> str:
        is_decimal_point = dots[0][-2].isspace() and text[dots.end() : dots.end() + 1].isdigit()
        return "\n" * (len(dots[0]) - 1) + ("." if is_decimal_point else "\n")

    def if_visible(bracket: re.Match[str]) -> str:
        """A spreadsheet pads a positive amount with the unseen brackets of a negative one."""
        *colour, alpha = (c_uint(255) for _ in "rgba")
        raw.FPDFText_GetFillColor(text_page, bracket.start(), *colour, alpha)
        return bracket[0] if alpha.value else "\n"

    return re.sub(r"[()]", if_visible, _LEADER.sub(blanked, text))


def _letter(code: int) -> str:
    if code in _HYPHENS:
        return "-"
    if code in (ord(STRUCK_START), ord(STRUCK_END)):
        return UNREADABLE
    return chr(code) if 0x20 <= code <= 0x10FFFF or code in (9, 10, 13) else UNREADABLE


def is_scrambled(text_page: Any, letters: str) -> bool:
    """Whether the page's fonts name their letters wrongly, so that its text is not what it shows.
    Then many have no name at all, or one name is given to letters of several widths."""
    sample = [(at, it) for at, it in enumerate(letters[:_LETTERS_SAMPLED]) if not it.isspace()]
    box, widths, names = raw.FS_RECTF(), defaultdict(set), []
    for index, letter in sample:
        drawing = raw.FPDFText_GetTextObject(text_page, index)
        raw.FPDFText_GetLooseCharBox(text_page, index, box)
        names.append(
            (letter, bytes(raw.FPDFTextObj_GetFont(drawing)), round(box.top - box.bottom, 1))
        )
        widths[names[-1]].add(round(box.right - box.left, 1))
    wrong = sum(len(widths[name]) > 2 or name[0] == UNREADABLE for name in names)
    return wrong > max(_FEWEST_SCRAMBLED, len(names) / 5)


def letter_runs(text_page: Any, text: str, lines: Sequence[Box]) -> Iterator[Word]:
    """Letters that follow each other on one baseline with no space between them. Each that one of
    the lines strikes out has `STRUCK_START` before it."""

    @cache
    def strokes_at(angle: int) -> list[Stroke]:
        return [] if angle % 90 else sorted(_stroke(line, angle) for line in lines)

    x, y, box = c_double(), c_double(), raw.FS_RECTF()
    run: Word | None = None
    letters = ""
    strokes: list[Stroke] = []
    right, slant, follows_space = 0.0, 0.0, False
    for index, letter in enumerate(text):
        is_space = letter.isspace()
        if not is_space:
            raw.FPDFText_GetCharOrigin(text_page, index, x, y)
            raw.FPDFText_GetLooseCharBox(text_page, index, box)
        if run:
            left, baseline = upright(x.value, y.value, run.angle)
            is_near = run.left - run.size < left < right + run.size * _LETTER_GAP
            if is_space or not is_near or abs(baseline - run.baseline) > run.size * 0.1:
                yield run._replace(text=_whole(letters), right=right)
                run, letters, follows_space = None, "", False
        if is_space:
            follows_space = follows_space or (
                letter != "\n" and not raw.FPDFText_IsGenerated(text_page, index)
            )
            continue
        if not run:
            run, slant = _run_at(text_page, index, x.value, y.value)
            run, right = run._replace(follows_space=follows_space), run.left
            strokes = strokes_through(strokes_at(run.angle), run.baseline, run.size)
        if strokes:
            middle, _ = upright((box.left + box.right) / 2, (box.bottom + box.top) / 2, run.angle)
            letters += STRUCK_START * any(it.left < middle < it.right for it in strokes)
        letters += letter
        if run.angle:  # the box is not turned with the letter, but has the same middle
            middle, _ = upright((box.left + box.right) / 2, (box.bottom + box.top) / 2, run.angle)
            right = max(right, 2 * middle - upright(x.value, y.value, run.angle)[0])
        else:  # a slanted letter leans out over the gap after it
            right = max(right, box.right - slant * (box.top - y.value))
    if run:
        yield run._replace(text=_whole(letters), right=right)


def _stroke(line: Box, angle: int) -> Stroke:
    corners = upright(*line[:2], angle), upright(*line[2:], angle)
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return Stroke((top + bottom) / 2, left, right, bottom - top)


def _run_at(text_page: Any, index: int, x: float, y: float) -> tuple[Word, float]:
    """An empty word that starts at a letter, and how far its letters lean for their height."""
    matrix, font = raw.FS_MATRIX(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    raw.FPDFText_GetFontInfo(text_page, index, font, len(font), None)
    size = raw.FPDFText_GetFontSize(text_page, index)
    degrees = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    square = round(degrees / 90) * 90
    angle = (square if abs(degrees - square) < _SKEW_DEGREES else round(degrees)) % 360
    left, baseline = upright(x, y, angle)
    size = max(abs(size) * math.hypot(matrix.c, matrix.d), 1)
    slant = max(matrix.c / matrix.d, 0) if matrix.d else 0
    return Word("", left, left, baseline, size, angle, bool(_BOLD.search(font.value))), slant


def _whole(letters: str) -> str:
    """Join the two halves in which PDFium gives an emoji."""
    return letters.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
