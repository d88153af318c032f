"""Where a sheet can be read in several ways, tries each and shows the total that it gives."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from bundlegate.authoring.prices.sheet_options import SheetOptions, refusal
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import pluralise
from bundlegate.base.record import to_cents
from bundlegate.formats.derivation import Derivation

_ROWS_READ_IN_TRIALS = 600_000
_FEWEST_TRIALS, _MOST_TRIALS = 3, 120
_MOST_SHOWN = 14


class Proposal(NamedTuple):
    flags: Sequence[str]  # what to add to the command line
    options: SheetOptions  # the options once they are added
    label: str = ""


class Outcome(NamedTuple):
    proposal: Proposal
    derivation: Derivation | None = None
    why_not: str = ""  # empty too if it was not tried

    @property
    def is_confirmed(self) -> bool:
        """Whether the sheet's own sum is the total that this reading gives."""
        if not self.derivation:
            return False
        stated, total = self.derivation.reconciliation.largest_sum, self.derivation.baseline.total
        return bool(stated) and abs((stated or 0) - total) <= total / 10_000


Decide = Callable[[Sequence[Outcome]], Derivation | None]


class Choice(Refusal):
    """The user has to choose among proposals, unless `decide` finds that the sheet itself does."""

    def __init__(
        self,
        what: str,
        cases: Sequence[str],
        proposals: Sequence[Proposal],
        advice: str = "",
        decide: Decide | None = None,
    ) -> None:
        super().__init__(what)
        self.cases, self.proposals, self.advice, self.decide = cases, proposals, advice, decide


class NothingPriced(Refusal):
    """These options give no cost line, so they are not worth proposing."""


def propose(options: SheetOptions, *flags: str, label: str = "", **changes: Any) -> Proposal:
    return Proposal(flags, options._replace(**changes), label)


def decide_by_the_sums(outcomes: Sequence[Outcome]) -> Derivation | None:
    """The reading that the sheet's own sum confirms, or the one total that all readings give."""
    if not all(it.derivation or it.why_not for it in outcomes):
        return None
    chosen = [it for it in outcomes if it.is_confirmed] or outcomes
    totals = {it.derivation and to_cents(it.derivation.baseline.total) for it in chosen}
    return chosen[0].derivation if len(totals) == 1 else None


def decide_if_confirmed(outcomes: Sequence[Outcome]) -> Derivation | None:
    return decide_by_the_sums(outcomes) if any(it.is_confirmed for it in outcomes) else None


class Trials:
    """Reads a sheet, and tries the proposals of each choice that comes up, within a budget."""

    def __init__(self, read: Callable[[SheetOptions], Derivation], rows: int) -> None:
        self._read = read
        self._left = min(max(_ROWS_READ_IN_TRIALS // (rows + 1), _FEWEST_TRIALS), _MOST_TRIALS)

    def derive(self, options: SheetOptions) -> Derivation:
        try:
            return self._read(options)
        except Choice as choice:
            decided, outcomes = self._settle(choice)
            if decided:
                return decided
            raise refusal(str(choice), choice.cases, _ways_out(choice, outcomes)) from None

    def _settle(self, choice: Choice) -> tuple[Derivation | None, list[Outcome]]:
        """Try each proposal before the choices that follow from any, so that all get a turn."""
        results = [(it, self._try(it.options)) for it in choice.proposals]
        results = [it for it in results if not isinstance(it[1], NothingPriced)]
        direct, shown, share = [], [], max(_MOST_SHOWN // max(len(results), 1), 2)
        for proposal, result in results:
            following: list[Outcome] = []
            if isinstance(result, Choice):
                decided, following = self._settle(result)
                result = decided or result
            if isinstance(result, Derivation):
                outcome, following = Outcome(proposal, result), []
            else:
                outcome = Outcome(proposal, why_not=str(result or "").split("\n")[0].rstrip(":"))
            direct.append(outcome)
            shown += list(_chained(proposal, following))[:share] or [outcome]
        if choice.decide is decide_by_the_sums and any(it.is_confirmed for it in shown):
            shown = [it for it in shown if it.is_confirmed]
        return choice.decide(direct) if choice.decide else None, shown

    def _try(self, options: SheetOptions) -> Derivation | Refusal | None:
        if not self._left:
            return None
        self._left -= 1
        try:
            return self._read(options)
        except Refusal as why:
            return why.with_traceback(None)  # which would keep every row in memory


def _chained(first: Proposal, following: Sequence[Outcome]) -> Iterator[Outcome]:
    for then, derivation, _ in (it for it in following if it.derivation):
        label = "; ".join(filter(None, (first.label, then.label)))
        yield Outcome(Proposal((*first.flags, *then.flags), then.options, label), derivation)


def _ways_out(choice: Choice, outcomes: Sequence[Outcome]) -> str:
    lines = ["Add one of these:"] if outcomes else ["None of them holds prices."]
    for outcome in outcomes[:_MOST_SHOWN]:
        proposal, derivation, why_not = outcome
        result = f"is refused too: {why_not}" if why_not else "was not tried"
        if derivation:
            baseline = derivation.baseline
            count = pluralise(len(baseline.items), "line")
            result = f"gives {to_cents(baseline.total)} in {count}"
            result += ", as the sheet's sum does" * outcome.is_confirmed
        label = f"  ({proposal.label})" if proposal.label else ""
        lines.append(f"  {' '.join(map(shlex.quote, proposal.flags))}  {result}{label}")
    if len(outcomes) > _MOST_SHOWN:
        lines.append(f"  and {len(outcomes) - _MOST_SHOWN} more of the same kind")
    return "\n".join([*lines, choice.advice]).rstrip()
