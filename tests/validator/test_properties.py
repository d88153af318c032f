from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from math import prod
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.formats.claim import Calculation, Input
from bundlegate.formats.costs import Baseline, CostLine
from bundlegate.formats.proposal import PriceBand, Proposal, ProposedItem
from bundlegate.validator.context import CitedFile, ValidationContext
from bundlegate.validator.judge import judge

amounts = st.integers(1, 10**9).map(lambda cents: Decimal(cents) / 100)
lines = st.dictionaries(st.sampled_from("ABCD"), st.tuples(amounts, amounts), min_size=1)


def ground_of(costs, bands=None, **more):
    items = {code: CostLine(quantity=q, unit_cost=p) for code, (q, p) in costs.items()}
    return ValidationContext(Baseline(project_id="P", items=items), bands or {}, **more)


def proposal_on(costs, claim, scale=1, **more):
    items = [
        ProposedItem(code=code, quantity=q * scale, unit_cost=p * scale)
        for code, (q, p) in costs.items()
    ]
    return Proposal(measure="M", affected_items=items, claimed_saving_nok=claim, **more)


@settings(max_examples=60)
@given(lines, st.integers(95, 105), st.integers(90, 110), st.integers(1, 50))
def test_whatever_a_proposal_states_the_baseline_sets_its_ceiling(costs, scale, percent, width):
    ceiling = sum(q * p for q, p in costs.values()) * Decimal("0.3")
    scale = Decimal(scale) / 100
    code, (_, price) = next(iter(costs.items()))
    band = PriceBand(code=code, low=price * scale, high=price * scale * width)
    proposed = proposal_on(costs, ceiling * percent / 100, scale, assumptions=[band])
    judged = judge(proposed, ground_of(costs), costs.keys())
    assert judged.feasible == ceiling
    assert judged.outcome_type == "rejected" or percent <= 100


def share_below(total, widths):
    """The exact distribution of a sum of uniforms that start at zero."""
    n = len(widths)
    corners = ((k, sum(chosen)) for k in range(n + 1) for chosen in combinations(widths, k))
    volume = sum((-1) ** k * max(total - corner, 0) ** n for k, corner in corners)
    return volume / prod(range(1, n + 1)) / prod(widths)


@settings(max_examples=12)
@given(st.lists(st.integers(1_000, 50_000), min_size=1, max_size=6))
def test_the_simulation_is_within_half_a_percent_in_any_order(quantities):
    costs = {f"L{n}": (Decimal(q), Decimal(1)) for n, q in enumerate(quantities)}
    ground = ground_of(costs, dict.fromkeys(costs, (Decimal(0), Decimal(2))))
    judged = judge(proposal_on(costs, 1), ground, costs.keys())
    widths = [Fraction(6, 10) * quantity for quantity in quantities]
    for figure, level in ((judged.p10, 0.1), (judged.p50, 0.5), (judged.p90, 0.9)):
        low, high = (Fraction(figure) * Fraction(n, 1000) for n in (995, 1005))
        assert share_below(low, widths) < level < share_below(high, widths)
    backwards = judge(proposal_on(dict(reversed(costs.items())), 1), ground, costs.keys())
    assert backwards.p90 == judged.p90


@pytest.mark.parametrize("wide", [2, 3, 8, 12])
def test_many_narrow_bands_cost_the_wide_ones_no_accuracy(wide):
    quantities = [10**9] * wide + [1] * 300
    costs = {f"L{n}": (Decimal(q), Decimal(1)) for n, q in enumerate(quantities)}
    ground = ground_of(costs, dict.fromkeys(costs, (Decimal(0), Decimal(2))))
    p10 = Fraction(judge(proposal_on(costs, 1), ground, costs.keys()).p10)
    low, high = (share_below(p10 * n / 1000, [6 * 10**8] * wide) for n in (997, 1003))
    assert low < 0.1 < high


def test_a_line_outside_the_approach_is_rejected():
    costs = {"A": (Decimal(100), Decimal(1)), "B": (Decimal(900), Decimal(1))}
    judged = judge(proposal_on(costs, 200), ground_of(costs), ["A"])
    assert judged.reason == "cost code 'B' is not among the approach's codes: A"


@settings(max_examples=300)
@given(st.text("ab01.()+-*/ ^e_²٣", min_size=1, max_size=20).filter(str.strip))
def test_any_expression_gets_a_judgement(expression):
    costs = {"A": (Decimal(100), Decimal(1))}
    inputs = [Input(name=name, value=1, source="assumption") for name in "ab"]
    proposed = proposal_on(costs, 1, calculation=Calculation(expression=expression, inputs=inputs))
    assert judge(proposed, ground_of(costs)).reason


sums = st.recursive(
    st.integers(1, 99).map(str),
    lambda inner: st.tuples(
        inner, st.sampled_from("+-*"), inner, st.sampled_from(["{}", "({})"])
    ).map(lambda parts: parts[3].format(" ".join(parts[:3]))),
    max_leaves=7,
)


@given(sums)
def test_precedence_is_that_of_ordinary_arithmetic(expression):
    result = eval(expression)
    costs = {"A": (Decimal(10**17), Decimal(1))}
    signed = expression if result > 0 else f"1 - ({expression})"
    claim = result if result > 0 else 1 - result
    proposed = proposal_on(costs, claim, calculation=Calculation(expression=signed))
    assert judge(proposed, ground_of(costs)).trace.result == claim


# Each unit with its size in the first, and the conversion that may be written for it.
POWER = [("kW", 1, ""), ("W", Decimal("0.001"), "/ 1000 W/kW"), ("MW", 1000, "* 1000")]
PRICE = [
    ("kr/kWh", 1, ""),
    ("øre per kWh", Decimal("0.01"), "/ 100"),
    ("NOK/MWh", Decimal("0.001"), ""),
]


def test_a_product_has_one_value_in_any_unit_spelling_and_order():
    for seed in range(100):
        random = Random(seed)
        marks = random.choice([", ", ",\u00a0", ".,", ", "])
        true = [Decimal(random.randrange(101, 999, 2)) / 100 for _ in range(2)]
        hours, words, factors = random.randrange(1001, 1900, 2), [], []
        scales = [random.choice(POWER), random.choice(PRICE), ("timer", 1, "")]
        for value, (unit, size, conversion) in zip([*true, Decimal(hours)], scales, strict=True):
            digits = f"{(value / size).normalize():,f}"
            words.append(f"{digits.translate({46: marks[0], 44: marks[1]})} {unit}")
            typed = digits.replace(",", "") + random.choice([f" {unit}", ""])
            converts = random.random() < 0.5 and scales[1][0] != "NOK/MWh"
            factors.append(f"{typed} {conversion * converts}")
        random.shuffle(factors)
        note = f"Det er {' og '.join(words)}. Faktoren er 0{marks[0]}85."
        line = CostLine(quantity=10**6, unit_cost=true[1], unit="kWh")
        context = ValidationContext(
            Baseline(project_id="P", items={"A": line}),
            files={"n.md": CitedFile("n.md", lambda note=note: note)},
        )
        formula = Calculation(expression=random.choice([" * ", " × "]).join(factors))
        items = [ProposedItem(code="A")]
        claim = {"calculation": formula, "citations": ["n.md"], "affected_items": items}
        judged = judge(Proposal(measure="M", **claim), context)
        assert judged.evidence == "traced", (note, formula.expression, judged.doubts)
        assert abs(judged.saving - prod(true) * hours) < Decimal("0.01"), (note, formula.expression)
