"""`diff` and `gate --base` in repositories as people really keep them."""

import os
import shutil
from pathlib import Path
from unicodedata import normalize

import pytest

from tests.compiler.changing import MANDATE, OLD, changes
from tests.support import concept, index, write_files

EDIT = {"a.md": concept("[b](b.md) More.")}
EDITED = [("context-edited", "a.md"), ("context-size", "")]


@pytest.fixture
def diff(cli, commit):
    def run(*arguments):
        result = cli("diff", *arguments, "--format", "json")
        assert result.code == 0, result.err
        return result.json

    return run


def found(diff):
    return diff["changes"], diff["new_findings"], diff["fixed_findings"], diff["notes"]


NOTHING = [], [], [], []
DEEP = {
    "index.md": index("project.md", "a.md", "v.md", "sub/", "sub/deep/å.md#title", "plan.pdf"),
    "sub/deep/å.md": concept("# Title\n\n[up](../../b.md) [gone](gone.md)"),
    "sub/c.md": concept(),
    "plan.pdf": b"%PDF\0",
}


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ({}, {"p/sub/deep/å.md": concept("# Other")}),
        ({}, {"p/b.md": None, "p/plan.pdf": None, "p/sub/deep/gone.md": concept()}),
        ({}, {"p/index.md": None}),
        ({"p/index.md": None}, {"p/index.md": DEEP["index.md"]}),
        ({"index.md": index("p/a.md")}, {"index.md": None}),
        (
            {"p/sub/bundle.txt": "name: p\nbundle_id: p", "p/sub/mandate.json": MANDATE},
            {"p/sub/bundle.txt": None, "p/sub/mandate.json": None},
        ),
        (
            {normalize("NFD", "p/ø-å.md"): concept()},
            {"p/sub/c.md": concept("[x](../ø-å.md) [y](y.md)")},
        ),
        ({"../bundlegate.toml": "lint.exclude = ['sub']"}, {"../bundlegate.toml": ""}),
    ],
)
def test_borrowing_files_gives_what_a_whole_checkout_gives(diff, commit, monkeypatch, then, now):
    write_files("bundles/p", DEEP)
    for files in (then, now):
        for name in (name for name, content in files.items() if content is None):
            Path("bundles", name).unlink()
        write_files("bundles", files)
        commit({})
    borrowing = [found(diff(*sides)) for sides in (["HEAD~"], ["HEAD~", "HEAD"])]
    monkeypatch.setattr("bundlegate.git.checkout._has_no_links", lambda _: False)
    whole = found(diff("HEAD~"))
    assert borrowing == [whole, whole]
    assert whole != NOTHING


def test_an_edit_that_git_is_told_to_overlook_is_shown(diff, git):
    git("update-index", "--assume-unchanged", "bundles/p/a.md")
    write_files("bundles/p", EDIT)
    assert changes(diff("HEAD")) == EDITED


@pytest.mark.parametrize(
    "attributes", ["", "* text eol=crlf", "*.json working-tree-encoding=UTF-8"]
)
def test_a_checkout_with_windows_line_endings_is_no_change(diff, git, commit, attributes):
    commit({".gitattributes": attributes})
    git("config", "core.autocrlf", "true")
    shutil.rmtree("bundles")
    git("checkout", "--", "bundles")
    assert b"\r\n" in Path("bundles/p/v.md").read_bytes()
    assert found(diff("HEAD")) == NOTHING


def test_a_sparse_checkout_still_shows_the_whole_revision(diff, git, commit):
    commit({"bundles/p/a.md": EDIT["a.md"], "other/x": ""})
    git("sparse-checkout", "set", "--sparse-index", "other")
    assert changes(diff("HEAD~", "HEAD")) == EDITED


def test_no_filter_is_run_for_a_file_that_lint_never_opens(diff, git, commit):
    commit({"bundles/p/plan.pdf": "pointer", ".gitattributes": "*.pdf filter=large"})
    git("config", "filter.large.smudge", "false")
    git("config", "filter.large.required", "true")
    assert found(diff("HEAD")) == NOTHING


@pytest.mark.parametrize(("link", "arguments"), [("bundles/p", []), ("bundles", ["bundles/p"])])
def test_a_bundle_behind_a_symlink_is_compared(diff, commit, link, arguments):
    os.rename(link, "kept")
    os.symlink(os.path.relpath("kept", Path(link).parent), link)
    commit({})
    write_files("bundles/p", EDIT)
    assert changes(diff("HEAD", *arguments)) == EDITED


def test_a_symlink_out_of_the_repository_is_named_and_not_read(diff, commit, tmp_path_factory):
    os.symlink(write_files(tmp_path_factory.mktemp("outside") / "q", OLD), "bundles/q")
    commit({})
    result = diff("HEAD")
    assert "the symlink bundles/q leaves the repository" in result["notes"][0]
    assert ("bundle", "") in changes(result, subject="q")


def test_settings_behind_a_symlink_are_read(diff, commit):
    os.symlink("config/gate.toml", "bundlegate.toml")
    commit({"config/gate.toml": "lint.strict = true"})
    assert found(diff("HEAD")) == NOTHING


@pytest.fixture
def submodule(git, commit):
    """`vendor`, whose bundle has been edited since the commit that HEAD names."""
    git("init", "--quiet", "vendor")
    for files in (OLD, EDIT):
        write_files("vendor/bundles/q", files)
        git("-C", "vendor", "add", "--all")
        git("-C", "vendor", "commit", "--message", "change")
        if files is OLD:
            modules = '[submodule "vendor"]\npath = vendor\nignore = all\n'
            commit({"bundlegate.toml": "roots = ['vendor/bundles']", ".gitmodules": modules})


def test_a_bundle_in_a_submodule_is_compared_and_planned(cli, diff, submodule):
    assert changes(diff("HEAD")) == EDITED
    assert (
        "vendor/bundles/q" in cli("plan", "--shards", "1", "--base", "HEAD", "--format", "json").out
    )


def test_a_submodule_that_is_not_fetched_is_named(diff, submodule):
    shutil.rmtree("vendor/.git")
    assert "The submodule vendor" in diff("HEAD")["notes"][0]


def test_a_root_above_the_working_directory_is_compared_and_planned(cli, diff, commit, monkeypatch):
    commit({"work/bundlegate.toml": "roots = ['../bundles']"})
    write_files("bundles/p", EDIT)
    monkeypatch.chdir("work")
    assert changes(diff("HEAD")) == EDITED
    assert "bundles/p" in cli("plan", "--shards", "1", "--base", "HEAD", "--format", "json").out


def test_a_renamed_bundle_with_an_id_is_no_change(diff, git, commit):
    commit({"bundles/p/index.md": "---\nbundle_id: p\n---\n" + OLD["index.md"]})
    git("mv", "bundles/p", "bundles/blåbær")
    assert found(diff("HEAD")) == NOTHING


def test_one_bundle_is_compared_with_itself_alone(cli, diff, commit):
    commit({f"bundles/q/{name}": content for name, content in OLD.items()})
    commit({"bundles/p/a.md": EDIT["a.md"]})
    for sides in (["HEAD~:bundles/p"], ["HEAD~:bundles/p", "HEAD"], ["HEAD~", "bundles/p/a.md"]):
        assert changes(diff(*sides)) == EDITED
    mistyped = cli("diff", "HEAD~:bundles/pp", "bundles/p")
    assert (mistyped.code, "has no bundle in bundles/pp" in mistyped.err) == (1, True)


def test_a_clone_too_shallow_for_the_fork_point_says_so(cli, git, commit, monkeypatch):
    git("branch", "topic")
    commit({"bundles/p/a.md": EDIT["a.md"]})
    git("switch", "topic")
    commit({"README.md": "New"})
    git("clone", "--depth=1", "--no-single-branch", Path.cwd().as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    result = cli("gate", "--base", "origin/main", "--no-site")
    assert (result.code, "does not show where HEAD left" in result.out) == (0, True)


def test_a_refused_gate_leaves_no_earlier_comment(cli, commit):
    assert cli("gate", "--no-site").code == 0
    assert cli("gate", "--no-site", "--base", "nowhere").code == 1
    assert not Path("build/comment.md").exists()


def test_an_artefact_has_the_findings_of_its_folder(cli, diff):
    write_files(".", {"bundlegate.toml": "lint.paths.'bundles/p/a.md'.broken-link = 'off'"})
    write_files("bundles/p", {"a.md": concept("[b](b.md) [x](x.md)"), "fasit.json": {}})
    write_files("bundles/p", {"b.md": concept("[order](mandate.json)")})
    assert cli("build", "--no-site").code == 0
    assert found(diff("build/artefacts/p.zip")) == NOTHING
    assert found(diff("bundles/p", "build/artefacts/p.zip")) == NOTHING


def test_bundles_outside_the_usual_roots_are_found(diff, git, commit):
    git("mv", "bundles", "knowledge")
    commit({})
    write_files("knowledge/p", EDIT)
    assert changes(diff("HEAD")) == EDITED


def test_an_unset_variable_is_no_version(cli, commit):
    assert cli("diff", "").code == cli("diff", "HEAD", "").code == 2


def test_a_fixed_finding_above_the_working_directory_has_its_own_path(diff, commit, monkeypatch):
    commit({"bundles/p/a.md": concept(), "work/notes.txt": ""})
    write_files("bundles/p", EDIT)
    monkeypatch.chdir("work")
    (fixed,) = diff("HEAD", "../bundles/p")["fixed_findings"]
    assert fixed["path"] == "../bundles/p/b.md"


def gate_diff(cli, *paths):
    return cli("gate", *paths, "--base", "HEAD", "--no-site", "--format", "json").json["diff"]


def test_a_folder_that_is_named_beside_its_bundle_keeps_its_files(cli, commit):
    commit({"bundles/p/sub/index.md": index("c.md"), "bundles/p/sub/c.md": concept()})
    assert found(gate_diff(cli, "bundles/p", "bundles/p/sub")) == NOTHING


SET = {"contexts/s/bundle.txt": "name: q\nbundle_id: q", "contexts/s/mandate.json": MANDATE}
APPROVED = {"v.md": OLD["v.md"].replace("rejected", "approved")}


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("named_by", ["variable", "absolute variable", "absolute root"])
def test_a_bundle_that_only_a_set_names_is_read_at_the_revision(
    cli, git, commit, monkeypatch, named_by, is_new
):
    root = Path("kept").resolve() if "absolute" in named_by else "kept"
    if "variable" in named_by:
        monkeypatch.setenv("BUNDLEGATE_BUNDLE_ROOT", str(root))
    else:
        write_files(".", {"bundlegate.toml": f"roots = ['{root}']"})
    write_files("kept/q", {} if is_new else OLD)
    commit(SET)
    write_files("kept/q", OLD | APPROVED)
    git("add", "--all")
    assert ("verdict", "v.md") in changes(gate_diff(cli, "contexts"), subject="q")


def test_a_bundle_that_git_does_not_keep_is_named_as_not_compared(diff, commit, monkeypatch):
    monkeypatch.setenv("BUNDLEGATE_BUNDLE_ROOT", "fetched")
    commit(SET)
    write_files("fetched/q", OLD)
    note = "fetched/q is not kept in this repository, so no change to it is seen."
    assert found(diff("HEAD")) == ([], [], [], [note])


def test_an_edit_to_settings_behind_a_symlink_touches_every_bundle(cli, commit):
    os.symlink("config/gate.toml", "bundlegate.toml")
    commit({"config/gate.toml": "lint.strict = true"})
    write_files(".", {"config/gate.toml": ""})
    assert "bundles/p" in cli("plan", "--shards", "1", "--base", "HEAD", "--format", "json").out


def test_an_edit_to_a_bundle_that_only_a_set_names_touches_that_set(cli, commit, monkeypatch):
    monkeypatch.setenv("BUNDLEGATE_BUNDLE_ROOT", "kept")
    write_files("kept/q", OLD)
    commit(SET)
    write_files("kept/q", APPROVED)
    planned = cli("plan", "--shards", "1", "--base", "HEAD", "--format", "json").out
    assert ("contexts/s" in planned, "bundles/p" in planned) == (True, False)


def test_a_bundle_that_a_set_stops_naming_is_not_gone(cli, commit):
    write_files("bundles/q", OLD)
    commit(SET)
    write_files("contexts/s", {"bundle.txt": "name: p\nbundle_id: p"})
    assert changes(gate_diff(cli, "contexts", "bundles/p"), subject="q") == []
    write_files(".", SET)
    shutil.rmtree("bundles/q")
    assert ("bundle", "") in changes(gate_diff(cli, "contexts"), subject="q", needs_review=True)


def test_a_finding_that_names_the_working_directory_is_not_new(diff, commit, monkeypatch):
    commit({f"bundles/p/{name}": content for name, content in SET.items()})
    monkeypatch.chdir("bundles/p")
    assert found(diff("HEAD")) == NOTHING


@pytest.mark.parametrize("name", ["ledger/inbox/v.json", "ledger/outbox/run-001-a-outcome.json"])
def test_a_committed_ledger_file_is_reviewed_first(diff, commit, name):
    commit({name: "{}"})
    for sides in (["HEAD~"], ["HEAD~", "HEAD"]):
        [change] = diff(*sides)["changes"]
        assert (change["kind"], change["item"], change["needs_review"]) == ("ledger", name, True)


def test_a_committed_verdict_changes_the_heading_of_the_gates_comment(cli, commit):
    waiting = cli("gate", "--no-site", "--format", "json").json["measures"][0]["verdict_id"]
    assert cli("verdict", waiting, "adjust", "--rate=200%", "--by=x", "--reason=y").code == 0
    assert "0 changes" in cli("gate", "--no-site", "--base", "HEAD").out  # one's own, uncommitted
    commit({".gitignore": "build"})
    cli("gate", "--no-site", "--base", "HEAD~")
    comment = Path("build/comment.md").read_text()
    assert "✅" not in comment
    assert "Review first: 1 changed ledger file" in comment


def test_a_symlink_that_makes_another_folder_the_ledger_is_reviewed_first(diff, commit):
    commit({"samples/inbox/v.json": "{}"})
    Path("ledger").symlink_to("samples")
    commit({})
    assert changes(diff("HEAD~")) == [("ledger", "ledger")]


@pytest.mark.parametrize("left_out", ["/bundles/q/", "/bundles/q/b.md"])
def test_what_a_sparse_clone_lacks_is_not_compared_and_not_gone(cli, diff, commit, git, left_out):
    commit({f"bundles/q/{name}": content for name, content in OLD.items()})
    git("sparse-checkout", "set", "--no-cone", "/*", f"!{left_out}")
    write_files("bundles/p", EDIT)
    gated = cli("gate", "--no-site", "--base", "HEAD", "--format", "json").json["diff"]
    for result in (gated, diff("HEAD")):
        assert changes(result) == EDITED
        [note] = result["notes"]
        assert "sparse clone" in note
        assert "bundles/q" in note
