"""`bundlegate baseline`: derives the cost baseline from a price sheet."""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import refusing_as
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.sheet_options import add_sheet_options, sheet_request, text
from bundlegate.cli.terminal import show, show_json
from bundlegate.formats.bundle import BASELINE
from bundlegate.report.json import versioned
from bundlegate.report.terminal.derivation import written_json, written_text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", type=Path, metavar="SOURCE", help="a CSV file, a workbook, markdown or a bundle"
    )
    parser.add_argument("--project-id", type=text, required=True, metavar="ID")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help=f"default: {BASELINE}, in SOURCE if that is a bundle and otherwise here",
    )
    parser.add_argument(
        "--replace",
        action="store_true",
        help="replace an earlier baseline, keeping what was set or added by hand",
    )
    add_sheet_options(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    gc.set_threshold(10_000_000)  # a sheet is millions of cells and no cycles
    with refusing_as("baseline refused"):
        written = open_workspace(args).baseline(
            args.source,
            args.project_id,
            args.out,
            options=sheet_request(args),
            replace=args.replace,
        )
    if args.format == "json":
        show_json(versioned(written_json(written)))
    else:
        show(written_text(written))
    return 0
