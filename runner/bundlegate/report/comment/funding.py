"""The part of the gate's comment that says what a change does to the funded set."""

from bundlegate.base.phrases import format_whole
from bundlegate.formats.funding import FundingChange, FundingMove
from bundlegate.report.comment.markup import text
from bundlegate.report.comment.sections import Section


def funding_sections(change: FundingChange | None) -> list[Section]:
    if not (change and change.moves):
        return []
    before, after, moves = change
    leaving = sum(move.why_not is not None for move in moves)
    counts = (len(moves) - leaving, "in"), (leaving, "out")
    title = "The funded set changes: " + ", ".join(f"{n} {way}" for n, way in counts if n)
    within = f"Within {format_whole(after.budget or 0)} {after.currency}"
    budget = "With no budget" if after.budget is None else within
    note = (
        f"{budget}: net present value {format_whole(before.totals.npv)} {before.currency} →"
        f" {format_whole(after.totals.npv)} {after.currency}, at {after.rates.in_words}."
    )
    note += "".join(f" Note: {each.in_words}." for each in after.notes)
    rows = map(_row, sorted(moves, key=lambda move: move.why_not is None))
    return [Section(title, list(rows), note=text(note), weight=4)]


def _row(move: FundingMove) -> str:
    summary = move.standing.summary
    name = text(f"{summary.measure[:120]} ({summary.project_id})")
    if move.why_not is None:
        return f"**Into the funded set**: {name}"
    return f"**Out of the funded set**: {name}: {text(move.why_not.in_words)}"
