"""Measures that `init` takes from options, from the prompt and from a sheet."""

import io
import json
from pathlib import Path

import pytest

from tests.factory.files import snapshot, xlsx
from tests.support import write_files

LED = "200 * (96 W - 36 W) * 2 500 timer * 1,20 kr/kWh"
NOTE = "Hallen har 200 armaturer på 96 W. Nye trekker 36 W og står på 2 500 timer i året.\n"
WORDS = ("--project", "Drift av hallen", "--constraints", "Minst 300 lx", "--measurement", "Måler")
MEASURE = ("--measure", "LED", "--codes", "EL", "--calculation", LED)
SHEET = f"""\
Tiltaksliste 2027;;;;;;;;;;

Nr;Tiltak;Kode;Beregning;Besparelse (kr/år);Investering (kr);Tilskudd;Levetid (år);Krever;Utelukker;Ansvarlig
1;Nye armaturer, hall;EL;{LED};;200 * 900 kr;kr 20 000,-;15 år;;;Drift
2;Dimming;el;;4 500,50;12 000;-;10;1;;Drift
3;Nye lysrør;EL;;9E+03;;;;ingen;Nye armaturer, hall;
;Sum;;;49 500,50;;;;;;
"""  # noqa: E501


@pytest.fixture
def init(cli):
    prices = "Kode;Enhet;Mengde;Enhetspris\nEL;kWh;300000;1,20\n76.30;stk;10;500\n"
    write_files(".", {"priser.csv": prices, "docs/Befaring.txt": NOTE, "tiltak.csv": SHEET})
    start = ("--project-id", "HALL", "--prices", "priser.csv", "--docs", "docs")
    assert cli("init", "bundles/hall", *start).code == 0
    return lambda *options: cli("init", "bundles/hall", *options)


def stored(name="mandate.json"):
    return json.loads(Path("bundles/hall", name).read_bytes())


def approaches():
    return {approach["id"]: approach for approach in stored()["approaches"]}


def test_a_calculation_finds_its_source_and_the_gate_agrees_with_the_grade(cli, init):
    result = init(*MEASURE, "--investment", "180 000", "--lifetime", "15", *WORDS)

    assert "VALIDATED (traced)  36 000 NOK a year, from sources/befaring" in result.out
    led = approaches()["projected-measure"]
    assert (led["calculation"], led["investment"], led["lifetime_years"]) == (LED, 180_000, 15)
    assert stored("validator-input.json")["claimed_saving_nok"] == 36_000
    assert cli("lint", "--strict").code == 0
    assert "(traced)" in cli("gate", "-v", "--no-site").out


def test_a_document_that_comes_in_the_same_command_is_found(init):
    write_files(".", {"more/Tilbud.txt": "Tilbudet er 900 kr for hver av 200 armaturer."})

    result = init("--docs", "more", *MEASURE, "--investment", "200 * 900 kr", "--format", "json")

    judgement = result.json["measures"][0]["judgement"]
    assert judgement["evidence"] == "traced"
    assert "tilbud" in judgement["economics"]["investment"]["trace"]["inputs"][1]["source"]


def test_of_two_documents_that_fit_none_is_chosen_until_one_is_named(init):
    write_files(".", {"more/Kopi.txt": f"Fra i fjor.\n\n{NOTE}"})

    unsure = init("--docs", "more", *MEASURE)
    named = init("--measure", "LED", "--citations", "Befaring.txt")

    assert "(assumed)" in unsure.out
    assert "Its figures may come from" in unsure.out
    assert "(traced)" in named.out


def test_a_lone_price_finds_its_source_and_a_lone_count_is_offered_one(init):
    write_files(".", {"more/Tilbud.txt": "Ny pris er 1,05 kr per kWh. Vi kan si opp 2 avtaler."})
    cheaper = ("--measure", "Avtale", "--codes", "EL", "--calculation", "300000 * (1,20 - 1,05)")
    fewer = ("--measure", "Færre", "--codes", "76.30", "--calculation", "2 * 500 kr")

    assert "(traced)  45 000 NOK" in init("--docs", "more", *cheaper).out
    unsure = init(*fewer).out
    assert "(assumed)" in unsure
    assert "may come from sources/tilbud-txt.md. Name the source with --citations" in unsure
    assert "(traced)" in init("--measure", "Færre", "--citations", "Tilbud.txt").out


def test_a_refused_calculation_has_its_amounts_grouped(init):
    refused = init("--measure", "Alt", "--codes", "EL", "--calculation", "400000 kWh * 1,20")
    assert "480 000 is more than EL costs, which is 360 000" in refused.err


def test_an_ingested_copy_of_the_sheet_is_no_source_for_its_own_calculations(init):
    sheet = "Tiltak;Kode;Beregning\nVifte;EL;7 kW * 900 timer * 1,20 kr/kWh\n"
    write_files(".", {"more/liste.csv": sheet})

    assert "(assumed)" in init("--docs", "more", "--measures", "more/liste.csv").out


def test_a_claim_above_the_ceiling_warns_with_both_ways_out(init):
    claim = init("--measure", "Ny avtale", "--codes", "EL", "--saving", "150 000")
    raised = init("--ceiling", "50%")

    assert claim.code == 0
    assert all(words in claim.out for words in ("ceiling of 108 000", "expert", "--ceiling"))
    assert "VALIDATED (ceiling-only)" in raised.out
    assert stored("cost-baseline.json")["max_saving_share"] == 0.5


def test_a_new_name_adds_a_measure_and_a_known_one_changes_it(init):
    init(*MEASURE, "--saving", "36000", "--lifetime", "15")
    init("--measure", "Dimming", "--codes", "EL", "--saving", "5000", "--requires", "led")
    init("--measure", "LED", "--calculation", LED.replace("200", "100"))

    led, dimming = approaches().values()
    assert (led["lifetime_years"], "claimed_saving_nok" in led) == (15, False)
    assert dimming["requires"] == ["projected-measure"]
    assert stored("validator-input.json")["claimed_saving_nok"] == 18_000


def test_a_sheet_gives_one_measure_to_a_row_and_says_what_it_left_out(cli, init):
    result = init("--measures", "tiltak.csv", *WORDS)

    led, dimming, tubes = approaches().values()
    assert (led["investment"], led["grant"], led["lifetime_years"]) == ("200 * 900 kr", 20_000, 15)
    assert (dimming["claimed_saving_nok"], dimming["affected_codes"]) == (4500.5, ["EL"])
    assert dimming["requires"] == tubes["excludes"] == ["nye-armaturer-hall"]
    assert (tubes["claimed_saving_nok"], "investment" in tubes) == (9000, False)
    assert all(words in result.out for words in ("Ansvarlig", "row 7 was left out"))
    assert cli("lint").code == 0


def test_a_second_read_updates_and_keeps_what_the_sheet_has_no_column_for(init):
    init("--measures", "tiltak.csv")
    assert init("--measures", "tiltak.csv", "--format", "json").json["changed"] == []
    init("--measure", "Dimming", "--measure-type", "dimming")
    write_files(".", {"tiltak.csv": SHEET.replace("12 000;-;10", "14 000;-;")})

    report = init("--measures", "tiltak.csv", "--format", "json").json

    assert [it["change"] for it in report["measures"]] == ["unchanged", "updated", "unchanged"]
    dimming = approaches()["dimming"]
    assert (dimming["investment"], dimming["measure_type"]) == (14_000, "dimming")
    assert "lifetime_years" not in dimming


def test_a_workbook_in_english_keeps_a_measure_by_its_id_through_a_new_name(init):
    header = ["ID", "Measure", "Cost code", "Saving", "Saving (kWh)", "Added cost", "Type"]
    for name in ("Fewer visits", "Fewer inspections"):
        rows = [header, ["M1", name, 76.3, ("=500*2", 1000), 77, (250, "#,##0"), "upkeep"]]
        write_files(".", {"m.xlsx": xlsx(rows)})
        assert init("--measures", "m.xlsx").code == 0

    assert stored()["approaches"] == [
        {
            "id": "M1",
            "label": "Fewer inspections",
            "affected_codes": ["76.30"],
            "measure_type": "upkeep",
            "claimed_saving_nok": 1000,
            "added_cost": 250,
        }
    ]
    assert stored("validator-input.json")["measure"] == "Fewer inspections"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (";el;", ";ELL;", "row 5: unknown cost code 'ELL'"),
        (" * 2 500 timer", "", "row 4: 200 * (96 W - 36 W)"),
        ("12 000", "ca. 12 000", "row 5: the investment"),
        ("12 000", "#DIV/0!", "the investment '#DIV/0!' is not a number"),
        ("12 000", "€12 000", "baseline's currency"),
        ("12 000", "-12 000", "must not be negative"),
        ("15 år", "2042", "less than or equal to 200"),
        ("kr 20 000,-", "900 000", "more than the investment"),
        (";10;1;", ";10;9;", "it requires '9', which is no measure"),
        ("15 år;;", "15 år;2;", "require each other"),
        ("Nye lysrør", "dimming", "also that of tiltak.csv, row 5"),
        ("3;Nye lysrør", "3;", "row 6: the measure has no name"),
        ("Investering (kr)", "Investering (1000 kr)", "amounts are scaled"),
        ("Investering (kr)", "Investering (EUR)", "not in the baseline's NOK"),
        (";Kode;", ";Sted;", "no header with"),
    ],
)
def test_a_sheet_with_a_mistake_is_refused_and_nothing_is_written(init, old, new, message):
    write_files(".", {"tiltak.csv": SHEET.replace(old, new)})
    before = snapshot(".")

    result = init("--measures", "tiltak.csv", "--ceiling", "0,4", *WORDS)

    assert (result.code, message in result.err) == (1, True), result.err
    assert snapshot(".") == before


def test_the_interview_takes_a_measure_one_answer_at_a_time(init, monkeypatch):
    typed = ["Hallen", "", "LED", "EL", "200 W * 60 W", "200 * 60 W", LED, "mye", "180 000", "15"]
    typed += ["Ny avtale", "EL", "150 000", "50 %", "0", "", "tiltak.csv"]
    monkeypatch.setattr("bundlegate.cli.interview.is_possible", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))

    result = init()

    assert all(
        words in result.err
        for words in ("and not NOK", "(assumed)", "(traced)", "above the ceiling")
    )
    led, contract, *from_sheet = approaches().values()
    assert (led["investment"], led["lifetime_years"], contract["investment"]) == (180_000, 15, 0)
    assert (len(from_sheet), stored("cost-baseline.json")["max_saving_share"]) == (3, 0.5)


def test_generated_sentences_follow_the_language_of_the_answers(init):
    assert stored()["objective"] == "Find cost savings in HALL"

    init("--project", "Drift av hallen", "--dimension", "all")

    assert stored()["objective"] == "Finn kostnadsbesparelser i HALL"
    text = "".join(file.read_text() for file in Path("bundles/hall").glob("*.md"))
    assert not any(words in text for words in ("Hard constraints", "Which", "Runs look", "The pro"))
    init("--constraints", "Minst 300 lx")
    assert "FILL IN" not in Path("bundles/hall/constraints.md").read_text()


def test_a_chosen_language_and_an_own_objective_are_kept(cli, init):
    init("--language", "nb")
    init("--language", "en")
    init(*WORDS, *MEASURE)
    assert stored()["objective"] == "Find cost savings in HALL"

    init("--objective", "Halve the bill")
    init("--language", "nb")
    assert stored()["objective"] == "Halve the bill"
    assert cli("lint", "--strict").code == 0


def test_a_source_that_counts_something_else_is_not_traced(init):
    note = "Skolen har 320 elever. Hver lampe sparer 20 W i 2 000 timer."
    write_files(".", {"Skole.txt": note})
    typed = ("--calculation", "320 * 20 W * 2000 timer * 1,20 kr/kWh", "--docs", "Skole.txt")
    said = " ".join(init("--measure", "LED", "--codes", "EL", *typed).out.split())
    assert "VALIDATED (assumed)" in said
    assert "has '320 elever', but the calculation needs the number of 'lampe'" in said


def test_an_unknown_account_is_refused_with_the_codes_that_there_are(init):
    write_files(".", {"konto.csv": "Tiltak;Konto;Besparelse\nLED;1180.1;9000\n"})
    assert "no such line. It has EL" in init("--measures", "konto.csv").err
