"""How alike two measures are, by their cost codes, their type and the size of their claims."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple, Self

from bundlegate.formats.verdict import type_key

CODES, TYPE, MAGNITUDE = 60, 25, 15  # percent of a perfect match


class Traits(NamedTuple):
    codes: frozenset[str]
    measure_type: str  # empty if unknown, which matches nothing
    magnitude: int | None

    @classmethod
    def of(cls, codes: Iterable[str], measure_type: str | None, amount: Decimal | None) -> Self:
        return cls(frozenset(codes), type_key(measure_type), amount.adjusted() if amount else None)

    def likeness(self, other: "Traits") -> float:
        """Score from 0 to 100. It is zero unless they share a code or the type."""
        shared = len(self.codes & other.codes)
        score = shared and CODES * shared / (len(self.codes) + len(other.codes) - shared)
        if self.measure_type and self.measure_type == other.measure_type:
            score += TYPE
        if score and self.magnitude is not None and self.magnitude == other.magnitude:
            score += MAGNITUDE
        return score
