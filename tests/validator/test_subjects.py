"""What a figure counts or weighs, terms that stand twice, and the marks around figures."""

import pytest

from bundlegate.formats.claim import Calculation
from bundlegate.validator.amount import check_amount
from tests.validator.test_calculations import LINES, context_of, doubts, judged, named

LAMPS = "320 * 20 W * 2000 timer * 1,25"
SAVES = "20 W i 2 000 timer"
FANS = "Tiltaket sparer 9 000 kWh, eller 10 %. Viften sparer 4 000 kWh."


def table(*rows):
    lines = [f"| {row.replace(';', ' | ')} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * (rows[0].count(";") + 1), *lines[1:]])


@pytest.mark.parametrize(
    ("note", "calculation", "doubt"),
    [
        (f"Skolen har 320 elever. Hver lampe sparer {SAVES}.", LAMPS, "other-thing"),
        (f"Skolen har 320 elever, og hver lampe sparer {SAVES}.", LAMPS, "other-thing"),
        (f"Vi har 320 ansatte. Hver beboer sparer {SAVES}.", LAMPS, "other-thing"),
        (f"Vi fikk 320 klager. Nye armaturer sparer {SAVES}.", LAMPS, "other-thing"),
        (f"Skolen har 320 elever. Byttet sparer {SAVES}.", LAMPS, "counts-people"),
        ("There are 320 desks. It saves 20 W per fitting for 2000 hours.", LAMPS, "other-thing"),
        (table("Hva;Tall", "Elever;320", "Per lampe;20 W", "Tid;2000 timer"), LAMPS, "other-thing"),
        (f"320 ventiler sparer {SAVES}.", LAMPS.replace("320", "320 motorer"), "other-thing"),
        (
            f"Skolen har 320 elever. Hver lampe sparer {SAVES}.",
            LAMPS.replace("320", "320 elever"),
            "other-thing",
        ),
        (
            f"Vi har 320 biler. Vi sparer {SAVES}.",
            named("lamps * w * h * p", lamps=320, w=20, h=2000, p=1.25),
            "other-thing",
        ),
    ],
)
def test_a_count_of_something_else_is_a_doubt(note, calculation, doubt):
    note += "\n\nStrøm koster 1,25 kr/kWh."
    assert doubts(judged(calculation, note=note)) == [doubt]


@pytest.mark.parametrize(
    ("note", "count"),
    [
        (f"Anlegget har 320 armaturer. Vi sparer {SAVES}.", "320"),
        (f"Vi har 320 lyspunkter. Hver armatur sparer {SAVES}.", "320"),
        (f"Vi bytter 320 gamle lysrør. Hver lampe sparer {SAVES}.", "320 lamps"),
        (f"Av 900 lamper skal 320 byttes. Hver lampe sparer {SAVES}.", "320"),
        (f"Skolen har 320 elever og 320 lamper. Hver lampe sparer {SAVES}.", "320"),
        (f"Vi har 320 stk. Hver lampe sparer {SAVES}.", "320"),
        (f"Bygget har 320 spjeld. De trekker {SAVES}.", "320 stk"),
        (f"Vi har 320 ansatte. Hver ansatt sparer {SAVES}.", "320"),
        (f"Vi har 320 beboere. Vi sparer {SAVES} per person.", "320"),
        (f"Vi har 320 ansatte. De sparer {SAVES}.", "320 ansatte"),
        (f"Vi har 320 PC-er. De ansatte kan spare {SAVES}.", "320"),
        (f"Vi har 320 skap. Hver vifte sparer {SAVES}.", "320 skap"),
        ("Vi har 320 sykler. Lading tar 20 W per sykkel i 2000 timer.", "320"),
        ("Vi har 320 pumpestasjoner. Vi sparer 20 W per stasjon i 2000 timer.", "320"),
        ("Vi har 320 spjeld. Av/på sparer 20 W i 2000 timer per sesong.", "320"),
        ("There are 320 batteries. Charging takes 20 W per battery for 2000 hours.", "320"),
        (f"Vi har 40 rom, med 8 lamper per rom. Hver lampe sparer {SAVES}.", "40 * 8"),
        (table("Rom;Antall;Per armatur;Tid", "Lærerrom;320;20 W;2000 timer"), "320"),
    ],
)
def test_a_count_of_the_right_thing_is_traced(note, count):
    judgement = judged(LAMPS.replace("320", count), note=note)
    assert (judgement.evidence, judgement.saving) == ("traced", 16_000)


def test_a_count_is_held_against_the_unit_of_its_line_and_in_an_investment():
    items = {"LISENS": LINES["LISENS"] | {"unit": "lisenser"}}
    note = "Vi har 60 skrivere. 25 ansatte trenger ikke lisens. Skjermer koster 900 kr per skjerm."
    assert doubts(judged("25 * 1500", "LISENS", note=note, items=items)) == []
    [doubt] = judged("60 * 1500", "LISENS", note=note, items=items).doubts
    assert doubt.text.startswith(
        "note.md has '60 skrivere', but the calculation needs the number of 'lisenser'"
    )
    _, found = check_amount(Calculation(expression="60 * 900 kr"), ["note.md"], context_of(note))
    assert [each.kind for each in found] == ["other-thing"]


@pytest.mark.parametrize(
    ("note", "found"),
    [
        ("Tiltaket kutter 120 tonn CO₂ i året.", ["other-substance"]),
        ("It avoids 120 tonnes of CO2e.", ["other-substance"]),
        ("Vi strør 120 tonn sand.", ["other-substance"]),
        ("Mindre salt kutter utslippet med 120 tonn.", ["other-substance"]),
        (table("Tiltak;CO2 (tonn)", "Saltlake;120"), ["other-substance"]),
        ("Vi sparer 120 tonn veisalt og 30 tonn CO2.", []),
        ("Ved å bruke mer sand sparer vi 120 tonn.", []),
        (table("Tiltak;Salt (tonn);CO2 (tonn)", "Sand;120;8"), []),
    ],
)
def test_a_mass_is_held_against_what_its_line_buys(note, found):
    assert doubts(judged("120 * 1100", "SALT", note=note)) == found


@pytest.mark.parametrize(
    ("note", "calculation", "found"),
    [
        (FANS, "9000 * 1,25 + 1,25 * 9000", ["repeated-term"]),
        (FANS, "(9000 + 9000) * 1,25", ["repeated-term"]),
        (FANS, "9 MWh * 1,25 + 9000 kWh * 125 øre/kWh", ["repeated-term"]),
        (FANS, "(9000 + 4000) * 1,25 + 9000 * 1,25", ["repeated-term"]),
        (FANS, "(9000 - 4000) * 1,25 + (9000 - 4000) * 1,25", ["repeated-term"]),
        (FANS, "1000000 * 10 % * 10 %", ["repeated-factor"]),
        (FANS, "9000 * 1,25 + 4000 * 1,25", []),
        (table("Bygg;Spart (kWh)", "A;9 000", "B;9 000"), "9000 * 1,25 + 9000 * 1,25", []),
        ("LED gir 10 %. Styring gir 10 %.", "1000000 * (1 - (1 - 10 %) * (1 - 10 %))", []),
        ("Her er 20 lamper på 20 W i 2000 timer.", "20 * 20 * 2000 * 1,25", []),
    ],
)
def test_what_is_counted_more_often_than_it_is_given_is_a_doubt(note, calculation, found):
    assert doubts(judged(calculation, note=note)) == found


@pytest.mark.parametrize(
    ("note", "calculation", "code", "saving"),
    [
        ("30 000 liter", "30000 litres / 1000 litres/m³ * 50 kr/m³", "VANN", 1500),
        ("30 000 liter", "30000 * 0.001 m³/l * 50", "VANN", 1500),
        ("30 000 kg", "30000 / 1000 kg per tonn * 1100", "SALT", 33_000),
        ("900 W i 2000 timer", "900 / (1000 W/kW) * 2000 * 125 øre/kWh / 100 øre/kr", "EL", 2250),
        ("9 MWh", "9 MWh * 1 000 kWh/MWh * 1,25", "EL", 11_250),
        ("900 kWh per kvartal", "900 * 4 kvartaler/år * 1,25", "EL", 4500),
    ],
)
def test_a_conversion_may_be_written_with_its_units(note, calculation, code, saving):
    items = LINES | {"VANN": {"quantity": 4000, "unit_cost": 50, "unit": "m³"}}
    judgement = judged(calculation, code, note=f"Vi sparer {note}.", items=items)
    assert (judgement.evidence, judgement.saving) == ("traced", saving)


@pytest.mark.parametrize("conversion", ["/ 100 kg/tonn", "* 1000 kg/tonn"])
def test_a_wrong_conversion_with_units_is_not_traced(conversion):
    judgement = judged(f"30 kg {conversion} * 1100", "SALT", note="Vi sparer 30 kg.")
    assert judgement.evidence != "traced"


@pytest.mark.parametrize(
    "mark", ["^7^", "^7, 8^", r"^\[7\]^", "^7)^", "^7-8^", "⁷", "<sup>7</sup>"]
)
@pytest.mark.parametrize(
    "sentence",
    ["900@ kWh per måned", "900 kWh@ per måned", "900 kWh i form@ per måned", "@ 900 kWh/mnd"],
)
def test_a_footnote_mark_is_no_figure_and_changes_none(mark, sentence):
    reader = context_of(f"Vi sparer {sentence.replace('@', mark)}.").files["note.md"].reader
    assert [(each.value, each.unit.name) for each in reader.figures] == [(900, "kWh/month")]


def test_a_figure_in_an_html_table_is_a_doubt_since_its_heading_may_scale_it():
    note = "<table>\n<tr><th>Kutt (%)</th></tr>\n<tr><td>0,2</td></tr>\n</table>"
    assert "in-html-table" in doubts(judged("1000000 * 0,2", note=note))


@pytest.mark.parametrize(
    ("use", "found"),
    [("(3100 + 1850 + 4950)", ["may-be-total"]), ("(3100 + 1850)", []), ("(4950 - 1850)", [])],
)
def test_a_total_that_is_added_to_its_own_rows_is_a_doubt(use, found):
    note = table("Bygg;Spart (kWh)", "Nord;3100", "Sør;1850", "**Sum**;**4950**")
    assert doubts(judged(f"{use} * 1,25", note=note)) == found
