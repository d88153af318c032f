import io
import json
from pathlib import Path

import pytest

from tests.factory.files import pdf, snapshot, word, xlsx
from tests.support import concept, index, write_files

START = ("init", "bundles/fv44", "--project-id", "FV44")
MEASURE = ("--measure", "LED", "--codes", "76.30", "--saving", "120 000")
WORDS = ("--project", "Veglys på fv. 44", "--constraints", "Minst 5 lx", "--measurement", "Måler")


@pytest.fixture(autouse=True)
def material(cli):
    rows = [["Postnr", "Enhet", "Mengde", "Enhetspris"], ["76.30", "stk", 250, "kr 4 200,-"]]
    files = {
        "priser.xlsx": xlsx([["Tilbud"], *rows]),
        "docs/Tilstand på anlegget.docx": word(lambda it: it.add_paragraph("250 armaturer")),
        "docs/krav.pdf": pdf([["Minst 5 lx"]]),
    }
    write_files(".", files)


def rules(cli):
    return [it["rule"] for it in cli("lint", "--format", "json").json["findings"]]


def test_a_sheet_and_two_documents_become_a_bundle_that_passes_the_gate(cli):
    assert cli(*START, "--prices", "priser.xlsx", "--docs", "docs").code == 0
    assert sorted(rules(cli)) == ["missing-validator-input", *["unfilled-placeholder"] * 3]
    assert cli("gate", "--no-site").code == 1
    assert cli("init", "bundles/fv44", *MEASURE, *WORDS).code == 0
    gate = cli("gate", "--no-site", "--verbose")
    assert (gate.code, rules(cli)) == (0, [])
    assert "VALIDATED" in gate.out
    context = cli("context", "bundles/fv44").out
    assert all(words in context for words in ("250 armaturer", "Minst 5 lx", "Veglys på fv. 44"))
    assert "Open questions" not in context


def test_nothing_is_invented_and_what_is_open_is_listed_by_role(cli):
    report = cli(*START, "--format", "json").json
    assert len(report["open_questions"]) == 11
    assert [it.name for it in Path("bundles/fv44").glob("*.json")] == ["mandate.json"]
    assert json.loads(Path("bundles/fv44/mandate.json").read_bytes())["approaches"] == []
    assert "## Domain expert\n\n- Which measures" in Path("bundles/fv44/README.md").read_text()


def test_the_same_answers_again_change_nothing(cli):
    more = ("--prices", "priser.xlsx", "--docs", "docs", "--approach", "Dimming: lite trafikk")
    command = (*START, *MEASURE, *WORDS, *more, "--dimension", "lys=76")
    assert cli(*command).code == 0
    assert cli(*command, "--format", "json").json["changed"] == []
    assert rules(cli) == []


def test_a_terminal_is_asked_what_it_did_not_say_in_order(cli, monkeypatch):
    typed = ["FV44", "absent.csv", "priser.xlsx", "LED", "76.3", "76.30", "120000", "", "", ""]
    typed += ["Minst 5 lx", "", "Dimming: lite trafikk", "", "Måler", "", ""]
    typed += ["Godkjent i 2025", "", "all"]
    monkeypatch.setattr("bundlegate.cli.interview.is_possible", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    result = cli("init", "bundles/fv44", "--project", "Veglys", "--format", "json")
    assert "Did you mean '76.30'" in result.err
    assert "What is the project:" not in result.err
    open_options = [it["option"] for it in result.json["open_questions"]]
    assert open_options == ["--literature", "--data-sources", "--judges"]
    mandate = json.loads(Path("bundles/fv44/mandate.json").read_bytes())
    assert [it["id"] for it in mandate["approaches"]] == ["projected-measure", "dimming"]
    assert rules(cli) == []
    assert "verdict" not in Path("bundles/fv44/earlier-judgements.md").read_text()


def test_a_refused_sheet_is_settled_at_the_prompt(cli, monkeypatch):
    rows = "1;A;1;5\n1;A;1;7\n1;B;1;1\n1;C;1;1\n2;B;1;9\n2;C;1;9"
    write_files(".", {"my bids.csv": f"Pos;Kode;Mengde;Enhetspris\n{rows}"})
    typed = ["'my bids.csv'", "--wher", "--where Pos=1", "--merge-duplicates", "", "One", "Two"]
    monkeypatch.setattr("bundlegate.cli.interview.is_possible", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    result = cli(*START, "--project", "Veglys", "--format", "json")
    assert "unrecognized arguments: --wher" in result.err
    assert result.json["baseline"]["total"] == 14
    assert Path("bundles/fv44/constraints.md").read_text().endswith("\nOne\nTwo\n")


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (MEASURE, 1, "needs the cost lines"),
        (MEASURE[:4], 2, "go together"),
        (("--prices", "priser.xlsx", *MEASURE[:5], "120.000"), 1, "either 120 or 120000"),
        (("--prices", "priser.xlsx", *MEASURE[:5], "€500"), 1, "baseline's currency, NOK"),
        (("--prices", "docs/krav.pdf", "--docs", "docs"), 1, "not a CSV"),
        (("--prices", "priser.xlsx", "--dimension", "energy=EL"), 1, "no cost code starts"),
        (("--merge-duplicates",), 2, "need --prices"),
    ],
)
def test_a_refused_init_writes_nothing(cli, options, code, message):
    result = cli(*START, *options)
    assert (result.code, message in result.err) == (code, True), result.err
    assert not Path("bundles").exists()


def test_another_folder_or_project_is_left_alone(cli):
    cli(*START)
    before = snapshot(".")
    assert "did not write" in cli("init", "docs", "--project-id", "X").err
    assert "is the project 'FV44'" in cli("init", "bundles/fv44", "--project-id", "X").err
    assert snapshot(".") == before


def test_a_template_is_stamped_so_that_lint_sees_it_change(cli):
    template = {
        "index.md": index("method/option-a.md"),
        "method/option-a.md": concept("See [terms](/terms.md).\n").replace("\n", "\r\n"),
        "terms.md": concept(derived_from="\n  path: older.md\n  sha256: abc"),
        "unlinked.md": concept(),
        "mandate.json": {"objective": "The template's"},
    }
    write_files("templates/road", template)
    command = (*START, "--prices", "priser.xlsx", *MEASURE, *WORDS, "--template", "templates/road")
    assert "each project has its own: mandate.json" in cli(*command).out
    assert rules(cli) == []
    assert cli(*command, "--format", "json").json["changed"] == []
    write_files("templates/road", {"terms.md": concept("Corrected.")})
    assert rules(cli) == ["template-drift"]
    write_files("templates/road", {"v.md": concept(type="verdict")})
    assert "cannot hand out verdicts" in cli(*command).err
