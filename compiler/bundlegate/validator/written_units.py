"""Holds the unit that an expression writes for a number against the unit that its source has."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from bundlegate.formats.reasons import Reason
from bundlegate.validator.figures.reader import plain_value
from bundlegate.validator.figures.unit_phrases import phrase_after
from bundlegate.validator.figures.vocabulary import Dialect, Units, units_called
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import (
    COUNT,
    IN_A_YEAR,
    PLAIN_STEPS,
    UNKNOWN,
    Unit,
)


def in_written_unit(meaning: Meaning, value: Decimal, written: Unit) -> Meaning | None:
    """The figure as the expression writes it, or None if the two are different quantities.

    The expression may use another scale, and leave out what the figure is per. What it adds to
    the source's unit is a doubt, if it can change the result.
    """
    unit = meaning.unit
    if unit.dimension == UNKNOWN:
        is_same = meaning.value == value
        return meaning._replace(unit=written) if is_same and written else None
    if written.dimension == unit.dimension.above != unit.dimension:
        return _without_its_per(meaning, value, written)
    if Fraction(value) * written.scale != meaning.size:
        return None
    adds_per = written.dimension != unit.dimension
    if adds_per and (written.dimension.above != unit.dimension or not unit.currencies):
        return None
    periods = []
    for ours, theirs in (
        (written.period.above, unit.period.above),
        (written.period.below, unit.period.below),
    ):
        if ours and theirs and ours != theirs:
            return None
        periods.append(ours or theirs)
    period = periods[0] / periods[1]
    added = (period / unit.period).only(IN_A_YEAR)
    name = unit.name if period != written.period and written.scale == unit.scale else written.name
    result = rescaled(meaning, written)
    result = result._replace(unit=(written / written.period * period).named(name))
    if adds_per or added.above or added.without(["year"]):
        return result.doubted(unit_not_stated(meaning))
    return result


def _without_its_per(meaning: Meaning, value: Decimal, written: Unit) -> Meaning | None:
    """`132 øre` is 1.32 NOK/kWh, and `380 kWh` is 380 kWh/m². But `380 MWh` is not."""
    unit = meaning.unit
    # Powers cannot tell the kilo of kWh from that of `per km`, so the names are compared.
    ours, theirs = (each.plain.name.partition("/")[0] for each in (written, unit))
    is_same = ours == theirs and plain_value(value, written) == plain_value(meaning.value, unit)
    if not is_same or written.period not in (COUNT, unit.period):
        return None
    if value == meaning.value:
        return meaning
    name = f"{written.name.partition('/')[0]}/{unit.name.partition('/')[2]}"
    return rescaled(meaning, (unit.plain * written.only(PLAIN_STEPS)).named(name))


def rescaled(meaning: Meaning, unit: Unit) -> Meaning:
    factor = meaning.unit.scale / unit.scale

    def converted(value: Decimal) -> Decimal:
        return value * factor.numerator / factor.denominator

    ends = meaning.range and (converted(meaning.range[0]), converted(meaning.range[1]))
    return meaning._replace(value=converted(meaning.value), unit=unit, range=ends)


def unit_not_stated(meaning: Meaning) -> Reason:
    return Reason.of(
        "unit-not-stated", path=meaning.places[0].source, words=meaning.places[0].words
    )


@lru_cache(maxsize=1024)
def written_units(before: str, after: str, currency: str) -> Units:
    """The units that an expression gives a number, by the words on either side of it."""
    dialect = Dialect(currency)
    written, _, is_stated = phrase_after(after, 0, dialect, units_called(before, dialect))
    return written if is_stated or written[0] else ()
