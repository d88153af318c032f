"""From tables to a cost baseline. Each row is taken, skipped with a reason, or refused."""

import re
from collections.abc import Iterator, Sequence

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.alternates import Alternate, find_alternates, not_asked_for
from bundlegate.authoring.prices.choosing import not_read, price_tables
from bundlegate.authoring.prices.entry import PricedRow
from bundlegate.authoring.prices.remarks import currency_of, refuse_scaled_prices, remarks_in
from bundlegate.authoring.prices.repeats import cost_lines
from bundlegate.authoring.prices.request import EVERY, Request, refusal
from bundlegate.authoring.prices.rows import Reading
from bundlegate.authoring.prices.totals import (
    after_the_last_sum,
    mark_chapter_sums,
    mark_numbered_sums,
    reconcile,
)
from bundlegate.authoring.prices.two_rows import with_headers_joined
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.costs import DEFAULT_CURRENCY, Baseline
from bundlegate.formats.derivation import Derivation, Reason, TableRead

_DIGIT = re.compile(r"\d")


def derive(name: str, tables: Sequence[Table], project_id: str, request: Request) -> Derivation:
    tables = [with_headers_joined(table, request) for table in tables]
    chosen = price_tables(name, tables, request)
    reading = Reading(request)
    for table in chosen:
        reading.add(table)
    entries = mark_chapter_sums(list(mark_numbered_sums(reading.entries)))
    left_out = not_asked_for(find_alternates(entries), request.alternates)
    lines = _lines(entries, left_out, reading)
    if left_out and not lines:
        raise refusal(
            f"{name} has only alternates",
            list(map(str, left_out)),
            "Choose among them with --alternate NAME.",
        )
    if not any(line.amount for line in lines):
        raise _nothing_priced(name, entries, reading)
    remarks = remarks_in(chosen, lines)
    if request.price_scale is None:
        refuse_scaled_prices(remarks)
    items, repeats = cost_lines(lines, request)
    is_filtered = any(row.reason in ("filtered out", "hidden") for row in reading.skipped)
    reconciliation = reconcile(entries, sum(it.amount for it in left_out), is_filtered=is_filtered)
    if reconciliation.differences and not request.ignore_totals:
        raise refusal(
            "the sheet's own totals disagree with its quantities and prices",
            reconciliation.differences,
            " ".join(_ways_to_agree(lines)),
        )
    unsummed = after_the_last_sum(entries, lines) if reconciliation.sums_agreeing else lines
    if not request.hidden_rows:
        _refuse_hidden_lines(lines if reconciliation.differences else unsummed)
    currency = currency_of(reading.currencies, remarks, request)
    notes = list(_notes(reading, entries, lines))
    if left_out:
        notes.append(
            f"Left out as alternates: {join_names(map(str, left_out), 20)}."
            f" Add one with --alternate NAME, or all with --alternate '{EVERY}'."
        )
    if 0 < len(unsummed) < len(lines):
        codes = join_names([line.code for line in unsummed])
        notes.append(f"Taken, though they stand below the last sum, and so in no sum: {codes}.")
    if taxed := [it for it in remarks if it.is_about_prices and words.WITH_TAX.search(it.text)]:
        notes.append(f"The prices are taken as they stand, and may include tax: {taxed[0]}.")
    if not currency:
        notes.append(f"The sheet names no currency, so it is {DEFAULT_CURRENCY}; see --currency.")
    notes += not_read(tables, chosen)
    return Derivation(
        baseline=Baseline(
            project_id=project_id, currency=currency or DEFAULT_CURRENCY, items=items
        ),
        tables=[
            TableRead(h.table.name, h.row.number, {role: h.name_of(role) for role in h.columns})
            for h in reading.headers
        ],
        rows=sum(len(table.rows) for table in chosen),
        taken=len(lines),
        skipped=sorted(reading.skipped),
        repeats=repeats,
        reconciliation=reconciliation,
        notes=notes,
    )


def _refuse_troubles(reading: Reading) -> None:
    if reading.troubles:
        refusals = (refusal(what, it, way_out) for (what, way_out), it in reading.troubles.items())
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
    entries: Sequence[PricedRow], left_out: Sequence[Alternate], reading: Reading
) -> list[PricedRow]:
    lines, incomplete = [], []
    in_alternates = {id(line) for alternate in left_out for line in alternate.lines}
    for entry in entries:
        if id(entry) in in_alternates:
            reading.skip(entry.header.table, entry.row, "alternate")
        elif entry.amount is not None:
            reading.check_line(entry)
            lines.append(entry)
        elif entry.code and entry.total and not (entry.is_sum or entry.is_tax):
            incomplete.append(f"{entry.place}: {entry.code} has the amount {entry.total}")
        else:
            reading.skip(entry.header.table, entry.row, _reason(entry))
    _refuse_troubles(reading)
    if incomplete:
        raise refusal(
            "some rows have an amount but no quantity, and are not the sum of their chapter",
            incomplete,
            "Fill in the quantity, or RS or LS for a lump sum; or leave the row out with"
            " --where 'COLUMN!=VALUE'.",
        )
    return lines


def _reason(entry: PricedRow) -> Reason:
    if entry.is_sum or entry.is_tax:
        return "tax" if entry.is_tax else "sum"
    if not entry.code:
        return "amount without a code" if entry.total or entry.unit_cost else "heading or note"
    if entry.unit_cost is not None:
        return "no quantity"
    return "unpriced" if entry.quantity is not None or entry.cells.unit else "heading or note"


def _nothing_priced(name: str, entries: Sequence[PricedRow], reading: Reading) -> Refusal:
    if reading.request.where and not entries:
        tests = " and ".join(map(str, reading.request.where))
        return Refusal(f"no row of {name} has {tests}; check the value given with --where")
    rows = [f"{e.place}: {e.code}" for e in entries if e.code and not e.is_sum]
    return refusal(
        f"{name} is unpriced: no row has both a quantity and a unit cost above zero",
        rows or ["there are no rows with a code under its header"],
        "An empty price is not zero. Use a priced bid, the contract or the accounts.",
    )


def _notes(
    reading: Reading, entries: Sequence[PricedRow], lines: Sequence[PricedRow]
) -> Iterator[str]:
    if (scale := reading.request.price_scale) not in (None, 1):
        yield f"Every price is multiplied by {scale}; the sheet's sums are shown as they stand."
    if reading.inferred:
        count = pluralise(len(reading.inferred), "number")
        yield f"{count} took the decimal mark from other cells: read {reading.inferred[0]}."
    if sums := [entry.code for entry in entries if entry.is_chapter and entry.quantity]:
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
