"""Compares a formula with the figure that a small checker finds for the measure in its source.

Shown a formula, such a model approves nearly any. Shown only the source, it mostly finds the
figure that says what the measure changes, and a formula without that figure is rejected.
"""

from bundlegate.base.record import Record
from bundlegate.formats.proposal import Trace
from bundlegate.validator.context import ValidationContext


class KeyFigure(Record):
    figure: str


class SourceFigures:
    """The figures of the concepts behind a formula, each as it is written."""

    def __init__(self, paths: list[str], trace: Trace, context: ValidationContext) -> None:
        figures = [figure for path in paths for figure in context.files[path].reader.figures]
        values = {given.value for given in trace.inputs}
        used = {place.words for given in trace.inputs for place in given.places}
        used |= {figure.words for figure in figures if figure.value in values}
        ranges = {figure.range for figure in figures if figure.range and figure.words in used}
        used |= {figure.words for figure in figures if figure.range in ranges}
        # Money in a unit that the formula has no use for is mostly an investment.
        units = {figure.unit.dimension for figure in figures if figure.words in used}
        rivals = (f for f in figures if not f.unit.currencies or f.unit.dimension in units)
        self.choices = list(dict.fromkeys(figure.words for figure in rivals))
        self.left_out = set(self.choices) - used

        # The model picks wrongly often enough that it is not asked where a formula has support
        # of its own: it works out a change from before and after, or the source has its result.
        subtracts = any(isinstance(piece, str) and "-" in piece for piece in trace.pieces)
        is_stated = trace.result not in values and any(
            figure.value == trace.result and figure.unit.currencies for figure in figures
        )
        self.is_worth_asking = bool(self.left_out) and not subtracts and not is_stated
