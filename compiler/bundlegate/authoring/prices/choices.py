"""A refusal that has ways out, and the options that each of them adds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.base.errors import Refusal


class Proposal(NamedTuple):
    flags: Sequence[str]  # what to add to the command line
    options: SheetOptions  # the options once they are added
    label: str = ""

    def then(self, other: "Proposal") -> "Proposal":
        label = "; ".join(filter(None, (self.label, other.label)))
        return Proposal((*self.flags, *other.flags), other.options, label)


class Choice(Refusal):
    """The user has to choose among proposals."""

    def __init__(
        self, what: str, cases: Sequence[str], proposals: Sequence[Proposal], advice: str = ""
    ) -> None:
        super().__init__(what)
        self.cases, self.proposals, self.advice = cases, proposals, advice


class NothingPriced(Refusal):
    """These options give no cost line, so they are not worth proposing."""


def propose(options: SheetOptions, *flags: str, label: str = "", **changes: Any) -> Proposal:
    return Proposal(flags, options._replace(**changes), label)


def propose_skipping(options: SheetOptions, rows: Sequence[int], label: str) -> Proposal:
    numbers = sorted(set(rows))
    skipped = frozenset((*options.skipped_rows, *numbers))
    listed = ",".join(map(str, numbers))
    return propose(options, "--skip-rows", listed, label=label, skipped_rows=skipped)


def propose_rows(options: SheetOptions, first: int, last: int, label: str) -> Proposal:
    return propose(options, "--rows", f"{first}-{last}", label=label, rows=range(first, last + 1))
