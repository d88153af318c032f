"""`bundlegate verify`: checks that an artefact is intact."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.phrases import pluralise
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.report.terminal.text import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("artefact", type=Path, metavar="ARTEFACT", help="a zip that `build` wrote")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    manifest = open_workspace(args).verify(args.artefact)
    if args.format == "json":
        summary = manifest._asdict()
        del summary["reading_order"], summary["checksum"]
        show_json(summary | {"files": len(manifest.files)})
        return 0
    facts = [
        f"{len(manifest.files)} of {pluralise(len(manifest.files), 'file')} intact",
        "run-ready" if manifest.run_ready else "not run-ready",
        "anchored" if manifest.anchored else UNANCHORED,
    ]
    show([printable(f"{manifest.bundle_id}@{manifest.digest}: OK, {', '.join(facts)}")])
    return 0
