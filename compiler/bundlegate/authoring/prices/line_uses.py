"""Finds the numbers in a calculation that are a cost line's figures, and what each becomes."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, get_args

from bundlegate.base.phrases import format_number
from bundlegate.base.record import to_cents
from bundlegate.formats.bundle import BASELINE, NUMBER_FILES
from bundlegate.formats.claim import Calculation, CostCalculation, Input
from bundlegate.formats.costs import Baseline, CostLine, Period
from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import LineFigure
from bundlegate.validator.calculation import (
    ParsedCalculation,
    as_decimal,
    as_written,
    check_units,
    find_meanings,
)
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.expression import Leaf, Literal, Name, leaves_in
from bundlegate.validator.inference import Reading
from bundlegate.validator.line_figures import recognised, units_of
from bundlegate.validator.line_savings import split
from bundlegate.validator.lookup import Lookup, cited
from bundlegate.validator.meaning import Meaning

SAVING = "calculation"  # the key of the saving's calculation

Figure = tuple[str, LineFigure]  # a line's code, and which of its figures


class LineUse(NamedTuple):
    """A number that is, or may be, a figure that has changed."""

    figures: tuple[Figure, ...]
    value: Decimal | None  # what it becomes; None if that is not sure


class LineUses(NamedTuple):
    reading: Reading  # on the earlier lines
    by_leaf: Mapping[Leaf, LineUse]


def changed_line_uses(
    approach: Approach, key: str, context: ValidationContext, baseline: Baseline
) -> LineUses:
    """Read a calculation as the validator did before the change. Raises Rejection if it cannot."""
    calculation: Calculation = getattr(approach, key)
    earlier = context.baseline
    assert earlier
    lines = {code: earlier.items[code] for code in approach.codes if code in earlier.items}
    parsed = ParsedCalculation.of(calculation.expression, calculation.inputs)
    own = calculation.citations if isinstance(calculation, CostCalculation) else ()
    lookup = Lookup(context, cited(own or approach.citations, context), lines)
    choices = find_meanings(parsed, lookup)
    if key == SAVING and not all(line.unit for line in lines.values()):
        reading = as_written(parsed.expression, choices)
    else:
        periods: dict[str, Period] = {SAVING: earlier.period, "added_cost": "year"}
        claim = approach.claimed_saving_nok if key == SAVING else None
        period = periods.get(key, "total")
        reading = check_units(parsed.expression, choices, earlier.currency, period, claim)
    saved_on = _lines_saved_on(reading, lines, context) if key == SAVING and lines else {}
    change, uses = _Change(earlier, baseline, is_saving=key == SAVING), {}
    for leaf, meaning in reading.chosen.items():
        figures = tuple(_figures_meant(leaf, meaning, lines, earlier))
        figures = tuple(each for each in figures if each[0] in saved_on.get(leaf, ())) or figures
        given = parsed.inputs[leaf.text] if isinstance(leaf, Name) else None
        if use := change.of(leaf, meaning, figures, given):
            uses[leaf] = use
    return LineUses(reading, uses)


def _lines_saved_on(
    reading: Reading, lines: Mapping[str, CostLine], context: ValidationContext
) -> dict[Leaf, set[str]]:
    """Give each number the lines of the terms that it stands in, since lines may share a price."""
    parts, doubts = split(reading, lines, context)
    codes: dict[Leaf, set[str]] = {}
    for part in () if doubts else parts:
        for leaf in leaves_in(part.expression):
            codes.setdefault(leaf, set()).add(part.code)
    return codes


def _figures_meant(
    leaf: Leaf, meaning: Meaning, lines: Mapping[str, CostLine], earlier: Baseline
) -> Iterator[Figure]:
    if meaning.equals:
        yield from meaning.equals
        return
    # An input may name another line than the measure's. And the validator cannot tell whether
    # `1400 tonn` is the quantity of a line that has no unit.
    codes = [place.code for place in meaning.places if place.source == BASELINE]
    if isinstance(leaf, Literal) and meaning.origin != "conversion" and not meaning.unit.is_share:
        codes += (code for code, line in lines.items() if not line.unit and meaning.value != 1)
    for code in dict.fromkeys(codes):
        line = earlier.items[code]
        yield from ((code, f) for f in get_args(LineFigure) if getattr(line, f) == meaning.value)


class _Change(NamedTuple):
    earlier: Baseline
    baseline: Baseline
    is_saving: bool

    def of(
        self, leaf: Leaf, meaning: Meaning, figures: tuple[Figure, ...], given: Input | None
    ) -> LineUse | None:
        values = {self._new_value(meaning, figure) for figure in figures}
        if values <= {meaning.value}:
            return None
        is_in_concept = any(place.source not in NUMBER_FILES for place in meaning.places)
        may_be_chance = is_in_concept and not all(map(self._is_distinctive, figures))
        if may_be_chance and given:  # which says that it is the concept's figure
            return None
        is_written = isinstance(leaf, Literal) or bool(given and not given.column)
        is_traced = bool(meaning.equals) or meaning.origin == "line"
        is_sure = len(values) == 1 and is_written and is_traced and not may_be_chance
        return LineUse(figures, values.pop() if is_sure else None)

    def _is_distinctive(self, figure: Figure) -> bool:
        """Say whether a concept that holds this figure repeats the line's. `300 stk` may not."""
        code, field = figure
        units = units_of(self.earlier.items[code], self.earlier.currency)
        return all(unit.dimension for unit in units) or (self.is_saving and field != "quantity")

    def _new_value(self, meaning: Meaning, figure: Figure) -> Decimal | None:
        """Give the new figure in the scale that the old was written in, as for `140 øre/kWh`."""
        (code, field), currency = figure, self.baseline.currency
        before, after = self.earlier.items[code], self.baseline.items.get(code)
        if after is None:
            return None
        old, new = getattr(before, field), getattr(after, field)
        is_same_unit = not before.unit or units_of(before, currency) == units_of(after, currency)
        if not is_same_unit or currency != self.earlier.currency:
            still_holds = figure in recognised(meaning, {code: after}, currency).equals
            return meaning.value if still_holds else None
        if old in (new, meaning.value):
            return meaning.value if old == new else new
        if not old:
            return None
        value = as_decimal(Fraction(meaning.value) * Fraction(new) / Fraction(old))
        return value if len(format_number(value)) < 15 else to_cents(value)
