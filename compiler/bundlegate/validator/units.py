"""Units as products of named powers, such as kilo¹ · W¹ · h¹ · year⁻¹ for kWh a year.

A name is a step of scale, a calendar period or a dimension. Steps are kept apart, and not
multiplied into one factor, so that a written `/ 1000` can be matched to the step that it undoes.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from math import prod

STEPS = {"kilo": 1000, "ten": 10, "sixty": 60, "thousand": 1000, "hundred": 100}
# The steps that belong to a number and not to what it measures: `%`, `øre`, `million`.
PLAIN_STEPS = ("thousand", "hundred")
IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12}
# A span is any other stretch of time, as in `over five years`.
PERIODS = (*IN_A_YEAR, "week", "day", "span")

Powers = frozenset[tuple[str, int]]


@lru_cache(maxsize=4096)
def _product(one: Powers, other: Powers) -> Powers:
    powers = Counter(dict(one))
    powers.update(dict(other))
    return frozenset(item for item in powers.items() if item[1])


@lru_cache(maxsize=4096)
def _scale(powers: Powers) -> Fraction:
    steps = (Fraction(STEPS[name]) ** power for name, power in powers if name in STEPS)
    return prod(steps, start=Fraction(1))


@dataclass(frozen=True)
class Unit:
    powers: Powers = frozenset()
    name: str = field(default="", compare=False)

    @staticmethod
    def of(name: str = "", /, **powers: int) -> "Unit":
        return Unit(frozenset(item for item in powers.items() if item[1]), name)

    def __getitem__(self, name: str) -> int:
        return dict(self.powers).get(name, 0)

    def __bool__(self) -> bool:
        return bool(self.powers)

    def __mul__(self, other: "Unit") -> "Unit":
        return Unit(_product(self.powers, other.powers), f"{self.name} {other.name}".strip())

    def __pow__(self, exponent: int) -> "Unit":
        return Unit(frozenset((name, power * exponent) for name, power in self.powers if exponent))

    def __truediv__(self, other: "Unit") -> "Unit":
        per = f"{self.name}/{other.name}" if self.name else f"per {other.name}"
        return (self * other**-1).named(per if other.name else self.name)

    def named(self, name: str) -> "Unit":
        return Unit(self.powers, name)

    def only(self, names: Collection[str]) -> "Unit":
        return _part(self.powers, tuple(names), is_kept=True)

    def without(self, names: Collection[str]) -> "Unit":
        return _part(self.powers, tuple(names), is_kept=False)

    @cached_property
    def above(self) -> "Unit":
        """What stands above the fraction line."""
        return Unit(frozenset(item for item in self.powers if item[1] > 0))

    @cached_property
    def below(self) -> "Unit":
        """What stands below the fraction line, with positive powers."""
        return (self**-1).above

    @cached_property
    def dimension(self) -> "Unit":
        """What is measured, whatever its scale and period. Counts and shares have none."""
        return self.without((*STEPS, *PERIODS))

    @cached_property
    def period(self) -> "Unit":
        return self.only(PERIODS)

    @cached_property
    def scale(self) -> Fraction:
        return _scale(self.powers)

    @cached_property
    def currencies(self) -> list[str]:
        return sorted(name for name, _ in self.powers if len(name) == 3 and name.isupper())

    @cached_property
    def is_share(self) -> bool:
        return not self.dimension and self.scale < 1

    @cached_property
    def plain(self) -> "Unit":
        """The unit of the plain value: none for 6 % as 0.06, and NOK for 135 øre as 1.35."""
        above, slash, below = self.name.partition("/")
        if currencies := self.above.currencies:
            above = currencies[0]
        elif self.only(PLAIN_STEPS):
            above = above.partition(" ")[2]
        return self.without(PLAIN_STEPS).named(above + slash + below)

    def spelled_out(self) -> str:
        """The powers as text, for a unit that was worked out and so has no name."""

        def product(unit: Unit) -> str:
            parts = [name + (f"^{n}" if n > 1 else "") for name, n in sorted(unit.powers)]
            return "·".join(parts).replace("W·h", "Wh")

        unit = self.without(STEPS)
        above, below = product(unit.above), product(unit.below)
        return f"{above or 1}/{below}" if below else above or "a plain number"


@lru_cache(maxsize=4096)  # so that a unit which comes again has its properties worked out already
def _part(powers: Powers, names: tuple[str, ...], is_kept: bool) -> Unit:
    return Unit(frozenset(item for item in powers if (item[0] in names) == is_kept))


COUNT = Unit()
HOUR = Unit.of("h", h=1)
PERCENT = Unit.of("%", hundred=-1)
YEAR, QUARTER, MONTH, WEEK, DAY = (Unit.of(name, **{name: 1}) for name in PERIODS[:-1])
SPAN = Unit.of("longer period", span=1)
UNKNOWN = Unit.of(unknown=1)  # of an assumption, or of a number whose source is silent


def money(currency: str) -> Unit:
    """The baseline may call its currency anything, but a dimension's name is a code."""
    code = currency.upper() if len(currency) == 3 and currency.isalpha() else "XXX"
    return Unit.of(currency, **{code: 1})
