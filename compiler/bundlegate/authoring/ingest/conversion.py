"""Converts text, markdown and spreadsheets to the markdown of a concept."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bundlegate.authoring.prices.header import ABOVE, names_a_code
from bundlegate.authoring.tables.table import (
    HIDDEN_COLUMNS,
    HIDDEN_MARK,
    Row,
    ShownNumber,
    StoredNumber,
    Table,
    Uncalculated,
    column_letters,
)
from bundlegate.base.markdown import elements, resolve
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler import markup
from bundlegate.compiler.load import frontmatter

_ROWS_SEARCHED_FOR_A_HEADER = 50
_DECIMAL_COMMA = re.compile(r"\d,[\d-]")


class Conversion(NamedTuple):
    """A source as markdown, with notes for the user."""

    markdown: str  # empty if the source holds no text
    notes: Sequence[str] = ()  # what it holds that was not carried over
    has_pages: bool = False  # whether the markdown holds page marks


def left_out_note(counts: Mapping[str, int]) -> list[str]:
    """One note that counts, by kind, what a document holds and its concepts do not."""
    kinds = [pluralise(count, kind) for kind, count in counts.items() if count]
    return [f"left out: {', '.join(kinds)}"] if kinds else []


def superscript(text: str) -> str:
    """Raised text, written so that it cannot be read as more digits of a number."""
    raised = text.strip()
    return text.replace(raised, {"2": "²", "3": "³"}.get(raised, f"^{raised}^")) if raised else text


def from_text(text: str) -> Conversion:
    return Conversion(markup.paragraphs(text.replace("\f", "\n\n")))


def from_markdown(text: str) -> Conversion:
    """Keep markdown, but turn its frontmatter into text, so that it cannot set its own trust."""
    content = markup.clean(text).encode()
    try:
        block, start = frontmatter.split(content)
    except frontmatter.BadFrontmatter:
        block, start = None, 0
    body, count = _without_local_links(content[start:])
    blocks = [markup.fenced(block.decode(), "yaml")] if block else []
    notes = [f"{pluralise(count, 'link')} to other files or headings kept as text"] if count else []
    return Conversion("\n\n".join([*blocks, body]).strip(), notes)


def _without_local_links(body: bytes) -> tuple[str, int]:
    """Turn links to other files into text, and count them. Those files are not in the bundle."""
    pieces, done = [], 0
    for _, link, start, end in elements(body.decode(), "Link", "Image"):
        if start >= done and link["link_type"] != "Email" and resolve(link["dest_url"], ""):
            pieces += [body[done:start], re.sub(rb"(?<!\\)[\[\]]", rb"\\\g<0>", body[start:end])]
            done = end
    return b"".join([*pieces, body[done:]]).decode(), len(pieces) // 2


def from_tables(tables: Sequence[Table]) -> Conversion:
    blocks, notes, left_out = [], [], Counter[str]()
    for table in tables:
        rows = _filled_rows(table.as_shown())
        if table.is_hidden:
            notes.append(f"the hidden sheet {table.sheet} was left out")
            continue
        left_out.update(table.left_out)
        if rows or table.text_boxes:
            blocks += [f"# {markup.line(table.sheet)}"] if table.sheet else []
            blocks += map(_text_box, table.text_boxes)
        if rows:
            blocks += _sheet_blocks(rows)
            if hidden := [str(it.number) for it in table.rows if _is_hidden(table, it)]:
                notes.append(
                    f"sheet {table.sheet}: hidden rows were kept, and marked: {join_names(hidden)}"
                )
            if columns := [n for n in sorted(table.hidden_columns) if _is_filled(table, n)]:
                letters = join_names(map(column_letters, columns))
                notes.append(f"sheet {table.sheet}: hidden columns were kept: {letters}")
                tops = (next(row.cell(n) for row in table.rows if row.cell(n)) for n in columns)
                blocks.append(HIDDEN_COLUMNS + markup.line("; ".join(tops)))
            if unknown := [cell for row in rows for cell in row if type(cell) is Uncalculated]:
                notes.append(f"sheet {table.sheet}: {join_names((c[1:-1] for c in unknown), 3)}")
    return Conversion("\n\n".join(blocks), notes + left_out_note(left_out))


def _text_box(text: str) -> str:
    return markup.as_block(markup.cell(text).replace("<br>", "\n"))


def _filled_rows(table: Table) -> list[Sequence[str]]:
    width = max((len(row.cells) for row in table.rows), default=0)
    return [
        [*row.cells, *[""] * (width - len(row.cells)), HIDDEN_MARK]
        if _is_hidden(table, row)
        else row.cells
        for row in table.rows
        if any(row.cells)
    ]


def _is_filled(table: Table, column: int) -> bool:
    return column < len(table.rows[0].cells) and any(row.cell(column) for row in table.rows)


def _is_hidden(table: Table, row: Row) -> bool:
    return row.number in table.hidden_rows and any(row.cells)


def _sheet_blocks(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Write a sheet as markdown tables, with any title rows as text above them."""
    starts = [n for n, row in enumerate(rows) if _is_header_row(row)]
    filled = [sum(map(bool, row)) for row in rows[:_ROWS_SEARCHED_FOR_A_HEADER]]
    first = next(n for n, count in enumerate(filled) if count * 2 > max(filled))
    # Each header starts a table, or a split would repeat the first one above other columns.
    starts = sorted({first, *starts})
    for row in rows[: starts[0]]:
        yield markup.paragraphs("; ".join(filter(None, row)))
    for start, end in pairwise([*starts, len(rows)]):
        is_under_titles = start == starts[0] > 0
        header = _with_groups(rows[start], rows[start - 1]) if is_under_titles else rows[start]
        yield markdown_table([header, *rows[start + 1 : end]])


def _with_groups(header: Sequence[str], above: Sequence[str]) -> Sequence[str]:
    """Tell repeated headings apart by the names above them, such as each bidder's."""
    counts = Counter(filter(None, header))
    cells = [*above, *[""] * len(header)]
    groups: Iterator[str] = accumulate(cells, lambda left, cell: cell or left)
    named = {
        at: (group, heading)
        for at, (group, heading) in enumerate(zip(groups, header, strict=False))
        if counts[heading] > 1
    }
    is_clear = len(set(named.values())) == len(named) and all(map(all, named.values()))
    if not is_clear:
        return header
    return [ABOVE.join(named[at]) if at in named else it for at, it in enumerate(header)]


def _is_header_row(row: Sequence[str]) -> bool:
    has_figures = any(cell[:1].isdigit() for cell in row)
    return not has_figures and sum(map(bool, row)) > 2 and any(map(names_a_code, row))


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    # Among typed `12,50`, a stored 1.234 would be read as a thousand; 1.2340 cannot be.
    has_commas = any(_DECIMAL_COMMA.search(cell) for row in rows for cell in row if "," in cell)
    return markup.table([[_cell(cell, has_commas) for cell in row] for row in rows])


def _cell(cell: str, among_commas: bool) -> str:
    if among_commas and isinstance(cell, StoredNumber | ShownNumber):
        return markup.cell(re.sub(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)", r"\g<0>0", cell))
    return cell if type(cell) is StoredNumber else markup.cell(cell)
