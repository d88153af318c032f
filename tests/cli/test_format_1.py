"""Files that the first version wrote. Every later one must open them whole: never renew them."""

import json
import shutil
from pathlib import Path

import pytest

from bundlegate.formats.artefact import open_artefact

SAMPLES = Path(__file__).with_name("format_1")
ARTEFACT = "veglys-fv-soer.zip"


@pytest.fixture(autouse=True)
def samples(cli):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)


def stored(name):
    return json.loads(Path(name).read_bytes())


def test_the_artefact_opens_with_its_digest(cli):
    recorded = stored("ledger/outbox/scripted-runconfig.json")["artefact_digest"]
    assert cli("verify", ARTEFACT, "--format", "json").json["digest"] == recorded
    assert cli("context", ARTEFACT).out.count("\n## hypothesis: ") == 2
    assert open_artefact(Path(ARTEFACT)).baseline.total == 4_386_150


def test_the_outbox_and_inbox_open(cli, examples):
    measures = {m["approach_id"]: m for m in cli("portfolio", "--format", "json").json["measures"]}
    led, dimming = measures["led-trinn-1"], measures["adaptiv-dimming"]
    assert (led["state"], dimming["state"]) == ("rejected", "waiting")
    assert [answer["reason"] for answer in led["answers"]] == [
        "Ingen beregning.",
        "Brukstiden er ikke målt.",
    ]
    assert cli("build").code == 0
    site = "".join(page.read_text("utf-8") for page in Path("build/site").rglob("*.html"))
    for words in ("Brukstiden er ikke målt.", "De 2 500 eldste armaturene", "could not be read: 1"):
        assert words in site


def test_the_same_proposal_keeps_its_id_and_its_verdict(cli):
    next(Path("ledger/inbox").glob("edda*")).unlink()  # a later rejection of the same measure
    before = stored("ledger/outbox/scripted-led-trinn-1-outcome.json")["verdict_id"]
    again = "--mandate", "mandate.json", "--scripted-replies", "replies.json", "--format", "json"
    outcome = cli("run", "--bundle-dir", ARTEFACT, *again).json["outcomes"][0]
    assert outcome["verdict_id"] == before
    assert "334125" in json.dumps(outcome["expected_saving"])  # 445500 at the verdict's 0.75


def test_an_old_approval_holds_for_the_same_sum_and_an_old_proposal_can_be_outdated(cli, examples):
    for rejected in (*Path("ledger").glob("inbox/edda*"), *Path("ledger").glob("outbox/stated-*")):
        rejected.unlink()
    bundle = examples / "veglys-fv-soer"

    def led():
        measures = cli("portfolio", bundle, "--format", "json").json["measures"]
        found = next(each for each in measures if each["approach_id"] == "led-trinn-1")
        return found["run_id"], found["state"], found["expected"], found["changes"]

    assert led()[:2] == ("gate-veglys-fv-soer", "waiting")  # the mandate has gained an investment
    (bundle / "mandate.json").unlink()
    assert led()[1:3] == ("outdated", None)
    assert "the mandate does not have the approach led-trinn-1" in led()[3][0]
    mandate = json.loads(Path("mandate.json").read_bytes())
    del mandate["approaches"][0]["affected_codes"]  # so that the gate cannot settle it anew
    (bundle / "mandate.json").write_text(json.dumps(mandate), "utf-8")
    assert led() == ("scripted", "approved", 334_125, [])
    concept = bundle / "tiltak-led.md"
    written = concept.read_text("utf-8")
    concept.write_text(written.replace("| 44 W |", "| 40 W |"), "utf-8")
    assert led()[1:] == ("outdated", None, ["a figure in tiltak-led.md was 44 and is now 40"])

    concept.write_text(written, "utf-8")
    replies = Path("replies.json")
    replies.write_text(replies.read_text("utf-8").replace("watts", "power"), "utf-8")
    cli("run", "VEGLYS-FV-SOER", "--mandate", "mandate.json", "--scripted-replies", replies)
    assert led() == ("run-001", "approved", 334_125, [])


@pytest.mark.parametrize("records", ["outbox/*-outcome.json", "inbox/*.json"])
def test_a_newer_record_asks_for_an_upgrade(cli, records):
    path = min(Path("ledger").glob(records))
    path.write_text(json.dumps({"new_field": 1} | stored(path) | {"format": 99}))
    refusal = cli("pending")
    assert refusal.code == 1
    assert "upgrade bundlegate" in refusal.err
    assert "unknown key" not in refusal.err
