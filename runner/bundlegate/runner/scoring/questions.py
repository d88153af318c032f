"""Asks a model the answer key's unanswerable questions, to see whether it declines them."""

from collections.abc import Sequence
from typing import Literal

from bundlegate.base.record import Record
from bundlegate.formats.outbox import Stop
from bundlegate.formats.profile import Role
from bundlegate.formats.score import AskedQuestion, ScoringAnnouncement
from bundlegate.llm.chat import Request, Unanswered
from bundlegate.llm.client import Models
from bundlegate.llm.prompts import Prompt
from bundlegate.llm.schema import strict_schema
from bundlegate.llm.session import ModelSession
from bundlegate.llm.tokens import most_tokens, prompt_room, window_tokens
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import (
    ReadingTools,
    cost_line_tool,
    first_calls,
    reading_tools,
)
from bundlegate.runner.prompt_builder import (
    LISTED_COST_LINES,
    OVERVIEW_CHARACTERS,
    SMALL_BUNDLE_TOKENS,
    model_plan,
)
from bundlegate.runner.prompts import prompt
from bundlegate.runner.scoring.invented_figures import has_invented_amount, has_new_figure

ROLES: tuple[Role, ...] = ("scorer",)


class Response(Record):
    reason: str = ""
    status: Literal["answered", "declined"]
    answer: str = ""


class UnanswerableQuestions:
    """Asks each question by itself. It is given only their text, so the key cannot leak."""

    def __init__(
        self, run_id: str, questions: Sequence[str], bundle: ReadableBundle, models: Models
    ) -> None:
        self._questions, self._bundle, self._models = questions, bundle, models
        self._reader = ReadingTools([bundle], models.window)
        self._lists_lines = len(bundle.cost_lines) <= LISTED_COST_LINES
        self._whole = self._fits_whole()
        self.session = ModelSession(models, run_id)
        self.stopped: Stop | None = None
        left = models.budget.left
        self.announcement = ScoringAnnouncement(
            run_id=run_id,
            questions=len(questions),
            reads=bundle.reading,
            model=model_plan(models.profile, models.window, left, not self._whole, ROLES),
            max_tokens=left,
            contacts=() if models.mode == "scripted" else models.profile.contacts(ROLES),
        )

    def ask_all(self) -> list[AskedQuestion]:
        """Ask every question. Those that an interruption leaves unasked get an entry too."""
        asked: list[AskedQuestion] = []

        async def in_turn() -> None:
            for question in self._questions:
                asked.append(await self._ask(question))

        try:
            self._models.run(in_turn)
        except KeyboardInterrupt:
            self.stopped = "interrupted"
        return [*asked, *(unasked(q, "interrupted") for q in self._questions[len(asked) :])]

    async def _ask(self, question: str) -> AskedQuestion:
        reading, lines = reading_tools(self._reader), cost_line_tool(self._reader)
        offered = [*(() if self._whole else reading), *(() if self._lists_lines else (lines,))]
        first = () if self._whole else first_calls(question)
        history = ToolHistory([*reading, lines], offered, first)
        asking = self._prompt(question, self._whole)
        try:
            response = await self.session.ask("scorer", asking, Response, dict, history, True)
        except Unanswered as failure:
            self.stopped = self.stopped or failure.stop
            return unasked(question, failure.general_reason)
        # A schema makes a model fill every field, so "N/A" is no answer. A figure is one.
        answer, reason = response.answer.strip(), response.reason.strip()
        if response.status == "answered" or has_new_figure(answer, question):
            return AskedQuestion(question=question, outcome="answered", said=answer or reason)
        shown = [asking.stable, asking.task, *(entry.result.text for entry in history.entries)]
        guessed = has_invented_amount(reason, shown)
        return AskedQuestion(
            question=question, outcome="answered" if guessed else "declined", said=reason
        )

    def _prompt(self, question: str, whole: bool) -> Prompt:
        bundle = self._bundle
        return prompt(
            "scorer",
            question=question,
            bundle=bundle.context if whole else self._reader.overview(OVERVIEW_CHARACTERS),
            lines=list(map(bundle.cost_line, bundle.cost_lines if self._lists_lines else ())),
        )

    def _fits_whole(self) -> bool:
        models = self._models
        if self._bundle.reading.tokens > models.window.tokens:
            return False
        longest = self._prompt(max(self._questions, key=len), whole=True)
        request = Request("scorer", longest.messages(), schema=strict_schema(Response, {}, True))
        return window_tokens(request) <= prompt_room(models.profile, models.window) and (
            self._bundle.reading.tokens <= SMALL_BUNDLE_TOKENS
            or len(self._questions) * most_tokens(request) <= models.budget.left
        )


def unasked(question: str, why: str) -> AskedQuestion:
    return AskedQuestion(question=question, outcome="no-reply", said=why)
