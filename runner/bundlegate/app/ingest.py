"""Ingests documents or a manifest's extractions into a bundle, in one write."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bundlegate.app.workspace import Workspace
from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.documents import ingest_documents
from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.compiler.edits import apply
from bundlegate.compiler.load.discover import is_bundle, is_context_set
from bundlegate.formats.bundle import INDEX
from bundlegate.formats.ingestion import IngestReport, IngestResult

if TYPE_CHECKING:
    from bundlegate.formats.mcp_config import McpServer


def ingest(workspace: Workspace, paths: Sequence[Path], bundle: Path) -> IngestReport:
    now = workspace.timestamp()
    return _write(bundle, lambda draft: ingest_documents(draft, paths, now, workspace.step))


def ingest_manifest(
    workspace: Workspace, file: Path, bundle: Path, allow_network: bool, allow_commands: bool
) -> IngestReport:
    from bundlegate.authoring.ingest import manifests
    from bundlegate.base.json_file import read_json
    from bundlegate.formats.extractions import IngestManifest

    secret = partial(workspace.credential, owner="it")
    permissions = manifests.Permissions(
        file.parent, allow_network, allow_commands, secret, _call_tool
    )

    def fill(draft: Draft) -> list[IngestResult]:
        extractions = read_json(file, IngestManifest).value.extractions
        prepared = manifests.prepare_extractions(extractions, permissions)
        for contact in dict.fromkeys(it.contact for it in prepared if it.contact):
            workspace.notify(f"Contacts {contact}")
        return manifests.ingest_extractions(draft, prepared, workspace.timestamp(), workspace.step)

    return _write(bundle, fill)


def _write(bundle: Path, fill: Callable[[Draft], list[IngestResult]]) -> IngestReport:
    try:
        is_new = not bundle.exists() or all(it.name.startswith(".") for it in bundle.iterdir())
        if not is_new and (is_context_set(bundle) or not is_bundle(bundle)):
            raise Refusal(f"{bundle} is not a bundle; name a folder with {INDEX}, or a new one")
        draft = Draft(bundle)
        results = fill(draft)
        apply(bundle, draft.edits())
    except (Refusal, ServiceFailure) as failure:
        failure.args = (f"ingest stopped, and nothing was written: {failure}",)
        raise
    return IngestReport(results, list(draft.changes))


def _call_tool(server: "McpServer", arguments: Mapping[str, Any], key: str | None) -> str:
    from bundlegate.base.blocking import run_blocking
    from bundlegate.llm.mcp_client import McpTools

    tools = McpTools([server], {server.name: key} if key else {})
    return run_blocking(tools.call_once(server, arguments))
