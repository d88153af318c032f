"""A run's score, for its comment."""

from bundlegate.formats.score import MEANING_OF_SCORE, Score
from bundlegate.report.comment.markup import folded, table, text

MOST_ROWS = 30


def score_block(score: Score) -> str:
    """Write a run's score, with what fell short folded below it."""
    head = f"{'✅' if score.marks.is_full else '⚠️'} **Against the answer key**, {score.marks}."
    missed = [
        (
            "Not read" if c.unread else "Not cited",
            text(f"{c.title} ({c.path})"),
            text(c.approach_id),
        )
        for c in score.concepts
        if not c.cited
    ]
    answered = [
        ("Answered" if q.outcome == "answered" else "No reply", text(q.question), text(q.said))
        for q in score.questions
        if q.outcome != "declined"
    ]
    invented = [("Invented", text(p.line), text(p.approach_id)) for p in score.invented_prices]
    blocks = [head]
    if rows := [*invented, *answered, *missed]:
        shown = rows[:MOST_ROWS]
        summary = f"What fell short ({len(shown)} of {len(rows)} shown)"
        blocks.append(folded(summary, table(("Fault", "What", "Detail"), shown)))
    blocks.append(" ".join([MEANING_OF_SCORE, *map(text, score.cautions)]))
    return "\n\n".join(blocks)
