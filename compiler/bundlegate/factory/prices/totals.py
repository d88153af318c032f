"""Holds the cost lines against the totals that the sheet itself states."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from bundlegate.factory.prices.entry import Entry
from bundlegate.formats.derivation import Reconciliation
from bundlegate.formats.record import to_cents

_ZERO = Decimal(0)
_HALF_A_CENT = Decimal("0.005")
_ROUNDING = Decimal("0.5")  # totals are often shown in whole kroner
_WITH_TAX = re.compile(
    r"\b(?:inkl|incl\w*|med|with)\b\W*(?:\d+\W*)?(?:mva|vat|tax)"
    r"|^(?:sum |total )?(?:mva|vat|tax)\b",
    re.IGNORECASE,
)


def mark_chapter_sums(entries: Sequence[Entry]) -> list[Entry]:
    """A row such as `7 Lighting 5000` is a sum if the lines 7.1, 7.2 … add up to it."""
    lines = sorted((e.code, amount) for e in entries if (amount := e.amount) is not None)
    codes = [code for code, _ in lines]
    running = [_ZERO, *accumulate(amount for _, amount in lines)]

    def is_sum_of(prefix: str, amount: Decimal, fewest: int) -> bool:
        first, end = bisect_left(codes, prefix), bisect_left(codes, prefix + "\U0010ffff")
        return end - first >= fewest and abs(running[end] - running[first] - amount) <= _ROUNDING

    def is_chapter(entry: Entry) -> bool:
        if entry.amount is not None:
            return (
                entry.quantity == 1
                and entry.amount > 0
                and is_sum_of(entry.code + ".", entry.amount, 2)
            )
        amount = entry.total or entry.unit_cost
        prefixes = (entry.code + ".", entry.code, re.sub(r"0+$", "", entry.code))
        return bool(amount and any(is_sum_of(prefix, amount, 1) for prefix in prefixes if prefix))

    return [
        e._replace(amount=None, is_sum=True, is_chapter=True) if e.code and is_chapter(e) else e
        for e in entries
    ]


def mark_numbered_sums(entries: Sequence[Entry]) -> Iterator[Entry]:
    """`Sum` with a code, the quantity 1 and a price is no line if those above add up to it."""
    total = chapter = _ZERO
    for entry in entries:
        amount = entry.amount
        is_suspect = amount and entry.quantity == 1 and entry.sounds_like_a_sum
        if amount and is_suspect and min(abs(amount - total), abs(amount - chapter)) <= _ROUNDING:
            entry = entry._replace(amount=None, is_sum=True)
        total += entry.amount or _ZERO
        chapter = _ZERO if entry.is_sum else chapter + (entry.amount or _ZERO)
        yield entry


def reconcile(entries: Sequence[Entry], *, is_filtered: bool) -> Reconciliation:
    stated = [entry for entry in entries if entry.amount is not None and entry.total is not None]
    wrong_rows = [
        f"{e.place}: {e.quantity} × {e.unit_cost} is {to_cents(e.amount or _ZERO)},"
        f" but the sheet says {e.total}"
        for e in stated
        if not _row_agrees(e)
    ]
    agreeing, wrong_sums = _compare_sums(entries, is_filtered)
    return Reconciliation(
        row_totals=len(stated),
        row_totals_agreeing=len(stated) - len(wrong_rows),
        sums=len(agreeing) + len(wrong_sums),
        sums_agreeing=len(agreeing),
        largest_sum=max(agreeing, default=None),
        differences=wrong_rows + wrong_sums,
    )


def _compare_sums(entries: Sequence[Entry], is_filtered: bool) -> tuple[list[Decimal], list[str]]:
    stated = [
        (at, entry, amount)
        for at, entry in enumerate(entries)
        if entry.amount is None and (entry.is_sum or not entry.code)
        if (amount := entry.total or entry.unit_cost)
    ]
    if not stated:
        return [], []
    # A sheet's sum adds either the exact amounts or the rounded ones that it shows.
    exact = _Running(entries, [entry.amount for entry in entries])
    shown = _Running(
        entries, [e.amount if e.amount is None else e.total or e.amount for e in entries]
    )
    agreeing: list[Decimal] = []
    seen: set[Decimal] = set()
    wrong_sums = []
    extras = _ZERO  # tax, contingency and the like, which a later sum may take in
    for at, entry, amount in stated:
        candidates = {amount, amount - extras}
        is_known = entry.is_chapter or amount in seen  # a summary repeats earlier sums
        if is_known or any(run.has_stretch(at, it) for run in (exact, shown) for it in candidates):
            agreeing.append(amount)
            seen.add(amount)
        elif not entry.is_sum:
            extras += amount
        elif entry.total and not is_filtered and not any(map(_WITH_TAX.search, entry.row.cells)):
            wrong_sums.append(
                f"{entry.place}: the sheet's sum is {amount}, but the lines above it"
                f" add up to {to_cents(exact.up_to(at))}"
            )
    return agreeing, wrong_sums


def _row_agrees(entry: Entry) -> bool:
    """Within what the rounding of the figures shown can explain."""
    quantity, unit_cost = entry.quantity or _ZERO, entry.unit_cost or _ZERO
    difference = abs((entry.amount or _ZERO) - (entry.total or _ZERO))
    if difference <= _ROUNDING:
        return True
    hidden = (quantity if unit_cost % 1 else 0) + (unit_cost if quantity % 1 else 0)
    return difference <= _ROUNDING + _HALF_A_CENT * hidden


class _Running:
    """Running totals, and the places where a chapter can start or end."""

    def __init__(self, entries: Sequence[Entry], amounts: Sequence[Decimal | None]) -> None:
        self._totals = [_ZERO, *accumulate(amount or _ZERO for amount in amounts)]
        edges = {_ZERO, self._totals[-1]}
        chapter = None
        for entry, amount, total in zip(entries, amounts, self._totals, strict=False):
            previous, chapter = chapter, (id(entry.header.table), entry.code.partition(".")[0])
            if amount is None or ("." in entry.code and chapter != previous):
                edges.add(total)
        self._edges = sorted(edges)

    def up_to(self, at: int) -> Decimal:
        return self._totals[at]

    def has_stretch(self, at: int, amount: Decimal) -> bool:
        """Whether whole chapters just above this row, or just below it, add up to the amount."""
        here = self._totals[at]
        return any(map(self._is_edge, (here - amount, here + amount, self._totals[-1] - amount)))

    def _is_edge(self, total: Decimal) -> bool:
        nearest = bisect_left(self._edges, total - _ROUNDING)
        return nearest < len(self._edges) and self._edges[nearest] <= total + _ROUNDING
