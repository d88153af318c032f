"""Derives a cost baseline from tables. Each row is taken, skipped with a reason, or refused."""

from collections.abc import Sequence
from decimal import Decimal

from bundlegate.authoring.prices.alternates import Alternate, find_alternates, not_asked_for
from bundlegate.authoring.prices.choices import Choice, NothingPriced, propose, propose_skipping
from bundlegate.authoring.prices.cost_lines import build_cost_lines, with_code
from bundlegate.authoring.prices.currency_and_scale import (
    currencies_nearby,
    currency_of,
    refuse_scaled_prices,
    texts_outside_the_figures,
)
from bundlegate.authoring.prices.layouts import Layout
from bundlegate.authoring.prices.lump_sums import may_be_chance, readings_of_amounts
from bundlegate.authoring.prices.notes import (
    notes_on_lines,
    notes_on_money,
    notes_on_tables,
    notes_on_the_total,
)
from bundlegate.authoring.prices.priced_row import ROUNDING, PricedRow
from bundlegate.authoring.prices.rival_sets import refuse_rival_sets
from bundlegate.authoring.prices.row_problems import AMBIGUOUS, MAY_BE_SKIPPED, UNREADABLE
from bundlegate.authoring.prices.row_reader import RowReader
from bundlegate.authoring.prices.sheet_options import SheetOptions, quoted, refusal
from bundlegate.authoring.prices.stated_totals import is_stated, with_totals_elsewhere
from bundlegate.authoring.prices.total_checks import check_totals
from bundlegate.authoring.prices.totals import (
    mark_chapter_sums,
    mark_running_sums,
    reconcile,
)
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Refusal
from bundlegate.formats.costs import Baseline
from bundlegate.formats.derivation import Derivation, Reason, Reconciliation, TableRead

_MOST_SKIPPED = 20


def derive_from_layouts(
    name: str,
    tables: Sequence[Table],
    project_id: str,
    layouts: Sequence[Layout],
    options: SheetOptions,
) -> Derivation:
    reader = RowReader(options)
    for layout in layouts:
        reader.add(layout)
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
    reconciliation = with_totals_elsewhere(reconciliation, tables, reader, lines, bool(left_out))
    is_one_total = is_stated(reconciliation, lines)
    if not is_one_total:
        refuse_rival_sets(rows, lines, options)
    items, repeats = build_cost_lines(lines, options, is_one_total=is_one_total)
    check_totals(reader, rows, lines, reconciliation, is_one_total=is_one_total)
    currency = currency_of(reader.currencies, texts, currencies_nearby(chosen, lines), options)
    notes = [
        *notes_on_lines(reader, rows, lines, items),
        *notes_on_the_total(rows, lines, left_out, reconciliation),
        *notes_on_money(texts, currency),
        *notes_on_tables(tables, chosen),
    ]
    return Derivation(
        baseline=Baseline(project_id=project_id, currency=currency.code, items=items),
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
    for reading in readings_of_amounts(mark_chapter_sums(list(mark_running_sums(reader.rows)))):
        rows = list(map(with_code, reading))
        left_out = not_asked_for(find_alternates(rows), reader.options.alternates)
        in_alternates = sum((it.amount for it in left_out), Decimal(0))
        rows, checked = reconcile(rows, in_alternates, skipped)
        readings.append((rows, left_out, checked))
        total = sum((row.amount or 0 for row in rows), Decimal(0)) - in_alternates
        is_confirmed = (
            checked.largest_sum is not None and abs(checked.largest_sum - total) <= ROUNDING
        )
        is_right = bool(total) and checked.sums_agreeing == checked.sums
        if len(readings) == 2 and not readings[0][2].sums and any(e.amount for e in readings[0][0]):
            return readings[_has_unnamed_sums(readings[0][0], rows, reader.options)]
        if is_right and is_confirmed:
            return readings[-1]
    readings[:2] = readings[:2][::-1]  # unnamed sums are likelier than lines that equal them
    priced = [it for it in readings if any(row.amount for row in it[0])] or readings
    return min(priced, key=lambda it: it[2].sums_agreeing < it[2].sums)


def _has_unnamed_sums(
    as_lines: Sequence[PricedRow], as_sums: Sequence[PricedRow], options: SheetOptions
) -> bool:
    """In a sheet that names no sum, whether rows that equal those beside them are sums."""
    sums = [a for a, b in zip(as_lines, as_sums, strict=True) if a.amount and b.amount is None]
    if not sums or not may_be_chance(sums, as_lines):
        return bool(sums)
    if options.ignore_totals:
        return False
    proposals = [
        propose_skipping(options, [it.source.number for it in sums], "a sum"),
        propose(options, "--ignore-totals", label="a line", ignore_totals=True),
    ]
    cases = [f"{it.place}: {quoted(it.label)} is {it.amount}" for it in sums]
    raise Choice("a row equals the rows beside it, and may be their sum", cases, proposals)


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
        raise _problems(reader, len(lines))
    return lines


def _problems(reader: RowReader, lines: int) -> Refusal:
    options, problems = reader.options, reader.problems
    proposals = []
    has_totals = all(it.columns.keys() >= {"unit_cost", "total"} for it in reader.headers)
    if UNREADABLE in problems and has_totals and not options.use_totals:
        proposals = [propose(options, "--use-totals", label="each row's total", use_totals=True)]
    rows = reader.rows_with_problems
    if AMBIGUOUS in problems:
        proposals = [propose(options, "--decimal-mark", it, decimal_mark=it) for it in ".,"]
    elif (
        problems.keys() <= MAY_BE_SKIPPED
        and len(rows) <= min(lines, _MOST_SKIPPED)
        and len(reader.headers) == 1
    ):
        proposals.append(propose_skipping(options, list(rows), "without what those rows cost"))
    whats, ways_out = zip(*problems, strict=True)
    if proposals:
        cases = [case for it in problems.values() for case in it]
        return Choice(", and ".join(whats), cases, proposals, " ".join(ways_out))
    refusals = (refusal(what, it, way_out) for (what, way_out), it in problems.items())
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
