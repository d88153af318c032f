"""What people read on the terminal: it fits a screen, hides no fault, and uses plain words."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from bundlegate.cli.main import COMMANDS
from tests.support import REPOSITORY, project, write_files

COLUMNS, LINES = 100, 42
STATED = "--proposals-from-mandate"
GATE, PORTFOLIO_RUN = ("gate", "--no-site"), ("run", "--portfolio", STATED)
BANNED = re.compile(
    r"IR projection|items_seen|this run carries|feasible|expert-proposed|NOK modelled|\(es\)"
)
UNGROUPED = re.compile(r"(?<![\w.])\d{4,}(\.\d\d?)? (NOK|expected|claimed|tokens)\b(?!\)|/| \*)")
LED = {"id": "led", "label": "New lamps", "affected_codes": ["EL"], "claimed_saving_nok": 30_000}


@pytest.fixture
def history(examples):
    """The examples with their settings, goals and verdicts."""
    shutil.copytree(REPOSITORY / "ledger/inbox", "ledger/inbox")
    for name in ("bundlegate.toml", "goals.json"):
        shutil.copy(REPOSITORY / name, name)


def with_mandate(*approaches, **baseline_keys):
    mandate = {"objective": "Save", "approaches": list(approaches)}
    return write_files("bundles/p", project(**baseline_keys) | {"mandate.json": mandate})


def row_of(name, text):
    (row,) = re.findall(rf"^  {name}  .*", text, re.MULTILINE)
    return " ".join(row.split())


@pytest.mark.parametrize("command", [("gate",), PORTFOLIO_RUN, ("portfolio",)])
def test_the_examples_fit_a_screen(cli, history, command):
    result = cli(*command)
    lines = (result.out + result.err).splitlines()
    # A finding stays on one line, for editors to read, and the terminal folds it.
    assert [line for line in lines if len(line) > COLUMNS and "warning [" not in line] == []
    assert sum(1 + max(len(line) - 1, 0) // COLUMNS for line in lines) <= LINES


@pytest.mark.parametrize("command", [GATE, PORTFOLIO_RUN, ("portfolio",)])
def test_the_table_has_each_standing_and_hides_no_rejection_or_doubt(cli, history, command):
    out = cli(*command).out.partition("What to fund")[0]
    assert (
        row_of("led-trinn-1", out)
        == "led-trinn-1 approved traced 445 500 NOK a year 360 855 expert"
    )
    assert row_of("driftsavtale", out) == "driftsavtale failed REJECTED 240 000 NOK a year"
    words = " ".join(out.split())
    assert "claimed 240 000 exceeds the ceiling of 90 000" in words
    assert "gives NOK/h, and not NOK" in words
    assert "which is a draft: 1 200; 30 %; 1 700 timer; 200 kr; 10 512 kWh" in words
    if command == GATE:
        assert "2 of 8 proposals wait for a verdict (2 failed the checks)" in out
    if command != ("portfolio",):
        assert row_of("shared-closures", out) == "shared-closures NOT EVALUATED"
        assert "NOT EVALUATED in 3 mandates: the system's own proposal" in out


@pytest.mark.parametrize("command", [GATE, PORTFOLIO_RUN])
def test_only_a_traced_saving_is_green(cli, history, monkeypatch, command):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    green = re.findall(r"\x1b\[32m(.*?) *\x1b", cli(*command).out)
    assert [words for words in green if words != "Gate passed"] == ["traced"] * 5


def test_details_are_behind_verbose(cli, history):
    for command, details in (
        (GATE, ("LIVE-DRY-RUN OK", "Objective:", "concepts reached", "approved by example")),
        (PORTFOLIO_RUN, ("Objective:", "The sum behind", "approved by example")),
        (("portfolio",), ("Not funded", "-26 803", "559 740 claimed", "approved by example")),
    ):
        brief, verbose = cli(*command).out, cli(*command, "--verbose").out
        assert [words for words in details if words in brief or words not in verbose] == []


def test_a_run_over_several_bundles_announces_each_before_any_result(cli, history):
    announced = cli(*PORTFOLIO_RUN).out.partition("\n\n")[0]
    assert announced.count("Contacts:    no external services") == 1
    for words in ("Stops at:", "BYGG-KONTOR-NORD: 2", "TUNNEL-HAUGLIA: 5", "VEGLYS-FV-SOER: 2"):
        assert words in announced


def test_words_are_plain_and_amounts_are_grouped(cli, history):
    proposal = json.loads(Path("bundles/bygg-energi-mikro/validator-input.json").read_bytes())
    del proposal["project_id"]
    write_files(".", {"p.json": proposal})
    validate = ("validate", "p.json", "--bundle-dir", "bundles/bygg-energi-mikro")
    commands = [
        *(GATE, PORTFOLIO_RUN, (*GATE, "-v"), (*PORTFOLIO_RUN, "-v"), ("portfolio", "-v")),
        ("run", "TUNNEL-HAUGLIA", STATED),
        ("run", "tunnel-2027", "--live-dry-run"),
        validate,
        *(("pending",), ("demo",), ("--help",)),
        *((name, "--help") for name in COMMANDS),
    ]
    texts = {command: "".join(cli(*command)[1:]) for command in commands}
    texts["comment"] = Path("build/comment.md").read_text("utf-8")
    assert "Ceiling: 90 000 NOK a year" in texts[validate]
    for source, text in texts.items():
        assert text, source
        assert not BANNED.search(text), source
        assert not UNGROUPED.search(text), source


def test_portfolio_says_under_each_measure_why_it_is_not_funded(cli, history):
    words = " ".join(cli("portfolio").out.split())
    assert "20 070 expert not funded: it loses money" in words
    assert words.count("not funded:") == 2  # a failed measure has its reason already


def test_a_goal_that_counts_unreviewed_savings_says_so(cli):
    with_mandate(LED)
    write_files(".", {"goals.json": {"target_saving_nok": 10_000}})
    words = " ".join(cli("portfolio", "--goals", "goals.json").out.split())
    assert "reached: 30 000 unreviewed" in words
    assert "With what waits 30 000 NOK a year: 30 000 unreviewed" in words


@pytest.mark.parametrize(
    ("period", "cost", "saving"), [("year", "a year", "a year"), ("total", "in total", "once")]
)
def test_costs_verdicts_and_results_have_their_period(cli, period, cost, saving):
    with_mandate(LED, period=period)
    assert re.search(rf"Anchored: .* NOK {cost};", cli("run", "P", STATED).out)
    said = "--by", "expert", "--reason", "It holds."
    adjusted = cli("verdict", "led", "adjust", "--rate", "50%", *said).out
    assert f"30 000 NOK {saving} claimed, 15 000 NOK {saving} expected" in adjusted
    assert f"Saved 9 000 NOK {saving}," in cli("actual", "led", "--saving", "9000", *said).out


def test_json_keeps_plain_numbers(cli, history):
    _, rejected = cli("run", "BYGG-KONTOR-NORD", STATED, "--format", "json").json["outcomes"]
    assert rejected["judgement"]["feasible"] == 90_000
    assert rejected["reason"].startswith("claimed 240000 exceeds the ceiling of 90000")


def test_a_saving_that_comes_once_is_not_called_yearly(cli):
    with_mandate(LED, period="total")
    for command in (GATE, ("run", "P", STATED), ("pending",)):
        out = cli(*command).out
        assert ("30 000 NOK once" in out, "a year" in out) == (True, False)
    assert "30 000 NOK once" in Path("build/comment.md").read_text("utf-8")


def test_the_examples_have_only_their_deliberate_mistake(cli, history):
    (finding,) = cli("lint", "--format", "json").json["findings"]
    assert (finding["rule"], "one-fan-fewer" in finding["message"]) == ("broken-calculation", True)


def test_a_set_that_names_cost_lines_is_warned_of_its_missing_number_files(cli, examples):
    file = examples / "contexts/tunnel-2027/mandate.json"
    mandate = json.loads(file.read_bytes())
    mandate["approaches"][0]["affected_codes"] = ["EL"]
    file.write_text(json.dumps(mandate))
    rules = {each["rule"] for each in cli("lint", file.parent, "--format", "json").json["findings"]}
    assert {"missing-cost-baseline", "missing-validator-input"} <= rules


def test_a_missing_validator_input_is_refused_with_what_to_do(cli):
    bundle = with_mandate(LED)
    (bundle / "validator-input.json").unlink()
    refused = cli("run", "--bundle-dir", bundle, STATED)
    assert (refused.code, "has no validator-input.json" in refused.err) == (1, True)
    command = re.search(r"`bundlegate (.*?)`", refused.err)[1].split()
    assert '"affected_items"' in cli(*command).out


def test_init_writes_a_missing_validator_input_from_the_mandate(cli):
    write_files(".", {"prices.csv": "Code,Description,Quantity,Unit price\nEL,Power,300000,1\n"})
    assert cli("init", "b", "--project-id", "P", "--prices", "prices.csv").code == 0
    write_files("b", {"mandate.json": {"objective": "Save", "approaches": [LED]}})
    assert cli("init", "b").code == 0
    assert json.loads(Path("b/validator-input.json").read_bytes())["measure"] == "New lamps"


@pytest.mark.parametrize("ending", ["= 7500", "=7 500 kr", "≈ 7,500 NOK a year"])
def test_a_formula_that_ends_in_its_result_is_told_so(cli, ending):
    with_mandate(LED | {"calculation": f"= 50 * 150 kWh * 1 NOK/kWh {ending}"})
    assert f"ends in '{ending}'. Leave that out" in cli("run", "P", STATED).out
