"""One approach's rounds: the proposer drafts, the validator judges, and the checker reviews."""

from bundlegate.base.phrases import pluralise
from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.formats.reasons import Reason, because
from bundlegate.formats.replies import Draft, Review
from bundlegate.formats.work import Attempt
from bundlegate.llm.chat import Call, Reply, ScriptEnded, Unanswered, Unparsable, compact
from bundlegate.llm.session import CALLS_PER_STEP, ModelSession
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.reading.reading_tools import cost_line_tool, reading_tools
from bundlegate.runner.prompt_builder import PromptBuilder
from bundlegate.runner.recorder import Answer, Judged, NotEvaluated
from bundlegate.validator.judge import judge


class Rounds:
    """Goes on from the attempts that the desk holds, so a resumed run repeats none."""

    def __init__(self, briefing: PromptBuilder, approach: Approach, desk: ModelSession) -> None:
        self._briefing, self._approach, self._desk = briefing, approach, desk
        self._attempts = desk.work.attempts
        self._notebook = self._new_notebook()

    async def evaluate(self) -> Answer:
        # A script's replies are taken in order, so there no approach is passed over.
        if self._desk.models.mode == "live" and not self._has_a_line():
            return NotEvaluated(Reason.of("no-line-on-dimension"))
        try:
            while not self._is_decided():
                if declined := await self._round():
                    if self._was_above_ceiling() and not declined.unfinished:
                        break  # an honest proposer can only give up, so the rejection stands
                    return declined
        except Unanswered as failure:
            # A proposer with nothing better to offer leaves its last rejection standing.
            gave_up = isinstance(failure, Unparsable | ScriptEnded) and not self._awaits_checker()
            if not (gave_up and self._attempts):
                why = Reason.of("unanswered", failure=str(failure), so_far=self._so_far())
                return NotEvaluated(why, True, failure.stop)
        last = self._attempts[-1]
        return Judged(last.proposal, last.judgement, last.checker_verdict, last.checker_reason)

    def _has_a_line(self) -> bool:
        lines, codes = self._briefing.bundle.cost_lines, self._approach.affected_codes
        return not self._briefing.job.anchored or any(code in lines for code in codes or lines)

    async def _round(self) -> NotEvaluated | None:
        with self._desk.models.budget.queued(self._desk):
            declined = None if self._awaits_checker() else await self._propose()
            if not declined and self._awaits_checker():
                await self._review()
        return declined

    def _was_above_ceiling(self) -> bool:
        return any(last.judgement.failed_check == "ceiling" for last in self._attempts[-1:])

    def _awaits_checker(self) -> bool:
        return any(
            last.judgement.outcome_type == "validated" and not last.checker_verdict
            for last in self._attempts[-1:]
        )

    def _is_decided(self) -> bool:
        if not self._attempts or self._awaits_checker():
            return False
        approved = self._attempts[-1].checker_verdict == "approve"
        return approved or len(self._attempts) >= self._briefing.job.caps.max_rounds

    def _so_far(self) -> Reason | str:
        if not self._attempts:
            return ""
        last = self._attempts[-1]
        if self._awaits_checker():
            return Reason.of("unreviewed-round", round=last.round)
        why = last.checker_reason if last.checker_verdict else last.judgement.why
        return Reason.of("rejected-round", round=last.round, why=why)

    async def _propose(self) -> NotEvaluated | None:
        briefing, approach, notebook = self._briefing, self._approach, self._notebook
        draft = await self._desk.ask(
            "proposer",
            briefing.for_proposer(approach, self._attempts),
            Draft,
            lambda: briefing.choices(approach, notebook.files_read),
            notebook,
            explore=True,
            reviewed=True,
        )
        if draft.answer == "unsupported":
            seen = briefing.choices(approach, notebook.files_read)["citations"]
            self._desk.amend(declined_citing=tuple(p for p in draft.citations if p in seen))
            return self._declined(draft.rationale.strip() or "it gave no reason")
        proposal, number = draft.proposal, len(self._attempts) + 1
        attempt = Attempt(round=number, proposal=proposal, judgement=self._judge(proposal))
        self._keep(*self._attempts, attempt)
        return None

    def _declined(self, why: str) -> NotEvaluated:
        """Finding nothing says little of a bundle that the proposer has not read."""
        reading: Reason | str = ""
        if not self._briefing.whole:
            concepts = pluralise(len(self._briefing.bundle.concepts), "concept")
            read = len(self._notebook.files_read)
            reading = Reason.of("partly-read", read=read, concepts=concepts)
        so_far = self._so_far()
        why = why.removesuffix(".") if so_far else why
        finding = Reason.of("unsupported", reading=reading, why=why, so_far=so_far)
        if self._desk.budget_ended_lookups:
            return NotEvaluated(Reason.of("rushed", finding=finding), True, "budget")
        return NotEvaluated(finding)

    def _judge(self, proposal: Proposal) -> Judgement:
        judgement = judge(
            proposal, self._briefing.job.validation_context, self._approach.affected_codes
        )
        if judgement.evidence != "ceiling-only":
            return judgement
        rejection = {"outcome_type": "rejected", "evidence": None, "failed_check": "evidence"}
        why = Reason.of("model-without-calculation")
        return judgement.model_copy(update=rejection | because(why))

    async def _review(self) -> None:
        *earlier, attempt = self._attempts
        if not self._briefing.whole:
            await self._open_unread(attempt.proposal.citations)
        prompt = self._briefing.for_checker(self._approach, self._attempts)
        review = await self._desk.ask("checker", prompt, Review, history=self._notebook)
        reason = review.reason.strip() or "it gave no reason"
        answer = {"checker_verdict": review.verdict, "checker_reason": reason}
        self._keep(*earlier, attempt.model_copy(update=answer))

    async def _open_unread(self, citations: tuple[str, ...]) -> None:
        """The checker sees what the proposer read. After a resumption, that is read anew."""
        unread = [path for path in citations if path not in self._notebook.files_read]
        calls = tuple(Call(path, "read_file", compact({"path": path})) for path in unread)
        for start in range(0, len(calls), CALLS_PER_STEP):
            step = Reply("", calls[start : start + CALLS_PER_STEP])
            await self._desk.use_tools("checker", step, self._notebook)

    def _keep(self, *attempts: Attempt) -> None:
        self._attempts = attempts
        self._desk.amend(attempts=attempts)

    def _new_notebook(self) -> ToolHistory:
        """A tool's description is paid for in every step, so only those of use are offered."""
        briefing, outside = self._briefing, self._desk.models.mcp_tools
        reading, lines = reading_tools(briefing.reader), cost_line_tool(briefing.reader)
        external = outside.tools if outside else []
        offered = [
            *(() if briefing.whole else reading),
            *((lines,) if briefing.needs_more_lines(self._approach) else ()),
            *external,
        ]
        return ToolHistory([*reading, lines, *external], offered)
