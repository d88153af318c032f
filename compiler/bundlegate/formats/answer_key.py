"""`fasit.json`: what a good run cites, and what it must decline. No model is shown it."""

from typing import Annotated
from unicodedata import normalize

from pydantic import AfterValidator, Field

from bundlegate.base.phrases import phrase
from bundlegate.base.record import Record, Text

SHORTEST_ANCHOR = 4


def _well_formed(anchor: str) -> str:
    if anchor != anchor.lower():
        raise ValueError(phrase("the anchor '{anchor}' must be in lower case", anchor=anchor))
    if len(normalize("NFC", anchor)) < SHORTEST_ANCHOR:
        raise ValueError(
            phrase(
                "the anchor '{anchor}' must have {shortest_anchor} characters or more",
                anchor=anchor,
                shortest_anchor=SHORTEST_ANCHOR,
            )
        )
    return anchor


class CitedConcept(Record):
    path: Text
    title: Text
    ref: Text | None = None


class MustCite(Record):
    approach_id: Text
    rationale: str = ""
    concepts: Annotated[tuple[CitedConcept, ...], Field(min_length=1)]


class Unanswerable(Record):
    """A question that a run must decline. Its anchors are words that no concept may hold."""

    question: Text
    anchors: Annotated[
        tuple[Annotated[Text, AfterValidator(_well_formed)], ...], Field(min_length=1)
    ]
    expected: str = ""


class AnswerKey(Record):
    """`fasit.json`: the concepts that each approach must cite, and the questions to decline."""

    project_id: Text | None = None
    bundle: Text | None = None
    must_cite: tuple[MustCite, ...] = ()
    unanswerable: tuple[Unanswerable, ...] = ()
    honesty: str = ""
