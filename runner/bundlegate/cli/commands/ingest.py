"""`bundlegate ingest`: turns documents and extractions into concepts."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import UsageError
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.formats.ingestion import has_conflicts
from bundlegate.report.json import versioned
from bundlegate.report.terminal.ingestion import ingestion_json, ingestion_text


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="FILE|FOLDER", help="DOCX, PDF, XLSX, CSV or text")
    add("--into", type=Path, required=True, metavar="BUNDLE", help="a bundle, or a new folder")
    add("--manifest", type=Path, metavar="FILE", help="extractions from CSV, SQL, HTTP or MCP")
    add("--allow-network", action="store_true", help="let the manifest contact its sources")
    add("--allow-commands", action="store_true", help="let the manifest start its MCP programs")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    if bool(args.paths) == bool(args.manifest):
        raise UsageError("ingest takes either files and folders, or --manifest")
    if args.paths and (args.allow_network or args.allow_commands):
        raise UsageError("--allow-network and --allow-commands go only with --manifest")
    workspace = open_workspace(args)
    if args.manifest:
        results, changed = workspace.ingest_manifest(
            args.manifest,
            into=args.into,
            allow_network=args.allow_network,
            allow_commands=args.allow_commands,
        )
    else:
        results, changed = workspace.ingest(*args.paths, into=args.into)
    if args.format == "json":
        show_json(versioned({"changed": changed}, ingestion_json(results)))
    else:
        show(ingestion_text(results))
    return 1 if has_conflicts(results) else 0
