"""Checks an amount of money against its calculation: a claimed saving, or an investment."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from math import prod

from bundlegate.base.phrases import format_number
from bundlegate.formats.claim import Calculation
from bundlegate.formats.costs import Period
from bundlegate.formats.proposal import Trace
from bundlegate.formats.reasons import Reason, Value
from bundlegate.validator.calculation import (
    ParsedCalculation,
    as_decimal,
    check_units,
    doubts_of,
    find_meanings,
    is_close,
    value_of,
)
from bundlegate.validator.context import Rejection, ValidationContext
from bundlegate.validator.expression import Chain, Expression
from bundlegate.validator.inference import Reading, without_added_conversions
from bundlegate.validator.lookup import Lookup, cited
from bundlegate.validator.repeats import doubts_about_repeats
from bundlegate.validator.subjects import doubts_about_subjects
from bundlegate.validator.trace import trace_of
from bundlegate.validator.units import STEPS


def check_amount(
    calculation: Calculation,
    citations: Iterable[str],
    context: ValidationContext,
    period: Period = "total",
    codes: Iterable[str] = (),
) -> tuple[Trace, list[Reason]]:
    """Checks money that is saved on no line: an investment, or with `period="year"` a yearly cost.

    Gives the trace, whose `result` is the amount, and the doubts. It may use the figures of the
    lines in `codes`. Raises Rejection if it is surely wrong.
    """
    items = context.baseline.items if context.baseline else {}
    lines = {code: items[code] for code in codes if code in items}
    parsed = ParsedCalculation.of(calculation.expression, calculation.inputs)
    choices = find_meanings(parsed, Lookup(context, cited(citations, context), lines))
    reading = check_units(parsed.expression, choices, context.currency, period)
    doubts = [*doubts_of(reading), *doubts_about_subjects(reading, lines)]
    doubts += doubts_about_repeats(reading.expression, reading.chosen)
    return trace_of([reading]), doubts


def check_claim(claim: Decimal, readings: Sequence[Reading], trace: Trace) -> None:
    """A claim may be cautious, but not higher than its sum, nor show a slip in a conversion."""
    total = sum((reading.value for reading in readings), Fraction(0))
    if is_close(total, claim):
        return
    said: dict[str, Value] = {"formula": trace.formula, "result": trace.result, "claim": claim}
    if any(is_close(slip, claim) for slip in _slips(readings, total)):
        raise Rejection(
            "wrong-conversion",
            conversion=_conversions(readings) or Reason.of("none-called-for"),
            **said,
        )
    if claim > as_decimal(total):
        raise Rejection("wrong-sum", **said)


def _slips(readings: Sequence[Reading], total: Fraction) -> Iterator[Fraction]:
    """The sums that wrong or missing conversions give."""
    as_typed = unconverted = Fraction(0)
    for reading in readings:
        typed = without_added_conversions(reading.expression)
        ones = {
            leaf: meaning._replace(value=Decimal(1))
            for leaf, meaning in reading.chosen.items()
            if meaning.origin == "conversion"
        }
        as_typed += value_of(typed, reading.chosen) or 0
        unconverted += value_of(typed, {**reading.chosen, **ones}) or 0
    yield from (as_typed, unconverted)
    if unconverted != total:
        units = [meaning.unit for reading in readings for meaning in reading.chosen.values()]
        if any(unit.only(STEPS) for unit in units):
            yield from (total * Fraction(10) ** power for power in range(-6, 7))
        if any(unit["month"] for unit in units):
            yield from (total * 12, total / 12)


def _conversions(readings: Sequence[Reading]) -> str:
    """The conversion of each product that has one, written or put in, such as `/ 1000`."""

    def factors_in(expression: Expression, reading: Reading) -> Iterator[Fraction]:
        steps = []
        for sign, operand in expression.operands if isinstance(expression, Chain) else ():
            if isinstance(operand, Chain):
                yield from factors_in(operand, reading)
            elif isinstance(operand, Fraction) or reading.chosen[operand].origin == "conversion":
                step = value_of(operand, reading.chosen) or Fraction(1)
                steps.append(1 / step if sign == "/" else step)
        yield prod(steps, start=Fraction(1))

    factors = (factor for each in readings for factor in factors_in(each.expression, each))
    return ", ".join(
        f"* {format_number(as_decimal(f))}" if f > 1 else f"/ {format_number(as_decimal(1 / f))}"
        for f in dict.fromkeys(factors)
        if f != 1
    )
