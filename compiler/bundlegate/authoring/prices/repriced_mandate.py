"""Puts the cost lines' new figures into a mandate's calculations, and leaves the rest as typed."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from bundlegate.authoring.prices.line_uses import SAVING, LineUse, LineUses, changed_line_uses
from bundlegate.base.json_errors import Location, locations
from bundlegate.base.json_file import JsonFile
from bundlegate.base.numerals import readings_of
from bundlegate.base.phrases import format_number, join_names
from bundlegate.base.record import to_cents
from bundlegate.formats.bundle import BASELINE, NUMBER_FILES
from bundlegate.formats.claim import Calculation
from bundlegate.formats.costs import Baseline
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.validator.calculation import as_decimal, value_of
from bundlegate.validator.context import Rejection, ValidationContext, as_path
from bundlegate.validator.expression import Leaf, Literal, Name
from bundlegate.validator.figures.numbers import DIGITS

_FIELDS = {"quantity": "quantity", "unit_cost": "price", "total": "cost"}
_CLAIM = "claimed_saving_nok"

Value = str | Decimal | None


class RepricedMandate(NamedTuple):
    text: str
    changed: list[str]  # one sentence for each number
    unchanged: list[str]  # each measure on a changed line that has no figure to follow it
    unsure: list[str]


def repriced_mandate(
    file: JsonFile[Mandate], context: ValidationContext, baseline: Baseline
) -> RepricedMandate:
    """`context` has the earlier baseline, on which the calculations were written."""
    result = RepricedMandate(file.text, [], [], [])
    values: dict[Location, Value] = {}
    for place, approach in enumerate(file.value.approaches):
        keys = [*[SAVING] * bool(approach.calculation), *approach.cost_calculations]
        why_unchanged = "its saving is a plain amount" if approach.claimed_saving_nok else ""
        for key in keys:
            try:
                uses = changed_line_uses(approach, key, context, baseline)
            except Rejection:
                why_unchanged = f"its {key} is rejected as it stands"
                continue
            if key == SAVING:
                why_unchanged = "" if uses.by_leaf else "its calculation uses no changed figure"
            for at, value in _new_values(approach, key, uses, result):
                values["approaches", place, *at] = value
        if why_unchanged and (codes := _changed_codes(approach, context.baseline, baseline)):
            result.unchanged.append(f"{approach.id} saves on {codes}, but {why_unchanged}")
    return result._replace(text=_with_values(file.text, values))


def _changed_codes(approach: Approach, earlier: Baseline | None, baseline: Baseline) -> str:
    def figures(of: Baseline | None, code: str) -> object:
        return (line := of and of.items.get(code)) and (line.quantity, line.unit_cost)

    return join_names(c for c in approach.codes if figures(earlier, c) != figures(baseline, c))


def _new_values(
    approach: Approach, key: str, uses: LineUses, result: RepricedMandate
) -> Iterator[tuple[Location, Value]]:
    """Give what changes in the approach, and tell of each number in `result`."""
    calculation: Calculation = getattr(approach, key)
    name = approach.id if key == SAVING else f"{approach.id}, {key}"
    sure = {}
    for leaf, use in uses.by_leaf.items():
        old = uses.reading.chosen[leaf].value
        shown = leaf.text if isinstance(leaf, Literal) else f"{leaf.text} = {format_number(old)}"
        if use.value is None:
            result.unsure.append(f"{name}: {shown} may be {_described(use)}")
            continue
        sure[leaf] = use.value
        new = _written(leaf, old, use.value)
        result.changed.append(f"{name}: {shown} becomes {new} ({_described(use)})")
    expression = calculation.expression or ""
    literals = [leaf for leaf in sure if isinstance(leaf, Literal)]
    for leaf in sorted(literals, key=lambda each: each.at, reverse=True):
        start, new = leaf.at[1], _written(leaf, uses.reading.chosen[leaf].value, sure[leaf])
        expression = expression[:start] + new + expression[start + len(leaf.text) :]
    if literals:
        yield (key, "expression"), expression
    yield from _new_inputs(calculation, key, sure)
    claim = approach.claimed_saving_nok
    if key == SAVING and claim and (moved := _in_proportion(claim, uses, sure)) != claim:
        claims = f"{format_number(claim)} becomes {format_number(moved)}"
        result.changed.append(f"{name}: the claim of {claims}, in proportion to the calculation")
        yield (_CLAIM,), moved


def _new_inputs(
    calculation: Calculation, key: str, sure: Mapping[Leaf, Decimal]
) -> Iterator[tuple[Location, Value]]:
    for place, given in enumerate(calculation.inputs):
        if (new := sure.get(Name(given.name))) is None:
            continue
        values: dict[str, Value] = {"value": new}
        if given.value and given.low is not None and given.high is not None:
            ends = (round(end * new / given.value, 6) for end in (given.low, given.high))
            values |= {"low": min(next(ends), new), "high": max(next(ends), new)}
        if as_path(given.source) not in NUMBER_FILES:  # the concept still has the old figure
            values |= {"source": BASELINE} | ({"quote": None} if given.quote else {})
        yield from (((key, "inputs", place, field), value) for field, value in values.items())


def _in_proportion(claim: Decimal, uses: LineUses, sure: Mapping[Leaf, Decimal]) -> Decimal:
    reading = uses.reading
    moved = {leaf: reading.chosen[leaf]._replace(value=value) for leaf, value in sure.items()}
    now = value_of(reading.expression, {**reading.chosen, **moved}) if sure else None
    if not now or now < 0 or reading.value <= 0:  # the validator rejects such a sum
        return claim
    return to_cents(claim * as_decimal(now / reading.value)) or claim


def _described(use: LineUse) -> str:
    return " or ".join(f"the {_FIELDS[field]} of {code}" for code, field in use.figures)


def _written(leaf: Leaf, old: Decimal, new: Decimal) -> str:
    """Write the new number with the old one's unit and decimal mark."""
    digits = format_number(new)
    if not isinstance(leaf, Literal) or not (typed := re.search(DIGITS, leaf.text)):
        return digits
    if len(set(readings_of(digits).values())) > 1:  # 1.125 could also be a thousand
        digits += "0"
    if readings_of(typed[0]).get(".") != old:
        digits = digits.replace(".", ",")
    return leaf.text[: typed.start()] + digits + leaf.text[typed.end() :]


def _with_values(text: str, values: Mapping[Location, Value]) -> str:
    """Replace values of keys in JSON text, so that its layout stays."""
    starts, decode = dict(locations(text)) if values else {}, json.JSONDecoder().raw_decode
    # A calculation may be typed as its expression alone.
    by_start = {starts.get(at) or starts[at[:-1]]: value for at, value in values.items()}
    pieces: list[str] = []
    done = 0
    for key_start, value in sorted(by_start.items()):
        start = text.index(":", decode(text, key_start)[1]) + 1
        while text[start].isspace():
            start += 1
        pieces += text[done:start], _as_json(value)
        done = decode(text, start)[1]
    return "".join(pieces) + text[done:]


def _as_json(value: Value) -> str:
    if isinstance(value, Decimal):
        return format_number(value)
    return json.dumps(value, ensure_ascii=False)
