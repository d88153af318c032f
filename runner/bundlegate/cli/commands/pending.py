"""`bundlegate pending`: lists the proposals that wait for an expert."""

from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.report.json import versioned
from bundlegate.report.standing import pending_summary
from bundlegate.report.terminal.verdicts import pending_json, pending_line


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    workspace = open_workspace(args)
    standings = workspace.pending(*args.paths)
    if args.format == "json":
        show_json(versioned(pending_json(standings)))
        return 0
    if standings.pending:
        is_routed = bool(workspace.settings.experts)
        show(pending_line(each, is_routed) for each in standings.pending)
    for remark in standings.remarks:
        warn(f"Note: {remark.project_id}: {remark.reason.in_words}")
    warn(pending_summary(standings))
    if any(change.kind == "bundle-gone" for m in standings.measures for change in m.changes):
        warn("A bundle that lies outside the roots is not gone: bundlegate pending PATH")
    return 0
