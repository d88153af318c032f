"""Builds the site that a job offers as a download, or the one to publish.

Runs and verdicts build theirs too, since a push to the ledger starts no workflow.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.api import Workspace
from bundlegate.app.gate import judged_by, write_site
from bundlegate.app.ledger import read_history
from bundlegate.app.output import OutputFolder
from bundlegate.app.scope import Scope
from bundlegate.base.errors import Failure
from bundlegate.formats.reports import GateReport
from bundlegate.github.flow.step import Result, Step
from bundlegate.github.flow.trees import Trees


class Gated(NamedTuple):
    """A commit that has been through the gate."""

    workspace: Workspace
    commit: str
    changed: Sequence[str] | None  # None if everything was gated, as on a push
    scope: Scope
    report: GateReport


def gate_commit(trees: Trees, commit: str, changed: Sequence[str]) -> Gated:
    """Gate what the changed files touch in a commit, under the default branch's settings."""
    with trees.reading(commit) as workspace:
        scope, out = trees.scope(workspace, changed), trees.step.new_folder()
        report = workspace.gate(*trees.step.inputs.paths, out=out, site=False, scope=scope)
    return Gated(workspace, commit, changed, scope, report)


def build_site(step: Step, gated: Gated, output: OutputFolder) -> Path:
    """Build the site of the gated bundles, and return its folder."""
    from bundlegate.site.partial_site import ChangedFiles

    workspace, changed = gated.workspace, None
    if gated.changed is not None and step.inputs.site == "auto":
        changed = ChangedFiles(workspace.root, gated.changed, step.files_url(gated.commit))
    only_gated = gated.changed is not None
    front = write_site(workspace, gated.report, output, only_gated=only_gated, changed=changed)
    return front.parent


def after_command(step: Step, result: Result, gate: Callable[[], Gated]) -> Result:
    """Add the site, with the ledger as it is now, to a command's outputs.

    What was asked for is recorded and answered by now, so a site that fails is only a warning.
    """
    if step.inputs.site == "none":
        return result
    try:
        with step.publishing_failures():
            workspace, _, _, scope, report = gated = gate()
            paths = workspace.paths(*step.inputs.paths)
            report = judged_by(read_history(workspace), report, workspace, paths, scope)
            output = OutputFolder(step.output_folder())
            site = build_site(step, gated._replace(report=report), output)
    except Failure as failure:
        return result._replace(warnings=(*result.warnings, f"The site was not built: {failure}"))
    return result._replace(outputs={**result.outputs, "site": site})


def site_to_publish(step: Step) -> Result:
    """Build the default branch's whole site, whichever event started the job."""
    with Trees.on_default_branch(step) as trees, trees.reading(trees.default_commit) as workspace:
        front = workspace.build(step.output_folder(), *step.inputs.paths).site
    assert front
    return Result("done", outputs={"site": front.parent})
