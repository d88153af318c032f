from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.gating import run_gate, write_comment
from bundlegate.cli.output import Output
from bundlegate.cli.terminal import printable, show, show_json, styled
from bundlegate.cli.views.built import built_json, built_text
from bundlegate.cli.views.findings import lint_json, lint_text
from bundlegate.cli.views.gate import mandates_json, mandates_text
from bundlegate.cli.workspace import lint_paths, read_settings


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_output(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    settings = read_settings()
    lint = lint_paths(args.paths, settings)
    output = Output.claim(args.out, lint)
    report = run_gate(lint, output)
    comment = write_comment(report, output)
    runs = [mandate.run for mandate in report.mandates if mandate.run]
    site = None if args.no_site else output.write_site(lint, runs, settings)
    if args.format == "json":
        show_json(
            lint_json(lint)
            | built_json(report.artefacts, site)
            | {"passed": report.passed, "comment": comment.as_posix()}
            | {"mandates": mandates_json(report)}
        )
    else:
        show(
            [
                *lint_text(lint),
                *mandates_text(report),
                "",
                *built_text(lint, report.artefacts, args.out, site),
                printable(f"Comment:   {comment}"),
                styled("Gate passed", "green") if report.passed else styled("Gate failed", "red"),
            ]
        )
    return int(not report.passed)
