"""Weighs the ways to read one table, and takes one only if the sheet itself singles it out."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from bundlegate.authoring.prices.choices import Choice, NothingPriced, Proposal, propose
from bundlegate.authoring.prices.figure_columns import Support, multiplies_out
from bundlegate.authoring.prices.layouts import Candidate, TableLayouts
from bundlegate.authoring.prices.row_ranges import rows_of_costs, summed_ranges
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.prices.trials import Reading, Trials, Undecided, in_order
from bundlegate.authoring.tables.table import column_letters
from bundlegate.base.errors import Refusal

_MOST_CANDIDATES = 24
_MOST_UNCONFIRMED = 6


class TableReadings:
    """The readings of one table. Each is tried only when the decision or the message needs it."""

    def __init__(self, layouts: TableLayouts, options: SheetOptions, trials: Trials) -> None:
        self.table, self.layouts = layouts.table, layouts
        self._options, self._trials = options, trials
        self.candidates = layouts.candidates(options)[:_MOST_CANDIDATES]
        self._tried: dict[Sequence[str], Reading] = {}

    @cached_property
    def decided(self) -> Reading | None:
        """The reading that the sheet singles out, if there is one."""
        if joint := _if_one_total(
            [it for it in map(self._try, self._rearranged) if it.is_confirmed]
        ):
            return joint.with_a_note()
        chosen = self._singled_out()
        return self._read(chosen) if chosen and not self._leaves_money_out(chosen) else None

    @property
    def likely(self) -> list[Reading]:
        """The decided reading, or else those with the most support, even if they are refused."""
        return [self.decided] if self.decided else list(map(self._read, self._best))

    @property
    def is_priced(self) -> bool:
        """Whether names, a currency, a product or a sum show that the table holds money."""

        def adds_up(candidate: Candidate) -> bool:
            is_a_product = multiplies_out(candidate.block, candidate.columns)
            return is_a_product or self._read(candidate).is_confirmed

        return bool(self.decided) or any(
            it.columns.support > Support.SHAPE or (adds_up(it) and self._has_the_shape_of_money(it))
            for it in self._best
        )

    @cached_property
    def figures(self) -> set[float]:
        """The figures in every column that may hold amounts."""
        columns = {(it.block, it.columns.price) for it in self.candidates}
        return {round(value, 2) for block, column in columns for value in block.values(column)}

    def offered(self) -> list[Reading]:
        """The readings worth showing, starting with those that the sheet's sum confirms."""
        if self.decided:
            return [self.decided]
        sure = [it for it in self._best if it.is_sure]
        tried = [*map(self._try, self._rearranged), *map(self._read, self.candidates)]
        confirmed = [it for it in tried if it.is_confirmed]
        shown = sure if confirmed or len(sure) > 1 else self._best[:_MOST_UNCONFIRMED]
        found = [*map(self._read, (*shown, *self._apart)), *map(self._try, self._rearranged)]
        found = [it for each in found for it in self._mended(each)] + confirmed
        if not any(it.is_confirmed for it in found) and not self._options.rows:
            ranges = map(self._try, summed_ranges(self.table, self._options))
            found += [it for it in ranges if it.is_confirmed]
        if not any(it.derivation for it in found):
            first = self.candidates[:_MOST_UNCONFIRMED]
            found += [it for e in first for it in self._mended(self._read(e))]
        return in_order(found)

    def refusal(self) -> Refusal:
        offered = self.offered()
        why = self._read((self._best or self.candidates)[0]).result
        if isinstance(why, Choice) and len(self._best) == 1:
            return Undecided(str(why), why.cases, offered, why.advice)
        if isinstance(why, Refusal) and not any(it.derivation for it in offered):
            return why
        if isinstance(why, Refusal) and len(self._best) == 1 and self._best[0].is_sure:
            confirmed = [it for it in offered if it.is_confirmed]
            return Undecided(str(why).rstrip("."), [], confirmed, "") if confirmed else why
        what = f"{self.table.name} can be read in several ways"
        if len(offered) == 1:
            what = f"nothing in {self.table.name} shows for sure which figures are its prices"
        return Undecided(what, [], offered, "Or name the columns with --column ROLE=LETTER.")

    @cached_property
    def _best(self) -> list[Candidate]:
        """Of the candidates that give any price, those with the most support."""
        for support in reversed(Support):
            if best := self._priced(it for it in self.candidates if it.columns.support is support):
                return best
            if any(it.is_sure and it.columns.unit_cost is not None for it in self.candidates):
                break  # an unpriced bill, whose other figures are no prices
        return []

    def _singled_out(self) -> Candidate | None:
        best = self._best
        if not best:
            return None
        if best[0].columns.support is Support.SHAPE:
            return self._confirmed([it for it in best if self._has_the_shape_of_money(it)])
        if _if_one_total(list(map(self._read, best))):
            return best[0]
        if not best[0].is_sure:
            return self._confirmed(best)
        # Rival prices are the user's to choose among, even if only one of them adds up. But the
        # sheet's sum may show what one price is to be multiplied by.
        prices = {it.columns.unit_cost for it in best}
        if len(best) > 1 and any(it.columns.total is not None for it in best):
            return None
        named = [it for it in self.candidates if it.columns.support > Support.SHAPE]
        return self._confirmed([it for it in named if {it.columns.price} == prices])

    def _confirmed(self, candidates: Sequence[Candidate]) -> Candidate | None:
        if any(self._read(it).result is None for it in candidates):
            return None
        confirmed = [it for it in candidates if self._read(it).is_confirmed]
        return confirmed[0] if _if_one_total(list(map(self._read, confirmed))) else None

    def _has_the_shape_of_money(self, candidate: Candidate) -> bool:
        derivation, columns = self._read(candidate).derivation, candidate.columns
        amounts = columns.by_role.get("total", columns.price)
        is_a_list = derivation is not None and derivation.taken > 1
        return is_a_list and candidate.block.has_the_shape_of_money(amounts)

    def _leaves_money_out(self, chosen: Candidate) -> bool:
        """Whether another list has another total, or no sum settles whether shipping counts."""
        reading = self._read(chosen)
        others = [it for it in self._apart if it.block is not chosen.block]
        if any(self._read(it).total != reading.total for it in others):
            return True
        return bool(self._rearranged and chosen.shipping_columns and not reading.is_confirmed)

    @cached_property
    def _apart(self) -> list[Candidate]:
        """Where lists of money stand side by side or apart, the best reading of each."""
        if len({it.part for it in self.candidates}) < 2:
            return []
        best: dict[int, Candidate] = {}
        priced = self._priced(it for it in self.candidates if not it.is_a_summary)
        for it in sorted(priced, key=lambda it: (not it.is_sure, not self._read(it).is_confirmed)):
            is_named = it.columns.support > Support.SHAPE and it.block.weight
            if is_named or (self._read(it).is_confirmed and self._has_the_shape_of_money(it)):
                best.setdefault(it.part, it)
        return [best[part] for part in sorted(best)] if len(best) > 1 else []

    @cached_property
    def _rearranged(self) -> list[Proposal]:
        """The proposals that leave income out, add shipping, or add up lists that stand apart."""
        if not self._options.rows and (costs := rows_of_costs(self.table)):
            flags = "--rows", f"{costs[0]}-{costs[-1]}"
            return [
                it.proposal.then(
                    propose(it.proposal.options, *flags, label="the costs", rows=costs)
                )
                for it in self._best[:_MOST_UNCONFIRMED]
                if not it.proposal.options.rows
            ]
        if self._options.names_a_price or self._options.added_columns:
            return []
        added = [(it, it.shipping_columns, "with shipping") for it in self._best[:4]]
        for first in self._apart[:1]:
            beside = [it for it in self._apart if it.block.table is not first.block.table]
            ends = [it.columns.total for it in beside if it.columns.total is not None]
            added += [(first, ends[: n + 1], "with what is beside it") for n in range(len(ends))]
        joint = [_adding(it, columns, label) for it, columns, label in added if columns]
        if len(self._apart) > 1 and len({it.columns.total for it in self._apart}) == 1:
            # Lists above each other, with their amounts in one column.
            top = min(it.block.headers[0].number for it in self._apart) + 1
            rows = range(top, max(it.block.last_row for it in self._apart) + 1)
            flags = "--rows", f"{rows[0]}-{rows[-1]}"
            joint.append(propose(self._options, *flags, label="all", rows=rows))
        return joint

    def _priced(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return [it for it in candidates if not isinstance(self._read(it).result, NothingPriced)]

    def _read(self, candidate: Candidate) -> Reading:
        """Read a candidate. The only sure one needs no flags, so it may differ by block."""
        is_alone = candidate.is_default and sum(it.is_sure for it in self.candidates) == 1
        proposal = candidate.proposal
        if is_alone:
            proposal = proposal._replace(options=self._options)
        return self._try(proposal, is_needed=candidate is self.candidates[0])

    def _try(self, proposal: Proposal, is_needed: bool = False) -> Reading:
        if proposal.flags not in self._tried:
            reading = self._trials.read(self.layouts.layouts, proposal, is_needed=is_needed)
            self._tried[proposal.flags] = reading
        return self._tried[proposal.flags]

    def _mended(self, reading: Reading) -> list[Reading]:
        """Follow a refusal's ways out, with the flags that are needed to get there."""
        if reading.proposal.flags and reading.proposal.options is self._options:
            default = next(it for it in self.candidates if it.is_default)
            if self._apart or self._rearranged:
                reading = self._trials.read(self.layouts.layouts, default.proposal)
            else:
                reading = reading._replace(proposal=propose(self._options))
        return self._trials.mended(self.layouts.layouts, reading)


def _adding(candidate: Candidate, columns: Sequence[int], label: str) -> Proposal:
    letters = tuple(map(column_letters, columns))
    flags = [part for it in letters for part in ("--add-column", it)]
    options = candidate.proposal.options
    return candidate.proposal.then(propose(options, *flags, label=label, added_columns=letters))


def _if_one_total(readings: Sequence[Reading]) -> Reading | None:
    totals = {it.total for it in readings}
    return readings[0] if len(totals) == 1 and None not in totals else None
