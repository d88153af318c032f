"""The cases in which a sheet's own sums leave its total in doubt, each with the ways out."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.choices import (
    Choice,
    Proposal,
    propose,
    propose_rows,
    propose_skipping,
)
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.row_reader import RowReader
from bundlegate.authoring.prices.sheet_options import SheetOptions, quoted
from bundlegate.authoring.prices.totals import after_the_last_sum
from bundlegate.formats.derivation import Reconciliation

_A_CENT = Decimal("0.01")


def check_totals(
    reader: RowReader,
    rows: Sequence[PricedRow],
    lines: Sequence[PricedRow],
    checked: Reconciliation,
    *,
    is_one_total: bool,
) -> None:
    """Refuse lines that the sheet's sums contradict or leave in doubt."""
    options = reader.options
    has_unread_figures = any(it.reason == "figures outside the table" for it in reader.skipped)
    # A wrong subtotal is only reported where a sum of all the lines confirms them.
    is_confirmed = (
        is_one_total
        and checked.row_totals == checked.row_totals_agreeing
        and not (has_unread_figures and larger_sums(rows, lines))
    )
    if checked.differences and not (is_confirmed or options.ignore_totals):
        raise _totals_disagree(checked.differences, rows, lines, options)
    are_summed = checked.sums_agreeing and not checked.differences
    _refuse_hidden_lines(after_the_last_sum(rows, lines) if are_summed else lines, options)
    if not is_one_total:
        _refuse_an_unnamed_total(rows, lines, checked, options)
        _refuse_unrelated_parts(rows, lines, options)


def larger_sums(rows: Sequence[PricedRow], lines: Sequence[PricedRow]) -> list[PricedRow]:
    """The sums that are larger than all the lines together."""
    limit = sum(line.amount or 0 for line in lines) + 1
    return [
        it for it in rows if it.amount is None and (it.total or 0) > limit and it.mentions_a_sum
    ]


def _totals_disagree(
    differences: Sequence[str],
    rows: Sequence[PricedRow],
    lines: Sequence[PricedRow],
    options: SheetOptions,
) -> Choice:
    proposals = []
    if not options.hidden_rows and any(line.is_hidden for line in lines):
        proposals.append(propose(options, "--hidden-rows", "skip", hidden_rows="skip"))
    has_wrong_rows = any(it.total is not None and not it.agrees_with_its_total for it in lines)
    total = sum((it.amount or Decimal(0) for it in lines), Decimal(0))
    is_running_total = abs(total - (lines[-1].total or 0)) < 1
    if has_wrong_rows and not (is_running_total and len(lines) > 1):
        proposals.append(
            propose(options, "--use-totals", label="each row's total", use_totals=True)
        )
    if not has_wrong_rows and (missed := _lines_that_a_sum_misses(rows, lines)):
        proposals.append(propose_skipping(options, missed, "which the sheet's sum leaves out"))
    label = "quantity × unit cost" if has_wrong_rows else "all the lines"
    proposals.append(propose(options, "--ignore-totals", label=label, ignore_totals=True))
    advice = "Or correct the sheet."
    if lines[0].header.table.file.lower().endswith(".csv"):
        advice += (
            " A CSV file holds numbers rounded as they were shown; the workbook has them whole."
        )
    what = "the sheet's own totals disagree with its quantities and prices"
    return Choice(what, differences, proposals, advice)


def _lines_that_a_sum_misses(rows: Sequence[PricedRow], lines: Sequence[PricedRow]) -> list[int]:
    """The rows of the one short run of lines that is the difference from the largest sum."""
    stated = max((it.stated_amount or 0 for it in rows if it.is_sum), default=0)
    priced = [line for line in lines if line.amount]
    running = [0, *accumulate(line.total or line.amount or 0 for line in priced)]
    runs = []
    for start, before in enumerate(running):
        wanted = before + running[-1] - stated
        end = bisect_left(running, wanted - _A_CENT)
        if start < end < len(running) and running[end] <= wanted + _A_CENT:
            runs.append(range(start, end))
    is_one_table = lines[0].header.table is lines[-1].header.table
    run = min(reversed(runs), key=len, default=range(0)) if is_one_table else range(0)
    return [priced[at].source.number for at in run] if len(run) * 2 < len(priced) else []


def _refuse_hidden_lines(lines: Sequence[PricedRow], options: SheetOptions) -> None:
    hidden = [f"{line.place}: {line.code}" for line in lines if line.is_hidden and line.amount]
    if hidden and not options.hidden_rows:
        raise Choice(
            "some priced rows are hidden, and no sum shows whether they count",
            hidden,
            [propose(options, "--hidden-rows", it, hidden_rows=it) for it in ("skip", "read")],
        )


def _refuse_an_unnamed_total(
    rows: Sequence[PricedRow],
    lines: Sequence[PricedRow],
    checked: Reconciliation,
    options: SheetOptions,
) -> None:
    """Ask about an amount below the last sum that is larger than any sum, as a grand total is."""
    if options.ignore_totals or not checked.largest_sum:
        return
    below = (it for it in after_the_last_sum(rows, lines) if it.is_lump_sum and it is not lines[0])
    if large := next((it for it in below if (it.amount or 0) > checked.largest_sum), None):
        above = propose_rows(options, lines[0].source.number, large.source.number - 1, "a total")
        raise Choice(
            "an amount below the last sum is larger than any sum, and may be the total",
            [f"{large.place}: {quoted(large.label)} is {large.amount}"],
            [above, propose(options, "--ignore-totals", label="a line", ignore_totals=True)],
        )


def _refuse_unrelated_parts(
    rows: Sequence[PricedRow], lines: Sequence[PricedRow], options: SheetOptions
) -> None:
    """Refuse to add up parts that the sheet itself keeps apart, such as income and expenses."""
    if options.rows or len({id(line.header.table) for line in lines}) > 1:
        return
    parts = list(_parts(rows, lines))
    if len(parts) < 2:
        return
    ends = [part[-1] for part in parts]
    has_income = any(row.says(words.INCOME) for row in rows if row.amount is None)
    is_past_the_total = ends[-1].amount is not None and len(parts) == 2 and ends[0].is_the_total
    if has_income or is_past_the_total or "quantity" not in lines[0].header.columns:
        proposals = [_rows_of(part, options, _name_of(part)) for part in parts]
        raise Choice(
            "the sheet has several parts, and none of its sums covers them all",
            [f"{end.place}: {quoted(' '.join(end.source.cells))}" for end in ends],
            [*proposals, _rows_of([parts[0][0], ends[-1]], options, "all")],
        )


def _parts(rows: Sequence[PricedRow], lines: Sequence[PricedRow]) -> Iterator[list[PricedRow]]:
    """Each run of lines, with the sum that ends it if there is one."""
    taken = {id(line) for line in lines if line.amount}
    wanted = (
        it
        for it in rows
        if id(it) in taken or (it.amount is None and it.total and not it.is_chapter)
    )
    part: list[PricedRow] = []
    for is_line, group in groupby(wanted, lambda row: id(row) in taken):
        if is_line:
            part += group
        elif part and (end := next((it for it in group if it.is_sum or not it.label), None)):
            yield [*part, end]
            part = []
    if part:
        yield part


def _name_of(part: Sequence[PricedRow]) -> str:
    is_named = part[-1].amount is None and part[-1].label
    return quoted(part[-1].label) if is_named else f"from {quoted(part[0].label)}"


def _rows_of(part: Sequence[PricedRow], options: SheetOptions, label: str) -> Proposal:
    return propose_rows(options, part[0].source.number, part[-1].source.number, label)
