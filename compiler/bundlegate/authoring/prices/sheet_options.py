"""The options for reading a price sheet, and the wording that its refusals share."""

import re
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from typing import Literal, NamedTuple

from bundlegate.base.errors import Refusal

Role = Literal[
    "code", "quantity", "unit_cost", "description", "unit", "total", "currency", "section"
]
FIGURES: tuple[Role, ...] = ("quantity", "unit_cost", "total")
MOST_ROWS_NAMED = 10
EVERY = "*"  # all sheets, or all alternates


class Condition(NamedTuple):
    """A test of one column, as `--where` gives it."""

    column: str
    value: str
    is_wanted: bool  # False for COLUMN!=VALUE

    def __str__(self) -> str:
        return f"{self.column}{'=' if self.is_wanted else '!='}{self.value}"


class SheetOptions(NamedTuple):
    sheets: Sequence[str] = ()
    columns: Mapping[Role, str] = {}
    where: Sequence[Condition] = ()
    merge_duplicates: bool = False
    decimal_mark: str | None = None
    price_scale: Decimal | None = None
    currency: str | None = None
    ignore_totals: bool = False
    hidden_rows: Literal["read", "skip"] | None = None
    alternates: Sequence[str] = ()
    rows: range | None = None
    use_totals: bool = False
    usual_currency: str | None = None  # an earlier baseline's, for a sheet that names none
    skipped_rows: Set[int] = frozenset()
    added_columns: Sequence[str] = ()  # further columns of amounts, such as shipping

    @property
    def names_a_price(self) -> bool:
        return "unit_cost" in self.columns or "total" in self.columns

    @property
    def columns_by_letter(self) -> dict[Role, int]:
        return {
            role: number
            for role, name in self.columns.items()
            if (number := column_number(name)) is not None
        }


def column_number(letters: str) -> int | None:
    """The column that one or two capitals name, counted from 0."""
    if not re.fullmatch("[A-Z]|[A-F][A-Z]", letters):
        return None
    return sum(26**place * (ord(it) - 64) for place, it in enumerate(reversed(letters))) - 1


def refusal(what: str, cases: Sequence[str], way_out: str) -> Refusal:
    """A refusal that says what is wrong, lists the first cases and ends with the way out."""
    lines = [what + (":" if cases else "."), *(f"  {case}" for case in cases[:MOST_ROWS_NAMED])]
    if len(cases) > MOST_ROWS_NAMED:
        lines.append(f"  and {len(cases) - MOST_ROWS_NAMED} more")
    return Refusal("\n".join([*lines, way_out]))


def quoted(cell: str) -> str:
    words = " ".join(cell.split())
    return f"'{words[:57]}…'" if len(words) > 60 else f"'{words}'"
