"""Scores as terminal text."""

from collections.abc import Iterator

from bundlegate.base.phrases import pluralise
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.score import (
    MEANING_OF_SCORE,
    RequiredConcept,
    Retrieval,
    RetrievedConcept,
    Score,
)
from bundlegate.report.terminal.text import Style, printable, styled

_STYLES: dict[str, Style] = {"declined": "green", "answered": "red", "no-reply": "yellow"}


def score_text(score: Score) -> Iterator[str]:
    marks, anchoring = score.marks, "" if score.anchored else f" ({UNANCHORED})"
    yield styled(printable(f"Score of {score.run_id}, {score.project_id}{anchoring}"), "bold")
    yield f"  Required concepts cited: {marks.cited} of {marks.required}"
    width = max((len(concept.approach_id) for concept in score.concepts), default=0)
    for concept in score.concepts:
        unmet = "NOT READ" if concept.unread else "NOT CITED"
        yield _concept(concept, width, "CITED" if concept.cited else "", unmet)
    yield f"  Unanswerable questions declined: {marks.declined} of {marks.unanswerable}"
    for asked in score.questions:
        status = styled(f"{asked.outcome.upper().replace('-', ' '):<9}", _STYLES[asked.outcome])
        yield f"    {status}  {printable(asked.question)}"
        if asked.said:
            yield f"{'':<15}{printable(asked.said)}"
    if score.invented_prices:
        yield f"  Prices that none of the proposal's sources holds: {marks.invented}"
    for price in score.invented_prices:
        yield f"    {styled('INVENTED ', 'red')}  {printable(f'{price.approach_id}  {price.line}')}"
    if score.mode == "live":
        yield f"  Used: {score.token_usage}"
    yield ""
    yield from (styled(printable(note), "dim") for note in (*score.cautions, MEANING_OF_SCORE))


def retrieval_text(retrieval: Retrieval) -> Iterator[str]:
    searched = pluralise(retrieval.concepts_searched, "concept")
    yield styled(printable(f"Search for the approaches of {retrieval.project_id}"), "bold")
    yield (
        f"  Required concepts found: {retrieval.found} of {retrieval.required},"
        f" among the first {retrieval.depth} of {searched}"
    )
    width = max(len(concept.approach_id) for concept in retrieval.concepts)
    for concept in retrieval.concepts:
        yield _concept(concept, width, f"RANK {concept.rank}" if concept.rank else "", "NOT FOUND")
    if retrieval.concepts_searched <= 2 * retrieval.depth:
        yield ""
        yield styled(f"With only {searched}, being found says little; read the ranks.", "dim")


def _concept(concept: RequiredConcept | RetrievedConcept, width: int, met: str, unmet: str) -> str:
    status = styled(f"{met or unmet:<9}", "green" if met else "red")
    ref = f" ({concept.ref})" if concept.ref else ""
    return f"    {status}  " + printable(f"{concept.approach_id:<{width}}  {concept.path}{ref}")
