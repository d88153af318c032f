"""A PDF's figures come out as printed, under their headings, with their page."""

import re
from collections import Counter
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from bundlegate.authoring.ingest.pdf import from_pdf
from bundlegate.authoring.tables.markdown import read_markdown
from bundlegate.formats.origin import Origin, origin_of
from tests.factory.files import body_of, pdf
from tests.support import concept, write_files

HEADER = ["Post", "Mengde", "Pris (kr)"]
ROWS = [["Asfalt", "1250", "37,499.96"], ["Kantstein", "", "21 000"], ["Sluk", "12", ""]]


def drawn(*pages):
    file = BytesIO()
    canvas = Canvas(file, pagesize=(800, 800), invariant=True)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def table(canvas, rows, top=700, is_ruled=False):
    """Drawn a column at a time, with all but the first column to the right."""
    for column, cells in enumerate(zip(*rows, strict=True)):
        for row, text in enumerate(cells):
            draw = canvas.drawRightString if column else canvas.drawString
            draw(195 + 100 * column if column else 105, top - 16 * row, text)
    if is_ruled:
        xs = [100 + 100 * column for column in range(len(rows[0]) + 1)]
        canvas.grid(xs, [top + 12 - 16 * row for row in range(len(rows) + 1)])


def tables_in(markdown):
    return [[row.cells for row in it.rows] for it in read_markdown("", markdown)]


@pytest.fixture
def convert(cli):
    def convert(*pages):
        write_files(".", {"a.pdf": drawn(*pages)})
        [result] = cli("ingest", "a.pdf", "--into", "b", "--format", "json").json["inputs"]
        return body_of("b/sources/a-pdf.md").strip(), result["notes"]

    return convert


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize(("angle", "page_angle"), [(0, 0), (90, 0), (90, 90), (180, 0), (270, 90)])
def test_a_table_keeps_its_digits_and_columns_whichever_way_it_is_turned(
    convert, is_ruled, angle, page_angle
):
    def page(canvas):
        canvas.setPageRotation(page_angle)
        canvas.translate(400, 400)
        canvas.rotate(angle)
        canvas.translate(-400, -400)
        table(canvas, [HEADER, *ROWS], is_ruled=is_ruled)

    text, notes = convert(page)
    assert (tables_in(text), notes) == ([[HEADER, *ROWS]], [])


def test_a_slanted_stamp_stays_out_of_the_table(convert):
    def page(canvas):
        table(canvas, [HEADER, *ROWS], is_ruled=True)
        canvas.translate(230, 660)
        canvas.rotate(30)
        canvas.drawString(0, 0, "Utkast 2026.11")

    text, _ = convert(page)
    assert (tables_in(text), text.splitlines()[-1]) == ([[HEADER, *ROWS]], "Utkast 2026.11")


def test_raised_text_stays_apart_from_the_digits(convert):
    def page(canvas):
        table(canvas, [HEADER, ["Tak", "120 m", "48 000"], ["Vegg", "10", "5"]])
        canvas.setFontSize(6)
        for x, y, text in [(295, 688, "2"), (395, 688, "1"), (295, 672, "6")]:
            canvas.drawString(x, y, text)

    [[_, *rows]] = tables_in(convert(page)[0])
    assert rows == [["Tak", "120 m²", "48 000^1^"], ["Vegg", "10^6^", "5"]]


def test_form_values_are_kept_and_comments_counted(convert):
    def page(canvas):
        for y, label in [(700, "Sum"), (660, "Brøyting"), (620, "Salting")]:
            canvas.drawString(100, y, label)
        canvas.acroForm.textfield("1 284 000", x=200, y=694, height=18, fontSize=10)
        canvas.acroForm.checkbox(checked=True, x=200, y=657, size=12)
        canvas.acroForm.checkbox(checked=False, x=200, y=617, size=12)
        canvas.textAnnotation("For dyrt", Rect=(10, 10, 30, 30))

    text, notes = convert(page)
    assert text.split("\n\n")[1:] == ["Sum \\| 1 284 000", "Brøyting \\| ☒", "Salting \\| ☐"]
    assert notes == ["left out: 1 comment"]


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_continued_table_repeats_its_header(convert, is_ruled):
    more = [["Mast", "3", "900"], ["Kabel", "40", "75"]]
    text, _ = convert(
        lambda it: table(it, [HEADER, *ROWS], is_ruled=is_ruled),
        lambda it: table(it, more, is_ruled=is_ruled),
    )
    assert tables_in(text) == [[HEADER, *ROWS], [HEADER, *more]]


@pytest.mark.parametrize("is_ruled", [False, True])
def test_stacked_tables_keep_their_own_headings(convert, is_ruled):
    upper = [HEADER, ["Mast", "3", "900"], ["Kabel", "40", "75"]]
    lower = [["Bygg", "Areal", "kWh"], ["Skole", "800", "52 000"]]
    text, _ = convert(lambda it: table(it, upper + lower, is_ruled=is_ruled))
    assert tables_in(text) == [upper, lower]


def test_a_heading_is_never_made_of_figures(convert):
    text, notes = convert(lambda it: table(it, ROWS))
    assert tables_in(text) == [[["", "", ""], *ROWS]]
    assert notes == ["no column headings were found for a table on page 1"]


def test_rows_that_fit_no_columns_stay_text_with_a_note(convert):
    def page(canvas):
        for x, y, text in [(100, 700, "A"), (200, 700, "10"), (230, 700, "250")]:
            canvas.drawString(x, y, text)
        for x, y, text in [(100, 686, "B"), (200, 686, "1234567890")]:
            canvas.drawString(x, y, text)

    text, notes = convert(page)
    assert text == "(p.1)\n\nA \\| 10 \\| 250\n\nB \\| 1234567890"
    assert notes == ["rows that fit no columns were kept as text, on page 1"]


def test_two_columns_of_prose_are_read_one_after_the_other(convert):
    def page(canvas):
        for row in range(8):
            for x, side in [(50, "venstre"), (400, "høyre")]:
                canvas.drawString(x, 700 - 12 * row, f"dette er en linje med tekst til {side}")

    assert re.findall("venstre|høyre", convert(page)[0]) == ["venstre"] * 8 + ["høyre"] * 8


def test_headings_are_told_from_a_page_in_large_type(convert):
    def first(canvas):
        for row in range(9):
            canvas.drawString(50, 700 - 12 * row, "Prøven viste ingenting over grensen.")
        canvas.setFont("Helvetica-Bold", 10)
        canvas.drawString(50, 720, "1.1 Omfang")

    def second(canvas):
        canvas.setFontSize(14)
        canvas.drawString(50, 700, "Entreprenøren skal fjerne all")
        canvas.drawString(50, 684, "jord over grensen.")

    text, _ = convert(first, second)
    assert re.findall(r"(?m)^(?:#.*|\(p.*)", text) == ["(p.1)", "# 1.1 Omfang", "(p.2)"]


def test_every_line_of_every_part_names_its_file_and_page(cli):
    pages = [[f"side{page} " + "ord " * 20] * 30 + ["(p.99)"] for page in range(1, 30)]
    write_files(".", {"år '1'.pdf": pdf(pages)})
    assert cli("ingest", "år '1'.pdf", "--into", "b").code == 0
    parts = [it.read_text() for it in Path("b/sources").rglob("*.md")]
    found = [
        origin_of(text, number) == Origin("år '1'.pdf", int(page[1]))
        for text in parts
        for number, line in enumerate(text.split("\n"), 1)
        if (page := re.match(r"side(\d+)", line))
    ]
    assert len(parts) > 4
    assert found == [True] * 29 * 30
    assert origin_of(concept("(p.3)\n\nText", source_file="a.pdf"), 7) is None


@pytest.mark.parametrize("limit", ["PDF_PAGES", "PDF_PAGE_CHARACTERS"])
def test_a_pdf_past_a_limit_is_refused(cli, monkeypatch, limit):
    monkeypatch.setattr(f"bundlegate.base.limits.{limit}", 1)
    write_files(".", {"a.pdf": pdf([["En"], ["To"]])})
    assert "past the limit" in cli("ingest", "a.pdf", "--into", "b").err


@settings(max_examples=60)
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 5), st.integers(0, 12)),
        st.tuples(st.integers(0, 30), st.integers(0, 999_999) | st.sampled_from(["Sum", "a b c"])),
        min_size=1,
    ),
    st.booleans(),
)
def test_no_layout_loses_or_invents_a_number(cells, is_ruled):
    def page(canvas):
        for (column, row), (shift, value) in cells.items():
            canvas.drawString(102 + 80 * column + shift, 700 - 16 * row, str(value))
        if is_ruled:
            canvas.grid([100, 180, 340, 420], [712, 696, 664, 600])

    text = from_pdf("a.pdf", drawn(page)).markdown.removeprefix("(p.1)")
    printed = Counter(str(value) for _, value in cells.values() if isinstance(value, int))
    assert Counter(re.findall(r"\d+(?: \d+)*", text)) == printed


def test_slanted_figures_that_nearly_touch_stay_two(convert):
    def page(canvas):
        canvas.transform(1, 0, 0.4, 1, -280, 0)
        canvas.drawString(100, 700, "Gebyr")
        canvas.drawRightString(200, 700, "0,26")
        canvas.drawString(203.5, 700, "21")
        canvas.drawString(100, 680, "En linje med mellomrom")

    assert "0,26 \\| 21" in convert(page)[0]


def test_what_cannot_be_seen_does_not_change_a_figure(convert):
    def page(canvas):
        table(canvas, [HEADER, *ROWS])
        canvas.drawString(100, 900, "Forrige side: 500")
        canvas.setFillAlpha(0)
        canvas.drawString(310, 684, "(")
        canvas.drawString(395, 684, ")")

    text, notes = convert(page)
    assert (tables_in(text), notes) == ([[HEADER, *ROWS]], ["left out: 3 off-page words"])


def test_rows_with_prose_between_them_are_one_table(convert):
    def page(canvas):
        table(canvas, [HEADER, ["Mast", "3", "900"]])
        canvas.drawString(105, 668, "Leveres ferdig montert, med fundament og kabel til skapet.")
        table(canvas, [["Kabel", "40", "75"]], top=652)

    [[header, *_, last]] = tables_in(convert(page)[0])
    assert (header, last) == (HEADER, ["Kabel", "40", "75"])


def test_columns_that_share_one_ruled_cell_stay_apart(convert):
    rows = [[f"Post {n}", *(["", "20"] if n % 2 else ["10", ""])] for n in range(6)]

    def page(canvas):
        table(canvas, [HEADER, *rows])
        canvas.grid([100, 200, 400], [712 - 16 * row for row in range(8)])

    assert tables_in(convert(page)[0]) == [[HEADER, *rows]]


def test_a_header_is_found_between_rows_of_one_figure(convert):
    def page(canvas):
        table(canvas, [["Ramme", "", "9 000"], HEADER, ["Veg", "", "900"], ["Mast", "3", ""]])

    assert tables_in(convert(page)[0]) == [[HEADER, ["Veg", "", "900"], ["Mast", "3", ""]]]
