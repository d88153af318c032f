"""`review` makes a concept count as evidence, and changes nothing else."""

import asyncio
from pathlib import Path

import pytest

from bundlegate.api import Workspace
from bundlegate.compiler.load.bundle import load_bundle
from tests.factory.files import snapshot
from tests.support import concept, index, write_files

TYPED = (
    "---\n# Notat\ntype: reference\nverified: {by: 'process:sjekk', at: 2020-01-01}\n---\nText\n"
)


def state(path):
    fields = load_bundle(Path("b")).documents[path].frontmatter
    return fields.adjudication, fields.trust


def test_a_review_holds_until_the_source_changes(cli):
    write_files(".", {"a.txt": "100 kr"})
    cli("ingest", "a.txt", "--into", "b")
    assert cli("review", "b/sources/a-txt.md", "--by", "ID").out == "reviewed  b/sources/a-txt.md\n"
    assert "1 unchanged" in cli("ingest", "a.txt", "--into", "b").out
    assert state("sources/a-txt.md") == ("adjudicated", "human-reviewed")
    assert cli("lint", "b", "--strict").code == 0
    write_files(".", {"a.txt": "120 kr"})
    assert "has lapsed" in cli("ingest", "a.txt", "--into", "b").out
    assert state("sources/a-txt.md") == ("proposed", "unverified")


def test_comments_line_endings_and_other_reviewers_stay(cli):
    write_files("b", {"index.md": index("a.md"), "a.md": TYPED.replace("\n", "\r\n")})
    for _ in range(2):
        assert cli("review", "b/a.md", "--by", 'Æ "Ø": #1').code == 0
    text = Path("b/a.md").read_bytes()
    assert text.startswith(b"---\r\n# Notat\r\ntype: reference\r\n")
    assert (text.count(b"process:sjekk"), text.count(b"human:")) == (1, 1)
    assert state("a.md") == ("adjudicated", "human-reviewed")


def test_a_folder_marks_the_concepts_in_force_inside_it(cli):
    files = {"f/a.md": concept(), "f/old.md": concept(status="deprecated"), "b.md": concept()}
    write_files("b", {"index.md": index(*files), "f/index.md": index("a.md"), **files})
    result = cli("review", "b/f", "--by", "ID", "--format", "json").json
    assert (result["reviewed"], list(result["skipped"])) == (["b/f/a.md"], ["b/f/old.md"])
    assert state("b.md") == ("unknown", "unverified")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("b/index.md", "not a concept"),
        ("b/none.md", "does not exist"),
        ("b/future.md", "in the future"),
        ("b/odd.md", "as a list"),
    ],
)
def test_what_cannot_be_marked_stops_the_whole_review(cli, path, message):
    future = "---\ntype: x\ngenerated: {by: 'human:ID', at: 2999-01-01}\n---\n"
    files = {"a.md": concept(), "future.md": future, "odd.md": concept(verified="yes")}
    write_files("b", {"index.md": index(*files), **files})
    before = snapshot("b")
    result = cli("review", "b/a.md", path, "--by", "ID")
    assert (result.code, message in result.err, snapshot("b")) == (1, True, before)


def test_a_program_ingests_and_reviews_from_any_directory(tmp_path, capsys):
    write_files(tmp_path, {"docs/a.txt": "En"})
    workspace = Workspace.open(tmp_path)

    async def work():
        [added] = workspace.ingest("docs", into="b").inputs
        return workspace.review(f"b/{added.concepts[0]}", by="ID")

    assert asyncio.run(work()) == [((tmp_path / "b/sources/a-txt.md").as_posix(), "")]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("earlier", ["process:sjekk", "human:other"])
def test_a_review_lapses_when_the_text_is_edited(cli, earlier):
    write_files("b", {"index.md": index("a.md"), "a.md": TYPED.replace("process:sjekk", earlier)})
    cli("review", "b/a.md", "--by", "ID")
    assert cli("lint", "b", "--strict").code == 0
    reviewed = Path("b/a.md").read_text()
    write_files("b", {"a.md": reviewed.replace("Text", "Another text")})
    assert state("a.md") == ("proposed", "unverified")
    assert "lapsed-review" in cli("lint", "b").out
    cli("review", "b/a.md", "--by", "second")
    assert state("a.md") == ("adjudicated", "human-reviewed")
    assert cli("lint", "b", "--strict").code == 0


def test_a_review_outlasts_a_new_key_and_other_line_endings(cli):
    write_files("b", {"index.md": index("a.md"), "a.md": TYPED + "More\n"})
    cli("review", "b/a.md", "--by", "ID")
    saved = Path("b/a.md").read_text().replace("# Notat", "tags: [veg]") + "\n"
    Path("b/a.md").write_bytes(saved.replace("\n", "\r\n").encode("utf-8-sig"))
    assert state("a.md") == ("adjudicated", "human-reviewed")


def test_a_review_written_by_hand_needs_no_hash(cli):
    lapsed = "{by: 'human:A', at: 2026-01-01, text_sha256: abc}"
    fields = f"adjudication: adjudicated\nverified: [{lapsed}, {{by: 'human:B', at: 2026-06-01}}]"
    write_files("b", {"index.md": index("a.md"), "a.md": f"---\ntype: x\n{fields}\n---\nText\n"})
    assert state("a.md") == ("adjudicated", "human-reviewed")
