"""Bundles in shapes that nobody writes by hand."""

from pathlib import Path

import pytest

from bundlegate.base.phrases import MOST_SUGGESTIONS, did_you_mean
from tests.support import concept, index, project, write_files

MARKER = ".bundlegate-output"


@pytest.mark.parametrize("marked", ["bundles/group", "bundles/group/p", "bundles/group/p/notes"])
def test_a_stray_output_marker_hides_nothing(cli, marked):
    write_files("bundles/q", project())
    write_files("bundles/group/p", project() | {"notes/lost.md": concept()})
    before = cli("lint")
    assert "lost.md" in before.out
    write_files(marked, {MARKER: ""})
    assert cli("lint") == before


def test_real_output_inside_a_bundle_is_no_part_of_it(cli):
    write_files("b", project() | {"index.md": index("project.md", "cost-baseline.json")})
    first = cli("gate", "b", "--out", "b/out")
    assert first.code == 0
    assert cli("gate", "b", "--out", "b/out") == first
    write_files("b/out", {"note.md": concept()})
    assert "is part of the bundle" in cli("gate", "b", "--out", "b/out").err


def test_a_chain_of_links_that_ends_where_it_began(cli):
    pages = {f"c{n}.md": concept(f"Page {n}, [on](c{(n + 1) % 3000}.md)\n") for n in range(3000)}
    write_files("b", {"index.md": index("c0.md"), **pages})
    assert cli("context", "b").out.count("Page ") == 3000


def test_only_the_first_of_many_slips_get_a_suggestion(cli):
    codes = [f"POST-{n:04}" for n in range(500)]
    slips = [code.replace("POST", "PSOT") for code in codes]
    approach = {"id": "a", "label": "A", "affected_codes": slips}
    mandate = {"objective": "Save", "approaches": [approach]}
    write_files("b", project(dict.fromkeys(codes, (10, 1))) | {"mandate.json": mandate})
    messages = [f["message"] for f in cli("lint", "b", "--format", "json").json["findings"]]
    assert len(messages) == 500
    assert messages[7].endswith("Did you mean 'POST-0007'?")
    assert sum("Did you mean" in message for message in messages) == MOST_SUGGESTIONS


@pytest.mark.parametrize("slip", ["xrav/12345.md", "krav/12345.nd", "krav12345.md"])
def test_a_slip_is_found_among_many_names(slip):
    names = [f"krav/{n}.md" for n in range(20_000)]
    assert did_you_mean(slip, names) == " Did you mean 'krav/12345.md'?"


def test_a_long_text_behind_many_aliases_is_refused(lint):
    page = concept(text="&a " + "x" * 100_000, tags="[" + "*a, " * 1000 + "]")
    assert lint({"index.md": index("a.md"), "a.md": page}) == [("unreadable-file", "a.md", 4)]


def test_symlinks_that_double_at_each_step_are_refused(cli):
    root = write_files("b", {"index.md": index()} | {f"d{n}/x.txt": "" for n in range(26)})
    for step in range(25):
        for name in "xy":
            (root / f"d{step}" / name).symlink_to(f"../d{step + 1}")
    assert "past the limit of 1000 symlinks" in cli("lint", "b").err


def test_folders_are_built_down_to_the_limit_and_refused_past_it(cli):
    write_files("b", {"index.md": index(), "d/" * 100 + "a.md": concept()})
    assert cli("lint", "b", "--fix", "--strict").code == cli("build", "b").code == 0
    write_files("b", {"d/" * 101 + "a.md": concept()})
    assert "past the limit of 100 levels" in cli("build", "b").err


def test_html_nested_without_end_is_shown_as_its_source(cli):
    table = "| a |\n|-|\n" + "| <b>one</b><br> |\n" * 3000
    pages = {"deep.md": concept("<div>" * 50_000 + "<script>"), "long.md": concept(table)}
    cli("build", write_files("b", {"index.md": index(*pages), **pages}))
    site = "".join(page.read_text("utf-8") for page in Path("build/site").rglob("*.html"))
    assert "&lt;div&gt;&lt;script&gt;</pre>" in site
    assert site.count("<b>one</b>") == 3000
