"""Chooses among the readings of a calculation whose units fit, where their amounts differ."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain

from bundlegate.base.phrases import format_number
from bundlegate.formats.reasons import Reason
from bundlegate.validator.context import Rejection
from bundlegate.validator.expression import Leaf, Literal, evaluate
from bundlegate.validator.inference import Reading, without_added_conversions
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import IN_A_YEAR, PLAIN_STEPS, STEPS, Unit

NO_CONVERSION = Reason.of("no-conversion")
Alternative = tuple[Leaf, Reason, Fraction]  # a number, what else it may be, and the amount then
_RANKS = {"conversion": 0, "whole": 0, "line": 1, "figure": 2, "plain": 2, "assumption": 2}


def equally_good(readings: Sequence[Reading]) -> list[Reading]:
    """The first reading, and every other that rests on the sources as firmly."""
    best = readings[0]
    return [each for each in readings if _is_as_good(each, best)]


def choose(readings: Sequence[Reading], most: Decimal | None) -> Reading:
    """The reading that the formula itself shows to be meant. Raises Rejection if it shows none.

    `most` is what the affected lines cost.
    """

    def is_possible(amount: Fraction) -> bool:
        return most is None or abs(amount) <= most

    shows_conversions = any(
        all(each.chosen[leaf].origin in ("conversion", "plain") for each in readings)
        for leaf in readings[0].chosen
    )
    tests: tuple[Callable[[Reading], bool], ...] = (
        lambda reading: is_possible(reading.value),
        lambda reading: not any(each.outlasts_a_year for each in reading.chosen.values()),
        lambda reading: shows_conversions and _as_typed(reading) == reading.value,
        _writes_its_percent_signs,
    )
    for passes in tests:
        readings = [each for each in readings if passes(each)] or readings
    taken = readings[0]
    if is_possible(taken.value):  # otherwise the ceiling says what is wrong
        alternatives = chain(
            _other_readings(readings), _unconfirmed_scales(taken), _parts_of_a_year(taken)
        )
        for leaf, other, amount in alternatives:
            if amount != taken.value and is_possible(amount):
                raise _undecided(leaf, taken.chosen[leaf], other)
    return taken


def _other_readings(readings: Sequence[Reading]) -> Iterator[Alternative]:
    first, *others = readings
    for other in others:
        for leaf, meaning in first.chosen.items():
            rival = other.chosen[leaf]
            # A doubt already names the row that may be a total, and the sum leaves it out.
            is_explained = any(doubt.kind == "may-be-total" for doubt in meaning.doubts)
            if (rival.value, rival.unit) != (meaning.value, meaning.unit) and not is_explained:
                yield leaf, _described(rival), other.value


def _unconfirmed_scales(reading: Reading) -> Iterator[Alternative]:
    """The conversions that no unit confirms. An assumption may have any unit, so beside one a
    source's `44 W` may be a coincidence. A bare 5 may be five things, though a source says `5 %`.
    """
    if (as_typed := _as_typed(reading)) is None:
        return
    units = [meaning.unit for meaning in reading.chosen.values()]
    for leaf, meaning in reading.chosen.items():
        is_unsure = _assumed(reading) or any(it.kind == "unit-not-stated" for it in meaning.doubts)
        may_be_own = meaning.unit.is_share or (is_unsure and _is_converted(meaning.unit))
        if _is_bare(leaf) and meaning.origin == "figure" and may_be_own:
            yield leaf, Reason.of("own-number", number=format_number(meaning.value)), as_typed
        if any(doubt.values.get("hint") == NO_CONVERSION for doubt in meaning.doubts):
            yield leaf, Reason.of("a-conversion"), as_typed
        if meaning.unit["unknown"] and not any(unit["kilo"] and not unit["W"] for unit in units):
            for unit in (each for each in units if each["W"] > 0):  # per MWh, or per kWh?
                step = Fraction(STEPS["kilo"]) ** (unit["kilo"] - unit["W"])
                yield leaf, Reason.of("per-kwh"), reading.value * step


def _parts_of_a_year(reading: Reading) -> Iterator[Alternative]:
    """The 3 in `2600 kr/month * 3` may be three months, though a source has three pumps. It is
    surely a count only if the formula has its months, or one sentence gives both figures."""
    meanings = reading.chosen.values()
    for period in ("month", "quarter"):
        rates = [each for each in meanings if each.unit[period] < 0]
        if not rates or any(each.unit[period] > 0 for each in meanings):
            continue
        sentences = {place.quote for rate in rates for place in rate.places}
        for leaf, meaning in reading.chosen.items():
            is_count = _is_bare(leaf) and meaning.origin == "figure" and not meaning.unit
            is_apart = sentences.isdisjoint(place.quote for place in meaning.places)
            if is_count and is_apart and meaning.value in range(2, IN_A_YEAR[period]):
                other = Reason.of("own-number", number=f"{format_number(meaning.value)} {period}")
                yield leaf, other, reading.value / IN_A_YEAR[period]


def _is_as_good(reading: Reading, best: Reading) -> bool:
    """A conversion goes before a line's figure, and that before a source's or an assumption."""
    steps = [_rank(reading.chosen[leaf]) - _rank(meaning) for leaf, meaning in best.chosen.items()]
    is_outranked = max(steps) > 0 <= min(steps)
    return not is_outranked and all(
        count(reading) <= count(best) for count in (_assumed, _doubts, _guesses, _unknown_units)
    )


def _rank(meaning: Meaning) -> int:
    """A conversion that is written as 0.01 or 10 may as well be a source's 1 % or 10 vans."""
    is_unusual = meaning.is_two_way_conversion or meaning.value < 1
    return _RANKS["figure" if meaning.origin == "conversion" and is_unusual else meaning.origin]


def _assumed(reading: Reading) -> int:
    return sum(meaning.origin == "assumption" for meaning in reading.chosen.values())


def _doubts(reading: Reading) -> int:
    return len(reading.doubts) + sum(len(meaning.doubts) for meaning in reading.chosen.values())


def _guesses(reading: Reading) -> int:
    """The assumptions whose unit is guessed. The 7 in `900 kWh/month * 7` is as likely to be
    months as things, so neither is the bolder guess."""
    meanings = reading.chosen.values()
    is_monthly = any(each.unit["month"] < 0 for each in meanings)
    return sum(each.is_guess and not (is_monthly and each.unit["month"]) for each in meanings)


def _unknown_units(reading: Reading) -> int:
    return sum(bool(meaning.unit["unknown"]) for meaning in reading.chosen.values())


def _writes_its_percent_signs(reading: Reading) -> bool:
    """Whether every percentage has its sign, in a formula that shows that it would have one: it
    has a `%` elsewhere, or all its other numbers have units."""
    figures = {leaf: it for leaf, it in reading.chosen.items() if _RANKS[it.origin] > 1}
    bare = [it for leaf, it in figures.items() if not _has_unit(leaf)]
    has_sign = _has_percent_sign(reading)
    is_only_count = len(bare) < min(2, len(figures)) and all(
        it.places and not it.unit for it in bare
    )
    return is_only_count or (has_sign and not any(it.unit for it in bare if it.is_share))


def _has_percent_sign(reading: Reading) -> bool:
    return any(_has_unit(leaf) and it.unit.is_share for leaf, it in reading.chosen.items())


def _as_typed(reading: Reading) -> Fraction | None:
    """What a calculator gives, where only a typed `%`, `øre` or `million` counts, unless the
    formula converts that itself."""
    conversions = [each.unit for each in reading.chosen.values() if each.origin == "conversion"]
    steps = [step for step in PLAIN_STEPS if not any(unit[step] for unit in conversions)]

    def value_of(leaf: Leaf) -> Fraction:
        meaning = reading.chosen[leaf]
        scale = meaning.unit.only(steps).scale if _has_unit(leaf) else 1
        return Fraction(meaning.value) * scale

    try:
        return Fraction(evaluate(without_added_conversions(reading.expression), value_of))
    except ArithmeticError:
        return None


def _is_converted(unit: Unit) -> bool:
    """Whether it is a unit that sums often convert: %, øre, W, MWh, minutes, m³, kg, per month."""
    is_other_energy = unit["W"] and unit["W"] != unit["kilo"]
    is_monthly = unit.period.below.only(("month", "quarter"))
    return bool(unit.only((*PLAIN_STEPS, "sixty", "m", "g")) or is_other_energy or is_monthly)


def _has_unit(leaf: Leaf) -> bool:
    return isinstance(leaf, Literal) and not leaf.is_bare


def _is_bare(leaf: Leaf) -> bool:
    return isinstance(leaf, Literal) and leaf.is_bare


def _described(meaning: Meaning) -> Reason:
    if meaning.origin in ("conversion", "whole"):
        return Reason.of("a-conversion")
    if not meaning.places:
        return Reason.of("own-number", number=str(meaning))
    place = meaning.places[0]
    words = (
        place.words if place.words.strip()[-1:].isalpha() else str(meaning)
    )  # a cell has no unit
    return Reason.of("place", words=words, path=place.source, line=place.line)


def _undecided(leaf: Leaf, meaning: Meaning, other: Reason) -> Rejection:
    way_out = Reason.of("write-its-unit" if isinstance(leaf, Literal) else "give-a-quote")
    one = _described(meaning)
    return Rejection("two-amounts", input=leaf.text, one=one, other=other, way_out=way_out)
