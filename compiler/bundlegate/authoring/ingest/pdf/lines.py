"""Groups a PDF page's words into phrases, lines and columns of prose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from bundlegate.authoring.ingest.cell_grid import STRUCK_END, STRUCK_START, has_figures, is_figure
from bundlegate.authoring.ingest.pdf.words import Word

# Distances are shares of the font's size.
_WIDEST_SPACE = 0.8  # in justified text
_FIXED_WIDTH_SPACE = 0.62
_NARROW_SPACE = 0.4
_THIN_SPACE = 0.3
_CELL_GAP = 1.5
_SAME_LINE = 0.45
_CURRENCY_SIGNS = ("$", "£", "€", "₹", "kr", "kr.")
_LIST_LABEL = re.compile(r"\W|\(?\w{1,2}[.)]|\d{1,2}(?:\.\d{1,2})*\.?")
_DIGIT_GROUPS = re.compile(r"(?<![\d.,])\d{1,3} \d{3}(?!\d)")
_WITHOUT_MARKS = str.maketrans("", "", STRUCK_START + STRUCK_END)
_PROSE_CHARACTERS, _PROSE_LINES = 28, 6


class Phrase(NamedTuple):
    """Words with no more than a space between them. In a table, one line of a cell."""

    words: Sequence[Word]
    text: str
    left: float
    right: float
    is_figure: bool

    @property
    def is_prose(self) -> bool:
        return len(self.text) >= _PROSE_CHARACTERS and len(self.words) > 3

    def overlaps(self, other: "Phrase") -> bool:
        return self.left < other.right and other.left < self.right


class Line(NamedTuple):
    phrases: Sequence[Phrase]  # from left to right
    baseline: float
    size: float

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def text(self) -> str:
        return joined_text(self.phrases)

    @property
    def is_bold(self) -> bool:
        return all(word.is_bold for word in self.words)

    @property
    def is_table_row(self) -> bool:
        """Whether a figure stands apart, after something else."""
        return has_figures([phrase.text for phrase in self.phrases[1:]])


def joined_text(phrases: Sequence[Phrase]) -> str:
    """Phrases as one text, with ` | ` at each gap that may divide cells."""
    text = phrases[0].text
    for before, phrase in pairwise(phrases):
        gap = (phrase.left - before.right) / phrase.words[0].size
        is_wide = gap > (_FIXED_WIDTH_SPACE if phrase.is_figure else _CELL_GAP)
        parts_digits = text[-1].isdigit() and phrase.text[0].isdigit()
        is_label = before is phrases[0] and not phrase.is_figure and _LIST_LABEL.fullmatch(text)
        text += (" | " if parts_digits or (is_wide and not is_label) else " ") + phrase.text
    return text


def lines_of(words: Iterable[Word]) -> list[Line]:
    """The lines, from the top, of words that run in one direction."""
    # In the order of drawing first, so that texts that overlap are not shuffled together.
    pieces = sorted(_joined([word] for word in words), key=lambda it: it[0].baseline)
    rows: list[list[list[Word]]] = []
    for piece in pieces:
        if rows and _share_a_line(rows[-1][0][0], piece[0]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    lines = []
    for row in rows:
        longest = max(row, key=len)[0]
        phrases = phrases_of(_joined(sorted(row, key=lambda it: it[0].left)))
        lines.append(Line(phrases, longest.baseline, longest.size))
    return lines


def prose_columns(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """A page's lines in reading order: one group, or several if prose stands side by side."""
    prose = [phrase for line in lines for phrase in line.phrases if phrase.is_prose]

    def support(x: float) -> int:
        return min(sum(it.right < x for it in prose), sum(it.left > x for it in prose))

    gutter = max({round(it.left) - 2 for it in prose}, key=support, default=0)
    if support(gutter) < _PROSE_LINES:
        yield lines
        return
    waiting: list[Line] = []
    for _, group in groupby(lines, lambda it: any(p.left < gutter < p.right for p in it.phrases)):
        band = list(group)
        phrases = [phrase for line in band for phrase in line.phrases]
        sides = [p for p in phrases if p.right <= gutter], [p for p in phrases if p.left >= gutter]
        is_prose = all(map(_is_mostly_prose, sides)) and not _is_form(band, gutter)
        if sum(map(len, sides)) < len(phrases) or not is_prose:
            waiting += band
            continue
        yield waiting
        waiting = []
        for side in sides:
            yield from prose_columns(lines_of(word for it in side for word in it.words))
    yield waiting


def _is_form(lines: Sequence[Line], gutter: float) -> bool:
    """Whether labels on the left have figures on the right, from which they must not be parted."""
    pairs = (line.phrases for line in lines if len(line.phrases) == 2 and line.is_table_row)
    return sum(label.right <= gutter <= it.left and not label.is_prose for label, it in pairs) > 1


def _is_mostly_prose(phrases: Sequence[Phrase]) -> bool:
    prose = [len(it.text) for it in phrases if it.is_prose]
    return len(prose) > 2 and sum(prose) > 0.6 * sum(len(it.text) for it in phrases)


def _share_a_line(one: Word, other: Word) -> bool:
    return abs(one.baseline - other.baseline) < _SAME_LINE * min(one.size, other.size)


def _joined(pieces: Iterable[list[Word]]) -> list[list[Word]]:
    joined: list[list[Word]] = []
    for piece in pieces:
        if joined and _continues(joined[-1][-1], piece[0]):
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def _continues(before: Word, word: Word) -> bool:
    gap = (word.left - before.right) / min(before.size, word.size)
    if not -0.2 < gap < _CELL_GAP or not _share_a_line(before, word):
        return False
    is_group = _DIGIT_GROUPS.search(f"{before.text} {word.text}".translate(_WITHOUT_MARKS))
    if gap >= _WIDEST_SPACE:  # no cell starts with 000
        return bool(is_group) and word.follows_space and word.text.startswith("000")
    if gap < _NARROW_SPACE and before.text.endswith(STRUCK_END):
        return True  # a figure and the one that replaces it share a cell
    if is_group and gap < _THIN_SPACE:
        return True
    if not word.follows_space:  # a spreadsheet's cells may all but touch
        is_unit = word.text.isalpha() and is_figure(f"{before.text} {word.text}")
        is_sign = before.text in ("-", "−", "(") or word.text in (")", "%")
        has_figure = is_figure(before.text) or is_figure(word.text)
        return gap < _NARROW_SPACE and (is_unit or is_sign or not has_figure)
    if is_figure(before.text) and (is_figure(word.text) or word.text in ("$", "£")):
        if not is_group and re.search(r"\d[.,]\d+$", before.text):
            return False
        # The cells 10 and 250 must not become `10 250`.
        return gap < (_FIXED_WIDTH_SPACE if is_group else _NARROW_SPACE)
    return True


def phrases_of(pieces: Iterable[list[Word]]) -> list[Phrase]:
    """Join each currency sign to its number, which may stand at the other edge of the cell. A line
    has all its signs before the numbers, or all after them."""
    apart = [_phrase(words) for words in pieces]
    is_suffix = bool(apart) and apart[-1].text in _CURRENCY_SIGNS
    phrases = apart[:1]
    for phrase in apart[1:]:
        sign, number = (phrase, phrases[-1]) if is_suffix else (phrases[-1], phrase)
        if sign.text in _CURRENCY_SIGNS and (number.is_figure or number.text == "-"):
            phrases[-1] = _phrase([*phrases[-1].words, *phrase.words])
        else:
            phrases.append(phrase)
    return phrases


def _phrase(words: Sequence[Word]) -> Phrase:
    text = " ".join(word.text for word in words)
    return Phrase(words, text, words[0].left, words[-1].right, is_figure(text))
