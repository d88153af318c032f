from decimal import Decimal

import pytest

from bundlegate.measures.economics import CashFlow, Rates, appraise, present_value, two_decimals

THREE_PERCENT, NO_INTEREST = Rates(Decimal("0.03")), Rates(Decimal(0))


def flow(saving, investment=None, years=None, **more):
    return CashFlow(
        Decimal(saving), None if investment is None else Decimal(investment), years, **more
    )


def test_the_figures_of_nists_blcc_example_hold():
    assert appraise(flow(100, 0, 15), THREE_PERCENT).npv == Decimal("1193.79")
    assert two_decimals(present_value(Decimal(600), 8, THREE_PERCENT)) == Decimal("473.65")


def test_a_grant_lowers_the_investment_and_an_added_cost_the_saving():
    result = appraise(
        flow(120, 1000, 15, grant=Decimal(200), added_cost=Decimal(20)), THREE_PERCENT
    )
    assert result == (800, Decimal("393.79"), 8, Decimal("1.49"), 15)
    assert not result.loses_money


def test_a_measure_can_pay_back_within_its_life_and_still_lose_money():
    result = appraise(flow(100, 900, 10), Rates())
    assert (result.payback_years, result.npv, result.loses_money) == (9, Decimal("-88.91"), True)


@pytest.mark.parametrize(("discount", "years", "npv"), [("0", 2, 231), ("0.1", 7, 700)])
def test_prices_grow_from_year_one(discount, years, npv):
    assert appraise(flow(100, 0, years), Rates(Decimal(discount), Decimal("0.1"))).npv == npv


def test_a_one_off_saving_comes_once_while_its_added_cost_recurs():
    once = flow(1000, 300, 10, recurs="once", added_cost=Decimal(10))
    assert (once.yearly_saving, once.one_off_saving) == (0, 1000)
    assert appraise(once, NO_INTEREST)[1:3] == (600, 1)
    assert appraise(flow(104, 0, recurs="once"), Rates()).npv == 100


@pytest.mark.parametrize(
    "never", [flow(100, 300, 10, recurs="once"), flow(100, 300, 10, added_cost=Decimal(100))]
)
def test_savings_that_never_cover_the_investment_have_no_payback(never):
    assert appraise(never, Rates()).payback_years is None


def test_no_investment_and_no_lifetime_is_valued_for_one_year():
    assert appraise(flow(104, 0), Rates()) == (0, 100, 0, None, 1)


def test_a_part_of_a_year_earns_a_part():
    assert appraise(flow(100, 0, Decimal("2.5")), Rates(Decimal(1))).npv == Decimal("81.25")


@pytest.mark.parametrize(
    ("unpriced", "missing"),
    [(flow(1, None, 5), ("investment",)), (flow(1, 5), ("lifetime_years",))],
)
def test_what_is_not_stated_is_not_taken_as_zero(unpriced, missing):
    assert (appraise(unpriced, Rates()), unpriced.missing) == (None, missing)
