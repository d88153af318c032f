"""The ceiling: the most that may be saved on a cost line."""

from collections.abc import Iterable
from decimal import Decimal

from bundlegate.formats.costs import DEFAULT_SAVING_SHARE, Baseline, CostLine


def saving_share(line: CostLine, baseline: Baseline | None) -> Decimal:
    """The share of the line's cost that may be saved."""
    default = baseline.max_saving_share if baseline else DEFAULT_SAVING_SHARE
    return line.max_saving_share or default


def ceiling(lines: Iterable[CostLine], baseline: Baseline | None) -> Decimal:
    """The most that may be saved on these lines together, at their own prices."""
    return sum((saving_share(line, baseline) * line.total for line in lines), Decimal(0))
