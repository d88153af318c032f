"""Prepares a run over one bundle or several. Nothing here writes, contacts or spends."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.artefacts import lint_one, open_for_run, read_dimension
from bundlegate.app.funding import read_goals
from bundlegate.app.ledger import read_history
from bundlegate.app.lint import find, policy_of
from bundlegate.app.models import mcp_servers
from bundlegate.app.profiles import ModelChoice, profile_of
from bundlegate.app.run import RunResult, execute
from bundlegate.app.run_target import RunTarget, Selection, open_target, project_of
from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.blocking import run_blocking
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import read_json
from bundlegate.base.record import safe_in_file_name
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.announcement import Caps, DryRun
from bundlegate.formats.goals import Goals
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.portfolio import LeftOut, Member, Portfolio
from bundlegate.formats.reasons import Reason
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.live import run_to_resume
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.portfolio import PortfolioJob, share_out, with_collisions, without_namesakes

MakeJob = Callable[[RunTarget], Job]


class DryRuns(NamedTuple):
    """What a plan would read, contact and spend."""

    by_path: Mapping[str, DryRun]
    portfolio: Portfolio | None  # for a run over several bundles


@dataclass(frozen=True)
class RunPlan:
    """The jobs of one run, which share a budget. One bundle is a portfolio of one."""

    workspace: Workspace
    jobs: tuple[PortfolioJob, ...]
    is_portfolio: bool  # and so gets a record of its own, and goes on past a bundle that fails
    unrouted: tuple[LeftOut, ...]
    choice: ModelChoice | None  # None settles the mandate's stated figures, with no model
    caps: Caps
    outbox: Outbox
    run_id: str | None
    resume: bool
    goals: Goals | None
    has_own_mandates: bool  # the bundles', and not one that was given for this run

    def dry_run(self) -> DryRuns:
        """Work out what the run would read, contact and spend, and contact nothing."""
        choice = self.choice or ModelChoice()
        profile, servers = profile_of(self.workspace, choice), mcp_servers(self.workspace, choice)
        by_path = {member.path: dry_run(job, profile, servers) for member, job in self.jobs if job}
        portfolio = self.as_portfolio(self.run_id or "dry-run") if self.is_portfolio else None
        return DryRuns(by_path, portfolio)

    def run(self) -> RunResult:
        """Run it and wait. After Ctrl-C the result is returned, with `stopped` set."""
        return run_blocking(execute(self))

    async def run_async(self) -> RunResult:
        """Run it. If the task is cancelled, what was paid for is recorded before it ends."""
        result = await execute(self)
        if result.stopped == "interrupted":
            raise asyncio.CancelledError
        return result

    def as_portfolio(self, run_id: str) -> Portfolio:
        """Make the record that says which bundle runs under which id."""
        members = tuple(
            member.model_copy(update={"run_id": job and f"{run_id}-{member.bundle_id}"})
            for member, job in self.jobs
        )
        cap = self.caps.max_tokens
        return with_collisions(
            Portfolio(run_id=run_id, max_tokens=cap, bundles=members, unrouted=self.unrouted)
        )


def plan_run(
    workspace: Workspace,
    selection: Selection,
    choice: ModelChoice | None,
    caps: Caps,
    *,
    run_id: str | None,
    resume: bool,
    dimension: AnyPath | None,
    goals: AnyPath | None,
) -> RunPlan:
    _check_usage(selection, choice, run_id, resume)
    cost_dimension, history = read_dimension(workspace, dimension), read_history(workspace)

    def make_job(target: RunTarget) -> Job:
        source = target.source(workspace, is_mandate_given=selection.mandate is not None)
        return replace(target.job(caps, cost_dimension, history), source=source)

    if selection.is_several:
        jobs, unrouted = _open_several(workspace, selection, make_job)
    else:
        target = open_target(workspace, selection)
        workspace.ledger.refuse_inside([target.folder])
        jobs, unrouted = [_portfolio_job(workspace, target, make_job(target))], ()
    projects = {member.project_id for member, job in jobs if job or member.refused}
    targets = read_goals(workspace.optional_path(goals), list(projects), "run")
    outbox = Outbox(workspace.ledger.outbox)
    if not resume:
        outbox.refuse_taken(run_id)
    elif not selection.is_several and (job := jobs[0].job):
        run_id = run_to_resume(job, outbox, run_id).config.run_id
    elif not outbox.path(run_id or "", "portfolio").exists():
        raise Refusal(f"{outbox.folder} holds no run '{run_id}' over several bundles")
    return RunPlan(
        workspace=workspace,
        jobs=tuple(jobs),
        is_portfolio=selection.is_several,
        unrouted=unrouted,
        choice=choice,
        caps=caps,
        outbox=outbox,
        run_id=run_id,
        resume=resume,
        goals=targets,
        has_own_mandates=selection.mandate is None,
    )


def _check_usage(
    selection: Selection, choice: ModelChoice | None, run_id: str | None, resume: bool
) -> None:
    selection.check()
    if resume and choice is None:
        raise UsageError("a run from the mandate's own figures has nothing to resume")
    if resume and selection.is_several and not run_id:
        raise UsageError("over several bundles, --resume needs the run's id")
    if run_id is not None:
        try:
            safe_in_file_name(run_id)
        except ValueError as error:
            raise UsageError(f"the run id {error}") from None


def _portfolio_job(workspace: Workspace, target: RunTarget, job: Job) -> PortfolioJob:
    path, bundle_id = workspace.shorten(target.folder.as_posix()), job.artefact.manifest.bundle_id
    return PortfolioJob(Member(path=path, bundle_id=bundle_id, project_id=target.project_id), job)


def _open_several(
    workspace: Workspace, selection: Selection, make_job: MakeJob
) -> tuple[list[PortfolioJob], tuple[LeftOut, ...]]:
    """Open each bundle, and share the mandate out. Also return the approaches that reach none."""
    mandate = read_json(selection.mandate, Mandate).value if selection.mandate else None
    paths = _bundle_paths(workspace, selection.bundles)
    workspace.ledger.refuse_inside(paths)
    jobs = without_namesakes([_open_one(workspace, p, selection, mandate, make_job) for p in paths])
    unrouted: tuple[LeftOut, ...] = ()
    if mandate:
        jobs, unrouted = share_out(mandate, jobs, selection.every_project or len(jobs) == 1)
    if not any(each.job for each in jobs):
        reasons = [f"{member.path}: {member.not_run}" for member, _ in jobs]
        reasons += (f"{each.approach_id}: {each.reason}" for each in unrouted)
        raise Refusal("\n  ".join((f"0 of {len(jobs)} bundles can run", *reasons)))
    return jobs, unrouted


def _bundle_paths(workspace: Workspace, named: Sequence[Path]) -> list[Path]:
    """List the bundles that the paths mean. No path means all that are configured."""

    def within(*paths: Path) -> Iterator[Path]:
        return filterfalse(policy_of(workspace).excludes, find(workspace, paths).bundles)

    paths = [] if named else list(within())
    for path in named:
        try:
            held = list(within(path)) if path.is_dir() and not is_context_set(path) else []
        except Refusal:
            held = []  # opening it says why
        paths += held or [path]
    return list({path.resolve(): path for path in paths}.values())


def _open_one(
    workspace: Workspace,
    path: Path,
    selection: Selection,
    mandate: Mandate | None,
    make_job: MakeJob,
) -> PortfolioJob:
    """Open one of several bundles. If it cannot run, that is noted and stops no other."""
    try:
        if mandate is None:
            alone = Selection((path,), allow_unanchored=selection.allow_unanchored)
            target = open_target(workspace, alone)
        else:
            artefact = open_for_run(workspace, path, selection.allow_unanchored)
            target = RunTarget(
                project_of(artefact, None), artefact, mandate, path, workspace.as_of()
            )
        job = make_job(target)
    except (Refusal, OSError) as failure:
        return _not_run(workspace, path, str(failure), selection.every_project)
    if selection.every_project and target.artefact.manifest.kind == "reference":
        return _not_run(workspace, path, "", projects_only=True)
    return _portfolio_job(workspace, target, job)


def _not_run(workspace: Workspace, path: Path, why: str, projects_only: bool) -> PortfolioJob:
    """Record why a bundle cannot run, with its id and approaches if those can still be read."""
    try:
        linted = lint_one(workspace, path) if path.is_dir() else None
    except (Refusal, OSError):
        linted = None
    bundle = linted.bundle if linted else None
    member = Member(
        path=workspace.shorten(path.as_posix()),
        bundle_id=bundle.bundle_id if bundle else path.stem,
        project_id=bundle.project_id if bundle else None,
    )
    if projects_only and (not why or (bundle and bundle.kind == "reference")):
        return PortfolioJob(member).stopped(Reason.of("not-a-project"), refused=False)
    agenda = bundle.mandate.value.agenda if bundle and bundle.mandate else ()
    reason = Reason.from_text(workspace.shorten(why))
    if linted and linted.errors:  # the text stays whole, and the kind lets the site translate it
        reason = Reason(kind="bundle-has-errors", text=reason.text)
    return PortfolioJob(member).stopped(reason, agenda=agenda)
