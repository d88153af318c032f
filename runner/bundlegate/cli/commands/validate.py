"""`bundlegate validate`: judges one proposal with the validator alone."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.app.validate import validate
from bundlegate.base.errors import refusing_as
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.json import versioned
from bundlegate.report.terminal.runs import judgement_text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "proposal", type=Path, metavar="PROPOSAL.json", help="the proposal to judge"
    )
    parser.add_argument(
        "--bundle-dir",
        type=Path,
        required=True,
        metavar="FOLDER|ARTEFACT",
        help="the bundle to hold it against",
    )
    options.add_dimension(parser)
    options.add_allow_unanchored(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    with refusing_as("validate refused"):
        judgement, digests, currency = validate(
            open_workspace(args),
            args.proposal,
            args.bundle_dir,
            args.dimension_config,
            args.allow_unanchored,
        )
    if args.format == "json":
        show_json(versioned(judgement.model_dump(mode="json"), digests))
    else:
        show(judgement_text(judgement, currency))
    return int(judgement.outcome_type != "validated")
