from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.views.findings import lint_json, lint_text
from bundlegate.cli.workspace import lint_paths, read_settings


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    report = lint_paths(args.paths, read_settings())
    if args.format == "json":
        show_json(lint_json(report))
    else:
        show(lint_text(report))
    return int(not report.passed)
