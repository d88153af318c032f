"""Checks an expression's units as a compiler checks types.

Each number may have several meanings. Every part of the expression gets the readings in which its
units fit, and keeps the cheapest for each unit and amount. Conversions that are left out are
put in.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import Period
from bundlegate.formats.reasons import Reason
from bundlegate.validator.context import Rejection
from bundlegate.validator.conversions import cancel_out, is_called_for
from bundlegate.validator.expression import (
    Chain,
    Expression,
    Leaf,
    leaves_in,
    pieces_of,
    scaled,
    sum_of,
)
from bundlegate.validator.meaning import DOUBT_COST, Meaning
from bundlegate.validator.periods import in_common, in_years, settle
from bundlegate.validator.units import (
    COUNT,
    IN_A_YEAR,
    PLAIN_STEPS,
    STEPS,
    UNKNOWN,
    YEAR,
    Unit,
)

MOST_READINGS = 100  # kept for each part of an expression
_MOST_PAIRS = 12_000  # of a kept reading and a meaning, so that a long expression keeps fewer
Choices = Mapping[Leaf, Sequence[Meaning]]


class Reading(NamedTuple):
    """An expression with one meaning chosen for each of its numbers."""

    expression: Expression  # with the conversions that were left out
    chosen: Mapping[Leaf, Meaning]
    value: Fraction
    needed: Unit  # what the figures' units multiply to
    written: Unit = COUNT  # what the written conversions multiply to
    cost: int = 0
    doubts: tuple[Reason, ...] = ()

    @property
    def unit(self) -> Unit:
        return self.needed * self.written

    @property
    def is_unknown(self) -> bool:
        return bool(self.needed["unknown"])

    @property
    def formula(self) -> str:
        return formula_of(self.expression, self.chosen)

    def converted(self, factor: Fraction, unit: Unit) -> "Reading":
        expression = scaled(self.expression, factor)
        return self._replace(
            expression=expression, value=self.value * factor, needed=unit, written=COUNT
        )

    def doubted(self, doubt: Reason) -> "Reading":
        return self._replace(doubts=(*self.doubts, doubt), cost=self.cost + DOUBT_COST)


def formula_of(expression: Expression, chosen: Mapping[Leaf, Meaning]) -> str:
    return "".join(p if isinstance(p, str) else str(chosen[p]) for p in pieces_of(expression))


def without_added_conversions(expression: Expression) -> Expression:
    if isinstance(expression, Chain):
        return Chain(tuple((s, without_added_conversions(e)) for s, e in expression.operands))
    return Fraction(1) if isinstance(expression, Fraction) else expression


def as_money(
    expression: Expression, choices: Choices, money: Unit, period: Period
) -> list[Reading]:
    """The readings that are money for the period, cheapest first. Raises Rejection if none is."""
    meanings = sum(len(choices[leaf]) for leaf in leaves_in(expression))
    readings = _readings(expression, choices, min(MOST_READINGS, _MOST_PAIRS // (meanings + 1) + 1))
    readings = [each for each in readings if not _converts_the_unknown(each)]
    fitting = [each for each in readings if is_called_for(each.written, each.needed)] or [
        each for each in readings if not each.written
    ]
    return _survivors(_as_money(each, money, period) for each in fitting)


def _converts_the_unknown(reading: Reading) -> bool:
    """A 10 may undo both a percent and a litre, but only where every unit is known."""
    return reading.is_unknown and any(it.is_two_way_conversion for it in reading.chosen.values())


def _readings(expression: Expression, choices: Choices, kept: int) -> list[Reading]:
    if isinstance(expression, Fraction):
        return [Reading(expression, {}, expression, COUNT)]
    if not isinstance(expression, Chain):
        return [_of_leaf(expression, meaning) for meaning in choices[expression]]
    (sign, first), *rest = expression.operands
    so_far = [
        each._replace(
            expression=Chain(((sign, each.expression),)),
            value=-each.value if sign == "-" else each.value,
        )
        for each in _readings(first, choices, kept)
    ]
    join = _multiply if expression.is_product else _add
    for sign, operand in rest:
        readings = _readings(operand, choices, kept)
        so_far = _survivors(
            join(left, sign, right) for left in so_far for right in readings if _agree(left, right)
        )[:kept]
    return so_far


def _of_leaf(leaf: Leaf, meaning: Meaning) -> Reading:
    units = (COUNT, meaning.unit) if meaning.origin == "conversion" else (meaning.unit, COUNT)
    return Reading(leaf, {leaf: meaning}, Fraction(meaning.value), *units, cost=meaning.cost)


def _agree(left: Reading, right: Reading) -> bool:
    """A name that is used twice means the same in both places."""
    return all(left.chosen.get(leaf, meaning) is meaning for leaf, meaning in right.chosen.items())


class _Misfit(NamedTuple):
    """Why a reading fails. It is worded only if no reading is left."""

    reading: Reading
    kind: str
    values: Mapping[str, str]


def _survivors(results: Iterable[Reading | _Misfit | None]) -> list[Reading]:
    best: dict[tuple[Unit, Unit, Fraction], Reading] = {}
    misfit: _Misfit | None = None
    for result in results:
        if isinstance(result, Reading):
            key = result.needed, result.written, result.value
            if key not in best or result.cost < best[key].cost:
                best[key] = result
        elif result and (misfit is None or result.reading.cost < misfit.reading.cost):
            misfit = result
    if best:
        return sorted(best.values(), key=lambda reading: reading.cost)
    if misfit is None:
        raise Rejection("no-reading")
    raise Rejection(misfit.kind, formula=misfit.reading.formula, **misfit.values)


def _joined(left: Reading, right: Reading, expression: Expression, value: Fraction) -> Reading:
    return left._replace(
        expression=expression,
        value=value,
        chosen={**left.chosen, **right.chosen},
        cost=left.cost + right.cost,
        doubts=left.doubts + right.doubts,
    )


def _multiply(left: Reading, sign: str, right: Reading) -> Reading | _Misfit | None:
    assert isinstance(left.expression, Chain)
    power = 1 if sign == "*" else -1
    if cancel_out(left.written, right.written**power):
        return None
    expression = Chain((*left.expression.operands, (sign, right.expression)))
    if power < 0 and not right.value:
        return _Misfit(_joined(left, right, expression, right.value), "division-by-zero", {})
    needed = left.needed * right.needed**power
    if left.is_unknown or right.is_unknown:
        needed = needed.without(["unknown"]) * UNKNOWN
    product = _joined(left, right, expression, left.value * right.value**power)
    return product._replace(needed=needed.named(""), written=left.written * right.written**power)


def _add(left: Reading, sign: str, right: Reading) -> Reading | _Misfit | None:
    def added(left: Reading, right: Reading) -> Reading:
        operands = sum_of([left.expression]).operands
        value = left.value + right.value if sign == "+" else left.value - right.value
        return _joined(left, right, Chain((*operands, (sign, right.expression))), value)

    if _is_whole(left) and (right.unit.dimension or abs(right.value * right.unit.scale) > 1):
        return None
    if (left.needed, left.written) == (right.needed, right.written):
        return added(left, right)
    sides = left, right
    if left.unit != right.unit and not all(is_called_for(s.written, s.needed) for s in sides):
        return None
    if left.is_unknown or right.is_unknown:
        return added(*_with_unknown(left, right))
    if left.unit.dimension != right.unit.dimension:
        currencies = sorted({*left.unit.currencies, *right.unit.currencies})
        if len(currencies) > 1:
            names = {"currencies": join_names(currencies)}
            return _Misfit(added(left, right), "mixed-currencies", names)
        units = {"left": left.unit.spelled_out(), "right": right.unit.spelled_out()}
        return _Misfit(added(left, right), "unlike-units", units)
    steps = min((side.unit.only(STEPS) for side in sides), key=lambda unit: len(unit.powers))
    period, factors, is_mixed = _common_period(left, right)
    unit = left.unit.dimension * steps * period
    left = _in_terms(left, left.unit.scale / steps.scale * factors[0], unit)
    right = right.converted(right.unit.scale / steps.scale * factors[1], unit)
    result = added(left, right)
    return (
        result.doubted(Reason.of("mixed-periods", formula=result.formula)) if is_mixed else result
    )


def _in_terms(reading: Reading, factor: Fraction, unit: Unit) -> Reading:
    """Converts a sum term by term, so that it can still be split between cost lines."""
    whole = reading.converted(factor, unit)
    if not isinstance(reading.expression, Chain) or reading.expression.is_product:
        return whole
    operands = tuple((sign, scaled(term, factor)) for sign, term in reading.expression.operands)
    return whole._replace(expression=Chain(operands))


def _is_whole(reading: Reading) -> bool:
    return [meaning.origin for meaning in reading.chosen.values()] == ["whole"]


def _with_unknown(left: Reading, right: Reading) -> Iterator[Reading]:
    """What has no known unit takes that of the term it is added to."""
    known = next((side.unit for side in (left, right) if not side.is_unknown), UNKNOWN)
    if known.dimension.below or (not known.currencies and known != UNKNOWN):
        yield from (side._replace(needed=known, written=COUNT) for side in (left, right))
        return
    for side in (left, right):
        yield _in_terms(side, _scale_to_money(side), known.without(STEPS))


def _common_period(left: Reading, right: Reading) -> tuple[Unit, list[Fraction], bool]:
    """The period of a sum, what converts each side to it, and whether that is in doubt."""
    periods = [left.unit.period, right.unit.period]
    if periods[0] == periods[1]:
        return periods[0], [Fraction(1)] * 2, False
    if left.unit.dimension:
        settled = [settle(period) for period in periods]
        factors, is_mixed = [each.factor for each in settled], any(s.is_mixed for s in settled)
        periods = [each.per**-1 for each in settled]
    else:
        factors, is_mixed = [Fraction(1)] * 2, False
    # A cost line's figures are for the baseline's year, whatever they are added to.
    pers = [period.below for period in periods]
    for at, side in enumerate((left, right)):
        if any(pers) and not pers[at] and any(each.equals for each in side.chosen.values()):
            pers[at] = YEAR
    lengths = [period.above for period in periods]
    length, per = in_common(*lengths), in_common(*pers)
    if length is None or per is None:
        return periods[0] or periods[1], factors, True
    for at in range(2):
        own = (lengths[at] or length) / (pers[at] or per)
        factors[at] *= in_years(own) / in_years(length / per)
    return (length / per).named(""), factors, is_mixed


def _scale_to_money(reading: Reading) -> Fraction:
    """Beside an unknown unit, only `%`, `øre` and `million` are sure to need converting."""
    unit = reading.unit
    return unit.only(PLAIN_STEPS).scale if reading.is_unknown else unit.scale


def _as_money(reading: Reading, money: Unit, period: Period) -> Reading | _Misfit:
    unit = reading.unit
    if not reading.is_unknown and unit.dimension != money:
        currencies = {name for m in reading.chosen.values() for name in m.unit.currencies}
        if currencies - set(money.currencies):
            names = {"currencies": join_names(sorted({*currencies, *money.currencies}))}
            return _Misfit(reading, "mixed-currencies", names)
        return _Misfit(reading, "not-money", {"unit": unit.spelled_out(), "currency": money.name})
    factor, per, is_mixed = settle(unit.period)
    if period == "year" and not per.without(IN_A_YEAR):
        factor, per = factor / in_years(per), COUNT
    reading = _in_terms(reading, _scale_to_money(reading) * factor, money)
    if per:
        wanted = Reason.of("for-a-year" if period == "year" else "for-the-whole")
        name = (per.without(IN_A_YEAR) or per).spelled_out().replace("span", "longer period")
        doubt = Reason.of("other-period", formula=reading.formula, period=name, wanted=wanted)
        return reading.doubted(doubt)
    if period == "year" and (about_months := _doubt_about_months(reading, unit)):
        return reading.doubted(about_months)
    if is_mixed or _counts_days_of_a_longer_rate(reading, unit):
        return reading.doubted(Reason.of("mixed-periods", formula=reading.formula))
    return reading


def _doubt_about_months(reading: Reading, unit: Unit) -> Reason | None:
    """Months may multiply only what is per month, and twelve only what lasts all year."""
    if unit["month"] > 0 and not unit["year"] and not reading.is_unknown:
        return Reason.of("not-per-month", formula=reading.formula)
    meanings = reading.chosen.values()
    has_own_months = any(each.unit["month"] > 0 and each.origin == "figure" for each in meanings)
    seasonal = next((each for each in meanings if each.is_seasonal), None)
    return Reason.of("seasonal", input=str(seasonal)) if seasonal and not has_own_months else None


def _counts_days_of_a_longer_rate(reading: Reading, unit: Unit) -> bool:
    """As in `1 900 timer i året * 190 dager`, where the days cannot be a mere count."""
    if unit["day"] <= 0 and unit["week"] <= 0:
        return False
    return any(
        meaning.unit.dimension and meaning.unit.period.below.only(IN_A_YEAR) and not meaning.equals
        for meaning in reading.chosen.values()
    )
