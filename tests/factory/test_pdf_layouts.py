"""PDF layouts that accounts, bills and price lists really have, and text that is withdrawn."""

import pytest

from bundlegate.authoring.ingest.pdf import from_pdf
from tests.factory.test_pdf import HEADER, ROWS, drawn, table, tables_in


def converted(page):
    conversion = from_pdf("a.pdf", drawn(page))
    return conversion.markdown.removeprefix("(p.1)").strip(), conversion.notes


def write(canvas, xs, rows, top=700):
    """A row to a line. A negative x is the right edge of its text."""
    for number, row in enumerate(rows):
        for x, text in zip(xs, row, strict=False):
            draw = canvas.drawRightString if x < 0 else canvas.drawString
            draw(abs(x), top - 14 * number, text)


def strike(canvas, left, right, baseline):
    canvas.rect(left, baseline + 2.5, right - left, 0.6, stroke=0, fill=1)


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("angle", [0, 90])
def test_a_struck_price_is_marked_in_its_cell(is_ruled, angle):
    def page(canvas):
        canvas.translate(800 if angle else 0, 0)
        canvas.rotate(angle)
        rows = [["Mast", "3", "9 000,50 8 100,00"], ["Kabel", "40", "75"]]
        table(canvas, [HEADER, *rows], is_ruled=is_ruled)
        left = 395 - canvas.stringWidth(rows[0][2])
        strike(canvas, left, left + canvas.stringWidth("9 000,50"), 684)
        canvas.line(105, 671, 395, 671)

    text, notes = converted(page)
    rows = [["Mast", "3", "~~9 000,50~~ 8 100,00"], ["~~Kabel~~", "~~40~~", "~~75~~"]]
    assert (tables_in(text), notes) == ([[HEADER, *rows]], [])


@pytest.mark.parametrize(
    ("before", "struck", "after", "expected"),
    [("", "450", "390", "~~450~~ 390"), ("1", "2", "50", "~~2~~ 150")],
)
def test_a_tracked_change_leaves_the_new_number_whole(before, struck, after, expected):
    def page(canvas):
        canvas.drawString(100, 700, f"Prisen er {before}{struck}{after} kr.")
        left = 100 + canvas.stringWidth(f"Prisen er {before}")
        strike(canvas, left, left + canvas.stringWidth(struck), 700)

    assert converted(page)[0] == f"Prisen er {expected} kr."


def test_text_may_be_struck_by_a_comment_or_inside_a_placed_drawing():
    def page(canvas):
        write(canvas, [100], [["Gammel pris"], ["Eldre pris"], ["Ny pris"]])
        canvas.highlightAnnotation("", Rect=(100, 698, 160, 709))
        canvas.beginForm("line")
        strike(canvas, 0, 30, 0)
        canvas.endForm()
        canvas.translate(100, 686)
        canvas.scale(2, 1)
        canvas.doForm("line")

    conversion = from_pdf("a.pdf", drawn(page).replace(b"/Highlight", b"/StrikeOut"))
    assert conversion.markdown == "(p.1)\n\n~~Gammel pris~~\n~~Eldre pris~~\nNy pris"
    assert not conversion.notes


def test_one_drawing_may_strike_several_lines():
    def page(canvas):
        write(canvas, [100], [["Gammel pris"], ["Eldre pris"], ["Ny pris"]])
        canvas.lines([(100, 703, 160, 703), (100, 689, 160, 689)])

    assert converted(page) == ("~~Gammel pris~~\n~~Eldre pris~~\nNy pris", [])


def test_underlines_shading_and_lines_that_are_cut_off_strike_nothing():
    def page(canvas):
        canvas.rect(90, 697, 200, 12, stroke=0, fill=1)
        canvas.drawString(100, 700, "Prisen er 450 kr ~~ 5.")
        canvas.line(100, 699, 200, 699)
        cell = canvas.beginPath()
        cell.rect(300, 690, 50, 20)
        canvas.clipPath(cell, stroke=0)
        canvas.line(100, 703, 350, 703)

    assert converted(page)[0] == "Prisen er 450 kr \\~\\~ 5."


def test_a_page_whose_fonts_name_the_wrong_letters_gives_no_figures():
    def page(canvas):
        write(canvas, [100], [["i-m 0 i-m 0 i-m 0"]] * 6)

    names = b"/Encoding<</Differences[45/three 105/three 109/three]>>"
    widths = b"/FirstChar 0/LastChar 127/Widths[%s]" % b" ".join(
        b"%d" % (9 * n) for n in range(128)
    )
    conversion = from_pdf(
        "a.pdf", drawn(page).replace(b"/Encoding /WinAnsiEncoding", names + widths)
    )
    assert (conversion.markdown, "scrambled" in conversion.notes[0]) == ("", True)


@pytest.mark.parametrize("is_ruled", [False, True])
def test_tables_side_by_side_are_separated(is_ruled):
    left = [["Inntekter", "Beløp"], ["Leie", "12 000,00"], ["Støtte", "500,00"], ["", ""]]
    right = [["Utgifter", "Beløp"], ["Strøm", "8 000,50"], ["Vask", "900,00"], ["Lys", "75,00"]]
    rows = [a + b for a, b in zip(left, right, strict=True)]
    text, notes = converted(lambda it: table(it, rows, is_ruled=is_ruled))
    assert (tables_in(text), notes) == ([left[:3], right], [])


def test_a_table_that_starts_lower_beside_another_has_its_own_headings():
    left = [HEADER, ["Mast", "3", "900"], ["Kabel", "40", "75"], ["Skap", "1", "8 000"]]
    right = [["Bygg", "Areal", "kWh"], ["Skole", "800", "52 000"], ["Hall", "950", "61 000"]]

    def page(canvas):
        write(canvas, [50, -200, -280], left)
        write(canvas, [400, -520, -600], right, top=686)

    text, notes = converted(page)
    assert (tables_in(text), notes) == ([left, right], [])


def test_a_column_of_suppliers_does_not_start_a_table():
    rows = [
        ["Del", "Antall", "Leverandør", "Pris"],
        ["Mast", "3", "Nordlys", "900"],
        ["Kabel", "40", "Elektro", "75"],
        ["Skap", "1", "", ""],
        ["", "", "Sum", "975"],
    ]
    assert tables_in(converted(lambda it: table(it, rows))[0]) == [rows]


@pytest.mark.parametrize("years", [["2025", "2024"], ["31.12.2025", "31.12.24"], ["2001", "2000"]])
def test_accounts_are_headed_by_years_or_dates(years):
    rows = [
        ["", "Note", *years],
        ["Driftsinntekter", "", "", ""],
        ["Felleskostnader", "2", "1 204 500", "1 150 000"],
        ["Renter", "", "-3 210", "0"],
    ]
    text, notes = converted(lambda it: write(it, [50, -330, -420, -510], rows))
    assert (tables_in(text), notes) == ([rows], [])


@pytest.mark.parametrize("amount", ["2000", "1200.-", "1 200,–"])
def test_a_first_row_with_an_amount_is_no_header(amount):
    rows = [["Pizza", amount], ["Premier", "350"], ["Brus", "90"]]
    assert tables_in(converted(lambda it: table(it, rows))[0]) == [[["", ""], *rows]]


def test_headings_at_the_left_of_their_cells_head_figures_at_the_right():
    tables = [
        [["Kostnad", "Budsjett", "Regnskap"], ["Vakt", "5,00", "0,00"], ["Lyd", "7,00", "9,50"]],
        [["Inntekt", "Søkt", "Fått"], ["Fond", "15", "10"], ["Salg", "8", "9"]],
    ]

    def page(canvas):
        for top, (header, *rows) in zip([700, 658], tables, strict=True):
            write(canvas, [50, 200, 300], [header], top)
            write(canvas, [50, -295, -395], rows, top - 14)

    assert tables_in(converted(page)[0]) == tables


def test_a_bill_keeps_its_headings_above_long_descriptions():
    header = ["Postnr", "NS-kode/tekst", "Enh.", "Mengde", "Pris", "Sum"]
    item = [
        ["02.1", "FD1.13110"],
        *[["", "Graving av grøft i løsmasser"]] * 16,
        ["", "Samlet lengde", "m", "120,00", "1 450,00", "174 000,00"],
    ]
    text, notes = converted(
        lambda it: write(it, [40, 100, 300, -400, -470, -550], [header, *item * 2])
    )
    [rows] = tables_in(text)
    assert (rows[0], rows.count(item[-1]), notes) == (header, 2, [])


def test_text_outside_every_column_stands_under_no_heading():
    def page(canvas):
        table(canvas, [HEADER, ROWS[0], ["Sluk", "", ""], ROWS[1]])
        canvas.drawString(450, 668, "utgår")

    [[header, _, row, _]] = tables_in(converted(page)[0])
    assert (header, row) == ([*HEADER, ""], ["Sluk", "", "", "utgår"])


def test_figures_under_two_headings_at_once_get_none():
    def page(canvas):
        write(canvas, [50, 200, 245], [["Post", "Fra", "Til"]])
        write(canvas, [50, 200], [["Mast", "1 200 000 000,00"], ["Skap", "3 400 000 000,00"]], 686)

    text, notes = converted(page)
    assert tables_in(text)[0][0] == ["", ""]
    assert notes[0] == "no column headings were found for a table on page 1"


def test_digit_groups_that_are_placed_without_a_space_stay_one_number():
    def page(canvas):
        canvas.drawString(100, 720, "En linje med flere vanlige mellomrom")
        canvas.drawRightString(200, 700, "17")
        canvas.drawString(202.8, 700, "250,50")

    assert converted(page)[0].endswith("\n17 250,50")


def test_a_form_with_long_texts_keeps_each_figure_with_its_label():
    texts = [["Hva er formålet med dette tiltaket?", "Å bytte ut alle de gamle lampene i byen"]]
    rows = [*texts * 7, ["Budsjett", "5 000 000"], ["Brukt", "120 000"]]
    text, _ = converted(lambda it: write(it, [50, 300], rows))
    assert tables_in(text) == [[["", ""], *rows[-2:]]]


def test_years_in_a_second_ruled_row_belong_to_the_header():
    rows = [["", "Budsjett", "Regnskap"], ["", "2026", "2025"], ["Strøm", "900", "850"]]
    text, _ = converted(lambda it: table(it, rows, is_ruled=True))
    assert tables_in(text) == [[["", "Budsjett 2026", "Regnskap 2025"], rows[2]]]


def test_a_header_with_no_rules_inside_it_heads_each_column():
    def page(canvas):
        table(canvas, [HEADER, *ROWS])
        canvas.grid([100, 400], [712, 696])
        canvas.grid([100, 200, 300, 400], [696, 680, 664, 648])

    assert tables_in(converted(page)[0]) == [[HEADER, *ROWS]]


def test_a_new_heading_over_the_only_prices_starts_a_table():
    rooms = [["Rom", "", "Per døgn"], ["Enkelt", "NOK", "920"]]
    meals = [["", "", "Per måltid"], ["Lunsj", "NOK", "350"], ["Middag", "NOK", "450"]]
    text, _ = converted(lambda it: table(it, rooms + meals, is_ruled=True))
    assert tables_in(text) == [rooms, meals]


@pytest.mark.parametrize("cells", [["kr", "10", "kr", "250"], ["10", "kr", "250", "kr"]])
def test_a_currency_that_stands_apart_joins_its_own_figure(cells):
    text, _ = converted(lambda it: write(it, [50, 200, 240, 300, 340], [["Salt", *cells]]))
    assert text == "Salt \\| {} {} \\| {} {}".format(*cells)


def test_decimals_with_only_a_space_between_them_are_two_figures():
    assert converted(lambda it: write(it, [50], [["0,14 5,25"]]))[0] == "0,14 \\| 5,25"


CROSSED = "text that may be crossed out was kept as ordinary text, on page 1 ({!r})"


@pytest.mark.parametrize("angle", [0, 90])
@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([(120, 697, 140, 710)], "450"),
        ([(120, 697, 140, 710), (120, 710, 140, 697)], "450"),
        ([(95, 701, 152, 706)], "Pris 450 kr"),
    ],
)
def test_words_with_a_slanted_line_through_them_are_named(angle, lines, words):
    def page(canvas):
        canvas.translate(800 if angle else 0, 0)
        canvas.rotate(angle)
        write(canvas, [100], [["Pris 450 kr"], ["Ny pris 390 kr"]])
        canvas.lines(lines)

    assert converted(page) == ("Pris 450 kr\nNy pris 390 kr", [CROSSED.format(words)])


@pytest.mark.parametrize(
    "comment", [b"/Subtype/Line/L[120 697 140 710]", b"/Subtype/Ink/InkList[[120 697 140 710]]"]
)
def test_words_that_a_comment_crosses_are_named(comment):
    def page(canvas):
        canvas.drawString(100, 700, "Pris 450 kr")
        canvas.highlightAnnotation("", Rect=(118, 695, 142, 712))

    conversion = from_pdf("a.pdf", drawn(page).replace(b"/Subtype /Highlight", comment))
    assert conversion.notes == [CROSSED.format("450"), "left out: 1 comment"]


def test_frames_charts_and_hatching_cross_nothing_out():
    def page(canvas):
        canvas.drawString(100, 700, "Pris 450 kr")
        canvas.rect(110, 690, 20, 20)
        canvas.circle(130, 703, 12)
        canvas.line(160, 690, 200, 720)

    def hatched(canvas):
        canvas.drawString(100, 700, "Pris 450 kr")
        for x in range(50, 250, 4):
            canvas.line(x, 650, x + 90, 750)

    assert not converted(page)[1] + converted(hatched)[1]


def test_a_list_field_gives_only_what_was_chosen():
    def page(canvas):
        canvas.drawString(100, 700, "Levetid")
        options = ["10 years", "20 years", "30 years"]
        canvas.acroForm.listbox(options[1], options=options, x=200, y=658, height=60)

    assert converted(page) == ("Levetid \\| 20 years", [])


def test_a_typed_note_with_no_appearance_is_counted():
    def page(canvas):
        canvas.drawString(100, 700, "Pris 450 kr")
        canvas.freeTextAnnotation(Rect=(200, 690, 300, 720), contents="390 kr", DA="/Helv 9 Tf")

    assert converted(page) == ("Pris 450 kr", ["left out: 1 comment"])


def test_a_watermark_is_no_heading():
    def page(canvas):
        canvas.drawString(100, 700, "Prisen gjelder i ett år.")
        canvas.rotate(35)
        canvas.setFontSize(60)
        canvas.drawString(300, 100, "UTKAST")

    assert converted(page)[0] == "Prisen gjelder i ett år.\n\nUTKAST"


@pytest.mark.parametrize("unit", ["mm", "l", "tonn", "timer"])
def test_a_row_of_figures_with_their_unit_is_no_header(unit):
    rows = [["Del", "Før", "Etter"], *([it, f"12 {unit}", f"9 {unit}"] for it in ("Nord", "Sør"))]
    text, _ = converted(lambda it: write(it, [50, -250, -350], rows))
    assert tables_in(text) == [rows]
