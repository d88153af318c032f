import getpass
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from bundlegate.base import limits
from bundlegate.base.errors import Refusal, UsageError, refusing_as
from bundlegate.cli import options
from bundlegate.cli.ledger import Folders, moment_after
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.cli.workspace import read_settings
from bundlegate.formats.verdict import DECISIONS, ProposalSummary, Verdict
from bundlegate.measures.giving import confirmed, find_subject, verdict_on
from bundlegate.measures.inbox import Inbox, standing
from bundlegate.measures.pending import subjects_in
from bundlegate.report.terminal.verdicts import verdict_text

GATE_OUTBOX = Path("build/outbox")  # where `gate` leaves the proposals that its comment lists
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
    parser.add_argument(
        "--from-text", type=Path, metavar="FILE", help="have a model draft it from free text"
    )
    options.add_model(parser)
    options.add_scripted_replies(parser)
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    _check_usage(args)
    folders = Folders.of(args)
    with refusing_as("verdict refused"):
        earlier = folders.verdicts()
        verdict = _verdict(args, folders, earlier)
    folders.keep_out_of_bundles()
    inbox = Inbox(folders.inbox)
    inbox.add(verdict)
    superseded = standing(earlier).get(verdict.verdict_id) if verdict.confirmed else None
    if args.format == "json":
        path = inbox.path(verdict).as_posix()
        show_json({**verdict.model_dump(mode="json"), "path": path})
    else:
        show(verdict_text(verdict, superseded))
    warn(f"Recorded as {inbox.path(verdict)}")
    if not verdict.confirmed:
        warn(f"It counts once a person has checked it: bundlegate verdict {args.id} confirm")
    return 0


def _check_usage(args: Namespace) -> None:
    if args.from_text:
        if args.answer:
            raise UsageError(f"--from-text cannot go with {args.answer}")
        options.refuse_flags(args, "--from-text", "reason", "rate")
        return
    if args.answer is None:
        raise UsageError("say approve, adjust or reject, or give --from-text")
    options.refuse_flags(args, f"{args.answer}, which needs no model", *_MODEL_FLAGS)
    if args.answer == "confirm":
        options.refuse_flags(
            args, "confirm; to change a draft, give the verdict anew", "reason", "rate"
        )
    elif not (args.reason or "").strip():
        raise UsageError(f"{args.answer} needs a --reason: later runs learn from it")
    if args.answer == "adjust" and not args.rate:
        raise UsageError("adjust needs a --rate, such as 0,81 or 81%")
    if args.answer == "reject":
        options.refuse_flags(args, "reject", "rate")


def _verdict(args: Namespace, folders: Folders, earlier: Sequence[Verdict]) -> Verdict:
    typed = args.id.strip().lower()
    now = moment_after(verdict for verdict in earlier if verdict.verdict_id.startswith(typed))
    if args.answer == "confirm":
        return confirmed(args.id, earlier, args.by or "", now)
    known = [*(verdict.proposal for verdict in earlier), *folders.subjects()]
    if folders.outbox == options.OUTBOX:
        known += subjects_in(GATE_OUTBOX)
    subject = find_subject(args.id, known)
    by = args.by or _login()
    if args.from_text:
        return _draft(args, subject, by, now)
    return verdict_on(
        subject, args.answer, rate=args.rate or "", reason=args.reason, by=by, given_at=now
    )


def _draft(args: Namespace, subject: ProposalSummary, by: str, now: datetime) -> Verdict:
    from bundlegate.cli.runs.connecting import model_choice, open_models
    from bundlegate.cli.runs.profiles import caps_of
    from bundlegate.runner.verdict_draft import draft_verdict

    choice, settings, text = model_choice(args), read_settings(), _read_text(args.from_text)
    models = open_models(choice, settings, caps_of(settings).max_tokens, ("drafter",))
    return draft_verdict(subject, text, models, by, now)


def _read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            text = file.read(limits.VERDICT_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not plain text in UTF-8; save it as that") from None
    if len(text) > limits.VERDICT_CHARACTERS:
        raise Refusal(f"{path} is past the limit of {limits.VERDICT_CHARACTERS} characters")
    if not text.strip():
        raise Refusal(f"{path} is empty")
    return text


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("say whose verdict it is, with --by") from None
