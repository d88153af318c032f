"""`bundlegate actual`: records what measures really saved."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import refusing_as
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.report.json import versioned
from bundlegate.report.terminal.results import result_json, result_text


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="+", metavar="ID", help="as for `verdict`; several share the result")
    add("--by", required=True, metavar="NAME", help="who measured it")
    add("--saving", metavar="AMOUNT", help="what was saved; it may be zero or negative")
    add("--reason", metavar="TEXT", default="", help="how it was measured; needed with --saving")
    add("--readings", type=Path, metavar="FILE", help="a meter's use by period, as CSV or XLSX")
    add("--installed", metavar="FROM[..TO]", help="the day or days of the work, which are left out")
    add("--temperatures", type=Path, metavar="FILE", help="daily means in °C, to allow for weather")
    add("--decimal-mark", choices=(",", "."), metavar="MARK", help="settles numbers such as 1,234")
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    with refusing_as("nothing was recorded"):
        result, path, replaced, recurs = open_workspace(args).record_result(
            *args.ids,
            by=args.by,
            reason=args.reason,
            saving=args.saving,
            readings=args.readings,
            installed=args.installed,
            temperatures=args.temperatures,
            decimal_mark=args.decimal_mark,
        )
    if args.format == "json":
        show_json(versioned(result_json(result), {"path": path.as_posix()}))
    else:
        show(result_text(result, replaced, recurs))
    warn(f"Recorded as {path}")
    return 0
