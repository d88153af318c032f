from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.gating import gate_docket, run_gate, withdraw_comment, write_comment
from bundlegate.cli.ledger import Folders
from bundlegate.cli.output import Output
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.workspace import lint_paths, read_settings, trusted_cache
from bundlegate.report.terminal.built import built_json, built_text
from bundlegate.report.terminal.diff import diff_json, diff_text
from bundlegate.report.terminal.findings import lint_json, lint_text
from bundlegate.report.terminal.gate import mandates_json, mandates_text
from bundlegate.report.terminal.text import printable, styled
from bundlegate.report.terminal.verdicts import docket_json
from bundlegate.runner.outbox import Outbox


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--base", metavar="REF", help="say what changed since this git revision")
    options.add_strict(parser)
    options.add_output(parser)
    options.add_ledger(parser)
    options.add_no_cache(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    withdraw_comment(args.out)
    settings, folders = read_settings(), Folders.of(args)
    recorded, inbox = folders.subjects(), folders.verdicts()
    cache = None if args.no_cache else trusted_cache()
    lint = lint_paths(args.paths, settings, cache)
    lint = lint._replace(strict=lint.strict or args.strict)
    diff = None
    if args.base is not None:
        from bundlegate.cli.changes.comparing import diff_against

        diff = diff_against(args.base, lint, args.paths, settings)
    output = Output.claim(args.out, lint)
    with output.turn():
        report = run_gate(lint, output, settings, inbox)
        docket = gate_docket(report, recorded, inbox, settings)
        report = report._replace(diff=diff, docket=docket)
        comment = write_comment(report, output)
        site = None
        if not args.no_site:
            own = [run.config for run in report.runs]  # --outbox-dir may name the gate's outbox
            earlier = [run for run in Outbox(folders.outbox).runs() if run.config not in own]
            runs = [*earlier, *report.runs]
            site = output.write_site(lint, report.artefacts, runs, settings, inbox, cache)
    if args.format == "json":
        show_json(
            lint_json(lint)
            | built_json(report.artefacts, site)
            | {"passed": report.passed, "comment": comment.as_posix()}
            | {"mandates": mandates_json(report), "diff": diff and diff_json(diff)}
            | docket_json(docket)
        )
    else:
        show(
            [
                *lint_text(lint),
                *(("", *diff_text(diff)) if diff else ()),
                *mandates_text(report),
                "",
                *built_text(lint, report.artefacts, args.out, site),
                *([f"Verdicts:  {docket.summary}"] if docket.proposals else ()),
                printable(f"Comment:   {comment}"),
                styled("Gate passed", "green") if report.passed else styled("Gate failed", "red"),
            ]
        )
    return int(not report.passed)
