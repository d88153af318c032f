"""A standing holds when a team renames, copies or moves things, or edits its mandate."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import concept, index, write_files
from tests.verdicts.conftest import approach, mandate, stored, write_project
from tests.verdicts.views import answer, assert_everywhere, current_id, model_run, write_lights

LED = approach("led", "EL", measure_type="led")
STATED = "--proposals-from-mandate"


def measures(cli):
    listed = cli("portfolio", "--format", "json").json["measures"]
    return {f"{each['project_id']} {each['measure_id']}": each for each in listed}


def states(cli):
    return {name: each["state"] for name, each in measures(cli).items()}


def reject(cli, name="A led"):
    answer(cli, measures(cli)[name]["verdict_id"], "kari", "reject", reason="The masts are rotten.")


def edit(path, old, new):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


def own_proposal(cli, measure_type):
    """Have a model make the system's own proposal for the street lights."""
    proposal = {
        "measure": "Something new",
        "measure_type": measure_type,
        "citations": ["lamps.md"],
        "affected_items": [{"code": "EL"}],
        "calculation": "2500 * 44 W * 4050 hours * 1 NOK/kWh",
    }
    script = {"proposer": [proposal], "checker": [{"verdict": "approve", "reason": "It holds."}]}
    write_files(".", {"script.json": script, "own.json": mandate(own=True)})
    assert cli("run", "A", "--mandate", "own.json", "--scripted-replies", "script.json").code == 0


@pytest.mark.parametrize("also", [{}, {"label": "Lamps, stage 1"}, {"claimed_saving_nok": 31_000}])
def test_a_rejection_follows_an_approach_to_its_new_id(cli, also):
    write_project("a", LED)
    reject(cli)
    write_project("a", LED | {"id": "led-1"} | also)
    renamed = measures(cli)["A led-1"]
    assert renamed["state"] == "rejected"
    assert "The masts are rotten." in json.dumps(renamed)

    answer(cli, renamed["verdict_id"], "ola", "approve")
    assert states(cli)["A led-1"] == "disputed"
    answer(cli, renamed["verdict_id"], "Kari", "approve")
    assert states(cli)["A led-1"] == "approved"


def test_a_rejection_under_an_earlier_id_can_be_overruled(cli):
    write_project("a", LED)
    reject(cli)
    write_project("a", LED | {"id": "led-1"})
    answer(cli, measures(cli)["A led-1"]["verdict_id"], "ola", "approve", "--overrule")
    assert states(cli)["A led-1"] == "approved"


@pytest.mark.parametrize(
    "approaches",
    [
        [LED, LED | {"id": "other"}],
        [approach("other", "EL", claim=20_000, measure_type="led")],
        [LED | {"id": "other", "measure_type": "dimming"}],
        [LED | {"id": "other", "affected_codes": ["HEAT"]}],
    ],
    ids=["side by side", "another label and sum", "another type", "another line"],
)
def test_a_rejection_does_not_spread_to_another_measure(cli, approaches):
    write_project("a", LED)
    reject(cli)
    write_project("a", *approaches)
    assert states(cli)["A other"] == "waiting"


def test_a_rejection_follows_a_bundle_to_its_new_project_id(cli):
    write_project("a", LED)
    reject(cli)
    write_project("a", LED | {"claimed_saving_nok": 31_000})
    for name in ("cost-baseline.json", "validator-input.json"):
        edit(f"bundles/a/{name}", '"A"', '"NORTH"')
    assert states(cli)["NORTH led"] == "rejected"


@pytest.mark.parametrize(("rejected", "other"), [("A led", "SET led"), ("SET led", "A led")])
def test_a_context_set_with_its_own_project_keeps_its_own_rejections(cli, rejected, other):
    write_project("a", LED)
    numbers = ("cost-baseline.json", "validator-input.json")
    files = {name: stored(f"bundles/a/{name}") | {"project_id": "SET"} for name in numbers}
    pointer = {"bundle.txt": "name: a\nbundle_id: a\n", "mandate.json": mandate(LED)}
    write_files("contexts/s", files | pointer)
    reject(cli, rejected)
    assert states(cli) == {rejected: "rejected", other: "waiting"}


def test_the_system_cannot_propose_a_rejected_approach_as_its_own(cli):
    write_lights(claim=400_000)
    reject(cli)
    own_proposal(cli, "LED")
    assert states(cli) == {"A led": "rejected", "A own-proposal:led:EL": "rejected"}


def test_rejecting_the_systems_own_proposal_holds_for_its_type_and_spares_the_approach(cli):
    write_lights(claim=400_000)
    own_proposal(cli, "new-lamps")
    reject(cli, "A own-proposal:new-lamps:EL")
    own_proposal(cli, "New lamps")
    assert states(cli) == {"A led": "waiting", "A own-proposal:new-lamps:EL": "rejected"}


def test_an_approach_that_left_the_mandate_stops_counting(cli):
    write_lights()
    answer(cli, model_run(cli), "kari", "approve")
    Path("bundles/a/mandate.json").unlink()
    assert_everywhere(cli, "outdated", says=["the mandate no longer has the approach led"])


def test_a_claim_that_is_edited_after_a_models_run_waits_again(cli):
    write_lights(claim=445_500)
    answer(cli, model_run(cli), "kari", "approve")
    write_lights(claim=200_000)
    assert_everywhere(cli, "waiting", 200_000, "unreviewed")


def test_a_mandate_that_was_given_for_one_run_is_not_held_against_the_bundles(cli):
    write_project("a", LED)
    write_files(".", {"m.json": mandate(approach("pump", "HEAT"))})
    assert cli("run", "A", "--mandate", "m.json", STATED).code == 0
    assert states(cli) == {"A led": "waiting", "A pump": "waiting"}


def test_two_bundles_with_one_project_id_are_named(cli):
    write_project("a", LED)
    shutil.copytree("bundles/a", "bundles/copy")
    assert "the bundles a, copy have the same project id" in cli("gate", "--no-site").out


@pytest.fixture
def outside(cli):
    """Project A has been run from the folder `north`, while the roots hold only project B."""
    write_project("a", LED)
    write_project("b")
    Path("bundles/a").rename("north")
    assert cli("run", "--bundle-dir", "north", STATED).code == 0


def test_a_bundle_outside_the_roots_is_found_where_it_was_run(cli, outside):
    assert "waiting: 30 000 NOK" in cli("pending").out
    assert "approved: 30 000 NOK" in answer(cli, current_id(cli), "kari", "approve").out
    edit("north/cost-baseline.json", "300000", "310000")
    assert "the quantity of EL was 300 000 and is now 310 000" in cli("portfolio").out
    shutil.rmtree("north")
    assert "its bundle north is gone" in cli("portfolio").out


def test_an_artefact_is_found_where_it_was_run(cli):
    write_project("a", LED)
    assert cli("build", "--no-site").code == 0
    Path("bundles/a/mandate.json").rename("m.json")
    shutil.rmtree("bundles/a")
    artefact = str(next(Path("build").rglob("a.zip")))
    assert cli("run", "--bundle-dir", artefact, "--mandate", "m.json", STATED).code == 0
    assert states(cli) == {"A led": "waiting"}


def test_a_run_that_does_not_say_where_its_bundle_was_is_still_listed(cli, outside):
    config = Path("ledger/outbox/run-001-runconfig.json")
    record = stored(config)
    del record["announcement"]["source"]
    config.write_text(json.dumps(record))
    assert "[led]" in cli("pending").out
    assert "is gone, or lies outside the configured roots" in cli("portfolio").out
    assert "waiting: 30 000 NOK" in cli("pending", "north").out


def test_a_run_with_a_derived_baseline_is_outdated_by_its_price_table(cli):
    table = "| Code | Quantity | Unit price |\n|---|---|---|\n| EL | 300000 | 2 |\n"
    files = {"index.md": index("prices.md"), "prices.md": concept(table)}
    write_files("bundles/a", files | {"mandate.json": mandate(LED)})
    assert cli("run", "--bundle-dir", "bundles/a", "--derive-cost-baseline", STATED).code == 0
    assert states(cli) == {"a led": "waiting"}
    edit("bundles/a/prices.md", "| 2 |", "| 3 |")
    assert states(cli) == {"a led": "outdated"}
    assert "the unit cost of EL was 2 and is now 3" in cli("portfolio").out
