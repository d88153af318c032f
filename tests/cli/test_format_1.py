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
    unanswered = stored("ledger/outbox/stated-adaptiv-dimming-outcome.json")["verdict_id"]
    pending = cli("pending")
    assert (
        pending.out.splitlines()[0]
        == f"stated {unanswered} validated [adaptiv-dimming] ceiling-only"
    )
    assert pending.out.count("\n") == 1
    assert cli("build").code == 0
    site = "".join(page.read_text("utf-8") for page in Path("build/site").rglob("*.html"))
    for words in ("Brukstiden er ikke målt.", "De 2 500 eldste armaturene", "could not be read: 1"):
        assert words in site


def test_the_same_proposal_keeps_its_id_and_its_verdict(cli):
    before = stored("ledger/outbox/scripted-led-trinn-1-outcome.json")["verdict_id"]
    again = "--mandate", "mandate.json", "--scripted-replies", "replies.json", "--format", "json"
    outcome = cli("run", "--bundle-dir", ARTEFACT, *again).json["outcomes"][0]
    assert outcome["verdict_id"] == before
    assert "334125" in json.dumps(outcome["expected_saving"])  # 445500 at the verdict's 0.75


@pytest.mark.parametrize("records", ["outbox/*-outcome.json", "inbox/*.json"])
def test_a_newer_record_asks_for_an_upgrade(cli, records):
    path = min(Path("ledger").glob(records))
    path.write_text(json.dumps({"new_field": 1} | stored(path) | {"format": 99}))
    refusal = cli("pending")
    assert refusal.code == 1
    assert "upgrade bundlegate" in refusal.err
    assert "unknown key" not in refusal.err
