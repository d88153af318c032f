"""`baseline --replace`: next year's prices in a bundle that people have worked on."""

import json
from pathlib import Path

import pytest

from bundlegate.api import SheetOptions, Workspace
from tests.factory.files import snapshot
from tests.support import project, write_files

LAST_YEAR = "Code;Qty;Rate\nEL;1000;2\nLAMP;10;50\nOLD;1;9\n"
THIS_YEAR = "Code;Qty;Rate\nEL;1100;3\nLAMP;10;100\n"
BASELINE, CANDIDATE = Path("b/cost-baseline.json"), Path("b/validator-input.json")


def read(file):
    return json.loads(file.read_bytes())


@pytest.fixture
def replace(cli):
    """Starts from last year's baseline in the bundle `b`, with changes made by hand."""

    def run(sheet, *options):
        write_files(".", {"p.csv": sheet})
        return cli("baseline", "p.csv", "--project-id", "P", "--out", "b", *options)

    bands = {"EL": [1.5, 2.5], "LAMP": [40, 70], "OLD": [8, 10]}
    write_files("b", project({"EL": (1000, 2)}, bands))
    BASELINE.unlink()
    assert run(LAST_YEAR).code == 0
    baseline = read(BASELINE) | {"currency": "USD"}
    baseline["items"]["EL"] |= {"unit": "kWh", "description": "Power", "dimension": "energy"}
    baseline["items"]["RENT"] = {"quantity": 12, "unit_cost": 10, "source": "the lease"}
    BASELINE.write_text(json.dumps(baseline))
    return run


def test_what_was_set_by_hand_stays_and_what_goes_is_listed(replace):
    assert "up to date" in replace(LAST_YEAR).out
    assert "OLD would be removed" in replace(THIS_YEAR).err
    out = replace(THIS_YEAR, "--replace").out
    assert "Kept:     RENT" in out
    assert "Removed:  OLD" in out
    assert "3 cost lines, 4 420 USD" in out
    line = read(BASELINE)["items"]["EL"]
    assert (line["unit_cost"], line["unit"], line["description"], line["dimension"]) == (
        3,
        "kWh",
        "Power",
        "energy",
    )


def test_a_sign_that_several_currencies_share_changes_none(replace):
    BASELINE.write_text(BASELINE.read_text().replace("USD", "CAD"))
    assert replace(THIS_YEAR.replace(";3", ";$3"), "--replace").code == 0
    assert read(BASELINE)["currency"] == "CAD"


def test_a_unit_that_the_sheet_changes_is_reported(replace):
    result = replace("Code;Qty;Rate;Unit\nEL;1;2000;MWh", "--replace", "--format", "json")
    assert result.json["overwritten"] == ["EL: the unit 'kWh' becomes 'MWh'"]


def test_the_bundle_still_runs(cli, replace):
    assert replace(THIS_YEAR, "--replace").code == 0
    candidate = read(CANDIDATE)
    assert candidate["affected_items"] == [{"code": "EL", "quantity": 1100, "unit_cost": 3}]
    assert candidate["assumptions"] == {"EL": [2.25, 3.75], "LAMP": [80, 140]}
    approach = {"id": "a", "label": "A", "affected_codes": ["EL"], "claimed_saving_nok": 100}
    write_files("b", {"mandate.json": {"objective": "Save", "approaches": [approach]}})
    assert "VALIDATED" in cli("run", "P", "--bundle-dir", "b", "--proposals-from-mandate").out


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (THIS_YEAR.replace("EL;", "POWER;"), "EL, by validator-input.json"),
        (THIS_YEAR.replace(";3", ";0"), "which the sheet has at zero"),
        ("Prices in EUR\n" + THIS_YEAR, "added by hand are in USD"),
    ],
)
def test_a_sheet_that_would_break_the_bundle_changes_nothing(replace, sheet, message):
    before = snapshot("b")
    assert message in replace(sheet, "--replace").err
    assert snapshot("b") == before


def test_a_code_from_a_row_number_passes_nothing_on_to_another_item(cli):
    sheet = "Text;Qty;Rate\n{}Lamps;2;5\n"
    write_files(".", {"old.csv": sheet.format(""), "new.csv": sheet.format("Poles;1;90\n")})
    command = ("--project-id", "P", "--out", "b/cost-baseline.json", "--replace")
    assert cli("baseline", "old.csv", *command).code == 0
    BASELINE.write_text(BASELINE.read_text().replace('"quantity"', '"unit": "stk", "quantity"'))
    assert "Removed:  R2" in cli("baseline", "new.csv", *command).out
    assert "unit" not in read(BASELINE)["items"]["R2"]


def test_a_program_can_derive_a_baseline_from_any_directory(tmp_path):
    workspace = Workspace.open(write_files(tmp_path, {"p.csv": THIS_YEAR}))
    written = workspace.baseline("p.csv", "P", options=SheetOptions(currency="EUR"))
    assert written.baseline.total == 4300
    assert read(tmp_path / "cost-baseline.json")["currency"] == "EUR"
