"""`bundlegate run`: evaluates a mandate against one bundle or several."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.api import RunPlan, RunResult
from bundlegate.app.profiles import ModelChoice
from bundlegate.app.run import exit_code_after, how_to_finish
from bundlegate.app.run_plan import DryRuns
from bundlegate.base.errors import UsageError, refusing_as
from bundlegate.base.phrases import pluralise
from bundlegate.cli import options
from bundlegate.cli.session import model_choice, open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.formats.announcement import Caps
from bundlegate.report.json import versioned
from bundlegate.report.terminal.measures import goals_text, remarks_text, standings_json
from bundlegate.report.terminal.portfolio import (
    brief_runs_text,
    dry_runs_json,
    dry_runs_text,
    portfolio_runs_text,
)
from bundlegate.report.terminal.runs import dry_run_text, run_json, run_text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "project_id",
        nargs="?",
        metavar="PROJECT_ID",
        help="the project to run, as its number files name it",
    )
    parser.add_argument(
        "--bundle-dir",
        type=Path,
        action="append",
        metavar="FOLDER|ARTEFACT",
        help="the bundle to run; repeat it for several",
    )
    parser.add_argument(
        "--context", type=Path, metavar="SET", help="the folder of a context set to run"
    )
    parser.add_argument(
        "--mandate",
        type=Path,
        metavar="FILE",
        help="what to evaluate (default: the bundle's mandate.json)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--live-dry-run", action="store_true", help="say what it would read, contact and spend"
    )
    mode.add_argument(
        "--proposals-from-mandate",
        action="store_true",
        help="check the figures that the mandate states, with no model",
    )
    options.add_scripted_replies(mode)
    options.add_model(parser)
    options.add_caps(parser, *Caps.model_fields)
    options.add_ledger(parser)
    options.add_run_id(parser, "default: the next free run-NNN")
    parser.add_argument(
        "--resume",
        nargs="?",
        const="",
        metavar="ID",
        help="finish what a run left undone (default: the project's latest unfinished run)",
    )
    options.add_dimension(parser)
    options.add_mcp(parser)
    anchoring = parser.add_mutually_exclusive_group()
    options.add_allow_unanchored(anchoring)
    anchoring.add_argument(
        "--derive-cost-baseline",
        action="store_true",
        help="take the cost lines from the bundle's price tables, for this run only",
    )
    parser.add_argument(
        "--portfolio", action="store_true", help="apply the mandate to every project"
    )
    parser.add_argument("--goals", type=Path, metavar="FILE", help="report progress to a target")
    options.add_verbose(parser, "over several bundles, show each announcement and sum in full")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    _check_usage(args)
    choice, is_json = model_choice(args), args.format == "json"
    with refusing_as("live-dry-run refused" if args.live_dry_run else "run refused"):
        plan = open_workspace(args).plan(
            *args.bundle_dir or (),
            project_id=args.project_id,
            context=args.context,
            every_project=args.portfolio,
            mandate=args.mandate,
            from_mandate=args.proposals_from_mandate,
            **choice._asdict(),
            max_rounds=args.max_rounds,
            max_tokens=args.max_tokens,
            top_k=args.top_k,
            run_id=args.resume or args.run_id,
            resume=args.resume is not None,
            dimension=args.dimension_config,
            allow_unanchored=args.allow_unanchored,
            derive_baseline=args.derive_cost_baseline,
            goals=args.goals,
        )
        if args.live_dry_run:
            return _show_dry_runs(plan.dry_run(), is_json)
        result = plan.run()
    _show_result(result, is_json, args.verbose)
    _say_where(result, plan)
    is_partial = result.portfolio is not None and not result.portfolio.is_complete
    return exit_code_after(result.stopped) or int(is_partial)


def _check_usage(args: Namespace) -> None:
    if args.proposals_from_mandate:
        options.refuse_flags(args, "--proposals-from-mandate", *ModelChoice._fields, "resume")
    if args.live_dry_run:
        options.refuse_flags(args, "--live-dry-run", "resume")
    if args.resume and args.run_id not in (None, args.resume):
        raise UsageError("--resume and --run-id name different runs")


def _show_dry_runs(dry_runs: DryRuns, is_json: bool) -> int:
    by_path, portfolio = dry_runs
    if portfolio is None:
        (only,) = by_path.values()
        if is_json:
            show_json(versioned(only.model_dump(mode="json")))
        else:
            show(dry_run_text(only))
        return 0
    if is_json:
        show_json(dry_runs_json(portfolio, by_path))
    else:
        show(dry_runs_text(portfolio, by_path))
    return int(not portfolio.is_complete)


def _show_result(result: RunResult, is_json: bool, verbose: bool) -> None:
    runs, portfolio, standings = result.runs, result.portfolio, result.standings
    if portfolio and is_json:
        more = {"runs": list(map(run_json, runs))} | standings_json(standings)
        show_json(portfolio.model_dump(mode="json") | more)
    elif portfolio and not verbose:
        show(brief_runs_text(portfolio, runs, standings))
    elif portfolio:
        show([*portfolio_runs_text(portfolio, runs, standings), *remarks_text(standings)])
    elif is_json:
        goals = [goal.model_dump(mode="json") for goal in result.goals]
        show_json(run_json(runs[0]) | {"goals": goals} | standings_json(standings))
    else:
        show(
            [
                *run_text(runs[0], standings),
                *remarks_text(standings),
                *goals_text(result.goals, True),
            ]
        )


def _say_where(result: RunResult, plan: RunPlan) -> None:
    warn(f"Recorded as {result.run_id} in {plan.outbox.folder}")
    for run in result.runs:
        if run.parse_failures:
            replies = pluralise(len(run.parse_failures), "reply", "replies")
            record = plan.outbox.path(run.config.run_id, "parse-failures")
            warn(f"{replies} did not parse; see {record}")
    if not result.is_finished:
        stops = [run.settlement.stopped for run in result.runs if run.settlement]
        warn(how_to_finish(result.run_id, needs_tokens="budget" in stops))
