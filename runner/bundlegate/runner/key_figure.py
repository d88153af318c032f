"""Compares a formula with the figure that a small checker finds for the measure in its source.

Shown a formula, such a model approves nearly any. Shown only the source, it mostly finds the
figure that says what the measure changes, and a formula without that figure is suspect.
"""

from itertools import permutations

from bundlegate.base.record import Record
from bundlegate.formats.proposal import Judgement
from bundlegate.validator.context import ValidationContext

SOURCE_CHARACTERS = 4_000  # so that the question fits a window of 4,096 tokens


class KeyFigure(Record):
    figure: str


class SourceFigures:
    """The figures of the concepts behind a formula, each as it is written."""

    def __init__(self, paths: list[str], judgement: Judgement, context: ValidationContext) -> None:
        assert judgement.trace
        figures = [figure for path in paths for figure in context.files[path].reader.figures]
        inputs, result = [given.value for given in judgement.trace.inputs], judgement.trace.result
        worked_out = {
            result,
            *(result / line.unit_cost for line in judgement.lines if line.unit_cost),
            *(before - after for before, after in permutations(inputs, 2)),
        }
        used = {f.words for f in figures if f.value in inputs or f.value in worked_out}
        # Money in a unit that the formula has no use for is mostly an investment.
        units = {figure.unit.dimension for figure in figures if figure.words in used}
        rivals = (f for f in figures if not f.unit.currencies or f.unit.dimension in units)
        self.every = list(dict.fromkeys(figure.words for figure in rivals))
        self.left_out = set(self.every) - used
        # Then the source has done the same sum, which says more than a small model could.
        self.states_the_result = result not in inputs and any(
            figure.value == result and figure.unit.currencies for figure in figures
        )
