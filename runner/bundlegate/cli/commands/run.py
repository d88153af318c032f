from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from bundlegate.base.errors import UsageError, refusing_as
from bundlegate.cli import options
from bundlegate.cli.ledger import Folders
from bundlegate.cli.opening import read_dimension
from bundlegate.cli.portfolio.running import run_several
from bundlegate.cli.portfolio.stakes import read_goals
from bundlegate.cli.runs.connecting import mcp_servers, model_choice, open_models
from bundlegate.cli.runs.ordering import RunTarget, order_of
from bundlegate.cli.runs.profiles import ModelChoice, caps_of, profile_of
from bundlegate.cli.runs.running import resume_job, run_job
from bundlegate.cli.runs.telling import announcer, exit_code_of, tell_unused_replies, tell_where
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.workspace import read_settings
from bundlegate.formats.announcement import Caps
from bundlegate.formats.settings import Settings
from bundlegate.report.terminal.portfolio import goals_text
from bundlegate.report.terminal.runs import dry_run_text, run_json, run_text
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.live import run_to_resume
from bundlegate.runner.outbox import Outbox


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "project_id", nargs="?", metavar="PROJECT_ID", help="of a configured bundle or context set"
    )
    parser.add_argument(
        "--bundle-dir",
        type=Path,
        action="append",
        metavar="FOLDER|ARTEFACT",
        help="the bundle to run; repeat it for several",
    )
    parser.add_argument("--context", type=Path, metavar="SET", help="run a context set")
    parser.add_argument("--mandate", type=Path, metavar="FILE", help="default: the bundle's own")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--live-dry-run", action="store_true", help="do everything but contact")
    mode.add_argument(
        "--proposals-from-mandate",
        action="store_true",
        help="settle the mandate's stated figures, with no model",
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
    options.add_format(parser)


def execute(args: Namespace) -> int:
    _check_usage(args)
    choice = model_choice(args)
    with refusing_as("live-dry-run refused" if args.live_dry_run else "run refused"):
        settings = read_settings()
        job_of = _job_maker(args, settings)
        if _is_several(args):
            return run_several(args, choice, settings, job_of)
        job = job_of(_order(args))
        return (_rehearse if args.live_dry_run else _run)(job, choice, settings, args)


def _is_several(args: Namespace) -> bool:
    return bool(args.portfolio) or len(args.bundle_dir or ()) > 1


def _check_usage(args: Namespace) -> None:
    if not (args.project_id or args.bundle_dir or args.context or args.portfolio):
        raise UsageError("run needs a PROJECT_ID, --bundle-dir, --context or --portfolio")
    if args.proposals_from_mandate:
        options.refuse_flags(args, "--proposals-from-mandate", *ModelChoice._fields, "resume")
    if args.live_dry_run:
        options.refuse_flags(args, "--live-dry-run", "resume")
    if args.derive_cost_baseline and _is_several(args):
        raise UsageError("--derive-cost-baseline takes one bundle")
    if args.resume and args.run_id not in (None, args.resume):
        raise UsageError("--resume and --run-id name different runs")


def _job_maker(args: Namespace, settings: Settings) -> Callable[[RunTarget], Job]:
    """Jobs share their caps, their dimension and the inbox."""
    caps = caps_of(settings, **{cap: getattr(args, cap) for cap in Caps.model_fields})
    dimension, inbox = read_dimension(args.dimension_config), Folders.of(args).verdicts()
    return lambda order: order.job(caps, dimension, inbox)


def _order(args: Namespace) -> RunTarget:
    bundle = args.bundle_dir[0] if args.bundle_dir else None
    order = order_of(
        bundle,
        asked_for=args.project_id,
        context=args.context,
        mandate=args.mandate,
        allow_unanchored=args.allow_unanchored,
        derive_baseline=args.derive_cost_baseline,
    )
    Folders.of(args).refuse_as_content([order.folder])
    return order


def _rehearse(job: Job, choice: ModelChoice, settings: Settings, args: Namespace) -> int:
    Outbox(args.outbox_dir).refuse_taken(args.run_id)
    read_goals(args.goals, [job.project_id])
    rehearsal = dry_run(job, profile_of(choice, settings), mcp_servers(choice.mcp_config))
    if args.format == "json":
        show_json({"format": 1, **rehearsal.model_dump(mode="json")})
    else:
        show(dry_run_text(rehearsal))
    return 0


def _run(job: Job, choice: ModelChoice, settings: Settings, args: Namespace) -> int:
    outbox, earlier = Outbox(args.outbox_dir), None
    goals = read_goals(args.goals, [job.project_id])
    if args.resume is None:
        outbox.refuse_taken(args.run_id)
    else:
        earlier = run_to_resume(job, outbox, args.resume or args.run_id)
    stated = args.proposals_from_mandate
    if not stated and job.reading.tokens > job.caps.max_tokens:
        job.search_index.prepare()  # too large to read whole; built while the SDK loads
    models = None if stated else open_models(choice, settings, job.caps.max_tokens)
    Folders.of(args).keep_out_of_bundles()
    announce = announcer(args.format)
    if earlier and models:
        run = resume_job(job, models, outbox, earlier, announce)
    else:
        run = run_job(job, models, outbox, args.run_id, announce)
    progress = goals.progress([run.settlement], 1) if goals and run.settlement else ()
    if args.format == "json":
        show_json(run_json(run) | {"goals": [goal.model_dump(mode="json") for goal in progress]})
    else:
        show([*run_text(run), *goals_text(progress)])
    tell_unused_replies(models)
    tell_where(run, outbox)
    return exit_code_of([run])
