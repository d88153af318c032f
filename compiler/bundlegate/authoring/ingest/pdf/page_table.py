"""A table that was found on a PDF page, by its rules or by its figures."""

from collections.abc import Sequence
from typing import NamedTuple

from bundlegate.authoring.ingest.cell_grid import Grid
from bundlegate.authoring.ingest.pdf.words import Word

Span = tuple[float, float]


class PageTable(NamedTuple):
    grids: Sequence[Grid]  # several, if new headings follow inside it
    columns: Sequence[Span]  # the left and right edge of each, as `Grid.columns` counts them
    words: frozenset[Word]
    top: float
    is_sure: bool = True  # that each text has a column of its own
