"""Puts each phrase of a table with no ruled cells in its column, and each heading over its own."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from math import inf

from bundlegate.authoring.ingest.cell_grid import Cell, grids_of
from bundlegate.authoring.ingest.pdf.aligned_columns import WRAPPED_DISTANCE, Column
from bundlegate.authoring.ingest.pdf.lines import Line, Phrase, joined_text, phrases_of
from bundlegate.authoring.ingest.pdf.page_table import PageTable
from bundlegate.authoring.ingest.pdf.words import Word
from bundlegate.compiler import markup

_Places = dict[tuple[int, tuple[Column, ...]], list[Phrase]]  # by row, and the columns spanned


def filled_table(header: Sequence[Line], body: Sequence[Line], columns: list[Column]) -> PageTable:
    """Widens `columns` to their headings, and adds one for each text that stands in none."""
    header, body = ([_divided(it, columns) for it in lines] for lines in (header, body))
    placed = _placed(header, body, columns)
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
    headings: dict[Column, list[Phrase]] = defaultdict(list)
    for (row, span), phrases in placed.items():
        if row < len(header) and len(span) == 1:
            headings[span[0]] += phrases
    is_headed = _heads_the_figures(headings, columns)
    lines = [*header, *body]
    words = frozenset(word for line in lines for word in line.words)
    spans = [(column.left, column.right) for column in columns]
    grids = grids_of(cells, len(header) if is_headed else 0)
    return PageTable(grids, spans, words, lines[0].baseline, is_sure=not shared)


def _placed(header: Sequence[Line], body: Sequence[Line], columns: list[Column]) -> _Places:
    placed: _Places = defaultdict(list)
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
    return placed


def _heads_the_figures(headings: dict[Column, list[Phrase]], columns: Sequence[Column]) -> bool:
    """Whether most columns of figures have a heading, and none has two that stand side by side.
    If not, the header is written as rows."""
    of_figures = [it for it in columns[1:] if it.has_figures]
    pairs = (pair for column in of_figures for pair in combinations(headings[column], 2))
    is_most = sum(it.has_heading for it in of_figures) * 2 >= len(of_figures)
    return is_most and all(
        a.overlaps(b) or abs(a.words[0].baseline - b.words[0].baseline) > a.words[0].size
        for a, b in pairs
    )


def _divided(line: Line, columns: Sequence[Column]) -> Line:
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


def _body_column(phrase: Phrase, line: Line, columns: list[Column]) -> Column:
    """The first column that a phrase touches and no figure of its line holds. Without one, it gets
    a new column, so that it stands under no heading."""
    touched = [it for it in columns if it.overlaps(phrase)]
    if len(line.phrases) == 1 and not phrase.is_figure and len(touched) != 1:
        # A section's name or a sentence, which belongs to no column of figures.
        return next((it for it in touched[:1] if not it.has_figures), columns[0])
    figures = [it for it in line.phrases if it.is_figure and it is not phrase]
    free = [it for it in touched if phrase.is_figure or not any(map(it.overlaps, figures))]
    return (free or touched or [_new_column(phrase, columns)])[0]


def _new_column(phrase: Phrase, columns: list[Column]) -> Column:
    column = Column(phrase.left, phrase.right)
    columns.insert(sum(it.left < phrase.left for it in columns), column)
    return column


def _has_one_for_each(line: Line, columns: Sequence[Column]) -> bool:
    """Whether a line has one heading for each column, over it or just to its left."""
    middles = [-inf, *(it.middle for it in columns), inf]
    return len(line.phrases) == len(columns) and all(
        middles[at] < it.left
        and it.right < middles[at + 2]
        and (column.overlaps(it) or (at > 0 and columns[at - 1].right < it.right <= column.left))
        for at, (it, column) in enumerate(zip(line.phrases, columns, strict=True))
    )


def _group_under(
    phrase: Phrase, line: Line, lower: Sequence[Line], columns: Sequence[Column]
) -> tuple[Column, ...]:
    """The widest group of columns that a heading is centred over, if it stands clear of their
    own headings. The first line of a wrapped heading stands close to the next."""
    middle = (phrase.left + phrase.right) / 2
    near = [it for it in lower if it.baseline - line.baseline < WRAPPED_DISTANCE * line.size]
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


def _headed_columns(phrase: Phrase, line: Line, columns: list[Column]) -> tuple[Column, ...]:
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
            under = [it for it in bare if it.has_figures][-1:] or bare[:1]
        elif len(beside) == 2 and all(it.has_heading for it in beside):
            under = beside
        else:
            under = [_new_column(phrase, columns)]
    return _head(phrase, under)


def _head(phrase: Phrase, under: Sequence[Column]) -> tuple[Column, ...]:
    if len(under) == 1:
        under[0].widen(phrase)
    for column in under:
        column.has_heading = True
    return tuple(under)
