"""A run reads and cites the reference bundles that its project names."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.exploration.material import IDEA, PLAN
from tests.models.server import APPROVE, call
from tests.references.material import PROJECT, SECRET, naming, night, proposal
from tests.support import concept, index, write_files

ENERGY = ("--dimension-config", "energy.json")
NIGHT = "rules:light/night.md"


def record(kind):
    [path] = Path("ledger/outbox").glob(f"run-*-{kind}.json")
    return json.loads(path.read_bytes())


def assert_traced_in_both():
    outcome = record("outcome")
    assert (outcome["outcome_type"], outcome["evidence"]) == ("validated", "traced")
    quotes = {each["source"]: each["quote"] for each in outcome["judgement"]["trace"]["inputs"]}
    assert quotes["project.md"] == "Dimming lowers the load by 12 kW."
    assert quotes[NIGHT] == "Lighting may be dimmed for 2000 hours a year."


def test_a_run_traces_a_figure_in_each_and_records_both_digests(cli, run):
    digest = cli("context", "bundles/rules", "--format", "json").json["artefact_digest"]
    result = run()
    assert_traced_in_both()
    assert f"with reference rules-2027@{digest[:12]}, 2 of 3 concepts" in result.out + result.err
    for kind in ("runconfig", "proposal", "outcome", "settlement"):
        assert record(kind)["reference_digests"] == {"rules": digest}


def test_a_model_that_reads_whole_is_shown_the_standard_and_nothing_hidden(cli, server):
    server.replies = [proposal(), APPROVE]
    cli("run", "--bundle-dir", "bundles/p", "--base-url", server.url, *ENERGY)
    assert_traced_in_both()
    for request in server.requests:
        assert "dimmed for 2000 hours" in request.text
        assert NIGHT in request.text
        assert SECRET not in json.dumps(request.body)


def test_a_model_with_tools_searches_lists_and_reads_the_standard(cli, server):
    long = concept("Nothing of note stands on this line.\n" * 900)
    write_files("bundles/p", {"project.md": PROJECT["project.md"] + "\n[l](l.md)", "l.md": long})
    lookups = [
        call("search", query="dimmed"),
        call("read_dir", path="rules"),
        call("read_bundle", bundle_id="rules"),
        call("read_file", path="rules:verdict.md"),
        call("read_file", path=NIGHT),
        call("read_file", path="project.md"),
    ]
    server.replies = [*lookups, proposal(), APPROVE]
    write_files(".", {"bundlegate.toml": "[profiles.local]\ncontext_window = 8000\n"})
    cli("run", "--bundle-dir", "bundles/p", "--base-url", server.url, *ENERGY)
    assert record("runconfig")["announcement"]["model"]["navigates"]
    assert_traced_in_both()
    assert "paths that start 'rules:': Rules for lighting." in server.requests[0].text
    found, listed, shown, refused = (
        r.body["messages"][-1]["content"] for r in server.requests[1:5]
    )
    assert f"{NIGHT} — reference: Night level" in found
    assert "rules:light/ (1 concept)" in listed
    assert "rules:light/ (1 concept)" in shown
    assert "no such concept" in refused
    assert not any(SECRET in request.text for request in server.requests)


@pytest.mark.parametrize("path", ["verdict.md", "paving.md", "unlinked.md", "fasit.json"])
def test_what_is_hidden_in_the_standard_cannot_be_cited(cli, path):
    write_files(".", {"proposal.json": proposal(f"rules:{path}")})
    judged = cli("validate", "proposal.json", "--bundle-dir", "bundles/p", *ENERGY, "--format=json")
    assert (judged.json["outcome_type"], judged.json["failed_check"]) == ("rejected", "evidence")


@pytest.mark.parametrize("gone", ["bundles", "build/artefacts/rules-2027.zip"])
def test_an_artefact_finds_the_standard_beside_it_or_under_the_roots(cli, run, gone):
    cli("build", "bundles/p", "--no-site")
    shutil.move(gone, "elsewhere")
    run("build/artefacts/p.zip", "--mandate", next(Path().glob("*/p/mandate.json")))
    assert_traced_in_both()


def test_an_artefact_is_refused_without_its_standard_or_with_another_edition(cli, run):
    cli("build", "--no-site")
    Path("build/artefacts/rules-2027.zip").unlink()
    write_files("bundles/rules", {"index.md": index("light/night.md")})
    assert "was built with the reference bundle 'rules-2027'" in run("build/artefacts/p.zip").err
    shutil.rmtree("bundles")
    assert "Put rules-2027.zip beside it" in run("build/artefacts/p.zip").err


def test_a_context_set_reads_the_standard_of_its_bundle_also_as_an_artefact(cli):
    own = {name: PROJECT[name] for name in ("mandate.json", "cost-baseline.json")}
    write_files("contexts/s", own | {"bundle.txt": "name: p\nbundle_id: p\n"})
    assert "2000 hours a year" in cli("context", "contexts/s").out
    cli("gate", "--no-site")
    shutil.rmtree("bundles")
    assert "2000 hours a year" in cli("context", "build/artefacts/sets/s.zip").out


def test_resume_notices_a_changed_standard(run):
    run(checker=[])
    write_files("bundles/rules", {"light/night.md": night(1000)})
    assert "another version of a reference bundle" in run("bundles/p", "--resume").err
    write_files("bundles/rules", {"light/night.md": night()})
    run("bundles/p", "--resume")
    assert_traced_in_both()


def explore(cli):
    replies = {
        "manager": [PLAN],
        "navigator": [call("read_file", path=NIGHT), "DONE"],
        "hypothesiser": [{"approaches": [IDEA | {"citations": [NIGHT]}]}],
    }
    write_files(".", {"explore.json": replies})
    bundles = ("--bundle-dir", "bundles/p", "bundles/rules")
    return cli("explore", "Where?", *bundles, "--scripted-replies", "explore.json")


def test_exploring_a_project_and_its_standard_leads_to_a_run_that_reads_both(cli):
    command = shlex.split(explore(cli).err.split("then: bundlegate ")[1])
    assert f"Sources: {NIGHT}" in Path("mandate.json").read_text()
    write_files(".", {"script.json": {"proposer": [proposal()], "checker": [APPROVE]}})
    cli(*command, "--scripted-replies", "script.json")
    assert_traced_in_both()


def test_explore_says_when_no_run_would_read_the_standard(cli):
    write_files("bundles/p", {"index.md": naming("[]")})
    assert "A run of p will not read rules-2027" in explore(cli).err


def test_a_run_with_no_numbers_does_not_pass_over_an_invalid_verdict(cli, run):
    write_files("b", {"index.md": index("v.md"), "v.md": concept(type="verdict", decision="nei")})
    assert cli("build", "b", "--no-site").code == 0
    for bundle in ("b", "build/artefacts/b.zip"):
        refused = run(bundle, "--allow-unanchored")
        assert refused.code == 1
        assert "would go on without v.md" in refused.err


def test_the_site_links_from_the_project_the_run_and_the_memo_to_the_standard(cli, run):
    def page(pattern):
        [path] = Path("build/site").glob(pattern)
        return path.read_text(encoding="utf-8")

    run()
    cli("build")
    assert 'Its runs also read: <a href="../rules-2027/index.html"' in page("p/index.html")
    assert 'Read by the runs of: <a href="../p/index.html"' in page("rules-2027/index.html")
    assert re.search(r'href="[^"]*rules-2027/[^"]*">rules</a>', page("*/runs/run-001/index.html"))
    assert "rules-2027/light/night.html?figure=2000" in page("*/runs/run-001/dim.html")
    assert "has changed since this run" not in page("*/runs/run-001/dim.html")
    write_files("bundles/rules", {"light/night.md": night(1000)})
    cli("build")
    assert "has changed since this run" in page("*/runs/run-001/dim.html")
