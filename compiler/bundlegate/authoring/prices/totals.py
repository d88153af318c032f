"""Finds the rows that are sums, and compares the cost lines with them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from decimal import Decimal
from itertools import accumulate, pairwise

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.priced_row import ROUNDING, PricedRow
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.base.record import to_cents
from bundlegate.formats.derivation import Reason, Reconciliation

_ZERO = Decimal(0)


def mark_chapter_sums(rows: Sequence[PricedRow]) -> list[PricedRow]:
    """Mark a row such as `7 Lighting 5000` as a sum if the lines 7.1, 7.2 … add up to it."""
    marked = list(rows)
    coded = [at for at, row in enumerate(rows) if row.code and not row.is_tax]
    following = {at: rows[after].code for at, after in pairwise(coded)}
    chapters = _Chapters(rows)
    suspects = (at for at in coded if rows[at].amount is None or rows[at].quantity == 1)
    # The innermost first, so that a chapter of chapters counts each line once.
    for at in sorted(suspects, key=lambda at: -len(rows[at].code)):
        if chapters.is_summed_by(rows[at], following.get(at, "")):
            chapters.remove(rows[at])
            marked[at] = rows[at]._replace(amount=None, is_sum=True, is_chapter=True)
    return marked


class _Chapters:
    """Adds up the lines whose codes start in the same way."""

    def __init__(self, rows: Sequence[PricedRow]) -> None:
        lines = sorted((e.code, amount) for e in rows if (amount := e.amount) is not None)
        self._codes = [code for code, _ in lines]
        self._running = [_ZERO, *accumulate(amount for _, amount in lines)]
        self._removed: dict[str, Decimal] = defaultdict(Decimal)
        self._known = {row.code for row in rows}

    def is_summed_by(self, row: PricedRow, next_code: str) -> bool:
        code = row.code
        if row.amount is None:
            amount = row.total or (None if row.cells.unit else row.unit_cost)
            starts = [code + ".", code, code.rstrip("0") or code]
            return bool(amount and any(self._add_up(it, amount, 1) for it in starts))
        # 76.34 is a part of 76.3, but where 1.10 follows 1.9 it is no part of 1.1.
        starts = [code + "."] if code + "0" in self._known else [code + ".", code]
        return row.amount > 0 and any(
            self._add_up(it, row.amount, 1 if next_code.startswith(it) else 2) for it in starts
        )

    def remove(self, row: PricedRow) -> None:
        for length in range(1, len(row.code)):
            self._removed[row.code[:length]] += row.amount or _ZERO

    def _add_up(self, start: str, amount: Decimal, fewest: int) -> bool:
        first = bisect_right(self._codes, start)
        end = bisect_left(self._codes, start + "\U0010ffff")
        total = self._running[end] - self._running[first] - self._removed.get(start, _ZERO)
        return end - first >= fewest and abs(total - amount) <= ROUNDING


def mark_running_sums(
    rows: Iterable[PricedRow], *, fewest: int = 0, are_headings: bool = False
) -> Iterator[PricedRow]:
    """Mark a line as a sum if the lines since the start, or since an earlier sum, add up to it.

    It must look like a sum, unless `fewest` is given: so many lines make a sum of any amount.
    For `are_headings`, which stand above their lines, the rows are given from the bottom.
    """
    total, lines = _ZERO, 0
    edges = [(total, lines)]
    for row in rows:
        amount = _ZERO if row.amount is None else row.total or row.amount
        tolerance = min(ROUNDING, amount / 1000)
        at = min(bisect_left(edges, (total - amount - tolerance, 0)), len(edges) - 1)
        count = lines - edges[at][1] if abs(total - amount - edges[at][0]) <= tolerance else 0
        if fewest:
            is_sum = count >= fewest and not row.cells.unit_cost
        else:
            is_sum = count > 0 and (row.sounds_like_a_sum or (count > 1 and _is_bare(row)))
        if amount > 0 and is_sum:
            row = row._replace(amount=None, total=amount, is_sum=True, is_chapter=are_headings)
        elif amount:
            total, lines = total + amount, lines + 1
        if row.is_sum and total > edges[-1][0]:
            edges.append((total, lines))
        yield row


def _is_bare(row: PricedRow) -> bool:
    lacks_a_price = "unit_cost" in row.header.columns and not row.cells.unit_cost[-1:].isdigit()
    return not (row.label or row.code) or (lacks_a_price and row.quantity != 1)


def after_the_last_sum(rows: Sequence[PricedRow], lines: Sequence[PricedRow]) -> list[PricedRow]:
    """Find the lines below the last sum. There are none where sums stand above their lines."""
    last = next((at for at in reversed(range(len(rows))) if rows[at].is_sum), 0)
    if rows[last].is_chapter or all(row.amount is None for row in rows[:last]):
        return []
    below = set(map(id, rows[last:]))
    return [line for line in lines if id(line) in below]


def reconcile(
    rows: Sequence[PricedRow], in_alternates: Decimal | int, skipped: Set[Reason]
) -> tuple[list[PricedRow], Reconciliation]:
    """Compare the lines with the sheet's totals. A row that proves to be a sum is marked as one.

    `skipped` has the reasons for which other rows of the tables were not read.
    """
    # A unit cost that was worked out from the total agrees with it, and proves nothing.
    stated = [e for e in rows if e.amount is not None and e.cells.total and e.cells.unit_cost]
    wrong_rows = [
        f"{e.place}: {e.quantity} × {e.unit_cost} is {to_cents(e.amount or _ZERO)},"
        f" but the sheet says {quoted(e.cells.total) if e.total is None else e.total}"
        for e in stated
        if not e.agrees_with_its_total
    ]
    marked = list(rows)
    agreeing, wrong_sums = _compare_sums(marked, in_alternates, skipped)
    return marked, Reconciliation(
        row_totals=len(stated),
        row_totals_agreeing=len(stated) - len(wrong_rows),
        sums=len(agreeing) + len(wrong_sums),
        sums_agreeing=len(agreeing),
        largest_sum=max(agreeing, default=None),
        differences=wrong_rows + wrong_sums,
    )


def _compare_sums(
    rows: list[PricedRow], in_alternates: Decimal | int, skipped: Set[Reason]
) -> tuple[list[Decimal], list[str]]:
    stated = [
        (at, row, amount)
        for at, row in enumerate(rows)
        if row.amount is None and (amount := row.stated_amount)
    ]
    if not stated:
        return [], []
    # A sheet's sum adds either the exact amounts or the rounded ones that it shows.
    exact = _Running(rows, [row.amount for row in rows])
    shown = _Running(rows, [e.amount if e.amount is None else e.total or e.amount for e in rows])
    last_line = max((at for at, row in enumerate(rows) if row.amount), default=0)
    first_below = next((at for at, *_ in stated if at > last_line), None)
    agreeing: list[Decimal] = []
    seen: set[Decimal] = set()
    wrong_sums: list[str] = []
    totals = [at for at, row, _ in stated if row.is_sum and not row.is_chapter]
    is_one_table = rows[0].header.table is rows[-1].header.table
    others = _ZERO  # those of the extras that are neither tax nor a mark-up
    extras = _ZERO  # tax, contingency and the like, which a later sum may take in
    is_filtered = not skipped.isdisjoint(("filtered out", "hidden", "in --skip-rows"))
    is_whole = "figures outside the table" not in skipped
    covers_all = False
    partial: list[str] = []  # sums of a chapter's last lines, which hold if a later sum agrees
    for at, row, amount in stated:
        candidates = {amount, amount - extras, amount + in_alternates}
        is_known = row.is_chapter or amount in seen  # a summary repeats earlier sums
        is_bare_total = at == first_below and not row.label
        # A sheet's only `Total` must cover every line above it, and not just the last chapters.
        is_for_all = totals == [at] and is_one_table and row.is_the_total and bool(exact.up_to(at))
        is_for_all &= not in_alternates
        if row.is_tax:
            extras += amount
        elif is_known or any(
            r.has_stretch(at, it, is_for_all) for r in (exact, shown) for it in candidates
        ):
            # The largest sum is reported beside the baseline's total, which holds no extras.
            is_net = not extras or is_known or not shown.has_stretch(at, amount - extras)
            agreeing.append(amount if is_net else amount - extras + others)
            seen.add(amount)
            partial.clear()
            covers_all |= is_whole and any(
                abs(agreeing[-1] - it.total) <= ROUNDING for it in (exact, shown)
            )
            if not row.is_sum:
                rows[at] = row._replace(is_sum=True, is_chapter=shown.starts_a_stretch(at, amount))
        elif not (row.is_sum or is_bare_total or row.mentions_a_sum):
            extras += amount
            others += 0 if row.says(words.MARK_UP) else amount
        # Once a sum has confirmed all the sheet's figures, a later one takes in another sheet's.
        elif row.total and not (is_filtered or covers_all or row.says(words.WITH_TAX)):
            (partial if shown.ends_a_run(at, amount) else wrong_sums).append(
                f"{row.place}: the sheet's sum is {amount}, but the lines above it"
                f" add up to {to_cents(exact.up_to(at))}"
            )
    return agreeing, wrong_sums + partial


class _Running:
    """Running totals, and the places where a chapter can start or end."""

    def __init__(self, rows: Sequence[PricedRow], amounts: Sequence[Decimal | None]) -> None:
        self._totals = [_ZERO, *accumulate(amount or _ZERO for amount in amounts)]
        edges = {_ZERO, self._totals[-1]}
        chapter = (0, "")
        for row, amount, total in zip(rows, amounts, self._totals, strict=False):
            previous, chapter = chapter, (id(row.header.table), row.code.partition(".")[0])
            if (
                amount is None
                or chapter[0] != previous[0]
                or ("." in row.code and chapter != previous)
            ):
                edges.add(total)
        self._edges = sorted(edges)

    @property
    def total(self) -> Decimal:
        return self._totals[-1]

    def starts_a_stretch(self, at: int, amount: Decimal) -> bool:
        return _is_among(self._edges, self._totals[at] + amount, amount)

    def ends_a_run(self, at: int, amount: Decimal) -> bool:
        """Whether any number of the lines just above this row add up to the amount."""
        return _is_among(self._totals, self._totals[at] - amount, amount)

    def up_to(self, at: int) -> Decimal:
        return self._totals[at]

    def has_stretch(self, at: int, amount: Decimal, is_for_all: bool = False) -> bool:
        """Whether whole chapters just above this row, or just below it, add up to the amount."""
        here = self._totals[at]
        if is_for_all:
            return _is_among([here, self.total], amount, amount)
        ends = here - amount, here + amount, self.total - amount
        return any(_is_among(self._edges, it, amount) for it in ends)


def _is_among(totals: Sequence[Decimal], wanted: Decimal, amount: Decimal) -> bool:
    """Whether the sorted totals hold the wanted one, within the rounding of a sum this large."""
    tolerance = min(ROUNDING, abs(amount) / 100)
    nearest = bisect_left(totals, wanted - tolerance)
    return nearest < len(totals) and totals[nearest] <= wanted + tolerance
