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

    prompts: PromptBuilder
    models: Models
    recorder: RunRecorder

    @classmethod
    def start(
        cls, job: Job, models: Models, outbox: Outbox, run_id: str | None, started_at: str
    ) -> Self:
        prompts = PromptBuilder.of(job, models.profile, models.window)
        config = outbox.start_run(run_id, _announce(prompts, models), models.mode, started_at)
        return cls(prompts, models, RunRecorder(job, config, outbox))

    @classmethod
    def resume(cls, job: Job, models: Models, outbox: Outbox, earlier: Run) -> Self:
        """Go on with an earlier run. What that spent counts against the cap."""
        if earlier.config.mode != models.mode:
            run = earlier.config
            raise Refusal(
                f"{run.run_id} is a {run.mode} run, and cannot go on as a {models.mode} one"
            )
        prompts = PromptBuilder.of(job, models.profile, models.window)
        recorder = RunRecorder(job, earlier.config, outbox)
        recorder.take_up(earlier, _announce(prompts, models))
        models.budget.spent += TokenUsage.sum_of(recorder.tokens_by_role.values()).total
        return cls(prompts, models, recorder)

    async def finish(self) -> Run:
        """Answer every approach. After a cancellation or a failed service, the run is still
        settled and returned, with `stopped` set."""
        waiting = self.recorder.unfinished
        try:
            if waiting:
                self.recorder.open()
                async with self.models.connected():
                    await self._evaluate(waiting)
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._give_up(waiting, INTERRUPTED)
        except ServiceFailure as failure:
            self._give_up(waiting, NotEvaluated(Reason.from_text(str(failure)), True, "service"))
        return self.recorder.close()

    def abandon(self) -> Run:
        """Settle the run as interrupted, and spend nothing."""
        self._give_up(self.recorder.unfinished, INTERRUPTED)
        return self.recorder.close()

    async def _evaluate(self, waiting: list[Approach]) -> None:
        """Answer the approaches, and take each off the list once it is recorded."""
        queue = iter(list(waiting))

        async def work() -> None:
            for approach in queue:
                await asyncio.sleep(0)  # where Ctrl-C gets its turn, if nothing else waits
                try:
                    answer = await self._answer(approach)
                except KeyboardInterrupt:  # out of a task, it would stop the loop before it settles
                    raise asyncio.CancelledError from None
                line = self.recorder.record(approach, answer)
                waiting.remove(approach)
                self.models.on_progress(f"{approach.id}: {line.status.replace('-', ' ')}")

        workers = [asyncio.create_task(work()) for _ in range(self.models.profile.concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:  # each records what its last call cost, which must come before the settlement
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _answer(self, approach: Approach) -> Answer:
        def note(session: ModelSession) -> None:
            self.recorder.note(approach.id, session.work, session.parse_failures)

        session = ModelSession(self.models, approach.id, self.recorder.work_on(approach), note)
        return await Rounds(self.prompts, approach, session).evaluate()

    def _give_up(self, waiting: list[Approach], why: NotEvaluated) -> None:
        for approach in set(waiting).intersection(self.recorder.unfinished):
            self.recorder.record(approach, why)


def run_to_resume(job: Job, outbox: Outbox, run_id: str | None) -> Run:
    """Find the run with this id, or else the project's latest unfinished one."""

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
        "version of a reference bundle": (
            then.reads.reference_digests == now.reads.reference_digests
        ),
        "mandate": then.mandate.model_dump_json() == now.mandate.model_dump_json(),
        "dimension": then.dimension == now.dimension,
    }.items():
        if not is_same:
            raise Refusal(f"{run.config.run_id} was started with another {what}; start a new run")
    return run


def _announce(prompts: PromptBuilder, models: Models) -> Announcement:
    servers = models.mcp_tools.servers if models.mcp_tools else ()
    return prompts.announce(servers, scripted=models.mode == "scripted")
