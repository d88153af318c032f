"""Files that 0.3.0 wrote. Every later version must open them whole: never renew them."""

import json
import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("format_2")


@pytest.fixture(autouse=True)
def samples(cli):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)


def test_the_artefact_of_a_project_with_a_standard_opens_and_reads_both(cli):
    assert cli("verify", "tunnel-hauglia.zip", "--format", "json").json["format"] == 2
    context = cli("context", "tunnel-hauglia.zip").out
    assert "tunnelkrav:" in context


def test_the_run_its_verdicts_and_its_result_open(cli, examples):
    measures = cli("portfolio", "--format", "json").json["measures"]
    [led] = [measure for measure in measures if measure["approach_id"] == "led-retrofit"]
    assert (led["state"], led["claimed"], led["expected"]) == ("measured", 30_000, 21_000)
    reasons = {answer["reason"] for answer in led["answers"]}
    assert reasons == {"The hours are logged.", "The log covers weekdays only."}


def test_the_same_proposal_keeps_its_id(cli):
    before = json.loads(Path("ledger/outbox/stated-led-retrofit-outcome.json").read_bytes())
    again = "--mandate", "mandate.json", "--proposals-from-mandate", "--format", "json"
    outcome = cli("run", "--bundle-dir", "bygg-energi-mikro.zip", *again).json["outcomes"][0]
    assert outcome["verdict_id"] == before["verdict_id"]
    assert outcome["judgement"]["trace"]["result"] == before["judgement"]["trace"]["result"]
