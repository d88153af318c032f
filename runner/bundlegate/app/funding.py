"""Joins the settings with the standings, to say what to fund and what a change does to that."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.workspace import Workspace
from bundlegate.base.amounts import TypedAmount, parse_amount
from bundlegate.base.errors import Refusal, refusing_as
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.base.writing import atomic_file
from bundlegate.formats.funding import FundingPlan, Rates
from bundlegate.formats.goals import Goals, Progress
from bundlegate.formats.reports import GatedMandate
from bundlegate.formats.settings import SETTINGS_FILE, EconomicsSettings
from bundlegate.formats.standing import Standing
from bundlegate.measures.funding.options import currencies_of, main_currency
from bundlegate.measures.funding.plan import plan_funding
from bundlegate.measures.funding.records import FundingTerms
from bundlegate.measures.totals import progress_towards


class FundingChoice(NamedTuple):
    """What the caller asked for, in place of the settings."""

    budget: TypedAmount | None = None
    currency: str | None = None
    include_unreviewed: bool = False


def terms_in(settings: EconomicsSettings) -> FundingTerms:
    return FundingTerms(settings.budget, Rates.of(settings), settings.currency)


def chosen_terms(
    settings: EconomicsSettings, measures: Sequence[Standing], choice: FundingChoice
) -> FundingTerms:
    """Lay what the caller asked for over the settings."""
    budget, currency, include_unreviewed = choice
    terms = terms_in(settings)._replace(include_unreviewed=include_unreviewed)
    if budget is not None:
        with refusing_as("the budget"):
            amount, named = parse_amount(budget)
        if named and currency and named != currency.upper():
            raise Refusal(f"the budget is in {named}, but --currency is {currency}")
        terms, currency = terms._replace(budget=amount), currency or named
    known = currencies_of(measures)
    if currency is None:
        if budget is not None and len(known) > 1:
            raise Refusal(
                f"the measures are in several currencies ({join_names(known)}), which are never"
                f" added together. Say which the budget is in, as with --currency {known[0]}"
            )
        return terms
    spelt = next((name for name in known if name.upper() == currency.upper()), None)
    if known and not spelt:
        raise Refusal(f"no measure is in {currency}; they are in {join_names(known)}")
    if budget is None and spelt != (settings.currency or main_currency(measures)):
        terms = terms._replace(budget=None)  # the settings' budget is in another currency
    return terms._replace(currency=spelt or currency)


def funding_plan(
    measures: Sequence[Standing],
    mandates: Sequence[GatedMandate],
    terms: FundingTerms,
    goals: Sequence[Progress] = (),
) -> FundingPlan:
    unsettled = [mandate.name for mandate in mandates if mandate.refused]
    return plan_funding(measures, terms, unsettled)._replace(goals=tuple(goals))


def goal_progress(
    workspace: Workspace,
    measures: Sequence[Standing],
    project_ids: Collection[str],
    mandates: Sequence[GatedMandate],
    *,
    is_whole: bool,
    path: Path | None = None,
) -> tuple[Progress, ...]:
    """Hold the measures against the goals in `path`, or else against those of the settings."""
    is_any_unknown = any(mandate.refused for mandate in mandates)
    known = [*sorted(project_ids), *[None] * is_any_unknown]
    if path or is_whole:
        goals = read_goals(path or _goals_file(workspace), known, "portfolio")
    elif goals := read_goals(_goals_file(workspace), [None], "portfolio"):
        # The settings speak of all projects, so a part is held only against its own goals.
        own = {name: goal for name, goal in goals.projects.items() if name in project_ids}
        goals = Goals(projects=own) if own else None
    rates = Rates.of(workspace.settings.economics)
    return progress_towards(goals, measures, len(project_ids), rates) if goals else ()


def write_workbook(workspace: Workspace, plan: FundingPlan, path: Path) -> None:
    from bundlegate.site.funding_workbook import funding_workbook, is_funding_workbook
    from bundlegate.site.translator import Translator

    if path.suffix.lower() != ".xlsx":
        raise Refusal(f"{path}: the workbook's name must end in .xlsx")
    if path.exists() and not is_funding_workbook(path.read_bytes()):
        raise Refusal(f"{path} was not written by `portfolio`; remove it or choose another name")
    content = funding_workbook(plan, Translator(workspace.settings.site.language))
    with atomic_file(path) as file:
        file.write(content)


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


def _goals_file(workspace: Workspace) -> Path | None:
    path = workspace.optional_path(workspace.settings.economics.goals)
    # A pull request can change the setting, and what is wrong with the file goes in its comment.
    if path and not path.resolve().is_relative_to(workspace.root.resolve()):
        raise Refusal(f"{SETTINGS_FILE}: economics.goals: must be a file in the same folder tree")
    return path
