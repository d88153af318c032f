"""`bundlegate promote`: writes an approved verdict into its bundle."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import refusing_as
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.json import versioned
from bundlegate.report.terminal.text import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="[PROJECT/]APPROACH, or a verdict id or its start")
    parser.add_argument(
        "--bundle-dir", type=Path, metavar="FOLDER", help="default: the bundle of its project"
    )
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    with refusing_as("promotion refused"):
        verdict, concept, written = open_workspace(args).promote(args.id, args.bundle_dir)
    if args.format == "json":
        paths = {"concept": concept.as_posix(), "written": [path.as_posix() for path in written]}
        show_json(versioned({"verdict_id": verdict.verdict_id}, paths))
    elif written:
        heading = f"Promoted {verdict.verdict_id} ({verdict.summary})"
        show([heading, *(printable(f"  wrote {path}") for path in written)])
    else:
        show([printable(f"{verdict.verdict_id} already stands in {concept}; nothing was changed")])
    return 0
