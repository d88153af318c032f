from decimal import Decimal
from random import Random

import pytest

from bundlegate.base.errors import Refusal
from bundlegate.measures.economics import CashFlow, Rates
from bundlegate.measures.funding.records import FundingOption, FundingTerms, WhyNot
from bundlegate.measures.funding.selection import select, value_by_budget
from bundlegate.validator.approach_links import Links
from tests.measures.portfolios import (
    brute_force,
    in_billions,
    large_case,
    one_krone_short,
    small_case,
)


def option(name, saving, investment, line=None, state="approved", recurs="yearly", **links):
    """Lasts ten years, on a line of its own that costs 1,000."""
    flow = CashFlow(Decimal(saving), investment and Decimal(investment), 10, recurs=recurs)
    return FundingOption(
        "p", name, state, "NOK", flow, {line or name: Decimal(1000)}, Links(**links)
    )


def terms(budget=None, **more):
    return FundingTerms(budget and Decimal(budget), Rates(Decimal(0)), **more)


def names(selection):
    return [name for _, name in selection.selected]


@pytest.mark.parametrize("case", [small_case, one_krone_short, in_billions])
def test_the_selection_equals_brute_force_in_any_order(case):
    for seed in (*range(300), 1733, 2339):  # unscaled, HiGHS gets the last two wrong in billions
        options, own_terms = case(seed)
        expected = brute_force(options, own_terms)
        Random(seed).shuffle(options)
        selection = select(options, own_terms)
        assert (selection.selected, selection.is_proven) == (expected, True), seed
        assert sorted([*selection.selected, *selection.why_not]) == sorted(it.key for it in options)
        assert "out_of_time" not in {why.kind for why in selection.why_not.values()}


@pytest.mark.parametrize(("budget", "funded"), [(9_000_000, 2), (9_000_001, 3)])
def test_a_budget_is_not_overspent_by_a_krone(budget, funded):
    prices = 2_999_999, 3_000_000, 3_000_002
    options = [option(str(it), 10**6, it)._replace(line_costs={}) for it in prices]
    assert len(select(options, terms(budget)).selected) == funded


def test_the_best_ratio_is_not_always_funded():
    selection = select([option("a", 20, 60), option("b", 15, 50), option("c", 15, 50)], terms(100))
    assert (names(selection), selection.totals) == (["b", "c"], (100, 200, 30, 0))


def test_ties_go_to_the_lower_investment_and_then_to_the_first_ids():
    assert names(select([option("a", 20, 100), option("b", 15, 50)], terms(100))) == ["b"]
    twins = [option(f"m{number:02}", 20, 100) for number in range(70)]
    assert select(reversed(twins), terms(4500)).selected == tuple(it.key for it in twins[:45])


@pytest.mark.parametrize(
    ("left_out", "why"),
    [
        (option("x", 50, 10, state="measured"), WhyNot("done")),
        (option("x", 50, 10, state="disputed"), WhyNot("not_approved", names=("disputed",))),
        (option("x", 50, 10, state="waiting"), WhyNot("unreviewed")),
        (
            option("x", 50, 10, state="waiting")._replace(held_for="above_ceiling"),
            WhyNot("above_ceiling"),
        ),
        (option("x", 50, 10)._replace(currency="EUR"), WhyNot("other_currency", names=("EUR",))),
        (option("x", 50, None), WhyNot("not_priced", names=("investment",))),
        (option("x", 1, 15), WhyNot("loses_money", amount=-5)),
        (option("x", 50, 10, excludes=["a"]), WhyNot("excluded", ("a",))),
        (option("x", 50, 10, line="a"), WhyNot("alternative", ("a",), ("a",))),
        (option("x", 50, 10, requires=["gone"]), WhyNot("requires", ("gone",))),
        (
            option("x", 401, 10, line="a", requires=["a"]),
            WhyNot("above_line_cost", (), ("a",), 1001, 1000),
        ),
        (option("x", 1, 10), WhyNot("no_gain")),
        (option("x", 50, 21), WhyNot("over_budget", amount=21, limit=20)),
    ],
    ids=lambda it: getattr(it, "kind", ""),
)
def test_each_measure_that_is_left_out_has_its_reason(left_out, why):
    selection = select([option("a", 600, 80), left_out], terms(100, currency="NOK"))
    assert (names(selection), selection.why_not) == (["a"], {("p", "x"): why})


def test_a_done_measure_satisfies_requires_and_still_excludes_its_alternatives():
    options = [
        option("led", 100, 5000, state="measured"),
        option("dim", 50, 10, line="led", requires=["led"]),
        option("other-led", 500, 10, line="led"),
    ]
    selection = select(options, terms(10))
    assert names(selection) == ["dim"]
    assert "led" in selection.why_not["p", "other-led"].others


def test_a_prerequisite_that_loses_money_is_funded_only_with_a_budget():
    options = [option("cable", 1, 50), option("dim", 50, 10, requires=["cable"])]
    assert names(select(options, terms(100))) == ["cable", "dim"]
    assert select(options, terms()).why_not["p", "dim"] == WhyNot("requires", ("cable",))


def test_with_no_budget_a_loser_does_not_displace_its_alternative():
    options = [option("big", 500, 9000, line="l"), option("small", 50, 10, line="l")]
    assert names(select(options, terms())) == ["small"]


def test_goals_count_waiting_and_unpriced_measures_and_keep_one_off_savings_apart():
    options = [option("a", 50, None, state="waiting"), option("b", 70, 0, recurs="once")]
    totals = select(options, terms(include_unreviewed=True, include_unpriced=True)).totals
    assert (totals.yearly_saving, totals.one_off_saving) == (50, 70)


@pytest.mark.parametrize(
    ("other", "budget", "words"),
    [
        (option("b", 5, 1)._replace(currency="EUR"), 10, r"several currencies \(EUR, NOK\)"),
        (option("a", 5, 1), 10, "two measures with the id 'a'"),
        (option("b", 5, 1), -1, "below zero"),
    ],
)
def test_what_cannot_be_compared_is_refused(other, budget, words):
    with pytest.raises(Refusal, match=words):
        select([option("a", 5, 1), other], terms(budget))


def test_a_search_that_runs_out_of_time_says_so():
    options, own_terms = large_case(300, 10)
    hurried = own_terms._replace(solver_seconds=0)
    selection = select(options, hurried)
    assert not selection.is_proven
    assert selection.totals.investment <= hurried.budget
    assert "out_of_time" in {why.kind for why in selection.why_not.values()}
    assert value_by_budget(options, hurried) == []


def test_an_empty_portfolio_selects_nothing():
    assert select([], terms(100)) == ((), {}, {}, (0, 0, 0, 0), None, True)
    assert value_by_budget([], terms()) == [(0, 0, 0, True)]


@pytest.mark.parametrize(("measures", "least"), [(12, 1), (80, Decimal("0.99"))])
def test_the_chart_agrees_with_the_selection(measures, least):
    options, own_terms = large_case(measures, 2)
    points = value_by_budget(options, own_terms, steps=5)
    assert (len(points), points[0].budget, points[-1].budget) == (6, 0, points[-1].investment)
    for point in points:
        best = select(options, own_terms._replace(budget=point.budget)).totals.npv
        assert best * least <= point.npv <= best
        assert point.investment <= point.budget


def test_a_saving_on_two_lines_is_held_against_each_as_its_calculation_splits_it():
    both = option("both", 700, 10, combines_with=["one"])._replace(
        line_costs=dict.fromkeys("ab", Decimal(1000)),
        line_savings={"a": Decimal(650), "b": Decimal(50)},
    )
    selection = select([both, option("one", 400, 10, line="a")], terms())
    assert selection.why_not["p", "one"] == WhyNot("above_line_cost", (), ("a",), 1050, 1000)
