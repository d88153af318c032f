"""Price sheets as road owners and contractors lay them out."""

import json
from io import BytesIO
from pathlib import Path

import pytest
import xlsxwriter

from tests.factory.files import xlsx
from tests.support import write_files

HEADER = "Postnr;Beskrivelse;Enhet;Mengde;Enhetspris;Sum\n"
NAMES = HEADER.strip().split(";")
MAST, CABLE = "76.34;Mast;stk;10;1000;10000\n", "76.36;Kabel;m;100;50;5000\n"
SHEET = HEADER + MAST + CABLE
LINES = {"76.34": (10, 1000), "76.36": (100, 50)}
WORKBOOK = {"name": "sheet.xlsx"}
NS_3420 = """\
Postnr;NS-kode/Spesifikasjon;Enh.;Mengde;Pris;Sum
01;Elektro;;;;
01.1;WT1.111A;;;;
;LYSARMATUR;;;;
;Antall;stk;10;1 000,00;10 000,00
;Lokalisering: fv. 44;;;;
01.2;WJ2.21;;;;
;KABEL;;;;
;Sum denne side:;;;;10 000,00
Prosjekt Veglys;;;;;
Postnr;NS-kode/Spesifikasjon;Enh.;Mengde;Pris;Sum
;Lengde totalt;m;100;50,00;5 000,00
01.3;AM1.1A;;;;
;Rund sum;;;;3 000,00
01.4;WD2.1;;;;
;Antall;stk;2;;
;Sum denne side:;;;;8 000,00
Akkumulert Kapittel 01:;;;;;18 000,00
"""


def stored():
    return json.loads(Path("cost-baseline.json").read_bytes())


def with_cable(*, hidden=False, look=None, then=()):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, NAMES)
        sheet.write_row(1, 0, ["76.34", "Mast", "stk", 10, 1000, 10000])
        sheet.write_row(2, 0, ["76.36", "Kabel", "m", 100, 50, 5000], workbook.add_format(look))
        sheet.set_row(2, options={"hidden": hidden})
        sheet.write_row(3, 0, then)
    return file.getvalue()


TWO_ROWS = "Postnr;Beskrivelse;Enhet;Mengde;Pris (EUR);\n;;;;Enhetspris;Sum\n"


@pytest.mark.parametrize(
    "header",
    [
        TWO_ROWS,
        "Item;;;Estimated;Unit;Total\nNo.;Description;Unit;Quantity;Price;Price\n",
        "Post-;Beskrivelse;Enhet;Mengde;Enhets-;Sum\nnr.;;;;pris;kr\n",
    ],
)
def test_a_header_may_span_two_rows_and_repeat(baseline, lines, header):
    sheet = header + MAST + header + CABLE
    assert lines(sheet) == LINES
    assert stored()["currency"] == ("EUR" if "EUR" in header else "NOK")
    assert "4 header (rows 1, 2, 4, 5)" in baseline(sheet).out


@pytest.mark.parametrize("parts", ["Materiell;Arbeid", "2025;2026"])
def test_a_price_that_is_divided_below_its_name_needs_a_choice(lines, refused, parts):
    sheet = f"Kode;Mengde;Enhetspris;\n;;{parts}\nA;2;70;30"
    second = parts.partition(";")[2]
    assert f"gives 60 in 1 line  ('Mengde' × 'Enhetspris › {second}')" in refused(sheet)
    assert lines(sheet, "--column", f"unit_cost={second}") == {"A": (2, 30)}


def test_a_first_line_with_a_remark_is_no_second_header_row(lines):
    assert lines("Kode;Mengde;Enhetspris;\nA;RS;kr 500;se vedlegg") == {"A": (1, 500)}


def test_each_part_of_a_long_sheet_gets_both_rows_of_its_header(cli, lines):
    write_files(".", {"p.csv": TWO_ROWS + "".join(f"A{n};x;m;2;5;10\n" for n in range(2000))})
    assert cli("ingest", "p.csv", "--into", "b").code == 0
    assert len(lines(Path("b"))) == 2000


def test_a_post_has_its_figures_on_a_later_row(baseline, lines):
    assert lines(NS_3420) == {"01.1": (10, 1000), "01.2": (100, 50), "01.3": (1, 3000)}
    assert stored()["items"]["01.1"]["description"] == "WT1.111A LYSARMATUR"
    out = baseline(NS_3420).out
    assert "3 of 3 sums" in out
    assert "1 unpriced (row 16)" in out


def test_a_post_lends_its_code_to_one_row_only(lines):
    assert list(lines(HEADER + "12;Rigg;;;;\n;Brakke;stk;1;5;5\n;Gjerde;m;2;3;6")) == ["12", "R4"]


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET + "90;Mva 25 %;RS;1;3750;3750\n;Sum inkl. mva;;;;18750",
        SHEET + "Sum\u00a0eks. mva;;;;;15000",
        SHEET + "MVA;Merverdiavgift;%;25;150;3750",
        SHEET + ";Merverdiavgift;;0,25;15000;3750\n;Tilbudssum;;;;18750",
        SHEET + "Sum eks. mva;;;;;15000\n25 % mva;;;25 %;;3750\nTilbudssum;;;;;18750",
        SHEET + ";Sum inkl. merverdiavgift;;;;18750\n;Sum inkl. m.v.a.;;;;18750",
        SHEET + ";Uforutsett;%;10;;1500\n;Totalt;;;;16500",
        SHEET + "7;Vegutstyr;RS;1;15000;15000",
        SHEET + "99;Sum kapittel 7;RS;1;15000;15000",
        HEADER + "76.3;Belysning;RS;;;15000\n" + MAST + CABLE,
        HEADER + "7;Utstyr;RS;1;15000;15000\n76.3;Lys;RS;1;15000;15000\n" + MAST + CABLE,
        HEADER + "0;Totalsum;RS;1;15000;15000\n" + MAST + CABLE,
        HEADER + MAST + "Prosess;Kabler;;;;\n" + CABLE,
        HEADER + MAST + "Postnr;Tekst;Enhet;Antall;Stykkpris;Sum\n" + CABLE,
        SHEET.replace("76.", "76,"),
        SHEET.replace("Mengde", "Anslått mengde"),
    ],
)
def test_each_line_is_counted_once_and_tax_never(lines, sheet):
    assert lines(sheet) == LINES


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("12;Rigg;RS;1;9;9\n12.1;Rigg;RS;1;9;9", {"12.1": (1, 9)}),
        (
            "1.1;;RS;;;8\n1.10;;RS;;;4\n1.11;;RS;;;4",
            {"1.1": (1, 8), "1.10": (1, 4), "1.11": (1, 4)},
        ),
        ("12;Rigg;;;3000;3000", {"12": (1, 3000)}),
        ("12;Rigg og drift, rund sum;;;;3000", {"12": (1, 3000)}),
        ("12;Mva-rådgivning;time;2;900;1800", {"12": (2, 900)}),
        ("99;Påslag;%;10;15000;1500", {"99": (10, 150)}),
        ("EL;Strøm;øre/kWh;1000;85;850", {"EL": (1000, 0.85)}),
    ],
)
def test_lump_sums_and_shares(lines, rows, expected):
    assert lines(HEADER + rows) == expected


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET + "99;Sum kapittel 7;RS;1;16000;16000", "the sheet's sum is 16000"),
        (SHEET + "77;Skap;stk;1;700;Utgår", "the sheet says 'Utgår'"),
        (SHEET + "99;Påslag;%;10;15000;", "percent or øre"),
        (SHEET + "EL;Strøm;øre/kWh;1000;85;", "percent or øre"),
        (SHEET + "12.okt;Grøft;m;1;5;5", "the date 12.okt"),
        (SHEET + "01.02.2026;Grøft;m;1;5;5", "the date 01.02.2026"),
        (MAST + HEADER + CABLE, "under no price header"),
        ("Kode;Mengde;Enhetspris;Rabatt %\nA;2;100;0\nB;2;100;20", "row 3: 20"),
        (
            "Kode;Mengde;Enhetspris;Prisenhet\nA;2;5;1\nB;500;80;100",
            "includes it:\n  sheet.csv, row 3",
        ),
        (
            "Kode;Mengde;Faktor;Enhetspris\nA;2;1,00;5\nB;2;1,05;5",
            "includes it:\n  sheet.csv, row 3",
        ),
        ("Kode;Antall;Timer;Timepris\nA;2;100;900", "--column unit_cost"),
    ],
)
def test_what_would_be_lost_or_misread_is_refused(refused, sheet, message):
    assert message in refused(sheet)


def test_a_code_may_stand_at_several_places(lines, refused):
    sheet = f"Sted;{HEADER}A1;{MAST};{CABLE}A2;{MAST};{CABLE}"
    assert "--column section=NAME" in refused(sheet)
    by_place = {f"{place}/{code}": LINES[code] for place in ("A1", "A2") for code in LINES}
    assert lines(sheet, "--column", "section=Sted") == by_place


def test_lines_below_the_last_sum_are_named(baseline):
    out = baseline(SHEET + ";Sum kapittel 76;;;;15000\n77;Skap;stk;1;700;700").out
    assert "below the last sum, and so in no sum: 77." in out


def test_a_hidden_row_counts_only_if_a_sum_or_the_user_says_so(lines, refused):
    hidden = with_cable(hidden=True)
    assert "row 3: 76.36" in refused(hidden, **WORKBOOK)
    assert lines(hidden, "--hidden-rows", "read", **WORKBOOK) == LINES
    assert list(lines(hidden, "--hidden-rows", "skip", **WORKBOOK)) == ["76.34"]
    assert lines(with_cable(hidden=True, then=["Sum", "", "", "", "", 15000]), **WORKBOOK) == LINES
    without = with_cable(hidden=True, then=["Sum", "", "", "", "", 10000])
    assert "--hidden-rows skip" in refused(without, **WORKBOOK)


def test_a_hidden_row_is_still_hidden_once_ingested(cli):
    write_files(".", {"sheet.xlsx": with_cable(hidden=True), "b/index.md": "# B\n"})
    assert cli("ingest", "sheet.xlsx", "--into", "b").code == 0
    derive = "baseline", "b", "--project-id", "P", "--out", "out.json"
    assert "some priced rows are hidden" in cli(*derive).err
    assert cli(*derive, "--hidden-rows", "skip").code == 0
    assert list(json.loads(Path("out.json").read_bytes())["items"]) == ["76.34"]


def test_a_struck_row_is_no_line(lines, refused):
    struck = with_cable(look={"font_strikeout": True})
    assert "'50' is struck through" in refused(struck, **WORKBOOK)
    assert list(lines(struck, "--where", "Postnr!=76.36", **WORKBOOK)) == ["76.34"]


@pytest.mark.parametrize(
    ("number_format", "currency"),
    [
        ("#,##0.00 [$€-407]", "EUR"),
        ('#,##0.00 "SEK"', "SEK"),
        ("$#,##0.00", "USD"),
        ('"R$" #,##0.00', "BRL"),
        ('_-"kr"\\ * #,##0.00_-;\\-"kr"\\ * #,##0.00_-', "NOK"),
        ("[$-414]#,##0.00\\ _€", "NOK"),
    ],
)
def test_a_format_may_name_the_currency(lines, number_format, currency):
    workbook = with_cable(look={"num_format": number_format})
    assert lines(workbook, **WORKBOOK) == LINES
    assert stored()["currency"] == currency
    lines(workbook, "--currency", "DKK", **WORKBOOK)
    assert stored()["currency"] == "DKK"


@pytest.mark.parametrize(
    ("sheet", "currency"),
    [
        ("Alle priser i EUR\n" + SHEET, "EUR"),
        ("Prices in CAD\n" + SHEET.replace(";50;", ";$50;"), "CAD"),
        (SHEET.replace("Sum", "Sum (EUR)"), "EUR"),
        (HEADER + ";;;;SEK;SEK\n" + MAST, "SEK"),
        ("Prisene justeres etter kursen på EUR\n" + SHEET, "NOK"),
    ],
)
def test_a_title_may_name_the_currency(lines, sheet, currency):
    lines(sheet)
    assert stored()["currency"] == currency


def test_a_scale_in_a_format_is_not_overlooked(refused):
    assert "--price-scale" in refused(with_cable(look={"num_format": '0 "TNOK"'}), **WORKBOOK)


def test_scale_and_currency_survive_an_ingest(cli, lines, refused):
    rows = [["Alle beløp i 1000 kr"], NAMES, ["A", "Mast", "stk", 2, 5, 10]]
    euros = with_cable(look={"num_format": "0.00 [$€-407]"})
    write_files(".", {"a.xlsx": xlsx(rows), "b.xlsx": euros})
    for name in "ab":
        assert cli("ingest", f"{name}.xlsx", "--into", name).code == 0
    assert "--price-scale" in refused(Path("a"))
    assert lines(Path("b")) == LINES
    assert stored()["currency"] == "EUR"


def test_a_filter_takes_a_post_whole(lines):
    assert list(lines(NS_3420, "--where", "Postnr!=01.1")) == ["01.2", "01.3"]
    assert lines(NS_3420, "--where", "Postnr=01.2") == {"01.2": (100, 50)}


def test_a_filter_loses_no_row_under_a_merged_cell(baseline, lines):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Sted", "Kode", "Mengde", "Enhetspris"])
        sheet.merge_range(1, 0, 2, 0, "A1")
        for row, cells in enumerate([["A", 1, 5], ["B", 1, 6], ["C", 1, 7]], 1):
            sheet.write_row(row, 1, cells)
    arguments = (file.getvalue(), "--where", "Sted=A1")
    assert list(lines(*arguments, **WORKBOOK)) == ["A", "B"]
    assert "1 with nothing to filter by (row 4)" in baseline(*arguments, **WORKBOOK).out


def test_the_largest_sum_is_reported_without_tax(baseline):
    sheet = SHEET + ";Mva;;;;3750\n;Tilbudssum;;;;18750"
    assert "its largest sum is 15 000" in baseline(sheet).out


def test_a_merged_code_is_shared_but_a_merged_price_is_not_guessed(lines, refused):
    def merged(column):
        file = BytesIO()
        with xlsxwriter.Workbook(file) as workbook:
            sheet = workbook.add_worksheet()
            rows = [["Kode", "Mengde", "Enhetspris"], ["A", 1, 5], ["B", 2, 5], ["C", 1, 7]]
            for row, cells in enumerate(rows):
                sheet.write_row(row, 0, cells)
            sheet.merge_range(1, column, 2, column, rows[1][column], workbook.add_format())
        return file.getvalue()

    assert lines(merged(0), **WORKBOOK) == {"A": (3, 5), "C": (1, 7)}
    assert "share a merged price cell" in refused(merged(2), **WORKBOOK)
