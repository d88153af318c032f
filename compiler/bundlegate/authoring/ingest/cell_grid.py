"""Writes a document's table, whose cells may span rows and columns, as a markdown table."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from bundlegate.authoring.prices.currencies import CURRENCY
from bundlegate.authoring.prices.header import ABOVE
from bundlegate.compiler import markup

# These stand around struck text until it is escaped. Unicode sets them aside for such use.
STRUCK_START, STRUCK_END = "\ufdd0", "\ufdd1"
_STRUCK = re.compile(f"{STRUCK_START}.*?{STRUCK_END}")
_CURRENCY = rf"(?i:(?:{CURRENCY})\.?)"
_UNIT = r"(?:[kMG]?Wh?|[kcm]?m[²³]?|kg|tonn(?:es)?|l|liter|litres|timer|hours|stk\.?|pcs|øre)"
_FIGURE = re.compile(
    rf"[(\-–−+]? ?{_CURRENCY}?\s*[(\-–−+]?[.,]?\d[\d\s.,'’]*(?:[,./][-–]|\)|%|\*|{_CURRENCY}|\s)*"
    rf"{_UNIT}?(?:[²³]|\^\w+\^)?"
)
# A round one, such as 2000, is more often an amount.
_YEAR = r"(?:19|20)(?!00)\d\d"
_DATE = r"(?:[0-2]\d|3[01])\.(?:0\d|1[0-2])\.(?:\d\d|(?:19|20)\d\d)?"
_YEAR_OR_DATE = re.compile(rf"(?:{_YEAR}|{_DATE})(?:\*|[²³]|\^\w+\^)?")
_NO_VALUE = re.compile(r"(?i)\W*(?:n/?a|tb[acd]|in[ck]l\w*|none|nil|ingen|utgår|x)?\W*")
_MOST_HEADER_ROWS = 5
_LONGEST_GROUP_HEADING = 80  # a longer text over several columns is a title


class Cell(NamedTuple):
    text: str  # markdown
    rows: range
    columns: range


_Row = Sequence[Cell]


class Grid(NamedTuple):
    titles: Sequence[str]  # the rows above the header that name no columns
    header: Sequence[str]  # a heading for each column; none if the table starts with figures
    body: Sequence[Sequence[str]]
    columns: Sequence[range]  # of the document's own, those that each column joins

    @property
    def lacks_headings(self) -> bool:
        """Whether there is no header, or a column of figures has no heading in it."""
        bare = [at for at, heading in enumerate(self.header) if at and not heading]
        return not self.header or any(
            sum(is_figure(row[at]) for row in self.body) > 1 for at in bare
        )

    def blocks(self) -> list[str]:
        titles = [markup.as_block(title.replace("<br>", "\n")) for title in self.titles]
        rows = [self.header or [""], *self.body]
        return [*titles, markup.table(rows)] if self.header or self.body else titles


def is_figure(text: str) -> bool:
    """Whether a cell holds just a number, perhaps with a currency. Years and dates may be
    headings. What is struck counts only if all is."""
    if STRUCK_START in text:
        text = _STRUCK.sub("", text).strip() or text.replace(STRUCK_START, "").replace(
            STRUCK_END, ""
        )
    return len(text) < 40 and bool(_FIGURE.fullmatch(text)) and not _YEAR_OR_DATE.fullmatch(text)


def is_heading(text: str) -> bool:
    """Whether a text could head a column of figures, and does not just stand in for one."""
    return not is_figure(text) and (text == "%" or not _NO_VALUE.fullmatch(text))


def has_figures(texts: Sequence[str]) -> bool:
    """Whether a row holds figures. Numbers that count 1, 2, 3, 4 are headings, as of months."""
    figures = [text for text in texts if is_figure(text)]
    if len(figures) > 3 and all(text.isdecimal() for text in figures):
        return any(int(b) != int(a) + 1 for a, b in pairwise(figures))
    return bool(figures) and not (figures == ["2000"] and {"1999", "2001"} & {*texts})


def grids_of(cells: Sequence[Cell], header_rows: int | None = None) -> list[Grid]:
    """A table, or several if new headings follow inside it. Without `header_rows`, the cells'
    content and spans tell where the header ends."""
    filled, columns = _without_spare_columns([cell for cell in cells if cell.text])
    by_row = defaultdict(list)
    for cell in sorted(filled, key=lambda it: it.columns.start):
        by_row[cell.rows.start].append(cell)
    rows = [by_row[number] for number in sorted(by_row)]
    starts = [0, *_later_headers(rows)] if header_rows is None else [0]
    spans = pairwise([*starts, len(rows)])
    return [_grid(rows[start:end], columns, header_rows) for start, end in spans if rows]


def _grid(rows: Sequence[_Row], columns: Sequence[range], header_rows: int | None) -> Grid:
    """A merged cell has its text in its first place. A heading that spans several columns is
    repeated in each, before the headings below it."""
    titles = 0
    if header_rows is None:
        titles = _count_titles(rows)
        header_rows = _count_header_rows(rows[titles:])
        headed = {it for cell in chain(*rows[titles:][:header_rows]) for it in cell.columns}
        below = list(chain(*rows[titles + header_rows :][:3]))
        figures = {it.columns.start for it in below if is_figure(it.text)}
        is_sparse = len(headed) * 2 < len({it.columns.start for it in below})
        if is_sparse and headed != figures:  # such as the end of a cell from the page before
            titles = header_rows = 0
    headings = [""] * len(columns)
    above = [" \\| ".join(it.text for it in row) for row in rows[:titles]]
    for cell in chain(*rows[titles : titles + header_rows]):
        if len(cell.columns) > 1 and len(cell.text) > _LONGEST_GROUP_HEADING and header_rows > 1:
            above.append(cell.text)
            continue
        for column in cell.columns:
            headings[column] += cell.text.replace("<br>", " ")
            headings[column] += ABOVE if len(cell.columns) > 1 else " "
    body = []
    for row in rows[titles + header_rows :]:
        texts = [""] * len(columns)
        for cell in row:
            texts[cell.columns.start] += " \\| " * bool(texts[cell.columns.start]) + cell.text
        body.append(texts)
    header = [heading.removesuffix(ABOVE).strip() for heading in headings] if header_rows else []
    return Grid(above, header, body, columns)


def _without_spare_columns(cells: Sequence[Cell]) -> tuple[list[Cell], list[range]]:
    """Join neighbouring columns that no row tells apart, as padding and uneven borders make."""
    starts = {cell.columns.start for cell in cells}
    stops = {cell.columns.stop for cell in cells}
    edges, has_ended = [min(starts, default=0)], False
    for at in sorted(starts | stops):
        has_ended = has_ended or at in stops
        if has_ended and at in starts:
            edges.append(at)
            has_ended = False
    renumbered = [
        it._replace(columns=range(bisect(edges, it.columns[0]) - 1, bisect(edges, it.columns[-1])))
        for it in cells
    ]
    return renumbered, [range(*pair) for pair in pairwise([*edges, max(stops, default=0)])]


def _later_headers(rows: Sequence[_Row]) -> Iterator[int]:
    """Where a row below figures has a different text for each figure in the next row."""
    figures = [{it.columns.start for it in row if is_figure(it.text)} for row in rows]
    last_figures = None
    for at, row in enumerate(rows[:-1]):
        if figures[at]:
            last_figures = at
        elif last_figures is not None and (below := figures[at + 1] - {0}):
            texts = {it.text for it in row if it.columns.start in below and is_heading(it.text)}
            # Beside a label, a single text is more likely to stand in for a figure.
            if len(texts) == len(below) and (len(below) > 1 or len(row) == 1):
                yield last_figures + 1 if len(rows[at - 1]) == 1 == at - last_figures - 1 else at
                last_figures = None


def _count_titles(rows: Sequence[_Row]) -> int:
    """The rows above a header that have less than half as many texts, and divide no columns."""
    top = list(
        takewhile(lambda row: not has_figures([it.text for it in row]), rows[:_MOST_HEADER_ROWS])
    )
    widest = max(map(len, top), default=0)
    for count, row in enumerate(top):
        heads_a_group = any(len(it.columns) > 1 and it.columns.start > 0 for it in row)
        is_lone = len(row) == 1 < widest and row[0].columns.start == 0
        if heads_a_group or not (is_lone or len(row) * 2 < widest):
            return count
    return 0


def _is_form(rows: Sequence[_Row]) -> bool:
    """Whether each row is a name and its value, with figures and words mixed among the values."""
    if len(rows[0]) != 2 or max(map(len, rows)) != 2:
        return False
    values = [row[1].text for row in rows[1:] if len(row) == 2]
    words = sum(not re.search(r"\d", value) for value in values)
    return any(map(is_figure, values)) and words > max(1, len(values) / 4)


def _tells_apart(row: _Row, above: _Row) -> bool:
    """Whether a row with no label has years, or texts under the same heading said twice."""
    over = {it.columns.start: it.text for it in above}
    headings = [over.get(it.columns.start, "") for it in row]
    are_years = all(_YEAR_OR_DATE.fullmatch(it.text) for it in row)
    has_no_label = row[0].columns.start > 0 and all(headings)
    return has_no_label and (are_years or len(set(headings)) < len(headings))


def _count_header_rows(rows: Sequence[_Row]) -> int:
    """The first row, and each further one that divides a heading or stands beside a tall one."""
    if len(rows) < 2 or _is_form(rows):
        return 0
    above: list[Cell] = []
    for count, row in enumerate(rows[: _MOST_HEADER_ROWS + 1]):
        divides = any(sum(it.columns.start in cell.columns for it in row) > 1 for cell in above)
        is_beside = any(row[0].rows.start in cell.rows for cell in above)
        goes_on = count and (divides or is_beside or _tells_apart(row, rows[count - 1]))
        if has_figures([it.text for it in row]) or (count and not goes_on):
            return count
        above = [*(cell for cell in above if row[0].rows.start in cell.rows), *row]
    return 1
