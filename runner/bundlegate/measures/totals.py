"""Adds up measures' savings, and holds them against goals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import get_args

from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.goals import Goals, Progress
from bundlegate.formats.standing import Basis, Standing, Total


def counted_measures(measures: Iterable[Standing], with_waiting: bool) -> list[Standing]:
    """Choose the measures whose savings are added up. Every total and goal asks here.

    A project's approaches are alternatives. So it counts with what has been measured, and with
    the best of the others that shares no cost line with that.
    """
    by_project = defaultdict(list)
    for each in measures:
        by_project[each.summary.project_id].append(each)
    counted: list[Standing] = []
    for own in by_project.values():
        done = [each for each in own if each.state == "measured"]
        taken = {code for each in done for code in each.summary.affected_codes}
        rest = [
            each
            for each in own
            if _may_count(each, with_waiting) and taken.isdisjoint(each.summary.affected_codes)
        ]
        counted += (*done, *sorted(rest, key=_merit, reverse=True)[:1])
    return counted


def total_of(measures: Sequence[Standing], *, with_waiting: bool) -> Total:
    """Add up the approved and measured savings. Where currencies differ, only NOK is counted."""
    currencies = {each.summary.currency for each in measures if each.expected}
    currency = min(currencies) if len(currencies) == 1 else DEFAULT_CURRENCY
    own = [each for each in measures if each.summary.currency == currency]
    foreign = (m.summary for m in measures if m.expected and m.summary.currency != currency)
    counted = counted_measures(own, with_waiting)
    by_basis = dict.fromkeys(get_args(Basis), Decimal(0))
    for each in counted:
        assert each.expected
        by_basis[each.expected.basis] += each.expected.amount
    return Total(
        currency=currency,
        counted=tuple(counted),
        claimed=sum((each.summary.claimed_saving_nok for each in counted), Decimal(0)),
        by_basis=by_basis,
        in_other_currency=tuple(dict.fromkeys(summary.project_id for summary in foreign)),
    )


def progress_towards(
    goals: Goals, measures: Sequence[Standing], projects: int
) -> tuple[Progress, ...]:
    """Hold the expected savings against each target. Waiting measures count, under their basis."""
    by_project = defaultdict(list)
    for each in measures:
        by_project[each.summary.project_id].append(each)
    overall = goals.target_saving_nok
    return (
        *([_progress(None, overall, measures, projects)] if overall else ()),
        *(
            _progress(name, goal.target_saving_nok, by_project[name], 1)
            for name, goal in goals.projects.items()
        ),
    )


def _progress(
    project_id: str | None, target: Decimal, measures: Sequence[Standing], projects: int
) -> Progress:
    total = total_of(measures, with_waiting=True)
    is_reviewed = any(m.expected and m.expected.basis != "unreviewed" for m in total.counted)
    return Progress(
        project_id=project_id,
        target_saving_nok=target,
        saving_nok=total.claimed,
        expected_saving_nok=total.expected if is_reviewed else None,
        by_basis=total.by_basis,
        currency=total.currency,
        counted={each.summary.project_id: each.summary.approach_id for each in total.counted},
        projects=projects,
        anchored=all(each.summary.anchored for each in total.counted),
        in_other_currency=total.in_other_currency,
    )


def _may_count(measure: Standing, with_waiting: bool) -> bool:
    is_open = with_waiting and measure.state == "waiting" and not measure.summary.above_ceiling
    return is_open or measure.state == "approved"


def _merit(measure: Standing) -> tuple[Decimal, bool]:
    assert measure.expected
    return measure.expected.amount, measure.state == "approved"
