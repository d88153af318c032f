"""A job with models, live or scripted: started or resumed, and settled however it ends."""

import asyncio
from dataclasses import dataclass
from typing import Self

from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.formats.announcement import Announcement
from bundlegate.formats.mandate import Approach
from bundlegate.formats.outbox import Run
from bundlegate.formats.reasons import Reason
from bundlegate.formats.work import TokenUsage
from bundlegate.llm.client import Models
from bundlegate.llm.session import ModelSession
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.prompt_builder import PromptBuilder
from bundlegate.runner.recorder import Answer, NotEvaluated, RunRecorder
from bundlegate.runner.rounds import Rounds

INTERRUPTED = NotEvaluated(Reason.of("interrupted"), True, "interrupted")


@dataclass(frozen=True)
class LiveRun:
    """`start` and `resume` spend nothing, so the announcement can be shown before `finish`."""

    briefing: PromptBuilder
    models: Models
    book: RunRecorder

    @classmethod
    def start(
        cls, job: Job, models: Models, outbox: Outbox, run_id: str | None, started_at: str
    ) -> Self:
        briefing = PromptBuilder.of(job, models.profile, models.window)
        config = outbox.start_run(run_id, _announce(briefing, models), models.mode, started_at)
        return cls(briefing, models, RunRecorder(job, config, outbox))

    @classmethod
    def resume(cls, job: Job, models: Models, outbox: Outbox, earlier: Run) -> Self:
        """The cap is the whole run's, so what was spent before counts against it."""
        if earlier.config.mode != models.mode:
            run = earlier.config
            raise Refusal(
                f"{run.run_id} is a {run.mode} run, and cannot go on as a {models.mode} one"
            )
        briefing = PromptBuilder.of(job, models.profile, models.window)
        book = RunRecorder(job, earlier.config, outbox)
        book.take_up(earlier, _announce(briefing, models))
        models.budget.spent += TokenUsage.sum_of(book.tokens_by_role.values()).total
        return cls(briefing, models, book)

    def finish(self) -> Run:
        """Never raises for a failed service or Ctrl-C: the settlement's `stopped` tells."""
        waiting = self.book.unfinished
        try:
            if waiting:
                self.book.open()
                self.models.run(lambda: self._evaluate(waiting))
        except KeyboardInterrupt:
            self._give_up(waiting, INTERRUPTED)
        except ServiceFailure as failure:
            self._give_up(waiting, NotEvaluated(Reason.from_text(str(failure)), True, "service"))
        return self.book.close()

    async def _evaluate(self, waiting: list[Approach]) -> None:
        """Takes each approach off the list once it has its answer."""
        queue = iter(list(waiting))

        async def work() -> None:
            for approach in queue:
                await asyncio.sleep(0)  # where Ctrl-C gets its turn, if nothing else waits
                line = self.book.record(approach, await self._answer(approach))
                waiting.remove(approach)
                self.models.on_progress(f"{approach.id}: {line.status.replace('-', ' ')}")

        await asyncio.gather(*(work() for _ in range(self.models.profile.concurrency)))

    async def _answer(self, approach: Approach) -> Answer:
        def note(desk: ModelSession) -> None:
            self.book.note(approach.id, desk.work, desk.parse_failures)

        desk = ModelSession(self.models, approach.id, self.book.work_on(approach), note)
        return await Rounds(self.briefing, approach, desk).evaluate()

    def _give_up(self, waiting: list[Approach], why: NotEvaluated) -> None:
        for approach in set(waiting).intersection(self.book.unfinished):
            self.book.record(approach, why)


def run_to_resume(job: Job, outbox: Outbox, run_id: str | None) -> Run:
    """The run with this id, or else the project's latest unfinished one."""

    def is_meant(run: Run) -> bool:
        is_own = run.config.announcement.project_id == job.project_id
        return is_own and run.config.mode != "from-mandate" and not outbox.is_finished(run)

    run = outbox.run(run_id) if run_id else next(filter(is_meant, reversed(outbox.runs())), None)
    if run is None:
        what = f"run '{run_id}'" if run_id else f"unfinished run of {job.project_id}"
        raise Refusal(f"{outbox.folder} holds no {what} to resume")
    then, now = run.config.announcement, job.announce()
    for what, is_same in {
        "project": then.project_id == now.project_id,
        "bundle": then.reads.artefact_digest == now.reads.artefact_digest,
        "mandate": then.mandate.model_dump_json() == now.mandate.model_dump_json(),
        "dimension": then.dimension == now.dimension,
    }.items():
        if not is_same:
            raise Refusal(f"{run.config.run_id} was started with another {what}; start a new run")
    return run


def _announce(briefing: PromptBuilder, models: Models) -> Announcement:
    servers = models.outside.servers if models.outside else ()
    return briefing.announce(servers, scripted=models.mode == "scripted")
