import getpass
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from bundlegate.cli import options
from bundlegate.cli.ledger import Folders, add_ledger, moment_after
from bundlegate.cli.terminal import show, show_json, tell
from bundlegate.cli.views.verdicts import verdict_text
from bundlegate.formats.errors import Refusal, UsageError
from bundlegate.formats.verdict import DECISIONS, Verdict
from bundlegate.runner.experience.giving import confirmed, find_subject, verdict_on
from bundlegate.runner.experience.inbox import Inbox, standing

_MODEL_FLAGS = ("profile", "base_url", "model", "scripted_replies")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as `pending` prints it; a unique prefix will do")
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
    add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    _check_usage(args)
    folders = Folders.of(args)
    try:
        earlier = folders.verdicts()
        verdict = _verdict(args, folders, earlier)
    except Refusal as refusal:
        raise Refusal(f"verdict refused: {refusal}") from None
    folders.keep_out_of_bundles()
    inbox = Inbox(folders.inbox)
    inbox.add(verdict)
    superseded = standing(earlier).get(verdict.verdict_id) if verdict.confirmed else None
    if args.format == "json":
        path = inbox.path(verdict).as_posix()
        show_json({**verdict.model_dump(mode="json"), "path": path})
    else:
        show(verdict_text(verdict, superseded))
    tell(f"Recorded as {inbox.path(verdict)}")
    return 0


def _check_usage(args: Namespace) -> None:
    if args.answer is None:
        raise UsageError("say approve, adjust or reject")
    if args.answer == "confirm":
        _refuse(args, "confirm; to change a draft, give the verdict anew", "reason", "rate")
    elif not (args.reason or "").strip():
        raise UsageError(f"{args.answer} needs a --reason: later runs learn from it")
    if args.answer == "adjust" and not args.rate:
        raise UsageError("adjust needs a --rate, such as 0,81 or 81%")
    if args.answer == "reject":
        _refuse(args, "reject", "rate")


def _refuse(args: Namespace, beside: str, *names: str) -> None:
    for name in names:
        if getattr(args, name) is not None:
            raise UsageError(f"--{name.replace('_', '-')} cannot go with {beside}")


def _verdict(args: Namespace, folders: Folders, earlier: Sequence[Verdict]) -> Verdict:
    typed = args.id.strip().lower()
    now = moment_after(verdict for verdict in earlier if verdict.verdict_id.startswith(typed))
    if args.answer == "confirm":
        return confirmed(args.id, earlier, args.by or "", now)
    subject = find_subject(args.id, [*(v.proposal for v in earlier), *folders.subjects()])
    by = args.by or _login()
    return verdict_on(
        subject, args.answer, rate=args.rate or "", reason=args.reason, by=by, given_at=now
    )


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("say whose verdict it is, with --by") from None
