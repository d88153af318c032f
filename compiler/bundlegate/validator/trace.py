"""The record of a checked calculation: its formula, and where each figure stands."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from bundlegate.base.phrases import format_number
from bundlegate.base.record import to_cents
from bundlegate.formats.claim import ASSUMPTION
from bundlegate.formats.proposal import Trace, TracedInput
from bundlegate.validator.calculation import as_decimal
from bundlegate.validator.expression import (
    Chain,
    Expression,
    Leaf,
    Literal,
    leaves_in,
    pieces_of,
    scaled,
    sum_of,
)
from bundlegate.validator.inference import Reading
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import PERCENT


def trace_of(readings: Sequence[Reading]) -> Trace:
    """Of one calculation, or of one for each cost line, added up."""
    inputs: dict[TracedInput, int] = {}
    assumptions: list[str] = []
    pieces: list[int | str] = []
    for reading in readings:
        pieces.append(" + " * bool(pieces))
        shown_as = _without_percent_conversions(reading.expression, reading.chosen)
        for piece in pieces_of(shown_as, in_brackets=len(readings) > 1):
            meaning = None if isinstance(piece, str) else reading.chosen[piece]
            if isinstance(piece, str) or not meaning or meaning.origin in ("conversion", "whole"):
                pieces.append(str(meaning or piece))
                continue
            pieces.append(inputs.setdefault(_traced(piece, meaning), len(inputs)))
            if meaning.origin == "assumption":
                name = "the number" if isinstance(piece, Literal) else f"{piece.text} ="
                assumptions.append(f"{name} {format_number(meaning.value)}")
    shown = [f"{format_number(each.value)} {each.unit}".strip() for each in inputs]
    return Trace(
        formula="".join(piece if isinstance(piece, str) else shown[piece] for piece in pieces),
        result=to_cents(sum((as_decimal(reading.value) for reading in readings), Decimal(0))),
        inputs=tuple(inputs),
        assumptions=tuple(dict.fromkeys(assumptions)),
        pieces=tuple(piece for piece in pieces if piece != ""),
    )


def _without_percent_conversions(
    expression: Expression, chosen: Mapping[Leaf, Meaning]
) -> Expression:
    """A reader takes `14 %` as 0.14 already, so the `/ 100` that was put in for it is not shown."""
    if not isinstance(expression, Chain):
        return expression
    kept, factor, percent = [], Fraction(1), Fraction(1)
    for sign, operand in expression.operands:
        power = -1 if sign == "/" else 1
        if isinstance(operand, Fraction):
            factor *= operand**power
            continue
        kept.append((sign, _without_percent_conversions(operand, chosen)))
        terms = [term for _, term in sum_of([operand]).operands]  # as in `(20 % - 15 %)`
        if all(isinstance(term, Leaf) and chosen[term].unit.name == "%" for term in terms):
            percent *= PERCENT.scale**power
    is_written = any(chosen[leaf].origin == "conversion" for leaf in leaves_in(expression))
    if factor != 1 and not is_written:
        factor /= percent
    return scaled(Chain(tuple(kept)), factor)


def _traced(leaf: Leaf, meaning: Meaning) -> TracedInput:
    first = meaning.places[0] if meaning.places else None
    low, high = meaning.range or (None, None)
    return TracedInput(
        name=leaf.text,
        value=meaning.value,
        unit=meaning.unit.name,
        source=first.source if first else ASSUMPTION,
        line=first.line if first else None,
        quote=first.quote if first else "",
        places=meaning.places,
        equals=meaning.equals,
        low=low,
        high=high,
    )
