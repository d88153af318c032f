"""Splits a concept's body into paragraphs and tables, as a reader of its page sees them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from typing import NamedTuple

NumberedLine = tuple[int, str]

DELIMITER_ROW = re.compile(r"[ >]*(?=.*\|)\|?(?:\s*:?-+:?\s*\|)*\s*:?-+:?\s*\|?\s*$")
_STARTS_BLOCK = re.compile(r"[ >]*(?:#+ |[-*+] |\d{1,3}[.)] |```|~~~|<(?:tr|li|p)>|\[\^.*\]:)")
_CELL = re.compile(r"(?:\\.|[^|\\])*+\\?")
_MARKUP = re.compile(
    r"""(?P<struck> ~~.+?~~ | (?<![\w~])~(?=\S)[^~]*(?<=\S)~(?![\w~]) )
    # Raised text is a footnote mark, but may be a power after a length or after `10`.
    | (?=[\^<²³]) (?: (?<=[\W\d]m) | (?<=[\W\d][kcdmSs]m) | (?<=ft) | (?<=\Am) | (?<=\A[kcdmSs]m) )
      (?P<exponent> \^[23](?:\^|(?![\d^,])) | <sup>[23]</sup> | [²³] )
    | (?: (?<!\b10) | (?=\^\\?\[) )
      (?: \^(?:[^\s^]|(?<=[,;])\ ){1,20}\^ | <sup>[^<]*</sup> | [⁰¹²³⁴-⁹]+ )
    | (?P<power> (?<=\d)<sup> )
    # A reference such as [12], and a heading's number.
    | \\?\[\d{1,3}(?:[,–-]\ ?\d{1,3})*\\?\](?!\()(?<!000\])
    | \A\#+\ \d\d?(?:\.\d\d?)*\.?\ (?=[A-ZÆØÅ][a-zæøå]{2})
    | (?P<space> \n[ >]* | \\[,\ ] | <br> | [\u00a0\u2007\u2009\u202f] )
    | (?P<cell> </t[dh]> )
    | (?P<entity> &\#?\w+; )
    | \A[ >]*(?:\#+\ |[-*+]\ |\(?\d{1,3}[.)]\ )? | \[\^[^\[\]\s]+\]:? | !?\[(?=[^\[\]]*\]\()
    | \]\([^()\s]*\) | </?[a-z][^<>]*> | `+ | \\(?=\W)
    | (?<![^\W_])[*_]++(?=\S) | (?<=\S)[*_]++(?![^\W_])""",
    re.VERBOSE | re.DOTALL,
)
_SHOWN_AS = {"space": " ", "cell": "; ", "power": "^"}


@dataclass(frozen=True)
class Passage:
    """A paragraph, a list item, a heading or a table's cell."""

    markdown: str
    line: int
    column: int = 0

    @property
    def text(self) -> str:
        """Its words on one line, without markup and without what is struck out."""
        return self._plain[0]

    @cached_property
    def is_html_cells(self) -> bool:
        return bool(re.search(r"(?i)</?t[dh][ >]", self.markdown))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, from 0, where a character of `text` stands in the markdown."""
        _, starts, shifts = self._plain
        at = offset + shifts[bisect_right(starts, offset) - 1]
        above = bisect_right(self._line_starts, at)
        return self.line + above, at - self._line_starts[above - 1] if above else self.column + at

    def line_end(self, line: int) -> int:
        """The column at which one of its lines ends. Not for its last line."""
        starts = [0, *self._line_starts[: line - self.line + 1]]
        return starts[-1] - starts[-2] - 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [end.end() for end in re.finditer("\n", self.markdown)]

    @cached_property
    def _plain(self) -> tuple[str, list[int], list[int]]:
        """The text, and the offsets in it from which it lags the markdown by so many characters."""
        starts, shifts = [0], [0]

        def replace(markup: re.Match[str]) -> str:
            if markup["entity"]:
                shown = re.sub(r"\s", " ", unescape(markup[0]))
            elif markup["exponent"]:
                shown = "²" if {"2", "²"} & set(markup["exponent"]) else "³"
            else:
                shown = _SHOWN_AS.get(markup.lastgroup or "", "")
            shifts.append(shifts[-1] + len(markup[0]) - len(shown))
            starts.append(markup.end() - shifts[-1])
            return shown

        return _MARKUP.sub(replace, self.markdown), starts, shifts


class Table(NamedTuple):
    caption: str  # the passage above it
    headings: list[Passage]
    lines: list[NumberedLine]
    below: str = ""  # the passage after it, unless that stands above another table

    def rows(self) -> Iterator[list[Passage]]:
        for line in self.lines:
            if row := cells_of(*line)[: len(self.headings)]:
                yield row


def blocks(lines: Iterable[NumberedLine]) -> list[Passage | Table]:
    found = list(_blocks(lines))
    for at in reversed(range(len(found))):
        match found[at : at + 3]:
            case [Table(), Passage(), Table()]:
                pass
            case [Table() as table, Passage() as after, *_]:
                found[at] = table._replace(below=after.text)
            case [Table() as table, Table() as rest, *_]:  # a wide table, printed in two parts
                if table.headings[0].text == rest.headings[0].text:
                    found[at] = table._replace(below=rest.below)
    return found


def _blocks(lines: Iterable[NumberedLine]) -> Iterator[Passage | Table]:
    waiting: list[NumberedLine] = []
    table: Table | None = None
    caption = ""
    for number, line in (*lines, (0, "")):
        ends_block = not line.strip(" >\t") or bool(_STARTS_BLOCK.match(line))
        if table and not ends_block:
            table.lines.append((number, line))
            continue
        if table:
            yield table
            table, caption = None, ""
        has_header = waiting and DELIMITER_ROW.match(line) and cells_of(*waiting[-1])
        header = waiting.pop() if has_header else None
        if waiting and (header or ends_block or waiting[0][1].startswith("#")):
            passage = Passage("\n".join(text for _, text in waiting), waiting[0][0])
            yield passage
            waiting, caption = [], passage.markdown
        if header:
            table = Table(caption, cells_of(*header), [])
        elif line.strip(" >\t"):
            waiting.append((number, line))


def cells_of(number: int, line: str) -> list[Passage]:
    at = len(line) - len(line.lstrip(" >"))
    at += line.startswith("|", at)
    cells, end = [], len(line.rstrip())
    while at < end and (cell := _CELL.match(line, at)):
        cells.append(Passage(cell[0].strip(), number, cell.end() - len(cell[0].lstrip())))
        at = cell.end() + 1
    return cells
