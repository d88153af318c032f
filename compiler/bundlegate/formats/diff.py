"""What changed between two versions, as a run would notice it."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from bundlegate.base.phrases import pluralise
from bundlegate.formats.findings import Finding

# In the order they are shown.
ChangeKind = Literal[
    "rule-lowered",
    "settings",
    "verdict",
    "ledger",
    "saving-share",
    "band",
    "cost-line",
    "unit",
    "saving",
    "figure",
    "outcome",
    "grade",
    "bundle",
    "cost-total",
    "candidate",
    "mandate",
    "answer-key",
    "reference",
    "context-left",
    "context-entered",
    "trust",
    "context-edited",
    "context-order",
    "context-size",
    "file",
]


class Change(NamedTuple):
    """One difference between two versions of a bundle, a context set or the settings."""

    kind: ChangeKind
    item: str  # a path, a cost code, an approach id or a settings key
    message: str
    before: str | None = None
    after: str | None = None
    # Set where a change could approve itself: it raises a ceiling or a claim, or loosens a check.
    needs_review: bool = False
    subject: str = ""  # the bundle, context set or settings file


class Diff(NamedTuple):
    old: str
    new: str
    compared: int  # bundles and context sets
    changes: tuple[Change, ...]  # those that need review come first
    new_findings: tuple[Finding, ...]
    fixed_findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()  # what could not be compared

    @property
    def for_review(self) -> list[Change]:
        return [change for change in self.changes if change.needs_review]

    @property
    def summary(self) -> str:
        changes = pluralise(len(self.changes), "change")
        if self.for_review:
            changes += f" ({len(self.for_review)} to review first)"
        return (
            f"From {self.old} to {self.new}: {changes},"
            f" {pluralise(len(self.new_findings), 'new finding')}"
            f" and {len(self.fixed_findings)} fixed,"
            f" in {pluralise(self.compared, 'bundle or set', 'bundles and sets')} compared"
        )

    def rows(self, *, needs_review: bool, most: int) -> Iterator[tuple[str, str]]:
        """Yield each subject and message, with at most `most` in a row of one kind."""
        chosen = (change for change in self.changes if change.needs_review == needs_review)
        for (subject, kind), run in groupby(chosen, lambda change: (change.subject, change.kind)):
            messages = [change.message for change in run]
            yield from ((subject, message) for message in messages[:most])
            if len(messages) > most:
                yield (
                    subject,
                    f"… and {len(messages) - most} more of {len(messages)} {kind} changes",
                )
