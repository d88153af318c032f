"""`bundlegate context`: prints exactly what a model would read."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.app.artefacts import open_bundle, read_dimension
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show_json, warn
from bundlegate.compiler.rules.numbers import MISSING_FILE_RULES
from bundlegate.formats.announcement import Reading
from bundlegate.report.json import versioned


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "bundle", type=Path, metavar="BUNDLE", help="a bundle, a context set or an artefact"
    )
    options.add_dimension(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    workspace = open_workspace(args)
    artefact = open_bundle(workspace, args.bundle, waived=MISSING_FILE_RULES)
    dimension = read_dimension(workspace, args.dimension_config)
    context = artefact.context(dimension, workspace.as_of())
    reading = Reading.of(artefact, dimension)
    if args.format == "json":
        concepts = list(artefact.readable(dimension))
        show_json(versioned(reading.model_dump(), {"reading_order": concepts, "text": context}))
    else:
        sys.stdout.buffer.write(context.encode())
        sys.stdout.flush()
        warn(str(reading))
    return 0
