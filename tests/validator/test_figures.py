"""The reader of figures, on prose and tables as people write them."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.validator.figures.reader import FigureReader, plain_value, values_in


def values(text):
    return set(map(float, values_in(text)))


def certain_values(text):
    figures = [each for each in FigureReader(text).figures if not each.reads_two_ways]
    return {float(v) for each in figures for v in (each.value, plain_value(each.value, each.unit))}


def read(text):
    return "; ".join(f"{f.value} {f.unit.name}".strip() for f in FigureReader(text).figures)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("de 2 500 eldste", 2500),
        ("de 2\u00a0500 eldste", 2500),
        ("de 2\u202f500 eldste", 2500),
        ("2,500 lamps at 0.85", 2500),
        ("2,500 kr per kWh, eller 0,85", 2.5),
        ("2.500 punkter til 1,00", 2500),
        ("1,00 kr", 1),
        ("kr 12,- per stk", 12),
        ("kr12,50", 12.5),
        ("$1,234.50", 1234.5),
        ("1 234,50", 1234.5),
        ("om lag 10 %", 0.1),
        ("om lag 10 %", 10),
        ("**15** prosent", 0.15),
        ("114W → 70W", 70),
        ("0,70–1,40", 1.4),
        ("10-13", 13),
        ("| a |114|", 114),
        ("It uses 114.", 114),
        ("It uses _114_ watts.", 114),
        ("In 2024 500 lamps failed", 500),
        ("0,125", 0.125),
        ("de 2&nbsp;500 eldste", 2500),
        (r"$2\,500$", 2500),
        ("om lag 10&nbsp;%", 0.1),
        ("en besparelse på 44\n550 kr i året", 44_550),
        ("1 234,567 kr", 1234.567),
        ("a factor of .85", 0.85),
        ("sparer 10–15 %", 0.1),
        ("mellom 7,5 og 15 prosent", 0.075),
        ("12 pst. lavere", 0.12),
        ("0,05 mill. kr", 50_000),
        ("0,05 mill. kr", 0.05),
        ("45 thousand lamps", 45_000),
        ("armatur 2x36W", 36),
        ("114W/70W", 70),
        ("70W-114W", 114),
        ("Pris:12,50", 12.5),
        ("maks.30 stk", 30),
        ("Cost per item: 12.50", 12.5),
        ("Open a comment with `<!--`.\n\nIt uses 114 W.", 114),
    ],
)
def test_a_figure_is_found_however_it_is_spelt(text, value):
    assert value in certain_values(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 500 lamps", 500),
        ("2 500 lamps", 2),
        ("12500 lamps", 2500),
        ("1,00 kr", 100),
        ("0,85", 85),
        ("2,500 lamps at 0.85", 2.5),
        ("the N500 standard", 500),
        ("line EL-12", 12),
        ("Krav 10.4.3", 10.4),
        ("Krav 10.4.3—2", 2),
        ("on 2026-01-15", 2026),
        ("den 15.01.2026", 2026),
        ("see [it](https://example.org/77)", 77),
        ("a note[^7]\n\n[^7]: Word", 7),
        ("7. a list item", 7),
        ("<!-- 4200 -->", 4200),
        ("Bygd i 1978 og pusset opp i 2019.", 2019),
        ("In 2019 lamps failed", 2019),
        ("trinn 4 sparer mest", 4),
        ("i uke 11", 11),
        ("as Survey 2 shows", 2),
        ("er ~~900~~ 90", 900),
        ("er <del>900</del> 90", 900),
        ("(p.12)", 12),
        ("48 000^1^", 1),
        ("| År | kWh |\n|-|-|\n| 2024 | 5 |", 2024),
        ("| Kostnad (1000 kr) |\n|-|\n| 5 |", 1000),
        ("10 lamps", 0.1),
        ("2&nbsp;500 lamps", 500),
        ("en besparelse på 44\n550 kr i året", 550),
        ("a factor of .85", 85),
        ("Pris:12,50", 50),
        ("500m2", 2),
        ("commit 3fa85f64", 85),
        ("var_114", 114),
        ("fra kl. 23.00–05.00", 5),
        ('<img src="a.png" width="300">', 300),
        ('[it](https://example.org/a "Report 77")', 77),
        ("It is <!-- not\n4200 --> unknown", 4200),
        ("<!-- never closed\n\n4200", 4200),
    ],
)
def test_part_of_another_token_is_no_figure(text, value):
    assert value not in values(text)


@pytest.mark.parametrize("value", [2500, 2.5])
@pytest.mark.parametrize(
    "text",
    [
        "2,500 lamps",
        "2,500 lamps, 0,85 and 1.5",
        "# 3.1 Pris\n2,500 kr, se kap. 4.2",
        "2.500 punkter slukkes kl. 23.00",
    ],
)
def test_a_token_that_reads_two_ways_is_uncertain(text, value):
    assert value in values(text)
    assert value not in certain_values(text)


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("Strømmen koster 135 øre per kWh.", "135 øre/kWh"),
        ("ny pris på kr 1 050,- per lisens", "1050 NOK"),
        ("Tilbudet er 546k NOK per år", "546 thousand NOK/year"),
        ("om lag 1,2 mill. kr årlig", "1.2 million NOK/year"),
        ("The fee is £1.2m a year", "1.2 million GBP/year"),
        ("2 500 kr i avslag per måned", "2500 NOK/month"),
        ("17 500 kr eks. mva. per mnd.", "17500 NOK/month"),
        ("Månedsleien er 17 500 kr.", "17500 NOK/month"),
        ("The monthly fee is NOK 900.", "900 NOK/month"),
        ("The switch to monthly washing saves NOK 900.", "900 NOK"),
        ("600 armaturer som vaskes hver måned", "600"),
        ("Timeprisen er 465 kr.", "465 NOK/h"),
        ("1 200 kr per m² og år", "1200 NOK/m²/year"),
        ("De kan stoppes to timer tidligere", "2 h"),
        ("It is down to hours and 1 time a week", "1 per week"),
        ("fra 3 640 til 2 640 timer", "3640 h; 2640 h"),
        ("fra 72 W til 28.", "72 W; 28 W"),
        ("22–28 %", "22 %; 25 %; 28 %"),
        ("3 t", "3 h; 3 tonne"),
        ("12 daa og 2000 brukere", "12 daa; 2000"),
        ("The school is open on 190 school days", "190 day"),
        ("0,8 liter per mil", "0.8 l/mil"),
        ("600 000 kr over fem år", "600000 NOK/longer period; 5 year"),
        ("| Tiltak | Reduksjon (%) |\n|-|-|\n| Natt | 6 |", "6 %"),
        ("| Vifte | Effekt [kW] |\n|-|-|\n| A | 22 |", "22 kW"),
        ("| Post | 1000 kr |\n|-|-|\n| Leie | 462 |", "462 thousand NOK"),
        (
            "Alle beløp i 1000 kr.\n\n| Hva | I fjor |\n|-|-|\n| Leie | 462 |",
            "1000 NOK; 462 thousand NOK",
        ),
        ("| Hva | Verdi |\n|-|-|\n| Driftstid (timer/år) | 900 |", "900 h/year"),
        (
            "| Hva | Mengde | Enhet | Pris (kr) |\n|-|-|-|-|\n| El | 9 | kWh | 2 |",
            "9 kWh; 2 NOK/kWh",
        ),
        ("| Type | Antall |\n|-|-|\n| LED 28 W | 2000 |", "28 W; 2000"),
        ("| Item | Cost per month (EUR) |\n|-|-|\n| Rent | 90 |", "90 EUR/month"),
    ],
)
def test_the_unit_comes_from_the_words_around_a_number(text, figures):
    assert read(text) == figures


def test_a_figure_has_its_own_words_and_a_quote_that_stands_alone():
    text = "Først dette. Lyset står på\n**1&nbsp;900 timer** i året. Så mer.\n\n"
    text += "| Tiltak | Reduksjon (%) |\n|-|-|\n| Natt |  6 |"
    prose, cell = FigureReader(text, first_line=5).figures
    lines = text.split("\n")
    assert prose.quote == "Lyset står på 1 900 timer i året."
    assert lines[prose.line - 5][prose.start : prose.end] == "1&nbsp;900 timer** i året"
    assert (cell.quote, cell.row, cell.column) == (
        "Natt · Reduksjon (%): 6",
        "Natt",
        "Reduksjon (%)",
    )
    assert lines[cell.line - 5][cell.start : cell.end] == "6"


def test_a_large_table_is_searched_and_gives_the_same_figure():
    rows = "".join(f"| Rom A{n} | {n + 100_000} |\n" for n in range(12_000))
    hidden = "\n<!--\n| Skjult | 107 001 |\n-->\n"
    reader = FigureReader(f"| Sted | kWh |\n|-|-|\n{rows}{hidden}")
    [figure] = reader.near(Decimal(107_001))
    assert (figure.quote, figure.line, figure.unit.name) == ("Rom A7001 · kWh: 107001", 7004, "kWh")


@pytest.mark.parametrize(("group", "point"), [(" ", ","), (",", "."), (".", ","), ("", ".")])
@given(st.integers(1, 10**9).map(lambda cents: Decimal(cents) / 100))
def test_a_written_amount_is_read_as_itself_and_nothing_else(group, point, amount):
    written = f"{amount:,.2f}".translate(str.maketrans({",": group, ".": point}))
    assert values_in(f"Det koster {written} kr.") == {amount}


PIECES = [*"0159 ,.-–%:/[]()^*~|\n٣", "kr", " per ", "&nbsp;", "\n|-|-|\n", "to ", "timer", "<b>"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_figures_within_its_lines(text):
    for figure in FigureReader(text).figures:
        assert 0 <= figure.start < figure.end <= len(text.split("\n")[figure.line - 1])
