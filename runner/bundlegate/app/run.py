"""Carries out a `RunPlan`: announces every job, then runs them in turn under one budget."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.app.events import Announced, PortfolioPlanned
from bundlegate.app.models import open_models, report_unused_replies
from bundlegate.base.errors import INTERRUPTED, Refusal, ServiceFailure
from bundlegate.base.phrases import format_whole, pluralise
from bundlegate.base.writing import locked
from bundlegate.formats.funding import Rates
from bundlegate.formats.goals import Progress
from bundlegate.formats.outbox import Run, Stop, gravest_of
from bundlegate.formats.portfolio import Member, Portfolio
from bundlegate.formats.reasons import Reason
from bundlegate.formats.standing import Standings
from bundlegate.llm.client import Models
from bundlegate.llm.tokens import SMALL_WINDOW, WINDOW_HINT
from bundlegate.measures.history import History, proposals_of
from bundlegate.measures.standing import work_out_standings
from bundlegate.measures.totals import progress_towards
from bundlegate.runner.job import Job
from bundlegate.runner.live import LiveRun, run_to_resume
from bundlegate.runner.outbox import NoOutbox
from bundlegate.runner.portfolio import PortfolioJob, refuse_clashing_records, with_collisions
from bundlegate.runner.stated import StatedRun

if TYPE_CHECKING:
    from bundlegate.app.run_plan import RunPlan


class RunResult(NamedTuple):
    run_id: str
    runs: tuple[Run, ...]  # one for each bundle that ran
    portfolio: Portfolio | None  # for a run over several bundles
    goals: tuple[Progress, ...]
    models: Models | None  # with what is left of the budget
    standings: Standings  # of every measure in the projects that ran

    @property
    def stopped(self) -> Stop | None:
        """What cut the run short, if anything did."""
        return gravest_stop(self.runs)

    @property
    def is_finished(self) -> bool:
        settlements = (run.settlement for run in self.runs if run.settlement)
        return not any(line.unfinished for each in settlements for line in each.approaches)


def gravest_stop(runs: Iterable[Run]) -> Stop | None:
    return gravest_of({run.settlement.stopped for run in runs if run.settlement})


def exit_code_after(stop: str | None) -> int:
    """Give the exit code for a stop. Meeting the token cap is no failure."""
    return {"interrupted": INTERRUPTED, "service": ServiceFailure.exit_code}.get(stop or "", 0)


def how_to_finish(run_id: str, needs_tokens: bool = False) -> str:
    more = " and a higher --max-tokens" if needs_tokens else ""
    return f"To finish it, repeat the command with --resume {run_id}{more}"


async def execute(plan: "RunPlan") -> RunResult:
    models = None
    if plan.choice:
        for _, job in plan.jobs[:1]:
            if job and job.reading.tokens > job.caps.max_tokens:
                job.search_index.prepare()  # too large to read whole; built while the SDK loads
        models = await open_models(plan.workspace, plan.choice, plan.caps.max_tokens)
    plan.workspace.ledger.keep_out_of_bundles()
    with ExitStack() as locks:
        execution = _Execution(plan, models, locks)
        try:
            result = await execution.run()
        except OSError:  # such as a full disk
            if models and (run_id := execution.locked_id):
                kept = f"{run_id} had to stop, and what it had recorded is kept."
                plan.workspace.notify(f"{kept} {how_to_finish(run_id)}")
            raise
    report_unused_replies(plan.workspace, models)
    return result


class _Execution:
    """One execution of a plan, from claiming the run's id to recording its result."""

    def __init__(self, plan: "RunPlan", models: Models | None, locks: ExitStack) -> None:
        self._plan, self._models, self._locks = plan, models, locks
        self._workspace, self._outbox = plan.workspace, plan.outbox
        self.locked_id: str | None = None

    async def run(self) -> RunResult:
        portfolio = self._claim_portfolio() if self._plan.is_portfolio else None
        members = list(
            portfolio.bundles if portfolio else (each.member for each in self._plan.jobs)
        )
        started = self._start_all(members)
        if portfolio and self._models and self._plan.resume:
            self._models.budget.spent = self._outbox.tokens_spent_by(portfolio.run_id)
        runs: list[Run] = []
        for place, each in started.items():
            runs.append(await self._finish(each, gravest_stop(runs) == "interrupted"))
            members[place] = members[place].model_copy(update={"settlement": runs[-1].settlement})
        standings = self._standings(runs)
        goals = self._goals(members, standings)
        if portfolio:
            changes = {"bundles": tuple(members), "goals": goals}
            portfolio = with_collisions(portfolio.model_copy(update=changes))
            self._outbox.write_portfolio(portfolio)
        run_id = portfolio.run_id if portfolio else runs[0].config.run_id
        return RunResult(run_id, tuple(runs), portfolio, goals, self._models, standings)

    def _claim_portfolio(self) -> Portfolio:
        plan = self._plan
        if plan.resume and plan.run_id:
            portfolio = plan.as_portfolio(plan.run_id)
        else:
            portfolio = self._outbox.start_portfolio(plan.run_id, plan.as_portfolio)
        self._lock(portfolio.run_id)
        self._workspace.emit(PortfolioPlanned(portfolio))
        return portfolio

    def _start_all(self, members: list[Member]) -> dict[int, StatedRun | LiveRun | Run]:
        """Start and announce each job. In a portfolio, a refusal is noted on the job's member."""
        started = {}
        record_names: dict[str, str] = {}
        for place, (_, job) in enumerate(self._plan.jobs):
            if not job:
                continue
            try:
                record_names |= refuse_clashing_records(job, members[place], record_names)
                started[place] = self._start(job, members[place].run_id or self._plan.run_id)
            except Refusal as refusal:
                if not self._plan.is_portfolio:
                    raise
                why = Reason.from_text(str(refusal))
                members[place] = PortfolioJob(members[place], job).stopped(why).member
        return started

    def _start(self, job: Job, run_id: str | None) -> StatedRun | LiveRun | Run:
        models, outbox, now = self._models, self._outbox, self._workspace.timestamp()
        if models is None:
            stated = StatedRun.start(job, outbox, run_id, now)
            self._workspace.emit(Announced(stated.recorder.announcement))
            return stated
        if self._plan.resume and run_id and (earlier := outbox.run(run_id)):
            self._lock(outbox.whole_run_of(earlier.config))
            return self._resume(job, models, run_id)
        live = LiveRun.start(job, models, outbox, run_id, now)
        self._lock(live.recorder.config.run_id)
        self._workspace.emit(Announced(live.recorder.announcement))
        if not live.prompts.whole and models.window.tokens < SMALL_WINDOW:
            self._workspace.notify(
                f"In so small a window the model sees about one page at a time. {WINDOW_HINT}."
            )
        return live

    def _resume(self, job: Job, models: Models, run_id: str) -> LiveRun | Run:
        # Read under the lock, since another process may have gone on with it in the meantime.
        earlier = run_to_resume(job, self._outbox, run_id)
        live = LiveRun.resume(job, models, self._outbox, earlier)
        if self._outbox.is_finished(earlier):
            self._workspace.notify(f"{run_id} has nothing left to do")
            return earlier
        self._workspace.emit(Announced(live.recorder.announcement))
        approaches = pluralise(len(job.mandate.agenda), "approach", "approaches")
        self._workspace.notify(
            f"Resuming {run_id}: {len(live.recorder.unfinished)} of {approaches} unfinished,"
            f" {format_whole(models.budget.spent)} of {format_whole(models.budget.cap)} tokens"
            " already used"
        )
        return live

    async def _finish(self, started: StatedRun | LiveRun | Run, is_interrupted: bool) -> Run:
        if isinstance(started, LiveRun):
            return started.abandon() if is_interrupted else await started.finish()
        return started.finish() if isinstance(started, StatedRun) else started

    def _standings(self, runs: Sequence[Run]) -> Standings:
        """Work out the standings as `portfolio` would, now that this run is recorded."""
        jobs = [job for _, job in self._plan.jobs if job]
        projects, history = [job.project for job in jobs], jobs[0].history
        own = proposals_of(runs)
        checks = []
        if self._models and self._plan.has_own_mandates:
            now = self._workspace.timestamp()
            for job in jobs:
                whole = replace(job, dimension=None, history=History())
                run_id = f"gate-{job.project.bundle_id}"
                checks.append(StatedRun.start(whole, NoOutbox(), run_id, now).finish())
        with_own = replace(history, proposals=[*history.proposals, *own])
        standings = work_out_standings(with_own, projects, proposals_of(checks))
        ids = {project.project_id for project in projects}
        return standings.where(lambda each: each.summary.project_id in ids)

    def _goals(self, members: Sequence[Member], standings: Standings) -> tuple[Progress, ...]:
        if not self._plan.goals:
            return ()
        projects = {m.project_id or m.path for m in members if m.settlement or m.refused}
        rates = Rates.of(self._workspace.settings.economics)
        return progress_towards(self._plan.goals, standings.measures, len(projects), rates)

    def _lock(self, run_id: str) -> None:
        """Keep other processes from spending this run's budget. A portfolio covers its parts."""
        if self.locked_id:
            return
        try:
            self._locks.enter_context(locked(self._outbox.first_record(run_id), wait=False))
        except BlockingIOError:
            raise Refusal(
                f"{run_id} is still going in another process; let it end, or stop it, first"
            ) from None
        self.locked_id = run_id
