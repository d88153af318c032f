"""Files as their authors really save and type them."""

from pathlib import Path

import pytest

from tests.support import concept, index, project, write_files


def test_a_file_in_another_encoding_hides_only_what_it_may_link_to(lint):
    files = {"index.md": index("a.md"), "b.md": concept()}
    unreadable = ("unreadable-file", "a.md")
    legacy = lint(files | {"a.md": concept("Blå").encode("cp1252")})
    assert [finding[:2] for finding in legacy] == [unreadable, ("unreachable", "b.md")]
    wide = lint(files | {"a.md": concept("[b](b.md)").encode("utf-16")})
    assert [finding[:2] for finding in wide] == [unreadable]


def test_utf_16_is_named(cli):
    assert "is UTF-16" in cli("lint", write_files("b", {"index.md": "x".encode("utf-16")})).out


def test_a_type_that_is_a_list_gives_one_finding(lint):
    files = {"index.md": index("a.md"), "a.md": concept(type="[a, b]")}
    assert lint(files) == [("missing-type", "a.md", 2)]


@pytest.mark.parametrize("moment", ["2020-06-30T14:00Z", "2020-06-30 14:00:00+0200"])
def test_a_time_needs_neither_seconds_nor_a_colon_in_its_zone(lint, moment):
    files = {"index.md": index("a.md"), "a.md": concept(stale_after=moment)}
    assert lint(files) == [("stale", "a.md", 3)]


@pytest.mark.parametrize(
    ("written", "hint"),
    [("..\\x.md", "Write '/' between folders"), ("www.example.org", "https://www.example.org")],
)
def test_a_broken_link_shows_its_line_and_what_to_write(cli, written, hint):
    shown = cli("lint", write_files("b", {"index.md": f"[x]({written})"})).out
    assert f"1 | [x]({written})" in shown
    assert hint in shown


def test_braces_are_no_placeholders_in_sarif(cli):
    log = cli("lint", write_files("b", {"index.md": "[x]({0}.md)"}), "--format", "sarif").json
    assert log["runs"][0]["results"][0]["message"]["text"].startswith("'{{0}}.md' does not exist")


def errors(cli):
    findings = cli("lint", "--format", "json").json["findings"]
    return [(each["rule"], each["path"]) for each in findings if each["severity"] == "error"]


def test_a_note_above_the_bundles_does_not_switch_their_checks_off(cli):
    write_files("bundles/p", project())
    write_files("bundles", {"notes.md": concept()})
    assert errors(cli) == [("misplaced-file", "bundles/p/validator-input.json")]


@pytest.mark.parametrize(
    ("path", "saved_as", "rule"),
    [
        ("veglys-fv-soer/mandate.json", "Mandate.json", "misplaced-file"),
        ("veglys-fv-soer/index.md", "Index.md", "missing-index"),
        ("contexts/tunnel-2027/fasit.json", "fasit.json.txt", "misplaced-file"),
        ("contexts/tunnel-2027/bundle.txt", "bundle.txt.txt", "invalid-context-set"),
    ],
)
def test_a_name_that_is_almost_right_gives_one_error(cli, examples, path, saved_as, rule):
    file = Path(examples, path)
    file.rename(file.with_name(saved_as))
    assert [found for found, _ in errors(cli)] == [rule]


def test_a_link_that_holds_a_nul_is_only_broken(lint):
    assert lint({"index.md": index("a%00.md")}) == [("broken-link", "index.md", 3)]


@pytest.mark.parametrize("name", ["index.md", "project.md", "cost-baseline.json"])
def test_a_git_lfs_pointer_is_named_as_one(cli, lint, name):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"
    assert lint(project() | {name: pointer}) == [("unreadable-file", name, 1)]
    assert "git lfs pull" in cli("lint", "b").out


@pytest.mark.parametrize("name", ["fasit.json", "Fasit.json", "docs/fasit.json"])
def test_an_answer_key_anywhere_in_a_bundle_is_reported(lint, name):
    assert lint(project() | {name: {}}) == [("unread-answer-key", name, 1)]
