"""Finds rival sets of rows, such as bids, years or editions, which must not be added up."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby, pairwise, product

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.choices import Choice, Proposal, propose, propose_rows
from bundlegate.authoring.prices.header import normalised
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.sheet_options import Condition, SheetOptions, quoted, refusal
from bundlegate.authoring.tables.table import column_letters
from bundlegate.base.phrases import format_number, join_names

_MOST_PROPOSED = 6
_MOST_COLUMNS = 40
_FEWEST_TELLING = 4  # so many quantities or remarks are seldom repeated by chance
_FIRST_LINES = 3
_FULL_GRID = 0.7  # the share of all items that each set has, where their names do not repeat
_WHAT = "the same items repeat, so the sheet seems to hold several bids, years or editions"
_KEEP_ALL = "If they are places or parts of one contract, keep them all: --column section=NAME"
_ALL = "all, as parts of one whole"

Marks = Sequence[Hashable]  # something about each line, such as its item or its bidder


def refuse_rival_sets(
    rows: Sequence[PricedRow], lines: Sequence[PricedRow], options: SheetOptions
) -> None:
    """Refuse lines that fall into sets with the same items, by a column or one below the other."""
    lines = [it for it in lines if not it.header.is_added]
    if not lines:
        return
    items = defaultdict(list)
    for line in lines:
        item = item_of(line) or line.code, _telling_quantity(line)
        items[item, line.cells.section, (options.sheets and line.header.table.sheet) or ""].append(
            line
        )
    repeated = [it for it in items.values() if len(it) > 1]
    do_most_repeat = len(repeated) * 2 > len(items)
    is_unfiltered = not options.where and "section" not in options.columns
    is_doubtful = do_most_repeat or (repeated and is_unfiltered)
    if is_doubtful and (proposals := named_filters(lines, options)):
        raise Choice(_WHAT, _examples(repeated), proposals, _KEEP_ALL)
    is_one_table = len({line.header.table.name for line in lines}) < 2
    if is_one_table and len(lines) > _FIRST_LINES:
        _refuse_by_shape(rows, lines, options, _examples(repeated))
    if do_most_repeat and not options.rows:
        way_out = "Keep one set with --rows FIRST-LAST." if is_one_table else "Name one file."
        raise refusal(
            "most items repeat, as in several bids or years", _examples(repeated), way_out
        )


def _telling_quantity(line: PricedRow) -> Decimal | None:
    """Without codes, a bill may list concrete many times, but not in the same quantity."""
    return None if line.cells.code else line.quantity


def item_of(line: PricedRow) -> str:
    return f"{line.cells.code and line.code} {normalised(line.cells.description)}".strip()


def named_filters(lines: Sequence[PricedRow], options: SheetOptions) -> list[Proposal]:
    """Propose a `--where` for each contract, or else bidder or year, that a column names."""
    header, found = lines[0].header, []
    for column, name in enumerate(header.row.cells):
        is_contract = words.NAMES_A_CONTRACT.match(name)
        if (is_contract or words.NAMES_A_VERSION.search(name)) and column not in header.places:
            cells = [line.source.cell(column) for line in lines]
            count = len(set(cells) - {""})
            pairs = Counter(zip(cells, map(item_of, lines), strict=True))
            tells_apart = is_contract or sum(it > 1 for it in pairs.values()) * 2 <= len(pairs)
            if tells_apart and 1 < count <= max(2, len(lines) // 2):
                found.append((-count if is_contract else count, column))
    return list(_filters(min(found)[1], lines, options)) if found else []


def _refuse_by_shape(
    rows: Sequence[PricedRow], lines: Sequence[PricedRow], options: SheetOptions, cases: list[str]
) -> None:
    columns = _columns(lines)
    names = [(it.cells.section, normalised(it.cells.description) or it.code) for it in lines]
    items = list(zip(names, map(_telling_quantity, lines), strict=True))
    others = list(_other_identities(lines, columns))

    def are_rivals(sets: Marks, are_years: bool) -> bool:
        """Years differ in their quantities too, so there the names alone tell."""
        is_full = any(_repeat(it, sets, _FULL_GRID) for it in others)
        return is_full or _repeat(names if are_years else items, sets)

    for column in (n for n, it in columns.items() if are_rivals(it, _name_several_years(set(it)))):
        name = column_letters(column)
        given = {**options.columns, "section": name}
        every = propose(options, "--column", f"section={name}", label=_ALL, columns=given)
        raise Choice(_WHAT, cases, [*_filters(column, lines, options), every])
    if not (options.rows or options.where):
        taken = {it.source.number for it in lines}
        between = (it for it in lines[0].header.table.rows if it.number not in taken)
        are_years = _name_several_years(cell for row in between for cell in row.cells)
        ways = _ways_to_cut(rows, lines, [names, *others])
        cuts = (it for it in ways if are_rivals(it, are_years))
        if blocks := min(cuts, key=max, default=None):
            raise Choice(_WHAT, cases, _ranges(lines, blocks, options), _KEEP_ALL)


def _name_several_years(texts: Iterable[str]) -> bool:
    return len({year for text in texts for year in words.YEAR.findall(text)}) > 1


def _examples(repeated: Sequence[Sequence[PricedRow]]) -> list[str]:
    """Some items that repeat, starting with those at different prices."""
    prices = [
        (it[0], dict.fromkeys(format_number(e.unit_cost or Decimal(0)) for e in it))
        for it in repeated
    ]
    return [
        f"{line.place}: {line.cells.code or quoted(line.label)} stands at {join_names(them)}"
        for line, them in sorted(prices, key=lambda it: len(it[1]) == 1)[:3]
    ]


def _filters(column: int, lines: Sequence[PricedRow], options: SheetOptions) -> Iterator[Proposal]:
    """Propose a `--where` for each value of a column."""
    header = lines[0].header.row
    name = header.cell(column)
    name = name if name and header.cells.count(name) == 1 else column_letters(column)
    values = list(filter(None, dict.fromkeys(line.source.cell(column) for line in lines)))
    for place, value in enumerate(values[:_MOST_PROPOSED]):
        is_last = place + 1 == _MOST_PROPOSED < len(values)
        label = f"or another of the {len(values)} values" if is_last else ""
        where = (*options.where, Condition(name, value, is_wanted=True))
        yield propose(options, "--where", f"{name}={value}", label=label, where=where)


def _columns(lines: Sequence[PricedRow]) -> dict[int, list[str]]:
    """The cells of each column that may name a line's set, with the likeliest column first."""
    header = lines[0].header
    taken = {n for role, n in header.columns.items() if role != "description"}
    columns = {}
    for column in range(min(len(header.row.cells), _MOST_COLUMNS)):
        cells = [line.source.cell(column) for line in lines]
        if column not in taken and all(cells) and 1 < len(set(cells)) <= len(lines) * 2 / 3:
            columns[column] = cells
    description = header.columns.get("description")
    return dict(sorted(columns.items(), key=lambda it: (it[0] == description, len(set(it[1])))))


def _other_identities(lines: Sequence[PricedRow], columns: dict[int, list[str]]) -> Iterator[Marks]:
    """What shows two lines to be one item, apart from its name: its quantity, or another text."""
    sections = [it.cells.section for it in lines]
    quantities = [it.quantity for it in lines]
    if len(set(quantities) - set(range(11))) >= _FEWEST_TELLING:
        yield list(zip(sections, quantities, strict=True))
    for cells in columns.values():
        texts = set(filter(words.WORD.search, cells))
        is_one_each = len(set(zip(cells, quantities, strict=True))) == len(texts)
        if len(texts) >= (_FEWEST_TELLING if is_one_each else 2 * _FEWEST_TELLING):
            yield list(zip(sections, cells, strict=True))


def _repeat(items: Marks, sets: Marks, least_share: float = 0) -> bool:
    """Whether most items stand in several sets, and about once in each."""
    pairs, count = set(zip(items, sets, strict=True)), len(set(sets))
    counts = Counter(item for item, _ in pairs)
    shared = [it for it in counts.values() if it > 1]
    is_full = len(pairs) >= count * max(2, least_share * len(counts))
    return is_full and len(shared) > 1 and sum(shared) * 2 > len(pairs) > len(items) * 0.7


def _ways_to_cut(
    rows: Sequence[PricedRow], lines: Sequence[PricedRow], identities: Sequence[Marks]
) -> Iterator[list[int]]:
    """Number each line's block. One starts after a sum, a gap, or where the list starts again."""
    numbers = [it.source.number for it in lines]
    counts = accumulate(int(it.is_sum) for it in rows)
    sums_above = {row.source.number: count for row, count in zip(rows, counts, strict=True)}
    yield list(
        accumulate(int(sums_above[a] < sums_above[b]) for a, b in pairwise([numbers[0], *numbers]))
    )
    gaps = [b - a > 1 for a, b in pairwise([numbers[0], *numbers])]
    yield list(accumulate(map(int, gaps)))
    for items, place in product(identities[:2], range(_FIRST_LINES)):
        starts = [at for at, item in enumerate(items) if item == items[place] and at > place]
        near = (range(at, max(at - place - _FIRST_LINES, 0), -1) for at in starts)
        cuts = {next((at for at in it if gaps[at]), it[0] - place) for it in near}
        yield list(accumulate(int(at in cuts) for at in range(len(lines))))


def _ranges(
    lines: Sequence[PricedRow], blocks: Sequence[int], options: SheetOptions
) -> list[Proposal]:
    grouped = groupby(zip(blocks, lines, strict=True), lambda it: it[0])
    sets = [[line for _, line in it] for _, it in grouped][:_MOST_PROPOSED]
    spans = [(it[0], it[-1], f"from {quoted(it[0].label)}") for it in sets]
    spans.append((lines[0], lines[-1], _ALL))
    return [propose_rows(options, a.source.number, b.source.number, label) for a, b, label in spans]
