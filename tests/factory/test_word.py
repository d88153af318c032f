"""What a Word document shows is what its concept says."""

import json
from pathlib import Path

import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.factory.files import body_of, word
from tests.support import write_files

NAMESPACES = nsdecls("w", "m", "r", "wp", "a") + (
    ' xmlns:v="urn:schemas-microsoft-com:vml"'
    ' xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(data):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
        '<w:r><w:instrText>FORM</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def add_xml(document, tag, content):
    document.element.body.insert(-1, parse_xml(f"<w:{tag} {NAMESPACES}>{content}</w:{tag}>"))


def add_table(document, *rows):
    """A cell is a text, or (text, its properties). A row may start with its properties as bytes."""
    xml = ""
    for row in rows:
        xml += "<w:tr>"
        for cell in row:
            if isinstance(cell, bytes):
                xml += f"<w:trPr>{cell.decode()}</w:trPr>"
            else:
                text, properties = cell if isinstance(cell, tuple) else (cell, "")
                xml += f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p>{run(text)}</w:p></w:tc>"
        xml += "</w:tr>"
    add_xml(document, "tbl", xml)


@pytest.fixture
def convert(cli):
    def convert(fill):
        write_files(".", {"a.docx": word(fill)})
        [result] = cli("ingest", "a.docx", "--into", "b", "--format", "json").json["inputs"]
        return body_of("b/sources/a-docx.md").strip(), result["notes"]

    return convert


RAISED = '<w:vertAlign w:val="superscript"/>'
LIFTED = '<w:position w:val="8"/>'
TICK = (
    '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
    f"<w:sdtContent>{run('☒')}</w:sdtContent></w:sdt>"
)
TEXT_BOX = (
    f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent><w:p>{run('Høyst 900 kr')}</w:p>"
    "</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
)
DRAWN_TEXT_BOX = (
    '<w:r><w:drawing><wp:anchor><a:graphic><a:graphicData><wps:wsp xmlns:wps="http://schemas.'
    'microsoft.com/office/word/2010/wordprocessingShape"><wps:txbx><w:txbxContent>'
    f"<w:p>{run('Minst 5 m')}</w:p></w:txbxContent></wps:txbx></wps:wsp></a:graphicData>"
    "</a:graphic></wp:anchor></w:drawing></w:r>"
)
LIST = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (TICK + run(" Brøyting"), "☒ Brøyting"),
        (TEXT_BOX, "Høyst 900 kr"),
        (DRAWN_TEXT_BOX, "Minst 5 m"),
        (f'<w:fldSimple w:instr="=SUM(ABOVE)">{run("1 250")}</w:fldSimple>', "1 250"),
        (field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') + run("Ja"), "☒Ja"),
        (field('<w:checkBox><w:default w:val="0"/></w:checkBox>') + run("Nei"), "☐Nei"),
        (run("Klasse ") + field(LIST), "Klasse B"),
        (run("10") + run("3", RAISED), "10³"),
        (run("48") + run("1", LIFTED), "48^1^"),
        (run("4", LIFTED) + run("8", LIFTED), "48"),
        (run("10") + run("1", RAISED) + run("2", RAISED + "<w:b/>") + run(" J"), "10^12^ J"),
        ('<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>' + run("5"), "−5"),
        (run("\uf0a3", '<w:rFonts w:ascii="Symbol"/>') + run(" 5"), "≤ 5"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run("Salt"), "☑Salt"),
        (run("5") + "<w:r><w:noBreakHyphen/></w:r>" + run("7"), "5-7"),
        (run("10") + "<w:r><w:tab/></w:r>" + run("250"), "10 \\| 250"),
        (run("100", "<w:dstrike/>") + run(" 1") + run("20", "<w:b/>"), "~~100~~ 120"),
        (run("Der ") + "<m:oMath><m:r><m:t>x=2</m:t></m:r></m:oMath>", "Der x=2"),
    ],
)
def test_what_word_shows_is_kept(convert, xml, expected):
    assert convert(lambda it: add_xml(it, "p", xml)) == (expected, [])


@pytest.mark.parametrize(
    ("setting", "value", "text", "expected"),
    [
        ("superscript", True, "1", "48^1^"),
        ("hidden", True, "1", "48 (hidden: 1)"),
        ("name", "Symbol", "m", "48μ"),
    ],
)
def test_formatting_counts_also_if_a_style_inherits_it(convert, setting, value, text, expected):
    def fill(document):
        base, style = (document.styles.add_style(it, WD_STYLE_TYPE.CHARACTER) for it in "AB")
        style.base_style = base
        setattr(base.font, setting, value)
        document.add_paragraph("48").add_run(text, style)

    assert convert(fill)[0] == expected


def test_a_paragraph_that_its_style_hides_is_marked(convert):
    def fill(document):
        style = document.styles.add_style("Guidance", WD_STYLE_TYPE.PARAGRAPH)
        style.font.hidden = True
        document.add_paragraph("For eksempel 900 kr", style)

    assert convert(fill) == ("(hidden: For eksempel 900 kr)", ["hidden text was kept"])


def test_what_is_left_out_is_counted(convert):
    def fill(document):
        document.sections[0].header.paragraphs[0].text = "Utkast"
        document.add_comment(document.add_paragraph().add_run("Pris"), "For høy")
        add_xml(document, "p", "<w:del><w:r><w:delText>90</w:delText></w:r></w:del>")
        add_xml(document, "p", '<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>')
        add_xml(document, "unknown", run("Fem"))

    _, [note] = convert(fill)
    kinds = {"1 page header", "1 comment", "1 tracked deletion", "1 symbol", "3 characters"}
    assert set(note.removeprefix("left out: ").split(", ")) == kinds


def test_a_row_that_starts_late_keeps_its_columns(convert):
    late = [b'<w:gridBefore w:val="1"/>', "52", "48"]
    text, _ = convert(lambda it: add_table(it, ["Bygg", "I fjor", "I år"], late))
    assert text == "| Bygg | I fjor | I år |\n| --- | --- | --- |\n|  | 52 | 48 |"


def test_merged_cells_keep_their_columns_and_headings(convert):
    tall, below = '<w:vMerge w:val="restart"/>', ("", "<w:vMerge/>")
    rows = (
        [("Forbruk", '<w:gridSpan w:val="3"/>')],
        [("Bygg", tall), ("kWh", '<w:gridSpan w:val="2"/>')],
        [below, "2025", "2026"],
        [("Skole", tall), "410", "395"],
        [below, "", "48"],
    )
    assert convert(lambda it: add_table(it, *rows))[0].splitlines() == [
        "Forbruk",
        "",
        "| Bygg | kWh › 2025 | kWh › 2026 |",
        "| --- | --- | --- |",
        "| Skole | 410 | 395 |",
        "|  |  | 48 |",
    ]


def test_a_priced_table_gives_a_baseline(convert, cli):
    header = ["Kode", "Mengde", ("Pris (EUR)", '<w:gridSpan w:val="2"/>')]
    convert(lambda it: add_table(it, header, ["", "", "Enhetspris", "Sum"], ["A", "2", "5", "10"]))
    assert cli("baseline", "b", "--project-id", "P").code == 0
    baseline = json.loads(Path("b/cost-baseline.json").read_bytes())
    assert (baseline["currency"], baseline["items"]["A"]["unit_cost"]) == ("EUR", 5)


def test_clauses_have_the_numbers_that_word_shows(convert):
    levels = [
        ("decimal", "%1."),
        ("decimal", "%1.%2"),
        ("lowerLetter", "%3)"),
        ("upperRoman", "%4."),
    ]
    definition = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (kind, text) in enumerate(levels)
    )

    def fill(document):
        numbering = document.part.numbering_part.element
        abstract = f'<w:abstractNum {NAMESPACES} w:abstractNumId="90">{definition}</w:abstractNum>'
        numbering.insert(0, parse_xml(abstract))
        number = f'<w:numId w:val="{numbering.add_num(90).numId}"/>'
        for level, style in [(0, "Heading1"), (1, ""), (2, ""), (3, ""), (None, ""), (1, "")]:
            numbered = (
                "" if level is None else f'<w:numPr><w:ilvl w:val="{level}"/>{number}</w:numPr>'
            )
            add_xml(
                document, "p", f'<w:pPr><w:pStyle w:val="{style}"/>{numbered}</w:pPr>{run("x")}'
            )

    expected = ["# 1. x", "1.1 x", "a) x", "I. x", "x", "1.2 x"]
    assert convert(fill) == ("\n\n".join(expected), [])


def test_a_hidden_digit_does_not_join_the_figure_beside_it(convert):
    paragraph = run("Pris 15") + run("00", "<w:vanish/>") + run("kr")
    assert "Pris 15 (hidden: 00) kr" in convert(lambda it: add_xml(it, "p", paragraph))[0]


def test_a_picture_with_no_description_is_counted(cli):
    def fill(document):
        picture = "<wp:inline><a:graphic><a:blip/></a:graphic></wp:inline>"
        add_xml(document, "p", f"{run('Tilbud')}<w:r><w:drawing>{picture}</w:drawing></w:r>")

    write_files(".", {"a.docx": word(fill)})
    assert "left out: 1 image" in cli("ingest", "a.docx", "--into", "b").out
