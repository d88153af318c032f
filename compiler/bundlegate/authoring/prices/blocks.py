"""Cuts a table into panes that stand side by side, and each pane into blocks under a header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import parse_number, without_its_pack
from bundlegate.authoring.prices.currencies import currencies_in
from bundlegate.authoring.prices.header import is_known_name, normalised, roles_in
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.tables.table import Row, StoredNumber, Table

_ROWS_SAMPLED = 200
_MOST_BLOCKS = 60
_LONGEST_NAME = 60
_LONGEST_HEADING = 100
_KNOWN_NAMES = 4  # the least weight of a header that names its quantity and its price
_SMALL_COUNT = 100


class Block:
    """A header and its repeats, with a sample of the rows below them."""

    def __init__(self, table: Table, header: Row, weight: int) -> None:
        self.table, self.names = table, header.cells
        self.weight = weight  # how many of its cells sound like column names
        self.headers = [header]
        self.rows: list[Row] = []
        self.last_row = header.number

    @cached_property
    def numbers(self) -> dict[int, dict[int, set[float]]]:
        """For each visible column of numbers, each row's possible values, apart from zero."""
        columns: dict[int, dict[int, set[float]]] = {}
        for row in self.rows:
            for column, cell in enumerate(row.cells):
                is_visible = cell and column not in self.table.hidden_columns
                parsed = parse_number(without_its_pack(cell)) if is_visible else None
                if parsed and any(values := set(map(float, parsed.readings.values()))):
                    columns.setdefault(column, {})[row.number] = values
        return dict(sorted(columns.items()))

    @cached_property
    def has_chapter_numbers(self) -> bool:
        """Whether the first column numbers chapters and their parts, as in 1, 1.2 and 1.2.1."""
        cells = {row.cell(0) for row in self.rows} - {""}
        parts = [it for it in cells if "." in it and it.rpartition(".")[0] in cells]
        return len(parts) * 2 > len(cells)

    def name(self, column: int) -> str:
        """A column's heading. A remark that stands beside the header is none."""
        name = self.headers[0].cell(column)
        return name if len(name) <= _LONGEST_HEADING else ""

    def values(self, column: int) -> list[float]:
        return [min(it) for it in self.numbers.get(column, {}).values()]

    def is_well_filled(self, column: int) -> bool:
        """A column with a few figures, such as the sheet's total, holds no lines."""
        count, fullest = len(self.values(column)), max(map(len, self.numbers.values()), default=0)
        return count > 5 or (count * 4 > fullest and (count > 1 or fullest < 3))

    def shows_a_currency(self, column: int) -> bool:
        rows = [it for it in self.rows if it.number in self.numbers.get(column, ())][:6]
        shown = (it.cell(column) + self.table.label(it.number, column) for it in rows)
        return sum(bool(currencies_in(it)) for it in shown) * 2 > len(rows)

    def is_money(self, column: int) -> bool:
        name = self.name(column)
        if words.NOT_MONEY.search(name):
            return False
        return words.names_money(name) or self.shows_a_currency(column)

    def is_quantity(self, column: int) -> bool:
        name = self.name(column)
        return bool(words.NAMES_A_QUANTITY.search(name) and not words.NAMES_A_PRICE.search(name))

    def has_the_shape_of_money(self, column: int) -> bool:
        """Whether its figures are more than the small whole numbers that counts usually are."""
        values = self.values(column)
        return sum(bool(it % 1) or it >= _SMALL_COUNT for it in values) * 3 > len(values)


def is_a_numbering(values: Sequence[float]) -> bool:
    """Whether a column's figures only count its rows."""
    steps = [b - a for a, b in pairwise(values)]
    return steps.count(1) > max(len(steps) * 0.7, 1)


def blocks_of(table: Table, options: SheetOptions) -> list[Block]:
    """Find the blocks. Figures above the first header are a block too, whatever heads them."""
    width = max((len(row.cells) for row in table.rows), default=0)
    leading = block = Block(table, Row(0, [""] * width), 0)
    blocks: dict[tuple[str, ...], Block] = {}
    is_below_a_gap = True
    for at, row in enumerate(table.rows):
        filled = [cell for cell in row.cells if cell]
        weight = _weight_as_a_header(row, filled, options)
        may_be_weak = is_below_a_gap or not (blocks and block.rows)
        if weight > 1 or (weight and may_be_weak and _stands_over_figures(table, at)):
            names = tuple(normalised("\0".join(row.cells)).rstrip("\0").split("\0"))
            if names in blocks:
                block = blocks[names]
                block.headers.append(row)
            elif len(blocks) < _MOST_BLOCKS or weight >= _KNOWN_NAMES:
                block = blocks[names] = Block(table, row, weight)
        elif filled:
            block.last_row = row.number
            if len(filled) > 1 and len(block.rows) < _ROWS_SAMPLED:
                block.rows.append(row)
        is_below_a_gap = len(filled) < 2
    return [*_under_any_header(leading), *blocks.values()]


def _weight_as_a_header(row: Row, filled: Sequence[str], options: SheetOptions) -> int:
    """How many cells sound like column names, in a row of words that speaks of money."""
    if len(filled) < 2 or list(map(type, filled)).count(StoredNumber) * 3 > len(filled):
        return 0  # the quick way out for most of a long sheet's rows
    if sum(bool(it[-1].isdigit() and parse_number(it)) for it in filled) * 3 > len(filled):
        return 0
    names = [cell for cell in filled if len(cell) <= _LONGEST_NAME and not parse_number(cell)]
    count = sum(
        bool(is_known_name(it) or words.names_money(it) or words.NAMES_A_QUANTITY.search(it))
        for it in names
    )
    roles = roles_in(row.cells, options) if count or options.columns else {}
    if roles.keys() >= {"quantity", "unit_cost"} or roles.keys() & options.columns.keys():
        return max(count, _KNOWN_NAMES)
    if not any(map(words.names_money, names)):
        return int(len(names) == len(filled) > 2 and any(map(words.NAMES_A_QUANTITY.search, names)))
    return count if count > 2 or not any(map(parse_number, filled)) else 0


def _stands_over_figures(table: Table, at: int) -> bool:
    columns = [n for n, cell in enumerate(table.rows[at].cells) if cell]
    cells = (row.cell(n) for row in table.rows[at + 1 : at + 6] for n in columns)
    return any(parse_number(without_its_pack(it)) for it in cells)


def _under_any_header(block: Block) -> Iterator[Block]:
    """Take as the header the row that has words over most of the columns of figures, if any has."""
    columns = [n for n in block.numbers if block.is_well_filled(n)]
    if not columns:
        return
    counts = Counter(number for n in columns for number in block.numbers[n])
    first = min(number for number, count in counts.items() if count * 2 > max(counts.values()))

    def names_over_figures(row: Row) -> int:
        return sum(bool(row.cell(n)) and not parse_number(row.cell(n)) for n in columns)

    above = [row for row in block.rows if row.number < first]
    header = max(reversed(above), key=names_over_figures, default=None)
    if header and names_over_figures(header) * 2 >= len(columns):
        headed = Block(block.table, header, 0)
        headed.rows = [row for row in block.rows if row.number > header.number]
        headed.last_row = block.last_row
        block = headed
    yield block


def panes_of(table: Table) -> dict[range, Table]:
    """The lists that stand side by side, by their columns. Each has its own labels and amounts."""
    rows = table.rows[:_ROWS_SAMPLED]
    width = max((len(row.cells) for row in rows), default=0)
    kinds = "".join(_kind_of_column([row.cell(n) for row in rows]) for n in range(width))
    starts = [0]
    for column in range(1, width):
        is_apart = kinds[column - 1] == " " or _repeats_a_name(rows, starts[-1], column)
        left, right = kinds[starts[-1] : column], kinds[column:].partition("  ")[0]
        if is_apart and "$" in left.partition("t")[2] and right[:1] == "t" and "$" in right:
            starts.append(column)
    if len(starts) == 1:
        return {}
    return {range(a, b): _only_columns(table, a, b) for a, b in pairwise([*starts, width])}


def _kind_of_column(cells: Sequence[str]) -> str:
    """`t` for labels, `$` for what may be amounts, `n` for other numbers and a space for none."""
    filled = [cell for cell in cells if cell]
    figures = [it.digits for it in map(parse_number, filled) if it]
    if len(figures) < max(2, len(filled) / 3):
        return "t" if len(filled) > 1 else " "
    is_named = any(words.names_money(it) for it in filled[:4])
    is_counted = any(words.NAMES_A_QUANTITY.search(it) for it in filled[:4])
    return "$" if is_named or (not is_counted and any(len(it) > 2 for it in figures)) else "n"


def _repeats_a_name(rows: Sequence[Row], start: int, column: int) -> bool:
    """Whether a header starts again at this column, with the name that it began with."""
    return any(
        row.cell(column) == next(filter(None, row.cells[start:column]), None)
        and any(map(words.names_money, row.cells[start:column]))
        and not any(map(parse_number, row.cells))
        for row in rows[:20]
    )


def _only_columns(table: Table, start: int, end: int) -> Table:
    return table._replace(
        rows=[Row(row.number, [*[""] * start, *row.cells[start:end]]) for row in table.rows]
    )
