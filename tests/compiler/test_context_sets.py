import shutil
from pathlib import Path
from unicodedata import normalize

import pytest

from tests.support import concept, project, write_files

SET = Path("bundles/contexts/tunnel-2027")
BUNDLE = Path("bundles/tunnelkrav")
NUMBERS = {
    name: content | {"project_id": "tunnel-2027"}
    for name, content in project().items()
    if name.endswith(".json")
}

pytestmark = pytest.mark.usefixtures("examples")


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def errors_and_checks(cli, *paths):
    report = cli("lint", *paths, "--format", "json").json
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    checks = {check["name"]: check["status"] for check in report["context_sets"][0]["checks"]}
    return errors, {name: status for name, status in checks.items() if status != "passed"}


def test_the_example_set_passes_its_five_checks_and_says_how_much_it_scanned(cli):
    assert errors_and_checks(cli) == ([], {})
    assert "2 of 2 unanswerable questions standing, 10 concepts scanned" in cli("lint", SET).out


@pytest.mark.parametrize(
    ("file", "old", "new", "rule", "check"),
    [
        ("fasit.json", "drift/renhold.md", "drift/vask.md", "fasit-drift", "answer-key"),
        ("fasit.json", "Planlagt stenging", "Stenging", "fasit-drift", "answer-key"),
        ("fasit.json", "Krav 6.3—1", "Krav 6.3—2", "fasit-drift", "answer-key"),
        ("fasit.json", '"samordnet-stenging"', '"stenging"', "fasit-drift", "answer-key"),
        ("mandate.json", '"tunnelkrav"', '"veglys-fv-soer"', "bundle-id-mismatch", "routing"),
        ("bundle.txt", "id: tunnelkrav", "id: tunnelkrav-2020", "bundle-id-mismatch", "bundle-id"),
        ("mandate.json", "samordnet-stenging", "Trinnlos-lysstyring", "invalid-mandate", "mandate"),
        ("fasit.json", '"kilowatt"', '"vaskevann"', "regel-u", "regel-u"),
        ("fasit.json", '"kilowatt"', '"kW"', "invalid-context-set", "answer-key"),
        ("fasit.json", '"kilowatt"', '"kwh"', "invalid-context-set", "answer-key"),
    ],
)
def test_each_sabotage_fails_for_its_own_reason(cli, file, old, new, rule, check):
    replace(SET / file, old, new)
    (error,), checks = errors_and_checks(cli)
    assert (error["rule"], error["path"]) == (rule, (SET / file).as_posix())
    assert new in (SET / file).read_text(encoding="utf-8").splitlines()[error["line"] - 1]
    assert [name for name, status in checks.items() if status == "failed"] == [check]
    assert cli("gate", "--no-site").code == 1
    refused = cli("run", "--context", SET, "--live-dry-run", "--allow-unanchored")
    assert (refused.code, rule in refused.err) == (1, True)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (concept("Ingen.\nHM-BORKRONER og kroner.\n"), 5),
        (concept(description=normalize("NFD", "Årsforbruket")), 3),
    ],
)
def test_regel_u_reads_every_concept_whole_however_it_is_spelt(cli, text, line):
    write_files(BUNDLE, {"unlinked.md": text})
    (error,), _ = errors_and_checks(cli)
    assert f"in 1 of 11 concepts scanned: unlinked.md:{line}." in error["message"]


def test_a_scan_of_zero_concepts_fails(cli):
    for folder in ("belysning", "drift", "ventilasjon"):
        shutil.rmtree(BUNDLE / folder)
    errors, checks = errors_and_checks(cli)
    assert checks["regel-u"] == "failed"
    assert any("scanned 0 concepts" in error["message"] for error in errors)


def test_a_bundle_kept_elsewhere_is_found_through_the_environment(cli, monkeypatch):
    shutil.move(BUNDLE, "elsewhere/tunnelkrav")
    (of_project, error), checks = errors_and_checks(cli)
    assert of_project["rule"] == "reference-missing"
    assert "in bundles, contexts. Not checked:" in error["message"]
    assert checks == dict.fromkeys(("bundle-id", "answer-key", "regel-u"), "not-run")
    assert errors_and_checks(cli, SET, "elsewhere") == ([], {})
    monkeypatch.setenv("BUNDLEGATE_BUNDLE_ROOT", "elsewhere")
    assert errors_and_checks(cli) == ([], {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pointer_saved_on_windows_loads_or_names_the_cause(cli, encoding):
    text = 'Bundle_ID: "tunnelkrav"\r\n\r\nname:tunnelkrav '
    write_files(SET, {"bundle.txt": text.encode(encoding)})
    messages = [error["message"] for error in errors_and_checks(cli)[0]]
    assert messages == (["The file is not UTF-8."] if encoding == "utf-16" else [])


def test_a_set_without_its_mandate_is_still_reported(cli):
    (SET / "mandate.json").unlink()
    assert [error["rule"] for error in errors_and_checks(cli)[0]] == ["invalid-context-set"]


def test_a_set_inside_a_bundle_is_checked_and_is_no_part_of_it(cli):
    shutil.move(SET, BUNDLE / "orders")
    assert errors_and_checks(cli, BUNDLE) == ([], {})


def test_a_set_without_numbers_passes_the_gate_but_does_not_run(cli):
    gate = cli("gate", SET, "--no-site")
    assert (gate.code, "tunnel-2027: not runnable" in gate.out) == (0, True)
    assert "--allow-unanchored" in cli("run", "tunnel-2027", "--live-dry-run").err


def with_numbers():
    write_files(SET, NUMBERS)
    stated = '"affected_codes": ["EL"], "claimed_saving_nok": 30000, "measure_type"'
    replace(SET / "mandate.json", '"measure_type"', stated)


def test_a_set_runs_on_its_own_numbers_by_every_route(cli):
    with_numbers()
    (gated,) = cli("gate", SET, "--no-site", "--format", "json").json["mandates"]
    runs = [gated["run"]] + [
        cli("run", *route, "--proposals-from-mandate", "--format", "json").json
        for route in (["tunnel-2027"], ["--context", SET])
    ]
    digest = cli("context", SET, "--format", "json").json["artefact_digest"]
    for settlement in (run["settlement"] for run in runs):
        assert (settlement["project_id"], settlement["artefact_digest"]) == ("tunnel-2027", digest)
        assert settlement["approaches"][0]["status"] == "validated"
    assert digest[:12] in cli("verify", "build/artefacts/sets/tunnel-2027.zip").out
    assert cli("context", SET).out == cli("context", BUNDLE).out


@pytest.mark.parametrize(
    ("file", "old", "new", "rule"),
    [
        ("fasit.json", "tunnel-2027", "other", "project-id-mismatch"),
        ("mandate.json", '["EL"]', '["GAS"]', "mandate-unknown-code"),
        ("cost-baseline.json", "300000", "100", "candidate-off-baseline"),
        ("cost-baseline.json", "300000", "-1", "invalid-numbers"),
    ],
)
def test_a_sets_numbers_are_checked_like_a_bundles(cli, file, old, new, rule):
    with_numbers()
    replace(SET / file, old, new)
    assert [error["rule"] for error in errors_and_checks(cli)[0]] == [rule]


def test_a_run_is_refused_for_another_project_or_a_broken_bundle(cli):
    with_numbers()
    assert "project-id-mismatch" in cli("run", "other", "--context", SET, "--live-dry-run").err
    write_files(BUNDLE, {"bad.md": "---\n"})
    assert "tunnelkrav/bad.md:1:1" in cli("run", "--context", SET, "--live-dry-run").err
    assert "refused: its bundle tunnelkrav has 1 lint error" in cli("gate", "--no-site").out
