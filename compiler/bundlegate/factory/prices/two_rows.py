"""A header that spans two rows is read as one, with names such as `Pris (NOK) › Enhetspris`."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from bundlegate.factory.prices.amounts import spell
from bundlegate.factory.prices.header import ABOVE, REQUIRED, roles_in
from bundlegate.factory.prices.request import Request
from bundlegate.factory.tables.table import Row, Table

_YEAR = re.compile(r"(?:19|20)\d\d")  # the one figure that may name a column


def with_headers_joined(table: Table, request: Request) -> Table:
    """Both rows of such a header get the joined names."""
    rows = list(table.rows)
    for at, (upper, lower) in enumerate(pairwise(table.rows)):
        if rows[at] is upper and (names := joined_header(upper.cells, lower.cells, request)):
            rows[at : at + 2] = Row(upper.number, names), Row(lower.number, names)
    return table._replace(rows=rows)


def joined_header(upper: Sequence[str], lower: Sequence[str], request: Request) -> list[str]:
    """Empty unless the two rows name the columns better than either does alone."""
    has_figures = any(spell(cell) and not _YEAR.fullmatch(cell) for cell in lower)
    if has_figures or not (any(upper) and any(lower)):
        return []
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    names, top, divided = [], "", set()
    for column, (above, below) in enumerate(pairs):
        # A merged cell has its text in its first column, and stands over those that follow.
        if not above and below and top and pairs[column - 1][1]:
            divided.add(column - 1)
        else:
            top = above
        names.append(ABOVE.join(filter(None, (top, below))))
    if not _is_header(names, request) or _is_header(lower, request):
        return []
    if not _is_header(upper, request):
        return names
    # `Enhetspris` over `Materiell` and `Arbeid`: the first of them is not the whole price.
    roles = roles_in(upper, request)
    has_code = pairs[roles["code"][0]][1]
    return names if divided & {*roles["quantity"], *roles["unit_cost"]} and not has_code else []


def _is_header(cells: Sequence[str], request: Request) -> bool:
    return roles_in(cells, request).keys() >= set(REQUIRED)
