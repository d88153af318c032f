"""Reads a source with the options of each proposal, and lists what they give."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from bundlegate.authoring.prices.choices import Choice, NothingPriced, Proposal
from bundlegate.authoring.prices.layouts import Layout
from bundlegate.authoring.prices.sheet_options import SheetOptions, refusal
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import format_amount, pluralise
from bundlegate.base.record import to_cents
from bundlegate.formats.derivation import Derivation

MOST_SHOWN = 14
_ROWS_READ_IN_TRIALS = 600_000
_LEAST_COST_OF_A_TRIAL = 1_000  # in rows
_MOST_FLAGS = 9  # words on the command line, beyond which nobody would follow a proposal

LayOut = Callable[[SheetOptions], Sequence[Layout]]


class Reading(NamedTuple):
    """What a proposal gives. It has no result if there was no time left to try it."""

    proposal: Proposal
    result: Derivation | Refusal | None

    @property
    def derivation(self) -> Derivation | None:
        return self.result if isinstance(self.result, Derivation) else None

    @property
    def total(self) -> Decimal | None:
        return to_cents(self.derivation.baseline.total) if self.derivation else None

    @property
    def is_confirmed(self) -> bool:
        """Whether the sheet itself states the total that this reading gives."""
        return bool(self.derivation and self.gives(self.derivation.reconciliation.largest_sum))

    def gives(self, amount: Decimal | None) -> bool:
        return bool(amount and self.total and abs(to_cents(amount) - self.total) <= amount / 10_000)

    def after(self, first: Proposal) -> "Reading":
        return Reading(first.then(self.proposal), self.result)

    def with_a_note(self) -> "Reading":
        """The reading, with a note of the options that were chosen for the user."""
        if not self.derivation:
            return self
        note = f"Read as with {shlex.join(self.proposal.flags)} ({self.proposal.label})."
        return self._replace(result=self.derivation._replace(notes=[note, *self.derivation.notes]))

    def in_sheets(self, *sheets: str) -> "Reading":
        """The same reading, with the flags that choose its sheets in front."""
        flags, options, label = self.proposal
        first = [part for it in sheets for part in ("--sheet", it)]
        return Reading(
            Proposal((*first, *flags), options._replace(sheets=sheets), label), self.result
        )

    def __str__(self) -> str:
        result = "was not tried"
        if self.derivation:
            count = pluralise(len(self.derivation.baseline.items), "line")
            result = f"gives {format_amount(self.total or Decimal(0))} in {count}"
            if self.is_confirmed:
                is_a_part = "--rows" in self.proposal.flags
                result += ", as those rows' sum does" if is_a_part else ", as the sheet's sum does"
        elif self.result:
            result = "is refused too: " + str(self.result).split("\n")[0].rstrip(":")
        label = f"  ({self.proposal.label})" if self.proposal.label else ""
        return f"{shlex.join(self.proposal.flags)}  {result}{label}"


class Trials:
    """Reads a source again and again with other options, within a budget of rows."""

    def __init__(self, derive: Callable[[Sequence[Layout], SheetOptions], Derivation]) -> None:
        self._derive, self._rows_left = derive, _ROWS_READ_IN_TRIALS

    def read(self, lay_out: LayOut, proposal: Proposal, *, is_needed: bool = False) -> Reading:
        if self._rows_left <= 0 and not is_needed:
            return Reading(proposal, None)
        try:
            layouts = lay_out(proposal.options)
            rows = sum(len(it[min(it)].table.rows) for it in layouts)
            self._rows_left -= max(rows, _LEAST_COST_OF_A_TRIAL)
            return Reading(proposal, self._derive(layouts, proposal.options))
        except Refusal as why:
            return Reading(proposal, why.with_traceback(None))  # or it keeps every row in memory

    def mended(self, lay_out: LayOut, reading: Reading, room: int = MOST_SHOWN) -> list[Reading]:
        """Follow the ways out of a refusal to their totals. They share the room in the message."""
        why, flags = reading.result, reading.proposal.flags
        if not isinstance(why, Choice) or len(flags) > _MOST_FLAGS:
            return [reading]
        tried = [self.read(lay_out, it).after(reading.proposal) for it in why.proposals[:room]]
        share = max(room // max(len(tried), 1), 2)
        found = [it for each in tried for it in self.mended(lay_out, each, share)]
        return [it for it in found if it.derivation] or tried or [reading]


def in_order(readings: Iterable[Reading]) -> list[Reading]:
    """Put the confirmed readings first, and leave out those that add nothing."""
    by_total: dict[object, Reading] = {}
    for it in sorted(readings, key=lambda it: (not it.is_confirmed, not it.total)):
        if not isinstance(it.result, NothingPriced):
            by_total.setdefault((it.total or it.proposal.flags, it.proposal.options.rows), it)
    return list(by_total.values())


class Undecided(Refusal):
    """The source can be read in several ways, or not as it stands. Its readings are on offer."""

    def __init__(
        self, what: str, cases: Sequence[str], offered: Sequence[Reading], advice: str
    ) -> None:
        super().__init__(what)
        self.cases, self.offered, self.advice = cases, offered, advice

    def with_ways_out(self, read: Callable[[SheetOptions], Derivation]) -> Refusal:
        """List each way out with the total that `read`, the whole command, gives for it."""
        offered = [it for it in self.offered if it.proposal.flags]
        lines = []
        for reading in offered[:MOST_SHOWN]:
            with suppress(Refusal):
                result = read(reading.proposal.options) if reading.derivation else reading.result
                lines.append(f"  {Reading(reading.proposal, result)}")
        if len(offered) > MOST_SHOWN:
            lines.append(f"  and {len(offered) - MOST_SHOWN} more of the same kind")
        way_out = ["Add one of these:", *lines, self.advice] if lines else [self.advice]
        return refusal(str(self), self.cases, "\n".join(way_out).strip())
