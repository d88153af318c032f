"""Bundles as people write them for other tools."""

from zipfile import ZipFile

import pytest

from tests.compiler.changing import MANDATE
from tests.compiler.test_fix import VERDICT, changed_by_fix
from tests.support import concept, index, project, write_files


def findings(cli, files):
    return cli("lint", write_files("b", files), "--format", "json").json["findings"]


def test_values_with_a_colon_are_quoted(cli):
    written = (
        '\ufeff---\r\ntype: x\r\ntitle: Step 1: "å"\r\nsources:\r\n- resource: a: b\r\n---\r\nc: d'
    )
    quoted = written.replace('Step 1: "å"', '"Step 1: \\"å\\""').replace("a: b", '"a: b"')
    assert changed_by_fix(cli, {"index.md": index("a.md"), "a.md": written}) == {"a.md": quoted}
    assert cli("lint", "b", "--strict").code == 0


@pytest.mark.parametrize(
    "page",
    [
        concept(title="a: b\n  and more"),
        concept(title="a: b", tags="[never closed"),
        concept(title="a\ntitle: b"),
        concept(type="verdict", decision="approved", description="Fine: yes"),
    ],
)
def test_frontmatter_that_quotes_do_not_surely_mend_is_left_alone(cli, page):
    assert changed_by_fix(cli, {"index.md": index("a.md"), "a.md": page}) == {}


WIKI = {
    "index.md": index("a.md", "<s/Old pumps.md>", "s/x.md", "t/x.md"),
    "s/Old pumps.md": concept("# Life cycle"),
    "s/x.md": concept(),
    "t/x.md": concept(),
    "s/plan.png": "",
}


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        ("[[old pumps]]", "[old pumps](s/Old%20pumps.md)"),
        ("[[Old pumps#Life cycle|å]]", "[å](s/Old%20pumps.md#life-cycle)"),
        ("![[plan.png]] ![[t/x]]", "![plan.png](s/plan.png) [t/x](t/x.md)"),
        ("|h|\n|-|\n|[[s/x\\|y]]|", "|h|\n|-|\n|[y](s/x.md)|"),
    ],
)
def test_a_wikilink_with_one_target_is_reported_and_fixed(cli, written, fixed):
    files = WIKI | {"a.md": concept(written)}
    assert [found["rule"] for found in findings(cli, files)] == ["wikilink"] * written.count("[[")
    assert changed_by_fix(cli, files) == {"a.md": concept(fixed)}
    assert cli("lint", "b", "--strict").code == 0


def test_other_wikilinks_are_reported_and_left_alone(cli):
    files = WIKI | {"a.md": concept("[[x]] [[boiler]] [[v]]"), "v.md": VERDICT}
    ambiguous, missing, *_ = findings(cli, files)
    assert "s/x.md, t/x.md" in ambiguous["hint"]
    assert "[[boiler]] is no link in markdown, and no file" in missing["message"]
    assert changed_by_fix(cli, files) == {}


def test_brackets_in_code_or_round_a_real_link_are_no_wikilink(lint):
    body = "`[[a]]` [[1]](a.md) [[r]] \\[[a]] <!-- [[a]] -->\n\n```\n[[a]]\n```\n\n[r]: a.md\n"
    assert lint({"index.md": index("a.md"), "a.md": concept(body)}) == []


@pytest.mark.parametrize("target", [".github.md", ".github/a.md"])
def test_a_link_to_a_dot_file_is_said_to_be_outside_the_bundle(cli, target):
    (found,) = findings(cli, {"index.md": index(target, "a.md"), target: "", "a.md": concept()})
    assert "is outside the bundle" in found["message"]


@pytest.mark.parametrize("type", ["Project", "Verdict"])
def test_a_type_is_an_error_only_in_a_bundle_that_is_meant_to_run(cli, type):
    write_files("b", {"index.md": index("a.md"), "a.md": concept(type=type)})
    assert cli("gate", "b").code == 0
    assert cli("lint", write_files("b", {"mandate.json": MANDATE})).code == 1


def test_a_set_cannot_run_on_a_bundle_with_an_invalid_verdict(cli):
    numbers = {name: text for name, text in project().items() if name.endswith(".json")}
    write_files("bundles/b", {"index.md": index("a.md"), "a.md": concept(type="verdict")})
    write_files(
        "contexts/s", numbers | {"bundle.txt": "name: b\nbundle_id: b", "mandate.json": MANDATE}
    )
    assert "error [invalid-verdict] a.md in b" in cli("lint").out


@pytest.mark.parametrize(
    "field", ["superseded_by: {}", "computation: {}", "sources: [resource: {}]"]
)
@pytest.mark.parametrize(
    ("path", "is_broken"),
    [
        *((path, False) for path in ("q.sql", "s/q.sql", "/s/q.sql", "../index.md", "s/a")),
        *((path, False) for path in ("'https://example.org/a.pdf'", "all invoices of 2026")),
        *((path, True) for path in ("gone.md", "s/gone.sql", "../../out.pdf", "./s/q.sql")),
    ],
)
def test_paths_in_frontmatter_are_checked(lint, field, path, is_broken):
    page = f"---\ntype: x\n{field.format(path)}\n---\n"
    found = lint({"index.md": index("s/a.md"), "s/a.md": page, "s/q.sql": ""})
    assert found == [("broken-path", "s/a.md", 3)] * is_broken


def test_a_file_that_frontmatter_names_is_frozen(cli):
    files = {"index.md": index("s/a.md"), "s/a.md": concept(computation="r/q.sql"), "r/q.sql": ""}
    cli("build", write_files("b", files), "--no-site")
    with ZipFile("build/artefacts/b.zip") as archive:
        assert "bundle/r/q.sql" in archive.namelist()


def test_a_heading_may_name_its_own_id(lint):
    page = concept("## Payback time {#pay}\n\n## GET /users/{id}\n")
    links = index("a.md#pay", "a.md#get-usersid", "a.md#payback-time")
    assert lint({"index.md": links, "a.md": page}) == [("broken-anchor", "index.md", 5)]
