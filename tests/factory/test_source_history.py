"""What a second ingest does with sources that share a name, move, vanish or change."""

import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from bundlegate.compiler import markup
from bundlegate.compiler.load.bundle import load_bundle
from tests.factory.files import body_of, snapshot
from tests.support import write_files

LONG = "Et langt avsnitt om lys.\n\n" * 1500
REVIEW = 'adjudication: adjudicated\nverified:\n  - {by: "human:ID", at: 2999-01-01}\n'


@pytest.fixture
def ingest(cli):
    def run(*paths, code=0):
        result = cli("ingest", *paths, "--into", "b", "--format", "json")
        assert result.code == code, result.err
        return {it["input"]: it["status"] for it in result.json["inputs"]}

    return run


def in_force():
    concepts = load_bundle(Path("b")).documents.values()
    return sorted(
        body_of(f"b/{it.path}").strip()
        for it in concepts
        if it.frontmatter.type and it.frontmatter.status != "deprecated"
    )


def replace(path, old, new):
    file = Path(path)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def review(path, more=""):
    replace(path, 'adjudication: "proposed"\n', REVIEW + more)


def fields(path):
    return load_bundle(Path("b")).documents[path].frontmatter


@pytest.mark.parametrize("ending", ["", "/tilbud.txt"])
def test_two_sources_of_one_name_are_both_kept(ingest, ending):
    write_files(".", {"lev1/dok/tilbud.txt": "En", "lev2/dok/tilbud.txt": "To"})
    assert ingest(f"lev1/dok{ending}") == {"tilbud.txt": "added"}
    assert ingest(f"lev2/dok{ending}") == {"lev2/dok/tilbud.txt": "added"}
    write_files(".", {"lev2/dok/tilbud.txt": "Tre"})
    assert ingest("lev1", "lev2") == {"tilbud.txt": "unchanged", "lev2/dok/tilbud.txt": "updated"}
    assert in_force() == ["En", "Tre"]


def test_a_file_is_the_same_however_it_is_named(ingest, cli, monkeypatch):
    write_files(".", {"docs/sub/a.txt": "En"})
    ingest("docs")
    write_files(".", {"docs/sub/a.txt": "To"})
    monkeypatch.chdir("docs/sub")
    assert "1 updated" in cli("ingest", "a.txt", "--into", "../../b").out


def test_a_renamed_folder_is_followed(ingest, cli):
    write_files("docs", {"a.txt": "En", "b.txt": "To", "sub/c.txt": "Tre"})
    ingest("docs")
    review("b/sources/a-txt.md")
    Path("docs").rename("kilder")
    write_files("kilder", {"b.txt": "Fire"})
    shutil.rmtree("kilder/sub")
    assert ingest("kilder") == {"a.txt": "moved", "b.txt": "updated", "sub/c.txt": "deprecated"}
    assert in_force() == ["En", "Fire"]
    assert fields("sources/a-txt.md").trust == "human-reviewed"
    before = snapshot("b")
    assert set(ingest("kilder").values()) == {"unchanged"}
    assert snapshot("b") == before
    assert cli("lint", "b").code == 0


def test_a_source_that_moves_and_changes_leaves_only_its_new_text_in_force(ingest):
    write_files("docs", {"a.txt": "En"})
    ingest("docs")
    shutil.rmtree("docs")
    write_files("kilder", {"a.txt": "To"})
    assert sorted(ingest("kilder").values()) == ["added", "deprecated"]
    assert in_force() == ["To"]


def test_a_renamed_file_keeps_its_concept_and_its_edits(ingest):
    write_files("docs", {"a.txt": "En", "b.txt": "To"})
    ingest("docs")
    replace("b/sources/b-txt.md", "\nTo", "\nTo, rettet")
    Path("docs/a.txt").rename("docs/c.txt")
    Path("docs/b.txt").rename("docs/d.txt")
    assert ingest("docs") == {"c.txt": "moved", "d.txt": "moved"}
    assert in_force() == ["En", "To, rettet"]
    assert fields("sources/a-txt.md").title == "c.txt"


def test_a_deleted_source_is_deprecated_until_it_returns(ingest, cli):
    write_files("docs", {"a.txt": LONG, "b.txt": "To"})
    ingest("docs")
    before = snapshot("b/sources")
    Path("docs/a.txt").unlink()
    assert ingest("docs") == {"b.txt": "unchanged", "a.txt": "deprecated"}
    assert in_force() == ["To"]
    assert "Withdrawn" in cli("context", "b").out
    write_files("docs", {"a.txt": LONG})
    assert ingest("docs")["a.txt"] == "updated"
    assert snapshot("b/sources") == before


def test_a_source_that_was_emptied_is_deprecated(ingest):
    write_files("docs", {"a.txt": "En"})
    ingest("docs")
    write_files("docs", {"a.txt": " "})
    assert (ingest("docs"), in_force()) == ({"a.txt": "deprecated"}, [])


def test_a_source_on_another_machine_stays_in_force(ingest):
    write_files(".", {"theirs/a.txt": "En", "mine/b.txt": "To"})
    ingest("theirs")
    shutil.rmtree("theirs")
    assert (ingest("mine"), in_force()) == ({"b.txt": "added"}, ["En", "To"])


def test_a_changed_source_updates_a_reviewed_concept_and_the_review_lapses(ingest):
    write_files("docs", {"a.txt": "100 kr"})
    ingest("docs")
    review("b/sources/a-txt.md", "tags:\n  - lys\n")
    assert ingest("docs") == {"a.txt": "unchanged"}
    assert fields("sources/a-txt.md").adjudication == "adjudicated"
    write_files("docs", {"a.txt": "120 kr"})
    assert (ingest("docs"), in_force()) == ({"a.txt": "updated"}, ["120 kr"])
    now = fields("sources/a-txt.md")
    assert (now.adjudication, now.trust, now.tags) == ("proposed", "unverified", ("lys",))
    assert "review of sources/a-txt.md has lapsed" in Path("b/log.md").read_text()


def test_a_conflict_with_an_edit_fails_and_the_other_sources_are_written(ingest):
    write_files("docs", {"a.txt": "100 kr"})
    ingest("docs")
    replace("b/sources/a-txt.md", "100 kr", "110 kr")
    write_files("docs", {"a.txt": "120 kr", "b.txt": "To"})
    assert ingest("docs", code=1) == {"a.txt": "left alone", "b.txt": "added"}
    assert in_force() == ["110 kr", "To"]


def stored_without_a_path(name, folder, text):
    """A concept as version 0.2.0 wrote it."""
    at = "2026-01-01T00:00:00Z"
    keys = {"type": "reference", "title": name, "source_file": name, "source_folder": folder}
    keys |= {"source_sha256": sha256(text.encode()).hexdigest(), "ingested_at": at}
    keys |= {"generated": {"by": "process:bundlegate-ingest", "at": at}, "adjudication": "proposed"}
    concept = markup.concept(keys, text)
    digest = sha256(concept.encode()).hexdigest()
    return concept.replace("\n---\n", f'\ningest_sha256: "{digest}"\n---\n', 1)


def test_concepts_with_no_recorded_path_are_recognised(ingest):
    stored = {"a.txt": "docs", "b.txt": "docs", "ny/a.txt": "ny", "borte.txt": "docs"}
    for number, (name, folder) in enumerate(stored.items()):
        write_files("b", {f"sources/{number}.md": stored_without_a_path(name, folder, name)})
    write_files(".", {"b/index.md": "# B\n", "docs/a.txt": "a.txt", "docs/b.txt": "To"})
    write_files(".", {"ny/a.txt": "Tre"})
    review("b/sources/0.md")
    assert ingest("docs") == {"a.txt": "unchanged", "b.txt": "updated", "borte.txt": "skipped"}
    assert ingest("ny") == {"ny/a.txt": "updated"}
    assert in_force() == ["To", "Tre", "a.txt", "borte.txt"]
    assert fields("sources/0.md").trust == "human-reviewed"
    write_files(".", {"annen/docs/a.txt": "Fire"})
    assert list(ingest("annen/docs/a.txt").values()) == ["added"]


def test_a_source_that_shares_its_name_is_withdrawn_when_it_moves_and_changes(ingest):
    write_files(".", {"lev/dok/tilbud.txt": "Pris 200", "x/dok/tilbud.txt": "Pris 1"})
    ingest("lev/dok")
    ingest("x/dok")
    Path("x").rename("y")
    write_files(".", {"y/dok/tilbud.txt": "Pris 2"})
    ingest("y/dok")
    assert in_force() == ["Pris 2", "Pris 200"]


def test_a_concept_whose_frontmatter_is_broken_is_not_ingested_a_second_time(cli, ingest):
    write_files(".", {"dok/tilbud.txt": "Pris 1"})
    ingest("dok")
    replace("b/sources/tilbud-txt.md", "adjudication:", "adjudication: adjudicated\nadjudication:")
    write_files(".", {"dok/tilbud.txt": "Pris 2"})
    before, result = snapshot("b"), cli("ingest", "dok", "--into", "b")
    assert (result.code, snapshot("b")) == (1, before)
    assert "tilbud-txt.md does not load" in result.err
