import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.compiler import edits
from tests.support import concept, index, write_files

VERDICT = concept(type="verdict", decision="approved", description="Fine")


def contents(root="b"):
    files = (path for path in Path(root).rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def changed_by_fix(cli, files):
    """Also checks that a second run changes nothing."""
    before = contents(write_files("b", files))
    cli("lint", "b", "--fix")
    after = contents()
    assert cli("lint", "b", "--fix", "--format", "json").json["fixed"] == []
    assert contents() == after
    return {path: text.decode() for path, text in after.items() if before.get(path) != text}


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        ('[A.md](A.md#top "A.md") `[x](A.md)`', '[A.md](a.md#top "A.md") `[x](A.md)`'),
        ("[x](/a) å [y](<A.md>)", "[x](/a.md) å [y](<a.md>)"),
        ("[x][r] [y][r]\r\n\r\n[r]: A.md 't'", "[x][r] [y][r]\r\n\r\n[r]: a.md 't'"),
        ("[![x](A.md)](A.md)", "[![x](a.md)](a.md)"),
        ("[*x*](a.md) [y](min fil.txt)", "[*x*](a.md) [y](min%20fil.txt)"),
        ("|h|\r\n|-|\r\n|[x](.\\a.md)|", "|h|\r\n|-|\r\n|[x](a.md)|"),
    ],
)
def test_a_repair_changes_the_target_and_no_other_byte(cli, written, fixed):
    head = "\ufeff---\r\ntitle: '[x](A.md)'\r\n---\r\n"
    files = {"index.md": head + written, "a.md": concept(), "min fil.txt": ""}
    assert changed_by_fix(cli, files) == {"index.md": head + fixed}


def test_a_link_with_two_matches_is_left_alone(cli):
    files = {
        "index.md": index("a/x.md", "b/x.md", "x.md"),
        "a/x.md": concept(),
        "b/x.md": concept(),
    }
    assert changed_by_fix(cli, files) == {}


def test_unreachable_concepts_join_their_folders_index(cli):
    files = {
        "index.md": "# Top\r\n\r\n* [a](a.md)",
        "a.md": concept(),
        "b (1).md": concept(title='"B [x]"', description="About *b*."),
        "cut/index.md": index("c.md"),
        "cut/c.md": concept(),
        "new/d.md": concept(),
    }
    assert changed_by_fix(cli, files) == {
        "index.md": "# Top\r\n\r\n* [a](a.md)\r\n* [Index](cut/index.md)\r\n"
        "* [new](new/index.md)\r\n* [B \\[x\\]](b%20%281%29.md) - About \\*b\\*.\r\n",
        "new/index.md": "# new\n\n- [d](d.md)\n",
    }
    assert cli("lint", "b", "--strict").code == 0


def test_a_missing_root_index_is_created_without_the_verdict(cli):
    files = {"a.md": concept(), "v.md": VERDICT}
    assert changed_by_fix(cli, files) == {"index.md": "# b\n\n- [a](a.md)\n"}


@pytest.mark.parametrize(
    "files",
    [
        {"index.md": index("V.md"), "v.md": VERDICT},
        {"index.md": "", "a.md": concept("[v](v.md)"), "v.md": VERDICT},
        {"index.md": index("v.md"), "v.md": VERDICT + "[x](Index.md)"},
        {"index.md": "```\nnever closed", "a.md": concept()},
        {"Index.md": "mine", "a.md": concept()},
    ],
)
def test_what_is_not_certain_or_concerns_a_verdict_is_left_alone(cli, files):
    assert changed_by_fix(cli, files) == {}


def test_a_silenced_finding_is_not_fixed(cli):
    write_files(".", {"bundlegate.toml": "lint.rules.unreachable = 'off'"})
    assert changed_by_fix(cli, {"index.md": "", "a.md": concept()}) == {}


def test_a_bundle_that_a_set_merely_names_is_not_fixed(cli, examples):
    before = contents(write_files(examples / "tunnelkrav", {"new.md": concept()}))
    cli("lint", examples / "contexts", "--fix")
    assert contents(examples / "tunnelkrav") == before


PATHS = ["index.md", "a.md", "b c.md", "s/index.md", "s/a.md", "s/t/d.md", "s/v.md"]
LINKS = st.lists(
    st.sampled_from([*PATHS, "A.md", "d", "/s", "../a.md", "v.md", "t/Index.md"]), max_size=3
)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(PATHS), LINKS, min_size=1))
def test_any_fix_settles_in_one_run_and_brings_in_no_verdict(cli, pages):
    shutil.rmtree("b", ignore_errors=True)
    files = {p: (VERDICT if "v" in p else concept()) + index(*links) for p, links in pages.items()}
    write_files("b", files | {"z.md": concept()})

    def verdicts_reached():
        return cli("context", "b", "--format", "json").json["prior_verdicts"]

    before = verdicts_reached()
    changed_by_fix(cli, {})
    assert verdicts_reached() == before


def test_fixing_cricket_leaves_nothing_unreachable(cli, corpus):
    root = corpus("cricket")
    (bundle,) = cli("lint", root, "--fix", "--format", "json").json["bundles"]
    assert bundle["reachable"] == bundle["concepts"] == 3492
    assert cli("lint", root, "--fix").err == "No file was changed.\n"


@pytest.mark.parametrize(
    ("name", "written", "repaired"),
    [
        ("Report (2024).md", "Report (2024).md", "Report%20%282024%29.md"),
        ("c#.md", "c#.md", "c%23.md"),
        ("a.md", "A.md?plain=1#top", "a.md?plain=1#top"),
    ],
)
def test_odd_names_are_repaired_and_a_query_is_kept(cli, name, written, repaired):
    files = {"index.md": index(written), name: concept()}
    assert changed_by_fix(cli, files) == {"index.md": index(repaired)}


def test_a_fix_that_fails_names_what_it_had_changed(cli, monkeypatch):
    def full_for_new_files(file, write=edits.atomic_file):
        if not file.exists():
            raise OSError(28, "No space left on device")
        return write(file)

    monkeypatch.setattr(edits, "atomic_file", full_for_new_files)
    write_files("b", {"index.md": index("A.md"), "a.md": concept(), "new/d.md": concept()})
    assert "index.md: repaired 1 link\n  A.md → a.md\n[Errno 28]" in cli("lint", "b", "--fix").err
    assert contents()["index.md"].decode() == index("a.md")


@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("priser.md", "2022/priser.md"),
        ("/docs/priser.md", "2022/priser.md"),
        ("priser.md", "priser.md"),
        ("pris_a.md", "2026/pris-a.md"),
        ("priser.html", "2026/priser.md"),
    ],
)
def test_a_link_is_never_pointed_at_another_file_of_a_like_name(cli, lint, written, other):
    files = {
        "index.md": index("2026/a.md", other),
        "2026/a.md": concept(f"[x]({written})"),
        other: concept(title="Other"),
    }
    assert changed_by_fix(cli, files) == {}
    assert lint(files) == [("broken-link", "2026/a.md", 4)]


def committed(git):
    git("add", "--all")
    git("commit", "--message", "change")


@pytest.mark.parametrize("record", [lambda git: None, lambda git: git("add", "-A"), committed])
def test_a_move_that_git_shows_is_followed_and_printed(cli, git, record):
    write_files("b", {"index.md": index("å.md#top"), "å.md": concept()})
    committed(git)
    Path("b/å.md").rename("b/c.md")
    committed(git)
    Path("b/c.md").rename("b/d.md")
    record(git)
    staged = git("diff", "--cached").stdout
    assert "  å.md#top → d.md#top\n" in cli("lint", "b", "--fix").err
    assert contents()["index.md"].decode() == index("d.md#top")
    assert git("diff", "--cached").stdout == staged


def test_an_old_move_does_not_stand_for_a_later_file_of_that_name(cli, git):
    write_files("b", {"index.md": index("prices.md", "2022.md"), "prices.md": concept("9")})
    committed(git)
    Path("b/prices.md").rename("b/2022.md")
    committed(git)
    write_files("b", {"prices.md": concept("12")})
    committed(git)
    Path("b/prices.md").unlink()
    assert changed_by_fix(cli, {}) == {}
