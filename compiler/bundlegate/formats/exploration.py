"""`--explore-config`, and `<run>-exploration.json`: how a question became a mandate."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from bundlegate.base.phrases import format_whole, pluralise
from bundlegate.base.record import Record, StoredRecord
from bundlegate.formats.announcement import ModelPlan, Reading, contacts_row
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.formats.outbox import RUN_FORMAT, Mode, Stop
from bundlegate.formats.work import LookupsEnded, ParseFailure, TokenUsage, ToolCall

Standing = Literal["refuted", "survived", "undecided"]
ExplorationStop = Stop | Literal["unanswered", "not-approved", "nothing-read", "killed"]
Content = Literal["instructions", "task", "definitions", "listings", "documents", "replies"]

MEANING_OF_STANDING: Mapping[Standing, str] = {
    "refuted": "a model found it contradicted by evidence, and it is left out of the mandate",
    "survived": "a model saw no contradiction in the evidence that it was shown; that is no proof",
    "undecided": "it is neither supported nor ruled out, and stays in the mandate",
}


class ExploreConfig(Record):
    """`--explore-config`: the limits of an exploration."""

    max_rounds: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    max_approaches: Annotated[PositiveInt, Field(le=8)] = 3


class ExplorationAnnouncement(Record):
    """What an exploration will read, contact and spend, stated before it starts."""

    question: str
    reads: tuple[Reading, ...]
    dimension: str | None
    model: ModelPlan
    max_rounds: int
    max_tokens: int
    max_approaches: int
    contacts: tuple[str, ...]

    @property
    def heading(self) -> str:
        return "Exploration"

    def rows(self) -> list[tuple[str, str]]:
        approaches = pluralise(self.max_approaches, "approach", "approaches")
        rounds = pluralise(self.max_rounds, "round")
        rows = [
            ("Question", self.question),
            *(("Searches", str(reading)) for reading in self.reads),
            ("Scoped to", self.dimension or ""),
            ("Model", str(self.model)),
            ("Stops at", f"{rounds} / {format_whole(self.max_tokens)} tokens / {approaches}"),
            ("Costs", self.model.cost),
            contacts_row(self.contacts),
        ]
        return [(label, text) for label, text in rows if text]


class PlanReview(Record):
    plan: tuple[str, ...]  # as it was shown
    decision: Literal["approve", "revise"]
    text: str = ""  # verbatim


class Round(Record):
    round: int
    reading_ended: LookupsEnded
    files_read: tuple[str, ...]  # so far
    proposed: tuple[str, ...] = ()  # labels
    still_missing: str = ""  # what the hypothesiser wanted read next


class DiscountedCitation(Record):
    path: str
    why: str


class Falsification(Record):
    """The result of testing a hypothesis against the evidence."""

    outcome: Standing
    reason: str
    concept: str | None = None  # the one that refutes it, or that it was held against
    quote: str = ""  # found in that concept
    items_seen: int = 0  # the concepts that count as evidence and were shown
    evidence_concepts: int = 0
    passages_seen: int = 0
    evidence_passages: int = 0
    discounted: tuple[DiscountedCitation, ...] = ()  # its citations that are no evidence

    @property
    def coverage(self) -> str:
        return (
            f"shown {self.passages_seen} of {pluralise(self.evidence_passages, 'passage')},"
            f" from {self.items_seen} of {pluralise(self.evidence_concepts, 'concept')}"
            " that can be evidence"
        )


class Hypothesis(Approach):
    citations: tuple[str, ...]  # as the tools name them
    falsification: Falsification

    @property
    def approach(self) -> Approach:
        """The hypothesis as an approach, without its citations, which may name other bundles."""
        names = Approach.model_fields.keys() - {"citations"}
        return Approach(**{name: getattr(self, name) for name in names})


class Exploration(StoredRecord):
    """An exploration's record. It is rewritten after every step, to outlive a failure or a kill."""

    format: int = RUN_FORMAT
    run_id: str
    started_at: str  # RFC 3339, in UTC
    mode: Mode
    announcement: ExplorationAnnouncement
    completed: bool = False
    stop: ExplorationStop | None = "killed"
    stop_reason: str = "the process ended before the exploration did, or it still goes on"
    plan: tuple[str, ...] = ()  # the latest
    plan_reviews: tuple[PlanReview, ...] = ()
    rounds: tuple[Round, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    approaches: tuple[Hypothesis, ...] = ()
    corrections: tuple[str, ...] = ()  # what the hypothesiser wrote that was not kept, and why
    mandate: Mandate | None = None
    tokens_by_role: Mapping[str, TokenUsage] = {}
    # Each call's input is shared out by bytes, since no server counts the parts.
    tokens_by_content: Mapping[Content, int] = {}
    parse_failures: tuple[ParseFailure, ...] = ()

    @property
    def token_usage(self) -> TokenUsage:
        return TokenUsage.sum_of(self.tokens_by_role.values())

    @property
    def revisions(self) -> list[str]:
        return [review.text for review in self.plan_reviews if review.decision == "revise"]
