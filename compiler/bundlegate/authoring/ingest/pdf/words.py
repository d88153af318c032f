"""A word on a PDF page, and how runs of letters are joined into words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from bundlegate.authoring.ingest.cell_grid import (
    STRUCK_END,
    STRUCK_START,
)
from bundlegate.authoring.ingest.conversion import superscript

UNREADABLE = "\ufffd"  # stands for a letter that its font does not name

# Distances are shares of the font's size.
_SPACE = 0.45
_RAISED = 0.15
_NEAR = 16  # points
_STRUCK_LETTER = re.compile(f"{STRUCK_START}(.)")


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


def joined_words(runs: Iterable[Word]) -> list[Word]:
    """Whole words, with their struck and raised parts marked, from runs in the order of drawing."""
    words: list[Word] = []
    for run in runs:
        if words and _is_same_word(words[-1], run):
            words[-1] = words[-1]._replace(text=words[-1].text + run.text, right=run.right)
        else:
            words.append(run)
    return _with_superscripts(_with_spaces([_with_struck_part_first(it) for it in words]))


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


def _with_superscripts(words: list[Word]) -> list[Word]:
    """Join raised text to the word that it follows. It may be drawn long after that word."""
    ending_in = defaultdict(list)  # by square of the page, so that few pairs are compared
    for at, word in enumerate(words):
        ending_in[word.right // _NEAR, word.baseline // _NEAR].append(at)
    joined = set()
    for at, word in enumerate(words):
        x, y = word.left // _NEAR, word.baseline // _NEAR
        squares = ((x + dx, y + dy) for dx in (-1, 0, 1) for dy in (0, 1))
        for base_at in (it for square in squares for it in ending_in.get(square, ())):
            base = words[base_at]
            if base_at not in joined and _is_raised_after(base, word):
                text = base.text + superscript(word.text)
                words[base_at] = base._replace(text=text, right=word.right)
                joined.add(at)
                break
    return [word for at, word in enumerate(words) if at not in joined]


def _is_raised_after(base: Word, word: Word) -> bool:
    gap, lift = (word.left - base.right) / base.size, (base.baseline - word.baseline) / base.size
    is_raised = _RAISED <= lift < 0.65 and word.size < base.size * 0.95
    return is_raised and -0.3 < gap < 0.25 and word.angle == base.angle
