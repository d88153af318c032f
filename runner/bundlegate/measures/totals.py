"""Adds up measures' savings, and holds them against goals."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import get_args

from bundlegate.formats.funding import Rates
from bundlegate.formats.goals import Goals, Progress
from bundlegate.formats.standing import Basis, Standing, Total
from bundlegate.measures.economics import ZERO
from bundlegate.measures.funding.options import main_currency, option_of
from bundlegate.measures.funding.records import FundingTerms
from bundlegate.measures.funding.selection import select


def total_of(
    measures: Sequence[Standing], rates: Rates, *, with_waiting: bool, currency: str | None = None
) -> Total:
    """Add up what is measured, and the best compatible set of the rest with no budget.

    Every total of expected savings and every goal asks here. Unpriced measures count.
    """
    currency = currency or main_currency(measures)
    terms = FundingTerms(None, rates, currency, with_waiting, include_unpriced=True)
    selection = select(map(option_of, measures), terms)
    selected = set(selection.selected)
    own = (each for each in measures if each.summary.currency == currency)
    counted = [each for each in own if each.state == "measured" or each.key in selected]
    yearly = [each for each in counted if each.economics.recurs == "yearly"]
    summed = yearly or counted
    by_basis = dict.fromkeys(get_args(Basis), ZERO)
    for each in summed:
        assert each.expected
        by_basis[each.expected.basis] += each.expected.amount
    foreign = (m.summary for m in measures if m.expected and m.summary.currency != currency)
    return Total(
        currency=currency,
        counted=tuple(counted),
        claimed=sum((each.savings.promised for each in summed), ZERO),
        by_basis=by_basis,
        in_other_currency=tuple(dict.fromkeys(summary.project_id for summary in foreign)),
        recurs="once" if counted and not yearly else "yearly",
        one_off=sum(map(_expected, counted), ZERO) - sum(by_basis.values()),
        is_proven=selection.is_proven,
    )


def progress_towards(
    goals: Goals, measures: Sequence[Standing], projects: int, rates: Rates
) -> tuple[Progress, ...]:
    """Hold the expected savings against each target. Waiting measures count, under their basis."""
    by_project = defaultdict(list)
    for each in measures:
        by_project[each.summary.project_id].append(each)
    overall = goals.target_saving_nok
    return (
        *([_progress(None, overall, measures, projects, rates)] if overall else ()),
        *(
            _progress(name, goal.target_saving_nok, by_project[name], 1, rates)
            for name, goal in goals.projects.items()
        ),
    )


def _progress(
    project_id: str | None,
    target: Decimal,
    measures: Sequence[Standing],
    projects: int,
    rates: Rates,
) -> Progress:
    total = total_of(measures, rates, with_waiting=True)
    is_reviewed = any(m.expected and m.expected.basis != "unreviewed" for m in total.counted)
    return Progress(
        project_id=project_id,
        target_saving_nok=target,
        saving_nok=total.claimed,
        expected_saving_nok=total.expected if is_reviewed else None,
        by_basis=total.by_basis,
        currency=total.currency,
        counted={
            each.summary.project_id: each.summary.approach_id
            for each in sorted(total.counted, key=_expected)
        },
        projects=projects,
        anchored=all(each.summary.anchored for each in total.counted),
        in_other_currency=total.in_other_currency,
        recurs=total.recurs,
        one_off_saving=total.one_off,
        proven=total.is_proven,
    )


def _expected(measure: Standing) -> Decimal:
    return measure.expected.amount if measure.expected else ZERO
