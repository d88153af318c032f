"""Which numbers in an expression may be conversions, and whether the units call for them."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import product

from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import MONTH, QUARTER, STEPS, YEAR, Unit

_OF_PERIODS = {12: MONTH / YEAR, 4: QUARTER / YEAR, 3: MONTH / QUARTER}
_UNDONE = (*STEPS, "month", "quarter")
_MOST_STEPS = 3


def conversions(value: Decimal, units: Iterable[Unit]) -> list[Meaning]:
    """What `value` may convert among these units. Its unit cancels it: 12 months a year is 1."""
    names = frozenset(name for unit in units for name, _ in unit.powers)
    found = list(_of_scale(names.intersection(STEPS)).get(Fraction(value), ()))
    if value in _OF_PERIODS and names & {"month", "quarter"}:
        found.append(_OF_PERIODS[int(value)].named(""))
    return [Meaning(value, unit, "conversion") for unit in found]


def is_called_for(written: Unit, needed: Unit) -> bool:
    """Whether the written conversions undo steps that the figures' units have, and no more."""
    return all(
        power * needed[name] < 0 and abs(power) <= abs(needed[name])
        for name, power in written.only(_UNDONE).powers
    )


def cancel_out(one: Unit, other: Unit) -> bool:
    """In `1000 * watts / 1000`, the first number is a count and no conversion."""
    return any(power * other[name] < 0 for name, power in one.only((*STEPS, "month")).powers)


def looks_like_conversion(value: Decimal, divides: bool) -> bool:
    is_power_of_ten = value == Decimal(10) ** value.adjusted()
    return is_power_of_ten and (value >= 100 if divides else value <= Decimal("0.01"))


@cache
def _of_scale(steps: frozenset[str]) -> dict[Fraction, list[Unit]]:
    by_value: dict[Fraction, list[Unit]] = {}
    for powers in product(range(-_MOST_STEPS, _MOST_STEPS + 1), repeat=len(steps)):
        unit = Unit.of(**dict(zip(sorted(steps), powers, strict=True)))
        if unit.scale != 1 and sum(map(abs, powers)) <= _MOST_STEPS:
            by_value.setdefault(1 / unit.scale, []).append(unit)
    return by_value
