"""Derives a cost baseline from tables. Each row is taken, skipped with a reason, or refused."""

import re
from collections.abc import Iterator, Sequence

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.alternates import Alternate, find_alternates, not_asked_for
from bundlegate.authoring.prices.cost_lines import build_cost_lines
from bundlegate.authoring.prices.currency_and_scale import (
    currency_of,
    refuse_scaled_prices,
    texts_outside_the_figures,
)
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.row_reader import RowReader
from bundlegate.authoring.prices.sheet_options import EVERY, SheetOptions, refusal
from bundlegate.authoring.prices.table_choice import price_tables, unread_table_notes
from bundlegate.authoring.prices.totals import (
    after_the_last_sum,
    mark_chapter_sums,
    mark_numbered_sums,
    reconcile,
)
from bundlegate.authoring.prices.two_row_header import with_headers_joined
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.costs import DEFAULT_CURRENCY, Baseline
from bundlegate.formats.derivation import Derivation, Reason, TableRead

_DIGIT = re.compile(r"\d")


def derive(
    name: str, tables: Sequence[Table], project_id: str, options: SheetOptions
) -> Derivation:
    tables = [with_headers_joined(table, options) for table in tables]
    chosen = price_tables(name, tables, options)
    reader = RowReader(options)
    for table in chosen:
        reader.add(table)
    rows = mark_chapter_sums(list(mark_numbered_sums(reader.rows)))
    left_out = not_asked_for(find_alternates(rows), options.alternates)
    lines = _lines(rows, left_out, reader)
    if left_out and not lines:
        raise refusal(
            f"{name} has only alternates",
            list(map(str, left_out)),
            "Choose among them with --alternate NAME.",
        )
    if not any(line.amount for line in lines):
        raise _nothing_priced(name, rows, reader)
    texts = texts_outside_the_figures(chosen, lines)
    if options.price_scale is None:
        refuse_scaled_prices(texts)
    items, repeats = build_cost_lines(lines, options)
    is_filtered = any(row.reason in ("filtered out", "hidden") for row in reader.skipped)
    reconciliation = reconcile(rows, sum(it.amount for it in left_out), is_filtered=is_filtered)
    if reconciliation.differences and not options.ignore_totals:
        raise refusal(
            "the sheet's own totals disagree with its quantities and prices",
            reconciliation.differences,
            " ".join(_ways_to_agree(lines)),
        )
    unsummed = after_the_last_sum(rows, lines) if reconciliation.sums_agreeing else lines
    if not options.hidden_rows:
        _refuse_hidden_lines(lines if reconciliation.differences else unsummed)
    currency = currency_of(reader.currencies, texts, options)
    notes = list(_notes(reader, rows, lines))
    if left_out:
        notes.append(
            f"Left out as alternates: {join_names(map(str, left_out), 20)}."
            f" Add one with --alternate NAME, or all with --alternate '{EVERY}'."
        )
    if 0 < len(unsummed) < len(lines):
        codes = join_names([line.code for line in unsummed])
        notes.append(f"Taken, though they stand below the last sum, and so in no sum: {codes}.")
    if taxed := [it for it in texts if it.is_about_prices and words.WITH_TAX.search(it.text)]:
        notes.append(f"The prices are taken as they stand, and may include tax: {taxed[0]}.")
    if not currency:
        notes.append(f"The sheet names no currency, so it is {DEFAULT_CURRENCY}; see --currency.")
    notes += unread_table_notes(tables, chosen)
    return Derivation(
        baseline=Baseline(
            project_id=project_id, currency=currency or DEFAULT_CURRENCY, items=items
        ),
        tables=[
            TableRead(h.table.name, h.row.number, {role: h.name_of(role) for role in h.columns})
            for h in reader.headers
        ],
        rows=sum(len(table.rows) for table in chosen),
        taken=len(lines),
        skipped=sorted(reader.skipped),
        repeats=repeats,
        reconciliation=reconciliation,
        notes=notes,
    )


def _refuse_problems(reader: RowReader) -> None:
    if reader.problems:
        refusals = (refusal(what, it, way_out) for (what, way_out), it in reader.problems.items())
        raise Refusal("\n\n".join(map(str, refusals)))


def _ways_to_agree(lines: Sequence[PricedRow]) -> Iterator[str]:
    yield "Correct the sheet, or pass --ignore-totals to go by quantity × unit cost."
    if any(line.is_hidden for line in lines):
        yield "Some rows are hidden: --hidden-rows skip leaves them out."
    if lines[0].header.table.file.lower().endswith(".csv"):
        yield "A CSV file holds numbers rounded as they were shown; the XLSX file has them whole."


def _refuse_hidden_lines(lines: Sequence[PricedRow]) -> None:
    if hidden := [f"{line.place}: {line.code}" for line in lines if line.is_hidden and line.amount]:
        raise refusal(
            "some priced rows are hidden, and no sum shows whether they count",
            hidden,
            "Pass --hidden-rows read, or --hidden-rows skip.",
        )


def _lines(
    rows: Sequence[PricedRow], left_out: Sequence[Alternate], reader: RowReader
) -> list[PricedRow]:
    """Pick the rows that are cost lines, and record why each of the others is not."""
    lines, incomplete = [], []
    in_alternates = {id(line) for alternate in left_out for line in alternate.lines}
    for row in rows:
        if id(row) in in_alternates:
            reader.skip(row.header.table, row.source, "alternate")
        elif row.amount is not None:
            reader.check_line(row)
            lines.append(row)
        elif row.code and row.total and not (row.is_sum or row.is_tax):
            incomplete.append(f"{row.place}: {row.code} has the amount {row.total}")
        else:
            reader.skip(row.header.table, row.source, _reason(row))
    _refuse_problems(reader)
    if incomplete:
        raise refusal(
            "some rows have an amount but no quantity, and are not the sum of their chapter",
            incomplete,
            "Fill in the quantity, or RS or LS for a lump sum; or leave the row out with"
            " --where 'COLUMN!=VALUE'.",
        )
    return lines


def _reason(row: PricedRow) -> Reason:
    if row.is_sum or row.is_tax:
        return "tax" if row.is_tax else "sum"
    if not row.code:
        return "amount without a code" if row.total or row.unit_cost else "heading or note"
    if row.unit_cost is not None:
        return "no quantity"
    return "unpriced" if row.quantity is not None or row.cells.unit else "heading or note"


def _nothing_priced(name: str, rows: Sequence[PricedRow], reader: RowReader) -> Refusal:
    if reader.options.where and not rows:
        tests = " and ".join(map(str, reader.options.where))
        return Refusal(f"no row of {name} has {tests}; check the value given with --where")
    coded = [f"{e.place}: {e.code}" for e in rows if e.code and not e.is_sum]
    return refusal(
        f"{name} is unpriced: no row has both a quantity and a unit cost above zero",
        coded or ["there are no rows with a code under its header"],
        "An empty price is not zero. Use a priced bid, the contract or the accounts.",
    )


def _notes(
    reader: RowReader, rows: Sequence[PricedRow], lines: Sequence[PricedRow]
) -> Iterator[str]:
    if (scale := reader.options.price_scale) not in (None, 1):
        yield f"Every price is multiplied by {scale}; the sheet's sums are shown as they stand."
    if reader.inferred:
        count = pluralise(len(reader.inferred), "number")
        yield f"{count} took the decimal mark from other cells: read {reader.inferred[0]}."
    if sums := [row.code for row in rows if row.is_chapter and row.quantity]:
        yield f"Not counted, as each equals the sum of the codes under it: {join_names(sums)}."
    if hidden := [line.code for line in lines if line.is_hidden]:
        yield f"{pluralise(len(hidden), 'hidden row')} taken: {join_names(hidden)}."
    if free := [line.code for line in lines if not line.amount]:
        yield f"{pluralise(len(free), 'row')} taken at a stated zero: {join_names(free)}."
    if divided := [
        e.code for e in lines if e.quantity != 1 and not _DIGIT.search(e.cells.unit_cost)
    ]:
        yield f"The unit cost is the row's total divided by its quantity for {join_names(divided)}."
    if adjusted := [line.code for line in lines if line.is_adjusted]:
        codes = join_names(adjusted)
        yield f"The unit cost is after the discount or factor, as the total is: {codes}."
    if numeric := [line.code for line in lines if line.has_numeric_code]:
        yield (
            f"The sheet stores {pluralise(len(numeric), 'code')} as numbers, and Excel drops a"
            f" typed final zero. They are read as shown: {join_names(numeric, 4)}."
        )
