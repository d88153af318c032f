from datetime import date
from io import BytesIO
from pathlib import Path

import pytest
import xlsxwriter

from bundlegate.base import limits
from tests.factory.files import rewritten, xlsx

HEADER = ["Kode", "Mengde", "Enhetspris"]
NAME = {"name": "sheet.xlsx"}


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v></v>", b"<v/>", b""])
def test_a_formula_with_no_stored_value_is_named(refused, stored):
    workbook = xlsx([HEADER, ["A", 1, 5], ["B", 2, "=C2*2"]])
    workbook = rewritten(workbook, b"</f><v>0</v>", b"</f>" + stored)
    assert "the formula in C3 has no stored value" in refused(workbook, **NAME)


def test_a_calculated_formula_is_read(lines):
    workbook = xlsx([HEADER, ["A", ("=1+2", 3), 0.1 + 0.2], ["B", 1, "=0"]])
    as_excel_saves_it = rewritten(workbook, b' fullCalcOnLoad="1"', b"")
    assert lines(as_excel_saves_it, **NAME) == {"A": (3, 0.3), "B": (1, 0)}


def test_stored_numbers_are_never_read_as_text(lines):
    rows = [HEADER, [(7, "000"), 1.234, "12,50"], [8, (0.125, "0.00"), 1e-05]]
    assert lines(xlsx(rows), **NAME) == {"007": (1.234, 12.5), "8": (0.125, 0.00001)}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([date(2026, 10, 12), 1, 5], "Excel has made it the date"),
        (["A", 1, date(2026, 5, 1)], "is not a number"),
        (["A", 1, ("=1/0", "#DIV/0!")], "'#DIV/0!' is not a number"),
    ],
)
def test_what_excel_has_mangled_is_refused(refused, row, message):
    assert message in refused(xlsx([HEADER, row]), **NAME)


def test_several_price_sheets_need_a_choice(baseline, lines, refused):
    sheets = {"Forside": [["Tilbud"]], "Lys": [HEADER, ["A", 1, 5]], "Vei": [HEADER, ["B", 1, 6]]}
    assert "--sheet NAME" in refused(xlsx(sheets), **NAME)
    assert list(lines(xlsx(sheets), "--sheet", "vei", **NAME)) == ["B"]
    assert list(lines(xlsx(sheets), "--sheet", "Lys", "--sheet", "Vei", **NAME)) == ["A", "B"]
    assert list(lines(xlsx(sheets), "--sheet", "*", **NAME)) == ["A", "B"]
    assert list(lines(xlsx(sheets, hidden=["Vei"]), "--sheet", "*", **NAME)) == ["A"]
    assert "Did you mean 'Lys'" in refused(xlsx(sheets), "--sheet", "Lyss", **NAME)
    assert "not read: Forside, Vei" in baseline(xlsx(sheets, hidden=["Vei"]), **NAME).out


def test_a_damaged_or_boundless_workbook_is_refused(refused):
    assert "cannot be opened" in refused(b"no zip", **NAME)
    workbook = xlsx([HEADER, ["A", 1, 5]])
    assert "cannot be read" in refused(rewritten(workbook, b"<workbook ", b"<"), **NAME)
    far = rewritten(rewritten(workbook, b"C2", b"XFD200000"), b'<row r="2"', b'<row r="200000"')
    assert "past the limit" in refused(far, **NAME)


def test_two_codes_that_excel_has_made_one_are_not_added_up(lines):
    rows = [HEADER, [12.1, 1, 5], [12.2, 1, 6], [12.3, 1, 7], [12.10, 1, 5]]
    assert list(lines(xlsx(rows), "--merge-duplicates", **NAME))[:2] == ["12.1/R2", "12.1/R5"]


def changed(change):
    """The line A, 2 × 100, once `change` has had the sheet and a way to make formats."""
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["A", 2, 100])
        change(sheet, lambda **look: workbook.add_format(look))
    return file.getvalue()


@pytest.mark.parametrize(
    ("number", "number_format", "code"),
    [
        (80704654, r"000\-00000", "807-04654"),
        (763, '00"."00', "07.63"),
        (12345, r"0\.00", "123.45"),
        (12.1, "#,##0.00", "12.10"),
        (1001, "#,##0.00", "1001"),
    ],
)
def test_a_code_is_read_as_its_format_shows_it(lines, number, number_format, code):
    assert list(lines(xlsx([HEADER, [(number, number_format), 1, 5]]), **NAME)) == [code]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda sheet, look: sheet.write_rich_string(
                "C2", look(font_strikeout=1), "100", " 120"
            ),
            "'100 120' is partly struck through",
        ),
        (
            lambda sheet, look: sheet.write_rich_string("C2", "120", look(font_script=1), "1"),
            "'120^1^' is not a number",
        ),
        (lambda sheet, look: sheet.write("C2", "150", look(font_strikeout=1)), "'150' is struck"),
        (lambda sheet, look: sheet.write("A2", "A", look(font_strikeout=1)), "'A' is struck"),
    ],
)
def test_what_is_struck_or_raised_is_not_read_as_plain(refused, change, message):
    assert message in refused(changed(change), **NAME)


def test_a_hidden_price_column_is_read_only_by_name(cli, lines, refused):
    workbook = changed(lambda sheet, _: sheet.set_column("C:C", options={"hidden": True}))
    assert "--column unit_cost=C" in refused(workbook, **NAME)
    assert lines(workbook, "--column", "unit_cost=C", **NAME) == {"A": (2, 100)}
    assert cli("ingest", "sheet.xlsx", "--into", "b").code == 0
    assert "in a hidden column" in refused(Path("b"))


def test_the_limits_hold_for_the_whole_file_and_spare_empty_rows(lines, refused, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 10)
    rows, text = [HEADER, ["A", 1, 5]], "Kode;Mengde;Enhetspris\nA;1;5\n"
    assert "limit of 10 cells" in refused(xlsx({"One": rows, "Two": rows}), **NAME)
    assert "limit of 10 cells" in refused(text + "B;1;5;;;;;")
    assert lines(text + ";;\n" * 20) == {"A": (1, 5)}


def test_a_binary_workbook_is_told_the_way_in(refused):
    assert "save it as XLSX" in refused(b"", name="sheet.xlsb")


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [(rb'hidden="1"', b"hidden = '1'"), (rb"<row ", b"<row\n"), (rb'<(c|row) r="\w+"', rb"<\1")],
)
def test_a_hidden_row_is_seen_however_the_xml_is_spelt(refused, pattern, replacement):
    workbook = changed(lambda sheet, _: sheet.set_row(1, options={"hidden": True}))
    assert "are hidden" in refused(rewritten(workbook, pattern, replacement), **NAME)
