"""How much of a calculation's result each cost line bears, so that none lends its ceiling."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from bundlegate.formats.bundle import BASELINE
from bundlegate.formats.costs import CostLine
from bundlegate.formats.record import to_cents
from bundlegate.runner.validator.calculation import Sum, is_assumed
from bundlegate.runner.validator.expression import Chain, Expression, evaluate
from bundlegate.runner.validator.scope import holders_of


class _Owner(NamedTuple):
    """The line that an input stands for. Of several in one product, the least bears it."""

    is_shared: bool
    is_from_prose: bool
    is_quantity: bool  # lamps × kWh × price saves on the line with the price, not on the lamps
    total: Decimal
    code: str


_Parts = dict[_Owner, Decimal]


def limits_of(
    lines: Mapping[str, CostLine], calculation: Sum, share: Decimal
) -> dict[str, Decimal]:
    """The lines that count for less than their ceiling, each with the amount that it counts for.
    There are none unless the result holds only by leaning on a line that bears little of it."""
    borne = dict.fromkeys(lines, Decimal(0))
    owners = _owners(lines, calculation)
    for owner, part in _parts(calculation.expression, owners, calculation.values).items():
        borne[owner.code] += part
    rest = calculation.result - sum(borne.values())
    # A line that takes over another's load, as electricity does from oil, bears a negative part.
    sizes = {code: abs(part) for code, part in borne.items()}
    ceilings = {code: share * line.total for code, line in lines.items()}
    if rest <= min(ceilings.values()) and all(sizes[code] <= ceilings[code] for code in lines):
        return {}
    # An honest measure may save most of a small line beside its main one.
    sizes[max(sizes, key=sizes.__getitem__)] *= 2
    if calculation.result <= sum(min(sizes[code], ceilings[code]) for code in lines):
        return {}
    return {code: to_cents(size) for code, size in sizes.items() if size < ceilings[code]}


def _owners(lines: Mapping[str, CostLine], calculation: Sum) -> dict[str, _Owner]:
    """By the input's name."""
    holders = holders_of(lines)
    owners = {}
    for given in calculation.inputs:
        if not is_assumed(given) and (codes := holders.get(given.value)):
            total, code = min((lines[code].total, code) for code in codes)
            is_quantity = given.value != lines[code].unit_cost
            is_from_prose = BASELINE not in given.source
            owners[given.name] = _Owner(len(codes) > 1, is_from_prose, is_quantity, total, code)
    return owners


def _parts(
    expression: Expression, owners: Mapping[str, _Owner], values: Mapping[str, Decimal]
) -> _Parts:
    if isinstance(expression, Decimal):
        return {}
    if isinstance(expression, str):
        return {owners[expression]: values[expression]} if expression in owners else {}
    if not expression.is_product:
        return _parts_of_sum(expression, owners, values)
    factors = [
        (parts, evaluate(factor, values))
        for sign, factor in expression.operands
        if sign == "*" and (parts := _parts(factor, owners, values))
    ]
    whole = evaluate(expression, values)
    if not (factors and whole):
        return {}
    parts, value = min(factors, key=lambda factor: min(factor[0]))
    return {owner: part * whole / value for owner, part in parts.items()}


def _parts_of_sum(
    chain: Chain, owners: Mapping[str, _Owner], values: Mapping[str, Decimal]
) -> _Parts:
    parts: _Parts = defaultdict(Decimal)
    last = None
    for sign, term in chain.operands:
        own = _parts(term, owners, values)
        for last, part in own.items():
            parts[last] += part if sign == "+" else -part
        if last and not own and sign == "-":  # in `old - new`, the line bears the difference
            parts[last] -= evaluate(term, values)
    return parts
