"""Makes the funding plan from the measures' standings, and compares two plans."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from bundlegate.base.phrases import join_names
from bundlegate.formats.funding import (
    BudgetPoint,
    FundingChange,
    FundingMove,
    FundingPlan,
    FundingRow,
    FundingTotals,
)
from bundlegate.formats.reasons import Reason, Value
from bundlegate.formats.standing import Basis, Standing
from bundlegate.formats.verdict import MeasureKey
from bundlegate.measures.economics import ZERO
from bundlegate.measures.funding.options import currencies_of, main_currency, option_of
from bundlegate.measures.funding.records import FundingTerms, WhyNot
from bundlegate.measures.funding.selection import select, totals_of, value_by_budget

_MOST_MEASURES_CHARTED_FINELY = 50


def plan_funding(
    measures: Sequence[Standing], terms: FundingTerms, unsettled: Sequence[str] = ()
) -> FundingPlan:
    """Choose what to fund. `unsettled` names the mandates whose measures are missing."""
    currency = terms.currency or main_currency(measures)
    options = {each.key: option_of(each) for each in measures}
    selection = select(options.values(), terms._replace(currency=currency))
    labels = {each.key: each.summary.measure for each in measures}
    rows = tuple(
        FundingRow(
            each,
            selection.appraisals.get(each.key) if each.expected else None,
            (why := selection.why_not.get(each.key)) and _in_words(why, each, labels),
        )
        for each in measures
    )
    selected = [row.standing for row in rows if row.selected]

    def totals_on(basis: Basis) -> FundingTotals:
        keys = [each.key for each in selected if each.expected and each.expected.basis == basis]
        return totals_of(keys, options, selection.appraisals)

    others = [name for name in currencies_of(measures) if name != currency]
    return FundingPlan(
        rows=rows,
        currency=currency,
        budget=terms.budget,
        rates=terms.rates,
        include_unreviewed=terms.include_unreviewed,
        totals=selection.totals,
        by_basis={basis: totals_on(basis) for basis in get_args(Basis)},
        is_proven=selection.is_proven,
        notes=tuple(_notes(selected, selection.is_proven, others, unsettled)),
    )


def curve_of(plan: FundingPlan) -> tuple[BudgetPoint, ...]:
    """Work out what other budgets would buy, on the plan's terms."""
    options = [option_of(row.standing) for row in plan.rows]
    terms = FundingTerms(None, plan.rates, plan.currency, plan.include_unreviewed)
    steps = 40 if len(options) <= _MOST_MEASURES_CHARTED_FINELY else 10
    return tuple(value_by_budget(options, terms, steps))


def compare_plans(before: FundingPlan, after: FundingPlan) -> FundingChange:
    was_selected = {row.standing.key: row.standing for row in before.selected}
    now = {row.standing.key: row for row in after.rows}
    moves = [
        FundingMove(row.standing, row.why_not)
        for key, row in now.items()
        if row.selected != (key in was_selected)
    ]
    gone = (standing for key, standing in was_selected.items() if key not in now)
    moves += (FundingMove(standing, Reason.of("unfunded-removed")) for standing in gone)
    return FundingChange(before, after, tuple(moves))


def _in_words(why: WhyNot, measure: Standing, labels: Mapping[MeasureKey, str]) -> Reason:
    project_id = measure.summary.project_id
    others = join_names(f"“{labels.get((project_id, name), name)}”" for name in why.others)
    values: dict[str, Value] = {"others": others, "names": join_names(why.names)}
    values |= {"amount": why.amount or ZERO, "limit": why.limit or ZERO}
    kind: str = why.kind
    if kind == "not_approved":
        kind, values["changes"] = measure.state, measure.changes
    elif kind == "not_priced":
        kind = f"no_{why.names[0]}"
    elif kind == "over_budget" and others:
        kind = "over_budget_with_others"
    return Reason.of(f"unfunded-{kind.replace('_', '-')}", **values)


def _notes(
    selected: Sequence[Standing], is_proven: bool, others: Sequence[str], unsettled: Sequence[str]
) -> Iterator[Reason]:
    if not is_proven:
        yield Reason.of("plan-not-proven")
    if unsettled:
        yield Reason.of("plan-unsettled", names=join_names(unsettled))
    if others:
        yield Reason.of("plan-other-currencies", names=join_names(others))
    if unanchored := [each.summary.measure for each in selected if not each.summary.anchored]:
        yield Reason.of("plan-unanchored", names=join_names(unanchored))
