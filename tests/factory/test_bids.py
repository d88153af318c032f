"""Alternates, totals and units: what a sheet means beyond its quantities and prices."""

from pathlib import Path

import pytest

from tests.factory.files import body_of, rewritten, xlsx
from tests.factory.test_layouts import WORKBOOK, stored
from tests.support import write_files

HEADER = "Part;Item No;Description;Quantity;Unit Price;Extension\n"
BASE = ";1;Fence;10;40;400\n;2;Gate;2;300;600\n"
EXTRA = ";3;Shed;5;70;350\n"


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        (
            f"Yard;;;;;1000\n{BASE}Alternate 1;;;;;350\n{EXTRA}Base Bid Total:;;;;;1000",
            "Alternate 1",
        ),
        (f"Yard;;;;;1000\n{BASE}Storage;;;;;350\n{EXTRA}Base Bid Total:;;;;;1000", "Storage"),
        (f"Storage;;;;;350\n{EXTRA}Yard;;;;;1000\n{BASE}Base Bid Total:;;;;;1000", "Storage"),
        (f"{BASE}Total base bid;;;;;1000\n{EXTRA}Total with extras;;;;;1350", "Shed"),
        (f"{BASE}Add Alternate A: a shed;;;;;\nTimber;;;;;\n{EXTRA}", "Add Alternate A: a shed"),
        (f"{BASE}Sum;;;;;1000\n{EXTRA}Sum opsjoner;;;;;350\nTotalt;;;;;1350", "Sum opsjoner"),
        (f"{BASE}Tilbudssum eks. mva;;;;;1000\n{EXTRA}", "Shed"),
        (f"{BASE};3;Opsjon: bod;5;70;350", "Opsjon: bod"),
        (f"{BASE}Alt 2{EXTRA}", "Alt 2"),
    ],
)
def test_alternates_are_left_out_and_named_until_asked_for(baseline, lines, rows, name):
    assert f"Left out as alternates: '{name}' (350.00)" in baseline(HEADER + rows).out
    assert list(stored()["items"]) == ["1", "2"]
    assert set(lines(HEADER + rows, "--alternate", name)) == {"1", "2", "3"}
    assert set(lines(HEADER + rows, "--alternate", "*")) == {"1", "2", "3"}


@pytest.mark.parametrize(
    "rows",
    [
        BASE + ";3;Alternator;5;70;350",
        BASE + ";3;Option board;5;70;350",
        BASE + "Options are priced elsewhere;;;;;\n" + EXTRA,
        BASE + ";3;Option 1;5;70;350\nTotal;;;;;1350",
        BASE + "Alternate 1;;;;;\n" + EXTRA + "Base bid total;;;;;1350",
    ],
)
def test_what_only_sounds_like_an_alternate_or_was_ordered_counts(lines, rows):
    assert len(lines(HEADER + rows)) == 3


def test_one_alternate_is_chosen_and_a_deduction_that_is_not_does_no_harm(lines, refused):
    sheet = f"{HEADER}{BASE}Alternate 1 (shed)\n{EXTRA}Alternate 2\n;4;No gate;1;-300;-300"
    assert list(lines(sheet, "--alternate", "alternate 1")) == ["1", "2", "3"]
    assert "cannot be negative" in refused(sheet, "--alternate", "Alternate 2")
    assert "no alternate is named 'Alternate 3'" in refused(sheet, "--alternate", "Alternate 3")
    assert "only alternates" in refused(f"{HEADER}Option A\n{BASE}Option B\n{EXTRA}")


@pytest.mark.parametrize("name", ["Total Amount", "Ext.", "Verdi", ""])
def test_a_column_that_multiplies_out_is_the_total(lines, refused, name):
    sheet = HEADER.replace("Extension", name) + BASE
    assert "the sheet's sum is 900" in refused(sheet + ";;Total;;;900")
    assert "but the sheet says 530" in refused(sheet + EXTRA.replace("350", "530"))
    assert len(lines(sheet + ";;Total;;;1000")) == 2


def test_a_column_that_only_copies_the_price_is_no_total(lines):
    assert lines("Code;Qty;Rate;Last year\nA;1;50;50\nB;1;70;65") == {"A": (1, 50), "B": (1, 70)}


@pytest.mark.parametrize("name", ["Item Total", "Beløp i alt"])
def test_a_total_is_never_taken_for_a_unit_cost(lines, refused, name):
    sheet = f"Item Code;Quantity;{name}\nL;10;4000\nP;2;18000"
    assert f"--column 'total={name}'" in refused(sheet, "--column", f"unit_cost={name}")
    assert lines(sheet, "--column", f"total={name}") == {"L": (10, 400), "P": (2, 9000)}


@pytest.mark.parametrize("cell", ["NaN", "nan", "Infinity", "-inf", "∞", "$NaN", "undefined"])
@pytest.mark.parametrize("row", ["B;3;{}", "B;{};3"])
def test_a_failed_calculation_is_refused(refused, row, cell):
    assert f"'{cell}' is not a number" in refused("Code;Qty;Rate\nA;1;5\n" + row.format(cell))


def test_a_workbook_that_stores_nan_is_refused(refused):
    workbook = xlsx([["Code", "Qty", "Rate"], ["A", 1, 5], ["B", 3, 777]])
    assert "is not a number" in refused(rewritten(workbook, b">777<", b">NaN<"), **WORKBOOK)


@pytest.mark.parametrize(
    ("rows", "unit"),
    [
        ([["Code", "Qty", "UofM", "Rate"], ["A", 4, "LF", 5]], "LF"),
        ([["Code", "Qty", "Rate"], ["A", "4 m2", 5]], "m2"),
        ([["Code", "Qty", "Rate"], ["A", (4, '0 "stk"'), 5]], "stk"),
        ([["Code", "Qty", "Rate"], ["A", "RS", 20]], "RS"),
        ([["Kode", "Mengde (kWh)", "Enhetspris"], ["A", 4, 5]], "kWh"),
        ([["Code", "Qty", "Unit", "Rate", "Sum"], ["A", 4, "øre/kWh", 500, 20]], "kWh"),
        ([["Code", "Qty", "Unit", "Rate"], ["A1", "", "m", ""], ["", 4, "", 5], ["", 1]], "m"),
    ],
)
def test_a_line_carries_the_unit_of_its_quantity(lines, rows, unit):
    [(quantity, unit_cost)] = lines(xlsx(rows), **WORKBOOK).values()
    assert quantity * unit_cost == 20
    assert [line["unit"] for line in stored()["items"].values()] == [unit]


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (0.045, "0.0%", "4.5%"),
        (0.5, "0%", "50%"),
        (-0.12345, "0.00\\ %", "-12.345%"),
        (4.5, '0.0" %"', "4.5%"),
        (1450.5, '"$"#,##0.00', "$1450.5"),
        (44, '0" W"', "44 W"),
        (1234000, '#,##0," TNOK"', "1234 TNOK"),
    ],
)
def test_ingest_shows_a_number_as_its_own_format_does(cli, number, number_format, shown):
    rows = [["What", "Value"], ["Formatted", (number, number_format)], ["Plain", 7.25]]
    write_files(".", {"a.xlsx": xlsx(rows)})
    assert cli("ingest", "a.xlsx", "--into", "b").code == 0
    text = body_of(next(Path("b/sources").glob("*.md"))).replace("\\", "")
    assert f"| Formatted | {shown} |\n| Plain | 7.25 |" in text
    assert "The sheet shows" not in text


def test_a_share_and_a_unit_in_a_format_survive_an_ingest(cli, lines):
    rows = [["Code", "Qty", "Rate", "Sum"], ["A", (0.1, "0%"), 500, 50], ["B", (3, '0" m"'), 2, 6]]
    write_files(".", {"a.xlsx": xlsx(rows)})
    assert cli("ingest", "a.xlsx", "--into", "b").code == 0
    assert lines(Path("b")) == lines(Path("a.xlsx")) == {"A": (0.1, 500), "B": (3, 2)}
