"""`bundlegate score`: holds a context set's run against its answer key."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from bundlegate.app.profiles import ModelChoice
from bundlegate.app.run import exit_code_after
from bundlegate.app.score import Scorer
from bundlegate.base.errors import refusing_as
from bundlegate.base.record import Record
from bundlegate.cli import options
from bundlegate.cli.session import model_choice, open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.report.terminal.score import retrieval_text, score_text
from bundlegate.runner.outbox import Outbox


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--context", type=Path, required=True, metavar="SET")
    parser.add_argument(
        "--bundle-dir", type=Path, metavar="FOLDER", help="where the set's bundle is"
    )
    parser.add_argument(
        "--retrieval-only",
        action="store_true",
        help="with no run and no model, say whether search finds the required concepts",
    )
    options.add_run_id(parser, "default: the set's latest run")
    options.add_outbox(parser)
    options.add_scripted_replies(parser)
    options.add_model(parser)
    options.add_caps(parser, "max_tokens")
    options.add_dimension(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on anything but full marks")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    if args.retrieval_only:
        options.refuse_flags(args, "--retrieval-only", *ModelChoice._fields, "run_id", "max_tokens")
    choice, workspace = model_choice(args), open_workspace(args)
    with refusing_as("score refused"):
        scorer = Scorer(
            workspace, args.context, args.bundle_dir, args.dimension_config, args.max_tokens
        )
        if args.retrieval_only:
            found = scorer.score_search()
            _show(args, found, retrieval_text(found))
            return int(args.strict and found.found < found.required)
        score = scorer.score_run(args.run_id, choice)
    _show(args, score, score_text(score))
    warn(f"Recorded in {Outbox(workspace.ledger.outbox).path(score.run_id, 'score')}")
    return exit_code_after(score.stopped) or int(args.strict and not score.marks.is_full)


def _show(args: Namespace, record: Record, text: Iterable[str]) -> None:
    if args.format == "json":
        show_json(record.model_dump(mode="json"))
    else:
        show(text)
