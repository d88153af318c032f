"""Finds the columns in which the phrases of a table's rows line up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bundlegate.authoring.ingest.pdf.lines import Line, Phrase

WRAPPED_DISTANCE = 1.3  # of the font's size; the lines of one cell are closer than this


@dataclass(eq=False)
class Column:
    """It widens as phrases and headings are put in it."""

    left: float
    right: float
    has_figures: bool = False
    has_heading: bool = False
    rows: set[int] = field(default_factory=set)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlaps(self, phrase: Phrase) -> bool:
        return phrase.left < self.right and self.left < phrase.right

    def widen(self, other: "Phrase | Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


def columns_of(rows: Sequence[Line]) -> list[Column] | None:
    """The columns, or None if a figure would stand in two, or share one with another."""
    columns: list[Column] = []
    phrases = [(number, it) for number, row in enumerate(rows) for it in row.phrases]
    # Narrow ones first, so that a long text cannot join columns that figures keep apart.
    for row, phrase in sorted(
        phrases, key=lambda it: (not it[1].is_figure, it[1].right - it[1].left)
    ):
        touched = [column for column in columns if column.overlaps(phrase)]
        filled = [row, *(number for column in touched for number in column.rows)]
        if len(set(filled)) < len(filled):
            if phrase.is_figure:
                return None
            continue
        if not phrase.is_figure and any(column.has_figures for column in touched):
            continue
        joined = Column(phrase.left, phrase.right, phrase.is_figure, rows=set(filled))
        for column in touched:
            joined.widen(column)
            columns.remove(column)
        columns.append(joined)
    if len(rows) > 4:  # one stray text, such as `Total`, makes no column between two others
        first = min(it.left for it in columns)
        columns = [it for it in columns if it.has_figures or len(it.rows) > 1 or it.left == first]
    return sorted(columns, key=lambda it: it.left) if len(columns) > 1 else None
