"""Picks the measures to fund, and says why each of the others is left out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from decimal import Decimal

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import format_number, join_names
from bundlegate.formats.funding import Appraisal, BudgetPoint, FundingTotals
from bundlegate.formats.verdict import MeasureKey
from bundlegate.measures.economics import ZERO, appraise, two_decimals
from bundlegate.measures.funding.project_rules import ProjectRules
from bundlegate.measures.funding.records import (
    FundingOption,
    FundingTerms,
    Selection,
    WhyNot,
)
from bundlegate.measures.funding.solver import Limit, Solver, Weights

_MOST_MEASURES_CHARTED_EXACTLY = 50
_CHART_GAP = 0.01  # about the width of a chart's line


def select(options: Iterable[FundingOption], terms: FundingTerms) -> Selection:
    """Pick the compatible set with the highest net present value that fits the budget.

    With no budget, measures that lose money are set aside, and the highest yearly saving wins,
    then the highest one-off saving, then the highest present value. Remaining ties go to the lower
    investment, and then to the ids that sort first.
    """
    problem, solver = _Problem(options, terms), Solver(terms.solver_seconds)
    chosen: set[int] = set()
    if terms.budget is None:
        for project_id, numbers in problem.numbers.items():
            items = list(numbers.values())
            chosen |= solver.best(items, problem.limits[project_id], problem.goals(items))
    else:
        items = list(range(len(problem.candidates)))
        chosen = solver.best(items, problem.limits_within(terms.budget), problem.goals(items))
    selected = [problem.candidates[item] for item in sorted(chosen)]
    totals = problem.totals(selected)
    return Selection(
        selected=tuple(selected),
        why_not=problem.reasons(selected, totals.investment),
        appraisals=problem.appraisals,
        totals=totals,
        currency=problem.currency,
        is_proven=solver.is_proven,
    )


def value_by_budget(
    options: Iterable[FundingOption], terms: FundingTerms, steps: int = 10
) -> list[BudgetPoint]:
    """Points for a chart of present value against budget, from zero to where more buys nothing.

    Each point is a set that can really be funded. Among many measures it may be 1% below the best.
    There are no points if the solver runs out of time, since the curve would then mislead.
    """
    problem = _Problem(options, terms._replace(budget=ZERO))
    solver, items = Solver(terms.solver_seconds), range(len(problem.candidates))
    npv = problem.goals(items)[0]
    gap = 0 if len(items) <= _MOST_MEASURES_CHARTED_EXACTLY else _CHART_GAP

    def point(budget: Decimal | None) -> BudgetPoint:
        chosen = solver.maximise(items, problem.limits_within(budget), npv, gap)
        totals = problem.totals([problem.candidates[item] for item in chosen])
        budget = max(totals.investment, ZERO) if budget is None else budget
        return BudgetPoint(budget, totals.investment, totals.npv, not gap)

    last = point(None)
    budgets = {two_decimals(last.budget * step / steps) for step in range(steps)} - {last.budget}
    points: list[BudgetPoint] = []
    for new in (*map(point, sorted(budgets)), last):
        # A set that fits a smaller budget also fits this one.
        is_worse = bool(points) and new.npv < points[-1].npv
        points.append(points[-1]._replace(budget=new.budget) if is_worse else new)
    return points if solver.is_proven else []


def totals_of(
    keys: Sequence[MeasureKey],
    options: Mapping[MeasureKey, FundingOption],
    appraisals: Mapping[MeasureKey, Appraisal],
) -> FundingTotals:
    priced = [appraisals[key] for key in keys if key in appraisals]
    flows = [options[key].flow for key in keys]
    return FundingTotals(
        investment=sum((it.net_investment for it in priced), ZERO),
        npv=sum((it.npv for it in priced), ZERO),
        yearly_saving=sum((two_decimals(it.yearly_saving) for it in flows), ZERO),
        one_off_saving=sum((two_decimals(it.one_off_saving) for it in flows), ZERO),
    )


class _Problem:
    """The measures that may be chosen, numbered in the order of their ids, and their limits."""

    def __init__(self, options: Iterable[FundingOption], terms: FundingTerms) -> None:
        if terms.budget is not None and terms.budget < 0:
            raise Refusal(f"the budget is {format_number(terms.budget)}; it cannot be below zero")
        self.terms = terms
        self.options = _by_key(options)
        self.currency = terms.currency or _only_currency(self.options.values(), terms)
        self.appraisals = {
            key: appraisal
            for key, option in self.options.items()
            if (appraisal := appraise(option.flow, terms.rates))
        }
        self.barred = {key: why for key in self.options if (why := self._why_barred(key))}
        self.candidates = [key for key in self.options if key not in self.barred]
        self.numbers: dict[str, dict[str, int]] = defaultdict(dict)
        for item, (project_id, name) in enumerate(self.candidates):
            self.numbers[project_id][name] = item
        projects: dict[str, dict[str, FundingOption]] = defaultdict(dict)
        for (project_id, name), option in self.options.items():
            projects[project_id][name] = option
        self.rules = {it: ProjectRules(projects[it]) for it in self.numbers}
        self.limits = {it: list(self.rules[it].limits(self.numbers[it])) for it in self.numbers}

    def limits_within(self, budget: Decimal | None) -> list[Limit]:
        limits = [limit for own in self.limits.values() for limit in own]
        if budget is None:
            return limits
        costs = {
            item: self.appraisals[key].net_investment for item, key in enumerate(self.candidates)
        }
        return [*limits, Limit(costs, budget)]

    def goals(self, items: Iterable[int]) -> list[Weights]:
        worth = {item: self._worth([self.candidates[item]]) for item in items}
        count = len(self._worth([]))
        return [{item: own[rank] for item, own in worth.items()} for rank in range(count)]

    def totals(self, keys: Sequence[MeasureKey]) -> FundingTotals:
        return totals_of(keys, self.options, self.appraisals)

    def reasons(self, selected: Sequence[MeasureKey], spent: Decimal) -> dict[MeasureKey, WhyNot]:
        taken = {project_id: set(rules.done) for project_id, rules in self.rules.items()}
        for project_id, name in selected:
            taken[project_id].add(name)
        left_out = sorted(self.options.keys() - set(selected))
        return {
            key: self.barred.get(key) or self._why_passed_over(key, taken[key[0]], spent)
            for key in left_out
        }

    def _worth(self, keys: Sequence[MeasureKey]) -> tuple[Decimal, ...]:
        """What makes one set better than another, with the weightiest first."""
        totals = self.totals(keys)
        savings = (totals.yearly_saving, totals.one_off_saving) if self.terms.budget is None else ()
        return *savings, totals.npv, -totals.investment

    def _why_barred(self, key: MeasureKey) -> WhyNot | None:
        """Why a measure cannot be chosen, whatever else is."""
        option, appraisal = self.options[key], self.appraisals.get(key)
        has_budget = self.terms.budget is not None
        if why := _why_state_bars(option, self.terms):
            return why
        if option.currency != self.currency:
            return WhyNot("other_currency", names=(option.currency,))
        if not appraisal and (has_budget or not self.terms.include_unpriced):
            return WhyNot("not_priced", names=option.flow.missing)
        # With a budget, one that loses money may still be worth funding as a prerequisite.
        if appraisal and appraisal.loses_money and not has_budget:
            return WhyNot("loses_money", amount=appraisal.npv)
        return None

    def _why_passed_over(self, key: MeasureKey, taken: Set[str], spent: Decimal) -> WhyNot:
        """Try to add the measure and its prerequisites to the set, and name what stops that."""
        project_id, name = key
        rules, appraisal = self.rules[project_id], self.appraisals.get(key)
        if appraisal and appraisal.loses_money:
            return WhyNot("loses_money", amount=appraisal.npv)
        if why := rules.conflict(name, taken):
            return why
        needs = tuple(sorted(rules.needs[name] - taken))
        added = {name, *needs}
        blocked = tuple(
            other
            for other in needs
            if other not in self.numbers[project_id] or rules.conflict(other, added | taken)
        )
        if blocked:
            return WhyNot("requires", blocked)
        if why := rules.line_exceeded(added, taken):
            return why
        keys = [(project_id, other) for other in added]
        if self._worth(keys) <= self._worth([]):
            return WhyNot("requires", needs) if needs else WhyNot("no_gain")
        needed, budget = self.totals(keys).investment, self.terms.budget
        if budget is not None and spent + needed > budget:
            return WhyNot("over_budget", needs, amount=needed, limit=budget - spent)
        return WhyNot("out_of_time")


def _by_key(options: Iterable[FundingOption]) -> Mapping[MeasureKey, FundingOption]:
    by_key = {}
    for option in sorted(options, key=lambda it: it.key):
        if option.key in by_key:
            raise Refusal(
                f"{option.project_id} has two measures with the id '{option.approach_id}'"
            )
        by_key[option.key] = option
    return by_key


def _why_state_bars(option: FundingOption, terms: FundingTerms) -> WhyNot | None:
    if option.state == "approved":
        return None
    if option.state == "measured":
        return WhyNot("done")
    if option.state != "waiting":
        return WhyNot("not_approved", names=(option.state,))
    if option.held_for:
        return WhyNot(option.held_for)
    return None if terms.include_unreviewed else WhyNot("unreviewed")


def _only_currency(options: Iterable[FundingOption], terms: FundingTerms) -> str | None:
    currencies = sorted({it.currency for it in options if not _why_state_bars(it, terms)})
    if len(currencies) > 1:
        raise Refusal(
            f"the measures are in several currencies ({join_names(currencies)}), which are never"
            " added together. Choose among the projects of one currency at a time"
        )
    return currencies[0] if currencies else None
