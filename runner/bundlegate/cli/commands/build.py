from argparse import ArgumentParser, Namespace

from bundlegate.base.errors import UsageError
from bundlegate.cli import options
from bundlegate.cli.output import Output, recorded_runs, recorded_verdicts
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.workspace import lint_paths, read_settings, user_cache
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
    settings = read_settings()
    runs = () if args.no_site else recorded_runs(args.outbox_dir)
    verdicts = () if args.no_site else recorded_verdicts(args.verdict_dir)
    cache = None if args.no_cache else user_cache()
    report = lint_paths(args.paths, settings, cache)
    output = Output.claim(args.out, report)
    with output.turn():
        if args.no_site:
            artefacts, site = output.write_artefacts(report), None
        else:
            artefacts, site = output.write_both(report, runs, settings, verdicts, cache)
    if args.format == "json":
        show_json(lint_json(report) | built_json(artefacts, site))
    else:
        show([*lint_text(report), "", *built_text(report, artefacts, args.out, site)])
    return int(not report.passed)
