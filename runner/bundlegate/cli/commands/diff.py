"""`bundlegate diff`: says what changed for a run between two versions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.json import versioned
from bundlegate.report.terminal.diff import diff_json, diff_text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a folder, an artefact, REV or REV:PATH")
    parser.add_argument("new", nargs="?", metavar="NEW", help="the same; default: the working tree")
    parser.add_argument(
        "--mandate", type=Path, metavar="FILE", help="settle this one against both versions"
    )
    options.add_format(parser)


def execute(args: Namespace) -> int:
    diff = open_workspace(args).diff(args.old, args.new, mandate=args.mandate)
    if args.format == "json":
        show_json(versioned(diff_json(diff)))
    else:
        show(diff_text(diff))
    return 0
