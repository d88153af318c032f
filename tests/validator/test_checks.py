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
        assert judged["reason"].startswith(f"claimed {claim} exceeds the ceiling of {feasible}")
    else:
        assert judged["evidence"] == "ceiling-only"
    if band:
        assert claim < judged["p90"] == pytest.approx(feasible * 1.33)


INVENTED = proposal(
    34_500, [item("LED-NEW", 3000, 11.5)], assumptions=[{"code": "LED-NEW", "low": 10, "high": 13}]
)


def test_an_unanchored_claim_above_p90_is_rejected(validate):
    judged = validate(INVENTED, project() | {"cost-baseline.json": None}, "--allow-unanchored")
    assert judged["reason"].startswith("claimed 34500 exceeds the ceiling's P90 of 11430")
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
    assert (
        "claimed 95000 exceeds the ceiling of 90000"
        in validate(proposal(95_000, inflated))["reason"]
    )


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
    assert judged["reason"].startswith("claimed 88000 exceeds the ceiling's P90 of 85500")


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


def test_several_lines_need_a_calculation(validate):
    judged = validate(proposal(240_000, BOTH), project(LINES))
    assert (judged["failed_check"], judged["cause"]["kind"]) == ("scope", "several-lines")


def test_a_line_off_the_dimension_is_rejected(validate):
    write_files(".", {"d.json": {"dimension": "energy", "code_prefixes": ["EL"]}})
    options = project(LINES), "--dimension-config", "d.json"
    assert validate(proposal(), *options)["outcome_type"] == "validated"
    assert validate(proposal(items=BOTH[1:]), *options)["failed_check"] == "scope"


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("a ** 2", "'*' where it cannot stand"),
        ("__import__('os')", "'(' where it cannot stand"),
        ("a * 1e3", "'e3' where it cannot stand"),
        ("a / (a - a)", "divides by zero"),
        ("a * c", "no inputs: c"),
        ("(a", "never closes"),
        ("a + " * 100 + "a", "limit of 100 numbers"),
        ("a *", "ends where"),
        ("(" * 500 + "a" + ")" * 500, "limit of 30 levels"),
        ("a + " * 1000 + "a", "limit of 2000 characters"),
    ],
)
def test_an_expression_is_arithmetic_and_nothing_else(validate, expression, reason):
    assert reason in validate(proposal(calculation=calculation(expression, a=200)))["reason"]


def test_a_citation_and_a_source_may_name_a_section(validate):
    sourced = calculation("a * b", "./note.md#lamps", a=200, b=150)
    judged = validate(proposal(calculation=sourced, citations=["note.md#lamps"]))
    assert judged["trace"]["inputs"][0]["source"] == "note.md"


def test_a_verdict_is_neither_a_citation_nor_a_source(validate):
    verdict = concept("30000\n", type="verdict", decision="approved", description="Fine")
    files = project() | {"index.md": index("project.md", "v.md"), "v.md": verdict}
    assert "'v.md' is not a concept" in validate(proposal(citations=["v.md"]), files)["reason"]
    sourced = proposal(calculation=calculation("x", "v.md", x=30_000))
    assert "is not a file that this run reads" in validate(sourced, files)["reason"]


def test_an_invented_citation_is_rejected(validate):
    assert "Did you mean 'note.md'?" in validate(proposal(citations=["notes.md"]))["reason"]
