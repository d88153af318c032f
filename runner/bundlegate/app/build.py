"""Writes a workspace's artefacts and site."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.lint import lint_paths
from bundlegate.app.output import OutputFolder, lay_out_site, surveyed_measures
from bundlegate.app.stale_output import clearing_when_refused, remove_stale_artefacts
from bundlegate.app.workspace import Workspace
from bundlegate.compiler.parallel import in_background
from bundlegate.formats.reports import Frozen, LintReport, SiteMeasures


class BuildReport(NamedTuple):
    lint: LintReport
    artefacts: tuple[Frozen, ...]
    site: Path | None  # the front page


def build(workspace: Workspace, out: Path, paths: Sequence[Path], site: bool) -> BuildReport:
    with clearing_when_refused(workspace, out, paths):
        report = lint_paths(workspace, paths, workspace.cache)
    measures = surveyed_measures(workspace, report, not paths) if site else SiteMeasures()
    output = OutputFolder.claim(out, report)
    with output.locked():
        remove_stale_artefacts(workspace, output, paths, report)
        if not site:
            with workspace.step("Freezing the artefacts"):
                return BuildReport(report, _freeze(report, output), None)
        with (
            workspace.step("Building the site"),
            in_background(lambda: _freeze(report, output)) as frozen,
        ):
            layout = lay_out_site(workspace.settings, report, measures)
            artefacts = frozen()
            return BuildReport(
                report, artefacts, output.write_site(layout, artefacts, workspace.cache)
            )


def _freeze(report: LintReport, output: OutputFolder) -> tuple[Frozen, ...]:
    from bundlegate.compiler.freeze import freeze_all  # in the worker, beside the site's imports

    return freeze_all(report, output.artefacts)
