"""The notes that tell a person what was assumed, worked out or left out in reading a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.alternates import Alternate
from bundlegate.authoring.prices.cost_lines import CODE_FROM_A_ROW
from bundlegate.authoring.prices.currency_and_scale import Currency, SheetText
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.row_reader import RowReader
from bundlegate.authoring.prices.sheet_options import EVERY, quoted
from bundlegate.authoring.prices.stated_totals import is_stated
from bundlegate.authoring.prices.total_checks import larger_sums
from bundlegate.authoring.prices.totals import after_the_last_sum
from bundlegate.authoring.tables.table import Table
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.derivation import Reconciliation

_DIGIT = re.compile(r"\d")


def notes_on_lines(
    reader: RowReader, rows: Sequence[PricedRow], lines: Sequence[PricedRow], codes: Iterable[str]
) -> Iterator[str]:
    if (scale := reader.options.price_scale) not in (None, 1):
        yield f"Every price is multiplied by {scale}; the sheet's sums are shown as they stand."
    for header in reader.headers:
        name = header.name_of(header.price_role)
        if reader.options.names_a_price or header.columns.keys() >= {"unit_cost", "total"}:
            continue
        if header.price_role == "unit_cost" and not words.NAMES_A_RATE.search(name):
            yield f"{quoted(name)} is taken as the price of one unit; see --column total=NAME."
    for header in reader.headers:
        before = header.row.cells[: header.columns[header.price_role]]
        if header.price_role == "total" and (
            tax := next(filter(words.NAMES_TAX.match, before), "")
        ):
            yield f"The totals are taken as they stand, and may include {quoted(tax)}."
    if reader.inferred:
        count = pluralise(len(reader.inferred), "number")
        yield f"{count} took the decimal mark from other cells: read {reader.inferred[0]}."
    if sums := [row.code for row in rows if row.is_chapter and row.quantity and row.code]:
        yield f"Not counted, as each equals the sum of the codes under it: {join_names(sums)}."
    if hidden := [line.code for line in lines if line.is_hidden]:
        yield f"{pluralise(len(hidden), 'hidden row')} taken: {join_names(hidden)}."
    if free := [line.code for line in lines if not line.amount]:
        yield f"{pluralise(len(free), 'row')} taken at a stated zero: {join_names(free)}."
    if divided := [
        e.code for e in lines if e.quantity != 1 and not _DIGIT.search(e.cells.unit_cost)
    ]:
        yield f"The unit cost is the row's total divided by its quantity for {join_names(divided)}."
    if counted := [
        e.code for e in lines if e.quantity != 1 and not _DIGIT.search(e.cells.quantity)
    ]:
        yield f"The quantity is the row's total divided by its unit cost for {join_names(counted)}."
    if lumps := [e.code for e in lines if e.is_lump_sum and "quantity" in e.header.columns]:
        yield f"Taken as lump sums, since they have only an amount: {join_names(lumps)}."
    if places := reader.errors_in_unused_rows:
        yield f"A failed formula stands in a row that is no cost line: {'; '.join(places[:8])}."
    if adjusted := [line.code for line in lines if line.is_adjusted]:
        yield f"Taken after the discount or factor, as the total is: {join_names(adjusted)}."
    if unrounded := [line.code for line in lines if line.is_unrounded]:
        yield f"Taken at the row's total, as a figure in it is rounded: {join_names(unrounded)}."
    if numeric := [line.code for line in lines if line.has_numeric_code]:
        yield (
            f"The sheet stores {pluralise(len(numeric), 'code')} as numbers, and Excel drops a"
            f" typed final zero. They are read as shown: {join_names(numeric, 4)}."
        )
    own = {line.code for line in lines if line.cells.code}
    if made := [code for code in codes if CODE_FROM_A_ROW.fullmatch(code) and code not in own]:
        yield f"Rows with no code of their own have one from the row: {join_names(made, 4)}."


def notes_on_the_total(
    rows: Sequence[PricedRow],
    lines: Sequence[PricedRow],
    left_out: Sequence[Alternate],
    checked: Reconciliation,
) -> Iterator[str]:
    if left_out:
        yield (
            f"Left out as alternates: {join_names(map(str, left_out), 20)}."
            f" Add one with --alternate NAME, or all with --alternate '{EVERY}'."
        )
    elif larger := larger_sums(rows, lines):
        text = quoted(" ".join(larger[-1].source.cells))
        yield f"A larger sum stands in {larger[-1].place}: {text}."
    names = Counter(it.cells.description for it in lines if not it.cells.code)
    repeated = [name for name, count in names.items() if name and count > 1]
    if len(repeated) * 2 > len(names) and not is_stated(checked, lines):
        yield (
            "Added up as parts of one whole, though most items repeat in other quantities:"
            f" {join_names(map(quoted, repeated), 4)}. To keep one part, use --rows or --where."
        )
    unsummed = after_the_last_sum(rows, lines) if checked.sums_agreeing else []
    if 0 < len(unsummed) < len(lines):
        codes = join_names([line.code for line in unsummed])
        yield f"Taken, though they stand below the last sum, and so in no sum: {codes}."


def notes_on_money(texts: Sequence[SheetText], currency: Currency) -> Iterator[str]:
    if taxed := [it for it in texts if it.is_about_prices and words.WITH_TAX.search(it.text)]:
        yield f"The prices are taken as they stand, and may include tax: {taxed[0]}."
    if currency.assumption:
        yield currency.assumption


def notes_on_tables(tables: Sequence[Table], chosen: Sequence[Table]) -> Iterator[str]:
    read = {(table.name, table.rows[0].number) for table in chosen}
    others = [t for t in tables if t.rows and (t.name, t.rows[0].number) not in read]
    share = f"{len(others)} of {len(tables)}"
    if sheets := [table.sheet for table in others if table.sheet]:
        yield f"{share} sheets not read: {join_names(sheets)}."
    elif places := [f"{table.name}:{table.rows[0].number}" for table in others]:
        yield f"{share} tables not read: {join_names(places)}."
