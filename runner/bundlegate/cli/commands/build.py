"""`bundlegate build`: writes the artefacts and the site."""

from argparse import ArgumentParser, Namespace

from bundlegate.base.errors import UsageError
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.json import versioned
from bundlegate.report.terminal.built import built_json, built_text
from bundlegate.report.terminal.findings import lint_json, lint_text


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_output(parser)
    options.add_recorded_runs(parser)
    options.add_no_cache(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    if args.no_site and (args.outbox_dir or args.verdict_dir):
        raise UsageError(
            "--outbox-dir and --verdict-dir are for the site, so they cannot go with --no-site"
        )
    workspace = open_workspace(args)
    report, artefacts, site = workspace.build(args.out, *args.paths, site=not args.no_site)
    if args.format == "json":
        show_json(versioned(lint_json(report), built_json(artefacts, site)))
    else:
        show([*lint_text(report), "", *built_text(report, artefacts, args.out, site)])
    return int(not report.passed)
