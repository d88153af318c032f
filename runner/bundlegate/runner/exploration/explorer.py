"""Runs one exploration from its plan to its mandate, and saves its record after every step."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from bundlegate.formats.announcement import Caps
from bundlegate.formats.exploration import (
    Content,
    Exploration,
    ExplorationAnnouncement,
    ExplorationStop,
    Falsification,
    Hypothesis,
    PlanReview,
    Round,
)
from bundlegate.formats.profile import Role
from bundlegate.formats.work import TokenUsage
from bundlegate.llm.chat import Request, Unanswered
from bundlegate.llm.client import Models
from bundlegate.llm.session import ModelSession
from bundlegate.llm.tokens import prompt_room, window_tokens
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import (
    ReadingTools,
    cost_line_tool,
    first_calls,
    reading_tools,
)
from bundlegate.runner.exploration.evidence import Evidence, Findings, Passage
from bundlegate.runner.exploration.hypotheses import hypotheses_of, mandate_of
from bundlegate.runner.exploration.roles import ExplorationPrompts, Ideas, Plan
from bundlegate.runner.exploration.token_breakdown import tokens_by_content
from bundlegate.runner.prompt_builder import model_plan

ROLES: tuple[Role, ...] = ("manager", "navigator", "hypothesiser", "checker")
EVIDENCE_TOKENS = 5_000  # in one call
TOKENS_PER_HYPOTHESIS = 1_500  # the least of those that each hypothesis in a call gets to choose
_SCHEMA_TOKENS = 600
_BYTES_PER_TOKEN = 3  # at most; the budget reserves by the byte
_CHECKER_TOKENS = 8_000  # what the navigator leaves: a call with one hypothesis's evidence
NOTHING_READ = "Nothing has been read yet. Open the concepts that matter with read_file."

# Shown a plan, a person approves or revises it. Raises NotApproved.
Reviewer = Callable[[tuple[str, ...]], PlanReview]


class NotApproved(Exception):
    """No answer came that approves or revises the plan."""


def announce_exploration(
    question: str,
    bundles: Sequence[ReadableBundle],
    models: Models,
    caps: Caps,
    max_approaches: int,
) -> ExplorationAnnouncement:
    """State what an exploration will read, contact and spend."""
    profile, dimension = models.profile, bundles[0].dimension
    return ExplorationAnnouncement(
        question=question,
        reads=tuple(bundle.reading for bundle in bundles),
        dimension=dimension.dimension if dimension else None,
        model=model_plan(profile, models.window, caps.max_tokens, navigates=True, roles=ROLES),
        max_rounds=caps.max_rounds,
        max_tokens=caps.max_tokens,
        max_approaches=max_approaches,
        contacts=() if models.mode == "scripted" else profile.contacts(ROLES),
    )


class Explorer:
    def __init__(
        self,
        record: Exploration,
        bundles: Sequence[ReadableBundle],
        models: Models,
        keep: Callable[[Exploration], None],
    ) -> None:
        self._record, self._models, self._save = record, models, keep
        self._reader = reader = ReadingTools(bundles, models.window)
        self._prompts = ExplorationPrompts(reader)
        self._evidence = Evidence(reader, datetime.fromisoformat(record.started_at))
        lines = () if self._prompts.lists_every_line else (cost_line_tool(reader),)
        first = first_calls(record.announcement.question)
        self._history = ToolHistory([*reading_tools(reader), *lines], first_calls=first)
        self._shown: Sequence[Passage] = ()
        self._by_content = Counter[Content]()
        self._session = ModelSession(
            models, record.run_id, on_change=lambda _: self._update_record()
        )
        self._session.on_call = self._count_tokens

    def explore(self, reviewer: Reviewer | None = None) -> Exploration:
        """Run the exploration. After a failure or Ctrl-C, the record's `stop` says why it ended."""
        if self._models.mode == "live":
            self._reader.index.prepare()  # while the manager thinks
        try:
            self._agree_on_a_plan(reviewer)
            self._models.run(self._investigate)
        except KeyboardInterrupt:
            return self._close("interrupted", "it was interrupted")
        except NotApproved as refusal:
            return self._close("not-approved", str(refusal))
        except Unanswered as failure:
            return self._close(failure.stop or "unanswered", failure.general_reason)
        if not self._history.files_read:
            return self._close("nothing-read", "the navigator read no concept")
        return self._close(None, "")

    def _agree_on_a_plan(self, reviewer: Reviewer | None) -> None:
        """Ask the manager for a plan, and for revisions until the reviewer approves.

        The reviewer is asked between connections, so Ctrl-C and a long pause are both safe.
        """
        while True:
            prompt = self._prompts.for_manager(self._record)
            plan = self._models.run(partial(self._session.ask, "manager", prompt, Plan))
            self._update_record(plan=plan.steps)
            if reviewer is None:
                return
            review = reviewer(plan.steps)
            self._update_record(plan_reviews=(*self._record.plan_reviews, review))
            if review.decision == "approve":
                return

    async def _investigate(self) -> None:
        for number in range(1, self._record.announcement.max_rounds + 1):
            if not await self._read_and_propose(number):
                break
        waiting = list(self._record.approaches)
        while waiting:
            await asyncio.sleep(0)  # where Ctrl-C gets its turn, if nothing else waits
            tested = {hypothesis.id: hypothesis for hypothesis in await self._test_some(waiting)}
            self._update_record(
                approaches=tuple(tested.get(h.id, h) for h in self._record.approaches)
            )
            waiting = [hypothesis for hypothesis in waiting if hypothesis.id not in tested]

    async def _read_and_propose(self, number: int) -> bool:
        """Run one round of reading and proposing, and say whether another is worthwhile."""
        prompts, history, earlier = self._prompts, self._history, self._record.rounds
        calls_before = len(history.entries)
        proposing = prompts.for_hypothesiser(self._record)
        navigating = prompts.for_navigator(self._record)
        later = _CHECKER_TOKENS if self._evidence.passages else 0
        ended = await self._session.browse("navigator", navigating, history, proposing, later)
        files = tuple(history.files_read)
        done = Round(round=number, reading_ended=ended, files_read=files)
        if not files:
            self._update_record(
                rounds=(*earlier, done.model_copy(update={"still_missing": NOTHING_READ}))
            )
            return True
        self._update_record(rounds=(*earlier, done))
        choices = {"citations": files, "affected_codes": prompts.codes}
        ideas = await self._session.ask("hypothesiser", proposing, Ideas, lambda: choices, history)
        most = self._record.announcement.max_approaches
        hypotheses, corrections = hypotheses_of(ideas.approaches, self._reader, files, most)
        missing = ideas.still_missing.strip()
        said = {"proposed": tuple(i.label for i in ideas.approaches), "still_missing": missing}
        self._update_record(
            rounds=(*earlier, done.model_copy(update=said)),
            approaches=hypotheses,
            corrections=corrections,
        )
        # A round that read nothing new would only be repeated by the next.
        has_moved = len(history.entries) > calls_before
        is_wanting = bool(missing or (corrections and not hypotheses))
        return is_wanting and has_moved and ended != "budget"

    async def _test_some(self, waiting: Sequence[Hypothesis]) -> list[Hypothesis]:
        """Test as many of the waiting hypotheses as one call has room for."""
        evidence, room = self._evidence, self._room_for_evidence(waiting)
        all_fits = evidence.fits(room)
        hypotheses = waiting if all_fits else waiting[: max(1, room // TOKENS_PER_HYPOTHESIS)]
        self._shown = shown = evidence.relevant_to(hypotheses, room)
        if not shown:
            return [_with_result(h, evidence.none_shown(h)) for h in hypotheses]
        prompt = self._prompts.for_checker(self._record, hypotheses, shown)
        paths = list(dict.fromkeys(passage.path for passage in shown))
        choices = {"id": [hypothesis.id for hypothesis in hypotheses], "concept": paths}
        try:
            reply = await self._session.ask("checker", prompt, Findings, lambda: choices)
        except Unanswered as failure:
            if failure.stop:
                raise
            return [_with_result(h, evidence.undecided(h, str(failure), shown)) for h in hypotheses]
        if not all_fits:  # one that the checker passed over gets another call, and more of the room
            named = {finding.id.strip() for finding in reply.findings}
            hypotheses = [h for h in hypotheses if h.id in named] or hypotheses[:1]
        return [
            _with_result(h, evidence.verify_finding(h, reply.findings, shown)) for h in hypotheses
        ]

    def _room_for_evidence(self, hypotheses: Sequence[Hypothesis]) -> int:
        models = self._models
        bare = Request(
            "checker", self._prompts.for_checker(self._record, hypotheses, ()).messages()
        )
        taken = window_tokens(bare) + _SCHEMA_TOKENS
        affordable = max(models.budget.left // _BYTES_PER_TOKEN - taken, TOKENS_PER_HYPOTHESIS)
        return min(prompt_room(models.profile, models.window) - taken, affordable, EVIDENCE_TOKENS)

    def _close(self, stop: ExplorationStop | None, reason: str) -> Exploration:
        """Finish the record. Any hypotheses make a mandate, even if some are untested."""
        record = self._record
        has_mandate = stop is None or bool(record.approaches)
        mandate = mandate_of(record.announcement.question, record.approaches)
        self._update_record(
            completed=stop is None,
            stop=stop,
            stop_reason=reason,
            mandate=mandate if has_mandate else None,
        )
        return self._record

    def _count_tokens(self, request: Request, usage: TokenUsage) -> None:
        evidence = (passage.text for passage in self._shown)
        self._by_content += tokens_by_content(request, usage, self._history.entries, evidence)

    def _update_record(self, **fields: object) -> None:
        work = self._session.work
        counts = {
            "tool_calls": work.tool_calls,
            "tokens_by_role": work.tokens_by_role,
            "tokens_by_content": dict(self._by_content),
            "parse_failures": tuple(self._session.parse_failures),
        }
        self._record = self._record.model_copy(update={**fields, **counts})
        self._save(self._record)


def _with_result(hypothesis: Hypothesis, falsification: Falsification) -> Hypothesis:
    return hypothesis.model_copy(update={"falsification": falsification})
