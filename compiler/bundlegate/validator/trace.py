"""The record of a checked calculation: its formula, and where each figure stands."""

from collections.abc import Sequence
from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.base.record import to_cents
from bundlegate.formats.claim import ASSUMPTION
from bundlegate.formats.proposal import Trace, TracedInput
from bundlegate.validator.calculation import as_decimal
from bundlegate.validator.expression import Leaf, Literal, pieces_of
from bundlegate.validator.inference import Reading
from bundlegate.validator.meaning import Meaning


def trace_of(readings: Sequence[Reading]) -> Trace:
    """Of one calculation, or of one for each cost line, added up."""
    inputs: dict[TracedInput, int] = {}
    assumptions: list[str] = []
    pieces: list[int | str] = []
    for reading in readings:
        pieces.append(" + " * bool(pieces))
        for piece in pieces_of(reading.expression, in_brackets=len(readings) > 1):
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
