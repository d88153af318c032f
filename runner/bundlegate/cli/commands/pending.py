from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.ledger import Folders
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.cli.workspace import read_settings
from bundlegate.measures.inbox import open_drafts
from bundlegate.measures.pending import docket
from bundlegate.report.terminal.verdicts import docket_json, pending_line


def configure(parser: ArgumentParser) -> None:
    options.add_ledger(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    folders, experts = Folders.of(args), read_settings().experts
    verdicts = folders.verdicts()
    proposals = docket(folders.subjects(), verdicts, experts)
    listed = {pending.subject.verdict_id for pending in proposals.waiting}
    for unlisted in sorted(open_drafts(verdicts).keys() - listed):
        warn(f"A draft awaits confirmation: bundlegate verdict {unlisted} confirm")
    if args.format == "json":
        show_json({"format": 1, **docket_json(proposals)})
        return 0
    if proposals.waiting:
        show(pending_line(pending, bool(experts)) for pending in proposals.waiting)
    warn(f"{proposals.summary} in {folders.outbox}")
    return 0
