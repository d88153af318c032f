"""The work of `promote`, for any command to call."""

from pathlib import Path

from bundlegate.authoring.promotion import Promotion, promote
from bundlegate.base.errors import Refusal
from bundlegate.cli.opening import lint_one
from bundlegate.cli.runs.ordering import folder_of_project
from bundlegate.cli.workspace import read_settings
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.verdict import Verdict


def promote_into(verdict: Verdict, folder: Path | None = None) -> Promotion:
    """With no folder, the verdict's project is looked up among the configured bundles."""
    folder = folder or folder_of_project(verdict.proposal.project_id, read_settings())
    if folder.is_file():
        raise Refusal(f"{folder} is a file; a verdict is promoted into a bundle's folder")
    if is_context_set(folder):
        raise Refusal(
            f"{folder} is a context set, which holds no concepts. Runs still learn from the"
            " verdict in the inbox"
        )
    return promote(verdict, lint_one(folder).bundle)
