"""What became of every row of a price sheet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from bundlegate.base.phrases import format_amount, format_money, join_names, pluralise
from bundlegate.base.record import to_cents
from bundlegate.formats.costs import Baseline
from bundlegate.formats.derivation import (
    Derivation,
    Reason,
    Reconciliation,
    SkippedRow,
    WrittenBaseline,
)
from bundlegate.report.terminal.text import printable, styled

MOST_SHOWN = 8
# These rows may hold money that the baseline lacks, so their text is shown.
_WORTH_A_LOOK: tuple[Reason, ...] = (
    "unpriced",
    "no quantity",
    "amount without a code",
    "tax",
    "with nothing to filter by",
    "figures outside the table",
)


def derivation_text(derivation: Derivation) -> Iterator[str]:
    yield from map(printable, account(derivation))
    yield styled(printable(outcome(derivation.baseline)), "bold")


def written_text(written: WrittenBaseline) -> Iterator[str]:
    changes, path = written.changes, written.path
    kept = [f"{code}, which was added by hand" for code in changes.kept]
    lines = [
        *account(written.derivation),
        *_labelled("Kept", kept),
        *_labelled("Removed", [f"{code}, which the sheet lacks" for code in changes.removed]),
        *_labelled("Changed", changes.overwritten),
    ]
    yield from map(printable, lines)
    yield styled(printable(outcome(written.baseline)), "bold")
    yield printable(f"Wrote {path}" if written.is_changed else f"{path} is up to date")
    if written.repriced_candidate:
        yield printable(
            f"Wrote {written.repriced_candidate} with the new quantities, prices and bands."
            " Its claimed saving is as it was."
        )
    for mandate in written.mandates:
        if mandate.changed:
            yield printable(f"Wrote {mandate.path} with new figures, which no approval covers:")
            yield from (printable(f"  {sentence}") for sentence in mandate.changed)
        if mandate.unchanged:
            yield printable(f"Check these in {mandate.path}, which claim what they did before:")
            yield from (printable(f"  {sentence}") for sentence in mandate.unchanged)


def written_json(written: WrittenBaseline) -> dict[str, Any]:
    candidate = written.repriced_candidate
    return {
        "path": written.path.as_posix(),
        "changed": written.is_changed,
        **derivation_json(written.derivation._replace(baseline=written.baseline)),
        **written.changes._asdict(),
        "repriced_candidate": candidate and candidate.as_posix(),
        "mandates": [each._asdict() | {"path": each.path.as_posix()} for each in written.mandates],
    }


def outcome(baseline: Baseline) -> str:
    total = format_money(baseline.total, baseline.currency)
    return f"Baseline: {pluralise(len(baseline.items), 'cost line')}, {total}"


def derivation_json(derivation: Derivation) -> dict[str, Any]:
    baseline, checked = derivation.baseline, derivation.reconciliation
    return {
        "project_id": baseline.project_id,
        "currency": baseline.currency,
        "cost_lines": len(baseline.items),
        "total": float(to_cents(baseline.total)),
        "tables": [table._asdict() for table in derivation.tables],
        "rows": derivation.rows,
        "taken": derivation.taken,
        "skipped": [row._asdict() for row in derivation.skipped],
        "repeats": [repeat._asdict() for repeat in derivation.repeats],
        "reconciliation": checked._asdict()
        | {"largest_sum": checked.largest_sum and float(checked.largest_sum)},
        "notes": derivation.notes,
    }


def account(derivation: Derivation) -> Iterator[str]:
    tables = [
        f"{table.name}, "
        + (f"header in row {table.header_row}: " if table.header_row else "no header: ")
        + ", ".join(f"{role}={name}" for role, name in table.columns.items())
        for table in derivation.tables
    ]
    yield from _labelled("Read", tables)
    yield f"Rows:     {derivation.taken} of {derivation.rows} taken"
    by_reason: dict[Reason, list[SkippedRow]] = defaultdict(list)
    for row in derivation.skipped:
        by_reason[row.reason].append(row)
    for reason, rows in by_reason.items():
        places = [
            f"{row.table.rpartition(', sheet ')[2]}:{row.row}" if len(tables) > 1 else str(row.row)
            for row in rows
        ]
        yield f"          {len(rows)} {reason} (row{'s' * (len(rows) > 1)} {join_names(places)})"
        if reason in _WORTH_A_LOOK:
            yield from _labelled(
                "", [f"  {at}: {it.text}" for at, it in zip(places, rows, strict=True)]
            )
    repeats = [
        f"{it.code} at {'one' if it.at_one_price else 'the weighted'} price ({it.source})"
        for it in derivation.repeats
    ]
    yield from _labelled("Added up", repeats)
    checked = derivation.reconciliation
    yield from _labelled("Checked", [_agreement(checked), *checked.differences])
    for note in derivation.notes:
        yield f"Note:     {note}"


def _agreement(checked: Reconciliation) -> str:
    parts = []
    if checked.row_totals:
        parts.append(
            f"{checked.row_totals_agreeing} of {pluralise(checked.row_totals, 'row total')}"
        )
    if checked.sums:
        parts.append(f"{checked.sums_agreeing} of {pluralise(checked.sums, 'sum')}")
    if not parts:
        return "nothing; the sheet states no totals to compare with"
    largest = (
        f"; its largest sum is {format_amount(checked.largest_sum)}" if checked.largest_sum else ""
    )
    return f"the sheet agrees in {' and '.join(parts)}{largest}"


def _labelled(label: str, lines: Sequence[str]) -> Iterator[str]:
    for place, line in enumerate(lines[:MOST_SHOWN]):
        yield f"{label + ':' if label and not place else '':<10}{line}"
    if len(lines) > MOST_SHOWN:
        yield f"{'':<10}and {len(lines) - MOST_SHOWN} more; --format json has all"
