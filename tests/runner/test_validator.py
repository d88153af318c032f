"""The validator, through `bundlegate validate`."""

import json

import pytest

from tests.support import concept, index, project, write_files

NOTE = "We replace 200 lamps.\n\nEach saves 150 kWh a year, at 1.00 NOK.\n"


def item(code="EL", quantity=300_000, unit_cost=1.0):
    return {"code": code, "quantity": quantity, "unit_cost": unit_cost}


def proposal(claim=30_000, items=None, **more):
    return {
        "measure": "M",
        "affected_items": items or [item()],
        "claimed_saving_nok": claim,
        **more,
    }


def calculation(expression, source="note.md", **inputs):
    given = [
        {"name": name, "value": value, "source": source}
        if not isinstance(value, tuple)
        else {"name": name, "value": value[0], "source": value[1]}
        for name, value in inputs.items()
    ]
    return {"expression": expression, "inputs": given}


def with_note(files, note=NOTE):
    return files | {
        "index.md": index("project.md", "note.md"),
        "note.md": concept(note, title="200"),
    }


@pytest.fixture
def validate(cli):
    def run(proposed, files=None, *options):
        write_files(".", {"p.json": proposed})
        bundle = write_files("b", files or with_note(project()))
        result = cli("validate", "p.json", "--bundle-dir", bundle, "--format", "json", *options)
        assert result.code == (0 if result.json["outcome_type"] == "validated" else 1)
        return result.json

    return run


@pytest.mark.parametrize(
    ("quantity", "band", "claim", "outcome", "feasible"),
    [
        (4_386_150, [0.7, 1.4], 445_500, "validated", 1_315_845),
        (1_154_250, [0.7, 1.4], 445_500, "rejected", 346_275),
        (300_000, None, 30_000, "validated", 90_000),
        (300_000, None, 90_000, "validated", 90_000),
        (300_000, None, 90_000.01, "rejected", 90_000),
        (300_000, None, 240_000, "rejected", 90_000),
    ],
)
def test_the_ceiling(validate, quantity, band, claim, outcome, feasible):
    files = project({"EL": (quantity, 1.0)}, bands=band and {"EL": band})
    judged = validate(proposal(claim, [item(quantity=quantity)]), files)
    assert (judged["outcome_type"], judged["feasible"]) == (outcome, feasible)
    if outcome == "rejected":
        assert judged["reason"] == f"claimed {claim} exceeds feasible {feasible}"
    else:
        assert judged["evidence"] == "ceiling-only"
    if band:
        assert claim < judged["p90"] == pytest.approx(feasible * 1.33)


INVENTED = proposal(
    34_500, [item("LED-NEW", 3000, 11.5)], assumptions=[{"code": "LED-NEW", "low": 10, "high": 13}]
)


def test_an_unanchored_claim_above_p90_is_rejected(validate):
    judged = validate(INVENTED, project() | {"cost-baseline.json": None}, "--allow-unanchored")
    assert judged["reason"] == "claimed saving 34500 exceeds P90 feasible 11430"
    assert judged["anchored"] is False


def test_an_invented_code_fails_on_the_baseline(validate):
    judged = validate(INVENTED)
    assert judged["failed_check"] == "baseline"
    assert "LED-NEW" in judged["reason"]


def test_the_ceiling_is_exact_where_floats_are_not(validate):
    files = project({"EL": (3, 0.1)}, max_saving_share=0.7)  # as floats: 0.21000000000000002
    items = [item(quantity=3, unit_cost=0.1)]
    assert validate(proposal(0.21, items), files)["outcome_type"] == "validated"
    assert validate(proposal(0.21000000000000002, items), files)["outcome_type"] == "rejected"


def test_five_percent_is_allowed_but_lifts_nothing(validate):
    inflated = [item(quantity=315_000, unit_cost=1.05)]
    assert validate(proposal(90_000, inflated))["outcome_type"] == "validated"
    assert validate(proposal(95_000, inflated))["reason"] == "claimed 95000 exceeds feasible 90000"


@pytest.mark.parametrize(
    "off", [{"quantity": 315_001}, {"quantity": 284_999}, {"unit_cost": 1.0501}, {"unit_cost": 0.9}]
)
def test_more_than_five_percent_is_off_the_baseline(validate, off):
    assert validate(proposal(items=[item(**off)]))["failed_check"] == "baseline"


def test_a_wide_band_of_its_own_lifts_nothing(validate):
    wide = [{"code": "EL", "low": 0.5, "high": 50}]
    assert validate(proposal(240_000, assumptions=wide))["failed_check"] == "ceiling"


def test_the_bundles_band_wins(validate):
    files = project(bands={"EL": [0.5, 1.0]})
    judged = validate(proposal(88_000, assumptions=[{"code": "EL", "low": 1, "high": 2}]), files)
    assert judged["reason"] == "claimed saving 88000 exceeds P90 feasible 85500"


@pytest.mark.parametrize(
    ("proposed", "reason"),
    [
        (proposal(150_000, [item(), item()]), "'EL' is listed twice"),
        (proposal(0), "above zero"),
        (proposal(-5), "above zero"),
        (proposal(items=[item(quantity=-300_000)]), "above zero"),
        (proposal() | {"affected_items": []}, "no cost line"),
        (proposal(float("nan")), "line 10: claimed_saving_nok: must be a finite number"),
        (proposal(items=[item(unit_cost=float("inf"))]), "finite"),
        (proposal(True), "must be a number"),
        (proposal("30 000"), "without quotes"),
        (json.dumps(proposal(1)).replace(": 1}", ": 1e999999999}"), "in size"),
        (proposal(assumptions=[{"code": "EL", "low": 2, "high": 3}]), "does not hold its unit"),
        (proposal(assumptions=[{"code": "EL", "low": 2, "high": 0.5}]), "must rise"),
        (proposal(assumptions=[{"code": "X", "low": 1, "high": 2}]), "not an affected item"),
        (proposal(calculaton={}), "Did you mean 'calculation'?"),
        ('{"measure": "a",\n "measure": "b"}', "line 2: the key 'measure' is repeated"),
        ("", "empty"),
    ],
)
def test_a_bad_shape_is_rejected(validate, proposed, reason):
    judged = validate(proposed)
    assert judged["failed_check"] == "shape"
    assert reason in judged["reason"]


LINES = {"EL": (300_000, 1.0), "ROAD": (5_000_000, 1.0)}
BOTH = [item(), item("ROAD", 5_000_000)]
BASELINE = "cost-baseline.json"
SHARE = (0.8, "assumption")


@pytest.mark.parametrize(
    "padded",
    [
        None,
        calculation("kwh * share", BASELINE, kwh=300_000, share=SHARE),
        calculation("kwh * price * share", BASELINE, kwh=300_000, price=1.0, share=SHARE),
        calculation("saved * price", BASELINE, saved=(240_000, "assumption"), price=1.0),
        calculation("kwh * share", BASELINE, kwh=300_000, share=SHARE, unused=5_000_000),
        calculation("kwh * share + 0 * q", BASELINE, kwh=300_000, share=SHARE, q=5_000_000),
        calculation("kwh * share + q / 1000000", BASELINE, kwh=300_000, share=SHARE, q=5_000_000),
        calculation("kwh * share * q / r", BASELINE, kwh=300_000, share=SHARE, q=5e6, r=5e6),
    ],
)
def test_an_unrelated_line_does_not_lift_the_ceiling(validate, padded):
    judged = validate(proposal(240_000, BOTH, calculation=padded), with_note(project(LINES)))
    assert judged["outcome_type"] == "rejected"
    assert judged["feasible"] in (None, 90_000)


@pytest.mark.parametrize(
    ("road", "factor"), [((1, 5_000_000), 1), ((5_000_000, 1), 1), ((25_000, 200), 200)]
)
def test_a_figure_that_an_unrelated_line_happens_to_share_lifts_nothing(validate, road, factor):
    files = project({"EL": (250_000, 1.2), "ROAD": road})
    saved = (200_000 / factor, "assumption")
    padded = calculation("saved * price * f", BASELINE, saved=saved, price=1.2, f=factor)
    items = [item("EL", 250_000, 1.2), item("ROAD", *road)]
    judged = validate(proposal(240_000, items, calculation=padded), files)
    assert (judged["outcome_type"], judged["feasible"]) == ("rejected", 90_000)


@pytest.mark.parametrize(("service", "feasible"), [((200, 150), 99_000), ((1, 150), 90_045)])
def test_energy_and_service_both_count_by_their_prices(validate, service, feasible):
    files = with_note(project({"EL": (300_000, 1.0), "SERVICE": service}))
    both = calculation(
        "lamps * kwh * price + lamps * visit / 10",
        lamps=200,
        kwh=(120, "assumption"),
        price=(1, BASELINE),
        visit=(150, BASELINE),
    )
    judged = validate(
        proposal(27_000, [item(), item("SERVICE", *service)], calculation=both), files
    )
    assert (judged["outcome_type"], judged["feasible"]) == ("validated", feasible)


@pytest.mark.parametrize(
    ("expression", "claim"),
    [
        ("kwh * 0.8 + road / 1000", 245_000),
        ("kwh * 0.8 - road / 1000", 235_000),
        ("(kwh * 0.8 + road / 1000) * price", 245_000),
        ("kwh * 0.8 + road - 4995000", 245_000),
        ("kwh * 0.8 * road / 5000000", 240_000),
        ("saved + road / 1000", 245_000),
        ("saved * price + road * price / 1000", 245_000),
        ("kwh * 0.31 + road / 1000", 98_000),
    ],
)
def test_a_slight_share_of_a_large_line_does_not_lift_the_ceiling(validate, expression, claim):
    inputs = {"kwh": 300_000, "road": 5_000_000, "price": 1, "saved": (240_000, "assumption")}
    padded = calculation(expression, BASELINE, **inputs)
    judged = validate(proposal(claim, BOTH, calculation=padded), project(LINES))
    assert judged["reason"] == (
        f"claimed {claim} exceeds feasible 90000"
        " (not counted, as the calculation saves next to nothing on: ROAD)"
    )


def test_padding_does_not_lift_the_p90(validate):
    padded = calculation("kwh * 0.29 + road / 1000", BASELINE, kwh=300_000, road=5_000_000)
    files = project(LINES, bands={"EL": [0.5, 1.0]})
    judged = validate(proposal(92_000, BOTH, calculation=padded), files)
    assert "exceeds P90 feasible 85500" in judged["reason"]


@pytest.mark.parametrize(
    ("other", "expression"),
    [
        (5_000_000, "kwh * 0.3 + other / 1000"),  # padding that the rest does not lean on
        (5_000_000, "other / 1000 + 60000"),
        (5_000_000, "kwh * 0.5 + other * 0.02"),
        (5_000_000, "kwh * 0.5 + other * 0.005"),  # little of the line, but much of the result
        (200_000, "kwh * 0.35 + other * 0.03"),  # and the other way round
        (200_000, "kwh * (1 - 0.65) + other * (1 - 0.9)"),
        (90_000, "kwh * 0.08 + other"),  # a contract that ends
        (5_000_000, "(kwh - 180000) + (other - 4900000)"),
        (5_000_000, "kwh + other - 250000 - 4600000"),
        (5_000_000, "kwh * 0.1 + other * 0.1 - 400000"),
        (5_000_000, "kwh - other * 0.01"),  # one line takes over the other's load
    ],
)
def test_a_real_saving_on_several_lines_counts_them_in_full(validate, other, expression):
    both = calculation(expression, BASELINE, kwh=300_000, other=other)
    claim = round(eval(expression, {"kwh": 300_000, "other": other}))
    files = project({"EL": (300_000, 1.0), "OTHER": (other, 1.0)})
    judged = validate(proposal(claim, [item(), item("OTHER", other)], calculation=both), files)
    assert judged["outcome_type"] == "validated"
    assert judged["feasible"] == (other + 300_000 * ("kwh" in expression)) * 3 / 10


def test_lines_that_the_calculation_uses_all_count(validate):
    both = calculation("(a + b) * share", BASELINE, a=300_000, b=5e6, share=(0.1, "assumption"))
    judged = validate(proposal(530_000, BOTH, calculation=both), project(LINES))
    assert (judged["outcome_type"], judged["feasible"]) == ("validated", 1_590_000)


def test_a_wide_band_on_one_line_does_not_undo_the_bundles_band_on_another(validate):
    files = project({"EL": (300_000, 1.0), "FEE": (20_000, 1.0)}, bands={"EL": [0.5, 1.0]})
    both = calculation("(a + b) * share", BASELINE, a=300_000, b=20_000, share=(0.3, "assumption"))
    wide = [{"code": "FEE", "low": 1, "high": 50}]
    proposed = proposal(96_000, [item(), item("FEE", 20_000)], calculation=both, assumptions=wide)
    assert validate(proposed, files)["reason"] == "claimed saving 96000 exceeds P90 feasible 91500"


def test_a_line_off_the_dimension_is_rejected(validate):
    write_files(".", {"d.json": {"dimension": "energy", "code_prefixes": ["EL"]}})
    options = project(LINES), "--dimension-config", "d.json"
    assert validate(proposal(), *options)["outcome_type"] == "validated"
    assert validate(proposal(items=BOTH[1:]), *options)["failed_check"] == "scope"


def test_a_traced_calculation_names_the_line_of_each_figure(validate, cli):
    traced = calculation("lamps * kwh * price", lamps=200, kwh=150, price=(1, BASELINE))
    judged = validate(proposal(calculation=traced, citations=["note.md"]))
    assert judged["evidence"] == "traced"
    text = cli("validate", "p.json", "--bundle-dir", "b").out
    assert "200 * 150 * 1 = 30000" in text
    assert "lamps = 200  note.md:5: We replace 200 lamps." in text
    assert 'price = 1  cost-baseline.json:6: "unit_cost": 1.0' in text
    assert "not that the saving is promised" in text
    assert "does not make the formula the right one" in text


def test_a_price_is_traced_to_the_proposals_own_cost_line(validate):
    files = with_note(project({"ROAD": (1, 1.0), "EL": (300_000, 1.0)}))
    traced = calculation("lamps * kwh * price", lamps=200, kwh=150, price=(1, BASELINE))
    price = validate(proposal(calculation=traced), files)["trace"]["inputs"][-1]
    assert (price["line"], price["quote"]) == (10, '"unit_cost": 1.0')


@pytest.mark.parametrize(
    ("claim", "outcome"), [(30_300, "validated"), (30_304, "rejected"), (29_000, "rejected")]
)
def test_the_sum_must_add_up_within_one_percent(validate, claim, outcome):
    judged = validate(proposal(claim, calculation=calculation("a * b", a=200, b=150)))
    assert judged["outcome_type"] == outcome


@pytest.mark.parametrize(
    ("expression", "claim", "assumptions"),
    [
        ("a * b * 1000 / 1000", 30_000, []),
        ("a × b × 0.1", 3_000, []),
        ("a * b * (1 - b / 1000)", 25_500, []),
        ("a * b * 2", 60_000, ["the number 2"]),
        ("a * b + 1000", 31_000, ["the number 1000"]),
        ("a * b + 10 * 100", 31_000, ["the number 10", "the number 100"]),
        ("a * b * (1 + b / 1000)", 34_500, ["the number 1"]),
        ("a * b * (1 - 0.1)", 27_000, ["the number 1", "the number 0.1"]),
        ("100 * 100", 10_000, ["the number 100"]),
    ],
)
def test_a_literal_is_an_assumption_unless_it_converts(validate, expression, claim, assumptions):
    judged = validate(proposal(claim, calculation=calculation(expression, a=200, b=150)))
    assert judged["trace"]["assumptions"] == assumptions
    assert judged["evidence"] == ("assumed" if assumptions else "traced")


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("a ** 2", "'*' where it cannot stand"),
        ("__import__('os')", "'(' where it cannot stand"),
        ("a * 1,5", "',' where it cannot stand"),
        ("a / (a - a)", "divides by zero"),
        ("a * c", "no inputs: c"),
        ("(a", "never closes"),
        ("a *", "ends where"),
        ("(" * 500 + "a" + ")" * 500, "limit of 30 levels"),
        ("a + " * 1000 + "a", "limit of 2000 characters"),
    ],
)
def test_an_expression_is_arithmetic_and_nothing_else(validate, expression, reason):
    assert reason in validate(proposal(calculation=calculation(expression, a=200)))["reason"]


def evidence_for(validate, text, value):
    scaled = calculation("x", x=value)
    judged = validate(proposal(value, calculation=scaled), with_note(project(), text))
    return judged["evidence"] or judged["reason"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("de 2 500 eldste", 2500),
        ("de 2\u00a0500 eldste", 2500),
        ("de 2\u202f500 eldste", 2500),
        ("2,500 lamps at 0.85", 2500),
        ("2,500 kr per kWh, eller 0,85", 2.5),
        ("2.500 punkter til 1,00", 2500),
        ("1,00 kr", 1),
        ("kr 12,- per stk", 12),
        ("kr12,50", 12.5),
        ("$1,234.50", 1234.5),
        ("1 234,50", 1234.5),
        ("om lag 10 %", 0.1),
        ("om lag 10 %", 10),
        ("**15** prosent", 0.15),
        ("114W → 70W", 70),
        ("0,70–1,40", 1.4),
        ("10-13", 13),
        ("| a |114|", 114),
        ("It uses 114.", 114),
        ("It uses _114_ watts.", 114),
        ("In 2024 500 lamps failed", 500),
        ("0,125", 0.125),
        ("de 2&nbsp;500 eldste", 2500),
        (r"$2\,500$", 2500),
        ("om lag 10&nbsp;%", 0.1),
        ("en besparelse på 44\n550 kr i året", 44_550),
        ("1 234,567 kr", 1234.567),
        ("a factor of .85", 0.85),
        ("sparer 10–15 %", 0.1),
        ("mellom 7,5 og 15 prosent", 0.075),
        ("12 pst. lavere", 0.12),
        ("0,05 mill. kr", 50_000),
        ("0,05 mill. kr", 0.05),
        ("45 thousand lamps", 45_000),
        ("armatur 2x36W", 36),
        ("114W/70W", 70),
        ("70W-114W", 114),
        ("Pris:12,50", 12.5),
        ("maks.30 stk", 30),
        ("Cost per item: 12.50", 12.5),
        ("Open a comment with `<!--`.\n\nIt uses 114 W.", 114),
    ],
)
def test_a_figure_is_found_however_it_is_spelt(validate, text, value):
    assert evidence_for(validate, text, value) == "traced"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 500 lamps", 500),
        ("2 500 lamps", 2),
        ("12500 lamps", 2500),
        ("1,00 kr", 100),
        ("0,85", 85),
        ("2,500 lamps at 0.85", 2.5),
        ("the N500 standard", 500),
        ("line EL-12", 12),
        ("Krav 10.4.3", 10.4),
        ("Krav 10.4.3—2", 2),
        ("on 2026-01-15", 2026),
        ("den 15.01.2026", 2026),
        ("see [it](https://example.org/77)", 77),
        ("a note[^7]\n\n[^7]: Word", 7),
        ("7. a list item", 7),
        ("<!-- 4200 -->", 4200),
        ('okf_version: "0.3"', 0.3),
        ("10 lamps", 0.1),
        ("2&nbsp;500 lamps", 500),
        ("en besparelse på 44\n550 kr i året", 550),
        ("a factor of .85", 85),
        ("Pris:12,50", 50),
        ("500m2", 2),
        ("commit 3fa85f64", 85),
        ("var_114", 114),
        ("fra kl. 23.00–05.00", 5),
        ('<img src="a.png" width="300">', 300),
        ('[it](https://example.org/a "Report 77")', 77),
        ("It is <!-- not\n4200 --> unknown", 4200),
        ("<!-- never closed\n\n4200", 4200),
    ],
)
def test_part_of_another_token_is_no_figure(validate, text, value):
    assert "does not hold the figure" in evidence_for(validate, text, value)


@pytest.mark.parametrize("value", [2500, 2.5])
@pytest.mark.parametrize(
    "text",
    [
        "2,500 lamps",
        "2,500 lamps, 0,85 and 1.5",
        "# 3.1 Pris\n2,500 kr, se kap. 4.2",
        "2.500 punkter slukkes kl. 23.00",
    ],
)
def test_a_token_that_reads_two_ways_is_an_assumption(validate, text, value):
    assert evidence_for(validate, text, value) == "assumed"


def test_frontmatter_does_not_settle_the_decimal_mark(validate):
    files = with_note(project()) | {"note.md": concept("2.500 punkter\n", confidence=0.8)}
    judged = validate(proposal(2500, calculation=calculation("x", x=2500)), files)
    assert judged["evidence"] == "assumed"


def test_a_figure_in_another_unit_is_pointed_out(validate):
    assert "x = 0.35; it holds 35." in evidence_for(validate, "| Andel (%) |\n|-|\n| 35 |", 0.35)


def test_a_citation_and_a_source_may_name_a_section(validate):
    sourced = calculation("a * b", "./note.md#lamps", a=200, b=150)
    judged = validate(proposal(calculation=sourced, citations=["note.md#lamps"]))
    assert judged["evidence"] == "traced"
    assert judged["trace"]["inputs"][0]["source"] == "note.md"


def test_a_verdict_is_neither_a_citation_nor_a_source(validate):
    verdict = concept("30000\n", type="verdict", decision="approved", description="Fine")
    files = project() | {"index.md": index("project.md", "v.md"), "v.md": verdict}
    assert "'v.md' is not a concept" in validate(proposal(citations=["v.md"]), files)["reason"]
    sourced = proposal(calculation=calculation("x", "v.md", x=30_000))
    assert "is not a file that this run reads" in validate(sourced, files)["reason"]


def test_an_invented_citation_is_rejected(validate):
    assert "Did you mean 'note.md'?" in validate(proposal(citations=["notes.md"]))["reason"]


def test_a_figure_is_quoted_where_it_stands_as_itself_and_not_as_a_share(validate):
    files = with_note(project(), "The level is 60 %.\n\nThe lamps draw 60 kW for 500 hours.\n")
    result = validate(proposal(calculation=calculation("kw * hours", kw=60, hours=500)), files)
    assert "60 kW" in result["trace"]["inputs"][0]["quote"]
