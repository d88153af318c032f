"""Builds the site again after a run or a verdict, since a push to the ledger starts no workflow."""

from pathlib import Path

from bundlegate.base.errors import Failure
from bundlegate.github.flow.step import Result, Step
from bundlegate.github.flow.trees import Trees


def with_site(trees: Trees, commit: str, result: Result) -> Result:
    """Add the site of a commit, with the ledger's records, to a job's outputs.

    What was asked for is recorded by now, so a site that fails is only a warning.
    """
    try:
        return result._replace(outputs={**result.outputs, "site": _build(trees, commit)})
    except Failure as failure:
        return result._replace(warnings=(*result.warnings, f"The site was not built: {failure}"))


def site_to_publish(step: Step) -> Result:
    """Build the default branch's site, whichever event started the job."""
    with Trees.on_default_branch(step) as trees:
        return Result("done", outputs={"site": _build(trees, trees.default_commit)})


def _build(trees: Trees, commit: str) -> Path:
    with trees.reading(commit) as workspace:
        front = workspace.build(trees.step.output_folder(), *trees.step.inputs.paths).site
    assert front
    return front.parent
