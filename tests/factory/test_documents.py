import json
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.authoring.ingest.parts import split_into_parts
from bundlegate.authoring.tables.markdown import read_markdown
from bundlegate.base import extras
from bundlegate.base.text import estimate_tokens
from bundlegate.compiler import edits, markup
from bundlegate.compiler.load.bundle import load_bundle
from tests.factory.files import body_of, html_of, pdf, snapshot, word, xlsx
from tests.factory.test_workbooks import changed
from tests.support import concept, index, write_files

PAGES = 300


@pytest.fixture
def ingest(cli):
    write_files("b", {"index.md": index("own.md"), "own.md": concept()})

    def run(files=None):
        write_files("docs", files or {})
        return cli("ingest", "docs", "--into", "b", "--format", "json")

    return run


def statuses(result):
    return {it["input"]: it["status"] for it in result.json["inputs"]}


def page_lines(page):
    return [" ".join(f"ord{page}x{line}x{n} på veg" for n in range(4)) for line in range(30)]


def long_word():
    def fill(document):
        for page in range(PAGES):
            if page % 30 == 0:
                document.add_heading(f"Kapittel {page // 30}", 1)
            if page % 5 == 0 and page < 200:
                document.add_heading("Generelt", 2)
            document.add_paragraph(" ".join(page_lines(page)))

    return word(fill)


def long_pdf():
    return pdf([[("Generelt", 16)] * (p % 20 == 0) + page_lines(p) for p in range(PAGES)])


def long_text():
    return " ".join(line for page in range(PAGES) for line in page_lines(page))


@pytest.mark.parametrize(
    ("name", "make"), [("a.docx", long_word), ("a.pdf", long_pdf), ("a.txt", long_text)]
)
def test_a_long_document_becomes_small_distinct_concepts_with_all_its_text(cli, ingest, name, make):
    assert ingest({name: make()}).code == 0
    bundle = load_bundle(Path("b"))
    parts = [bundle.documents[path] for path in bundle.reading_order[1:]]
    assert len(parts) == len({part.title for part in parts}) > 30
    assert max(estimate_tokens(part.size) for part in parts) < 8000
    text = "".join(body_of(f"b/{part.path}") for part in parts)
    assert re.findall(r"ord\w+", text) == re.findall(r"ord\w+", long_text())
    assert name == "a.txt" or any("Generelt" in part.title for part in parts)
    assert cli("lint", "b", "--strict").code == 0


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["# ", "## ", "", "- ", "```\n"]), st.integers(0, 6000))))
def test_splitting_loses_no_word(blocks):
    text = "\n\n".join(f"{mark}w{n}\n" + f"x{n} " * size for n, (mark, size) in enumerate(blocks))
    parts = split_into_parts(text)
    assert Counter(re.findall(r"\w+", " ".join(p.text for p in parts))) == Counter(
        re.findall(r"\w+", text)
    )
    assert all(estimate_tokens(len(part.text)) < 7500 for part in parts)


def test_a_long_sheet_keeps_its_header_in_each_part_and_its_total(cli, ingest):
    rows = [[f"{n}.10", "stk", 1.234, "12,50"] for n in range(2000)]
    ingest({"p.xlsx": xlsx([["Tilbud"], ["Kode", "Enhet", "Mengde", "Enhetspris"], *rows])})
    report = cli("baseline", "b", "--project-id", "P", "--format", "json").json
    assert len(report["tables"]) > 5
    assert (report["cost_lines"], report["total"]) == (2000, 30850)


def test_a_split_sheet_repeats_the_header_that_is_in_force(cli, ingest):
    rows = "".join(f"B{n};7;2\n" for n in range(3000))
    ingest({"p.csv": f"Kode;Mengde;Enhetspris\nA;1;5\nKode;Enhetspris;Mengde\n{rows}"})
    assert cli("baseline", "b", "--project-id", "P").code == 0
    items = json.loads(Path("b/cost-baseline.json").read_bytes())["items"]
    assert (len(items), items["B2999"]["unit_cost"]) == (3001, 7)


def test_a_cell_stays_one_cell_of_text(ingest):
    cells = ["a|b", "one\ntwo", "<script>x</script> **b** [l](x.md) `c` &amp;", "end\\"]

    def fill(document):
        for cell, text in zip(document.add_table(2, 4).rows[1].cells, cells, strict=True):
            cell.text = text

    sheet = "a,b,c,d\n" + ",".join(f'"{cell}"' for cell in cells)
    ingest({"t.csv": sheet, "t.xlsx": xlsx([list("abcd"), cells]), "t.docx": word(fill)})
    for kind in ("csv", "xlsx", "docx"):
        assert re.findall("<td>(.*?)</td>", html_of(f"b/sources/t-{kind}.md")) == [
            "a|b",
            "one<br>two",
            "&lt;script&gt;x&lt;/script&gt; **b** [l](x.md) `c` &amp;amp;",
            "end\\",
        ]


@given(st.text("|\\`*_[]()<>&#;!~-:{}a1 \n", max_size=12))
def test_any_cell_reads_back_as_written(text):
    [table] = read_markdown("", markup.table([["a", "b"], [markup.cell(text), "x"]]))
    assert table.rows[1].cells == [text.strip(), "x"]


def test_a_scan_is_reported_and_not_imported(ingest):
    before = snapshot("b")
    assert "looks like a scan" in ingest({"scan.pdf": pdf([[], []])}).err
    assert snapshot("b") == before
    result = ingest({"half.pdf": pdf([["Text"], []]), "photo.jpg": b"x"})
    assert statuses(result) == {"half.pdf": "added", "photo.jpg": "skipped", "scan.pdf": "skipped"}
    log = Path("b/log.md").read_text()
    assert "3 inputs: 1 added, 2 skipped" in log
    assert "no text on 1 of 2 pages" in log


def test_a_second_ingest_changes_nothing(ingest, monkeypatch):
    files = {"a.txt": "One.", "sub/a.txt": "x " * 30_000, "copy.txt": "One.", "scan.pdf": pdf([[]])}
    ingest(files)
    before = snapshot("b")
    monkeypatch.setattr("bundlegate.api.Workspace.timestamp", lambda _: "2099-01-01T00:00:00Z")
    assert ingest().json["changed"] == []
    assert snapshot("b") == before
    assert statuses(ingest({"sub/a.txt": "Short."}))["sub/a.txt"] == "updated"
    assert not list(Path("b/sources").glob("*/*.md"))


def test_hand_written_and_hand_edited_files_are_left_alone(ingest):
    write_files("b", {"sources/a-txt.md": concept("Mine."), "index.md": "# I\r\n\r\nText\r\n"})
    ingest({"a.txt": "One."})
    assert "Mine." in body_of("b/sources/a-txt.md")
    assert Path("b/index.md").read_bytes().startswith(b"# I\r\n\r\nText\r\n\r\n## Sources\r\n")
    file = Path("b/sources/a-txt-2.md")
    file.write_text(file.read_text().replace("One.", "One, corrected."))
    assert statuses(ingest()) == {"a.txt": "unchanged"}
    assert statuses(ingest({"a.txt": "Two."})) == {"a.txt": "left alone"}
    assert "corrected" in file.read_text()


def test_a_failed_ingest_leaves_the_bundle_as_it_was(ingest, monkeypatch):
    before = snapshot("b")
    for name in ("z.docx", "z.pdf", "z.xlsx", "z.txt"):
        result = ingest({"a.txt": "One.", name: b"\0damaged"})
        assert (result.code, name in result.err, snapshot("b")) == (1, True, before)
        Path("docs", name).unlink()
    write = edits.atomic_file

    def disk_fills_up(file):
        if file.name == "a-txt.md":
            raise OSError(28, "No space left on device")
        return write(file)

    monkeypatch.setattr(edits, "atomic_file", disk_fills_up)
    assert (ingest().code, snapshot("b")) == (1, before)


@pytest.mark.parametrize("limit", ["WORD_XML_BYTES", "WORD_ELEMENTS"])
def test_a_word_file_too_large_to_parse_is_refused(ingest, monkeypatch, limit):
    monkeypatch.setattr(f"bundlegate.base.limits.{limit}", 1000)
    assert "past the limit" in ingest({"a.docx": word(lambda it: it.add_paragraph("x"))}).err


def test_nothing_is_read_or_written_through_a_symlink(ingest):
    write_files(".", {"outside/secret.txt": "Secret.", "docs/a.txt": "One."})
    Path("docs/link.txt").symlink_to("../outside/secret.txt")
    Path("b/sources").symlink_to("../outside")
    assert "symlink" in ingest().err
    Path("b/sources").unlink()
    assert statuses(ingest()) == {"a.txt": "added", "link.txt": "skipped"}


def test_a_document_cannot_make_itself_a_verdict(cli, ingest):
    verdict = concept("See [this](other.md).\n", type="verdict", decision="approved")
    ingest({"v.md": verdict, "v.txt": verdict + "Again."})
    for name in ("v-md", "v-txt"):
        fields = markup.fields_of(Path(f"b/sources/{name}.md").read_bytes())
        assert (fields["type"], fields["adjudication"]) == ("reference", "proposed")
        assert {"source_file", "source_sha256", "ingested_at"} <= fields.keys()
        assert "decision: approved" in body_of(f"b/sources/{name}.md")
    assert json.loads(cli("lint", "b", "--format", "json").out)["findings"] == []


def test_a_missing_converter_prints_how_to_install_it(ingest, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    command = ingest({"a.pdf": pdf([["Text"]])}).err.splitlines()[-1]
    assert re.search(r"pip install .*'firecrawl-anydoc.*'pypdfium2", command)
    assert "bundlegate[" not in command


def test_a_sign_before_a_number_does_not_become_a_bullet(cli):
    write_files(".", {"a.txt": "- 5 grader\n+ 3 grader"})
    assert cli("ingest", "a.txt", "--into", "b").code == 0
    assert "- 5 grader\n+ 3 grader" in html_of("b/sources/a-txt.md")


def test_a_file_of_the_same_name_from_another_folder_replaces_nothing(cli):
    write_files(".", {"2025/rapport.txt": "Gammel", "2026/rapport.txt": "Ny"})
    for source in ("2025", "2026/rapport.txt"):
        assert "1 added" in cli("ingest", source, "--into", "b").out
    write_files(".", {"2026/rapport.txt": "Nyere"})
    assert "1 updated" in cli("ingest", "2026", "--into", "b").out
    assert "1 unchanged" in cli("ingest", "2025/rapport.txt", "--into", "b").out
    assert {body_of(it).strip() for it in Path("b/sources").iterdir()} == {"Gammel", "Nyere"}


def test_repeated_headings_keep_the_names_above_them(ingest):
    ingest({"a.csv": ";Nord AS;;Sør AS;\nVare;Pris;Sum;Pris;Sum\nSalt;10;50;12;60\n"})
    header = "| Vare | Nord AS › Pris | Nord AS › Sum | Sør AS › Pris | Sør AS › Sum |"
    assert header in body_of("b/sources/a-csv.md")


def test_a_hidden_column_is_named_in_the_concept(ingest):
    ingest({"a.xlsx": changed(lambda sheet, _: sheet.set_column("C:C", options={"hidden": True}))})
    assert body_of("b/sources/a-xlsx.md").endswith("Hidden columns: Enhetspris\n")
