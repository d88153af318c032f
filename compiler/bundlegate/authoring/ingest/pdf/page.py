"""Reads the words of one PDF page, and counts what it holds besides them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from pypdfium2 import raw

from bundlegate.authoring.ingest.pdf.annotations import Annotations, read_annotations
from bundlegate.authoring.ingest.pdf.letters import is_scrambled, letter_runs, page_letters
from bundlegate.authoring.ingest.pdf.strikes import Box, crossed_words, drawn_lines
from bundlegate.authoring.ingest.pdf.words import UNREADABLE, Word, joined_words
from bundlegate.base import limits
from bundlegate.base.errors import Refusal


class PageText(NamedTuple):
    words: Sequence[Word]  # in the order in which they are drawn
    crossed: Sequence[Word]  # of those, the ones with a slanted line or a pen's through them


def read_page(name: str, document: Any, index: int, left_out: Counter[str]) -> PageText:
    """Counts in `left_out` what is not text."""
    with closing(document[index]) as page:
        annotations = read_annotations(document.formenv, page)
        left_out.update(["comment"] * annotations.comments)
        if not annotations.has_text:
            return _page_text(name, page, annotations, left_out)
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[index]) as page:  # only when opened anew does it show their text
        return _page_text(name, page, annotations, left_out)


def _page_text(name: str, page: Any, annotations: Annotations, left_out: Counter[str]) -> PageText:
    level, slanted = drawn_lines(page)
    words = _page_words(name, page, [*annotations.strikes, *level], left_out)
    crossed = crossed_words(words, [*annotations.pen_lines, *slanted])
    return PageText([*words, *annotations.choices], crossed)


def _page_words(name: str, page: Any, strikes: Sequence[Box], left_out: Counter[str]) -> list[Word]:
    with closing(page.get_textpage()) as text_page:
        if text_page.count_chars() > limits.PDF_PAGE_CHARACTERS:
            limit = limits.PDF_PAGE_CHARACTERS
            raise Refusal(f"{name} has a page past the limit of {limit} characters")
        letters = page_letters(text_page.raw)
        if is_scrambled(text_page.raw, letters):
            return []
        runs = list(letter_runs(text_page.raw, letters, strikes))
    # A browser also prints parts of the pages before and after, outside the paper.
    paper = page.get_bbox()
    shown = [run for run in runs if _is_inside(paper, run)]
    left_out.update(["off-page word"] * (len(runs) - len(shown)))
    left_out["image"] += sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    left_out["unreadable character"] += sum(run.text.count(UNREADABLE) for run in shown)
    return joined_words(shown)


def _is_inside(box: Box, word: Word) -> bool:
    (left, bottom, right, top), (x, y) = box, word.centre(0)
    return left <= x <= right and bottom <= -y <= top
