import os
from pathlib import Path
from unicodedata import normalize

import pytest

from bundlegate.base import limits
from bundlegate.compiler.load.bundle import load_bundle
from tests.support import concept, index, project, write_files


def loaded(tmp_path, files):
    return load_bundle(write_files(tmp_path / "b", files))


def fields_of(tmp_path, **fields):
    return loaded(tmp_path, {"a.md": concept(**fields)}).documents["a.md"].frontmatter


def with_note(body, **files):
    return {"index.md": index("a.md"), "a.md": concept(body), **files}


def test_a_title_under_sources_is_not_the_title(tmp_path):
    files = {
        f"c{n}.md": concept(title=f"Krav {n}", sources="[{title: N500:2024}]") for n in range(300)
    }
    documents = loaded(tmp_path, files).documents
    assert {d.title for d in documents.values()} == {f"Krav {n}" for n in range(300)}
    assert documents["c7.md"].frontmatter.sources[0].title == "N500:2024"


@pytest.mark.parametrize("written", ["no", "12.10", "2024", "0x1F", "2026-01-02", "1:30"])
def test_values_stay_text_as_written(tmp_path, written):
    assert fields_of(tmp_path, title=written).title == written


def test_one_item_is_a_list_of_one_and_quotes_do_not_change_a_date(tmp_path):
    assert fields_of(tmp_path, tags="lys").tags == ("lys",)
    moments = {fields_of(tmp_path, stale_after=d).stale_at for d in ("2030-01-02", '"2030-01-02"')}
    assert moments == {1893542400}


@pytest.mark.parametrize(
    ("verified", "tier"),
    [
        ("[]", "unverified"),
        ("{by: human:a, at: 2026-01-01}", "unverified"),
        ("{by: process:a, at: 2026-06-01}", "machine-confirmed"),
        ("[{by: process:a, at: 2026-07-01}, {by: human:a, at: 2026-07-01}]", "human-reviewed"),
        ("[{by: process:a, at: 2026-07-01}, {by: human:a, at: 2026-01-01}]", "machine-confirmed"),
    ],
)
def test_trust_counts_only_verifications_since_it_was_written(tmp_path, verified, tier):
    generated = "{by: process:x, at: 2026-06-01}"
    assert fields_of(tmp_path, generated=generated, verified=verified).trust == tier


def test_the_walk_is_depth_first_and_stops_at_a_verdict(tmp_path):
    files = {
        "index.md": index("z.md", "sub", "v.md", "a.md") + "![picture](image.md)",
        "z.md": concept("[a](a.md) [back](index.md)"),
        "sub/index.md": index("/sub/s.md"),
        "v.md": concept("[x](behind.md)", type="verdict"),
        **dict.fromkeys(("a.md", "sub/s.md", "behind.md", "image.md", ".hidden.md"), concept()),
    }
    bundle = loaded(tmp_path, files)
    assert bundle.reading_order == ("z.md", "a.md", "sub/s.md", "v.md")
    assert ".hidden.md" not in bundle.files


CLEAN = {
    "a BOM": {"index.md": "\ufeff" + index("a.md"), "a.md": "\ufeff" + concept()},
    "CRLF": {k: v.replace("\n", "\r\n") for k, v in with_note("# H\n[h](#h)\n").items()},
    "CR": {k: v.replace("\n", "\r") for k, v in with_note("# H\n[h](#h)\n").items()},
    "an encoded space": {"index.md": '[a](my%20note.md "t")', "my note.md": concept()},
    "angle brackets": {"index.md": "[a](<my note.md>)", "my note.md": concept()},
    "brackets in a name": {"index.md": "[a](x[1](2).md)", "x[1](2).md": concept()},
    "a decomposed name": {"index.md": "[a](på.md)", normalize("NFD", "på.md"): concept()},
    "a reference": {"index.md": "[a][r]\n\n[r]: a.md", "a.md": concept()},
    "links in code": with_note("`[x](no.md)` `[x](n o.md)`\n\n```\n[x](no.md) [x](n o.md)\n```\n"),
    "indented code": with_note("    [x](no.md) [x](n o.md)\n"),
    "a comment": with_note("<!-- [x](no.md) [x](n o.md) -->\n"),
    "an escaped link": with_note("\\[x](n o.md) [x\\](n o.md)\n"),
    "prose in brackets": with_note("[1](see the appendix.Then) [2](about 3.5)\n"),
    "a footnote": with_note("Text[^1]\n\n[^1]: word\n"),
    "code in a heading": with_note("# Use `x`\n\n[h](#use-x)\n"),
    "repeated headings": with_note("# Mål\n# Mål\n\n[h](#mål-1) [h](#m%C3%A5l)\n"),
    "an HTML id": with_note('<a id="here"></a>\n\n[h](#here)\n'),
    "other hosts": with_note("[a](https://example.org/x.md) <a@example.org> [m](mailto:a@b)\n"),
    "a folder without an index": with_note("[f](img/)\n", **{"img/x.png": b"\0"}),
    "a typed index and a README": {"index.md": concept("", type="index"), "README.md": "Hi"},
}


@pytest.mark.parametrize("case", CLEAN)
def test_these_give_no_finding(lint, case):
    assert lint(CLEAN[case]) == []


def with_fields(**fields):
    return {"index.md": index("a.md"), "a.md": concept(**fields)}


ONE_FINDING = {
    "the wrong case": ({"index.md": index("A.md"), "a.md": concept()}, "broken-link index.md 3"),
    "a bare space": ({"index.md": "\n[a](a b.md)", "a b.md": concept()}, "broken-link index.md 2"),
    "a missing image": (with_note("\n![x](x.png)"), "broken-link a.md 5"),
    "a link in a README": (with_note("", **{"README.md": "[x](x)"}), "broken-link README.md 1"),
    "a colon": (with_fields(description="a: b"), "invalid-frontmatter a.md 3"),
    "an open quote": (with_fields(title='"a', tags="b"), "invalid-frontmatter a.md 3"),
    "a repeated key": (with_fields(title="a\ntitle: b"), "invalid-frontmatter a.md 4"),
    "no closing line": (with_note("") | {"a.md": "---\ntype: x\n"}, "invalid-frontmatter a.md 1"),
    "a list": (with_note("") | {"a.md": "---\n- x\n---\n"}, "invalid-frontmatter a.md 2"),
    "30 February": (with_fields(stale_after="2026-02-30"), "invalid-field a.md 3"),
    "a bad actor": (with_fields(generated="{by: me}"), "invalid-field a.md 3"),
    "a log heading": (with_note("", **{"log.md": "# Log\n## Monday\n"}), "invalid-field log.md 2"),
    "a namesake": (
        {"index.md": index("a/x.md"), "a/x.md": concept(), "b/x.md": concept()},
        "unreachable b/x.md 1",
    ),
    "no index": ({"a.md": concept(), "b.md": concept()}, "missing-index index.md 1"),
    "UTF-16": (with_note("") | {"a.md": concept().encode("utf-16")}, "unreadable-file a.md 1"),
    "Latin-1": (with_note("") | {"a.md": concept("å").encode("cp1252")}, "unreadable-file a.md 4"),
    "an upper-case ending": (with_note("", **{"b.MD": concept()}), "missing-type b.MD 1"),
    "two normal forms": (
        with_note("", **{"å.txt": "", normalize("NFD", "å.txt"): ""}),
        "path-collision å.txt 1",
    ),
    "deep nesting": (with_fields(x="[" * 60 + "]" * 60), "unreadable-file a.md 3"),
    "very deep nesting": (with_fields(x="[" * 200_000), "unreadable-file a.md 3"),
    "an alias in itself": (with_fields(x="&a [*a]"), "unreadable-file a.md 3"),
    "large frontmatter": (with_fields(x="x" * limits.MEGABYTE), "unreadable-file a.md 1"),
}


@pytest.mark.parametrize("case", ONE_FINDING)
def test_these_give_exactly_one_finding(lint, case):
    files, expected = ONE_FINDING[case]
    assert [" ".join(map(str, finding)) for finding in lint(files)] == [expected]


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        (with_fields(description="a: b"), 'description: "a: b"'),
        (with_note("[x](A.md#top)"), "'a.md#top'"),
        (with_note("[x](a)"), "'a.md'"),
        (with_note("[x](old/a.md)"), "'a.md'"),
        (with_note("[x](my note.md)", **{"my note.md": concept()}), "'my%20note.md'"),
        (with_note("# Power use\n[x](#power-us)"), "'power-use'"),
    ],
)
def test_the_hint_says_what_was_meant(cli, files, hint):
    (finding,) = cli("lint", write_files("b", files), "--format", "json").json["findings"]
    assert hint in finding["hint"]


def test_aliases_may_not_expand_without_bound(lint):
    levels = {f"k{n}": f"&k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)}
    assert [rule for rule, _, _ in lint(with_fields(k0="&k0 x", **levels))] == ["unreadable-file"]


def test_a_file_past_the_size_limit_is_not_read(cli):
    os.truncate(write_files("b", with_note("")) / "a.md", limits.MARKDOWN_BYTES + 1)
    result = cli("lint", "b")
    assert result.code == 1
    assert "past the limit of 32 MB" in result.out


def test_too_many_files_are_refused(cli, monkeypatch):
    monkeypatch.setattr(limits, "FILES_PER_BUNDLE", 2)
    result = cli("lint", write_files("b", with_note("", **{"x.txt": ""})))
    assert (result.code, result.err) == (1, "b is past the limit of 2 files a bundle\n")


@pytest.mark.parametrize(
    ("target", "rule"),
    [("../out.md", "link-outside-bundle"), ("gone", "unreadable-file"), (".", "unreadable-file")],
)
def test_a_bad_symlink_is_reported_once_and_never_read(cli, target, rule):
    write_files(".", {"out.md": concept("[secret](secret.md)"), "b/index.md": index("link.md")})
    Path("b/link.md").symlink_to(target)
    findings = cli("lint", "b", "--format", "json").json["findings"]
    assert [(f["rule"], f["path"]) for f in findings] == [(rule, "b/link.md")]


def test_the_same_fault_is_an_error_only_in_a_project_bundle(cli):
    write_files("b", with_note("[x](x.md)"))
    assert (cli("lint", "b").code, cli("lint", "b", "--strict").code) == (0, 1)
    write_files(
        "b", {"mandate.json": {"objective": "Save"}, "a.md": concept("[x](x.md)", type="project")}
    )
    assert "error [broken-link]" in cli("lint", "b").out


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"decision": "maybe"}, "'maybe' is not a decision"),
        ({"measure_type": "led"}, "lacks affected_codes and claimed_saving_nok"),
        ({"realization_rate": "0,8"}, "is not a number"),
        ({"realization_rate": "81"}, "81 times the modelled saving"),
        ({"ingested_at": "2026-01-01"}, "written by ingest"),
        ({"description": '""'}, "no 'description'"),
    ],
)
def test_a_verdict_is_refused_for_its_own_reason(cli, fields, reason):
    verdict = {"type": "verdict", "decision": "approved", "description": "Fine"} | fields
    report = cli(
        "lint",
        write_files("b", project() | with_fields(**verdict) | {"project.md": None}),
        "--format",
        "json",
    ).json
    assert [(f["rule"], reason in f["message"]) for f in report["findings"]] == [
        ("invalid-verdict", True)
    ]
