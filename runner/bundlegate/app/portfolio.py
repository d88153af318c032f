"""Gathers the history and the bundles, and has every measure's standing worked out from them."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.ledger import read_history
from bundlegate.app.lint import lint_paths
from bundlegate.app.mandates import MandateSettler
from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.compiler.freeze import manifest_entry
from bundlegate.compiler.load.bundle import read_body
from bundlegate.compiler.load.discover import holds_nothing
from bundlegate.formats.bundle import Bundle, split_citation
from bundlegate.formats.goals import Goals, Progress
from bundlegate.formats.outbox import Run
from bundlegate.formats.reports import GatedMandate, LintReport
from bundlegate.formats.standing import Standing, Standings, Total
from bundlegate.measures.history import History, Project, proposals_of
from bundlegate.measures.standing import work_out_standings
from bundlegate.measures.totals import progress_towards, total_of


class PortfolioReport(NamedTuple):
    standings: Standings
    total: Total  # of what is approved or measured
    total_with_waiting: Total
    goals: tuple[Progress, ...] = ()
    refused: tuple[GatedMandate, ...] = ()  # mandates that lint errors kept from being settled

    @property
    def measures(self) -> tuple[Standing, ...]:
        return self.standings.measures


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


def portfolio(workspace: Workspace, paths: Sequence[Path], goals: Path | None) -> PortfolioReport:
    found = survey(workspace, lint_or_nothing(workspace, paths), is_whole=not paths)
    measures = found.standings.measures
    refused = tuple(mandate for mandate in found.mandates if mandate.refused)
    project_ids = {p.project_id for p in found.projects if p.baseline or p.candidate}
    project_ids |= {each.summary.project_id for each in measures}
    targets = read_goals(goals, [*sorted(project_ids), *[None] * bool(refused)], "portfolio")
    return PortfolioReport(
        found.standings,
        total_of(measures, with_waiting=False),
        total_of(measures, with_waiting=True),
        progress_towards(targets, measures, len(project_ids)) if targets else (),
        refused,
    )


def survey(
    workspace: Workspace, lint: LintReport, *, is_whole: bool, started_at: str | None = None
) -> Survey:
    """Settle the mandates and work out the standings. Nothing is written."""
    workspace.ledger.require_outbox()
    history = read_history(workspace)
    with workspace.step("Settling the mandates"):
        settler = MandateSettler(workspace, history, started_at or workspace.timestamp())
        mandates = settler.of_all(lint)
    checks = [mandate.run for mandate in mandates if mandate.run]
    return Survey(
        history, projects_of(lint), mandates, standings_in(lint, history, checks, is_whole)
    )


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
    return lint_paths(workspace, paths, workspace.trusted_cache)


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


def projects_of(lint: LintReport) -> list[Project]:
    own = [project_of_bundle(linted.bundle) for linted in lint.bundles]
    sets = ((each.bundle, each.context_set.project_id) for each in lint.context_sets)
    return [*own, *(project_of_bundle(bundle, name) for bundle, name in sets if bundle)]


def project_of_bundle(bundle: Bundle, default_id: str | None = None) -> Project:
    reached = (bundle.documents[path] for path in bundle.reading_order)
    concepts = (each for each in reached if each.is_verdict and each.frontmatter.verdict)
    return Project(
        project_id=bundle.project_id or default_id or bundle.bundle_id,
        bundle_id=bundle.bundle_id,
        baseline=bundle.baseline.value if bundle.baseline else None,
        candidate=bundle.candidate.value if bundle.candidate else None,
        verdict_concepts={each.path: manifest_entry(b"", each) for each in concepts},
        read_body=partial(_body, bundle),
    )


def read_goals(path: Path | None, project_ids: Sequence[str | None], noun: str) -> Goals | None:
    """Read the goals, and refuse one for an unknown project. A broken bundle's id is None."""
    if path is None:
        return None
    goals, known = read_json(path, Goals).value, [name for name in project_ids if name]
    for name in () if None in project_ids else goals.projects:
        if name not in known:
            hint = did_you_mean(name, known) or f" Projects: {join_names(known)}."
            raise Refusal(f"{path} sets a goal for '{name}', which is not in this {noun}.{hint}")
    return goals


def _body(bundle: Bundle, citation: str) -> str | None:
    name, path = split_citation(citation, bundle.references)
    holder = bundle.references.get(name, bundle)
    return read_body(holder, path) if path in holder.documents else None
