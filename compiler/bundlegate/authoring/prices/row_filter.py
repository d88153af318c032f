"""Applies `--where` to a table's rows, from top to bottom."""

import re
from collections.abc import Sequence

from bundlegate.authoring.prices.entry import Cells
from bundlegate.authoring.prices.header import Header, folded
from bundlegate.authoring.prices.request import Condition
from bundlegate.authoring.tables.table import STRUCK, Row
from bundlegate.formats.derivation import Reason


class RowFilter:
    def __init__(self, conditions: Sequence[Condition]) -> None:
        self._conditions = conditions
        self._columns: list[int] = []
        self._post: Row | None = None  # whose figures are still to come

    def follow(self, header: Header) -> None:
        self._columns = [header.column(condition.column) for condition in self._conditions]

    def why_not(self, header: Header, row: Row, cells: Cells) -> Reason | None:
        """A post of several rows is kept or left out whole."""
        post = None if cells.code else self._post
        if any(map(str.isdigit, cells.code)):
            self._post = row
        if cells.quantity or cells.unit_cost:
            self._post = None
        for condition, column in zip(self._conditions, self._columns, strict=True):
            cell = row.cell(column) or header.table.merged.get((row.number, column), "")
            cell = (cell or (post.cell(column) if post else "")).replace(STRUCK, "")
            if column != header.columns["code"] and condition.value.isdigit():
                cell = re.sub(r"[.,]00?$", "", cell)  # an export writes the year 2026 as 2026.0
            if (folded(cell) == folded(condition.value)) != condition.is_wanted:
                is_doubtful = not cell and condition.is_wanted and cells.code and cells.unit_cost
                return "with nothing to filter by" if is_doubtful else "filtered out"
        return None
