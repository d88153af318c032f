"""Joins a header of two rows into one, with names such as `Pris (NOK) › Enhetspris`."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, zip_longest

from bundlegate.authoring.prices.currencies import CURRENCY
from bundlegate.authoring.prices.header import ABOVE, roles_in
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.tables.table import Row, Table

_AROUND_DIGITS = rf"[\s.,'’()+−–-]|{CURRENCY}"
# A year is the one figure that may name a column.
_FIGURE = re.compile(
    rf"(?!(?:19|20)\d\d$)(?:{_AROUND_DIGITS})*+\d(?:\d+|{_AROUND_DIGITS})*+", re.IGNORECASE
)
_DIGIT = re.compile(r"\d")


def with_headers_joined(table: Table, options: SheetOptions) -> Table:
    """Give both rows of each such header the joined names."""

    @cache
    def has_digits(column: int) -> bool:
        return any(_DIGIT.search(row.cell(column)) for row in table.rows)

    names_only = {r: it for r, it in options.columns.items() if r not in options.columns_by_letter}
    options = options._replace(columns=names_only)
    rows = list(table.rows)
    for at, (upper, lower) in enumerate(pairwise(table.rows)):
        if rows[at] is not upper or not (names := joined_header(upper.cells, lower.cells, options)):
            continue
        # A header that is whole in one row needs the other only if it divides a number in two.
        is_needed = not _is_header(upper.cells, options) or any(
            map(has_digits, _second_parts(upper.cells, lower.cells, options))
        )
        if is_needed:
            rows[at : at + 2] = Row(upper.number, names), Row(lower.number, names)
    return table._replace(rows=rows)


def joined_header(upper: Sequence[str], lower: Sequence[str], options: SheetOptions) -> list[str]:
    """Join the names in two rows, if the lower one may be the rest of a header."""
    if any(map(_FIGURE.fullmatch, lower)) or not (any(upper) and any(lower)):
        return []
    names, top, left = [], "", ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        # A merged cell has its text in its first column, and stands over those that follow.
        if above or not (below and left):
            top = above
        names.append(ABOVE.join(filter(None, (top, below))))
        left = below
    if not _is_header(names, options):
        return []
    if _is_header(lower, options):  # which may lack only the code's name
        gains_a_code = "code" in roles_in(names, options).keys() - roles_in(lower, options)
        return names if gains_a_code and not _is_header(upper, options) else []
    return names if not _is_header(upper, options) or _second_parts(upper, lower, options) else []


def _second_parts(upper: Sequence[str], lower: Sequence[str], options: SheetOptions) -> list[int]:
    """Find the columns that split a figure, as `Arbeid` beside `Materiell` under `Enhetspris`."""
    roles, above, below = roles_in(upper, options), Row(0, upper).cell, Row(0, lower).cell
    if below(roles.get("code", [-1])[0]):
        return []
    firsts = (*roles["quantity"], *roles["unit_cost"])
    return [n + 1 for n in firsts if below(n) and below(n + 1) and not above(n + 1)]


def _is_header(cells: Sequence[str], options: SheetOptions) -> bool:
    return roles_in(cells, options).keys() >= {"quantity", "unit_cost"}
