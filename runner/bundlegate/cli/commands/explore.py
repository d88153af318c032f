"""`bundlegate explore`: turns a question about large bundles into a mandate."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.app.explore import check_destination, explore, open_bundles, write_mandate
from bundlegate.app.ledger import OUTBOX
from bundlegate.app.run import exit_code_after
from bundlegate.base.errors import Refusal, UsageError, refusing_as
from bundlegate.cli import options
from bundlegate.cli.plan_review import review_plan
from bundlegate.cli.session import model_choice, open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES
from bundlegate.formats.mandate import Mandate
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.report.terminal.exploration import exploration_text
from bundlegate.runner.outbox import Outbox


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument(
        "--bundle-dir",
        type=Path,
        action="extend",
        nargs="+",
        required=True,
        metavar="FOLDER|ARTEFACT",
        help="one or more; none needs number files",
    )
    parser.add_argument("--explore-config", type=Path, metavar="FILE", help="limits, as JSON")
    parser.add_argument(
        "--plan-review", action="store_true", help="wait for `approve` or `revise <text>`"
    )
    parser.add_argument(
        "--out", type=Path, default=Path(MANDATE), metavar="FILE", help=f"default: {MANDATE}"
    )
    options.add_scripted_replies(parser)
    options.add_model(parser)
    options.add_caps(parser, "max_rounds", "max_tokens")
    options.add_outbox(parser)
    options.add_run_id(parser, "default: the first free explore-NNN")
    options.add_dimension(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    if not args.question.strip():
        raise UsageError("explore needs a question")
    choice, workspace = model_choice(args), open_workspace(args)
    with refusing_as("explore refused"):
        check_destination(workspace, args.out, args.bundle_dir)
        bundles = open_bundles(workspace, args.bundle_dir, args.dimension_config)
        record = explore(
            workspace,
            args.question,
            bundles,
            choice,
            config_file=args.explore_config,
            max_rounds=args.max_rounds,
            max_tokens=args.max_tokens,
            run_id=args.run_id,
            review_plan=review_plan if args.plan_review else None,
        )
    if args.format == "json":
        show_json(record.model_dump(mode="json"))
    else:
        show(exploration_text(record))
    warn(f"Recorded in {Outbox(args.outbox_dir).path(record.run_id, 'exploration')}")
    if record.mandate:
        write_mandate(args.out, record.mandate)
        warn(f"Wrote {args.out}. Read it, then: {_run_command(args, record.mandate, bundles)}")
    else:
        warn("No mandate was written")
    return exit_code_after(record.stop) or (0 if record.mandate else Refusal.exit_code)


def _run_command(args: Namespace, mandate: Mandate, bundles: list[ReadableBundle]) -> str:
    routed = {approach.bundle_id for approach in mandate.approaches}
    words, is_anchored = ["bundlegate", "run", "--mandate", args.out], True
    for path, bundle in zip(args.bundle_dir, bundles, strict=True):
        if bundle.bundle_id in routed or not routed:
            words += ["--bundle-dir", path]
            is_anchored &= all(name in bundle.artefact.contents for name in NUMBER_FILES)
    for name in ("dimension_config", "profile", "base_url", "model"):
        if value := getattr(args, name):
            words += [options.flag_of(name), value]
    if args.outbox_dir != OUTBOX:
        words += ["--outbox-dir", args.outbox_dir]
    return shlex.join(map(str, words if is_anchored else [*words, "--allow-unanchored"]))
