"""Reads the words of a PDF page with PDFium, each with its place, size and direction."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import c_double, c_uint, create_string_buffer
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from bundlegate.authoring.ingest.cell_grid import STRUCK_END, STRUCK_START
from bundlegate.authoring.ingest.conversion import superscript
from bundlegate.authoring.ingest.pdf_strikes import (
    Box,
    Stroke,
    marked_lines,
    strokes_through,
    thin_drawings,
)
from bundlegate.base import limits
from bundlegate.base.errors import Refusal

# Distances are shares of the font's size.
_LETTER_GAP = 0.3  # a wider gap ends a word, even with no space in it
_SPACE = 0.45
_RAISED = 0.15
_NEAR = 16  # points
_LETTERS_SAMPLED, _FEWEST_SCRAMBLED = 200, 20
_STRUCK_LETTER = re.compile(f"{STRUCK_START}(.)")
_SKEW_DEGREES = 4  # as in a scan with recognised text
_BOLD = re.compile(rb"(?i)bold|black|heavy|cmbx|demi")
_HYPHENS = (0x02, 0xFFFE, 0xAD)  # PDFium's marks for one at a line's end, and a soft one
_TICK_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WITH_TEXT = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_WITHOUT_CONTENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_UNREADABLE = "\ufffd"
_LEADER = re.compile(r"[.·…](?:[\s\ufffd]*[.·…]){3,}")  # the dots that lead the eye to a figure


class Word(NamedTuple):
    """In points, on a page turned so that the word is upright. `baseline` grows downwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int = 0  # in degrees, anticlockwise
    is_bold: bool = False
    follows_space: bool = False  # a space between words, and not just a gap

    def centre(self, angle: int) -> tuple[float, float]:
        """Its middle on a page turned so that text at this angle is upright."""
        x, y = (self.left + self.right) / 2, self.baseline - self.size * 0.3
        return (x, y) if angle == self.angle else upright(x, -y, angle - self.angle)


def upright(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point in the PDF's own coordinates, as measured for text at this angle."""
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def read_words(name: str, document: Any, index: int, left_out: Counter[str]) -> list[Word]:
    """The words in the order in which they are drawn. Counts in `left_out` what is not text."""
    with closing(document[index]) as page:
        ticks, strikes, has_fields = _read_annotations(document, page, left_out)
        if not has_fields:
            return _page_words(name, page, strikes, left_out) + ticks
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[index]) as page:  # only when opened anew does it show their text
        return _page_words(name, page, strikes, left_out) + ticks


def _read_annotations(
    document: Any, page: Any, left_out: Counter[str]
) -> tuple[list[Word], list[Box], bool]:
    """The page's tick boxes, the lines with which comments strike out text, and whether it has
    other fields or notes that show text."""
    ticks, has_fields, box = [], False, raw.FS_RECTF()
    strikes: list[Box] = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind, form = raw.FPDFAnnot_GetSubtype(annotation), document.formenv
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            pass
        elif form and raw.FPDFAnnot_GetFormFieldType(form, annotation) in _TICK_FIELDS:
            raw.FPDFAnnot_GetRect(annotation, box)
            mark = "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
            size = min(abs(box.top - box.bottom), 10)
            ticks.append(
                Word(mark, box.left, box.right, size * 0.3 - (box.top + box.bottom) / 2, size)
            )
            # Its own picture of a tick is a digit in a symbol font.
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            strikes += marked_lines(annotation)
            left_out["comment"] += (
                raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2
            )
        elif kind in _WITH_TEXT:
            has_fields = True
        elif kind not in _WITHOUT_CONTENT:
            left_out["comment"] += 1
        raw.FPDFPage_CloseAnnot(annotation)
    return ticks, strikes, has_fields


def _page_words(name: str, page: Any, strikes: Sequence[Box], left_out: Counter[str]) -> list[Word]:
    words: list[Word] = []
    with closing(page.get_textpage()) as text_page:
        if text_page.count_chars() > limits.PDF_PAGE_CHARACTERS:
            limit = limits.PDF_PAGE_CHARACTERS
            raise Refusal(f"{name} has a page past the limit of {limit} characters")
        letters = _letters(text_page.raw)
        if _is_scrambled(text_page.raw, letters):
            return []
        left, bottom, right, top = page.get_bbox()
        for run in _runs(text_page.raw, letters, [*strikes, *thin_drawings(page)]):
            x, y = run.centre(0)
            if not (left <= x <= right and bottom <= -y <= top):
                left_out["off-page word"] += 1  # as a browser prints the pages before and after
            elif words and _is_same_word(words[-1], run):
                words[-1] = words[-1]._replace(text=words[-1].text + run.text, right=run.right)
            else:
                words.append(run)
    left_out["image"] += sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    left_out["unreadable character"] += sum(word.text.count(_UNREADABLE) for word in words)
    return _with_superscripts(_with_spaces([_with_struck_part_first(it) for it in words]))


def _is_scrambled(text_page: Any, letters: str) -> bool:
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
    wrong = sum(len(widths[name]) > 2 or name[0] == _UNREADABLE for name in names)
    return wrong > max(_FEWEST_SCRAMBLED, len(names) / 5)


def _with_struck_part_first(word: Word) -> Word:
    """A tracked change may strike part of a number. What is left of it must stay in one piece."""
    if STRUCK_START not in word.text:
        return word
    struck = "".join(_STRUCK_LETTER.findall(word.text))
    text = f"{STRUCK_START}{struck}{STRUCK_END} {_STRUCK_LETTER.sub('', word.text)}"
    return word._replace(text=text.strip())


def _with_spaces(words: list[Word]) -> list[Word]:
    """Some programs draw no spaces at all. On their pages, a narrow gap counts as one. Where only
    some are missing, it does so after a word, but not after a figure."""
    is_narrow = [0 < b.left - a.right < b.size * _SPACE for a, b in pairwise(words)]
    gaps = list(zip(words, words[1:], is_narrow, strict=False))
    if sum(word.follows_space for word in words) <= len(words) / 10:
        return words[:1] + [word._replace(follows_space=narrow) for _, word, narrow in gaps]
    in_text = [b.follows_space for a, b, narrow in gaps if narrow and (a.text + b.text).isalpha()]
    if in_text.count(False) <= max(3, len(in_text) / 5):
        return words
    return words[:1] + [
        word._replace(follows_space=True) if narrow and before.text.isalpha() else word
        for before, word, narrow in gaps
    ]


def _is_same_word(word: Word, run: Word) -> bool:
    """By the gap alone: PDFium may put a space of its own in the middle of a number."""
    gap, lift = (run.left - word.right) / word.size, (word.baseline - run.baseline) / word.size
    # Text recognition may part a last decimal from its number, and lay it over the one before.
    is_last_decimal = gap < 0 and re.fullmatch(r"-?\d+[.,]\d+ \d", f"{word.text} {run.text}")
    if (
        (run.follows_space and not is_last_decimal)
        or run.angle != word.angle
        or not -0.3 < gap < 0.1
    ):
        return False
    return -0.4 < lift < _RAISED


def _with_superscripts(words: list[Word]) -> list[Word]:
    """Join raised text to the word that it follows. It may be drawn long after that word."""
    ending_near = defaultdict(list)
    for at, word in enumerate(words):
        ending_near[word.right // _NEAR, word.baseline // _NEAR].append(at)
    joined = set()
    for at, word in enumerate(words):
        x, y = word.left // _NEAR, word.baseline // _NEAR
        for base_at in (
            it for dx in (-1, 0, 1) for dy in (0, 1) for it in ending_near.get((x + dx, y + dy), ())
        ):
            base = words[base_at]
            gap, lift = (
                (word.left - base.right) / base.size,
                (base.baseline - word.baseline) / base.size,
            )
            is_raised = _RAISED <= lift < 0.65 and word.size < base.size * 0.95
            if (
                is_raised
                and -0.3 < gap < 0.25
                and word.angle == base.angle
                and base_at not in joined
            ):
                words[base_at] = base._replace(
                    text=base.text + superscript(word.text), right=word.right
                )
                joined.add(at)
                break
    return [word for at, word in enumerate(words) if at not in joined]


def _runs(text_page: Any, text: str, lines: Sequence[Box]) -> Iterator[Word]:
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


def _letters(text_page: Any) -> str:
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
        return _UNREADABLE
    return chr(code) if 0x20 <= code <= 0x10FFFF or code in (9, 10, 13) else _UNREADABLE


def _whole(letters: str) -> str:
    """Join the two halves in which PDFium gives an emoji."""
    return letters.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
