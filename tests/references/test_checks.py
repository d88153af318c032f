"""Lint, the gate and the diff follow a project's `references`."""

import shutil
from pathlib import Path

import pytest

from bundlegate.api import Workspace
from bundlegate.app.scope import scope_of
from tests.references.material import PROJECT, naming, night
from tests.support import concept, index, write_files


def findings(cli, bundle="bundles/p"):
    found = cli("lint", bundle, "--format", "json").json["findings"]
    own = (each for each in found if each["path"].startswith(bundle))
    return [(each["rule"], each["severity"], each["line"]) for each in own]


def changes(cli, *sides):
    diff = cli("diff", *sides, "--format", "json").json
    return [(c["subject"], c["message"]) for c in diff["changes"] if c["kind"] != "context-size"]


@pytest.fixture
def committed(git):
    git("add", "--all")
    git("commit", "--message", "start")


@pytest.mark.parametrize("names", ["[rules]", "rules", "\n  - rules\n  - 'rules'", "[]", ""])
def test_a_list_or_one_name_is_accepted(cli, names):
    write_files("bundles/p", {"index.md": naming(names)})
    assert findings(cli) == []


@pytest.mark.parametrize(
    ("names", "rule"),
    [
        ("[Rules]", "reference-missing"),
        ("[rules-2027]", "reference-missing"),
        ("[../rules]", "invalid-reference"),
        ("[{name: rules}]", "invalid-reference"),
        ("[p]", "invalid-reference"),
        ("[other]", "invalid-reference"),
    ],
)
def test_a_name_that_leads_to_no_reference_bundle_is_an_error(cli, run, names, rule):
    write_files("bundles/other", PROJECT | {"index.md": naming("[p]")})
    write_files("bundles/p", {"index.md": naming(names)})
    assert findings(cli) == [(rule, "error", 2)]
    assert rule in run().err


def test_a_standard_with_errors_stops_the_project(cli):
    write_files("bundles/rules", {"bad.md": "---\ntype: [\n---\n"})
    assert findings(cli) == [("invalid-reference", "error", 2)]


def test_no_setting_lets_a_run_or_the_gate_go_on_without_the_standard(cli, run):
    shutil.rmtree("bundles/rules")
    write_files(".", {"bundlegate.toml": '[lint.rules]\nreference-missing = "off"\n'})
    assert findings(cli) == []
    assert "the reference bundle 'rules' was not found" in run().err
    assert cli("gate", "--no-site").code == 1


def test_a_standard_may_be_kept_outside_the_repository(cli, monkeypatch, tmp_path_factory):
    outside = tmp_path_factory.mktemp("standards")
    shutil.move("bundles/rules", outside)
    monkeypatch.setenv("BUNDLEGATE_BUNDLE_ROOT", str(outside))
    assert "2000 hours a year" in cli("context", "bundles/p").out


def test_an_ordinary_bundle_may_list_addresses_as_references(cli):
    names = "[https://example.org/a, {title: A}]"
    write_files("b", {"index.md": naming(names), "project.md": concept()})
    assert findings(cli, "b") == []


def test_an_artefact_that_names_no_standard_keeps_format_1(cli):
    cli("build", "--no-site")
    zips = (f"build/artefacts/{name}.zip" for name in ("rules-2027", "p"))
    assert [cli("verify", each, "--format", "json").json["format"] for each in zips] == [1, 2]


def test_a_change_to_the_standard_touches_its_projects_and_their_sets():
    write_files("bundles/other", PROJECT | {"index.md": index("project.md")})
    set_files = {"bundle.txt": "name: p\nbundle_id: p\n", "mandate.json": PROJECT["mandate.json"]}
    write_files("contexts/s", set_files)
    scope = scope_of(Workspace.open(), [], ["bundles/rules/light/night.md"])
    assert [folder.name for folder in scope.found.folders] == ["p", "rules", "s"]


@pytest.mark.usefixtures("committed")
@pytest.mark.parametrize("old", ["HEAD", "HEAD:bundles/p", "build/artefacts/p.zip"])
def test_the_diff_tells_of_a_changed_standard_under_the_project(cli, old):
    cli("build", "--no-site")
    assert changes(cli, old, "bundles/p") == []
    write_files("bundles/rules", {"light/night.md": night(1000)})
    told = ("p", "its reference bundle rules changed: light/night.md was edited")
    assert changes(cli, old, "bundles/p") == [told]
    assert told in changes(cli, old)


@pytest.mark.usefixtures("committed")
def test_dropping_a_standard_is_reviewed_first(cli):
    write_files("bundles/p", {"index.md": naming("[]")})
    cli("gate", "bundles/p", "--base", "HEAD", "--no-site")
    comment = Path("build/comment.md").read_text()
    assert "Review first" in comment
    assert "runs no longer read the reference bundle rules" in comment
    assert "is gone" not in comment
