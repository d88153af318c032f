"""What the gate says about funding: the plan as it is now, and what the change does to it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.app.funding import funding_plan, terms_in
from bundlegate.app.lint import lint_paths
from bundlegate.app.portfolio import Survey, configured_plan, survey
from bundlegate.app.workspace import Workspace
from bundlegate.formats.funding import FundingChange, FundingPlan
from bundlegate.formats.reports import GatedMandate
from bundlegate.formats.settings import EconomicsSettings
from bundlegate.formats.standing import Standing
from bundlegate.measures.funding.plan import compare_plans
from bundlegate.measures.history import History

if TYPE_CHECKING:
    from bundlegate.app.scope import Scope
    from bundlegate.compiler.diff.compare import Version


class AtBase(NamedTuple):
    """The compared projects as the base has them, judged by today's ledger."""

    settings: EconomicsSettings
    measures: Sequence[Standing] = ()
    mandates: Sequence[GatedMandate] = ()


def at_base(workspace: Workspace, old: "Version", history: History) -> AtBase:
    concepts = (each for linted in old.lint.bundles for each in linted.bundle.documents.values())
    if not (history.verdicts or any(concept.is_verdict for concept in concepts)):
        return AtBase(old.settings.economics)  # nothing was approved, so nothing was funded
    found = survey(workspace, old.lint, is_whole=False, history=history)
    return AtBase(old.settings.economics, found.standings.measures, found.mandates)


def gate_funding(
    workspace: Workspace,
    paths: Sequence[Path],
    scope: "Scope | None",
    gated: Survey,
    base: AtBase | None,
) -> tuple[FundingPlan, FundingChange | None]:
    """Make the plan. A budget or a goal spans all projects, also those that were not gated."""
    settings, found = workspace.settings.economics, gated
    if scope and not scope.is_everything and (settings.budget is not None or settings.goals):
        lint = lint_paths(workspace, paths, workspace.trusted_cache, for_errors=True)
        found = survey(workspace, lint, is_whole=False, history=gated.history)
    plan = configured_plan(workspace, found, is_whole=not paths)
    if base is None:
        return plan, None
    compared = gated.project_ids | {each.summary.project_id for each in base.measures}
    untouched = (m for m in found.standings.measures if m.summary.project_id not in compared)
    before = funding_plan([*base.measures, *untouched], base.mandates, terms_in(base.settings))
    return plan, compare_plans(before, plan)
