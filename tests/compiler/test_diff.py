import json
import shutil
from pathlib import Path

import pytest

from bundlegate.api import Workspace
from bundlegate.formats.reports import GateReport
from bundlegate.report.comment.gate import OnGitHub, gate_comment
from tests.compiler.changing import MANDATE, OLD, VERIFIED, changes
from tests.support import concept, index, project, write_files


def numbers(*arguments, **keys):
    return {k: v for k, v in project(*arguments, **keys).items() if k.endswith(".json")}


def diff_of(cli, edits, old=OLD):
    write_files("old/p", old)
    write_files("new/p", old | edits)
    return cli("diff", "old/p", "new/p", "--format", "json").json


def approach(**fields):
    return {"mandate.json": MANDATE | {"approaches": [MANDATE["approaches"][0] | fields]}}


def test_line_endings_and_files_that_are_not_frozen_change_nothing(cli):
    edits = {"notes.txt": "new", "v.md": OLD["v.md"].replace("\n", "\r\n")}
    assert diff_of(cli, edits)["changes"] == []


WITH_EXTRAS = OLD | {"b.md": concept("![](x.png)", owner="A"), "x.png": b"\0a", "log.md": "# Log"}


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"b.md": concept("![](x.png)", owner="B")}, "b.md was edited in its frontmatter: owner"),
        ({"x.png": b"\0b"}, "x.png was edited"),
        ({"x.png": None}, "x.png left the artefact"),
        ({"log.md": "# Changes"}, "log.md was edited"),
        ({"README.md": "New"}, "README.md entered the artefact"),
        (
            {"cost-baseline.json": json.dumps(OLD["cost-baseline.json"])},
            "cost-baseline.json was edited, with no change to a figure",
        ),
    ],
)
def test_any_change_to_a_frozen_file_is_listed(cli, git, edits, message):
    assert [c["message"] for c in diff_of(cli, edits, WITH_EXTRAS)["changes"]] == [message]
    cli("build", "old/p", "--no-site")
    git("add", "old")
    git("commit", "--message", "old")
    for old in ("build/artefacts/p.zip", "HEAD:old/p"):
        diff = cli("diff", old, "new/p", "--format", "json").json
        assert [change["message"] for change in diff["changes"]] == [message]


@pytest.mark.parametrize("label", ["LED", "Another"])
def test_a_new_id_hides_neither_cost_codes_nor_a_claim(cli, label):
    edits = approach(id="led2", label=label, affected_codes=["EL", "W"], claimed_saving_nok=85_000)
    first = diff_of(cli, edits)["changes"][0]
    assert first["needs_review"]
    assert "EL, W" in first["message"]
    assert "85 000" in first["message"]


def test_a_lowered_claim_needs_no_review(cli):
    diff = diff_of(cli, approach(claimed_saving_nok=70_000))
    assert (changes(diff), changes(diff, needs_review=True)) == ([("mandate", "led")], [])


def test_a_concept_falls_out_when_a_link_elsewhere_is_removed(cli):
    diff = diff_of(cli, {"a.md": concept("No link.")})
    assert changes(diff) == [
        ("context-left", "b.md"),
        ("context-edited", "a.md"),
        ("context-size", ""),
    ]
    assert "no link leads to it any more" in diff["changes"][0]["message"]
    assert [finding["rule"] for finding in diff["new_findings"]] == ["unreachable"]
    assert (
        int(diff["changes"][2]["before"])
        == cli("context", "old/p", "--format", "json").json["tokens"]
    )
    back = cli("diff", "new/p", "old/p", "--format", "json").json
    assert (changes(back)[0], len(back["fixed_findings"])) == (("context-entered", "b.md"), 1)


@pytest.mark.parametrize("files", [["cost-baseline.json"], list(numbers())])
def test_an_approach_flips_when_a_price_changes(cli, files):
    cheaper = numbers({"EL": (300_000, 0.8)})
    diff = diff_of(cli, {name: cheaper[name] for name in files})
    (flip,) = (change for change in diff["changes"] if change["kind"] == "outcome")
    assert flip["message"].startswith(
        "led flips from VALIDATED to REJECTED: claimed 80 000 exceeds the ceiling of 72 000"
    )
    assert changes(diff, needs_review=True) == []


@pytest.mark.parametrize(
    ("edits", "change"),
    [
        (
            numbers(max_saving_share=0.5, bands={"EL": [0.7, 1.4]}),
            ("saving-share", "max_saving_share"),
        ),
        (numbers({"EL": (400_000, 1)}, {"EL": [0.7, 1.4]}), ("cost-line", "EL")),
        (numbers(bands={"EL": [0.7, 2]}), ("band", "EL")),
        (numbers(), ("band", "EL")),
        (numbers({"EL": (375_000, 0.8)}, {"EL": [0.7, 1.4]}), ("cost-line", "EL")),
        ({"validator-input.json": None}, ("candidate", "validator-input.json")),
        ({"cost-baseline.json": None}, ("cost-total", "cost-baseline.json")),
        (approach(affected_codes=["EL", "WATER"]), ("mandate", "led")),
        (approach(affected_codes=[]), ("mandate", "led")),
        (approach(claimed_saving_nok=80_001), ("mandate", "led")),
        (approach(id="led2"), ("mandate", "led2")),
        (
            {
                "mandate.json": MANDATE
                | {"approaches": [*MANDATE["approaches"], {"id": "n", "label": "N"}]}
            },
            ("mandate", "n"),
        ),
        ({"mandate.json": MANDATE | {"approaches": []}}, ("mandate", "led")),
        ({"mandate.json": None}, ("mandate", "")),
        (numbers(currency="EUR", bands={"EL": [0.7, 1.4]}), ("cost-total", "cost-baseline.json")),
        ({"v.md": OLD["v.md"].replace("rejected", "approved")}, ("verdict", "v.md")),
        ({"v.md": OLD["v.md"] + "More."}, ("verdict", "v.md")),
        ({"v.md": None}, ("verdict", "v.md")),
        ({"w.md": OLD["v.md"]}, ("verdict", "w.md")),
        ({"index.md": index("project.md", "a.md")}, ("verdict", "v.md")),
    ],
)
def test_a_change_that_could_approve_itself_comes_first(cli, edits, change):
    old = OLD | numbers(bands={"EL": [0.7, 1.4]})
    diff = diff_of(cli, {"b.md": concept("Edited.")} | edits, old)
    assert changes(diff, needs_review=True) == [changes(diff)[0]] == [change]


def test_a_trust_tier_that_falls_is_reported(cli):
    rewritten = concept(verified=VERIFIED, generated="{by: process:x, at: 2026-06-01}")
    (change,) = diff_of(cli, {"b.md": rewritten})["changes"]
    assert change["message"] == "b.md fell from human-reviewed to unverified"


def test_a_finding_that_only_moved_is_not_new(cli):
    old = OLD | {"b.md": concept("[x](x.md)")}
    diff = diff_of(cli, {"b.md": concept("\n\n[x](x.md)")}, old)
    assert diff["new_findings"] == diff["fixed_findings"] == []


def test_artefacts_compare_like_their_folders_given_a_mandate(cli):
    expected = diff_of(cli, numbers({"EL": (300_000, 0.8)}))["changes"]
    for side in ("old", "new"):
        cli("build", f"{side}/p", "--no-site", "--out", f"{side}-out")
    old, new = "old-out/artefacts/p.zip", "new-out/artefacts/p.zip"
    for arguments in ([old, "new/p"], [old, new, "--mandate", "new/p/mandate.json"]):
        assert cli("diff", *arguments, "--format", "json").json["changes"] == expected
    assert "No outcome was compared" in cli("diff", old, new).out


def test_revisions_compare_without_touching_the_working_tree(cli, git, commit):
    commit({"bundles/p/a.md": concept(), ".gitattributes": "bundles export-ignore"})
    for arguments in (
        ["HEAD~", "HEAD"],
        ["HEAD~"],
        ["HEAD~", "bundles/p"],
        ["HEAD~:bundles/p", "HEAD"],
    ):
        diff = cli("diff", *arguments, "--format", "json").json
        assert changes(diff, kind="context-left") == [("context-left", "b.md")]
        assert diff["new_findings"][0]["path"] == "bundles/p/b.md"
    assert git("status", "--short").stdout == ""


def test_an_unknown_revision_is_refused(cli, commit):
    for result in (cli("diff", "nowhere"), cli("gate", "--base", "nowhere")):
        assert result.code == 1
        assert "'nowhere' is no revision" in result.err


def test_the_gate_shows_a_change_that_lowers_the_rule_it_breaks(cli, git, commit):
    git("switch", "--create", "topic")
    commit({"bundles/p/a.md": concept(), "bundlegate.toml": "lint.paths.p.unreachable = 'warning'"})
    assert cli("gate", "--base", "main", "--no-site").code == 0
    comment = Path("build/comment.md").read_text(encoding="utf-8")
    in_order = [
        "may merge, after a look",
        "unreachable is lowered from error to warning for p",
        "b.md left the context",
        "1 new warning",
        "Mandate of p",
    ]
    assert sorted(in_order, key=comment.index) == in_order


def test_the_gate_leaves_out_what_the_base_gained_since(cli, git, commit):
    git("branch", "topic")
    commit({"bundles/p/a.md": concept()})
    git("switch", "topic")
    report = cli("gate", "--base", "main", "--no-site", "--format", "json").json
    assert report["diff"]["changes"] == []


def test_the_gate_shows_bundles_that_come_go_or_are_excluded(cli, commit):
    shutil.copytree("bundles/p", "bundles/q")
    write_files(".", {"bundlegate.toml": "lint.exclude = ['bundles/p']", "bundles/r/index.md": ""})
    diff = cli("gate", "--base", "HEAD", "--no-site", "--format", "json").json["diff"]
    assert changes(diff)[0] == ("settings", "lint.exclude")
    assert changes(diff, subject="q", needs_review=True) == [
        ("verdict", "v.md"),
        ("saving-share", "cost-baseline.json"),
        ("mandate", ""),
        ("mandate", "led"),
    ]
    assert ("bundle", "") in changes(diff, subject="p")


def test_a_change_that_mends_the_settings_can_pass(cli, commit):
    commit({"bundlegate.toml": "[lint"})
    write_files(".", {"bundlegate.toml": ""})
    result = cli("gate", "--base", "HEAD", "--no-site")
    assert (result.code, "bundlegate.toml does not load at" in result.out) == (0, True)


def test_a_set_shows_only_its_own_changes(cli, commit):
    files = {"bundle.txt": "name: p\nbundle_id: p", "mandate.json": MANDATE, **numbers()}
    commit({f"contexts/s/{name}": content for name, content in files.items()})
    write_files("contexts/s", numbers({"EL": (300_000, 0.8)}))
    write_files("bundles/p", {"b.md": concept("Edited.", verified=VERIFIED)})
    diff = cli("diff", "HEAD", "--format", "json").json
    assert [kind for kind, _ in changes(diff, subject="s")] == [
        "cost-line",
        "outcome",
        "cost-total",
        "candidate",
    ]


@pytest.mark.parametrize(
    ("folder", "path"), [("bundles", "p"), ("bundles/p", "."), (".", "bundles/p/a.md")]
)
def test_the_base_is_found_from_any_folder_of_the_repository(
    cli, commit, monkeypatch, folder, path
):
    write_files("bundles/p", {"a.md": concept()})
    monkeypatch.chdir(folder)
    diff = cli("gate", path, "--base", "HEAD", "--no-site", "--format", "json").json["diff"]
    assert [kind for kind, _ in changes(diff)] == ["context-left", "context-edited", "context-size"]


def test_a_copy_under_another_name_is_no_change(cli):
    assert (
        cli("diff", write_files("a", OLD), write_files("b", OLD), "--format", "json").json[
            "changes"
        ]
        == []
    )


def test_the_comment_links_each_finding_to_its_line(cli):
    lint = Workspace.open().lint(write_files("b", {"å (1).md": concept("[x](x.md)")}))
    comment = gate_comment(GateReport(lint, (), ()), OnGitHub("https://example.org/blob/abc"))
    assert "](https://example.org/blob/abc/b/%C3%A5%20%281%29.md?plain=1#L4)" in comment


def test_a_verification_that_the_change_itself_adds_is_reviewed_first(cli):
    diff = diff_of(cli, {"a.md": concept("[b](b.md)", verified=VERIFIED)})
    assert changes(diff, needs_review=True) == [("trust", "a.md")]


@pytest.mark.parametrize("field", ["description", "ref", "status", "superseded_by", "stale_after"])
def test_frontmatter_that_a_run_reads_is_compared(cli, field):
    diff = diff_of(cli, {"a.md": concept("[b](b.md)", **{field: "New"})})
    assert changes(diff) == [("context-edited", "a.md")]


def test_a_new_unit_on_a_cost_line_is_shown(cli):
    edits = numbers()
    edits["cost-baseline.json"]["items"]["EL"]["unit"] = "MWh"
    assert [c["message"] for c in diff_of(cli, edits)["changes"]] == ["EL: unit none → MWh"]


def test_a_bundle_that_is_no_longer_checked_is_reviewed_first(cli):
    for root in ("old/p", "old/q", "new/p"):
        write_files(root, project())
    write_files("new/.q", project())
    diff = cli("diff", "old", "new", "--format", "json").json
    assert changes(diff, needs_review=True) == [("bundle", "")]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (
            approach(affected_codes=["EL", "WATER"], description="Long. " * 20),
            "the approach led changed: description, affected_codes [EL] → [EL, WATER],"
            " which can raise its ceiling",
        ),
        (
            {"mandate.json": MANDATE | {"allow_own_proposals": False}},
            "the mandate changed: allow_own_proposals true → false",
        ),
        (
            {"v.md": OLD["v.md"].replace("decision", "expected_actual_saving_nok: 9\ndecision")},
            "the verdict v.md was edited, and is still rejected;"
            " expected_actual_saving_nok none → 9",
        ),
        (
            {"index.md": index("project.md", "a.md")},
            "the verdict v.md is no longer linked, so no run uses it: rejected",
        ),
        ({"validator-input.json": "{"}, "validator-input.json no longer loads"),
    ],
)
def test_a_change_says_what_it_changed(cli, edits, message):
    assert diff_of(cli, edits)["changes"][0]["message"] == message


def test_a_moved_concept_is_told_from_a_deleted_and_a_new_one(cli):
    diff = diff_of(cli, {"a.md": concept("[b](c.md)"), "b.md": None, "c.md": OLD["b.md"]})
    assert [change["message"] for change in diff["changes"][:2]] == [
        "b.md left the context: it moved to c.md",
        "c.md entered the context: it moved from b.md",
    ]
