"""Chooses which of a source's tables to read prices from."""

from collections.abc import Iterator, Sequence

from bundlegate.authoring.prices.header import REQUIRED, header_in, normalised, roles_in
from bundlegate.authoring.prices.sheet_options import EVERY, SheetOptions, quoted, refusal
from bundlegate.authoring.tables.markdown import Misaligned
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.phrases import did_you_mean, join_names

_ROWS_SEARCHED_FOR_A_HINT = 200


def price_tables(name: str, tables: Sequence[Table], options: SheetOptions) -> list[Table]:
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
    found = [t for t in tables if any(header_in(t, row, options) for row in t.rows)]
    for table in tables:
        _refuse_misaligned_header(table, options)
    if not found or (named and len(found) < len(tables)):
        raise _no_table(name, [table for table in tables if table not in found], options)
    if sheets and not named:
        visible = [table for table in found if not table.is_hidden]
        if not visible or (len(visible) > 1 and not options.sheets):
            raise refusal(
                f"{name} has {'several' if visible else 'only hidden'} price sheets",
                [table.sheet + " (hidden)" * table.is_hidden for table in found],
                "Name the one to read with --sheet NAME. Repeat the flag to add sheets together,"
                f" or add up all the visible ones with --sheet '{EVERY}'.",
            )
        return visible
    return found


def unread_table_notes(tables: Sequence[Table], chosen: Sequence[Table]) -> Iterator[str]:
    read = set(map(id, chosen))
    others = [table for table in tables if id(table) not in read]
    share = f"{len(others)} of {len(tables)}"
    if sheets := [table.sheet for table in others if table.sheet]:
        yield f"{share} sheets not read: {join_names(sheets)}."
    elif places := [f"{table.name}:{table.rows[0].number}" for table in others]:
        yield f"{share} tables have no price header: {join_names(places)}."


def _refuse_misaligned_header(table: Table, options: SheetOptions) -> None:
    for number, cells in table.rows[:1]:
        if cells and type(cells[0]) is Misaligned:
            found = roles_in([cell.strip() for cell in cells[0].split("  ")], options)
            if all(role in found for role in REQUIRED):
                raise Refusal(f"{table.name}, row {number}: line the header up with its dashes")


def _no_table(name: str, tables: Sequence[Table], options: SheetOptions) -> Refusal:
    what = f"no table in {name} has a header that names a code, a quantity and a unit cost"
    rows = [
        (t, row) for t in tables for row in t.rows[:_ROWS_SEARCHED_FOR_A_HINT] if any(row.cells)
    ]
    if not rows:
        return Refusal(f"{what}: it holds no table rows")
    table, row = max(
        rows,
        key=lambda it: (len(roles_in(it[1].cells, SheetOptions())), sum(map(bool, it[1].cells))),
    )
    found = roles_in(row.cells, options)
    missing = [role for role in REQUIRED if role not in found]
    way_out = "Name the columns: " + " ".join(f"--column {role}=NAME" for role in missing)
    if "unit_cost" in missing:
        way_out += ". A column with each row's whole amount is total=NAME, not unit_cost=NAME."
    if options.columns and not found:
        way_out = f"Check the names given with --column: {join_names(options.columns.values())}"
    names = join_names(map(quoted, filter(None, row.cells)), 20)
    return refusal(what, [f"the nearest is {table.name}, row {row.number}: {names}"], way_out)
