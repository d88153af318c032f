from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import refusing_as
from bundlegate.base.json_file import InvalidJson, read_json
from bundlegate.cli import options
from bundlegate.cli.opening import open_for_run, read_dimension
from bundlegate.cli.terminal import show, show_json
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.report.terminal.runs import judgement_text
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.judge import judge


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("proposal", type=Path, metavar="PROPOSAL.json")
    parser.add_argument("--bundle-dir", type=Path, required=True, metavar="FOLDER|ARTEFACT")
    options.add_dimension(parser)
    options.add_allow_unanchored(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    with refusing_as("validate refused"):
        artefact = open_for_run(args.bundle_dir, args.allow_unanchored)
        ground = ValidationContext.of(artefact, read_dimension(args.dimension_config))
    try:
        judgement = judge(read_json(args.proposal, Proposal).value, ground)
    except InvalidJson as invalid:
        judgement = Judgement(
            outcome_type="rejected",
            reason=str(invalid).replace("\n", "; "),
            anchored=ground.baseline is not None,
            failed_check="shape",
        )
    if args.format == "json":
        digest = artefact.manifest.digest
        show_json({"format": 1, **judgement.model_dump(mode="json"), "artefact_digest": digest})
    else:
        show(judgement_text(judgement))
    return int(judgement.outcome_type != "validated")
