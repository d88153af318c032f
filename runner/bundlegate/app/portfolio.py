"""Gathers the history and the bundles, and has every measure's standing worked out from them."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.funding import (
    FundingChoice,
    chosen_terms,
    funding_plan,
    goal_progress,
    terms_in,
    write_workbook,
)
from bundlegate.app.ledger import read_history
from bundlegate.app.lint import lint_paths
from bundlegate.app.mandates import MandateSettler
from bundlegate.app.projects import projects_of
from bundlegate.app.workspace import Workspace
from bundlegate.compiler.load.discover import holds_nothing
from bundlegate.formats.funding import FundingPlan
from bundlegate.formats.goals import Progress
from bundlegate.formats.outbox import Run
from bundlegate.formats.reports import GatedMandate, LintReport
from bundlegate.formats.standing import Standing, Standings, Total
from bundlegate.measures.funding.records import FundingTerms
from bundlegate.measures.history import History, Project, proposals_of
from bundlegate.measures.standing import work_out_standings
from bundlegate.measures.totals import total_of


class PortfolioReport(NamedTuple):
    standings: Standings
    funding: FundingPlan
    total: Total  # of what is approved or measured, whatever the budget
    total_with_waiting: Total
    refused: tuple[GatedMandate, ...] = ()  # mandates that lint errors kept from being settled

    @property
    def measures(self) -> tuple[Standing, ...]:
        return self.standings.measures

    @property
    def goals(self) -> tuple[Progress, ...]:
        return self.funding.goals


class Survey(NamedTuple):
    """The ledger and the bundles, as one command found them."""

    history: History
    projects: Sequence[Project]
    mandates: Sequence[GatedMandate]
    standings: Standings
    has_bundles: bool = True  # or else the ledger's proposals were taken as they are recorded

    @property
    def checks(self) -> list[Run]:
        """The mandates' stated figures, as they settle today."""
        return [mandate.run for mandate in self.mandates if mandate.run]

    @property
    def project_ids(self) -> set[str]:
        with_numbers = {p.project_id for p in self.projects if p.baseline or p.candidate}
        return with_numbers | {each.summary.project_id for each in self.standings.measures}


def portfolio(
    workspace: Workspace,
    paths: Sequence[Path],
    goals: Path | None,
    choice: FundingChoice,
    out: Path | None,
) -> PortfolioReport:
    found = survey(workspace, lint_or_nothing(workspace, paths), is_whole=not paths)
    measures = found.standings.measures
    terms = chosen_terms(workspace.settings.economics, measures, choice)
    plan = _plan(workspace, found, terms, not paths, goals)
    if out:
        write_workbook(workspace, plan, out)
    total = partial(total_of, measures, terms.rates, currency=plan.currency)
    refused = tuple(mandate for mandate in found.mandates if mandate.refused)
    return PortfolioReport(
        found.standings, plan, total(with_waiting=False), total(with_waiting=True), refused
    )


def configured_plan(workspace: Workspace, found: Survey, *, is_whole: bool) -> FundingPlan:
    """Make the plan with the budget and the goals of the settings."""
    return _plan(workspace, found, terms_in(workspace.settings.economics), is_whole)


def survey(
    workspace: Workspace,
    lint: LintReport,
    *,
    is_whole: bool,
    started_at: str | None = None,
    history: History | None = None,
) -> Survey:
    """Settle the mandates and work out the standings. Nothing is written."""
    workspace.ledger.require_outbox()
    history = history or read_history(workspace)
    with workspace.step("Settling the mandates"):
        settler = MandateSettler(workspace, history, started_at or workspace.timestamp())
        mandates = settler.of_all(lint)
    return survey_of_settled(lint, history, mandates, is_whole)


def survey_of_settled(
    lint: LintReport, history: History, mandates: Sequence[GatedMandate], is_whole: bool
) -> Survey:
    checks = [mandate.run for mandate in mandates if mandate.run]
    standings = standings_in(lint, history, checks, is_whole)
    return Survey(history, projects_of(lint), mandates, standings)


def survey_of_ledger(workspace: Workspace, paths: Sequence[Path] = ()) -> Survey:
    """Survey for a command that also works where there is only a ledger, and no bundles."""
    if paths or any(root.is_dir() for root in workspace.paths(*workspace.settings.roots)):
        return survey(workspace, lint_or_nothing(workspace, paths), is_whole=not paths)
    workspace.ledger.require_outbox()
    history = read_history(workspace)
    standings = work_out_standings(history, (), missing_is_gone=False)
    return Survey(history, (), (), standings, has_bundles=False)


def lint_or_nothing(workspace: Workspace, paths: Sequence[Path]) -> LintReport:
    """Lint what the paths mean. Roots that are empty, since the last bundle is gone, will do."""
    roots = [root for root in workspace.paths(*workspace.settings.roots) if root.is_dir()]
    if roots and not paths and all(map(holds_nothing, roots)):
        return LintReport(())
    return lint_paths(workspace, paths, workspace.trusted_cache, for_errors=True)


def standings_in(
    lint: LintReport, history: History, checks: Iterable[Run], is_whole: bool
) -> Standings:
    """Give the linted projects' standings. If these are all that there are, others' are gone."""
    projects = projects_of(lint)
    standings = work_out_standings(history, projects, proposals_of(checks))
    if is_whole:
        return standings
    ids, bundles = (
        {p.project_id for p in projects},
        {p.bundle_id for p in projects if not p.baseline},
    )
    kept = standings.where(lambda m: m.summary.project_id in ids or m.summary.bundle_id in bundles)
    return Standings(kept.measures, tuple(r for r in standings.remarks if r.project_id in ids))


def _plan(
    workspace: Workspace,
    found: Survey,
    terms: FundingTerms,
    is_whole: bool,
    goals: Path | None = None,
) -> FundingPlan:
    measures, mandates = found.standings.measures, found.mandates
    with workspace.step("Choosing what to fund"):
        progress = goal_progress(
            workspace, measures, found.project_ids, mandates, is_whole=is_whole, path=goals
        )
        return funding_plan(measures, mandates, terms, progress)
