"""Finds the rows and the header of each table that has no ruled cells, by its figures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bundlegate.authoring.ingest.cell_grid import has_figures, is_heading
from bundlegate.authoring.ingest.pdf.aligned_cells import filled_table
from bundlegate.authoring.ingest.pdf.aligned_columns import WRAPPED_DISTANCE, Column, columns_of
from bundlegate.authoring.ingest.pdf.lines import Line, Phrase
from bundlegate.authoring.ingest.pdf.page_table import PageTable

# Distances between baselines are multiples of the font's size.
_ROW_DISTANCE = 4.5
_HEADER_LINE_DISTANCE = 2.1
_MOST_LINES_BETWEEN_ROWS = 50  # long descriptions and the names of sections
_MOST_PROSE_LINES = 12
_MOST_HEADER_LINES = 9


def aligned_tables(lines: Sequence[Line]) -> Iterator[PageTable]:
    """Rows whose figures fit no set of columns are left out, and so stay text."""
    done = 0
    waiting = list(_runs_of_rows(lines))[::-1]
    while waiting:
        rows = waiting.pop()
        columns = columns_of([lines[at] for at in rows])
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
            yield filled_table(header, lines[start:done], columns)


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
        and all(any(it.overlaps(other) for other in known) for it in figures)
        and (len(figures) > 1 or len(row.phrases) == len(above.phrases))
    )
    return lines_up and len(between) <= _MOST_PROSE_LINES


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
    return [p for p in line.phrases if any(p.overlaps(it) for it in figures)]


def _header_lines(
    lines: Sequence[Line], first_free: int, first_row: int, columns: Sequence[Column]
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
        WRAPPED_DISTANCE, _distance(lines, body + 1) - 0.1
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


def _reaches_figures(line: Line, columns: Sequence[Column]) -> bool:
    """Whether a line has a heading for a column of figures. If not, it is a row or a title."""
    if len(line.phrases) == 1 and not any(it.overlaps(line.phrases[0]) for it in columns):
        return False
    return any(
        is_heading(phrase.text) and phrase.right > before.right and phrase.left < column.right
        for before, column in pairwise(columns)
        for phrase in line.phrases
        if column.has_figures and phrase.left > before.left
    ) and not has_figures([phrase.text for phrase in line.phrases])


def _is_caption(phrase: Phrase, columns: Sequence[Column]) -> bool:
    return phrase.is_prose and phrase.left < columns[1].left and phrase.right > columns[1].right


def _is_wrapped_text(above: Line, line: Line, columns: Sequence[Column]) -> bool:
    """Whether the line below a table's last row goes on with that row's text."""
    return (
        line.baseline - above.baseline < WRAPPED_DISTANCE * line.size
        and line.size == above.size
        and not line.is_table_row
        and all(
            [it.has_figures for it in columns if it.overlaps(phrase)] == [False]
            for phrase in line.phrases
        )
    )
