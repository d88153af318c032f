"""Checks one expression: finds its figures, fits their units, and names what stays in doubt."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Self

from bundlegate.base import limits
from bundlegate.base.phrases import join_names
from bundlegate.formats.claim import Input
from bundlegate.formats.costs import Period
from bundlegate.formats.reasons import Reason
from bundlegate.validator.choice import NO_CONVERSION, choose, equally_good
from bundlegate.validator.context import Rejection
from bundlegate.validator.conversions import conversions, looks_like_conversion
from bundlegate.validator.expression import (
    Chain,
    ColumnTotal,
    Expression,
    Leaf,
    Literal,
    Name,
    evaluate,
    leaves_in,
    parse,
)
from bundlegate.validator.figures.reader import plain_value
from bundlegate.validator.inference import Choices, Reading, as_money
from bundlegate.validator.lookup import TOLERANCE, Lookup
from bundlegate.validator.meaning import Meaning, together
from bundlegate.validator.units import COUNT, PERCENT, money

LARGEST_AMOUNT = 10**24
MOST_PLACES_LISTED = 6
_IN_SOURCE = {"figure", "plain"}
_PARTS_OF_YEAR = ("month", "quarter")


@dataclass(frozen=True)
class ParsedCalculation:
    expression: Expression
    inputs: Mapping[str, Input]

    @classmethod
    def of(cls, text: str | None, inputs: Sequence[Input], label: str = "") -> Self:
        if text is None:
            raise Rejection("no-expression")
        for name, times in Counter(given.name for given in inputs).items():
            if times > 1:
                raise Rejection("repeated-input", name=name)
        by_name = {given.name: given for given in inputs}
        expression = parse(text, by_name, label)
        if sum(1 for _ in leaves_in(expression)) > limits.EXPRESSION_NUMBERS:
            raise Rejection("many-numbers", limit=limits.EXPRESSION_NUMBERS)
        names = {leaf.text for leaf in leaves_in(expression) if isinstance(leaf, Name)}
        if undefined := sorted(names - by_name.keys()):
            raise Rejection("unknown-names", names=join_names(undefined))
        return cls(expression, by_name)


def find_meanings(parsed: ParsedCalculation, lookup: Lookup) -> dict[Leaf, list[Meaning]]:
    """Everything that each name and number may stand for. An unused input is looked up too."""
    choices: dict[Leaf, list[Meaning]] = {
        Name(name): lookup.of_input(given) for name, given in parsed.inputs.items()
    }
    for leaf in leaves_in(parsed.expression):
        if isinstance(leaf, ColumnTotal):
            choices[leaf] = lookup.of_total(leaf)
        elif isinstance(leaf, Literal):
            choices[leaf] = lookup.of_literal(leaf)
    for leaf in _over_a_hundred(parsed.expression):
        choices[leaf] = [
            each if each.places or each.unit else each._replace(unit=PERCENT)
            for each in choices[leaf]
            if not each.is_guess or each.unit["unknown"]
        ]
    units = {meaning.unit for meanings in choices.values() for meaning in meanings}
    for leaf, sign, leads in _literals_in(parsed.expression):
        value, found = leaf.values[0], choices[leaf]
        is_bare = leaf.is_bare
        if sign in "+-" and value >= 1 and any(each.places for each in found):
            found = [each for each in found if each.places]  # no term is a factor of its own
        if is_bare and looks_like_conversion(value, divides=sign == "/"):
            found = [_as_stray_conversion(leaf, each) for each in found if not each.is_guess]
        if sign in "*/" and (is_bare or all(it.unit.above.only(_PARTS_OF_YEAR) for it in found)):
            found = [each for v in leaf.values for each in conversions(v, units)] + found
        if sign in "*/" and not is_bare:
            found = [*lookup.as_conversion(leaf), *found]
        if leads and sign == "*" and value == 1 and is_bare:  # as in `1 / 3.2`
            found = [Meaning(value, COUNT, "whole"), *(each for each in found if each.places)]
        if (
            leads
            and sign == "+"
            and ((value == 1 and is_bare) or (value == 100 and leaf.unit.strip() in ("", "%")))
        ):
            found = [Meaning(value, COUNT if value == 1 else PERCENT, "whole"), *found]
        choices[leaf] = found
    return choices


def check_units(
    expression: Expression,
    choices: Choices,
    currency: str,
    period: Period,
    claim: Decimal | None = None,
    most: Decimal | None = None,
) -> Reading:
    """The reading that the calculation is taken to have. `most` is what its lines cost.

    Raises Rejection if no reading fits, or if several give different amounts and nothing decides.
    """
    readings = equally_good(as_money(expression, choices, money(currency), period))
    taken = _claimed(readings, claim) if claim else choose(readings, most)
    chosen = dict(taken.chosen)
    for leaf, meaning in taken.chosen.items():
        if meaning.origin != "assumption":
            rivals = _rivals(leaf, taken, expression, choices, currency, period)
            chosen[leaf] = _with_rivals(leaf, taken, rivals)
    taken = taken._replace(chosen=chosen)
    for leaf, meaning in chosen.items():
        if period == "year" and meaning.outlasts_a_year:
            taken = taken.doubted(Reason.of("many-years", input=described(leaf, meaning)))
    return _of_bounded_size(taken)


def as_written(expression: Expression, choices: Choices) -> Reading:
    """The reading where no units can be checked. Only a `%` or `mill.` that is typed counts."""
    chosen = {}
    for leaf in leaves_in(expression):
        meaning = min(choices[leaf], key=lambda each: each.cost)
        same = (m for m in choices[leaf] if (m.cost, m.value) == (meaning.cost, meaning.value))
        meaning = together(meaning, same)
        if isinstance(leaf, Literal) and leaf.unit:
            plain = plain_value(meaning.value, meaning.unit)
            meaning = meaning._replace(value=plain, unit=meaning.unit.plain, range=None)
        chosen[leaf] = meaning
    value = value_of(expression, chosen)
    if value is None:
        raise Rejection("division-by-zero")
    return _of_bounded_size(Reading(expression, chosen, value, COUNT))


def value_of(expression: Expression, chosen: Mapping[Leaf, Meaning]) -> Fraction | None:
    """None if it divides by zero."""
    try:
        return Fraction(evaluate(expression, lambda leaf: Fraction(chosen[leaf].value)))
    except ArithmeticError:
        return None


def doubts_of(reading: Reading) -> list[Reason]:
    return [*(doubt for each in reading.chosen.values() for doubt in each.doubts), *reading.doubts]


def described(leaf: Leaf, meaning: Meaning) -> str:
    return str(meaning) if isinstance(leaf, Literal) else f"{leaf.text} = {meaning}"


def is_close(value: Fraction, claim: Decimal | Fraction) -> bool:
    return abs(value - Fraction(claim)) <= abs(Fraction(claim)) * Fraction(TOLERANCE)


def as_decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / Decimal(value.denominator)


def _claimed(readings: Sequence[Reading], claim: Decimal) -> Reading:
    """The reading that gives the claim, or else the lowest that the claim is cautious beside."""
    return min(readings, key=lambda it: (not is_close(it.value, claim), it.value < claim, it.value))


def _of_bounded_size(reading: Reading) -> Reading:
    if abs(reading.value) > LARGEST_AMOUNT:
        raise Rejection("too-large")
    return reading


def _literals_in(expression: Expression) -> Iterator[tuple[Literal, str, bool]]:
    """Each with the operator before it, and whether it leads a sum or a quotient."""
    operands = expression.operands if isinstance(expression, Chain) else ()
    for place, (sign, operand) in enumerate(operands):
        if isinstance(operand, Literal):
            yield operand, sign, place == 0 and (sign == "+" or operands[-1][0] == "/")
        yield from _literals_in(operand)


def _over_a_hundred(expression: Expression) -> Iterator[Literal]:
    """The bare numbers that are written as percentages, like the 6 in `6 / 100`."""
    operands = expression.operands if isinstance(expression, Chain) else ()
    for (_, number), (sign, divisor) in pairwise(operands):
        divides = sign == "/" and isinstance(divisor, Literal) and divisor.text == "100"
        if divides and isinstance(number, Literal) and number.is_bare:
            yield number
    for _, operand in operands:
        yield from _over_a_hundred(operand)


def _as_stray_conversion(literal: Literal, meaning: Meaning) -> Meaning:
    if meaning.origin != "assumption":
        return meaning
    doubt = Reason.of("assumed", input=literal.text, hint=NO_CONVERSION)
    return meaning._replace(doubts=(doubt,))


def _rivals(
    leaf: Leaf,
    best: Reading,
    expression: Expression,
    choices: Choices,
    currency: str,
    period: Period,
) -> Iterator[Reading]:
    """The readings that fit as well when this one number means something else."""
    meaning = best.chosen[leaf]
    for other in choices[leaf] if meaning.origin not in ("conversion", "whole") else ():
        is_alike = other.origin == meaning.origin or {other.origin, meaning.origin} == _IN_SOURCE
        is_peer = is_alike and len(other.doubts) <= len(meaning.doubts)
        if other is meaning or not is_peer or other.unit["unknown"]:
            continue
        swapped = {each: [chosen] for each, chosen in best.chosen.items()} | {leaf: [other]}
        try:
            rival = as_money(expression, swapped, money(currency), period)[0]
        except Rejection:
            continue
        # Years fit anywhere as a factor, but are no rival to a share that gives another sum.
        if len(rival.doubts) <= len(best.doubts) and (
            rival.value == best.value or not other.outlasts_a_year
        ):
            yield rival


def _with_rivals(leaf: Leaf, best: Reading, rivals: Iterable[Reading]) -> Meaning:
    """Rivals that give the same sum are the same quantity. Any other is a doubt."""
    meaning, is_ambiguous = best.chosen[leaf], False
    for rival in rivals:
        other = rival.chosen[leaf]
        is_other = rival.value != best.value or other.outlasts_a_year != meaning.outlasts_a_year
        is_ambiguous |= is_other and not meaning.doubts
        meaning = together(meaning, [other])
    if not is_ambiguous:
        return meaning
    places = tuple(
        Reason.of("place", words=place.words, path=place.source, line=place.line)
        for place in meaning.places[:MOST_PLACES_LISTED]
    )
    return meaning.doubted(Reason.of("ambiguous-figure", input=leaf.text, places=places))
