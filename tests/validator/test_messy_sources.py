"""Sources as people write them, and input that nobody should write."""

from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bundlegate.formats.verdict import ProposalSummary
from bundlegate.validator.figures.reader import FigureReader
from tests.validator.test_calculations import doubts, judged, named
from tests.validator.test_figures import read


def table(*rows):
    heading, *body = ("| " + " | ".join(row.split(";")) + " |" for row in rows)
    return "\n".join([heading, "|---" * (rows[0].count(";") + 1) + "|", *body])


@pytest.mark.parametrize("heading", ["I dag", "I år", "Today", "In year one", "År 1", "Skoledager"])
def test_a_heading_that_says_when_leaves_the_unit_to_the_row(heading):
    note = table(f"Post;{heading};Etter", "Effekt (kW);42;30") + "\n\nDrift: 4 000 timer."
    judgement = judged("(42 - 30) * 4000 * 1.25", note=note)
    assert (judgement.evidence, judgement.saving) == ("traced", 60_000)


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("20 hours a week for 34 weeks a year", "20 h/week; 34 week/year"),
        ("48 000^1^ kWh^2^ per år", "48000 kWh/year"),
        ("4800<sup>1</sup> kWh", "4800 kWh"),
        ("4800¹ kWh", "4800 kWh"),
        ("300 m<sup>2</sup>", "300 m²"),
        ("5 m^2^ og 7 m^3^, 9 m^2", "5 m²; 7 m³; 9 m²"),
        ("40 kr/m^2^ per år", "40 NOK/m²/year"),
        ("10<sup>3</sup>", "10"),
        ("900 kWh [4], \\[5, 6\\]", "900 kWh"),
        ("## 3.2 Lys i 40 rom", "40"),
        ("## 40 LED-rør", "40"),
        ("1/2 kWh", ""),
        ("19 °C og 230 V", "19 °C; 230 V"),
        ("Se s. 14 om fv. 714, Sak 24/1182 og NS-EN 13201.", ""),
        ("Ca. 40, med COP 3. Det er alt. 60 av dem er nye.", "40; 3; 60"),
        ("mellom 07.00 og 16.00", ""),
        ("(3) Vifter", ""),
        (table("Rom;t/år;Wattage;m/mva", "A;3 500;44;7"), "3500 h/year; 3500 tonne/year; 44 W; 7"),
        ("4 mW", "4 mW; 4 MW"),
        ("Antall armaturer er 2000.", "2000"),
        ("Antall armaturer i 2019: 40", "40"),
    ],
)
def test_marks_and_numbering_are_not_read_into_figures(text, figures):
    assert read(text) == figures


@pytest.mark.parametrize(
    "note",
    [
        "Over tre år sparer vi 90 000 kWh.",
        "Vi sparer 90 000 kWh på tre år.",
        "Vi sparer 90 000 kWh i perioden 2025–2028.",
        "It saves 90,000 kWh over its 15-year life.",
        table("Tiltak;5-year saving (kWh)", "LED;90 000"),
    ],
)
def test_a_saving_over_several_years_is_no_yearly_saving(note):
    assert doubts(judged("90000 * 1.25", note=note)) == ["other-period"]


@pytest.mark.parametrize(
    ("note", "calculation", "code", "kinds"),
    [
        ("Sparer 900 kWh per måned i 7 måneder.", "900 * 7 * 1.25", "EL", []),
        ("Sparer 900 kWh per måned i 7 måneder.", "900 * 12 * 1.25", "EL", ["seasonal"]),
        ("It saves 900 kWh a month for four months.", "900 * 1.25", "EL", ["seasonal"]),
        ("Engangsrabatt på 5 000 kr.", "5000 * 12", "LEIE", ["not-per-month"]),
        ("Senk til 19 °C. Det sparer 400 kWh.", "19 * 400 * 1.25", "EL", ["no-count"]),
        ("Senk 2 °C. Det sparer 5 % per grad.", "2 °C * 5 % * 1000000", "EL", []),
        ("Senk to grader. Hver grad sparer 5 %.", "2 * 5 % * 1000000", "EL", []),
        (table("Bygg;Besparelse (kWh)", "A;-900"), "900 * 1.25", "EL", ["has-minus"]),
        (table("Bygg;Endring (kWh)", "A;-900"), "900 * 1.25", "EL", []),
        ("Sparer 200 kWh per døgn.", "200 * 365 * 1.25", "EL", ["assumed"]),
        ("Sparer 900 kWh.", "= 900 kWh X 1,25", "EL", []),
    ],
)
def test_each_doubt_is_named_and_no_other(note, calculation, code, kinds):
    judgement = judged(calculation, code, note=note)
    assert (judgement.outcome_type, doubts(judgement)) == ("validated", kinds)


def test_a_number_that_reads_as_a_name_is_a_doubt_and_one_that_is_absent_is_rejected():
    note = "Vi bytter i Bergen 14 av dem, av 2 500. Hver sparer 50 kWh."
    calculation = "n * e * 1.25"
    assert doubts(judged(named(calculation, n=14, e=50), note=note)) == ["year-or-label"]
    in_table = table("Antall;kWh", "2000;50")
    assert doubts(judged(named(calculation, n=2000, e=50), note=in_table)) == ["year-or-label"]
    assert judged(named(calculation, n=500, e=50), note=note).cause.kind == "not-in-source"


@pytest.mark.parametrize(
    ("rows", "energy", "kinds"),
    [
        ("A;100 B;200 ;300", 300, []),
        ("A;100 B;200 C;400 Alle;700", 700, []),
        ("A;100 B;200 Alle;300", 300, ["may-be-total"]),
        ("A;100 B;200 Nord;300 C;50 D;70 Sør;120 Alle;420", 420, ["may-be-total"]),
        ("A;100 Herav;40 B;200", 300, []),
        ("jan;100 feb;200 mar;300", 600, []),
    ],
)
def test_a_total_under_any_label_is_never_counted_twice_in_green(rows, energy, kinds):
    judgement = judged("sum(Bruk) * 1.25", note=table("Del;Bruk (kWh)", *rows.split()))
    assert (judgement.saving, doubts(judgement)) == (energy * 1.25, kinds)


def test_an_assumed_number_of_months_is_not_multiplied_by_twelve():
    note = "Sparer 900 kWh per måned."
    assert judged("900 * 7 * 1.25", note=note).cause.kind == "two-amounts"
    judgement = judged("900 * 7 måneder * 1.25", note=note)
    assert (judgement.saving, doubts(judgement)) == (7875, ["assumed"])


COSTS = table("Fylke;Vinterdrift", "Nord;35")


@pytest.mark.parametrize(
    ("after", "unit"),
    [
        ("Tabell 2 Kostnader per fylke.\nBeløpene er gitt i 1000 kr.", "thousand NOK"),
        ("*Alle tall i 1000 kr*", "thousand NOK"),
        (table("Fylke;Bru", "Nord;9") + "\n\nAmounts in thousand NOK.", "thousand NOK"),
        ("Neste år føres beløpene i 1000 kr.", ""),
        ("Beløp i 1000 kr:\n\n" + table("Bygg;Leie", "A;9"), ""),
    ],
)
def test_a_caption_below_a_table_gives_its_unit(after, unit):
    assert FigureReader(f"{COSTS}\n\n{after}").figures[0].unit.name == unit


@pytest.mark.parametrize("page", ["(p.9)", "(p. 9)", "Se rapporten (s. 9):"])
def test_a_page_number_above_a_table_is_not_its_unit(page):
    assert FigureReader(f"{page}\n\n{COSTS}").figures[-1].is_bare


def test_rows_with_the_same_label_are_told_apart_by_their_second_cell():
    note = table("Merke;Modell;Pris (kr)", "Lux;Mini;900", "Lux;Maxi;900", "Sol;Mini;700")
    assert [figure.quote for figure in FigureReader(note).figures] == [
        "Lux, Mini · Pris (kr): 900",
        "Lux, Maxi · Pris (kr): 900",
        "Sol · Pris (kr): 700",
    ]


def test_a_proposal_with_no_amount_is_not_said_to_save_zero():
    summary = ProposalSummary.model_construct(claimed_saving_nok=Decimal(0), currency="NOK")
    assert summary.amount(None) == "no amount"


def test_a_share_of_two_lines_goes_to_each_of_them():
    judgement = judged("25 % * (1000000 + 240000)", "EL LEIE", note="Sparer 25 %.")
    assert judgement.evidence == "traced"
    assert {line.code: line.saving for line in judgement.lines} == {"EL": 250_000, "LEIE": 60_000}


NUMBERS = ["0", "1", "12", "100", "1 000", "1,25", "2,500", "1.2.3", "٣", "²", "9" * 39, "2020"]
WORDS = "kWh t % kr øre/kWh mill. mıll m² /år per måned dag °C $ ,- to ſeks over år".split()  # noqa: SIM905
MARKS = [*"|\n-*/()[]^~<>\\", "\u2028", "\n|---|---|\n", "<sup>", "&#0;", "<!--", "sum(A)"]
texts = st.lists(st.sampled_from(NUMBERS + WORDS + MARKS), max_size=25).map(" ".join)
formulas = st.recursive(
    st.tuples(st.sampled_from(NUMBERS[:7]), st.sampled_from(["", "", *WORDS])).map(" ".join),
    lambda inner: st.tuples(inner, st.sampled_from("**/+-"), inner).map(
        lambda parts: f"({' '.join(parts)})"
    ),
    max_leaves=5,
)


@settings(max_examples=150)
@given(texts, formulas | texts.filter(str.strip))
@example("1 mıll kr", "1 mıll")
@example("\u2028\n|---|---|\n1", "1")
def test_any_source_and_any_expression_get_a_judgement(note, calculation):
    assert judged(calculation, note=note).reason


@given(texts)
def test_a_figure_marks_the_digits_that_it_starts_with(text):
    lines = text.split("\n")
    for figure in FigureReader(text).figures if "<" not in text else ():
        assert lines[figure.line - 1][figure.start] == figure.words[0]
