"""Reads the words of one PDF page, and counts what it holds besides them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from pypdfium2 import raw

from bundlegate.authoring.ingest.pdf.annotations import read_annotations
from bundlegate.authoring.ingest.pdf.letters import is_scrambled, letter_runs, page_letters
from bundlegate.authoring.ingest.pdf.strikes import Box, thin_drawings
from bundlegate.authoring.ingest.pdf.words import UNREADABLE, Word, joined_words
from bundlegate.base import limits
from bundlegate.base.errors import Refusal


def read_words(name: str, document: Any, index: int, left_out: Counter[str]) -> list[Word]:
    """The words in the order in which they are drawn. Counts in `left_out` what is not text."""
    with closing(document[index]) as page:
        annotations = read_annotations(document.formenv, page)
        left_out.update(["comment"] * annotations.comments)
        if not annotations.has_text:
            return _page_words(name, page, annotations.strikes, left_out) + annotations.choices
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[index]) as page:  # only when opened anew does it show their text
        return _page_words(name, page, annotations.strikes, left_out) + annotations.choices


def _page_words(name: str, page: Any, strikes: Sequence[Box], left_out: Counter[str]) -> list[Word]:
    with closing(page.get_textpage()) as text_page:
        if text_page.count_chars() > limits.PDF_PAGE_CHARACTERS:
            limit = limits.PDF_PAGE_CHARACTERS
            raise Refusal(f"{name} has a page past the limit of {limit} characters")
        letters = page_letters(text_page.raw)
        if is_scrambled(text_page.raw, letters):
            return []
        runs = list(letter_runs(text_page.raw, letters, [*strikes, *thin_drawings(page)]))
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
