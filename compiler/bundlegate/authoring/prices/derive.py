"""Derives a cost baseline from tables. Each row is taken, skipped with a reason, or refused."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.alternates import Alternate, find_alternates, not_asked_for
from bundlegate.authoring.prices.choices import Choice, NothingPriced, Trials, propose
from bundlegate.authoring.prices.cost_lines import CODE_FROM_A_ROW, build_cost_lines, with_code
from bundlegate.authoring.prices.currency_and_scale import (
    currency_of,
    refuse_scaled_prices,
    texts_outside_the_figures,
)
from bundlegate.authoring.prices.lump_sums import readings_of_amounts
from bundlegate.authoring.prices.priced_row import ROUNDING, PricedRow
from bundlegate.authoring.prices.row_problems import AMBIGUOUS, UNREADABLE
from bundlegate.authoring.prices.row_reader import RowReader
from bundlegate.authoring.prices.sheet_options import EVERY, SheetOptions, quoted, refusal
from bundlegate.authoring.prices.table_choice import price_tables, unread_table_notes
from bundlegate.authoring.prices.total_checks import (
    refuse_hidden_lines,
    refuse_unrelated_parts,
    totals_disagree,
)
from bundlegate.authoring.prices.totals import (
    after_the_last_sum,
    mark_chapter_sums,
    mark_numbered_sums,
    reconcile,
)
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.costs import DEFAULT_CURRENCY, Baseline
from bundlegate.formats.derivation import Derivation, Reason, Reconciliation, TableRead

_DIGIT = re.compile(r"\d")


def derive(
    name: str, tables: Sequence[Table], project_id: str, options: SheetOptions
) -> Derivation:
    """Derive a baseline. A refusal that leaves a choice shows the total of each way out."""
    trials = Trials(partial(_derive, name, tables, project_id), sum(len(it.rows) for it in tables))
    return trials.derive(options)


def _derive(
    name: str, tables: Sequence[Table], project_id: str, options: SheetOptions
) -> Derivation:
    reader = RowReader(options)
    for prices in price_tables(name, tables, options):
        reader.add(prices)
    chosen = [header.table for header in reader.headers]
    rows, left_out, reconciliation = _reconciled(reader)
    lines = _lines(rows, left_out, reader)
    if left_out and not lines:
        proposals = [
            propose(options, "--alternate", it.name, alternates=(it.name,)) for it in left_out
        ]
        raise Choice(f"{name} has only alternates", list(map(str, left_out)), proposals)
    if not any(line.amount for line in lines):
        raise _nothing_priced(name, rows, reader)
    texts = texts_outside_the_figures(chosen, lines)
    if options.price_scale is None:
        refuse_scaled_prices(texts)
    is_one_total = _has_a_sum_of_all(rows, lines) or (
        bool(options.sheets) and all(_has_a_sum_of_all(*it) for it in _by_table(rows, lines))
    )
    items, repeats = build_cost_lines(lines, options, is_one_total=is_one_total)
    total = sum(line.amount or 0 for line in lines)
    larger = [
        it for it in rows if it.mentions_a_sum and it.amount is None and (it.total or 0) > total + 1
    ]
    # A wrong subtotal is only reported where a sum of all the lines confirms them.
    is_confirmed = (
        is_one_total
        and reconciliation.row_totals == reconciliation.row_totals_agreeing
        and not (larger and any(it.reason == "figures outside the table" for it in reader.skipped))
    )
    if reconciliation.differences and not (is_confirmed or options.ignore_totals):
        raise totals_disagree(reconciliation.differences, lines, options)
    unsummed = after_the_last_sum(rows, lines) if reconciliation.sums_agreeing else lines
    refuse_hidden_lines(lines if reconciliation.differences else unsummed, options)
    if not is_one_total:
        refuse_unrelated_parts(rows, lines, options)
    currency = currency_of(reader.currencies, texts, options)
    notes = list(_notes(reader, rows, lines))
    if left_out:
        notes.append(
            f"Left out as alternates: {join_names(map(str, left_out), 20)}."
            f" Add one with --alternate NAME, or all with --alternate '{EVERY}'."
        )
    if larger and not left_out:
        text = quoted(" ".join(larger[-1].source.cells))
        notes.append(f"A larger sum stands in {larger[-1].place}: {text}.")
    if made := [code for code in items if CODE_FROM_A_ROW.fullmatch(code)]:
        notes.append(
            f"Rows with no code of their own have one from the row: {join_names(made, 4)}."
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


def _reconciled(reader: RowReader) -> tuple[list[PricedRow], list[Alternate], Reconciliation]:
    """Tell lines from sums and alternates, in the first way that the sheet's own sums confirm."""
    skipped = {row.reason for row in reader.skipped}
    readings = []
    for reading in readings_of_amounts(mark_chapter_sums(list(mark_numbered_sums(reader.rows)))):
        rows = list(map(with_code, reading))
        left_out = not_asked_for(find_alternates(rows), reader.options.alternates)
        in_alternates = sum(it.amount for it in left_out)
        rows, checked = reconcile(rows, in_alternates, skipped)
        readings.append((rows, left_out, checked))
        if checked.sums_agreeing == checked.sums and any(row.amount for row in rows):
            return readings[-1]
    return readings[0]


def _has_a_sum_of_all(rows: Sequence[PricedRow], lines: Sequence[PricedRow]) -> bool:
    exact = sum(line.amount or 0 for line in lines)
    shown = sum(line.total or line.amount or 0 for line in lines)
    stated = filter(None, (row.stated_amount for row in rows if row.amount is None))
    return any(abs(it - exact) <= ROUNDING or abs(it - shown) <= ROUNDING for it in stated)


def _by_table(
    rows: Sequence[PricedRow], lines: Sequence[PricedRow]
) -> Iterator[tuple[list[PricedRow], list[PricedRow]]]:
    """The rows and the lines of each table that costs something."""
    rows_in = {key: list(it) for key, it in groupby(rows, lambda row: id(row.header.table))}
    for key, group in groupby(lines, lambda row: id(row.header.table)):
        if priced := [line for line in group if line.amount]:
            yield rows_in[key], priced


def _lines(
    rows: Sequence[PricedRow], left_out: Sequence[Alternate], reader: RowReader
) -> list[PricedRow]:
    """Pick the rows that are cost lines, and record why each of the others is not."""
    lines = []
    in_alternates = {id(line) for alternate in left_out for line in alternate.lines}
    for row in rows:
        if id(row) in in_alternates:
            reader.skip(row.header.table, row.source, "alternate")
        elif row.amount is not None:
            reader.check_line(row)
            lines.append(row)
        else:
            reader.skip(row.header.table, row.source, _reason(row))
    if reader.problems:
        raise _problems(reader)
    return lines


def _problems(reader: RowReader) -> Refusal:
    options = reader.options
    has_totals = all(it.columns.keys() >= {"unit_cost", "total"} for it in reader.headers)
    if reader.problems.keys() == {UNREADABLE} and has_totals and not options.use_totals:
        proposal = propose(options, "--use-totals", label="each row's total", use_totals=True)
        what, way_out = UNREADABLE
        return Choice(what, reader.problems[UNREADABLE], [proposal], way_out)
    if reader.problems.keys() == {AMBIGUOUS}:
        proposals = [propose(options, "--decimal-mark", it, decimal_mark=it) for it in ".,"]
        return Choice(AMBIGUOUS[0], reader.problems[AMBIGUOUS], proposals)
    refusals = (refusal(what, it, way_out) for (what, way_out), it in reader.problems.items())
    return Refusal("\n\n".join(map(str, refusals)))


def _reason(row: PricedRow) -> Reason:
    if row.is_sum or row.is_tax:
        return "tax" if row.is_tax else "sum"
    if row.total:
        return "sum" if row.mentions_a_sum else "amount without a code"
    if row.unit_cost is not None:
        return "no quantity"
    return "unpriced" if row.quantity is not None or row.cells.unit else "heading or note"


def _nothing_priced(name: str, rows: Sequence[PricedRow], reader: RowReader) -> NothingPriced:
    if reader.options.where and not rows:
        tests = " and ".join(map(str, reader.options.where))
        return NothingPriced(f"no row of {name} has {tests}; check the value given with --where")
    unpriced = [f"{e.place}: {e.code or quoted(e.label)}" for e in rows if not e.is_sum]
    return NothingPriced(
        refusal(
            f"{name} is unpriced: no row has both a quantity and a unit cost above zero",
            unpriced or ["there are no rows under its header"],
            "An empty price is not zero. Use a priced bid, the contract or the accounts.",
        )
    )


def _notes(
    reader: RowReader, rows: Sequence[PricedRow], lines: Sequence[PricedRow]
) -> Iterator[str]:
    if (scale := reader.options.price_scale) not in (None, 1):
        yield f"Every price is multiplied by {scale}; the sheet's sums are shown as they stand."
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
        codes = join_names(adjusted)
        yield f"The unit cost is after the discount or factor, as the total is: {codes}."
    if numeric := [line.code for line in lines if line.has_numeric_code]:
        yield (
            f"The sheet stores {pluralise(len(numeric), 'code')} as numbers, and Excel drops a"
            f" typed final zero. They are read as shown: {join_names(numeric, 4)}."
        )
