"""`bundlegate ingest`: turns documents and extractions into concepts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bundlegate.api import Workspace
from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.documents import ingest_documents
from bundlegate.base.errors import Refusal, ServiceFailure, UsageError
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.compiler.edits import apply
from bundlegate.compiler.load.discover import is_bundle, is_context_set
from bundlegate.formats.bundle import INDEX
from bundlegate.formats.ingestion import IngestResult, has_conflicts
from bundlegate.report.json import versioned
from bundlegate.report.terminal.ingestion import ingestion_json, ingestion_text

if TYPE_CHECKING:
    from bundlegate.formats.mcp_config import McpServer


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
    try:
        draft = _draft(args.into)
        if args.manifest:
            results = _ingest_manifest(workspace, draft, args)
        else:
            results = ingest_documents(draft, args.paths, workspace.timestamp(), workspace.step)
        apply(draft.root, draft.edits())
    except (Refusal, ServiceFailure) as failure:
        failure.args = (f"ingest stopped, and nothing was written: {failure}",)
        raise
    if args.format == "json":
        show_json(versioned({"changed": list(draft.changes)}, ingestion_json(results)))
    else:
        show(ingestion_text(results))
    return 1 if has_conflicts(results) else 0


def _draft(bundle: Path) -> Draft:
    is_new = not bundle.exists() or all(it.name.startswith(".") for it in bundle.iterdir())
    if not is_new and (is_context_set(bundle) or not is_bundle(bundle)):
        raise Refusal(f"{bundle} is not a bundle; name a folder with {INDEX}, or a new one")
    return Draft(bundle)


def _ingest_manifest(workspace: Workspace, draft: Draft, args: Namespace) -> list[IngestResult]:
    from bundlegate.authoring.ingest.manifests import (
        Permissions,
        ingest_extractions,
        prepare_extractions,
    )
    from bundlegate.base.json_file import read_json
    from bundlegate.formats.extractions import IngestManifest

    manifest = read_json(args.manifest, IngestManifest).value
    folder = args.manifest.parent
    secret = partial(workspace.credential, owner="it")
    permissions = Permissions(folder, args.allow_network, args.allow_commands, secret, _call_tool)
    prepared = prepare_extractions(manifest.extractions, permissions)
    for contact in dict.fromkeys(fetch.contact for fetch in prepared if fetch.contact):
        warn(f"Contacts {contact}")
    return ingest_extractions(draft, prepared, workspace.timestamp(), workspace.step)


def _call_tool(server: "McpServer", arguments: Mapping[str, Any], key: str | None) -> str:
    import asyncio

    from bundlegate.llm.mcp_client import McpTools

    tools = McpTools([server], {server.name: key} if key else {})
    return asyncio.run(tools.call_once(server, arguments))
