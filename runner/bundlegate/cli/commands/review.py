"""`bundlegate review`: marks concepts as reviewed by a person."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.json import versioned
from bundlegate.report.terminal.text import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="FILE|FOLDER", help="the concepts that were checked")
    add("--by", required=True, metavar="NAME", help="who checked them")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    reviews = open_workspace(args).review(*args.paths, by=args.by)
    if args.format == "json":
        reviewed = [path for path, why_not in reviews if not why_not]
        skipped = {path: why_not for path, why_not in reviews if why_not}
        show_json(versioned({"reviewed": reviewed, "skipped": skipped}))
    else:
        show(
            printable(f"skipped   {path}: {why_not}" if why_not else f"reviewed  {path}")
            for path, why_not in reviews
        )
    return 0
