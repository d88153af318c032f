"""`bundlegate pending`: lists the proposals that wait for an expert."""

from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.report.json import versioned
from bundlegate.report.terminal.verdicts import docket_json, pending_line


def configure(parser: ArgumentParser) -> None:
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    workspace = open_workspace(args)
    proposals = workspace.pending()
    if args.format == "json":
        show_json(versioned(docket_json(proposals)))
        return 0
    if proposals.waiting:
        is_routed = bool(workspace.settings.experts)
        show(pending_line(pending, is_routed) for pending in proposals.waiting)
    warn(f"{proposals.summary} in {workspace.ledger.outbox}")
    return 0
