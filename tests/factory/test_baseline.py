import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.factory.files import xlsx
from tests.support import CORPORA, concept, index, write_files

HEADER = "Postnr;Beskrivelse;Enhet;Mengde;Enhetspris;Sum\n"
LINES = {"12.1": (1, 25000), "12.10": (1200, 12), "76.3": (2.5, 1234.5)}
ROWS = [
    ["Postnr", "Beskrivelse", "Enhet", "Mengde", "Enhetspris"],
    ["12.1", "Rigg", "RS", 1, 25000],
    ["12.10", "Grøft", "m", 1200, 12],
    ["76.3", "Lysmåling", "time", 2.5, 1234.5],
]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
NORWEGIAN = f"""\
Tilbud, veglys på fv. 44;;;;;
;;;;;
{HEADER}12;Forberedende;;;;
12.1;Rigg;RS;;kr 25 000,-;25 000,00
12.10;Grøft;m;1\u00a0200;kr 12,-;14 400,00
;Sum kapittel 12;;;;39 400,00

{HEADER}76.3;Lysmåling;time;2,5;1 234,50;3 086,25
;Sum eks. mva;;;;42 486,25
;Mva 25 %;;;;10 621,56
;Sum inkl. mva;;;;53 107,81
"""
AMERICAN = """\
Pay Item,Description,Unit,Qty,Unit Price ($)
12.1,Rigg,RS,LS,"$25,000.00"
12.10,Grøft,m,"1,200",$12.00
76.3,Lysmåling,time,2.5,"$1,234.50"
"""
PIPE = """\
| Postnr | Beskrivelse | Enhet | Mengde | Enhetspris |
|---|---|---|--:|--:|
| 12.1 | Rigg | RS | 1 | 25 000 |
| 12.10 | *Grøft* | m | 1200 | **12** |
| 76.3 | Lysmåling | time | 2,5 | 1 234,50 |
"""
PANDOC = """\
  Postnr   Beskrivelse   Enhet     Mengde   Enhetspris
  -------- ------------- ------- -------- ------------
  12.1     Rigg          RS             1       25 000
  12.10    Grøft         m          1 200           12
  76.3     Lysmåling     time         2,5     1 234,50
"""
_TOP, _RULE, *_BODY = PANDOC.splitlines(keepends=True)
_BOX = "  " + "-" * 52 + "\n"
_EDGE = ("+" + "-" * 13) * 5 + "+\n"
FORMS = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "declared.csv": "sep=,\n" + CLEAN,
    "unicode.txt": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "capitals.CSV": CLEAN.replace("Postnr", " POST NR. ").replace("Mengde", "antall"),
    "guarded.csv": CLEAN.replace("12.10", '="12.10"'),
    "norwegian.csv": NORWEGIAN,
    "windows.csv": NORWEGIAN.replace("\n", "\r\n").encode("cp1252"),
    "american.csv": AMERICAN,
    "workbook.xlsx": xlsx([["Tilbud"], [], *ROWS]),
    "formatted.xlsx": xlsx([ROWS[0], ROWS[1], [(12.1, "0.00"), *ROWS[2][1:]], ROWS[3]]),
    "pipe.md": PIPE,
    "simple.md": f"Text.\n\n{PANDOC}\n1.  A list\n    -   of things\n",
    "headless.md": _RULE + _TOP + "".join(_BODY) + _RULE,
    "multiline.md": _BOX + _TOP + _RULE + "\n".join(_BODY) + _BOX,
    "gaps.md": PIPE.replace("| 76.3", "\n| 76.3") + "\nText.\n",
    "simple-gaps.md": PANDOC.replace("  76.3", "\n  76.3") + "\nText.\n",
    "grid.md": _EDGE.join(
        ["", *("".join(f"| {c!s:<12}" for c in row) + "|\n" for row in ROWS), ""]
    ),
    "captions.csv": CLEAN
    + ",,,Sum side 1,42486.25\nFylket,,,12.01.2026,Side 1 av 1\n,Mva,,25 %,\n",
    "example.md": f"```\n{PANDOC}\n{PIPE}```\n\n{PIPE}",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_baseline(lines, name):
    assert lines(FORMS[name], name=name) == LINES
    line = json.loads(Path("cost-baseline.json").read_bytes())["items"]["12.10"]
    assert (line["description"], line["unit"]) == ("Grøft", "m")


def test_every_row_is_accounted_for(baseline):
    report = baseline(NORWEGIAN, "--format", "json").json
    assert report["rows"] == 13 == report["taken"] + len(report["skipped"])
    reasons = {row["row"]: row["reason"] for row in report["skipped"]}
    assert [reasons[row] for row in (1, 4, 7, 9, 12)] == [
        "outside the table",
        "heading or note",
        "sum",
        "header",
        "tax",
    ]
    assert report["reconciliation"]["sums_agreeing"] == 3
    items = json.loads(Path("cost-baseline.json").read_bytes())["items"]
    assert items["76.3"]["source"] == "sheet.csv, row 10"


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1.234,50", 1234.5),
        ("1,234.50", 1234.5),
        ("1'234.50", 1234.5),
        ("1\u202f234,567", 1234.567),
        ("kr. 1.234,-", 1234),
        ("NOK 1.234.567", 1234567),
        ("0,125", 0.125),
        (",5", 0.5),
        ("1234,567", 1234.567),
        ("1,2E+03", 1200),
        ("12 kr", 12),
    ],
)
def test_spellings_that_read_one_way(lines, cell, value):
    assert lines(f"{HEADER}A;;;1;{cell};") == {"A": (1, value)}


@settings(max_examples=60)
@given(
    st.decimals(min_value="0.001", max_value=10**9, places=3),
    st.sampled_from([(" ", ","), (".", ","), (",", "."), ("", "."), ("", ",")]),
    st.booleans(),
)
def test_a_number_is_read_exactly_or_refused(baseline, value, marks, has_neighbour):
    spelling = str.maketrans({",": marks[0], ".": marks[1]})
    written = f"{value.normalize():,f}".translate(spelling)
    neighbour = f"B;;;1;{'1,000.5'.translate(spelling)};" if has_neighbour else ""
    result = baseline(f"{HEADER}A;;;1;{written};\n{neighbour}")
    if result.code:
        assert not has_neighbour
        assert "two ways" in result.err
    else:
        items = json.loads(Path("cost-baseline.json").read_bytes(), parse_float=Decimal)["items"]
        assert items["A"]["unit_cost"] == value


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A;;;2;1.234;", "row 2: Enhetspris '1.234' is either 1.234 or 1234"),
        ("A;;;2;1.234;\nB;;;1,5;2.5;", "two ways"),
        ("A;;;2;1.234;\nB;;;1;2 000,50;", "two ways"),
        ("A;;;2;12 50;", "'12 50' is not a number"),
        ('A;;;2;"100\n120";', "'100 / 120' is not a number"),
        ("A;;;2;omtrent 12;", "is not a number"),
        ("A;;;2;10-12;", "is not a number"),
        ("A;;;2;5 %;", "is not a number"),
        ("A;;;2;1,5 mill;", "is not a number"),
        ("A;;;2;1kr50;", "is not a number"),
        ("A;;;2;#REF!;", "is not a number"),
        ("A;;;2;(12);", "negative"),
        ("A;;;2;−12;", "negative"),
        ("#REF!;Lamper;;2;12;", "no usable code"),
        ("7;Lys;;;;500\n7.1;;;2;12;24", "the sheet's sum is 500"),
        ("A;;;2;12;240", "2 × 12 is 24.00, but the sheet says 240"),
        ("A;;;2;12;24\n;Sum;;;;124", "the sheet's sum is 124"),
        ("A;;;2;12;24\nB;;;1;5;5\n;Sum;;;;24", "the sheet's sum is 24"),
        ("A;;;2;USD 12;\nB;;;1;CAD 5;", "several currencies"),
        ("8,07E+07;;;2;12;", "Excel has rounded it"),
        ("A;;;2;$12;\nB;;;1;kr 5;", "several currencies"),
        ("A;a;b;stk;2;12;24", "7 cells under a header of 6"),
        ('A;"open;;2;12;\nB;;;1;5;', "not closed"),
        ("A;;stk;2;;\nB;;m;5;;", "unpriced"),
        ("A;;stk;2;0,00;0,00\nB;;m;5;kr -;", "unpriced"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(refused, rows, message):
    assert message in refused(HEADER + rows)


def test_an_unquoted_decimal_comma_is_refused(refused):
    assert "4 cells under a header of 3" in refused("Code,Qty,Unit Price\nA,2,12,50\n")


def test_a_number_out_of_its_pandoc_column_is_refused(refused):
    shifted = PANDOC.replace("m          1 200  ", "m     1 200       ")
    assert "row 4" in refused(shifted, name="sheet.md")


def test_each_way_out_works(lines):
    assert lines(HEADER + "A;;;2;1.234;", "--decimal-mark", ",") == {"A": (2, 1234)}
    assert lines(HEADER + "A;;;2;1.234;", "--decimal-mark", ".") == {"A": (2, 1.234)}
    assert lines(HEADER + "A;;;2;12;240", "--ignore-totals") == {"A": (2, 12)}
    with_discount = HEADER + "A;;;2;12;24\nR;;;1;-4;-4\n;Sum;;;;20"
    assert lines(with_discount, "--where", "Postnr!=R") == {"A": (2, 12)}


def test_an_unpriced_row_is_named_and_is_not_zero(baseline, lines):
    sheet = HEADER + "A;;;2;12;\nB;Mast;stk;3;;\nC;;stk;1;inkl.;"
    assert lines(sheet) == {"A": (2, 12)}
    assert "2 unpriced (rows 3, 4)" in baseline(sheet).out


def test_a_chapter_is_not_counted_beside_its_lines(lines):
    rows = "7;Lys;;;;30\n7.1;;;1;10;10\n7.2;;;1;20;20\n8;Rigg;RS;1;9;9\n8.1;;;1;4;4\n8.2;;;1;5;5"
    assert list(lines(HEADER + rows)) == ["7.1", "7.2", "8.1", "8.2"]


def test_a_numbered_sum_is_no_line(lines):
    assert list(lines(HEADER + "1;;;2;5;10\n2;;;1;4;4\n3;Sum;;1;14;14")) == ["1", "2"]


@pytest.mark.parametrize(
    "remark",
    [
        *("Alle beløp i 1000 kr", ";;;;(1 000 kr)", "Tall i TNOK", "Alle tall i 1000", "NOK 1000"),
        *(
            "Beløp i kr 1000",
            "Tall i NOK tusen",
            ";;;;1000 kr",
            "Priser: 1000 kr",
            "Beløp i 1000-kr",
        ),
        *("Figures in $000s", "Prices in NOK '000", "Costs ($K)", "Costs (000s)"),
    ],
)
def test_prices_in_thousands_need_their_scale(lines, refused, remark):
    sheet = f"{remark}\n{HEADER}A;Lys i 1000 kr;;2;1,5;3"
    assert "row 1" in refused(sheet)
    assert lines(sheet, "--price-scale", "1000") == {"A": (2, 1500)}
    assert lines(sheet.replace(remark, "Ramme 5 MNOK")) == {"A": (2, 1.5)}


@pytest.mark.parametrize(
    "row", ["Gebyr: 1000 kr", ";Sum;;;;kr 1 000", "Levering i 1000 eksemplarer"]
)
def test_a_thousand_that_is_an_amount_is_no_scale(lines, row):
    assert lines(f"{HEADER}A;;;2;500;1000\n{row}") == {"A": (2, 500)}


def test_a_line_that_only_sounds_like_a_sum_is_taken(lines):
    rows = "TOTAL-EL;Total strøm;kWh;5;2;10\nB;Total station;RS;;;70\nC;Sum av alt;RS;1;3;3"
    assert lines(HEADER + rows) == {"TOTAL-EL": (5, 2), "B": (1, 70), "C": (1, 3)}


def test_a_header_that_changes_its_order_is_followed(lines):
    sheet = "Kode;Mengde;Enhetspris\nA;2;50\nKode;Enhetspris;Mengde\nB;70;3\nKode;År;Tlf\nC;2024;5"
    assert lines(sheet) == {"A": (2, 50), "B": (3, 70)}


def test_a_column_that_is_unknown_or_doubled_must_be_named(lines, refused):
    scaled = "Kode;Mengde;Enhetspris (1000 kr)\nA;2;5"
    assert "--price-scale" in refused(scaled)
    assert "--column unit_cost=C  gives 10 in" in refused("Kode;Mengde;Pris\nA;2;5")
    assert lines("Kode;Mengde;Pris\nA;2;5", "--column", "unit_cost=pris") == {"A": (2, 5)}
    assert lines("Prosess;Mengde;Enh.pris;Pris\nA;2;5;10") == {"A": (2, 5)}
    bids = "Kode;Mengde;Enhetspris;Sum;Enhetspris;Sum\nA;2;5;10;6;12"
    assert "--column unit_cost=C" in refused(bids)
    assert lines(bids, "--column", "unit_cost=E") == {"A": (2, 6)}


def test_repeats_are_added_or_refused(baseline, lines, refused):
    sheet = HEADER + "A;;;1;10;\nA;;;2;{};\nB;;;1;1;\nC;;;1;1;"
    assert lines(sheet.format(10))["A"] == (3, 10)
    assert "A at one price (sheet.csv, rows 2, 3)" in baseline(sheet.format(10)).out
    assert "A at 10, 20 (sheet.csv, rows 2, 3)" in refused(sheet.format(20))
    assert baseline(sheet.format(20), "--merge-duplicates", "--format", "json").json["total"] == 52


def test_several_years_are_refused_even_when_merging(lines, refused):
    sheet = "År;Kode;Antall;Enhetspris\n2025;A;1;5\n2025;B;1;6\n2026;A;1;5\n2026;B;1;7"
    assert "--where 'År=2025'" in refused(sheet, "--merge-duplicates")
    assert lines(sheet, "--where", "år=2026") == {"A": (1, 5), "B": (1, 7)}
    assert "no row of sheet.csv has År=2030" in refused(sheet, "--where", "År=2030")


def test_a_real_table_of_bids(baseline, refused):
    bids = CORPORA / "indiana-lighting-bids.csv"
    if not bids.exists():
        pytest.skip("optional: the public corpora are not beside this checkout")
    assert "110-01001" in refused(bids)
    assert "--where 'Bidder Name=HIS CONSTRUCTORS INC'  gives 569 876 in" in refused(bids)
    assert "569 876 USD" in baseline(bids, "--where", "Pos=1", "--merge-duplicates").out


def test_an_earlier_baseline_is_replaced_only_on_request(cli):
    write_files(".", {"a.csv": CLEAN, "b.csv": CLEAN.replace("25000", "26000"), "notes.json": "{}"})
    command = ("--project-id", "P")
    assert cli("baseline", "a.csv", *command).code == 0
    file = Path("cost-baseline.json")
    file.write_text(file.read_text().replace('"max_saving_share": 0.3', '"max_saving_share": 0.1'))
    assert "up to date" in cli("baseline", "a.csv", *command).out
    assert "--replace" in cli("baseline", "b.csv", *command).err
    assert cli("baseline", "b.csv", *command, "--replace").code == 0
    stored = json.loads(file.read_bytes())
    assert (stored["max_saving_share"], stored["items"]["12.1"]["unit_cost"]) == (0.1, 26000)
    assert cli("baseline", "a.csv", *command, "--out", "notes.json", "--replace").code == 1


def test_a_run_can_derive_its_baseline_and_says_so(cli):
    approach = {"id": "a", "label": "A", "affected_codes": ["12.10"], "claimed_saving_nok": 1000}
    files = {
        "index.md": index("prices.md"),
        "prices.md": concept(PANDOC, type="project"),
        "mandate.json": {"objective": "Save", "approaches": [approach]},
    }
    run = ("run", "P", "--bundle-dir", write_files("b", files), "--proposals-from-mandate")
    assert cli(*run).code == 1
    result = cli(*run, "--derive-cost-baseline")
    assert result.code == 0, result.err
    assert "3 cost lines, 42 486.25 NOK a year; ceiling 30%; DERIVED" in result.out
    assert "VALIDATED" in result.out
    records = [json.loads(it.read_bytes()) for it in Path("ledger/outbox").glob("*.json")]
    assert {record["anchoring"] for record in records} == {"derived"}
    assert not Path("b/cost-baseline.json").exists()
    assert cli(*run, "--derive-cost-baseline", "--allow-unanchored").code == 2
    assert cli("baseline", "b", "--project-id", "P").code == 0
    assert "has its own" in cli(*run, "--derive-cost-baseline").err
