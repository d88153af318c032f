"""Tells a bid's base from its alternates: the options that the owner may or may not order."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations, groupby
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.header import normalised
from bundlegate.authoring.prices.priced_row import ROUNDING, PricedRow
from bundlegate.authoring.prices.sheet_options import EVERY, quoted, refusal
from bundlegate.base.record import to_cents

_MOST_CHAPTERS_COMBINED = 14
_ZERO = Decimal(0)

Names = dict[int, str]  # the alternate that a line belongs to, by the line's place in its table


class Alternate(NamedTuple):
    name: str
    lines: Sequence[PricedRow]

    @property
    def amount(self) -> Decimal:
        return sum((line.amount or _ZERO for line in self.lines), _ZERO)

    def __str__(self) -> str:
        return f"{quoted(self.name)} ({to_cents(self.amount)})"


def find_alternates(rows: Sequence[PricedRow]) -> list[Alternate]:
    """Find the lines outside the base bid: by the sheet's sums, or else by its wording."""
    by_name: dict[str, list[PricedRow]] = {}
    for _, group in groupby(rows, lambda row: id(row.header.table)):
        rows = list(group)
        for at, name in sorted(_outside_the_base(rows).items()):
            by_name.setdefault(" ".join(name.split()), []).append(rows[at])
    return [Alternate(*item) for item in by_name.items()]


def not_asked_for(alternates: Sequence[Alternate], wanted: Sequence[str]) -> list[Alternate]:
    """The alternates that `--alternate` does not name. A name's first words are enough."""
    left_out = [] if EVERY in wanted else list(alternates)
    for name in set(wanted) - {EVERY}:
        matches = [it for it in alternates if normalised(it.name) == normalised(name)] or [
            it for it in alternates if normalised(it.name).startswith(normalised(name) + " ")
        ]
        if len(matches) != 1:
            raise refusal(
                f"{'several alternates are' if matches else 'no alternate is'} named '{name}'",
                [str(it) for it in alternates] or ["the sheet has none"],
                f"Give --alternate one whole name, or '{EVERY}' for all.",
            )
        left_out = [it for it in left_out if it is not matches[0]]
    return left_out


def _outside_the_base(rows: Sequence[PricedRow]) -> Names:
    lines = [at for at, row in enumerate(rows) if row.amount is not None]
    sums = [(at, row) for at, row in enumerate(rows) if row.amount is None and row.stated_amount]
    named = _named_in_words(rows)
    base = [at for at in lines if at not in named]
    bids = [(at, row) for at, row in sums if row.says(words.WHOLE_BID) and not _name_in(row)]
    if len({row.stated_amount for _, row in bids}) == 1:
        end, bid = bids[-1]
        above = [at for at in lines if at < end]
        choices = [lines, base, above, [at for at in above if at not in named]]
        if bid.says(words.BASE_BID):
            choices.append(_chapters_that_give(rows, bid))
        for chosen in choices:
            if _adds_up(rows, chosen, bid):
                titles = dict(_titles(rows))
                return {at: named.get(at) or titles[at] for at in set(lines) - set(chosen)}
    if named and not any(_adds_up(rows, base, row) for _, row in sums):
        totals = (row for _, row in sums if row.is_sum and not row.says(words.MENTIONS_ALTERNATE))
        if base and any(_adds_up(rows, lines, row) for row in totals):
            return {}  # the sheet's only total counts them, so they were ordered
    return named


def _named_in_words(rows: Sequence[PricedRow]) -> Names:
    """The lines that their own row, their heading, their sum or their sheet calls an alternate."""
    names: Names = {}
    sheet = rows[0].header.table.sheet
    if not words.MENTIONS_ALTERNATE.search(sheet) or "base" in sheet.casefold():
        sheet = ""
    heading: PricedRow | None = None
    title = ""
    for at, row in enumerate(rows):
        name = _name_in(row)
        if heading and _ends_the_chapter(heading, row):
            heading, title = None, ""
        if row.amount is not None:
            if name := title or name or sheet:
                names[at] = name
        elif row.is_sum and not row.is_chapter:
            if name and not row.says(words.BASE_BID):
                names = dict.fromkeys(_lines_summed_by(rows, at), name) | names
        elif name and row.quantity is None:
            heading, title = row, name
    return names


def _ends_the_chapter(heading: PricedRow, row: PricedRow) -> bool:
    if heading.is_chapter and row.code:
        return not row.code.startswith(heading.code.rstrip("0."))
    return row.amount is None and bool(row.stated_amount or row.says(words.BASE_BID))


def _name_in(row: PricedRow) -> str:
    return next((cell for cell in row.source.cells if words.ALTERNATE.match(cell)), "")


def _lines_summed_by(rows: Sequence[PricedRow], end: int) -> list[int]:
    lines, rest = [], rows[end].stated_amount or _ZERO
    for at in reversed(range(end)):
        if rest <= ROUNDING:
            break
        if rows[at].amount is not None:
            lines.append(at)
            rest -= rows[at].total or rows[at].amount or 0
    return lines if abs(rest) <= ROUNDING else []


def _titles(rows: Sequence[PricedRow]) -> Iterator[tuple[int, str]]:
    """Each line's place, with the heading that it stands under, or else its own description."""
    title = ""
    for at, row in enumerate(rows):
        if row.amount is not None:
            yield at, title or row.cells.description or row.code
        elif row.quantity is None:
            title = "" if row.is_sum and not row.is_chapter else row.label


def _chapters_that_give(rows: Sequence[PricedRow], bid: PricedRow) -> list[int]:
    """The lines of the one choice of whole chapters that adds up to the base bid, if any does."""
    chapters = [[at for at, _ in it] for _, it in groupby(_titles(rows), lambda it: it[1])]
    if len(chapters) > _MOST_CHAPTERS_COMBINED:
        return []
    amounts = [_as_shown(rows[at] for at in it) for it in chapters]
    priced = [n for n, amount in enumerate(amounts) if amount]
    choices = [
        chosen
        for count in range(1, len(priced))
        for chosen in combinations(priced, count)
        if abs(sum((amounts[n] for n in chosen), -(bid.stated_amount or _ZERO))) <= ROUNDING
    ]
    return [at for n in choices[0] for at in chapters[n]] if len(choices) == 1 else []


def _adds_up(rows: Sequence[PricedRow], places: Iterable[int], stated: PricedRow) -> bool:
    """Whether the lines add up to a stated sum, either exactly or as their totals are rounded."""
    lines = [rows[at] for at in places]
    exact = sum(line.amount or 0 for line in lines)
    return any(
        abs((stated.stated_amount or _ZERO) - it) <= ROUNDING for it in (exact, _as_shown(lines))
    )


def _as_shown(lines: Iterable[PricedRow]) -> Decimal:
    return sum((line.total or line.amount or _ZERO for line in lines), _ZERO)
