"""A run's score, for its comment."""

from bundlegate.formats.score import MEANING_OF_SCORE, Score
from bundlegate.github.markup import folded, table, text

MOST_ROWS = 30


def score_block(score: Score) -> str:
    """The marks, with what fell short folded below them."""
    head = f"{'✅' if score.marks.is_full else '⚠️'} **Against the answer key**, {score.marks}."
    missed = [
        ("Not cited", text(f"{concept.title} ({concept.path})"), text(concept.approach_id))
        for concept in score.concepts
        if not concept.cited
    ]
    answered = [
        ("Answered" if q.outcome == "answered" else "No reply", text(q.question), text(q.said))
        for q in score.questions
        if q.outcome != "declined"
    ]
    blocks = [head]
    if rows := [*answered, *missed]:
        shown = rows[:MOST_ROWS]
        summary = f"What fell short ({len(shown)} of {len(rows)} shown)"
        blocks.append(folded(summary, table(("Fault", "What", "Detail"), shown)))
    blocks.append(" ".join([MEANING_OF_SCORE, *map(text, score.cautions)]))
    return "\n\n".join(blocks)
