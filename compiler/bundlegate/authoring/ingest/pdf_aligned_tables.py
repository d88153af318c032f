"""Finds tables with no ruled cells in a PDF page's lines, by how their figures line up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from math import inf

from bundlegate.authoring.ingest.cell_grid import Cell, grids_of, has_figures, is_heading
from bundlegate.authoring.ingest.pdf_lines import Line, Phrase, joined_text, phrases_of
from bundlegate.authoring.ingest.pdf_ruled_tables import PageTable
from bundlegate.authoring.ingest.pdf_words import Word
from bundlegate.compiler import markup

# Distances between baselines are multiples of the font's size.
_ROW_DISTANCE = 4.5
_HEADER_LINE_DISTANCE = 2.1
_WRAPPED_DISTANCE = 1.3
_MOST_LINES_BETWEEN_ROWS = 50  # long descriptions and the names of sections
_MOST_PROSE_LINES = 12
_MOST_HEADER_LINES = 9


@dataclass(eq=False)
class _Column:
    left: float
    right: float
    has_figures: bool = False
    has_heading: bool = False
    rows: set[int] = field(default_factory=set)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlaps(self, phrase: Phrase) -> bool:
        return phrase.left < self.right and self.left < phrase.right

    def widen(self, other: "Phrase | _Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


def aligned_tables(lines: Sequence[Line]) -> Iterator[PageTable]:
    """Rows whose figures fit no set of columns are left out, and so stay text."""
    done = 0
    waiting = list(_runs_of_rows(lines))[::-1]
    while waiting:
        rows = waiting.pop()
        columns = _columns([lines[at] for at in rows])
        if columns is None:
            # They may be two tables, one above the other.
            gaps = [lines[b].baseline - lines[a].baseline for a, b in pairwise(rows)]
            if gaps and max(gaps) > 1.3 * min(gaps):
                cut = gaps.index(max(gaps)) + 1
                waiting += [rows[cut:], rows[:cut]]
            continue
        header, start = _header_lines(lines, done, rows[0], columns)
        if header or len(rows) > 1:
            done = rows[-1] + 1
            while done < len(lines) and _is_wrapped_text(lines[done - 1], lines[done], columns):
                done += 1
            yield _table(header, lines[start:done], columns)


def _runs_of_rows(lines: Sequence[Line]) -> Iterator[list[int]]:
    """The indexes of the lines with figures, in one list for each table."""
    rows: list[int] = []
    fullest: Sequence[Phrase] = ()
    for at, line in enumerate(lines):
        if line.is_table_row:
            if rows and not _same_table(lines[rows[-1] : at + 1], fullest):
                yield rows
                rows = []
            if not rows or len(line.phrases) >= len(fullest):
                fullest = line.phrases
            rows.append(at)
    yield from [rows] if rows else []


def _same_table(lines: Sequence[Line], fullest: Sequence[Phrase]) -> bool:
    """Whether the first and last of these lines, which are rows, belong together. New headings
    always part them. Prose or space does too, unless the last one's figures line up with
    those of the table's fullest row."""
    above, *between, row = lines
    if len(between) > _MOST_LINES_BETWEEN_ROWS or any(
        _heads(line, above) or _heads(line, row) for line in between
    ):
        return False
    has_space = any(b.baseline - a.baseline > _ROW_DISTANCE * b.size for a, b in pairwise(lines))
    over = (phrase for line in between for phrase in _over_figures(line, above))
    if not has_space and not any(it.left < above.phrases[0].right for it in over):
        return True
    figures = [it for it in row.phrases[1:] if it.is_figure]
    known = [it for it in fullest if it.is_figure]
    lines_up = (
        len(row.phrases) > 2
        and all(any(_overlap(it, other) for other in known) for it in figures)
        and (len(figures) > 1 or len(row.phrases) == len(above.phrases))
    )
    return lines_up and len(between) <= _MOST_PROSE_LINES


def _overlap(one: Phrase, other: Phrase) -> bool:
    return one.left < other.right and other.left < one.right


def _heads(line: Line, row: Line) -> bool:
    """Whether a line has a text of its own for most of a row's figures."""
    is_bolder = line.is_bold and not row.is_bold and len(line.phrases) > 1
    stands_out = is_bolder or (len(row.phrases) == 2 and len(line.phrases) > 2)
    figures = sum(it.is_figure for it in row.phrases[1:])
    texts = {it.text for it in _over_figures(line, row) if is_heading(it.text)}
    # A heading may also stand at the left of its cell, and the figure at the right.
    has_one_each = figures > 1 and all(
        any(before.right < it.left < figure.right and is_heading(it.text) for it in line.phrases)
        for before, figure in pairwise(row.phrases)
        if figure.is_figure
    )
    return has_one_each or len(texts) >= max(1 if stands_out else 2, figures * 0.75)


def _over_figures(line: Line, row: Line) -> list[Phrase]:
    figures = [it for it in row.phrases[1:] if it.is_figure]
    return [p for p in line.phrases if any(_overlap(p, it) for it in figures)]


def _columns(rows: Sequence[Line]) -> list[_Column] | None:
    """The columns, or None if a figure would stand in two, or share one with another."""
    columns: list[_Column] = []
    phrases = [(number, it) for number, row in enumerate(rows) for it in row.phrases]
    # Narrow ones first, so that a long text cannot join columns that figures keep apart.
    for row, phrase in sorted(
        phrases, key=lambda it: (not it[1].is_figure, it[1].right - it[1].left)
    ):
        touched = [column for column in columns if column.overlaps(phrase)]
        filled = [row, *(number for column in touched for number in column.rows)]
        if len(set(filled)) < len(filled):
            if phrase.is_figure:
                return None
            continue
        if not phrase.is_figure and any(column.has_figures for column in touched):
            continue
        joined = _Column(phrase.left, phrase.right, phrase.is_figure, rows=set(filled))
        for column in touched:
            joined.widen(column)
            columns.remove(column)
        columns.append(joined)
    if len(rows) > 4:  # one stray text, such as `Total`, makes no column between two others
        first = min(it.left for it in columns)
        columns = [it for it in columns if it.has_figures or len(it.rows) > 1 or it.left == first]
    return sorted(columns, key=lambda it: it.left) if len(columns) > 1 else None


def _header_lines(
    lines: Sequence[Line], first_free: int, first_row: int, columns: Sequence[_Column]
) -> tuple[Sequence[Line], int]:
    """The lines above the first row that hold headings, and the index at which the body starts."""
    top = body = 0
    for at in range(first_row - 1, max(first_free, first_row - _MOST_LINES_BETWEEN_ROWS) - 1, -1):
        line, below = lines[at], lines[at + 1]
        distance = _HEADER_LINE_DISTANCE if body else _ROW_DISTANCE
        size = min(word.size for word in line.words)
        is_alone = len(line.phrases) == 1 and line.phrases[0].left < columns[0].right
        if (
            below.baseline - line.baseline > distance * line.size
            or line.is_table_row
            or body - at > _MOST_HEADER_LINES
            or (body and size > 1.3 * below.size)
            or (not is_alone and size > 1.6 * below.size)
            or (is_alone and line.phrases[0].right > columns[1 if body else -1].left)
            or (body and any(_is_caption(phrase, columns) for phrase in line.phrases))
        ):
            break
        if not is_alone and (body or _reaches_figures(line, columns)):
            top, body = at, body or at + 1
    # The last line of a wrapped heading is nearer to the header than to what follows.
    while 0 < body < first_row and _distance(lines, body) < min(
        _WRAPPED_DISTANCE, _distance(lines, body + 1) - 0.1
    ):
        body += 1
    header = lines[top:body]
    # Several lines that each have a label and a value are a form or a list, and no wrapped header.
    labelled = sum(len(it.phrases) > 1 and columns[0].overlaps(it.phrases[0]) for it in header)
    is_list = labelled > (1 if len(columns) == 2 else 3)
    if is_list or sum(len(line.phrases) for line in header) * 2 < len(columns):
        return [], first_row
    return header, body


def _distance(lines: Sequence[Line], at: int) -> float:
    """From a line to the one above it."""
    return (lines[at].baseline - lines[at - 1].baseline) / lines[at].size


def _reaches_figures(line: Line, columns: Sequence[_Column]) -> bool:
    """Whether a line has a heading for a column of figures. If not, it is a row or a title."""
    if len(line.phrases) == 1 and not any(it.overlaps(line.phrases[0]) for it in columns):
        return False
    return any(
        is_heading(phrase.text) and phrase.right > before.right and phrase.left < column.right
        for before, column in pairwise(columns)
        for phrase in line.phrases
        if column.has_figures and phrase.left > before.left
    ) and not has_figures([phrase.text for phrase in line.phrases])


def _is_caption(phrase: Phrase, columns: Sequence[_Column]) -> bool:
    return phrase.is_prose and phrase.left < columns[1].left and phrase.right > columns[1].right


def _is_wrapped_text(above: Line, line: Line, columns: Sequence[_Column]) -> bool:
    """Whether the line below a table's last row goes on with that row's text."""
    return (
        line.baseline - above.baseline < _WRAPPED_DISTANCE * line.size
        and line.size == above.size
        and not line.is_table_row
        and all(
            [it.has_figures for it in columns if it.overlaps(phrase)] == [False]
            for phrase in line.phrases
        )
    )


def _table(header: Sequence[Line], body: Sequence[Line], columns: list[_Column]) -> PageTable:
    header, body = ([_divided(it, columns) for it in lines] for lines in (header, body))
    placed: dict[tuple[int, tuple[_Column, ...]], list[Phrase]] = defaultdict(list)
    # Figures come first, since headings widen the columns, which only texts may follow.
    for row, line in enumerate(body, len(header)):
        for phrase in line.phrases:
            if phrase.is_figure:
                placed[row, (_body_column(phrase, line, columns),)].append(phrase)
    for row, line in reversed(list(enumerate(header))):
        is_one_each = _has_one_for_each(line, columns)
        for at, phrase in enumerate(line.phrases):
            if is_one_each:
                placed[row, _head(phrase, [columns[at]])].append(phrase)
                continue
            span = _group_under(phrase, line, header[row + 1 :], columns)
            placed[row, span or _headed_columns(phrase, line, columns)].append(phrase)
    for row, line in enumerate(body, len(header)):
        for phrase in line.phrases:
            if not phrase.is_figure:
                placed[row, (_body_column(phrase, line, columns),)].append(phrase)
    numbers = {column: number for number, column in enumerate(columns)}
    cells = [
        Cell(
            markup.cell(joined_text(sorted(phrases, key=lambda it: it.left))),
            range(row, row + 1),
            range(numbers[span[0]], numbers[span[-1]] + 1),
        )
        for (row, span), phrases in placed.items()
    ]
    shared = [it for it in cells if " \\| " in it.text and it.columns.start]
    headings: dict[_Column, list[Phrase]] = defaultdict(list)
    for (row, span), phrases in placed.items():
        if row < len(header) and len(span) == 1:
            headings[span[0]] += phrases
    is_headed = _heads_the_figures(headings, columns)
    lines = [*header, *body]
    words = frozenset(word for line in lines for word in line.words)
    spans = [(column.left, column.right) for column in columns]
    grids = grids_of(cells, len(header) if is_headed else 0)
    return PageTable(grids, spans, words, lines[0].baseline, is_sure=not shared)


def _heads_the_figures(headings: dict[_Column, list[Phrase]], columns: Sequence[_Column]) -> bool:
    """Whether most columns of figures have a heading, and none has two that stand side by side.
    If not, the header is written as rows."""
    of_figures = [it for it in columns[1:] if it.has_figures]
    pairs = (pair for column in of_figures for pair in combinations(headings[column], 2))
    is_most = sum(it.has_heading for it in of_figures) * 2 >= len(of_figures)
    return is_most and all(
        _overlap(a, b) or abs(a.words[0].baseline - b.words[0].baseline) > a.words[0].size
        for a, b in pairs
    )


def _divided(line: Line, columns: Sequence[_Column]) -> Line:
    """Divide each text where it passes into another column with no space drawn before the word."""
    pieces: list[list[Word]] = []
    for phrase in line.phrases:
        pieces.append([phrase.words[0]])
        for before, word in pairwise(phrase.words):
            if not (word.follows_space or phrase.is_figure) and any(
                before.right < it.left < word.right for it in columns
            ):
                pieces.append([])
            pieces[-1].append(word)
    return line._replace(phrases=phrases_of(pieces))


def _body_column(phrase: Phrase, line: Line, columns: list[_Column]) -> _Column:
    """The first column that a phrase touches and no figure of its line holds. Without one, it gets
    a new column, so that it stands under no heading."""
    touched = [it for it in columns if it.overlaps(phrase)]
    if len(line.phrases) == 1 and not phrase.is_figure and len(touched) != 1:
        # A section's name or a sentence, which belongs to no column of figures.
        return next((it for it in touched[:1] if not it.has_figures), columns[0])
    figures = [it for it in line.phrases if it.is_figure and it is not phrase]
    free = [it for it in touched if phrase.is_figure or not any(map(it.overlaps, figures))]
    return (free or touched or [_new_column(phrase, columns)])[0]


def _new_column(phrase: Phrase, columns: list[_Column]) -> _Column:
    column = _Column(phrase.left, phrase.right)
    columns.insert(sum(it.left < phrase.left for it in columns), column)
    return column


def _has_one_for_each(line: Line, columns: Sequence[_Column]) -> bool:
    """Whether a line has one heading for each column, over it or just to its left."""
    middles = [-inf, *(it.middle for it in columns), inf]
    return len(line.phrases) == len(columns) and all(
        middles[at] < it.left
        and it.right < middles[at + 2]
        and (column.overlaps(it) or (at > 0 and columns[at - 1].right < it.right <= column.left))
        for at, (it, column) in enumerate(zip(line.phrases, columns, strict=True))
    )


def _group_under(
    phrase: Phrase, line: Line, lower: Sequence[Line], columns: Sequence[_Column]
) -> tuple[_Column, ...]:
    """The widest group of columns that a heading is centred over, if it stands clear of their
    own headings. The first line of a wrapped heading stands close to the next."""
    middle = (phrase.left + phrase.right) / 2
    near = [it for it in lower if it.baseline - line.baseline < _WRAPPED_DISTANCE * line.size]
    if not lower or any(p.left < middle < p.right for it in near for p in it.phrases):
        return ()
    if any(abs(p.left - phrase.left) < 0.5 for p in lower[0].phrases):
        return ()
    others = [(it.left + it.right) / 2 for it in line.phrases if it is not phrase]
    own = [
        column
        for column in columns[1:]
        if column.has_heading
        and all(abs(column.middle - middle) < abs(column.middle - it) for it in others)
    ]
    groups = (
        own[start:end]
        for start, end in combinations(range(len(own) + 1), 2)
        if end - start > 1
        and abs((own[start].left + own[end - 1].right) / 2 - middle) < line.size * 1.5
    )
    group = max(groups, key=len, default=[])
    is_over_one_of_two = [it.overlaps(phrase) for it in group] in ([True, False], [False, True])
    return () if is_over_one_of_two else tuple(group)


def _headed_columns(phrase: Phrase, line: Line, columns: list[_Column]) -> tuple[_Column, ...]:
    """The columns under a heading. One with nothing below it gets a new, empty column."""
    under = [column for column in columns if column.overlaps(phrase)]
    others = [it for it in line.phrases if it is not phrase]
    if len(under) > 1:  # a long text may reach under the next heading
        under = [it for it in under if not any(map(it.overlaps, others))] or under
    if not under:
        at = sum(column.left < phrase.left for column in columns)
        beside = [
            it for it in columns[max(at - 1, 0) : at + 1] if not any(map(it.overlaps, others))
        ]
        # A heading at the left of its cell, above figures at the right.
        bare = [it for it in beside if not it.has_heading]
        if bare == columns[:1] and 0 < at < len(columns):  # the labels need no heading
            is_nearer = phrase.left - bare[0].right < columns[at].left - phrase.right
            bare = bare if is_nearer else []
        if bare:
            under = [
                min(
                    bare,
                    key=lambda it: (not it.has_figures, -it.left if it.has_figures else it.left),
                )
            ]
        elif len(beside) == 2 and all(it.has_heading for it in beside):
            under = beside
        else:
            under = [_new_column(phrase, columns)]
    return _head(phrase, under)


def _head(phrase: Phrase, under: Sequence[_Column]) -> tuple[_Column, ...]:
    if len(under) == 1:
        under[0].widen(phrase)
    for column in under:
        column.has_heading = True
    return tuple(under)
