"""`bundlegate lint`: checks bundles, and with --fix repairs them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.formats.reports import LintReport
from bundlegate.report.json import versioned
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
    workspace = open_workspace(args)
    more: dict[str, Any] = {}
    if args.fix:
        report, edits = workspace.fix(*args.paths, strict=args.strict)
        more["fixed"] = [
            {"path": edit.on_disk.as_posix(), "what": edit.what, "replaced": dict(edit.replaced)}
            for edit in edits
        ]
    else:
        report = workspace.lint(*args.paths, strict=args.strict)
    _show(report, args.format, more)
    return int(not report.passed)


def _show(report: LintReport, form: str, more: dict[str, Any]) -> None:
    if form == "text":
        show(lint_text(report))
    elif form == "json":
        show_json(versioned(lint_json(report), more))
    elif form == "github":
        from bundlegate.report.annotations import annotations

        show([*annotations(report.findings, Path.cwd()), report.summary])
    else:
        from importlib.metadata import version

        from bundlegate.report.sarif import cap_note, sarif

        show_json(sarif(report.findings, Path.cwd(), version("bundlegate")))
        if note := cap_note(report.findings):
            warn(note)
        warn(report.summary)
