"""Sheets with other column names, no codes, lump sums or several parts, and the hints for them."""

from random import Random

import pytest

from tests.factory.files import xlsx
from tests.factory.test_layouts import WORKBOOK, stored

HEADER = "Code;Description;Qty;Rate;Amount\n"
LINES = "1;Fence;10;40;400\n2;Gate;2;300;600\n"
NAMES = HEADER.strip().split(";")


@pytest.mark.parametrize(
    "sheet",
    [
        "Vare;Stk;Pris pr stk;Å betale\nFence;10;40;400\nGate;2;300;600",
        "Part;Amount;Price;Total\nFence;10;40;400\nGate;2;300;600",
        "Part;Count;Cost;Ext. cost;Mass;Mass (total)\nFence;10;40;400;3;30\nGate;2;300;600;4;8",
        "Part;Qty needed;Price each\nFence;10;$40 each\nGate;2;$300",
        "Part;Qty;Cost\nFence;10;400\nGate;2;600\nTotal;;1000",
        "Part;Qty;Cost\nFence;10;40\nGate;2;300\nTotal;;1000",
        "Part;Qty;Material rate;Material cost;Labour rate;Labour cost;Cost\n"
        "Fence;10;30;300;10;100;400\nGate;2;200;400;100;200;600",
        "Budget for the yard\n\nTask;Estimated cost\nFence;400\nGate;600",
        "Task;Hours;Labour cost;Parts cost;Total per task\nFence;3;300;100;400\nGate;7;450;150;600",
        "Task;Hours;Rate;Cost;Phase cost\nFence;10;40;400;400\nGate;5;50;250;250\nPermit;;;;350",
        "Part No;Qty;Cost\nN/A;1;400\nN/A;1;550\nShipping;;50",
        "Item;Cost\nFence;$400\nGate;$600\nTotal;$1,000",
        "Item;Cost\nFence;KSH 400\nGate;KSH 600",
        "Phase;Item;Cost\nYARD;Fence;500\n;Gate;500",
        "Task;Cost\nFence;400\nGate;350\nLock;250\nGate subtotal;600\nTotal;1000",
        "Part;Qty;Total\nFence;2 (3 pack);400\nGate;lots;600",
        "Part;Cost;Tax;Months;Total\nFence;30;40;12;400\nGate;45;60;12;600",
        "Part;Qty;Total;Link\nFence;2;400;\nGate;lots;600;https://example.com/a%20b",
        "Part;Qty;Rate;Amount\nFence;10;40;400\nGate;2;300;600\n;0;0;1000",
        "Part;Num;Cost;Cost;Total\nFence;10;40;40;400\nGate;2;;290;580\nLock;2;;10;20",
        "ID;Task;Cost\n1;Fence;400\n2;Gate;600\n3;State tax (6%);60\n;Total;1060",
        "Task;Cost;;\nFence;400;Total:;1000\nGate;600;in total two leaves;",
        "Phase;Hours;Cost\nYard;9;700\nFence;4;400\nPosts;5;300\nGate;2;300\nTotal;11;1000",
        "Role;Hours;Hourly wage;Salary\nFitter;10;40;400\nSum;;;400\n"
        "Part;Qty;Unit cost;Total\nGate;2;300;600\nSum;;;600\nTotal;;;1000",
        "Task;Amount\nFence;400\nGate;600\nTotal;1000",
        "Hva;Beløp\nUTE;1000\nFence;400\nGate;600",
        "Hva;Beløp\nUte;400\nFence;100\nPosts;300\nGate;600\nSum;1000",
        "Hva;Beløp\nFence;500\nPosts;250\nGate;250\nSum;1000",
        "Text;Qty;Rate;Amount\nTotal station;10;40;400\nGate;2;300;600\nTotal;12;340;1000",
        "Text;Qty;Rate;Amount\nFence;10;40;400\nGate;2;300;600\n;12;;1000",
    ],
)
def test_arithmetic_or_the_sheets_sum_settles_what_names_do_not(total, sheet):
    assert total(sheet) == 1000


def test_columns_are_found_in_any_order(total):
    random = Random(1)
    for _ in range(25):
        figures = [(random.randint(2, 99), random.randint(2, 999)) for _ in range(4)]
        rows = [["#", "Thing", "How many", "Cost", "Line cost", "Stock"]]
        rows += [[n, f"Part {n}", q, p, q * p, 7] for n, (q, p) in enumerate(figures)]
        order = random.sample(range(6), 6)
        sheet = "\n".join(";".join(str(row[n]) for n in order) for row in rows)
        assert total(sheet) == sum(q * p for q, p in figures)


def test_bidders_are_named_and_only_those_with_prices_are_proposed(hints, refused):
    sheet = (
        ";;Estimate;;North Ltd;;South Ltd;\nItem No;Qty" + ";Unit Price;Extension" * 3 + "\n"
        "1;10;;;40;400;50;500\n2;2;;;300;600;350;700"
    )
    assert hints(sheet) == {"--column unit_cost=E": 1000, "--column unit_cost=G": 1200}
    assert "=G  gives 1 200 in 2 lines  (South Ltd)" in refused(sheet)


def test_a_price_that_may_be_a_units_or_the_rows_shows_both_totals(hints):
    assert hints("Part;Qty;Cost\nFence;10;40\nGate;2;300") == {
        "--column unit_cost=C": 1000,
        "--column total=C": 340,
    }


def test_only_readings_that_the_sheets_sums_confirm_are_proposed(hints):
    sheet = "Task;Hours;Cost;Hours;Cost\nPlan;4;80;5;110\nBuild;6;90;9;170\nTotal;;170;;280"
    assert hints(sheet) == {"--column total=C": 170, "--column total=E": 280}


def test_many_contracts_are_told_apart_by_their_id_and_then_by_bidder(hints):
    rows = [
        f"{contract};{bidder};{code};Work {code};2;{price + code}\n"
        for contract, start in (("C-1", 10), ("C-2", 50))
        for bidder, price in (("North", start), ("South", start + 5))
        for code in (1, 2)
    ]
    found = hints("Contract ID;Bidder;Code;Description;Qty;Rate\n" + "".join(rows))
    assert found["--where 'Contract ID=C-2' --where Bidder=South"] == 226
    assert len(found) == 4


def test_rows_that_disagree_can_go_by_either_figure(hints):
    sheet = HEADER + LINES + "3;Screws, a box;4;0,15;0,15"
    assert hints(sheet) == {"--use-totals": 1000.15, "--ignore-totals": 1000.6}


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("Hva;Beløp\nSalg;900\nSum inntekter;900\nLeie;400\nSum utgifter;400", [900, 400, 1300]),
        (HEADER + LINES + ";Total;;;1000\n3;Spare gate;1;300;300", [1000, 300, 1300]),
    ],
)
def test_parts_that_no_sum_joins_are_not_added_up(hints, sheet, expected):
    assert list(hints(sheet).values()) == expected


@pytest.mark.parametrize("header", ["Part,1,Each\n", ",,\n", ""])
def test_letters_work_whatever_the_header_holds(lines, header):
    letters = ["--column", "code=A", "--column", "quantity=B", "--column", "unit_cost=C"]
    assert lines(header + "A1,10,40\nA2,2,300", *letters) == {"A1": (10, 40), "A2": (2, 300)}


def test_a_bill_without_unique_codes_gets_them_from_section_and_row(lines):
    sheet = "Part;Description;Qty;Rate\nFloor;Concrete;3;90\nFloor;Forms;8;5\nWall;Concrete;2;95"
    assert list(lines(sheet)) == ["R2", "R3", "R4"]
    assert list(lines(sheet, "--column", "section=Part")) == ["Floor/R2", "Floor/R3", "Wall/R4"]
    assert list(lines(sheet, "--column", "code=Part")) == ["Floor/R2", "Floor/R3", "Wall"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("3;Permit;;;250", 1250),
        (";Shipping;;;250\n;Total;;;1250", 1250),
        (";Funds available;;;9000\n;Total;;;1000", 1000),
        (";Yard;;;1000", 1000),
        (";Shipping;;;600", 1600),
        (";Contingency;;;100\n;GST;;;50\n;Total;;;1150", 1000),
        (";Total;;;1000\n;Paid so far;;;250", 1000),
    ],
)
def test_an_amount_is_a_lump_sum_unless_the_sheet_shows_otherwise(total, rows, expected):
    assert total(HEADER + LINES + rows) == expected


@pytest.mark.parametrize("row", [";;;;900", ";Yard total cost;;;900", "Total;900;;;"])
def test_a_wrong_sum_is_seen_however_it_is_written(refused, row):
    assert "the sheet's sum is 900" in refused(HEADER + LINES + row)


def test_sheets_that_restart_their_numbering_add_up(baseline, hints, lines):
    sheets = {
        "A": [NAMES, ["1", "Fence", 10, 40, 400]],
        "B": [NAMES, ["1", "Gate", 2, 300, 600], ["", "Total B", "", "", 600]],
    }
    assert list(hints(xlsx(sheets), **WORKBOOK).values()) == [400, 600, 1000]
    sheets["B"].append(["", "Total A and B", "", "", 1000])
    assert list(lines(xlsx(sheets), **WORKBOOK)) == ["A/1", "B/1"]
    assert list(lines(xlsx(sheets), "--sheet", "B", **WORKBOOK)) == ["1"]


def test_a_sheet_that_includes_the_others_is_read_alone(lines):
    sheets = {
        "Part": [NAMES, ["p", "Post", 4, 10, 40]],
        "All": [NAMES, ["f", "Fence", 10, 40, 400]],
    }
    assert lines(xlsx(sheets), **WORKBOOK) == {"f": (10, 40)}


def test_an_error_in_an_unused_row_is_a_note(baseline, refused):
    out = baseline(HEADER + LINES + ";;#REF!;#REF!;#REF!\n3;Spare;;;#REF!").out
    assert "no cost line: sheet.csv, row 4; sheet.csv, row 5" in out
    assert list(stored()["items"]) == ["1", "2"]
    assert "'#REF!' is not a number" in refused(HEADER + LINES + ";Shed;3;#REF!;#REF!")
    assert "'NaN' is not a number" in refused("Task;Cost\nFence;400\nGate;NaN")


def test_a_wrong_subtotal_is_reported_where_the_total_confirms_every_line(baseline):
    result = baseline(HEADER + LINES + ";Subtotal;;;900\n;Total;;;1000")
    assert (result.code, "the sheet's sum is 900" in result.out) == (0, True)


def test_a_sum_that_misses_the_first_line_is_refused(refused):
    assert "the sheet's sum is 600" in refused(HEADER + LINES + ";Total;;;600")


def test_a_sheet_of_amounts_is_left_out_only_if_it_is_a_summary(hints, lines):
    detail = [NAMES, ["1", "Fence", 10, 40, 400], ["2", "Gate", 2, 300, 600]]
    summary = xlsx({"Front": [["Part", "Total"], ["Yard", 1000], ["With tax", 1250]], "A": detail})
    assert list(lines(summary, **WORKBOOK)) == ["1", "2"]
    fees = xlsx({"A": detail, "Fees": [["Task", "Total"], ["Design", 90], ["Permit", 35]]})
    assert list(hints(fees, **WORKBOOK).values()) == [1000, 125, 1125]


def test_a_second_column_of_quantities_is_a_choice(hints):
    variants = "Part;Qty big;Qty small;Rate;Cost big;Cost small\nA;4;2;5;20;10\nB;6;3;7;42;21"
    assert list(hints(variants).values()) == [62, 31]


def test_the_sheets_total_shows_which_quantity_the_price_is_for(lines):
    packs = "Part;Qty;Rate;Orders;Note\nScrews;200;5;2\nNuts;50;3;1\nTotal;;;;13"
    assert lines(packs) == {"R2": (2, 5), "R3": (1, 3)}


def test_a_missing_quantity_never_makes_the_amount_the_price_of_one_unit(lines):
    sheet = "Code;Unit;Qty;Rate;Amount\nA;m;;5;200\nB;m;;;70\nC;m;3;3;9"
    assert lines(sheet) == {"A": (40, 5), "B": (1, 70), "C": (3, 3)}
    assert [line.get("unit") for line in stored()["items"].values()] == ["m", None, "m"]


def test_other_tables_of_money_in_a_bundle_are_not_added_in(lines, refused):
    budget = "| Task | Cost |\n|-|-|\n| Plan | 90 |\n\nText.\n\n"
    prices = "| Code | Qty | Rate |\n|-|-|-|\n| A | 2 | 5 |\n"
    assert lines(budget + prices, name="a.md") == {"A": (2, 5)}
    assert "several tables" in refused(budget + budget, name="a.md")


def test_a_lone_amount_may_be_a_count(hints):
    assert hints("Part;Amount\nScrews;40\nNuts;12") == {"--column total=B": 52}


def test_a_larger_total_is_refused_where_figures_outside_the_table_may_be_in_it(refused):
    sheet = "Fitter;;3;77;700\n" + HEADER + LINES + ";Sum;;;1000\n;Total;;;1700"
    assert "the sheet's sum is 1700" in refused(sheet)


def test_a_running_total_is_never_proposed_as_the_rows_own(hints):
    assert hints(HEADER + LINES.replace("600", "1000")) == {"--ignore-totals": 1000}
