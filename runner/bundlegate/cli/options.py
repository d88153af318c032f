"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _MutuallyExclusiveGroup
from pathlib import Path

from bundlegate.app.ledger import INBOX, OUTBOX
from bundlegate.base.errors import UsageError

_CAPS = {
    "max_rounds": "how often a model may try again, the first try included",
    "max_tokens": "the most that all calls may use together",
    "top_k": "how many earlier verdicts each approach is shown",
}


def add_paths(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a bundle, a folder of bundles, or a file in one (default: bundles/ and contexts/)",
    )


def add_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument(
        "--format", choices=("text", "json", *more), default="text", help="default: text"
    )


def add_verbose(parser: ArgumentParser, details: str) -> None:
    parser.add_argument("-v", "--verbose", action="store_true", help=details)


def add_strict(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("build"), metavar="DIR", help="default: build"
    )
    parser.add_argument("--no-site", action="store_true", help="do not build the site")


def add_no_cache(parser: ArgumentParser) -> None:
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_ledger(parser: ArgumentParser) -> None:
    add_outbox(parser)
    _add_folder(parser, "--verdict-dir", INBOX, "verdicts")


def add_outbox(parser: ArgumentParser) -> None:
    _add_folder(parser, "--outbox-dir", OUTBOX, "recorded runs")


def _add_folder(parser: ArgumentParser, flag: str, default: Path, held: str) -> None:
    where = f"where {held} are kept (default: {default.as_posix()})"
    parser.add_argument(flag, type=Path, default=default, metavar="DIR", help=where)


def add_recorded_runs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--outbox-dir", type=Path, metavar="DIR", help=f"the runs to show (default: {OUTBOX})"
    )
    parser.add_argument(
        "--verdict-dir", type=Path, metavar="DIR", help=f"the verdicts given (default: {INBOX})"
    )


def add_dimension(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dimension-config", type=Path, metavar="FILE", help="keep to one cost dimension"
    )


def add_allow_unanchored(parser: "ArgumentParser | _MutuallyExclusiveGroup") -> None:
    parser.add_argument(
        "--allow-unanchored",
        action="store_true",
        help="go on without the number files; every result then says UNANCHORED",
    )


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--profile", metavar="NAME", help="local (the default), openai, azure or your own"
    )
    parser.add_argument(
        "--base-url", metavar="URL", help="the profile's endpoint, for this command"
    )
    parser.add_argument("--model", metavar="NAME", help="the model for every role")


def add_caps(parser: ArgumentParser, *caps: str) -> None:
    from bundlegate.formats.announcement import Caps

    for cap in caps:
        flag, default = flag_of(cap), Caps.model_fields[cap].default
        parser.add_argument(
            flag, type=positive, metavar="N", help=f"{_CAPS[cap]} (default: {default})"
        )


def add_run_id(parser: ArgumentParser, default: str) -> None:
    parser.add_argument("--run-id", type=_file_name, metavar="ID", help=default)


def add_scripted_replies(parser: "ArgumentParser | _MutuallyExclusiveGroup") -> None:
    parser.add_argument(
        "--scripted-replies", type=Path, metavar="FILE", help="replies in place of a model"
    )


def add_mcp(parser: ArgumentParser) -> None:
    parser.add_argument("--mcp-config", type=Path, metavar="FILE", help="outside tools to allow")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def refuse_flags(args: Namespace, beside: str, *names: str) -> None:
    for name in names:
        if getattr(args, name, None) is not None:
            raise UsageError(f"{flag_of(name)} cannot go with {beside}")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)


def _file_name(text: str) -> str:
    from bundlegate.base.record import safe_in_file_name

    try:
        return safe_in_file_name(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
