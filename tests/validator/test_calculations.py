"""Calculations as quantities: their figures, units, periods, cost lines and range."""

import csv
import json
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.api import Workspace
from bundlegate.formats.claim import Calculation
from bundlegate.formats.costs import Baseline
from bundlegate.formats.proposal import Proposal
from bundlegate.formats.reasons import Reason
from bundlegate.validator.amount import check_amount
from bundlegate.validator.canonical import canonical_saving
from bundlegate.validator.context import CitedFile, Rejection, ValidationContext
from bundlegate.validator.judge import judge
from tests.support import CORPORA, concept, index, project, write_files

LINES = {
    "EL": {"quantity": 800_000, "unit_cost": 1.25, "unit": "kWh"},
    "VARME": {"quantity": 500, "unit_cost": 900, "unit": "MWh"},
    "LEIE": {"quantity": 12, "unit_cost": 20_000, "unit": "mnd"},
    "LISENS": {"quantity": 300, "unit_cost": 1500, "unit": "stk"},
    "SALT": {"quantity": 400, "unit_cost": 1100, "unit": "t"},
    "UTEN": {"quantity": 700_000, "unit_cost": 2},
}
NOTE = """\
Hallen har 200 armaturer på 80 W. Nye trekker 30 W og står på 4 000 timer i året.
Strømmen koster 125 øre per kWh, og en ny avtale gir 1,10 kr/kWh. Levetiden er 15 år.

Viften på 9 kW kan stå to timer per dag i 190 dager. Varmen kan senkes 4–8 %.
Ny leie er 17 500 kr per måned. Vakten koster 3 000 kr per kvartal og 700 kr i uken.

Av lisensene er 40 ubrukte. Et tilbud er på 99 EUR, et annet på 1 350 kr. Vi kan spare 35 t salt.
Anlegget koster 0,3 mill. kr.
"""
LED = "200 * (80 W - 30 W) * 4000 timer * 1,25 kr/kWh"


def context_of(note=NOTE, bands=None, **baseline):
    items = json.loads(json.dumps(baseline.pop("items", LINES)), parse_float=Decimal)
    files = {"note.md": CitedFile("note.md", lambda: note)}
    return ValidationContext(Baseline(project_id="P", items=items, **baseline), bands or {}, files)


def proposal_of(calculation, codes="EL", claim=None, savings=()):
    items = [{"code": code} for code in codes.split()]
    for item, saving in zip(items, savings, strict=False):
        item["saving"] = saving
    claimed = {"calculation": calculation, "claimed_saving_nok": claim}
    return Proposal(measure="M", citations=["note.md"], affected_items=items, **claimed)


def judged(calculation, codes="EL", claim=None, savings=(), **context):
    return judge(proposal_of(calculation, codes, claim, savings), context_of(**context))


def named(expression, **values):
    inputs = [v if isinstance(v, dict) else {"value": v} for v in values.values()]
    given = [{"name": n, "source": "note.md"} | i for n, i in zip(values, inputs, strict=True)]
    return {"expression": expression, "inputs": given}


def doubts(judgement):
    return [doubt.kind for doubt in judgement.doubts]


@pytest.mark.parametrize(
    ("calculation", "code", "saving"),
    [
        (LED, "EL", 50_000),
        ("200 armaturer × (80 − 30) × 4 000 / 1000 × 1.25", "EL", 50_000),
        ("200 x 0,08 kW x 4000 h x 125 øre/kWh", "EL", 80_000),
        ("200 * 80 * 4000 * 125 / 100000", "EL", 80_000),
        ("200 * (80 W / 1000 - 30 W / 1000) * 4000 * kr 1,25", "EL", 50_000),
        ("9 kW * 2 timer/dag * 190 dager * 1,25", "EL", 4275),
        ("800000 * (1,25 - 1,10)", "EL", 120_000),
        ("1 000 000 - 800 000 * 1,10", "EL", 120_000),
        ("500 * 900 * 6 %", "VARME", 27_000),
        ("450000 * 0.04", "VARME", 18_000),
        ("450000 - 450000 * (1 - 8 / 100)", "VARME", 36_000),
        ("240000 - 17500 * 12", "LEIE", 30_000),
        ("240000 - 17500", "LEIE", 30_000),
        ("20000 - 17500", "LEIE", 30_000),
        ("(20 000 kr - 17 500 kr) * 12 måneder", "LEIE", 30_000),
        ("450000 * 8 % * (1 - 1 / 40)", "VARME", 35_100),
        ("40 * 1500", "LISENS", 60_000),
        ("300 * (1500 - 1350)", "LISENS", 45_000),
        ("35 t * 1100 kr/t", "SALT", 38_500),
        (named("n * w * h * p", n=200, w=80, h=4000, p=1.25), "EL", 80_000),
    ],
)
def test_an_honest_calculation_is_traced(calculation, code, saving):
    judgement = judged(calculation, code)
    assert (judgement.evidence, judgement.saving, doubts(judgement)) == ("traced", saving, [])


@pytest.mark.parametrize(
    ("calculation", "code", "doubt"),
    [
        (f"{LED} * 0,9", "EL", "assumed"),
        ("200 * 80 W * 3500 * 1,25", "EL", "assumed"),
        ("200 * 30 kW * 2 timer * 190 dager * 1,25 / 10", "EL", "assumed"),
        ("200 * 30 W * 4000 timer * 1,25 * 15", "EL", "many-years"),
        ("9 kW * 2 timer * 1,25", "EL", "other-period"),
        ("700 kr", "LEIE", "other-period"),
        ("3000 kr", "EL", "not-tied"),
        ("0,3 mill. kr * 800000 / 800000", "EL", "not-tied"),
        ("800000 * 1,10 * 4 %", "EL", "other-price"),
        ("300 * 1350 * 4 %", "LISENS", "other-price"),
        ("700000 * 2 * 4 %", "UTEN", "no-line-unit"),
    ],
)
def test_what_cannot_be_confirmed_is_a_named_doubt(calculation, code, doubt):
    judgement = judged(calculation, code)
    assert judgement.evidence == "assumed"
    assert doubt in doubts(judgement)


@pytest.mark.parametrize(
    ("calculation", "code", "claim", "reason"),
    [
        ("200 * 80 W / 1000 * 1,25 kr/kWh", "EL", None, "gives NOK/h, and not NOK"),
        ("(80 W - 4000 timer) * 1,25", "EL", None, "adds unlike units: W and h/year"),
        ("40 * (1500 - 99)", "LISENS", None, "mixes currencies: EUR, NOK"),
        ("40 * 99 EUR", "LISENS", None, "mixes currencies: EUR, NOK"),
        (LED, "EL", 50_000_000, "The units call for / 1000"),
        (f"{LED} / 100", "EL", 500_000, "The units call for / 1000"),
        ("20000 - 17500", "LEIE", 2500, "The units call for * 12"),
        ("(20000 - 17500) * 12", "LEIE", 2500, "The units call for * 12"),
        (LED, "EL", 51_000, "does not add up"),
        ("200 * 80 W * 4000 * 1,25 * 15", "EL", 1000, "more than EL costs"),
        ("17500 - 20000", "LEIE", None, "gives no saving"),
        (named("h * 9 * 1.25", h=4100), "EL", None, "note.md does not hold the figure h = 4100"),
        (named("x", x={"value": 80, "quote": "Levetiden"}), "EL", None, "at the words"),
    ],
)
def test_what_is_surely_wrong_is_rejected(calculation, code, claim, reason):
    judgement = judged(calculation, code, claim)
    assert (judgement.outcome_type, judgement.above_ceiling) == ("rejected", False)
    assert reason in judgement.reason


def test_a_claim_below_its_sum_is_cautious():
    judgement = judged(LED, claim=41_000)
    assert (judgement.evidence, judgement.saving, judgement.trace.result) == (
        "traced",
        41000,
        50000,
    )


def test_equal_values_keep_every_place_and_different_quantities_are_a_doubt():
    twice = "Lampen trekker 60 W i 500 timer.\n\n| Lys | Effekt (W) |\n|-|-|\n| Hall | 60 |\n"
    power = judged("60 * 500 * 1,25", note=twice).trace.inputs[0]
    assert [(place.line, place.row) for place in power.places] == [(1, ""), (5, "Hall")]
    both = twice + "\nViften trekker 60 kW, og nivået er 60 %."
    assert doubts(judged("60 * 500 * 1,25", claim=37_500, note=both)) == ["ambiguous-figure"]
    assert judged("60 * 500 * 1,25", note=both).reason == (
        "60 may be '60 W' (note.md, line 1) or '60 kW' (note.md, line 7), and the amount depends"
        " on which. Write its unit, or what it counts, after it"
    )
    assert judged("60 kW * 500 * 1,25", note=both).evidence == "traced"
    picked = judged(named("p * 500 * 1,25", p={"value": 60, "quote": "trekker 60 kW"}), note=both)
    assert (picked.evidence, picked.saving) == ("traced", 37_500)


def test_a_number_that_is_a_count_or_a_share_is_the_count_if_all_others_have_units():
    share = "Nattsenking gir 4-6 % lavere forbruk.\n\n"
    beside = judged("4 * 5 kW * 1800 timer * 1,25", note=share + "4 vifter på 5 kW går 1800 timer.")
    assert (beside.saving, doubts(beside)) == (45_000, ["ambiguous-figure"])
    apart = share + "Bygget har 4 vifter.\n\nAnlegget trekker 5 kW i 1800 timer."
    assert judged("4 * 5 kW * 1800 timer * 1,25", note=apart).saving == 45_000


def test_a_figure_whose_source_is_silent_on_its_unit_is_not_surely_wrong():
    judgement = judged(
        "44 * 500 / 1000 * 1,25", note="| Lys | Før |\n|-|-|\n| A | 44 |\n\n500 timer"
    )
    assert (judgement.saving, doubts(judgement)) == (Decimal("27.5"), ["unit-not-stated"])


MONTHS = ["Januar", "Februar", "Mars", "April", "Mai", "Juni", "Juli", "August", "September"]
MONTHS += ["Oktober", "November", "Desember"]
READINGS = "Vi sparer 10 %.\n\n| Måned | Forbruk (kWh/mnd) |\n|-|-|\n"
READINGS += "".join(f"| {month} | {n} 000 |\n" for n, month in enumerate(MONTHS, 1))
READINGS += "| **Sum** | 78 000 |\n"


@pytest.mark.parametrize(
    "calculation",
    [
        named("use * 10 % * 1,25", use={"column": "Forbruk", "aggregate": "sum"}),
        named("use * 12 * 10 % * 1,25", use={"column": "forbruk (kWh/mnd)", "aggregate": "mean"}),
        "sum(Forbruk) * 10 % * 1,25",
    ],
)
def test_twelve_monthly_readings_are_traced(calculation):
    judgement = judged(calculation, note=READINGS)
    assert (judgement.evidence, judgement.saving) == ("traced", 9750)


def test_a_gap_in_a_column_is_a_doubt_and_an_unknown_column_is_rejected():
    gap = READINGS.replace("| 5 000 |", "| mangler |")
    assert "no single figure for Mai" in judged("sum(Forbruk) * 1,25", note=gap).doubts[0].text
    assert "no table" in judged("sum(Bruk) * 1,25", note=READINGS).reason


def test_each_line_has_its_own_saving_which_may_be_negative():
    judgement = judged(None, "VARME EL", savings=["450000 * 8 %", "-9 kW * 2 * 190 * 1,25"])
    assert (judgement.evidence, judgement.saving) == ("traced", 31_725)
    assert [line.saving for line in judgement.lines] == [36_000, -4275]


def test_one_expression_is_split_and_an_ambiguous_term_meets_the_smallest_line():
    split = judged(f"{LED} + 450000 * 8 %", "EL VARME")
    assert (split.evidence, [line.saving for line in split.lines]) == ("traced", [50_000, 36_000])
    unsure = judged(f"{LED} + 0,3 mill. kr", "EL VARME")
    assert (unsure.above_ceiling, "ambiguous-line" in doubts(unsure)) == (True, True)


@pytest.mark.parametrize(
    "padding", ["+ 1000000 / 1000", "- 800000 * 1,25 * 0,001", "+ 0 * 1000000"]
)
def test_another_line_never_lifts_a_lines_ceiling(padding):
    judgement = judged(f"240000 * 0,8 {padding}", "LEIE EL")
    assert "claimed 192000 exceeds the ceiling of 72000 on LEIE" in judgement.reason


def test_a_saving_above_the_ceiling_is_graded_and_a_line_may_set_its_own_share():
    judgement = judged("12 * 20000", "LEIE")
    assert (judgement.outcome_type, judgement.evidence) == ("rejected", "traced")
    assert judgement.above_ceiling
    assert "it needs an expert's approval or a higher" in judgement.reason
    items = {"LEIE": LINES["LEIE"] | {"max_saving_share": 1}}
    assert judged("12 * 20000", "LEIE", items=items).outcome_type == "validated"


def test_against_a_total_years_multiply_and_yearly_money_is_a_doubt():
    assert judged(f"{LED} * 15 år", period="total", max_saving_share=1).evidence == "traced"
    assert doubts(judged(LED, period="total")) == ["other-period"]


def test_the_range_follows_the_inputs_and_the_price_band():
    assert judged(LED).range is None
    share = judged("500 * 900 * 6 %", "VARME").range
    assert (share.p10, share.p50, share.p90, share.driver) == (19_800, 27_000, 34_200, "6 %")
    hours = named("200 * 80 W * h * 1,25", h={"value": 4000, "low": 3900, "high": 4100})
    both = judged(hours, bands={"EL": (Decimal(1), Decimal("1.5"))}).range
    assert both.driver == "1,25"
    assert float(both.p90) == pytest.approx(64_000 * 1.45, rel=0.005)


POWER = {"W": 1, "kW": 1000, "MW": 10**6}
PRICE = {"kr/kWh": 1, "øre per kWh": Decimal("0.01"), "kr/MWh": Decimal("0.001")}
TIME = {"timer": 1, "minutter": Decimal(1) / 60, "timer i året": 1, "timer per måned": 12}


def restated(watts, hours, power, time, price):
    figures = (
        Decimal(watts) / POWER[power],
        round(hours / TIME[time]),
        Decimal("1.25") / PRICE[price],
    )
    written = [f"{Decimal(figure).normalize():f}".replace(".", ",") for figure in figures]
    note = f"Ovnen trekker {written[0]} {power} i {written[1]} {time}. Det er 0,5 lx."
    note += f" Strøm koster {written[2]} {price}."
    return named("p * t * c", **dict(zip("ptc", figures, strict=True))), note


@given(
    st.integers(1, 400).map(lambda n: n * 10 + 7),
    st.integers(11, 99).map(lambda n: n * 12),
    *(st.sampled_from(list(units)) for units in (POWER, TIME, PRICE)),
)
def test_restating_a_source_in_another_unit_leaves_the_saving(watts, hours, power, time, price):
    calculation, note = restated(watts, hours, power, time, price)
    judgement = judged(calculation, note=note)
    assert judgement.evidence == "traced"
    assert judgement.saving == pytest.approx(Decimal(watts * hours) / 800, abs=Decimal("0.005"))


UNLIKE = ["W", "kWh", "timer", "m²", "km", "liter", "kg", "kr", "EUR", "kr/kWh", "år", "stk", "%"]


@given(
    st.integers(0, 2), st.sampled_from(UNLIKE), st.sampled_from(["{}", "{} / 1000"]), st.booleans()
)
def test_a_figure_in_an_unlike_unit_is_never_traced(which, unit, form, has_names):
    units = ["W", "timer", "kr/kWh"]
    is_changed, units[which] = units[which] != unit, unit
    note = "Ovnen trekker 750 {}. Den går 640 {}. Strøm koster 1,25 {}.".format(*units)
    written = f"750 * 640 * 1,25 {units[2]}"
    calculation = named(form.format("p * t * c"), p=750, t=640, c=1.25)
    judgement = judged(calculation if has_names else form.format(written), note=note)
    is_called_a_price = which == 2 and unit == "kr"
    assert (judgement.evidence == "traced") == (not is_changed or is_called_a_price)


def test_the_canonical_form_ignores_names_and_order():
    def form(calculation):
        return canonical_saving(proposal_of(calculation))

    same = form(named("n * (a - b) * h / 1000", n=200, a=80, b=30, h=4000))
    assert form(named("t / 1000 * ((old - new) * x)", x=200, old=80, new=30, t=4000)) == same
    assert form("4 000 timer * 200 * (80 W - 30 W) / 1000") == same
    assert form("200 * (30 - 80) * 4000 / 1000") != same
    assert form("200 * (80 - 30) * 4000 * 1000") != same


def test_an_investment_is_checked_as_plain_money():
    def amount(expression):
        return check_amount(Calculation(expression=expression), ["note.md"], context_of())

    assert amount("0,3 mill. kr + 200 * 1350 kr")[0].result == 570_000
    assert [doubt.kind for doubt in amount("17500")[1]] == ["other-period"]
    with pytest.raises(Rejection, match="gives W"):
        amount("200 * 80 W")


def test_a_reason_is_stored_as_a_kind_and_can_be_said_in_another_language():
    stored = Reason.model_validate_json(judged(f"{LED} * 0,9").doubts[0].to_json())

    def norwegian(template, **values):
        return template.replace("is assumed: no cited source holds it", "er antatt").format(
            **values
        )

    assert stored.say(norwegian) == "0,9 er antatt"


def bundle_with(**fields):
    files = project() | {"index.md": index("project.md", "note.md")}
    files["cost-baseline.json"]["items"] = {"EL": LINES["EL"] | {"quantity": 300_000}}
    files["validator-input.json"]["affected_items"][0]["unit_cost"] = 1.25
    return write_files("b", files | {"note.md": concept(NOTE, **fields)})


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"status": "draft"}, "is a draft"),
        ({"status": "deprecated"}, "is deprecated"),
        ({"superseded_by": "project.md"}, "is superseded by project.md"),
        ({"stale_after": "2001-01-01"}, "is past its stale_after"),
    ],
)
def test_a_figure_from_a_draft_or_an_outdated_concept_is_a_doubt(cli, fields, why):
    judgement = Workspace.open().validate(proposal_of(LED), bundle_with(**fields))
    assert judgement.evidence == "assumed"
    assert judgement.doubts[0].text.endswith(f"comes from note.md, which {why}")
    assert (f"NOT CURRENT: this concept {why}" in cli("context", "b").out) == ("draft" not in why)


def test_validate_shows_each_figure_and_only_a_traced_saving_is_green(cli, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    command = "validate", "p.json", "--bundle-dir", bundle_with(stale_after="2999-01-01")
    Path("p.json").write_text(proposal_of(LED).to_json(), "utf-8")
    text, record = cli(*command).out, cli(*command, "--format", "json").json
    assert "\x1b[32mVALIDATED" in text
    assert "200 * (80 W - 30 W) * 4000 h/year * 1.25 NOK/kWh / 1000 = 50 000 NOK a year" in text
    assert "note.md:5: Hallen har 200 armaturer på 80 W." in text
    assert "Range: none is known" in text
    assert [each["unit"] for each in record["trace"]["inputs"]] == [
        "",
        "W",
        "W",
        "h/year",
        "NOK/kWh",
    ]
    assert (record["saving"], record["doubts"], record["range"]) == (50_000, [], None)
    assert abs(datetime.fromisoformat(record["as_of"]).date() - datetime.now(UTC).date()).days < 2
    Path("p.json").write_text(proposal_of(f"{LED} * 0,9").to_json(), "utf-8")
    text = cli(*command).out
    assert "\x1b[32m" not in text
    assert "0,9 is assumed" in text


def test_the_gate_traces_the_example_mandates_with_no_model(cli, examples):
    assert cli("gate", "--no-site").code == 0
    records = (json.loads(p.read_bytes()) for p in Path("build").rglob("*-outcome.json"))
    graded = {each["approach_id"]: each["evidence"] or each["cause"]["kind"] for each in records}
    assert graded == {
        "led-trinn-1": "traced",
        "adaptiv-dimming": "assumed",
        "led-retrofit": "traced",
        "driftsavtale": "above-ceiling",
        "entrance-control": "traced",
        "interior-night-level": "traced",
        "one-fan-fewer": "not-money",
        "entrance-thresholds": "traced",
    }


def test_the_shared_cases_get_their_right_results(cli):
    cases = CORPORA.parent / "cases" / "calculations"
    if not cases.exists():
        pytest.skip("optional: the calculation cases are not beside this checkout")
    workspace = Workspace.open()
    for row in csv.DictReader(
        (cases / "cases.tsv").read_text("utf-8").splitlines(), delimiter="\t"
    ):
        proposal, right = cases / "proposals" / f"{row['proposal']}.json", row["right"]
        judgement = workspace.validate(proposal, cases / "bundles" / row["bundle"])
        if right in ("traced", "not traced", "above_ceiling, traced"):
            assert (judgement.evidence == "traced") == (right != "not traced"), proposal.name
        if row["proposal"].startswith("h"):
            assert judgement.outcome_type == "validated" or "above_ceiling" in right, proposal.name


def test_the_range_of_a_saving_that_rises_and_then_falls_is_simulated():
    share = {"value": 0.5, "source": "assumption", "low": 0.001, "high": 0.999}
    found = judged(named("1000000 * s * (1 - s)", s=share)).range
    assert [round(each, -4) for each in (found.p10, found.p50, found.p90)] == [
        50_000,
        190_000,
        250_000,
    ]


@pytest.mark.parametrize(
    ("calculation", "code", "shown"),
    [
        ("6 % * 500 * 900", "VARME", "6 % * 500 MWh * 900 NOK/MWh"),
        ("6 / 100 * 450000", "VARME", "6 % / 100 * 450000 NOK"),
        ("450000 - 450000 * (1 - 8 %)", "VARME", "450000 NOK - 450000 NOK * (1 - 8 %)"),
        ("4 % * 80 W * 4000 * 1,25", "EL", "4 % * 80 W * 4000 h/year * 1.25 NOK/kWh / 1000"),
        ("(8 % - 4 %) * 450000", "VARME", "(8 % - 4 %) * 450000 NOK"),
    ],
)
def test_a_percentage_is_shown_without_an_added_conversion(calculation, code, shown):
    assert judged(calculation, code).trace.formula == shown


@pytest.mark.parametrize(
    ("calculation", "code", "saving"),
    [
        ("200 * (80 - 30) W * 4000 timer * 1,25", "EL", 50_000),
        ("200 * (80 - 30)W / 1000 * 4000 timer * 1,25", "EL", 50_000),
        ("(20 000 - 17 500) kr/mnd * 12 mnd", "LEIE", 30_000),
        ("800 000 kWh * (125 - 110) øre/kWh", "EL", 120_000),
        ("(8 - 4) % av 500 MWh à kr 900", "VARME", 18_000),
        ("8% of (500 MWh @ 900 NOK)", "VARME", 36_000),
        ("40 stk. à 1 500 kr.", "LISENS", 60_000),
        ("8 % * 500 MWh * 900 kr/MWh p.a.", "VARME", 36_000),
    ],
)
def test_a_formula_may_be_typed_as_on_paper(calculation, code, saving):
    judgement = judged(calculation, code)
    assert (judgement.evidence, judgement.saving, doubts(judgement)) == ("traced", saving, [])


@pytest.mark.parametrize(
    ("calculation", "reason"),
    [
        ("40 av 300 * 1500", "'300' where it cannot stand"),
        ("(40 * 2) stk * 1500", "'stk' follows a bracket that is no sum of plain numbers"),
        ("(1500 kr - 1350) øre * 40", "'øre' follows a bracket"),
    ],
)
def test_words_that_may_mean_several_things_are_not_guessed_at(calculation, reason):
    assert reason in judged(calculation, "LISENS").reason


def test_what_a_joins_stays_together_under_a_division():
    assert judged("450000 kr * 40 / 2 à 200", "VARME").saving == 45_000


def test_a_figure_without_its_per_may_be_in_another_scale_but_not_in_another_unit():
    note = "Vi dekker 300 m². Det sparer 380 kWh/m²."
    for price in ("125 øre", "125 øre / 100", "1,25 kr"):
        judgement = judged(f"300 m² * 380 kWh * {price}", note=note)
        assert (judgement.evidence, judgement.saving) == ("traced", 142_500)
    assert judged("300 m² * 380 MWh * 1,25", note=note).outcome_type == "rejected"
