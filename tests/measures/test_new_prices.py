"""`baseline --replace`: the mandate's calculations follow the cost lines, or nothing is written."""

import json
from pathlib import Path

import pytest

from tests.factory.files import snapshot
from tests.measures.priced_project import approve, by_id, portfolio, project_files
from tests.support import concept, write_files

MANDATE = Path("bundles/p/mandate.json")
NOTES = "Vi sparer 12 %. Vi har 300 lamper. Strømmen koster 140 øre/kWh. Vi bruker 1 400 tonn."
SHEET = {
    "SALT": "1400;1100;tonn",
    "EL": "500000;1,4;kWh",
    "TUNNEL": "200000;1,4;kWh",
    "LAMP": "300;850;stk",
    "BARE": "70;900;",
}


def replace(cli, *options, **rows):
    lines = (f"{code};{row}" for code, row in (SHEET | rows).items())
    write_files(".", {"p.csv": "\n".join(["Code;Qty;Rate;Unit", *lines])})
    return cli(
        "baseline", "p.csv", "--project-id", "P", "--out", "bundles/p", "--replace", *options
    )


def approach(codes, calculation, **more):
    named = {"id": "m", "label": "M", "affected_codes": codes.split(), "citations": ["project.md"]}
    return named | {"calculation": calculation} | more


def start(cli, *approaches):
    files = project_files(lines={"SALT": 1400}, price=1100, unit="tonn")
    write_files(".", files | {"bundles/p/project.md": concept(NOTES, type="project")})
    assert replace(cli).code == 0
    mandate = {"objective": "Save", "approaches": list(approaches)}
    MANDATE.write_text(json.dumps(mandate, ensure_ascii=False, indent="\t"), "utf-8")


@pytest.mark.parametrize(
    ("codes", "before", "rows", "after", "saving"),
    [
        (
            "SALT",
            "1400 tonn * 1100 kr/tonn",
            {"SALT": "1400;550;tonn"},
            "1400 tonn * 550 kr/tonn",
            92_400,
        ),
        ("SALT", "1 400 × kr 1 100", {"SALT": "1100;1400;tonn"}, "1100 × kr 1400", 184_800),
        ("SALT", "1 540 000 kr", {"SALT": "700;1100;tonn"}, "770000 kr", 92_400),
        (
            "EL",
            "500000 kWh * 1,40 kr/kWh",
            {"EL": "500000;1,1250;kWh"},
            "500000 kWh * 1,1250 kr/kWh",
            67_500,
        ),
        ("EL", "500 MWh * 140 øre/kWh", {"EL": "450000;2;kWh"}, "450 MWh * 200 øre/kWh", 108_000),
        ("BARE", "70 * 900", {"BARE": "80;950;"}, "80 * 950", 9120),
        (
            "EL TUNNEL",
            "(500000 kWh * 1.4 kr/kWh + 200000 kWh * 1.4 kr/kWh)",
            {"TUNNEL": "200000;2;kWh"},
            "(500000 kWh * 1.4 kr/kWh + 200000 kWh * 2 kr/kWh)",
            132_000,
        ),
    ],
)
def test_a_calculation_follows_its_lines_and_waits_again(cli, codes, before, rows, after, saving):
    start(cli, approach(codes, f"12 % * {before}"))
    approve(cli)
    typed, grade = MANDATE.read_text("utf-8"), by_id(portfolio(cli))["m"]["evidence"]
    result = replace(cli, **rows)
    assert "  m: " in result.out, result.err
    assert MANDATE.read_text("utf-8") == typed.replace(before, after)
    [measure] = portfolio(cli)["measures"]
    assert (measure["state"], measure["claimed"], measure["evidence"]) == ("waiting", saving, grade)


def test_inputs_a_cautious_claim_and_an_added_cost_follow_too(cli):
    price = {
        "name": "price",
        "value": 1100,
        "source": "cost-baseline.json",
        "low": 900,
        "high": 1200,
    }
    used = {"name": "used", "value": 1400, "source": "project.md", "quote": "Vi bruker"}
    power = {"name": "power", "value": 850, "source": "cost-baseline.json"}
    calculation = {"expression": "12 % * used * price", "inputs": [price, used]}
    added = {"expression": "10 * power", "inputs": [power]}
    start(cli, approach("SALT", calculation, claimed_saving_nok=160_000, added_cost=added))
    result = replace(cli, "--format", "json", SALT="700;550;tonn", LAMP="300;900;stk")
    assert len(result.json["mandates"][0]["changed"]) == 4
    [now] = json.loads(MANDATE.read_bytes())["approaches"]
    assert now["calculation"]["inputs"] == [
        price | {"value": 550, "low": 450, "high": 600},
        used | {"value": 700, "source": "cost-baseline.json", "quote": None},
    ]
    assert now["added_cost"]["inputs"][0]["value"] == 900
    [measure] = portfolio(cli)["measures"]
    assert (measure["state"], measure["claimed"]) == ("waiting", 40_000)


@pytest.mark.parametrize(
    ("codes", "calculation", "rows", "says", "corrected"),
    [
        (
            "LAMP",
            "300 * 850 kr",
            {"LAMP": "320;850;stk"},
            "300 may be the quantity",
            "320 * 850 kr",
        ),
        ("BARE", "70 tonn * 900", {"BARE": "80;900;"}, "70 tonn may be", "80 tonn * 900"),
        (
            "EL",
            "500000 kWh * 1,4 kr/kWh",
            {"EL": "500;2000;MWh"},
            "the price of EL",
            "500000 kWh * 2 kr/kWh",
        ),
        (
            "EL TUNNEL",
            "9000 kWh * 1,4 kr/kWh",
            {"EL": "500000;2;kWh"},
            "the price of EL or the price of TUNNEL",
            "9000 kWh * 2 kr/kWh",
        ),
    ],
)
def test_a_number_that_may_be_the_lines_is_refused(cli, codes, calculation, rows, says, corrected):
    start(cli, approach(codes, f"12 % * {calculation}"))
    before = snapshot("bundles")
    assert says in replace(cli, **rows).err
    assert snapshot("bundles") == before
    MANDATE.write_text(MANDATE.read_text("utf-8").replace(calculation, corrected), "utf-8")
    assert replace(cli, **rows).code == 0


def test_what_is_not_the_lines_stays_and_is_listed(cli):
    lamps = {"name": "lamps", "value": 300, "source": "project.md"}
    start(
        cli,
        approach("LAMP", {"expression": "12 % * lamps * 850 kr", "inputs": [lamps]}),
        approach("LAMP", None, id="plain", claimed_saving_nok=500),
        approach("LAMP", "12 % *", id="broken"),
        approach("SALT", "12 % * 1400 * 1100", id="other"),
    )
    before = MANDATE.read_bytes()
    out = replace(cli, LAMP="320;850;stk").out
    assert MANDATE.read_bytes() == before
    listed = [line.split()[0] for line in out.splitlines() if "saves on LAMP" in line]
    assert listed == ["m", "plain", "broken"]


def test_the_mandate_of_a_context_set_on_the_bundle_follows(cli):
    start(cli)
    mandate = {"objective": "Save", "approaches": [approach("SALT", "12 % * 1400 * 1100")]}
    write_files("contexts/c", {"mandate.json": mandate, "bundle.txt": "name: p\nbundle_id: p\n"})
    replace(cli, SALT="1400;550;tonn")
    assert "12 % * 1400 * 550" in Path("contexts/c/mandate.json").read_text("utf-8")


def test_a_mandate_saved_on_windows_keeps_its_mark_and_line_ends(cli):
    start(cli, approach("SALT", "12 % * 1400 * 1100"))
    saved = b"\xef\xbb\xbf" + MANDATE.read_bytes().replace(b"\n", b"\r\n")
    MANDATE.write_bytes(saved)
    replace(cli, SALT="1400;550;tonn")
    assert MANDATE.read_bytes() == saved.replace(b"1100", b"550")


def test_a_measured_saving_is_still_shown_beside_the_claim_that_it_answers(cli):
    start(cli, approach("SALT", "12 % * 1400 * 1100"))
    cli("actual", "m", "--by", "adviser", "--saving", "170000", "--reason", "Invoices")
    replace(cli, SALT="1400;550;tonn")
    [measure] = portfolio(cli)["measures"]
    assert (measure["claimed"], measure["expected"]) == (184_800, 170_000)
    assert "184 800" in cli("portfolio").out


@pytest.mark.parametrize(
    ("calculation", "edit"),
    [
        ("12 % * 1400 tonn * 1100 kr/tonn", {"unit_cost": 550}),
        ("12 % * 1400 * 1100", {"unit_cost": 550}),
        ("12 % * 1400 * 1100", {"quantity": 700}),
        ("12 % * 1400 * 1100", {"quantity": 1300, "unit_cost": 1200}),
        ("12 % * 1540000", {"unit_cost": 550}),
        ("1400 * (1100 - 1000 kr/tonn)", {"unit_cost": 1050}),
    ],
)
def test_a_sum_at_figures_that_were_edited_away_counts_only_once_approved(cli, calculation, edit):
    files = project_files(approach("SALT", calculation), lines={"SALT": 1400}, price=1100, unit="t")
    write_files(".", files | {"bundles/p/project.md": concept(NOTES, type="project")})
    files["bundles/p/cost-baseline.json"]["items"]["SALT"] |= edit
    files["bundles/p/validator-input.json"]["affected_items"][0] |= edit
    write_files(".", {path: files[path] for path in files if path.endswith(".json")})
    write_files(".", {"goals.json": {"target_saving_nok": 100_000}})

    report = portfolio(cli, "--include-unreviewed", "--goals", "goals.json")
    measure = by_id(report)["m"]
    assert (measure["state"], measure["held_for"]) == ("waiting", "off_line")
    assert "does not use the cost line's present figures" in measure["why_not"]
    assert "it does not count until an expert approves it" in cli("gate", "--no-site").out
    assert "NOK/h" not in cli("gate", "--no-site", "--verbose").out  # the line's `t` is tonnes
    assert report["goals"][0]["saving_nok"] == report["totals"]["yearly_saving"] == 0
    approve(cli)
    assert portfolio(cli, "--goals", "goals.json")["goals"][0]["saving_nok"] > 0


def test_an_approval_does_not_outlive_the_figure_that_it_was_traced_to(cli):
    start(cli, approach("SALT", "12 % * 1400 tonn * 1100 kr/tonn"))
    approve(cli)
    write_files(".", {"bundles/p/project.md": concept(NOTES.replace("12", "8"), type="project")})

    measure = by_id(portfolio(cli))["m"]
    assert (measure["state"], measure["selected"]) == ("outdated", False)
    assert "now 12 % is assumed" in measure["changes"][0]
    assert cli("portfolio").out.count("12 % is assumed") == 1
    approve(cli)
    assert by_id(portfolio(cli))["m"]["state"] == "approved"


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("900 kr", "950 kr", "outdated"),
        ("300 lamper", "200 lamper og 300 elever", "outdated"),
        ("type: project", "type: project\nstatus: draft", "approved"),
        ("type: project", "type: project\nstatus: deprecated", "outdated"),
    ],
)
def test_an_approval_of_a_traced_sum_ends_when_its_sources_say_otherwise(cli, old, new, state):
    start(cli, approach("SALT", "12 % * 1400 tonn * 1100 kr/tonn", investment="300 * 900 kr"))
    notes = concept(f"{NOTES} Det koster 900 kr per lampe.", type="project")
    write_files(".", {"bundles/p/project.md": notes})
    approve(cli)
    assert old in notes
    write_files(".", {"bundles/p/project.md": notes.replace(old, new)})

    assert by_id(portfolio(cli))["m"]["state"] == state
    assert cli("portfolio").out.count("is assumed") <= 1


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("12 %", "8 %", "outdated"),
        ("Vi sparer 12 %.", "", "outdated"),
        ("type: project", "type: project\nstatus: deprecated", "outdated"),
        ("type: project", "type: project\nstale_after: 2020-01-01", "approved"),
        ("Vi sparer 12 %.", "Ny tekst.\n\nForbruket går ned 12 %.", "approved"),
        ("Vi sparer 12 %.", "Vi sparer 12 %, med faktor 0,9.", "approved"),
    ],
)
def test_an_approval_of_an_assumed_sum_holds_for_the_doubts_that_it_had(
    cli, is_recorded, old, new, state
):
    start(cli, approach("SALT", "0,9 * 12 % * 1400 tonn * 1100 kr/tonn", investment=1))
    if is_recorded:
        assert cli("run", "P", "--proposals-from-mandate").code == 0
    approve(cli)
    assert by_id(portfolio(cli))["m"]["evidence"] == "assumed"
    notes = concept(NOTES, type="project")
    assert old in notes
    write_files(".", {"bundles/p/project.md": notes.replace(old, new)})

    assert by_id(portfolio(cli))["m"]["state"] == state
    approve(cli)
    assert by_id(portfolio(cli))["m"]["state"] == "approved"


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [
        ("", "status: deprecated", "outdated"),
        ("", "stale_after: 2020-01-01", "approved"),
        ("status: deprecated", "status: deprecated", "approved"),
    ],
)
def test_a_models_proposal_is_outdated_when_its_source_is_withdrawn(cli, before, after, state):
    def mark(field):
        notes = concept(NOTES, type="project").replace("type: project", f"type: project\n{field}")
        write_files(".", {"bundles/p/project.md": notes})

    start(cli, {"id": "m", "label": "M", "affected_codes": ["SALT"], "investment": 1})
    mark(before)
    script = {"proposer": [{"saved": "12 %", "citations": ["project.md"]}]}
    write_files(".", {"s.json": script | {"checker": [{"verdict": "approve", "reason": "Yes."}]}})
    assert cli("run", "P", "--scripted-replies", "s.json").code == 0
    approve(cli)
    mark(after)

    assert by_id(portfolio(cli))["m"]["state"] == state
    assert ("its source project.md is deprecated" in cli("portfolio").out) == (state == "outdated")
