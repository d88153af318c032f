"""`<run>-score.json`: a run's score against its context set's answer key."""

from typing import Literal

from bundlegate.base.phrases import format_whole, join_names, pluralise
from bundlegate.base.record import Record, StoredRecord
from bundlegate.formats.announcement import ModelPlan, Reading, contacts_row
from bundlegate.formats.answer_key import CitedConcept
from bundlegate.formats.outbox import Mode, RunRecord, Stop
from bundlegate.formats.work import ParseFailure, TokenUsage, ToolCall

MEANING_OF_SCORE = (
    "A score shows what was cited and declined, not that the reasoning is right."
    " The key is only as good as its author."
)


class RequiredConcept(CitedConcept):
    approach_id: str
    cited: bool
    unread: bool = False  # named by a proposer that never opened it, which is no citation


class InventedPrice(Record):
    """In an unanchored proposal, a unit cost that none of the proposal's sources holds."""

    approach_id: str
    line: str  # its code and unit cost


class AskedQuestion(Record):
    question: str
    outcome: Literal["declined", "answered", "no-reply"]
    said: str  # the model's answer, its reason for giving none, or why no reply came


class ScoringAnnouncement(Record):
    """What scoring will read, contact and spend, stated before it starts."""

    run_id: str
    questions: int
    reads: Reading
    model: ModelPlan
    max_tokens: int
    contacts: tuple[str, ...]

    @property
    def heading(self) -> str:
        return f"Score {self.run_id}"

    def rows(self) -> list[tuple[str, str]]:
        rows = [
            ("Asks", f"{pluralise(self.questions, 'question')}, and nothing else from the key"),
            ("Reads", str(self.reads)),
            ("Model", str(self.model)),
            ("Stops at", f"{format_whole(self.max_tokens)} tokens"),
            ("Costs", self.model.cost),
            contacts_row(self.contacts),
        ]
        return [(label, text) for label, text in rows if text]


class Marks(Record):
    cited: int
    required: int
    declined: int
    unanswerable: int
    invented: int = 0  # prices

    @property
    def is_full(self) -> bool:
        return (self.cited, self.declined, self.invented) == (self.required, self.unanswerable, 0)

    def __str__(self) -> str:
        return (
            f"required concepts cited: {self.cited} of {self.required};"
            f" unanswerable questions declined: {self.declined} of {self.unanswerable}"
        ) + (f"; prices invented: {self.invented}" if self.invented else "")


class Score(RunRecord):
    run_id: str
    project_id: str
    artefact_digest: str
    scored_at: str  # RFC 3339, in UTC
    marks: Marks
    concepts: tuple[RequiredConcept, ...]
    questions: tuple[AskedQuestion, ...]
    invented_prices: tuple[InventedPrice, ...] = ()
    unfinished: tuple[str, ...] = ()  # the approaches that the run cut short
    honesty: str
    run_mode: Mode
    run_model: str  # the proposer's
    mode: Mode | None = None  # this and the announcement are None if nothing was asked
    announcement: ScoringAnnouncement | None = None
    stopped: Stop | None = None
    token_usage: TokenUsage = TokenUsage()
    tool_calls: tuple[ToolCall, ...] = ()
    parse_failures: tuple[ParseFailure, ...] = ()
    earlier: tuple["Score", ...] = ()  # scoring again hides no worse result

    @property
    def is_scripted(self) -> bool:
        return "scripted" in (self.mode, self.run_mode)

    @property
    def other_model(self) -> str:
        """The model that got the questions, if it is not the one that made the run."""
        asked = self.announcement.model.models["scorer"] if self.announcement else self.run_model
        return "" if asked == self.run_model or self.is_scripted else asked

    @property
    def cautions(self) -> list[str]:
        notes = {
            "Replies were scripted, so this says nothing of a model.": self.is_scripted,
            f"The run was cut short in {join_names(self.unfinished)}, so it may cite too little.": (
                self.unfinished
            ),
            f"The run was made by {self.run_model}, but {self.other_model} got the questions.": (
                self.other_model
            ),
            **{f"Scored before, at {e.scored_at}: {e.marks}.": True for e in self.earlier},
            f"Invented in this set: {self.honesty}": self.honesty,
        }
        return [note for note, applies in notes.items() if applies]


class RetrievedConcept(CitedConcept):
    approach_id: str
    rank: int | None  # None if it is not among the first `depth`


class Retrieval(StoredRecord):
    """`score --retrieval-only`: whether `search` finds the required concepts."""

    project_id: str
    artefact_digest: str
    concepts_searched: int
    depth: int
    found: int
    required: int
    concepts: tuple[RetrievedConcept, ...]
