"""A cost baseline that was derived from tables, with what became of every row."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from bundlegate.formats.costs import Baseline

Reason = Literal[
    "empty",
    "header",
    "outside the table",
    "figures outside the table",
    "filtered out",
    "outside --rows",
    "in --skip-rows",
    "with nothing to filter by",
    "hidden",
    "alternate",
    "heading or note",
    "sum",
    "tax",
    "unpriced",
    "no quantity",
    "amount without a code",
]


class SkippedRow(NamedTuple):
    table: str
    row: int
    reason: Reason
    text: str


class TableRead(NamedTuple):
    name: str
    header_row: int
    columns: Mapping[str, str]  # each role, with the name of its column


class Repeat(NamedTuple):
    """A code whose rows were added up."""

    code: str
    source: str
    at_one_price: bool


class Reconciliation(NamedTuple):
    row_totals: int  # how many rows state their own total
    row_totals_agreeing: int
    sums: int  # how many sum rows could be compared with the rows around them
    sums_agreeing: int
    largest_sum: Decimal | None
    differences: Sequence[str]


class Derivation(NamedTuple):
    baseline: Baseline
    tables: Sequence[TableRead]
    rows: int
    taken: int
    skipped: Sequence[SkippedRow]
    repeats: Sequence[Repeat]
    reconciliation: Reconciliation
    notes: Sequence[str]


class BaselineChanges(NamedTuple):
    """What becomes of an earlier baseline's content when a sheet replaces it."""

    kept: Sequence[str] = ()  # the codes of lines that were added by hand
    removed: Sequence[str] = ()
    overwritten: Sequence[str] = ()


class MandateChanges(NamedTuple):
    """What new cost lines did to one mandate's measures, in sentences."""

    path: Path
    changed: Sequence[str]  # each number that followed its line
    unchanged: Sequence[str]  # each measure on a changed line that has no such number


class WrittenBaseline(NamedTuple):
    path: Path
    derivation: Derivation
    baseline: Baseline  # as stored, with the lines that were added by hand
    is_changed: bool
    changes: BaselineChanges = BaselineChanges()
    repriced_candidate: Path | None = None
    mandates: Sequence[MandateChanges] = ()
