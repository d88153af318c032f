"""What singles out one reading of a sheet, and what is offered when nothing does."""

from random import Random

import pytest

from tests.factory.files import rewritten, xlsx
from tests.factory.test_layouts import WORKBOOK, stored

BILL = "Kode;Tekst;Enhet;Antall;Pris\nA;Mast;stk;12;4 500\nB;Kabel;m;350;85,50\n"
BUDGET = (
    "Hva;Beløp\nInntekter;\nLeie;900\nSum;900\nUtgifter;\nStrøm;450\nTak;375\nSum;825\nResultat;75"
)
LISTS = "Part;Cost;;Part;Cost\nFence;400;;Paint;70\nGate;600;;Brush;30\n"


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("Fence;400\nGate;600\nTotal;1000", 1000),
        ("Fence;400\nGate;350\nLock;250\n;1000", 1000),
        ("Aita;400.25\nPortti;350.5\nLukko;250.01\nYhteensä;1000.76", 1000.76),
        ("Fence;10;40;400\nGate;2;300;600\n;;;1000", 1000),
        ("Tuote;Määrä;À;Rivi\nAita;10;40;400\nPortti;2;300;600\nYhteensä;;;1000", 1000),
        ("All in all;1000\n\nPart;Qty;Cost\nFence;10;40\nGate;2;300", 1000),
        ("Part;Qty;Cost;;\nFence;10;40;;340\nGate;2;300;;", 340),
        ("Part;Packs of;Price;Needed;Cost\nNuts;10;5;4;2\nBolts;5;20;3;12\nTotal;;;;14", 14),
        ("Part;Cost\nNuts;13.99 (pack of 110)\nBolts;$6 for 10", 19.99),
        ("Part;Cost\nFence;400\nGate;600\nIVA;210\nTotal;1210", 1000),
        ("Konto;Beløp\nRigg;15\nBygg;41\nVVS;60\nHuskostnad;116\nUte;10\nEntreprise;126", 126),
        ("Task;Cost\nPlan;100\nDig;200\nFill;200\nPave;500\nPaint;50\nTotal;1050", 1050),
        ("Del;Kostnad;kr/m2\nBygg;4000;40\nVVS;6000;60\nSum;10000;100", 10000),
        ("Part;Qty;Price paid;Unit price;Total\nA;2;5;$1/kg;10\nB;3;7;$2/kg;21", 31),
        ("Fee;;;Cost\nPlan;;;70\nPermit;;;35\nPart;Qty;Rate;Sum\nGate;2;9;18\nTotal;;;123", 123),
        ("Task;Cost\nAll;96\nYard;60\nDig;10\nFill;15\nPave;35\nShed;36\nRoof;20\nWall;16", 96),
        (";Task;Cost\n1;Yard;60\n1.1;Dig;60\n2;Shed;36\n2.1;Roof;20\n2.2;Wall;16", 96),
        ("Task;Cost\nDig;10\nFill;15\nPave;25", 50),
        ("Task;Cost\nPlan;500\nDig;5000\nFill;500\nPave;6000\nSum;12000", 12000),
        (BUDGET, 825),
        (BUDGET.replace("900", "825").replace("Resultat;75", "Resultat;0"), 825),
        ("Expenses;\nPower;450\nRoof;375\nTotal;825\nIncome;\nRent;900\nTotal;900", 825),
        ("Part;Cost\nAxle;100\nBelt;170\nHC05;270\nTape;60\nTotal;600", 600),
        ("Part;Qty;Rate;Shipping\nFence;10;40;25\nGate;2;300;15\nTotal;;1040;", 1040),
        (LISTS + "\nTotal;1100;;;", 1100),
    ],
)
def test_the_sheets_own_figures_single_out_a_reading(total, sheet, expected):
    assert total(sheet) == expected


def test_in_a_bill_with_units_a_lone_price_is_a_units(baseline, lines):
    assert lines(BILL) == {"A": (12, 4500), "B": (350, 85.5)}
    assert "'Pris' is taken as the price of one unit" in baseline(BILL).out


def test_a_bills_sum_or_figures_may_show_that_the_price_is_the_rows(total, hints):
    assert total(BILL + ";Sum;;;4 585,50") == 4585.5
    divided = BILL.replace("4 500", "54 000").replace("85,50", "29 750")
    assert hints(divided)["--column total=E"] == 83750


def test_an_account_is_a_code(lines):
    assert list(lines("Konto;Tekst;Beløp\n1180.1;Strøm;900\n1185;Vann;70")) == ["1180.1", "1185"]


@pytest.mark.parametrize(
    ("sheet", "flags", "expected"),
    [
        ("Fence;400\nGate;600", "--column total=B", 1000),
        (
            "Hva;Beløp\nStrøm;45\nVann;6\nTak;31\nDrift;82\nPer hus;2",
            "--skip-rows 5",
            84,
        ),
        ("Part;Qty;Cost;Rate\nA;2;10;4\nB;1;7;\nC;3;9;2\nTotal;;26;", "--column total=C", 26),
        (LISTS, "--column total=E", 100),
        (LISTS, "--column total=B --add-column E", 1100),
        (
            "Part;Qty;Rate;Frakt\nA;10;40;25\nB;2;300;15",
            "--column unit_cost=C --add-column D",
            1040,
        ),
        ("Code;Qty;Rate\nA;10;40\nB;2;300\nC;1;10-12", "--skip-rows 4", 1000),
        ("Code;Qty;Rate\nA;10;40\nB;2;300\nC;1;-50", "--skip-rows 4", 1000),
        ("Code;Qty;Rate;Sum\nA;1;4;4\nB;1;6;6\nC;1;9;9\nD;1;2;2\nSum;;;12", "--skip-rows 4", 12),
        ("Code;Qty;Rate\nA;10;40\nB;2;300\n\nTotal cost;1200;", "--ignore-totals", 1000),
        (
            "Part;Cost;;Total\nA;35;;100.5\nB;50;;\nC;15.5;;\n\nSpare;26;;\nTool;13;;",
            "--column total=B --rows 2-4",
            100.5,
        ),
        (
            "Part;Price\nCell;120.5\nWire;17\nFuse;9\n\nPart;Grams;Qty;Total\nLid;24;2;48\nBox;20;3;60",
            "--column total=B --rows 2-4",
            146.5,
        ),
    ],
)
def test_what_the_sheet_leaves_open_is_offered_with_its_total(hints, sheet, flags, expected):
    assert hints(sheet)[flags] == expected


def test_an_added_column_gives_lines_of_its_own(lines):
    both = lines(LISTS, "--column", "total=B", "--add-column", "E")
    assert both == {"R2": (1, 400), "R3": (1, 600), "E/R2": (1, 70), "E/R3": (1, 30)}
    assert stored()["items"]["E/R3"]["description"] == "Brush"


def test_counts_that_add_up_are_not_taken_for_money(refused):
    refused("Osa;Kpl\nRuuvi;4\nMutteri;8\nLevy;2\n;14")


def test_a_second_set_of_prices_is_seen_beside_known_names(hints):
    sheet = (
        "Part;Qty;Unit price;Total;Bulk price;Bulk cost\nA;10;40;400;30;300\nB;2;300;600;250;500"
    )
    assert list(hints(sheet).values()) == [1000, 800]


def test_a_summary_shows_which_sheets_are_the_whole(lines):
    names = ["Code", "Qty", "Rate"]
    sheets = {
        "Front": [["Part", "Cost"], ["Yard", 400], ["House", 600], ["Total", 1000]],
        "Yard": [names, ["Y", 10, 40]],
        "House": [names, ["H", 2, 300]],
        "Stock": [names, ["S", 3, 7]],
    }
    assert lines(xlsx(sheets), **WORKBOOK) == {"Y": (10, 40), "H": (2, 300)}


def test_a_list_with_its_total_is_read_wherever_it_stands(total):
    random = Random(2)
    for _ in range(30):
        figures = [(random.randint(2, 40), random.randint(101, 9999) / 4) for _ in range(5)]
        expected, gap = sum(q * p for q, p in figures), [""] * random.randint(0, 2)
        rows = [[*gap, f"Osa {'x' * n}", q, p, q * p] for n, (q, p) in enumerate(figures)]
        rows.insert(random.choice([0, 5]), [*gap, "Yhteensä", "", "", expected])
        assert total(xlsx([["Tarjous"], [], *rows]), **WORKBOOK) == expected


def test_every_offer_gives_its_total_in_workbooks_of_random_cells(baseline, hints):
    random = Random(3)
    names = ["Qty", "Price", "Total", "Cost", "Rate", "Shipping", ""]
    cells = ["", "1", "2", "3", "6", "20", "4.5", "120", "Gate", "Total"]
    offers = 0
    for _ in range(12):
        sheets = {
            name: [random.sample(names, 4), *(random.choices(cells, k=4) for _ in range(4))]
            for name in "AB"
        }
        if baseline(xlsx(sheets), **WORKBOOK).code:
            offers += len(hints(xlsx(sheets), **WORKBOOK))
    assert offers > 12


def test_costs_under_two_headings_are_not_read_as_the_first_alone(baseline, refused):
    assert "Read as with --column total=B --rows 6-8" in baseline(BUDGET).out
    refused(BUDGET + "\nFinanskostnader;\nRenter;40\nGebyr;5\nSum;45")


def test_sheets_with_one_header_are_chapters_unless_they_have_the_same_items(total, refused):
    def workbook(*items):
        names = ["Post", "Tekst", "Enhet", "Mengde", "Enhetspris"]
        return xlsx({f"K{n}": [names, [f"P{n}", it, "m", 2, n]] for n, it in enumerate(items, 1)})

    assert total(workbook("Grøft", "Kabel", "Asfalt"), **WORKBOOK) == 12
    assert "several price sheets" in refused(workbook("Grøft", "Grøft", "Grøft"), **WORKBOOK)


def test_a_sheet_whose_extent_is_whole_rows_is_read(total):
    workbook = xlsx([["Code", "Qty", "Rate"], ["A", 2, 5]])
    assert total(rewritten(workbook, b'ref="A1:C2"', b'ref="1:2"'), **WORKBOOK) == 10


def test_a_sheet_that_holds_more_than_anothers_total_is_no_mere_summary(refused):
    front = [["What", "Monthly cost", "Yearly cost"], ["Hosting", 9, 108], ["Work", 400, 4800]]
    sheets = {"Front": front, "Work": [["Task", "Hours", "Rate"], ["Code", 10, 40]]}
    assert "several price sheets" in refused(xlsx(sheets), **WORKBOOK)


def test_a_round_amount_that_equals_its_neighbours_may_be_a_sum_or_a_line(hints):
    sheet = "Task;Cost\nRoof;2000\nDig;1500\nFill;100\nPave;400"
    assert list(hints(sheet).values()) == [2000, 4000]


def test_a_code_that_only_looks_like_a_rows_gets_no_note(baseline):
    assert "no code of their own" not in baseline("Code;Qty;Rate\nR1;2;5").out
