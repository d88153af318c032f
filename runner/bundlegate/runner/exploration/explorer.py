"""One exploration, from its first plan to its mandate, recorded however it ends."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from bundlegate.formats.exploration import (
    Content,
    Exploration,
    ExplorationStop,
    Falsification,
    Hypothesis,
    PlanReview,
    Round,
)
from bundlegate.formats.work import TokenUsage
from bundlegate.llm.chat import Request, Unanswered
from bundlegate.llm.client import Models
from bundlegate.llm.session import ModelSession
from bundlegate.llm.tokens import window_tokens
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.llm.window import prompt_room
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.reading.tool_schemas import cost_line_tool, reading_tools
from bundlegate.runner.exploration.brief import Brief
from bundlegate.runner.exploration.evidence import Evidence, Passage
from bundlegate.runner.exploration.hypotheses import hypotheses_of, mandate_of
from bundlegate.runner.exploration.replies import Findings, Ideas, Plan
from bundlegate.runner.exploration.token_breakdown import by_content

EVIDENCE_TOKENS = 5_000  # in one call
TOKENS_A_HYPOTHESIS = 1_500  # the least of those that each hypothesis in a call gets to choose
_SCHEMA_TOKENS = 600
_BYTES_A_TOKEN = 3  # at most; the budget reserves by the byte
_FOR_THE_CHECKER = 8_000  # what the navigator leaves: a call with one hypothesis's evidence
NOTHING_READ = "Nothing has been read yet. Open the concepts that matter with read_file."

# Shown a plan, a person approves or revises it. Raises NotApproved.
Reviewer = Callable[[tuple[str, ...]], PlanReview]


class NotApproved(Exception):
    """No answer came that approves or revises the plan."""


class Explorer:
    def __init__(
        self,
        record: Exploration,
        shelves: Sequence[ReadableBundle],
        models: Models,
        keep: Callable[[Exploration], None],
    ) -> None:
        self._record, self._models, self._keep = record, models, keep
        self._library = library = ReadingTools(shelves, models.window)
        self._brief = Brief(library)
        self._evidence = Evidence(library, datetime.fromisoformat(record.started_at))
        lines = () if self._brief.lists_every_line else (cost_line_tool(library),)
        self._notebook = ToolHistory([*reading_tools(library), *lines])
        self._shown: Sequence[Passage] = ()
        self._by_content = Counter[Content]()
        self._desk = ModelSession(models, record.run_id, on_change=lambda _: self._amend())
        self._desk.on_call = self._tally

    def explore(self, reviewer: Reviewer | None = None) -> Exploration:
        """Never raises for a failed service, a spent budget or Ctrl-C: `stop` tells."""
        if self._models.mode == "live":
            self._library.index.prepare()  # while the manager thinks
        try:
            self._agree_on_a_plan(reviewer)
            self._models.run(self._investigate)
        except KeyboardInterrupt:
            return self._close("interrupted", "it was interrupted")
        except NotApproved as refusal:
            return self._close("not-approved", str(refusal))
        except Unanswered as failure:
            return self._close(failure.stop or "unanswered", failure.plainly)
        if not self._notebook.files_read:
            return self._close("nothing-read", "the navigator read no concept")
        return self._close(None, "")

    def _agree_on_a_plan(self, reviewer: Reviewer | None) -> None:
        """The person is asked between connections, so Ctrl-C and a long pause are both safe."""
        while True:
            prompt = self._brief.for_manager(self._record)
            plan = self._models.run(partial(self._desk.ask, "manager", prompt, Plan))
            self._amend(plan=plan.steps)
            if reviewer is None:
                return
            review = reviewer(plan.steps)
            self._amend(plan_reviews=(*self._record.plan_reviews, review))
            if review.decision == "approve":
                return

    async def _investigate(self) -> None:
        for number in range(1, self._record.announcement.max_rounds + 1):
            if not await self._another_round_after(number):
                break
        waiting = list(self._record.approaches)
        while waiting:
            await asyncio.sleep(0)  # where Ctrl-C gets its turn, if nothing else waits
            tested = {hypothesis.id: hypothesis for hypothesis in await self._test_some(waiting)}
            self._amend(approaches=tuple(tested.get(h.id, h) for h in self._record.approaches))
            waiting = [hypothesis for hypothesis in waiting if hypothesis.id not in tested]

    async def _another_round_after(self, number: int) -> bool:
        brief, notebook, earlier = self._brief, self._notebook, self._record.rounds
        calls_before = len(notebook.entries)
        proposing = brief.for_hypothesiser(self._record)
        navigating = brief.for_navigator(self._record)
        later = _FOR_THE_CHECKER if self._evidence.passages else 0
        ended = await self._desk.browse("navigator", navigating, notebook, proposing, later)
        files = tuple(notebook.files_read)
        done = Round(round=number, reading_ended=ended, files_read=files)
        if not files:
            self._amend(rounds=(*earlier, done.model_copy(update={"still_missing": NOTHING_READ})))
            return True
        self._amend(rounds=(*earlier, done))
        choices = {"citations": files, "affected_codes": brief.codes}
        ideas = await self._desk.ask("hypothesiser", proposing, Ideas, lambda: choices, notebook)
        most = self._record.announcement.max_approaches
        hypotheses, corrections = hypotheses_of(ideas.approaches, self._library, files, most)
        missing = ideas.still_missing.strip()
        said = {"proposed": tuple(i.label for i in ideas.approaches), "still_missing": missing}
        self._amend(
            rounds=(*earlier, done.model_copy(update=said)),
            approaches=hypotheses,
            corrections=corrections,
        )
        # A round that read nothing new would only be repeated by the next.
        has_moved = len(notebook.entries) > calls_before
        is_wanting = bool(missing or (corrections and not hypotheses))
        return is_wanting and has_moved and ended != "budget"

    async def _test_some(self, waiting: Sequence[Hypothesis]) -> list[Hypothesis]:
        """The first of them, in one call. If all the evidence fits, that call tests them all."""
        evidence, room = self._evidence, self._room_for_evidence(waiting)
        all_fits = evidence.fits(room)
        hypotheses = waiting if all_fits else waiting[: max(1, room // TOKENS_A_HYPOTHESIS)]
        self._shown = shown = evidence.bearing_on(hypotheses, room)
        if not shown:
            return [_with(h, evidence.none_shown(h)) for h in hypotheses]
        prompt = self._brief.for_checker(self._record, hypotheses, shown)
        paths = list(dict.fromkeys(passage.path for passage in shown))
        choices = {"id": [hypothesis.id for hypothesis in hypotheses], "concept": paths}
        try:
            reply = await self._desk.ask("checker", prompt, Findings, lambda: choices)
        except Unanswered as failure:
            if failure.stop:
                raise
            return [_with(h, evidence.undecided(h, str(failure), shown)) for h in hypotheses]
        if not all_fits:  # one that the checker passed over gets another call, and more of the room
            named = {finding.id.strip() for finding in reply.findings}
            hypotheses = [h for h in hypotheses if h.id in named] or hypotheses[:1]
        return [_with(h, evidence.weigh(h, reply.findings, shown)) for h in hypotheses]

    def _room_for_evidence(self, hypotheses: Sequence[Hypothesis]) -> int:
        models = self._models
        bare = Request("checker", self._brief.for_checker(self._record, hypotheses, ()).messages())
        taken = window_tokens(bare) + _SCHEMA_TOKENS
        affordable = max(models.budget.left // _BYTES_A_TOKEN - taken, TOKENS_A_HYPOTHESIS)
        return min(prompt_room(models.profile, models.window) - taken, affordable, EVIDENCE_TOKENS)

    def _close(self, stop: ExplorationStop | None, reason: str) -> Exploration:
        """Hypotheses that were paid for make a mandate, also if they could not all be tested."""
        record = self._record
        has_mandate = stop is None or bool(record.approaches)
        mandate = mandate_of(record.announcement.question, record.approaches)
        self._amend(
            completed=stop is None,
            stop=stop,
            stop_reason=reason,
            mandate=mandate if has_mandate else None,
        )
        return self._record

    def _tally(self, request: Request, usage: TokenUsage) -> None:
        evidence = (passage.text for passage in self._shown)
        self._by_content += by_content(request, usage, self._notebook.entries, evidence)

    def _amend(self, **fields: object) -> None:
        work = self._desk.work
        counts = {
            "tool_calls": work.tool_calls,
            "tokens_by_role": work.tokens_by_role,
            "tokens_by_content": dict(self._by_content),
            "parse_failures": tuple(self._desk.parse_failures),
        }
        self._record = self._record.model_copy(update={**fields, **counts})
        self._keep(self._record)


def _with(hypothesis: Hypothesis, falsification: Falsification) -> Hypothesis:
    return hypothesis.model_copy(update={"falsification": falsification})
