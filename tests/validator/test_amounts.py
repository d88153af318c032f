"""An honest formula gives the amount that its writer meant, or is refused with a cause."""

from decimal import Decimal
from fractions import Fraction
from math import prod
from random import Random

import pytest

from tests.validator.test_calculations import doubts, judged

# What one of each unit is in kroner, kW, hours, kWh and tonnes for a year, and how to convert it.
UNITS = {
    "%": (Fraction(1, 100), " / 100"),
    "W": (Fraction(1, 1000), " / 1000"),
    "kg": (Fraction(1, 1000), " / 1000"),
    "MWh": (1000, " * 1000"),
    "øre/kWh": (Fraction(1, 100), " / 100"),
    "minutter": (Fraction(1, 60), " / 60"),
    "kr per måned": (12, " * 12"),
    "kWh per måned": (12, " * 12"),
} | dict.fromkeys(("kW", "kWh", "timer", "tonn", "kr/kWh", "kr per år", "vifter", "turer"), (1, ""))
PRICE = ["1,10 kr/kWh", "95 øre/kWh"]
MEASURES = [
    ("EL", [["4 vifter", "20 vifter"], ["5,5 kW", "4 kW", "750 W"], ["1800 timer"], PRICE]),
    ("EL", [["6 vifter", "15 vifter"], ["3 kW"], ["2500 timer"], ["6 %", "15 %"], PRICE]),
    ("EL", [["45000 kWh", "120 MWh", "900 kWh per måned"], ["4 %", "2,5 %"], PRICE]),
    ("EL", [["9 kW"], ["45 minutter", "2 timer"], ["190 turer"], PRICE]),
    ("SALT", [["40 turer"], ["250 kg", "1,5 tonn"], ["1100 kr/tonn"]]),
    ("LEIE", [["2500 kr per måned", "9000 kr per år"]]),
]


def honest_case(random):
    """A cost code, a note, a formula, its true amount, and a sentence with a number's digits."""
    code, factors = random.choice(MEASURES)
    figures = [random.choice(options).split(" ", 1) for options in factors]
    sizes = [UNITS.get(unit, (1, "")) for _, unit in figures]
    amount = prod(Fraction(n.replace(",", ".")) for n, _ in figures) * prod(s for s, _ in sizes)
    share_with_units, converts = random.choice((0, 0.5, 1)), random.random() < 0.5
    terms = [
        f"{number} {unit}" if random.random() < share_with_units else number + step * converts
        for (number, unit), (_, step) in zip(figures, sizes, strict=True)
    ]
    if random.random() < 0.5:
        note = " ".join(f"Målingen viser {number} {unit}." for number, unit in figures)
    else:
        rows = (f"| Måling | {number} | {unit} |\n" for number, unit in figures)
        note = "| Post | Verdi | Enhet |\n|-|-|-|\n" + "".join(rows)
    unrelated = f"Et annet bygg oppgir {random.choice(figures)[0]} {random.choice(list(UNITS))}."
    return code, note, " * ".join(terms), amount, unrelated


def test_an_unrelated_sentence_never_changes_an_amount():
    random, refused = Random(1), 0
    for _ in range(200):
        code, note, formula, amount, unrelated = honest_case(random)
        for text in (note, f"{note}\n\n{unrelated}"):
            judgement = judged(formula, code, note=text)
            if judgement.cause.kind == "two-amounts":
                refused += 1
            else:
                assert abs(Fraction(judgement.saving) - amount) < 1, (formula, text)
    assert refused < 40


@pytest.mark.parametrize(
    ("formula", "note"),
    [
        ("20 * 3 * 500 * 1,25", "20 vifter på 3 kW går 500 timer. Fraværet er 20 %."),
        ("2500", "Avslaget er 2 500 kr per måned. Forsikringen er 2 500 kr per år."),
        ("6000 kWh * 0,5 * 1,25", "Vi halverer 6 000 kWh. Nettapet er 0,5 %."),
        ("250 * (0,25 - 0,07) * 1200 * 1,25", "250 lamper på 250 W lyser i 1 200 timer."),
        ("120 MWh * 5 % * 0,98", "Vi sparer 5 % av 120 MWh."),
        ("10 * 200 kr per måned", "Prisen er 200 kr per måned."),
        ("10 * 12 * 95", "10 bygg sparer 12 MWh hver, til 95 øre/kWh."),
        ("5 * 900 kWh * 2 % * 1,25", "Hver sparer 2 % av 900 kWh. Fraværet er 5 %."),
        ("2,500 * 40 kWh * 1.25", "Hver sparer 40 kWh."),
    ],
)
def test_a_formula_that_may_mean_two_amounts_is_refused(formula, note):
    judgement = judged(formula, note=note)
    assert (judgement.cause.kind, judgement.saving) == ("two-amounts", None)


@pytest.mark.parametrize(
    ("formula", "claim", "saving"),
    [
        ("20 * 3 * 500 * 1,25", 37_500, 37_500),
        ("20 * 3 * 500 * 1,25", 30_000, 30_000),  # cautious, and no match for the lower reading
        ("20 * 3 * 500 * 20 % * 1,25", None, 7500),
        ("20 * 3 * 500 * 20 / 100 * 1,25", None, 7500),
        ("800000 * 20 * 1,25", None, 200_000),  # twenty times the line is more than it costs
    ],
)
def test_the_formula_or_its_claim_may_show_which_is_meant(formula, claim, saving):
    judgement = judged(formula, claim=claim, note="20 vifter på 3 kW går 500 timer. Spar 20 %.")
    assert (judgement.outcome_type, judgement.saving) == ("validated", Decimal(saving))
    assert "ambiguous-figure" in doubts(judgement)


def test_an_assumed_number_over_a_hundred_is_a_percentage():
    assert judged("20000 * 2 / 100", "LEIE", note="").saving == 4800
    assert judged("120000 kWh * 6 / 100 * 98 øre/kWh", note="").saving == 7056


def test_a_typed_unit_and_its_written_conversion_count_once():
    note = "25 vifter på 2 kW går 500 timer til 98 øre/kWh. Spar 25 %."
    assert judged("25 * 2 kW * 500 * 25 % * 98 øre/kWh / 100", note=note).saving == 6125


@pytest.mark.parametrize("elsewhere", ["Vi har 3 pumper.", "Rabatten er 3 %."])
def test_a_bare_number_that_may_be_months_is_not_taken_for_another_figure(elsewhere):
    note = f"Ny leie er 17 500 kr per måned.\n\n{elsewhere}"
    refused = judged("(20000 - 17500) * 3", "LEIE", note=note)
    assert (refused.outcome_type, refused.why.kind) == ("rejected", "two-amounts")
    assert judged("(20000 - 17500) * 3 mnd", "LEIE", note=note).saving == 7500


@pytest.mark.parametrize(
    ("calculation", "between"),
    [("3 * 900", ", og v"), ("3 biler * 900", ". V"), ("3*900*12", ". V")],
)
def test_a_count_of_a_monthly_amount_is_for_a_year_where_that_is_plain(calculation, between):
    note = f"Leien er 900 kr per måned{between}i har 3 biler."
    assert judged(calculation, "LEIE", note=note).saving == 32_400
