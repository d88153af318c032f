from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from bundlegate.cli import options
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.cli.workspace import find, lint_found, read_lint_settings, user_cache
from bundlegate.formats.reports import LintReport
from bundlegate.report.terminal.findings import lint_json, lint_text


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_format(parser, "sarif", "github")
    options.add_strict(parser)
    parser.add_argument(
        "--fix", action="store_true", help="repair links and indexes, where that is certain"
    )
    options.add_no_cache(parser)


def execute(args: Namespace) -> int:
    cache = None if args.no_cache else user_cache()
    settings = read_lint_settings(cache)
    found = find(args.paths, settings)
    lint = partial(lint_found, found, settings, args.paths, cache=cache)
    more: dict[str, Any] = {}
    if args.fix:
        from bundlegate.cli.authoring.fixing import fix

        report, edits = fix(lint, found.bundles)
        more["fixed"] = [
            {"path": edit.on_disk.as_posix(), "what": edit.what, "replaced": dict(edit.replaced)}
            for edit in edits
        ]
    else:
        report = lint()
    report = report._replace(strict=report.strict or args.strict)
    _show(report, args.format, more)
    return int(not report.passed)


def _show(report: LintReport, form: str, more: dict[str, Any]) -> None:
    if form == "text":
        show(lint_text(report))
    elif form == "json":
        show_json(lint_json(report) | more)
    elif form == "github":
        from bundlegate.report.annotations import annotations

        show([*annotations(report.findings, Path.cwd()), report.summary])
    else:
        from importlib.metadata import version

        from bundlegate.report.sarif import sarif

        show_json(sarif(report.findings, Path.cwd(), version("bundlegate")))
        warn(report.summary)
