"""Repeats a table's header where it goes on, as on the next page."""

from collections.abc import Sequence

from bundlegate.authoring.ingest.cell_grid import is_figure
from bundlegate.authoring.ingest.pdf.blocks import Block, Paragraph, Table

_MOST_LINES_INSIDE_A_TABLE = 8  # a page's footer and the next one's header


def repeat_headers(pages: Sequence[list[Block]]) -> None:
    """Give a table without a header that of the table which it continues, column under column."""
    above: Table | None = None
    lines_between = 0
    for blocks in pages:
        for at, block in enumerate(blocks):
            if isinstance(block, Paragraph):
                lines_between += len(block.lines)
                continue
            if block.grid.header:
                above = block
            elif (
                above
                and lines_between <= _MOST_LINES_INSIDE_A_TABLE
                and (header := _header_over(block, above))
            ):
                blocks[at] = block._replace(grid=block.grid._replace(header=header))
            else:
                above = None
            lines_between = 0


def _header_over(table: Table, above: Table) -> list[str]:
    """The headings of `above`, if each column of figures stands under just one of them."""
    values = [row[-1] for row in above.grid.body if row[-1]]
    if len(above.columns) == 2 and sum(map(is_figure, values)) * 2 < len(values):
        return []  # a form, whose first row is no header
    places: dict[int, int] = {}
    for at, (left, right) in enumerate(table.columns):
        over = [
            number
            for number, (start, end) in enumerate(above.columns)
            if min(right, end) - max(left, start) > min(right - left, end - start) / 3
        ]
        if len(over) == 1 and over[0] not in places.values():
            places[at] = over[0]
        elif any(is_figure(row[at]) for row in table.grid.body):
            return []
    if len(places) * 3 < len(above.columns) * 2:
        return []
    return [
        above.grid.header[places[at]] if at in places else "" for at in range(len(table.columns))
    ]
