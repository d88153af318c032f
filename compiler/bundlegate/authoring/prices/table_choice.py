"""Chooses which of a source's tables to read prices from."""

from collections.abc import Iterator, Sequence, Set
from decimal import Decimal
from math import prod

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import parse_number
from bundlegate.authoring.prices.choices import Choice, NothingPriced, Outcome, propose
from bundlegate.authoring.prices.header import normalised, roles_in
from bundlegate.authoring.prices.header_search import PriceTable, find_headers
from bundlegate.authoring.prices.sheet_options import EVERY, SheetOptions, quoted, refusal
from bundlegate.authoring.prices.two_row_header import with_headers_joined
from bundlegate.authoring.tables.markdown import Misaligned
from bundlegate.authoring.tables.table import Row, Table, column_letters
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.base.record import to_cents
from bundlegate.formats.derivation import Derivation

_ROWS_SEARCHED_FOR_A_HINT = 200


def price_tables(name: str, tables: Sequence[Table], options: SheetOptions) -> list[PriceTable]:
    """Pick the tables with a price header, or refuse where the user has to choose."""
    sheets = [table.sheet for table in tables if table.sheet]
    if options.sheets and not sheets:
        raise UsageError(f"--sheet needs a workbook, and {name} is none")
    named = [wanted for wanted in options.sheets if wanted != EVERY]
    for wanted in named:
        if normalised(wanted) not in map(normalised, sheets):
            hint = did_you_mean(wanted, sheets)
            raise Refusal(f"{name} has no sheet '{wanted}'; it has {join_names(sheets, 40)}.{hint}")
    if named:
        tables = [t for t in tables if normalised(t.sheet) in map(normalised, named)]
    for table in tables:
        _refuse_misaligned_header(table, options)
    searched = [find_headers(with_headers_joined(table, options), options) for table in tables]
    found = [it for it in searched if it]
    if not found or (named and len(found) < len(tables)):
        raise _no_table(
            name, [t for t, it in zip(tables, searched, strict=True) if not it], options
        )
    if not named:
        found = _most_likely(name, found, tables, options)
    for it in found:
        if isinstance(it.refusal, Choice) and len(sheets) > 1 and not options.sheets:
            raise _for_one_sheet(it.refusal, it.table.sheet)
        if isinstance(it.refusal, Choice) and it.refusal.decide and sheets and len(found) > 1:
            raise Refusal(f"{it.table.name} needs --column; read it alone to see the ways")
        if it.refusal:
            raise it.refusal
    return found


def unread_table_notes(tables: Sequence[Table], chosen: Sequence[Table]) -> Iterator[str]:
    read = {(table.name, table.rows[0].number) for table in chosen}
    others = [t for t in tables if t.rows and (t.name, t.rows[0].number) not in read]
    share = f"{len(others)} of {len(tables)}"
    if sheets := [table.sheet for table in others if table.sheet]:
        yield f"{share} sheets not read: {join_names(sheets)}."
    elif places := [f"{table.name}:{table.rows[0].number}" for table in others]:
        yield f"{share} tables not read: {join_names(places)}."


def _for_one_sheet(choice: Choice, sheet: str) -> Choice:
    """Column letters would hold for every sheet, so each proposal must name its own."""
    choice.proposals = [
        propose(it.options, "--sheet", sheet, *it.flags, label=it.label, sheets=(sheet,))
        for it in choice.proposals
    ]
    return choice


def _most_likely(
    name: str, found: Sequence[PriceTable], tables: Sequence[Table], options: SheetOptions
) -> list[PriceTable]:
    """Leave out the summaries, which would count the other tables' lines again."""
    visible = [it for it in found if not it.table.is_hidden]
    if not found[0].table.sheet:
        return _among_documents(name, found)
    summaries = _summaries(visible)
    likely = [it for it in visible if it.table.sheet not in summaries]
    if len(likely) == 1 or (likely and options.sheets):
        return likely
    names = [it.table.sheet for it in visible or found]
    proposals = [propose(options, "--sheet", it, sheets=(it,)) for it in names]
    if likely:
        proposals.append(propose(options, "--sheet", EVERY, label="added up", sheets=(EVERY,)))
    raise Choice(
        f"{name} has {'several' if likely else 'only hidden'} price sheets",
        [join_names((it.table.sheet + " (hidden)" * it.table.is_hidden for it in found), 40)],
        proposals,
        "Repeat --sheet NAME to add some of them together.",
        (lambda outcomes: _decide_by_the_workbook(tables, summaries, outcomes)) if likely else None,
    )


def _among_documents(name: str, found: Sequence[PriceTable]) -> list[PriceTable]:
    """A bundle has many tables. Add up those with codes, or else the parts of one long table."""
    if coded := [it for it in found if it.has_known_names]:
        return coded
    likely = [it for it in found if it.has_quantities] or list(found)
    headers = {tuple(it.table.rows[0].cells) for it in likely}
    if len(likely) > 1 and (len(headers) > 1 or not likely[0].has_quantities):
        places = [f"{it.table.name}:{it.table.rows[0].number}" for it in likely]
        way_out = "Name one file, or give the tables that count a column of codes."
        raise refusal(f"{name} has several tables that may hold its prices", places, way_out)
    return likely


def _summaries(sheets: Sequence[PriceTable]) -> set[str]:
    """The sheets with only amounts, of which one is the total of a sheet that has quantities."""
    if all(it.has_quantities for it in sheets):
        return set()
    totals = {total for it in sheets if it.has_quantities for total in _possible_totals(it)}
    return {
        it.table.sheet
        for it in sheets
        if not it.has_quantities and not totals.isdisjoint(_amounts(it.table.rows))
    }


def _possible_totals(sheet: PriceTable) -> set[Decimal]:
    """The figures in a sheet's sum rows, and what its lines add up to."""
    rows = sheet.table.rows
    totals = _amounts([row for row in rows if any(map(words.MENTIONS_A_SUM.search, row.cells))])
    for header in list(sheet.headers.values())[:1]:
        roles = ("quantity", "unit_cost") if "unit_cost" in header.columns else ("total",)
        columns = [n for role, n in header.columns.items() if role in roles]
        figures = ([parse_number(row.cell(n)) for n in columns] for row in rows)
        amounts = [
            prod(max(it.readings.values()) for it in row if it) for row in figures if all(row)
        ]
        totals |= {to_cents(Decimal(sum(amounts))), to_cents(Decimal(max(amounts, default=0)))}
    return totals - {0}


def _amounts(rows: Sequence[Row]) -> set[Decimal]:
    numbers = filter(None, map(parse_number, {cell for row in rows for cell in row.cells}))
    return {to_cents(value) for it in numbers for value in it.readings.values()}


def _decide_by_the_workbook(
    tables: Sequence[Table], summaries: Set[str], outcomes: Sequence[Outcome]
) -> Derivation | None:
    """Take the only priced sheet, all if a cell has their total, or one that includes the rest."""
    outcomes = [it for it in outcomes if summaries.isdisjoint(it.proposal.options.sheets)]
    single = [it for it in outcomes if EVERY not in it.proposal.options.sheets]
    if len(single) == 1:
        return single[0].derivation
    joint = outcomes[-1].derivation if len(outcomes) > len(single) else None
    if joint and _is_stated(tables, joint.baseline.total):
        return joint
    sheets = [it.derivation for it in single if it.derivation]
    including = [it for it in sheets if _includes_the_others(it, sheets)]
    return including[0] if len(including) == 1 and len(sheets) == len(single) else None


def _includes_the_others(sheet: Derivation, sheets: Sequence[Derivation]) -> bool:
    """Whether a sheet has each other sheet's total as a price, or else all of its lines."""
    lines = sheet.baseline.items.values()
    amounts = {to_cents(it) for line in lines for it in (line.unit_cost, line.total)}
    items = {(line.description, line.unit_cost) for line in lines if line.description}
    return all(
        to_cents(other.total) in amounts
        or all((it.description, it.unit_cost) in items for it in other.items.values())
        for other in (it.baseline for it in sheets if it is not sheet)
    )


def _is_stated(tables: Sequence[Table], amount: Decimal) -> bool:
    tolerance = min(Decimal(1), amount / 10_000)
    return any(abs(it - amount) <= tolerance for table in tables for it in _amounts(table.rows))


def _refuse_misaligned_header(table: Table, options: SheetOptions) -> None:
    for number, cells in table.rows[:1]:
        if cells and type(cells[0]) is Misaligned:
            found = roles_in([cell.strip() for cell in cells[0].split("  ")], options)
            if found.keys() >= {"quantity", "unit_cost"}:
                raise Refusal(f"{table.name}, row {number}: line the header up with its dashes")


def _no_table(name: str, tables: Sequence[Table], options: SheetOptions) -> Refusal:
    what = f"no table in {name} has a header that names a quantity and a price, or an amount"
    rows = [
        (t, row) for t in tables for row in t.rows[:_ROWS_SEARCHED_FOR_A_HINT] if any(row.cells)
    ]
    if not rows:
        return Refusal(f"{what}: it holds no table rows")
    table, row = max(
        rows,
        key=lambda it: (len(roles_in(it[1].cells, SheetOptions())), sum(map(bool, it[1].cells))),
    )
    way_out = (
        "Name the columns by their letters: --column quantity=LETTER --column unit_cost=LETTER"
        " for the price of one unit, or --column total=LETTER for each row's whole amount."
    )
    if options.columns and not roles_in(row.cells, options):
        way_out = f"Check the names given with --column: {join_names(options.columns.values())}"
    cells = (f"{column_letters(n)} {quoted(cell)}" for n, cell in enumerate(row.cells) if cell)
    nearest = f"the nearest is {table.name}, row {row.number}: {join_names(cells, 20)}"
    return NothingPriced(refusal(what, [nearest], way_out))
