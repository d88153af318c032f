"""Sheets that only resemble the ones that must be refused."""

from pathlib import Path

import pytest

from tests.factory.files import xlsx
from tests.factory.test_layouts import CABLE, HEADER, LINES, MAST, SHEET, WORKBOOK, stored
from tests.support import write_files


@pytest.mark.parametrize(
    "title",
    [
        "Fv. 1000 Hauge–Vik",
        "Rør DN 1000 kr pr. meter",
        "Kontrakt 2026, verdi 12 MNOK",
        "Minste ordre: kr 1 000",
        "Ombygging i Tusenfryd",
        "Paving in Mill Creek",
        "Paving in Thousand Oaks",
        "Base bid (mill and overlay)",
        "Plant (million gallons per day)",
        "Priser inkluderer CAD-tegninger",
        "Prices include CAD drawings",
    ],
)
def test_a_title_that_names_no_scale_and_no_currency(lines, title):
    assert lines(f"{title}\n{SHEET}") == LINES
    assert stored()["currency"] == "NOK"


@pytest.mark.parametrize(
    "title",
    [
        "Budsjett 2026 TNOK",
        "Budsjett 2026, NOK 1000",
        "Overslag i mill. kr",
        "Tall i mill for hele anlegget",
        "Overslag (mill 2026-kroner)",
        "Overslag i hele tusen",
        "Overslag i tusenkroner",
        "Estimate in million dollars",
        "Estimate (thousand NOK)",
    ],
)
def test_a_title_that_names_a_scale(refused, title):
    assert "--price-scale" in refused(f"{title}\n{SHEET}")


@pytest.mark.parametrize(
    "header",
    [
        HEADER + "1;2;3;4;5;6\n",
        HEADER + "(1);(2);(3);(4);(5);(6)=(4)x(5)\n",
        HEADER.replace("Mengde;Enhetspris", "Mengde¹;Enhetspris 2)"),
    ],
)
def test_numbers_in_a_header_are_no_figures(lines, header):
    assert lines(header + MAST + CABLE) == LINES


def test_a_line_may_happen_to_count(lines):
    assert lines("Kode;Mengde;Enhetspris\n1;2;3") == {"1": (2, 3)}


def test_a_remark_beside_a_price_does_not_divide_it(lines):
    assert lines("Kode;Mengde;Enhetspris;\n;;eks. mva;Merknad\nA;2;70;ny") == {"A": (2, 70)}


@pytest.mark.parametrize(
    ("name", "cell"),
    [("Faktor", "100 %"), ("Per", "01.01.2026"), ("Prisenhet", "m2"), ("Rabattgruppe", "12")],
)
def test_a_cell_that_leaves_the_price_alone(lines, name, cell):
    assert lines(f"Kode;Mengde;Enhetspris;{name}\nA;2;70;{cell}") == {"A": (2, 70)}


@pytest.mark.parametrize(
    ("names", "cells", "unit_cost"),
    [
        ("Rabatt %", "20", 80),
        ("Rabatt", "20 %", 80),
        ("Discount", "0,2", 80),
        ("Rabatt", "20", 100),
        ("Faktor", "1,25", 125),
        ("Prisenhet", "per 100", 1),
        ("Prisenhet;Rabatt", "10;50", 5),
    ],
)
def test_the_total_shows_what_a_discount_or_a_factor_does(baseline, lines, names, cells, unit_cost):
    sheet = f"Kode;Mengde;Enhetspris;{names};Sum\nA;30;100;{cells};{30 * unit_cost}"
    assert lines(sheet) == {"A": (30, unit_cost)}
    assert ("after the discount or factor" in baseline(sheet).out) == (unit_cost != 100)


def test_a_discount_does_not_excuse_a_wrong_total(refused):
    sheet = "Kode;Mengde;Enhetspris;Rabatt;Sum\nA;30;100;20;2000"
    assert "30 × 100 is 3000.00, but the sheet says 2000" in refused(sheet)


def test_a_discount_and_column_numbers_survive_an_ingest(cli, lines):
    names = ["Kode", "Tekst", "Mengde", "Enhetspris", "Rabatt", "Sum"]
    workbook = xlsx([names, [1, 2, 3, 4, 5, 6], ["A", "Mast", 30, 100, (0.2, "0%"), 2400]])
    assert lines(workbook, **WORKBOOK) == {"A": (30, 80)}
    write_files(".", {"a.xlsx": workbook})
    assert cli("ingest", "a.xlsx", "--into", "b").code == 0
    assert lines(Path("b")) == {"A": (30, 80)}


def test_an_account_extract_needs_no_unit_cost(lines):
    assert lines("Kode;Antall;Beløp\n1180;400;480") == {"1180": (400, 1.2)}


WORK = "Tekst;Mengde;Enhetspris;Sum\nMaling;10;310;3100\nSparkel;20;45;900\nSum;;;4000\n"


def test_a_large_amount_below_the_last_sum_may_be_the_total(hints):
    sheet = "Kode;Tekst;Mengde;Enhetspris;Sum\nA;Maling;10;310;3100\nB;Sparkel;20;45;900\n"
    offered = hints(sheet + ";Sum kapittel 1;;;4000\nC;Prosjektet;;;4620\n")
    assert offered == {"--rows 2-4": 4000, "--ignore-totals": 8620}


def test_money_in_the_column_of_quantities_is_not_skipped_as_unpriced(refused):
    assert "row 5: 'Arbeid kr 2500'" in refused(WORK + "Arbeid;kr 2500;;\n")


def test_a_sheet_whose_columns_multiply_out_is_a_price_sheet_in_any_language(refused):
    large = [["Työ", "Määrä", "Hinta", "Yhteensä"], ["Seinä", 12, 310, 3720], ["Ovi", 3, 450, 1350]]
    small = [["Code", "Qty", "Rate"], ["A", 2, 5]]
    assert "gives 5 070" in refused(xlsx({"Kaikki": large, "Extra": small}), name="a.xlsx")
