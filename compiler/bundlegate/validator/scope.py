"""Which of a proposal's cost lines it may touch, and which count towards its ceiling."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from decimal import Decimal

from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import CostLine
from bundlegate.formats.dimension import Dimension
from bundlegate.validator.calculation import TOLERANCE, ParsedCalculation
from bundlegate.validator.context import Rejection

PADDING_SHARE = Decimal("0.1")  # of the result


def check_scope(
    lines: Mapping[str, CostLine], approach_codes: Collection[str], dimension: Dimension | None
) -> None:
    allowed = set(approach_codes)
    for code, line in lines.items():
        if allowed and code not in allowed:
            codes = join_names(approach_codes)
            raise Rejection("outside-approach", code=code, codes=codes)
        if dimension and not dimension.covers(code, line):
            raise Rejection("off-dimension", code=code, dimension=dimension.dimension)


def used_lines(
    lines: Mapping[str, CostLine], calculation: ParsedCalculation | None
) -> dict[str, CostLine]:
    if len(lines) == 1:
        return dict(lines)
    used = _used_codes(lines, calculation) if calculation else set()
    if not used:
        raise Rejection("no-line-counts")
    return {code: line for code, line in lines.items() if code in used}


def padding_parts(
    lines: Mapping[str, CostLine], calculation: ParsedCalculation
) -> dict[str, Decimal]:
    """The lines that give next to none of the result, and lose next to none of their cost by it.
    Each comes with its part of the result."""
    changes = defaultdict(list)
    for value, codes in _holders(lines, calculation).items():
        _, smallest = min((lines[code].total, code) for code in codes)
        changes[smallest].append(calculation.part_of(value))
    parts = {code: max(each, key=abs) for code, each in changes.items()}
    return {
        code: part
        for code, part in parts.items()
        if abs(part) < calculation.result * PADDING_SHARE
        and abs(part) < lines[code].total * TOLERANCE
    }


def _holders(
    lines: Mapping[str, CostLine], calculation: ParsedCalculation
) -> dict[Decimal, set[str]]:
    """Each quantity or unit cost that the calculation uses, with the lines that have it."""
    values = calculation.values_used()
    holders = defaultdict(set)
    for code, line in lines.items():
        # A lump sum's quantity is 1, and a calculation that multiplies by 1 says nothing of it.
        for value in values & ({line.quantity} - {1} | {line.unit_cost}):
            holders[value].add(code)
    return holders


def _used_codes(lines: Mapping[str, CostLine], calculation: ParsedCalculation) -> set[str]:
    """A value speaks for one line only: two lines at 1.00 do not both count for one price."""
    holders = _holders(lines, calculation)
    candidates = []
    for value, codes in holders.items():
        total, code = min((lines[code].total, code) for code in codes)
        candidates.append((len(codes), value != lines[code].quantity, total, code, value))
    used: set[str] = set()
    for _, is_price, _, code, value in sorted(candidates):  # the surest first, then the smallest
        if holders[value] & used:
            continue
        # A price that only multiplies another line's price is no saving on its own line.
        prices = {lines[other].unit_cost for other in used}
        if not is_price or calculation.moves_with(value, without=prices):
            used.add(code)
    return used
