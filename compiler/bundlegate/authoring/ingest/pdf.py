"""PDF, read by PDFium. A PDF has no headings or cells, so both are told from the glyphs' places."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

from bundlegate.authoring.ingest.conversion import Conversion
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler import markup

_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a line-end hyphen so
_JOINT = re.compile(r"(?<=\S)\s+(?=\S)|(?<=\d)(?=\d{1,2}\b)")
_COLUMN_GAP = 0.55  # of the line's height; a space is about a quarter
_RAISED = 0.2
_HEADING_HEIGHT = 1.12  # of the body text's
_LONGEST_HEADING = 120


class _Line(NamedTuple):
    text: str
    height: float


def from_pdf(name: str, content: bytes) -> Conversion:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            pages = [_lines_of(page) for page in document]
            bookmarks = {_words(it.get_title()): it.level + 1 for it in document.get_toc()}
    except pypdfium2.PdfiumError as error:
        raise Refusal(f"{name} cannot be read: it is damaged or has a password ({error})") from None
    blank = [str(number) for number, lines in enumerate(pages, 1) if not lines]
    if len(blank) == len(pages):
        return Conversion("", ["it looks like a scan; run text recognition (OCR) on it first"])
    levels = _heading_levels([line for lines in pages for line in lines])
    blocks: list[str] = []
    for number, lines in enumerate(pages, 1):
        blocks += _blocks(number, lines, levels, bookmarks)
    missing = f"no text on {len(blank)} of {pluralise(len(pages), 'page')}, which may be scans"
    return Conversion("\n\n".join(blocks), [f"{missing}: {join_names(blank)}"] if blank else [])


def _lines_of(page: Any) -> list[_Line]:
    with closing(page), closing(page.get_textpage()) as glyphs:
        text = glyphs.get_text_range()
        # PDFium counts UTF-16 units, in which an emoji is two.
        counted_as_pdfium = re.sub("[\U00010000-\U0010ffff]", "??", text)
        starts = (match.start() for match in _LINE.finditer(counted_as_pdfium))
        lines = zip(_LINE.findall(text), starts, strict=True)
        return [_measured(glyphs, line, start) for line, start in lines if line.strip()]


def _measured(glyphs: Any, line: str, start: int) -> _Line:
    def box(at: int) -> tuple[float, float, float, float]:
        """Left, bottom, right and top."""
        units = len(line[:at].encode("utf-16-le", "replace")) // 2
        index = FPDFText_GetCharIndexFromTextIndex(glyphs, start + units)
        return glyphs.get_charbox(index, loose=True) if index >= 0 else (0, 0, 0, 0)

    letters = [at for at, letter in enumerate(line) if not letter.isspace()]
    samples = (box(letters[place]) for place in (0, len(letters) // 2, -1))
    height = median(top - bottom for _, bottom, _, top in samples)
    joints = _JOINT.finditer(line) if re.search(r"\d", line) else ()
    sides = {joint.start(): (box(joint.start() - 1), box(joint.end())) for joint in joints}
    gaps = {at: after[0] - before[2] for at, (before, after) in sides.items()}
    # Justified and fixed-width text has wide spaces too, but all of one width.
    narrowest = min((gap for at, gap in gaps.items() if line[at].isspace()), default=0)
    column_gap = min(height, max(height * _COLUMN_GAP, narrowest * 1.5))

    def marked(joint: re.Match[str]) -> str:
        """The cells `10` and `250` must not become `10 250`, nor `10³` become `103`."""
        before, after = sides[joint.start()]
        if gaps[joint.start()] > column_gap:
            return " | "
        return joint[0] or ("^" if after[1] - before[1] > height * _RAISED else "")

    text = _JOINT.sub(marked, line) if sides else line
    return _Line(re.sub("[\x02\ufffe]", "-", text).strip(), round(height * 2) / 2)


def _heading_levels(lines: Sequence[_Line]) -> dict[float, int]:
    letters: Counter[float] = Counter()
    for line in lines:
        letters[line.height] += len(line.text)
    [(body, _)] = letters.most_common(1)
    taller = sorted((height for height in letters if height > body * _HEADING_HEIGHT), reverse=True)
    return {height: min(level, 6) for level, height in enumerate(taller, 1)}


def _blocks(
    page: int, lines: Sequence[_Line], levels: dict[float, int], bookmarks: dict[str, int]
) -> Iterator[str]:
    text: list[str] = []
    marker = [f"(p.{page})"]  # joined up, so that the validator takes it for no figure
    for line in lines:
        words = _words(line.text)
        level = bookmarks.get(words) or levels.get(line.height)
        if level and len(words) <= _LONGEST_HEADING and re.search(r"[^\W\d]", words):
            yield from [markup.paragraphs("\n".join(text))] if text else []
            yield f"{'#' * min(level, 6)} {markup.line(words)}"
            text = []
        else:
            text += [*marker, line.text]
            marker = []
    yield from [markup.paragraphs("\n".join(text))] if text else []


def _words(text: str) -> str:
    return " ".join(re.sub(r"^([\d.]+) \|", r"\1", text).split())
