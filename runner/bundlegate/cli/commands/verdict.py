"""`bundlegate verdict`: records an expert's answer to a proposal."""

import getpass
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.app.verdicts import GivenVerdict, confirm, draft
from bundlegate.base.errors import UsageError, refusing_as
from bundlegate.cli import options
from bundlegate.cli.session import model_choice, open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.formats.verdict import DECISIONS
from bundlegate.report.terminal.measures import measure_json
from bundlegate.report.terminal.verdicts import verdict_text

_MODEL_FLAGS = ("profile", "base_url", "model", "scripted_replies")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="[PROJECT/]APPROACH, or a verdict id or its start")
    parser.add_argument(
        "answer",
        nargs="?",
        type=str.lower,
        choices=(*DECISIONS, "confirm"),
        help="`confirm` makes a verdict of the draft from --from-text",
    )
    parser.add_argument("--reason", metavar="TEXT", help="why; later runs are shown this")
    parser.add_argument("--rate", help="the share of the saving to expect: 0.81, 0,81 or 81%%")
    parser.add_argument("--by", metavar="NAME", help="whose verdict it is (default: your login)")
    parser.add_argument(
        "--overrule",
        action="store_true",
        default=None,
        help="lift other experts' rejections of the measure",
    )
    parser.add_argument(
        "--from-text", type=Path, metavar="FILE", help="have a model draft it from free text"
    )
    options.add_model(parser)
    options.add_scripted_replies(parser)
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    _check_usage(args)
    with refusing_as("verdict refused"):
        verdict, path, replaced, standing = _record(args)
    if args.format == "json":
        more = {"path": path.as_posix(), "measure": standing and measure_json(standing)}
        show_json(verdict.model_dump(mode="json") | more)
    else:
        show(verdict_text(verdict, replaced, standing))
    warn(f"Recorded as {path}")
    if not verdict.confirmed:
        warn(f"It counts once a person has checked it: bundlegate verdict {args.id} confirm")
    return 0


def _check_usage(args: Namespace) -> None:
    if args.from_text:
        if args.answer:
            raise UsageError(f"--from-text cannot go with {args.answer}")
        options.refuse_flags(args, "--from-text", "reason", "rate", "overrule")
        return
    if args.answer is None:
        raise UsageError("say approve, adjust or reject, or give --from-text")
    options.refuse_flags(args, f"{args.answer}, which needs no model", *_MODEL_FLAGS)
    if args.answer == "confirm":
        options.refuse_flags(
            args, "confirm; to change a draft, give the verdict anew", "reason", "rate", "overrule"
        )
    elif not (args.reason or "").strip():
        raise UsageError(f"{args.answer} needs a --reason: later runs learn from it")
    if args.answer == "adjust" and not args.rate:
        raise UsageError("adjust needs a --rate, such as 0,81 or 81%")
    if args.answer == "reject":
        options.refuse_flags(args, "reject", "rate", "overrule")


def _record(args: Namespace) -> GivenVerdict:
    workspace = open_workspace(args)
    if args.answer == "confirm":
        return confirm(workspace, args.id, args.by or "")
    by = args.by or _login()
    if args.from_text:
        return draft(workspace, args.id, args.from_text, by, model_choice(args))
    return workspace.give_verdict(
        args.id,
        args.answer,
        by=by,
        reason=args.reason,
        rate=args.rate or "",
        overrule=bool(args.overrule),
    )


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("say whose verdict it is, with --by") from None
