"""Cuts a long text into parts that a model can read: at headings where there are any."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.prices.two_row_header import joined_header
from bundlegate.authoring.tables.markdown import pipe_cells
from bundlegate.base import limits
from bundlegate.compiler.load.body import Heading, outline
from bundlegate.formats.origin import PAGE_MARK

_PART_TOKENS = limits.INGESTED_CONCEPT_TOKENS - 1_000  # for the frontmatter
_JOINED_TOKENS = _PART_TOKENS // 4  # neighbouring sections are kept together up to this size
_LETTERS_AND_SPACE = (string.ascii_letters + " ").encode()
_LONGEST_HEADING = 70
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


class Part(NamedTuple):
    headings: tuple[str, ...]  # from the outermost to the part's own
    text: str


def split_into_parts(markdown: str) -> list[Part]:
    if tokens(markdown) <= _PART_TOKENS:
        return [Part((), markdown)]
    headings = outline("", markdown.encode(), 0).headings
    lines = markdown.split("\n")
    parts: list[Part] = []
    for part in _sections(lines, 0, len(lines), headings, ()):
        if not part.text.strip():
            continue
        before = tokens(parts[-1].text) if parts else _PART_TOKENS
        # A heading with no text of its own goes with what follows.
        if before + tokens(part.text) <= _JOINED_TOKENS or (
            before < 50 and tokens(part.text) <= _PART_TOKENS
        ):
            earlier = parts.pop()
            part = Part(earlier.headings or part.headings, f"{earlier.text}\n{part.text}")
        parts.append(part)
    return parts


def with_page_marks(parts: Sequence[Part]) -> Iterator[Part]:
    """Start each part with the mark of the page that it starts on, and end none with a mark."""
    mark = ""
    for part in parts:
        text = part.text.strip()
        if not PAGE_MARK.match(text):
            text = f"{mark}\n\n{text}"
        *_, last = PAGE_MARK.finditer(text)
        mark = last[0]
        if text := (text[: last.start()] if last.end() == len(text) else text).strip():
            yield part._replace(text=text)


def part_titles(parts: Sequence[Part]) -> Iterator[str]:
    """A distinct title for each part after the first, made from its heading."""
    paths = [[" ".join(it.split())[:_LONGEST_HEADING] for it in part.headings] for part in parts]
    uses = Counter(path[-1].lower() for path in set(map(tuple, paths)) if path)
    titles = [" › ".join(p[-2:] if p and uses[p[-1].lower()] > 1 else p[-1:]) for p in paths]
    repeats = Counter(title.lower() for title in titles)
    for number, title in enumerate(titles[1:], 2):
        if not title:
            yield f"part {number}"
        elif repeats[title.lower()] > 1 or re.search(r"part \d+\)?$", title, re.IGNORECASE):
            yield f"{title} (part {number})"
        else:
            yield title


def tokens(text: str) -> float:
    """Estimate tokens on the high side: each digit and punctuation mark counts as one."""
    content = text.encode()
    return (len(content) + 2 * len(content.translate(None, _LETTERS_AND_SPACE))) / 3


def _sections(
    lines: Sequence[str], start: int, end: int, inside: Sequence[Heading], path: tuple[str, ...]
) -> Iterator[Part]:
    text = "\n".join(lines[start:end])
    if tokens(text) <= _PART_TOKENS:
        yield Part(path, text)
    elif not inside:
        yield from (Part(path, piece) for piece in _pieces(lines[start:end]))
    else:
        top = min(heading.level for heading in inside)
        cuts = [place for place, heading in enumerate(inside) if heading.level == top]
        yield from _sections(lines, start, inside[cuts[0]].line, inside[: cuts[0]], path)
        for this, following in pairwise([*cuts, len(inside)]):
            heading = inside[this]
            stop = inside[following].line if following < len(inside) else end
            below = inside[this + 1 : following]
            yield from _sections(lines, heading.line, stop, below, (*path, heading.text))


def _pieces(lines: Sequence[str]) -> Iterator[str]:
    """Cut text that has no headings, between paragraphs where possible.

    A table or code block that is cut starts again in the next piece, with its header or fence.
    """
    piece: list[str] = []
    size = 0.0
    reopening: list[str] = []
    fence = previous = ""
    for line in (short for long in lines for short in _wrapped(long)):
        cost = tokens(line) + 1
        if size + cost > _PART_TOKENS or (
            not line.strip() and not fence and size > _PART_TOKENS * 0.85
        ):
            yield "\n".join([*piece, fence] if fence else piece)
            piece = list(reopening) if line.strip() or fence else []
            size = tokens("\n".join(piece))
        piece.append(line)
        size += cost
        marks = _FENCE.match(line)
        if fence:
            if marks and marks[1].startswith(fence) and marks[1] == line.strip():
                fence, reopening = "", []
        elif marks and len(line) < 100:
            fence, reopening = marks[1], [line]
        elif not line.strip():
            reopening = []
        elif not reopening and _is_table_rule(line):
            reopening = [previous, line] if tokens(previous + line) < _PART_TOKENS / 5 else []
        elif _is_table_rule(previous) and reopening and _ends_a_header(reopening[0], line):
            reopening.append(line)
        previous = line
    yield "\n".join(piece)


def _is_table_rule(line: str) -> bool:
    return "--" in line and not line.strip(" |:-") and bool(line.strip().strip("-"))


def _ends_a_header(upper: str, lower: str) -> bool:
    """Whether a table's first body row is really the second row of its header."""
    return bool(joined_header(pipe_cells(upper), pipe_cells(lower), SheetOptions()))


def _wrapped(line: str) -> Iterator[str]:
    """Break a line that is too long for one part."""
    if len(line) < _PART_TOKENS // 8 or tokens(line) < _PART_TOKENS * 0.8:
        yield line
    else:  # at a space that no digit follows, so that `1 234` stays whole
        most = _PART_TOKENS // 8
        yield from re.findall(rf".{{1,{most}}}(?: (?!\d)|$)|.{{{most}}}", line)
