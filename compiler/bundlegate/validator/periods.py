"""The rules for calendar time, which sources are loose about."""

from fractions import Fraction
from math import prod
from typing import NamedTuple

from bundlegate.validator.units import COUNT, IN_A_YEAR, YEAR, Unit


class Settled(NamedTuple):
    factor: Fraction
    per: Unit  # what the amount is per, such as a month; COUNT if nothing
    is_mixed: bool  # two rates were multiplied, and the result may be for either period


def settle(period: Unit) -> Settled:
    """What a product is per. Days, weeks and months that are left multiplying are mere counts."""
    calendar = period.only(IN_A_YEAR)
    others = period.without(IN_A_YEAR).below
    net = sum(power for _, power in calendar.powers)
    if net > 0 or not calendar:
        return Settled(Fraction(1), others, False)
    if net == -1 and not calendar.above:
        return Settled(Fraction(1), calendar.below * others, False)
    once = Unit.of(**{name: max(power, -1) for name, power in calendar.powers})
    is_mixed = net < -1 and bool(calendar.without(["year"]))
    return Settled(in_years(once), (YEAR if net else COUNT) * others, is_mixed)


def in_years(period: Unit) -> Fraction:
    """The size of months and quarters: a twelfth for a month, and 12 for `per month`."""
    sizes = (Fraction(IN_A_YEAR.get(name, 1)) ** -power for name, power in period.powers)
    return prod(sizes, start=Fraction(1))


def in_common(one: Unit, other: Unit) -> Unit | None:
    """The period in which two can be added. One that is missing takes that of the other."""
    if one == other or not one or not other:
        return one or other
    if one.without(IN_A_YEAR) != other.without(IN_A_YEAR):
        return None
    return one.without(IN_A_YEAR) * YEAR
