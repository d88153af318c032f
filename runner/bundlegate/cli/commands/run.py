from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.cli import options
from bundlegate.cli.opening import read_dimension
from bundlegate.cli.ordering import order_of
from bundlegate.cli.terminal import show, show_json, tell
from bundlegate.cli.views.runs import (
    announcement_text,
    dry_run_text,
    meanings_text,
    run_json,
    settlement_text,
)
from bundlegate.cli.workspace import timestamp
from bundlegate.formats.announcement import Caps
from bundlegate.formats.errors import Refusal, UsageError
from bundlegate.formats.record import safe_in_file_name
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.settle import settle
from bundlegate.runner.stated import evaluate_stated


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("project_id", nargs="?", metavar="PROJECT_ID")
    parser.add_argument("--bundle-dir", type=Path, action="append", metavar="FOLDER|ARTEFACT")
    parser.add_argument("--context", type=Path, metavar="SET", help="run a context set")
    parser.add_argument("--mandate", type=Path, metavar="FILE", help="default: the bundle's own")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--live-dry-run", action="store_true", help="do everything but contact")
    mode.add_argument(
        "--proposals-from-mandate",
        action="store_true",
        help="settle the mandate's stated figures, with no model",
    )
    for cap, default in Caps():
        flag = "--" + cap.replace("_", "-")
        parser.add_argument(
            flag, type=options.positive, default=default, metavar="N", help=f"default: {default}"
        )
    parser.add_argument("--outbox-dir", type=Path, default=Path("ledger/outbox"), metavar="DIR")
    parser.add_argument("--run-id", metavar="ID", help="default: the next free run-NNN")
    options.add_dimension(parser)
    options.add_allow_unanchored(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    _check_usage(args)
    try:
        job = _job(args)
        if args.live_dry_run:
            _rehearse(job, args)
        else:
            _run(job, args)
    except Refusal as refusal:
        raise Refusal(
            f"{'live-dry-run' if args.live_dry_run else 'run'} refused: {refusal}"
        ) from None
    return 0


def _check_usage(args: Namespace) -> None:
    if not (args.project_id or args.bundle_dir or args.context):
        raise UsageError("run needs a PROJECT_ID, --bundle-dir or --context")
    if len(args.bundle_dir or ()) > 1:
        raise UsageError("run takes one --bundle-dir")
    try:
        if args.run_id is not None:
            safe_in_file_name(args.run_id)
    except ValueError as error:
        raise UsageError(f"--run-id {error}") from None


def _job(args: Namespace) -> Job:
    bundle = args.bundle_dir[0] if args.bundle_dir else None
    order = order_of(args.project_id, bundle, args.context, args.mandate, args.allow_unanchored)
    return Job(
        project_id=order.project_id,
        artefact=order.artefact,
        mandate=order.mandate,
        caps=Caps(max_rounds=args.max_rounds, max_tokens=args.max_tokens, top_k=args.top_k),
        dimension=read_dimension(args.dimension_config),
    )


def _rehearse(job: Job, args: Namespace) -> None:
    rehearsal = dry_run(job)
    if args.format == "json":
        show_json({"format": 1, **rehearsal.model_dump(mode="json")})
    else:
        show(dry_run_text(rehearsal))


def _run(job: Job, args: Namespace) -> None:
    outbox = Outbox(args.outbox_dir)
    config = outbox.start_run(args.run_id, job.announce(), "from-mandate", timestamp())
    if args.format == "text":
        show([*announcement_text(config.announcement), ""])
    run = settle(job, config, evaluate_stated, outbox)
    if args.format == "json":
        show_json(run_json(run))
    elif run.settlement:
        evidence = (line.evidence for line in run.settlement.approaches)
        show([*settlement_text(run.settlement), *meanings_text(evidence)])
    tell(f"Recorded as {config.run_id} in {outbox.folder}")
