"""Checks one expression: finds its figures, fits their units, and names what stays in doubt."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Self

from bundlegate.base import limits
from bundlegate.base.phrases import join_names
from bundlegate.formats.claim import Input
from bundlegate.formats.costs import Period
from bundlegate.formats.reasons import Reason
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
_PARTS_OF_YEAR = ("month", "quarter")
_MOST_IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 53, "day": 366}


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
    units = {meaning.unit for meanings in choices.values() for meaning in meanings}
    for leaf, sign, leads in _literals_in(parsed.expression):
        value, found = leaf.values[0], choices[leaf]
        is_bare = not leaf.unit and not leaf.currency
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
    expression: Expression, choices: Choices, currency: str, period: Period, claim: Decimal | None
) -> Reading:
    """The reading that the calculation is taken to have. Raises Rejection if no reading fits."""
    best = as_money(expression, choices, money(currency), period)
    readings, chosen = [best], dict(best.chosen)
    for leaf, meaning in best.chosen.items():
        rivals = list(_rivals(leaf, best, expression, choices, currency, period))
        readings += rivals
        if meaning.origin != "assumption":
            chosen[leaf] = _with_rivals(leaf, best, rivals)
    # A claim shows which was meant. Without one, figures that stand together belong together, and
    # any others that are in doubt give the least.
    claimed = [each for each in readings if claim and is_close(each.value, claim)]
    sourced = (each for each in readings if not _guesses(each) - _guesses(best))
    taken = claimed[0] if claimed else min(sourced, key=lambda it: (-_neighbours(it), it.value))
    for leaf, meaning in taken.chosen.items():
        if meaning is not best.chosen[leaf]:
            places = dict.fromkeys((*meaning.places, *chosen[leaf].places))
            chosen[leaf] = meaning._replace(places=tuple(places), doubts=chosen[leaf].doubts)
    taken = taken._replace(chosen=chosen)
    for leaf, meaning in chosen.items():
        if period == "year" and _outlasts_a_year(meaning):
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


def _as_stray_conversion(literal: Literal, meaning: Meaning) -> Meaning:
    if meaning.origin != "assumption":
        return meaning
    doubt = Reason.of("assumed", input=literal.text, hint=Reason.of("no-conversion"))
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
        is_peer = other.origin == meaning.origin and len(other.doubts) <= len(meaning.doubts)
        if other is meaning or not is_peer or other.unit["unknown"]:
            continue
        swapped = {each: [chosen] for each, chosen in best.chosen.items()} | {leaf: [other]}
        try:
            rival = as_money(expression, swapped, money(currency), period)
        except Rejection:
            continue
        # Years fit anywhere as a factor, but are no rival to a share that gives another sum.
        if len(rival.doubts) <= len(best.doubts) and (
            rival.value == best.value or not _outlasts_a_year(other)
        ):
            yield rival


def _with_rivals(leaf: Leaf, best: Reading, rivals: Iterable[Reading]) -> Meaning:
    """Rivals that give the same sum are the same quantity. Any other is a doubt."""
    meaning, is_ambiguous = best.chosen[leaf], False
    for rival in rivals:
        other = rival.chosen[leaf]
        is_other = rival.value != best.value or _outlasts_a_year(other) != _outlasts_a_year(meaning)
        is_ambiguous |= is_other and not meaning.doubts
        meaning = together(meaning, [other])
    if not is_ambiguous:
        return meaning
    places = tuple(
        Reason.of("place", words=place.words, path=place.source, line=place.line)
        for place in meaning.places[:MOST_PLACES_LISTED]
    )
    return meaning.doubted(Reason.of("ambiguous-figure", input=leaf.text, places=places))


def _neighbours(reading: Reading) -> int:
    """How many of its figures share a source's line with another. A cost line's own do not count,
    since they may be mentioned anywhere."""
    own = [
        {(place.source, place.line) for place in meaning.places}
        for meaning in reading.chosen.values()
        if not meaning.equals
    ]
    figures_on = Counter(line for lines in own for line in lines)
    return sum(any(figures_on[line] > 1 for line in lines) for lines in own)


def _guesses(reading: Reading) -> set[Leaf]:
    """The assumptions whose unit is guessed. Months are not among them, since in
    `900 kWh/month * 7` it is the bolder guess that the sum should also be multiplied by 12."""
    chosen = reading.chosen.items()
    return {leaf for leaf, meaning in chosen if meaning.is_guess and not meaning.unit["month"]}


def _outlasts_a_year(meaning: Meaning) -> bool:
    """A factor in years, or in more months, weeks or days than a year has."""
    if meaning.origin == "conversion" or meaning.equals or meaning.unit.dimension:
        return False
    if meaning.unit.period.below:
        return False
    return any(
        meaning.unit[name] > 0 and meaning.value > most for name, most in _MOST_IN_A_YEAR.items()
    )
