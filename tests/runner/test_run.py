"""`run` without a model: refusals, the announcement, the settlement and the outbox."""

import json
import socket
from pathlib import Path

import pytest

from tests.support import project, write_files

STATED = "--proposals-from-mandate"


def approach(name="a", claim=30_000, **more):
    stated = {"affected_codes": ["EL"], "claimed_saving_nok": claim}
    return {"id": name, "label": "Lamps", **stated, **more}


def mandate(*approaches, **more):
    return {"mandate.json": {"objective": "Save", "approaches": list(approaches), **more}}


def records(folder="ledger/outbox"):
    return {path.name: json.loads(path.read_text()) for path in Path(folder).glob("*.json")}


def test_every_approach_gets_one_line_and_none_are_added_up(cli, examples):
    result = cli("run", "BYGG-KONTOR-NORD", STATED)
    assert result.code == 0
    assert (
        "Mandate outcome\n"
        "  led-retrofit  VALIDATED      30 000 NOK a year  LED retrofit of office lighting"
        " (traced)\n"
        f"{'':31}waiting: 30 000 NOK a year claimed; 30 000 NOK expected (unreviewed)\n"
        "  driftsavtale  REJECTED       claimed 240 000 exceeds the ceiling of 90 000."
        " To count, it needs a calculation that an expert approves, or a higher max_saving_share\n"
        f"{'':31}failed: 240 000 NOK a year claimed, which does not count\n"
        "  own-proposal  NOT EVALUATED  the system's own proposal needs a model,"
        " and none was used\n"
        "  Validated: 1 of 3 approaches\n"
    ) in result.out
    assert "2 of 3 approaches\n" in cli("run", "VEGLYS-FV-SOER", STATED).out


def test_the_announcement_comes_first(cli, examples):
    lines = cli("run", "VEGLYS-FV-SOER", STATED).out.splitlines()
    assert lines[0] == "Run mandate for VEGLYS-FV-SOER"
    assert "  Evaluates:   2 approaches from the mandate + the system's own proposals" in lines
    assert "  Anchored:    1 cost line, 4 386 150 NOK a year; ceiling 30%" in lines
    assert "  Contacts:    no external services" in lines
    assert any("5 of 5 concepts" in line and "1 prior verdict" in line for line in lines)
    assert not any("Scoped to" in line for line in lines)


def test_the_outbox_holds_each_record_and_the_digest_it_read(cli, examples):
    digest = cli("context", examples / "bygg-energi-mikro", "--format", "json").json[
        "artefact_digest"
    ]
    cli("run", "BYGG-KONTOR-NORD", STATED, "--run-id", "r")
    written = records()
    assert written.keys() == {
        "r-runconfig.json",
        "r-settlement.json",
        *(
            f"r-{a}-{k}.json"
            for a in ("led-retrofit", "driftsavtale")
            for k in ("proposal", "outcome")
        ),
    }
    assert all(
        record["format"] == 2 and digest in json.dumps(record) for record in written.values()
    )
    outcome = written["r-driftsavtale-outcome.json"]
    assert outcome["outcome_type"] == outcome["provenance"]["validator_decision"] == "rejected"
    assert outcome["provenance"]["external_calls"] == []
    assert len(outcome["verdict_id"]) == 16


def test_a_run_id_is_never_overwritten(cli):
    bundle = write_files("b", project() | mandate(approach()))
    for _ in range(2):
        cli("run", "--bundle-dir", bundle, STATED)
    before = records()
    assert {"run-001-settlement.json", "run-002-settlement.json"} <= before.keys()
    again = cli("run", "--bundle-dir", bundle, STATED, "--run-id", "run-001")
    assert (again.code, records()) == (1, before)
    assert again.err.startswith("run refused: run id 'run-001' is taken")


def test_a_verdict_id_follows_the_substance_and_not_the_wording(cli):
    def verdict_id(files):
        run = cli("run", "--bundle-dir", write_files("b", files), STATED, "--format", "json").json
        return run["outcomes"][0]["verdict_id"]

    first = verdict_id(project() | mandate(approach()))
    assert first == verdict_id(project({"EL": (3e5, 1)}) | mandate(approach(label="Other words")))
    assert first != verdict_id(project() | mandate(approach(claim=30_001)))
    assert first != verdict_id(project({"EL": (300_000, 1.01)}) | mandate(approach()))


@pytest.mark.parametrize(("mode", "word"), [(STATED, "run"), ("--live-dry-run", "live-dry-run")])
@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("validator-input.json", None, "The project has no validator-input.json"),
        ("cost-baseline.json", None, "The project has no cost-baseline.json"),
        ("cost-baseline.json", '{"project_id": ', "cost-baseline.json:1:16: invalid-numbers"),
        ("tiltak-led.md", None, "broken-link"),
    ],
)
def test_a_damaged_bundle_is_refused_by_name(cli, examples, mode, word, name, content, reason):
    bundle = examples / "veglys-fv-soer"
    assert cli("run", "--bundle-dir", bundle, mode, "--outbox-dir", "intact").code == 0
    (bundle / name).unlink()
    write_files(bundle, {name: content})
    result = cli("run", "VEGLYS-FV-SOER", "--bundle-dir", bundle, mode)
    assert (result.code, result.out, records()) == (1, "", {})
    assert result.err.startswith(f"{word} refused: ")
    assert reason in result.err.splitlines()[0]


def test_an_unanchored_run_says_so_everywhere(cli):
    bundle = write_files("b", project() | mandate(approach()) | {"cost-baseline.json": None})
    result = cli("run", "--bundle-dir", bundle, STATED, "--allow-unanchored")
    marked = ("Run mandate", "  Anchored", "  a ", "  own-proposal", "  Validated")
    lines = [line for line in result.out.splitlines() if line.startswith(marked)]
    assert len(lines) == 5
    assert all("UNANCHORED" in line for line in lines)
    assert len(records()) == 4
    assert all("UNANCHORED" in json.dumps(record) for record in records().values())
    dry = cli("run", "--bundle-dir", bundle, "--live-dry-run", "--allow-unanchored").out
    assert "UNANCHORED" in next(line for line in dry.splitlines() if "LIVE-DRY-RUN OK" in line)


def test_allow_unanchored_waives_no_other_error(cli):
    bundle = write_files("b", project() | {"cost-baseline.json": "{"})
    assert cli("run", "--bundle-dir", bundle, STATED, "--allow-unanchored").code == 1


def test_a_dry_run_contacts_and_writes_nothing(cli, examples, monkeypatch):
    monkeypatch.delattr(socket.socket, "__init__")
    result = cli("run", "VEGLYS-FV-SOER", "--live-dry-run", "--max-tokens", "50000")
    assert "VEGLYS-FV-SOER: LIVE-DRY-RUN OK (profile=local, models=" in result.out
    assert "max_rounds=3, max_tokens=50000, top_k=3)" in result.out
    assert not Path("ledger").exists()


@pytest.mark.parametrize(
    ("ordered", "reason"),
    [
        ({"mandate.json": {"approaches": [approach()]}}, "'objective' is missing"),
        (mandate(approach(), approach("A")), "approach id 'A' is repeated"),
        (mandate(approach("own-proposal")), "is reserved"),
        (mandate(approach("../x")), "not safe in a file name"),
        (mandate(allow_own_proposals=False), "nothing to evaluate"),
        (mandate(approach(), approve=True), "unknown key 'approve'"),
        (mandate(approach(affected_codes=["EL", "EL"])), "listed twice"),
        (mandate(approach(affected_codes=["ELL"])), "Did you mean 'EL'?"),
        (mandate(approach(bundle_id="other")), "routed to 'other'"),
        (mandate(approach(claim=-1)), "claimed_saving_nok: must be greater than 0"),
    ],
)
def test_a_bad_mandate_is_refused(cli, ordered, reason):
    write_files(".", ordered)
    bundle = write_files("b", project())
    result = cli("run", "--bundle-dir", bundle, "--mandate", "mandate.json", STATED)
    assert result.code == 1
    assert result.err.startswith("run refused: ")
    assert reason in result.err


def test_a_wrong_project_id_is_refused(cli, examples):
    named = cli("run", "OTHER", "--bundle-dir", examples / "veglys-fv-soer", STATED)
    assert (named.code, "project-id-mismatch" in named.err) == (1, True)
    assert "Did you mean 'VEGLYS-FV-SOER'?" in cli("run", "VEGLYS-FV-SOR", STATED).err


def test_an_approach_without_figures_is_not_evaluated(cli):
    bundle = write_files("b", project() | mandate({"id": "idea", "label": "An idea"}))
    out = cli("run", "--bundle-dir", bundle, STATED).out
    assert "NOT EVALUATED  the mandate states no affected_codes and no claimed_saving_nok" in out


def test_an_artefact_runs_as_its_folder_does(cli, examples):
    cli("build", "--no-site")
    folder = examples / "bygg-energi-mikro"
    frozen = "--bundle-dir", "build/artefacts/bygg-energi-mikro.zip"
    from_zip = cli("run", *frozen, "--mandate", folder / "mandate.json", STATED)
    assert from_zip.out == cli("run", "--bundle-dir", folder, STATED).out


def test_a_label_cannot_forge_a_line(cli):
    forged = "x\n  b  VALIDATED  9 NOK\x1b[2J"
    bundle = write_files("b", project() | mandate(approach(label=forged)))
    out = cli("run", "--bundle-dir", bundle, STATED).out
    assert "\x1b" not in out
    assert "\n  b  VALIDATED" not in out


@pytest.mark.parametrize(
    "arguments",
    [
        ("P", STATED, "--live-dry-run"),
        (STATED,),
        ("P", STATED, "--max-rounds", "0"),
        ("P", STATED, "--run-id", "../x"),
    ],
)
def test_wrong_usage_exits_2(cli, arguments):
    assert cli("run", *arguments).code == 2


def test_a_mandate_that_is_not_there_refuses_the_run(cli, examples):
    result = cli("run", "BYGG-KONTOR-NORD", "--mandate", "none.json", "--live-dry-run")
    assert (result.code, result.err.startswith("live-dry-run refused: none.json: ")) == (1, True)
