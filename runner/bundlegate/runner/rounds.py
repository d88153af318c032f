"""One approach's rounds: the proposer drafts, the validator judges, and the checker reviews."""

from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.formats.reasons import Reason, because
from bundlegate.formats.replies import BareReview, Draft, Objection, OneLineDraft, Review
from bundlegate.formats.work import Attempt, CheckerVerdict
from bundlegate.llm.chat import Reply, ScriptEnded, Unanswered, Unparsable
from bundlegate.llm.session import CALLS_PER_STEP, ModelSession
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.llm.tools import tool_call
from bundlegate.reading.reading_tools import cost_line_tool, reading_tools
from bundlegate.runner.prompt_builder import PromptBuilder
from bundlegate.runner.recorder import Answer, Judged, NotEvaluated
from bundlegate.validator.judge import judge
from bundlegate.validator.pricing import priced

# The doubts that a better formula can remove. Others lie in how the bundle is written.
MENDABLE_DOUBTS = {
    *("assumed", "year-or-label", "no-count", "not-tied", "other-price"),
    *("other-period", "mixed-periods", "many-years", "not-per-month", "not-current"),
    *("other-thing", "counts-people", "other-substance", "repeated-term", "repeated-factor"),
    *("assumed-price", "more-than-line"),
}


class Rounds:
    """Goes on from the attempts that the session holds, so a resumed run repeats none."""

    def __init__(self, prompts: PromptBuilder, approach: Approach, session: ModelSession) -> None:
        self._prompts, self._approach, self._session = prompts, approach, session
        self._attempts = session.work.attempts
        self._history = self._new_history()

    async def evaluate(self) -> Answer:
        # A script's replies are taken in order, so there no approach is passed over.
        if self._session.models.mode == "live" and not self._has_a_line():
            return NotEvaluated(Reason.of("no-line-on-dimension"))
        try:
            while not self._is_decided():
                if declined := await self._round():
                    if self._exceeded_a_limit() and not declined.unfinished:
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
        lines, codes = self._prompts.bundle.cost_lines, self._approach.affected_codes
        return not self._prompts.job.anchored or any(code in lines for code in codes or lines)

    async def _round(self) -> NotEvaluated | None:
        with self._session.models.budget.queued(self._session):
            declined = None if self._is_checkers_turn() else await self._propose()
            if not declined and self._is_checkers_turn():
                await self._review()
        return declined

    def _exceeded_a_limit(self) -> bool:
        return any(last.judgement.failed_check == "ceiling" for last in self._attempts[-1:])

    def _awaits_checker(self) -> bool:
        return any(
            last.judgement.outcome_type == "validated" and not last.checker_verdict
            for last in self._attempts[-1:]
        )

    def _is_checkers_turn(self) -> bool:
        return self._awaits_checker() and not self._doubts_go_back()

    def _doubts_go_back(self) -> bool:
        """Whether the proposer gets a round to remove the last attempt's doubts before a review.

        It does not if it has stood by them. A script holds no reply for such a round.
        """
        *earlier, last = self._attempts
        doubts = set(map(str, last.judgement.doubts))
        return (
            self._session.models.mode == "live"
            and len(self._attempts) < self._prompts.job.caps.max_rounds
            and any(doubt.kind in MENDABLE_DOUBTS for doubt in last.judgement.doubts)
            and not any(doubts == set(map(str, each.judgement.doubts)) for each in earlier)
        )

    def _is_decided(self) -> bool:
        if not self._attempts or self._awaits_checker():
            return False
        # Asking again about a saving above the ceiling would only get a figure trimmed.
        last = self._attempts[-1]
        is_final = last.checker_verdict == "approve" or last.judgement.above_ceiling
        is_final |= last.judgement.failed_check == "economics"  # the mandate's to put right
        return is_final or len(self._attempts) >= self._prompts.job.caps.max_rounds

    def _so_far(self) -> Reason | str:
        if not self._attempts:
            return ""
        last = self._attempts[-1]
        if self._awaits_checker():
            if self._doubts_go_back():
                return Reason.of("doubted-round", round=last.round, doubts=last.judgement.doubts)
            return Reason.of("unreviewed-round", round=last.round)
        why = last.checker_reason if last.checker_verdict else last.judgement.why
        return Reason.of("rejected-round", round=last.round, why=why)

    async def _propose(self) -> NotEvaluated | None:
        prompts, approach, history = self._prompts, self._approach, self._history
        draft = await self._session.ask(
            "proposer",
            prompts.for_proposer(approach, self._attempts),
            prompts.draft_type(approach),
            lambda: prompts.choices(approach, history.files_read),
            history,
            explore=True,
            reviewed=True,
        )
        if draft.answer == "unsupported":
            seen = prompts.choices(approach, history.files_read)["citations"]
            self._session.amend(declined_citing=tuple(p for p in draft.citations if p in seen))
            return self._declined(draft.rationale.strip() or "it gave no reason")
        proposal, number = self._proposal_of(draft), len(self._attempts) + 1
        attempt = Attempt(round=number, proposal=proposal, judgement=self._judge(proposal))
        self._keep(*self._attempts, attempt)
        return None

    def _proposal_of(self, draft: Draft) -> Proposal:
        approach, context = self._approach, self._prompts.job.validation_context
        if isinstance(draft, OneLineDraft) and draft.saved:
            return priced(draft.for_approach(approach), context).with_economics_of(approach)
        return draft.proposal.with_economics_of(approach)

    def _declined(self, why: str) -> NotEvaluated:
        """Finding nothing says little of a bundle that the proposer has not read."""
        reading: Reason | str = ""
        if not self._prompts.whole:
            concepts = len(self._prompts.bundle.concepts)
            read = len(self._history.files_read)
            reading = Reason.of("partly-read", read=read, concepts=concepts)
        so_far = self._so_far()
        why = why.removesuffix(".") if so_far else why
        finding = Reason.of("unsupported", reading=reading, why=why, so_far=so_far)
        if self._session.budget_ended_lookups:
            return NotEvaluated(Reason.of("rushed", finding=finding), True, "budget")
        return NotEvaluated(finding)

    def _judge(self, proposal: Proposal) -> Judgement:
        judgement = judge(
            proposal, self._prompts.job.validation_context, self._approach.affected_codes
        )
        if judgement.evidence != "ceiling-only":
            return judgement
        rejection = {"outcome_type": "rejected", "evidence": None, "failed_check": "evidence"}
        why = Reason.of("model-without-calculation")
        return judgement.model_copy(update=rejection | because(why))

    async def _review(self) -> None:
        """A small model gives its verdict after the examples, and its reason without them."""
        prompts, session, history = self._prompts, self._session, self._history
        if not prompts.whole:
            await self._open_unread(self._attempts[-1].proposal.citations)
        prompt = prompts.for_checker(self._approach, self._attempts)
        if not (prompts.profile.small_model and prompt.examples):
            review = await session.ask("checker", prompt, Review, history=history)
            self._keep_review(review.verdict, review.reason)
            return
        verdict = (await session.ask("checker", prompt, BareReview, history=history)).verdict
        self._keep_review(verdict)  # at once: if the next call fails, a rejection still stands
        if verdict == "reject":
            asking = prompts.for_objection(prompt)
            objection = await session.ask("checker", asking, Objection, history=history)
            self._keep_review(verdict, objection.reason)

    def _keep_review(self, verdict: CheckerVerdict, reason: str = "") -> None:
        *earlier, attempt = self._attempts
        reason = reason.strip() or ("it gave no reason" if verdict == "reject" else "")
        review = {"checker_verdict": verdict, "checker_reason": reason}
        self._keep(*earlier, attempt.model_copy(update=review))

    async def _open_unread(self, citations: tuple[str, ...]) -> None:
        """The checker sees what the proposer read. After a resumption, that is read anew."""
        unread = [path for path in citations if path not in self._history.files_read]
        calls = tuple(tool_call("read_file", path=path) for path in unread)
        for start in range(0, len(calls), CALLS_PER_STEP):
            step = Reply("", calls[start : start + CALLS_PER_STEP])
            await self._session.use_tools("checker", step, self._history)

    def _keep(self, *attempts: Attempt) -> None:
        self._attempts = attempts
        self._session.amend(attempts=attempts)

    def _new_history(self) -> ToolHistory:
        """A tool's description is paid for in every step, so only those of use are offered."""
        prompts, mcp = self._prompts, self._session.models.mcp_tools
        reading, lines = reading_tools(prompts.reader), cost_line_tool(prompts.reader)
        external = mcp.tools if mcp else []
        offered = [
            *(() if prompts.whole else reading),
            *((lines,) if prompts.needs_more_lines(self._approach) else ()),
            *external,
        ]
        first = prompts.first_calls(self._approach)
        return ToolHistory([*reading, lines, *external], offered, first)
