"""One thing that a number in an expression may stand for."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from bundlegate.base.phrases import format_number
from bundlegate.formats.proposal import LineFigure, Place
from bundlegate.formats.reasons import Reason
from bundlegate.validator.units import STEPS, UNKNOWN, Unit

# `whole` is the 1 in `1 - share`, and `plain` a figure given as 0.06 where its source has 6 %.
Origin = Literal["conversion", "whole", "line", "figure", "plain", "assumption"]
# Of the readings whose units fit, the one with the lowest cost in all is taken.
_COSTS: dict[Origin, int] = {
    "conversion": 0,
    "whole": 0,
    "line": 1,
    "figure": 2,
    "plain": 3,
    "assumption": 30,
}
DOUBT_COST = 10
_UNKNOWN_UNIT_COST = 200
_MOST_IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 53, "day": 366}


class Meaning(NamedTuple):
    value: Decimal
    unit: Unit
    origin: Origin
    places: tuple[Place, ...] = ()
    doubts: tuple[Reason, ...] = ()
    equals: tuple[tuple[str, LineFigure], ...] = ()  # the cost lines' figures that it is
    range: tuple[Decimal, Decimal] | None = None
    is_difference: bool = False  # its source calls it a discount or a reduction
    is_seasonal: bool = False  # an amount per month, which its source gives for some months only
    is_guess: bool = False  # the unit is one that an assumption might have

    @property
    def cost(self) -> int:
        unknown = _UNKNOWN_UNIT_COST * (self.unit.dimension == UNKNOWN)
        return _COSTS[self.origin] + DOUBT_COST * len(self.doubts) + self.is_guess + unknown

    @property
    def size(self) -> Fraction:
        """The value in the smallest terms of its dimension, so that 44 W equals 0.044 kW."""
        return Fraction(self.value) * self.unit.scale

    @property
    def is_share(self) -> bool:
        """Whether it is a percentage, written as one or as a plain value such as 0.06."""
        return self.unit.is_share or (self.origin == "plain" and not self.unit.dimension)

    @property
    def is_ratio(self) -> bool:
        """Whether it only scales what it multiplies."""
        return self.is_share or self.origin in ("conversion", "whole")

    @property
    def is_two_way_conversion(self) -> bool:
        """Whether it both multiplies and divides, as 10 does for MWh at a price in øre/kWh."""
        steps = self.unit.only(STEPS)
        return self.origin == "conversion" and bool(steps.above and steps.below)

    @property
    def outlasts_a_year(self) -> bool:
        """Whether it is a factor in years, or in more months, weeks or days than a year has."""
        unit = self.unit
        if self.origin == "conversion" or self.equals or unit.dimension or unit.period.below:
            return False
        return any(unit[name] > 0 and self.value > most for name, most in _MOST_IN_A_YEAR.items())

    def doubted(self, doubt: Reason) -> "Meaning":
        return self._replace(doubts=(*self.doubts, doubt))

    def __str__(self) -> str:
        return f"{format_number(self.value)} {self.unit.name}".strip()


def merged(meanings: Iterable[Meaning]) -> list[Meaning]:
    """Equal values in the same unit are one quantity, which keeps every place. Cheapest first."""
    groups: dict[tuple[Decimal, Unit, bool], list[Meaning]] = {}
    for meaning in sorted(meanings, key=lambda each: each.cost):
        is_figure = bool(meaning.places)
        groups.setdefault((meaning.value, meaning.unit, is_figure), []).append(meaning)
    return [
        together(first, [each for each in rest if len(each.doubts) <= len(first.doubts)])
        for first, *rest in groups.values()
    ]


def together(first: Meaning, others: Iterable[Meaning]) -> Meaning:
    alike = [first, *others]
    return first._replace(
        places=tuple(dict.fromkeys(place for each in alike for place in each.places)),
        equals=tuple(dict.fromkeys(figure for each in alike for figure in each.equals)),
        range=next((each.range for each in alike if each.range), None),
        is_difference=any(each.is_difference for each in alike),
        is_seasonal=any(each.is_seasonal for each in alike),
    )
