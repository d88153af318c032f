"""The folder that `build` and `gate` write into. They touch only what they made there."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from bundlegate.app.ledger import recorded_runs
from bundlegate.base.errors import Refusal
from bundlegate.base.writing import claim_folder, not_ours, sole_writer
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.tree import is_output
from bundlegate.formats.reports import Frozen, LintReport, SiteMeasures
from bundlegate.formats.settings import Settings

if TYPE_CHECKING:
    from bundlegate.app.workspace import Workspace
    from bundlegate.formats.funding import FundingPlan
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.standing import Standings
    from bundlegate.site.build import Layout


def lay_out_site(settings: Settings, report: LintReport, measures: SiteMeasures) -> Layout:
    from bundlegate.site.build import lay_out

    return lay_out(report, measures, settings.site)


def surveyed_measures(workspace: Workspace, report: LintReport, is_whole: bool) -> SiteMeasures:
    """Settle the mandates as the gate does, for a site that is built without it."""
    has_mandate = report.context_sets or any(each.bundle.mandate for each in report.bundles)
    has_verdict = any(d.is_verdict for b in report.bundles for d in b.bundle.documents.values())
    if workspace.ledger.is_empty and not (has_mandate or has_verdict):
        return SiteMeasures()  # and so a plain site is built without loading pydantic
    from bundlegate.app.portfolio import configured_plan, survey

    # No page shows this time, and with the day alone two builds give the same bytes.
    today = f"{workspace.timestamp()[:10]}T00:00:00Z"
    found = survey(workspace, report, is_whole=is_whole, started_at=today)
    plan = configured_plan(workspace, found, is_whole=is_whole)
    return site_measures(workspace, found.checks, found.standings, plan)


def site_measures(
    workspace: Workspace,
    checks: Sequence[Run],
    standings: Standings | None,
    plan: FundingPlan | None,
    bundle_ids: Container[str] | None = None,
) -> SiteMeasures:
    """Add the plan's chart, and the recorded runs: all of them, or those on the given bundles."""
    from bundlegate.measures.funding.plan import curve_of
    from bundlegate.runner.outbox import Outbox

    taken = {run.config.run_id for run in checks}  # --outbox-dir may name the gate's outbox
    runs = [run for run in recorded_runs(workspace, bundle_ids) if run.config.run_id not in taken]
    shown = {run.config.run_id for run in runs}
    portfolios = [
        portfolio
        for portfolio in Outbox(workspace.ledger.outbox).portfolios()
        if any(member.run_id in shown for member in portfolio.bundles)
    ]
    plan = plan and plan._replace(curve=curve_of(plan))
    return SiteMeasures(runs, checks, portfolios, standings, plan, bundle_ids is not None)


class OutputFolder(NamedTuple):
    folder: Path

    @classmethod
    def claim(cls, folder: Path, report: LintReport) -> Self:
        """Take the folder for output, unless its files would become part of a bundle."""
        if not (claim_folder(folder) and is_output(folder)):
            for linted in report.bundles:
                if folder.resolve().is_relative_to(linted.bundle.root.resolve()):
                    raise Refusal(
                        f"{folder} is part of the bundle {linted.bundle.bundle_id};"
                        " choose a new or empty folder for --out"
                    )
        return cls(folder)

    @property
    def artefacts(self) -> Path:
        return self.folder / "artefacts"

    def locked(self) -> AbstractContextManager[None]:
        """Keep other builds out, so that the site and the artefacts come from the same one."""
        return sole_writer(self.artefacts)

    def subfolder(self, name: str) -> Path:
        """Make a subfolder, or refuse one that someone else made."""
        folder = self.folder / name
        if not claim_folder(folder):
            raise not_ours(folder)
        return folder

    def write_site(self, layout: Layout, artefacts: Sequence[Frozen], cache: Cache | None) -> Path:
        """Draw the pages that have changed, and return the front page."""
        from bundlegate.site.build import build_site

        folder = self.subfolder("site")
        earlier_build = cache.read("site", self.folder) if cache else {}
        with sole_writer(folder):
            build_site(layout, artefacts, folder, earlier_build)
        if cache:
            cache.write("site", self.folder, earlier_build)
        return folder / "index.html"
