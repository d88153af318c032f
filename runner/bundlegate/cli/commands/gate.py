"""`bundlegate gate`: everything that a pull request gets, on this machine."""

from argparse import ArgumentParser, Namespace

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.terminal.gate import gate_json, gate_text


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--base", metavar="REF", help="say what changed since this git revision")
    options.add_strict(parser)
    options.add_output(parser)
    options.add_ledger(parser)
    options.add_no_cache(parser)
    options.add_verbose(parser, "also show each bundle, announcement and verdict")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    report = open_workspace(args).gate(
        *args.paths, base=args.base, strict=args.strict, out=args.out, site=not args.no_site
    )
    if args.format == "json":
        show_json(gate_json(report))
    else:
        show(gate_text(report, args.out, args.verbose))
    return int(not report.passed)
