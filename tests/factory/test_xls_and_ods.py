"""XLS and ODS workbooks read as XLSX ones do."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter
import xlwt
from PIL import Image

from bundlegate.base import limits
from tests.factory.files import body_of, xlsx
from tests.factory.test_layouts import stored
from tests.support import write_files

HEADER = ["Code", "Qty", "Rate"]
ODS = {"name": "sheet.ods"}
NAMESPACES = " ".join(
    f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"'
    for it in ("drawing", "office", "style", "table", "text")
)


def xls(rows, hidden=()):
    """A cell is a value, (value, "struck"), or (value, Excel's format, the text as shown)."""
    book, file = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("One")
    for r, row in enumerate(rows):
        sheet.row(r).hidden = r in hidden
        for c, cell in enumerate(row):
            value, look, *_ = cell if isinstance(cell, tuple) else (cell, "General")
            style = ("font: struck_out on",) if look == "struck" else ("", look)
            sheet.write(r, c, value, xlwt.easyxf(*style))
    book.save(file)
    return file.getvalue()


def ods(rows, hidden=(), then=""):
    def cell(cell):
        value, look, *shown = cell if isinstance(cell, tuple) else (cell, "")
        kind = "string" if isinstance(value, str) else "percentage" if "%" in look else "float"
        return (
            f'<table:table-cell table:style-name="{look}" office:value-type="{kind}"'
            f' office:value="{value}"><text:p>{[*shown, value][0]}</text:p></table:table-cell>'
        )

    body = "".join(
        f'<table:table-row table:visibility="{"collapse" if r in hidden else "visible"}">'
        + "".join(map(cell, row))
        + '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
        for r, row in enumerate(rows)
    )
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr(
            "content.xml",
            f'<office:document-content {NAMESPACES}><style:style style:name="struck">'
            '<style:text-properties style:text-line-through-style="solid"/></style:style>'
            f'<table:table table:name="One">{body}{then}'
            '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/>'
            "</table:table-row></table:table></office:document-content>",
        )
    return file.getvalue()


@pytest.fixture(params=[xls, ods])
def workbook(request):
    def write(*arguments, **keywords):
        name = f"sheet.{request.param.__name__}"
        return write_files(".", {name: request.param(*arguments, **keywords)}) / name

    return write


def test_values_codes_and_the_currency_are_read_as_shown(lines, workbook):
    rows = [HEADER, [(12.1, "0.00", "12,10"), 1.234, (1450.5, "0.00 [$€-407]", "1.450,50 €")]]
    assert lines(workbook(rows)) == {"12.10": (1.234, 1450.5)}
    assert stored()["currency"] == "EUR"


def test_hidden_and_struck_rows_are_seen(refused, workbook):
    assert "are hidden" in refused(workbook([HEADER, ["A", 1, 5], ["B", 1, 6]], hidden=[2]))
    assert "'6' is struck through" in refused(workbook([HEADER, ["B", 1, (6, "struck")]]))


def test_ingest_reads_them(cli, workbook):
    file = workbook([["What", "Value"], ["Interest", (0.045, "0.0%", "4,5 %")]])
    assert cli("ingest", file, "--into", "b").code == 0
    assert "| Interest | 4.5% |" in body_of(next(Path("b/sources").glob("*.md")))


def test_the_limits_hold(refused, workbook, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 5)
    assert "limit of 5 cells" in refused(workbook([HEADER, ["A", 1, 5]]))


def test_a_damaged_one_is_refused(refused, workbook):
    file = workbook([HEADER, ["A", 1, 5]])
    file.write_bytes(file.read_bytes()[:600])
    assert "cannot be" in refused(file)


def test_a_workbook_is_known_by_its_content_and_not_its_suffix(lines):
    assert lines(xlsx([HEADER, ["A", 1, 5]]), name="sheet.xls") == {"A": (1, 5)}


@pytest.mark.parametrize(("rows", "columns"), [(10**9, 1), (1, 10**9), (200_000, 16_000)])
def test_a_run_of_equal_cells_past_the_limit_is_refused_before_it_is_made(refused, rows, columns):
    run = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>x</text:p>'
        "</table:table-cell></table:table-row>"
    )
    assert "past the limit" in refused(ods([HEADER], then=run), **ODS)


def test_an_error_that_is_stored_as_zero_is_no_price(refused):
    assert "'#REF!' is not a number" in refused(ods([HEADER, ["A", 1, (0, "", "#REF!")]]), **ODS)


def ingested(cli, name, content):
    write_files(".", {name: content})
    [result] = cli("ingest", name, "--into", "b", "--format", "json").json["inputs"]
    return body_of(f"b/sources/{name.replace('.', '-')}.md").strip(), result["notes"]


@pytest.mark.parametrize("write", [xls, ods, xlsx])
def test_a_repeated_text_counts_each_time_towards_the_limit(refused, write, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 100_000)
    row = '<table:table-row table:number-rows-repeated="200"><table:table-cell><text:p>'
    repeated = f"{row}{'x' * 1000}</text:p></table:table-cell></table:table-row>"
    content = ods([HEADER], then=repeated) if write is ods else write([["x" * 1000]] * 200)
    assert "of text in its cells" in refused(content, **ODS)


@pytest.mark.parametrize("write", [xls, xlsx])
def test_a_duration_is_given_in_hours(cli, write):
    text, _ = ingested(cli, "a.xls", write([["Job", "Time"], ["Ploughing", (1.5, "[h]:mm")]]))
    assert "| Ploughing | 36:00:00 |" in text


def test_text_boxes_in_xlsx_are_kept_and_other_objects_counted(cli):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet, chart = book.add_worksheet("One"), book.add_chart({"type": "bar"})
        sheet.write_row(0, 0, HEADER)
        sheet.insert_textbox("E2", "In 1000 kr\nWithout tax")
        sheet.write_comment("C1", "Too high")
        chart.add_series({"values": "=One!$C$1:$C$2"})
        sheet.insert_chart("E20", chart)
    text, notes = ingested(cli, "a.xlsx", file.getvalue())
    assert text.startswith("# One\n\nIn 1000 kr\nWithout tax\n\n| Code")
    assert notes == ["left out: 1 comment, 1 chart"]


def test_text_boxes_in_ods_are_kept_and_other_objects_counted(cli):
    objects = (
        "<table:table-row><table:table-cell><office:annotation><text:p>9</text:p>"
        "</office:annotation><drawing:frame><drawing:object/><drawing:image/></drawing:frame>"
        "<drawing:frame><drawing:text-box><text:p>In 1000 kr</text:p></drawing:text-box>"
        "</drawing:frame></table:table-cell></table:table-row>"
    )
    text, notes = ingested(cli, "a.ods", ods([HEADER], then=objects))
    assert text.startswith("# One\n\nIn 1000 kr\n\n| Code")
    assert notes == ["left out: 1 comment, 1 chart"]


def test_a_scale_in_a_text_box_is_asked_about(refused):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("One")
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["A", 2, 5])
        sheet.insert_textbox("E2", "Tilbud\nAlle beløp i 1000 kr")
    assert "a text box: 'Alle beløp i 1000 kr'" in refused(file.getvalue(), name="a.xlsx")


def test_objects_in_xls_are_counted(cli):
    book, file, picture = xlwt.Workbook(), BytesIO(), BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "BMP")
    book.add_sheet("One").write(0, 0, "Code")
    book.add_sheet("Two").insert_bitmap_data(picture.getvalue(), 2, 2)
    book.save(file)
    assert ingested(cli, "a.xls", file.getvalue())[1] == ["left out: 1 image"]
