"""`run` with several --bundle-dir, or with --portfolio."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext

from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import read_json
from bundlegate.cli.ledger import Folders
from bundlegate.cli.portfolio.settling import run_stakes
from bundlegate.cli.portfolio.stakes import bundle_paths, open_stake, read_goals
from bundlegate.cli.runs.connecting import mcp_servers, open_models
from bundlegate.cli.runs.ordering import RunTarget
from bundlegate.cli.runs.profiles import ModelChoice, profile_of
from bundlegate.cli.runs.telling import (
    announcer,
    exit_code_of,
    how_to_finish,
    resumable,
    tell_unused_replies,
)
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.outbox import Run
from bundlegate.formats.portfolio import LeftOut, Portfolio
from bundlegate.formats.settings import Settings
from bundlegate.report.terminal.portfolio import plan_text, portfolio_text
from bundlegate.report.terminal.runs import dry_run_text, meanings_text, run_json, run_text
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.locking import working_on
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.portfolio import PortfolioJob, share_out, with_collisions, without_namesakes


def run_several(
    args: Namespace, choice: ModelChoice, settings: Settings, job_of: Callable[[RunTarget], Job]
) -> int:
    _check_usage(args)
    stakes, unrouted = _stakes(args, settings, job_of)
    jobs = [stake.job for stake in stakes if stake.job]
    projects = {m.project_id for m, job in stakes if job or m.refused}
    goals, outbox = read_goals(args.goals, list(projects)), Outbox(args.outbox_dir)
    cap, run_id = jobs[0].caps.max_tokens, args.resume or args.run_id
    if args.resume and not outbox.path(args.resume, "portfolio").exists():
        raise Refusal(f"{outbox.folder} holds no run '{args.resume}' over several bundles")
    if not args.resume:
        outbox.refuse_taken(run_id)

    def planned(name: str) -> Portfolio:
        members = (
            member.model_copy(update={"run_id": job and f"{name}-{member.bundle_id}"})
            for member, job in stakes
        )
        plan = Portfolio(run_id=name, max_tokens=cap, bundles=tuple(members), unrouted=unrouted)
        return with_collisions(plan)

    if args.live_dry_run:
        return _rehearse(planned(run_id or "dry-run"), stakes, choice, settings, args)
    models = None if args.proposals_from_mandate else open_models(choice, settings, cap)
    Folders.of(args).keep_out_of_bundles()
    plan = planned(args.resume) if args.resume else outbox.start_portfolio(run_id, planned)
    is_json = args.format == "json"
    named = [
        PortfolioJob(member, job) for member, (_, job) in zip(plan.bundles, stakes, strict=True)
    ]
    announce = announcer(args.format)
    with working_on(plan.run_id, outbox), resumable(plan.run_id) if models else nullcontext():
        (warn if is_json else print)("\n".join(plan_text(plan)))
        members, runs = run_stakes(named, models, outbox, announce, args.resume)
    result = with_collisions(plan.model_copy(update={"bundles": tuple(members)}))
    if goals:
        count = len({m.project_id or m.path for m in members if m.settlement or m.refused})
        result = result.model_copy(update={"goals": goals.progress(result.settlements, count)})
    outbox.write_portfolio(result)
    _report(result, runs, is_json)
    tell_unused_replies(models)
    warn(f"Recorded as {result.run_id} in {outbox.folder}")
    if any(line.unfinished for each in result.settlements for line in each.approaches):
        warn(how_to_finish(result.run_id, [each.stopped for each in result.settlements]))
    return exit_code_of(runs) or int(not result.is_complete)


def _check_usage(args: Namespace) -> None:
    if args.project_id or args.context:
        what = "a PROJECT_ID" if args.project_id else "--context"
        raise UsageError(f"{what} names one project, so it cannot go with several bundles")
    if args.resume == "":
        raise UsageError("over several bundles, --resume needs the run's id")


def _stakes(
    args: Namespace, settings: Settings, job_of: Callable[[RunTarget], Job]
) -> tuple[list[PortfolioJob], tuple[LeftOut, ...]]:
    mandate = read_json(args.mandate, Mandate).value if args.mandate else None
    paths = bundle_paths(args.bundle_dir or (), settings)
    Folders.of(args).refuse_as_content(paths)
    opened = [open_stake(p, mandate, args.allow_unanchored, job_of, args.portfolio) for p in paths]
    stakes, unrouted = without_namesakes(opened), tuple[LeftOut, ...]()
    if mandate:
        stakes, unrouted = share_out(mandate, stakes, args.portfolio or len(stakes) == 1)
    if not any(stake.job for stake in stakes):
        reasons = [f"{member.path}: {member.not_run}" for member, _ in stakes]
        reasons += (f"{each.approach_id}: {each.reason}" for each in unrouted)
        raise Refusal("\n  ".join((f"0 of {len(stakes)} bundles can run", *reasons)))
    return stakes, unrouted


def _rehearse(
    plan: Portfolio,
    stakes: Sequence[PortfolioJob],
    choice: ModelChoice,
    settings: Settings,
    args: Namespace,
) -> int:
    profile, servers = profile_of(choice, settings), mcp_servers(choice.mcp_config)
    rehearsals = {member.path: dry_run(job, profile, servers) for member, job in stakes if job}
    expected = sum(rehearsal.expected_tokens for rehearsal in rehearsals.values())
    if args.format == "json":
        dry_runs = [rehearsal.model_dump(mode="json") for rehearsal in rehearsals.values()]
        show_json(
            plan.model_dump(mode="json") | {"dry_runs": dry_runs, "expected_tokens": expected}
        )
    else:
        lines = {path: list(dry_run_text(rehearsal)) for path, rehearsal in rehearsals.items()}
        together = next(iter(rehearsals.values())).model_copy(update={"expected_tokens": expected})
        show([*portfolio_text(plan, lines), f"Together, under one budget: {together.estimate}"])
    return int(not plan.is_complete)


def _report(result: Portfolio, runs: Sequence[Run], is_json: bool) -> None:
    if is_json:
        show_json(result.model_dump(mode="json") | {"runs": list(map(run_json, runs))})
        return
    paths = (member.path for member in result.bundles if member.settlement)
    lines = {path: list(run_text(run, False)) for path, run in zip(paths, runs, strict=True)}
    evidence = (outcome.evidence for run in runs for _, outcome in run.evaluations)
    show([*portfolio_text(result, lines), *meanings_text(evidence)])
