"""How alike two measures are, by their cost codes, their type and the size of their claims."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Generic, NamedTuple, Self, TypeVar

from bundlegate.formats.verdict import type_key

CODES, TYPE, MAGNITUDE = 60, 25, 15  # percent of a perfect match

T = TypeVar("T")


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


class BestMatches(Generic[T]):
    """Finds the item of the same measure type that is most like a measure. The first wins a tie."""

    def __init__(self, items: Iterable[tuple[Traits, T]]) -> None:
        self._items = [(traits, item) for traits, item in items if traits.measure_type]
        self._by_code: dict[tuple[str, str], list[int]] = defaultdict(list)
        # Of those that share no code, only the first of a type or of a magnitude can win.
        self._first_of_type: dict[str, int] = {}
        self._first_of_magnitude: dict[tuple[str, int | None], int] = {}
        seen = set()
        for place, (traits, _) in enumerate(self._items):
            self._first_of_type.setdefault(traits.measure_type, place)
            self._first_of_magnitude.setdefault((traits.measure_type, traits.magnitude), place)
            for code in () if traits in seen else traits.codes:
                self._by_code[traits.measure_type, code].append(place)
            seen.add(traits)

    def most_like(self, traits: Traits) -> T | None:
        kind = traits.measure_type
        if (first := self._first_of_type.get(kind)) is None:
            return None
        places = {first, self._first_of_magnitude.get((kind, traits.magnitude), first)}
        places.update(*(self._by_code.get((kind, code), ()) for code in traits.codes))
        best = max(sorted(places), key=lambda place: traits.likeness(self._items[place][0]))
        return self._items[best][1]
