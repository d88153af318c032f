"""Reads the tables in markdown: pipe tables, and those that pandoc lines up with spaces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import pyromark

from bundlegate.authoring.tables.table import HIDDEN_COLUMNS, HIDDEN_MARK, STRUCK, Row, Table
from bundlegate.base.markdown import DIALECT, elements

_PARSER = pyromark.Markdown(options=DIALECT)
_COLUMN_RULE = re.compile(r" {0,3}-{2,}(?: +-+)+ *")
_FULL_RULE = re.compile(r" {0,3}-{3,} *")
_GRID_RULE = re.compile(r" {0,3}\+(?:[-=:]+\+)+ *")
_TAKEN = "."  # stands in for a line that has been read
_LINES_ABOVE, _LINES_BELOW = 16, 3
_PIPE_ROW = re.compile(r" {0,3}\|")
_LIST_ITEM = r"(?:[-*+:]|\d+[.)]|\[\^.*\]:) +\S+(?: \S+)* *$"
_SPACED_ROW = re.compile(rf"(?=.*\w) *+(?!{_LIST_ITEM})\S+(?: \S+)*  +\S")
_PIPE = re.compile(r"(?<!\\)\|")
_INLINE_MARKUP = re.compile(r"[\\*_`\[<&~]")


class Misaligned(str):
    """A whole line whose text does not keep to its table's columns."""


def read_markdown(name: str, body: str, first_line: int = 1) -> list[Table]:
    lines = body.expandtabs(4).split("\n")
    pipe_tables = []
    for kind, start, end in _blocks(body):
        if kind == "Table":
            rows = [Row(n, pipe_cells(lines[n])) for n in range(start, end) if n != start + 1]
            pipe_tables.append(rows)
        lines[start:end] = [_TAKEN] * (end - start)
    for rows in pipe_tables:
        after = max(rows[-1].number + 1, rows[0].number + 2)
        rows += [Row(n, pipe_cells(lines[n])) for n in _stray_rows(lines, after, _PIPE_ROW)]
    tables = [*pipe_tables, *_pandoc_tables(lines)]

    def renumbered(rows: Iterable[Row]) -> list[Row]:
        return [Row(number + first_line, cells) for number, cells in rows]

    return [
        Table(
            name,
            renumbered(rows),
            captions=renumbered(_captions(lines, rows)),
            hidden_rows={row.number + first_line for row in rows if HIDDEN_MARK in row.cells[-1:]},
            hidden_columns=_hidden_columns(lines, rows),
        )
        for rows in sorted(filter(None, tables))
    ]


def _hidden_columns(lines: Sequence[str], rows: Sequence[Row]) -> set[int]:
    """The columns that a line below an ingested sheet names as hidden, each by its first text."""
    below = (it.cells[0] for it in _captions(lines, rows) if it.number > rows[-1].number)
    line = next((it for it in below if it.startswith(HIDDEN_COLUMNS)), "")
    names = set(line.removeprefix(HIDDEN_COLUMNS).replace("\\", "").split("; ")) - {""}
    columns = range(len(rows[0].cells) if names else 0)
    return {n for n in columns if next(filter(None, (it.cell(n) for it in rows)), "") in names}


def _captions(lines: Sequence[str], rows: Sequence[Row]) -> Iterator[Row]:
    """The lines just above and below a table, which may say `All amounts in thousands`."""
    top, end = rows[0].number, rows[-1].number + 1
    for at in (*range(max(0, top - _LINES_ABOVE), top), *range(end, end + _LINES_BELOW)):
        if at < len(lines) and lines[at].strip():
            yield Row(at, [lines[at].strip()])


def _blocks(body: str) -> Iterator[tuple[str, int, int]]:
    """The lines of each pipe table and fenced code block."""
    content = body.encode()
    line = offset = 0
    for kind, details, start, end in elements(body, "Table", "CodeBlock"):
        if details != "Indented":  # as pandoc's tables are
            line += content.count(b"\n", offset, start)
            offset = start
            yield kind, line, line + content.count(b"\n", start, end - 1) + 1


def _stray_rows(lines: Sequence[str], start: int, row: re.Pattern[str]) -> Iterator[int]:
    """Find the rows that go on after a blank line, which people put between chapters."""
    for at in range(start, len(lines)):
        if lines[at].strip():
            heads_another = at + 1 < len(lines) and _COLUMN_RULE.fullmatch(lines[at + 1])
            if heads_another or not row.match(lines[at]):
                return
            yield at


def pipe_cells(line: str) -> list[str]:
    # Cut here and not by the parser, which drops surplus cells without a word.
    cells = _PIPE.split(line.lstrip(" >").removeprefix("|").rstrip())
    return [_plain(cell) for cell in (cells if cells[-1] else cells[:-1])]


def _plain(cell: str) -> str:
    """A cell's text without its markup. Struck text keeps its marks: it is no longer a price."""
    if not _INLINE_MARKUP.search(cell):
        return cell.strip()
    words = []
    event: Any
    for event in _PARSER.events(f"x {cell}"):  # after a word, nothing can open a block
        if type(event) is dict:
            kind, value = next(iter(event.items()))
            if kind in ("Text", "Code"):
                words.append(value)
            elif value == "Strikethrough":
                words.append(STRUCK)
            elif kind == "InlineHtml":
                words.append("\n" if value.startswith("<br") else value)
    return "".join(words)[1:].strip()


def _pandoc_tables(lines: Sequence[str]) -> Iterator[list[Row]]:
    lines = ["", "", *lines, ""]  # so that every line has neighbours
    at = 0
    while (at := at + 1) < len(lines):
        if _GRID_RULE.fullmatch(lines[at]):
            edges = [edge.start() for edge in re.finditer(r"\+", lines[at])]
            groups, at = _grid_groups(lines, at)
            yield [Row(it[0] - 2, _grid_cells([lines[n] for n in it], edges)) for it in groups]
        elif _COLUMN_RULE.fullmatch(lines[at]):
            starts = [0, *(gap.end() for gap in re.finditer("(?<=-) +(?=-)", lines[at]))]
            groups, at = _ruled_groups(lines, at)
            yield [Row(group[0] - 2, _cut([lines[n] for n in group], starts)) for group in groups]


def _grid_groups(lines: Sequence[str], top: int) -> tuple[list[range], int]:
    end = next(n for n in range(top, len(lines)) if not lines[n].lstrip().startswith(("+", "|")))
    rules = [n for n in range(top, end) if _GRID_RULE.fullmatch(lines[n])]
    return [range(a + 1, b) for a, b in pairwise([*rules, end]) if b > a + 1], end


def _grid_cells(lines: Sequence[str], edges: Sequence[int]) -> list[str]:
    for line in lines:
        if any(line[edge : edge + 1] != "|" for edge in edges):
            return [Misaligned(line.strip())]
    return _joined([[_plain(line[a + 1 : b]) for a, b in pairwise(edges)] for line in lines])


def _ruled_groups(lines: Sequence[str], rule: int) -> tuple[list[range], int]:
    """The lines of each row, and where the table ends."""
    top = next(n for n in range(rule - 1, -1, -1) if not lines[n].strip()) + 1
    blank = next(n for n in range(rule, len(lines)) if not lines[n].strip())
    is_boxed = top < rule and bool(_FULL_RULE.fullmatch(lines[top]))
    closing = _FULL_RULE if is_boxed else _COLUMN_RULE
    reach = len(lines) if is_boxed or top == rule else blank
    end = next((n for n in range(rule + 1, reach) if closing.fullmatch(lines[n])), None)
    header = range(top + 1 if is_boxed else max(top, rule - 1), rule)
    if end is None and not is_boxed:
        rows = [*range(rule + 1, blank), *_stray_rows(lines, blank, _SPACED_ROW)]
        body, end = [range(n, n + 1) for n in rows], max(rows, default=rule)
    elif (end := end or len(lines) - 1) > blank:  # a multiline table: blank lines part its rows
        breaks = [rule, *(n for n in range(blank, end) if not lines[n].strip()), end]
        body = [range(a + 1, b) for a, b in pairwise(breaks)]
    else:
        body = [range(n, n + 1) for n in range(rule + 1, end)]
    return [group for group in (header, *body) if group], end


def _cut(lines: Sequence[str], starts: Sequence[int]) -> list[str]:
    cut = [[line[a:b] for a, b in pairwise([*starts, None])] for line in lines]
    for line, cells in zip(lines, cut, strict=True):
        for left, right in pairwise(cells):
            # A word across the edge, or the head of `1 234` left behind in the cell before.
            if right[:1].strip() and re.search(r"\S$|\S {2,}\d{1,3} $", left):
                return [Misaligned(line.strip())]
    return _joined([[_plain(cell) for cell in cells] for cells in cut])


def _joined(lines: Sequence[Sequence[str]]) -> list[str]:
    width = max(map(len, lines))
    return ["\n".join(c[n] for c in lines if n < len(c) and c[n]) for n in range(width)]
