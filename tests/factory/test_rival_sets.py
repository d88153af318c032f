"""Bids, years and editions are never added up, whatever their columns are called."""

import json
from pathlib import Path

import pytest

ITEMS = [("Kerb", 120), ("Asphalt", 340), ("Gravel", 55), ("Drain", 18), ("Fence", 72)]


def total_at(price):
    return sum(quantity * (price + n) for n, (_, quantity) in enumerate(ITEMS))


def edition(price):
    return "".join(f"{name};{count};{price + n}\n" for n, (name, count) in enumerate(ITEMS))


@pytest.mark.parametrize("has_names", [True, False])
def test_bids_in_a_column_of_any_name_are_offered_one_by_one(hints, has_names):
    sheet = "key;who;what;quantity;unit_price\n" + "".join(
        f"row_{n}_{who};{who};{name * has_names};{count};{price + n}\n"
        for n, (name, count) in enumerate(ITEMS)
        for who, price in (("north", 10), ("south", 20))
    )
    assert hints(sheet) == {
        "--where who=north": total_at(10),
        "--where who=south": total_at(20),
        "--column section=B": total_at(10) + total_at(20),
    }


@pytest.mark.parametrize("between", ["", "\n", "De luxe;;\nLamp;0;5\n"])
def test_editions_below_each_other_are_offered_one_by_one(hints, between):
    sheet = "Description;Qty;Rate\n" + edition(10) + between + edition(20).replace(";55;", ";60;")
    first, second = total_at(10), total_at(20) + 5 * 22
    assert list(hints(sheet).values()) == [first, second, first + second]


def test_sets_are_added_up_where_the_sheet_does_so(total):
    whole = total_at(10) + total_at(20)
    assert total(f"Description;Qty;Rate\n{edition(10)}\n{edition(20)}Total;;{whole}") == whole


def test_a_rows_total_gives_the_decimals_that_its_price_lacks(lines):
    sheet = "Code;Qty;Rate;Total\nA;18000;0.07;1170\nB;2;5.5;11"
    assert lines(sheet) == {"A": (18000, 0.065), "B": (2, 5.5)}


@pytest.mark.parametrize(
    ("above", "unit", "below", "currency"),
    [
        ("Unit : EURO\n", "m", "", "EUR"),
        ("", "$/per year", "", "USD"),
        ("", "m", "Total;;;ZMW;31", "ZMW"),
        ("", "m", "Total (€);;;;31", "EUR"),
        ("", "m", "Total Rs.;;;;31", "INR"),
        ("", "Rs", "", "NOK"),
        ("CAD\n", "m", "", "NOK"),
        ("Kurs;EUR;11.5\n", "m", "", "NOK"),
        ("The old one was sold for $20\n", "m", "", "NOK"),
    ],
)
def test_a_currency_is_found_around_the_lines(total, above, unit, below, currency):
    sheet = f"{above}Description;Unit;Qty;Rate;Total\nKerb;{unit};2;5;10\nDrain;m;3;7;21\n{below}"
    assert total(sheet) == 31
    assert json.loads(Path("cost-baseline.json").read_bytes())["currency"] == currency


@pytest.mark.parametrize(
    ("heading", "price", "currency"),
    [
        ("Rate", "5 ₽", "RUB"),
        ("Rate", "₪5", "ILS"),
        ("Rate", "5 zł", "PLN"),
        ("Rate", "KRW 5", "KRW"),
        ("Rate", "GH₵ 5", "GHS"),
        ("Rate", "HK$5", "HKD"),
        ("Rate", "Rp 5", "IDR"),
        ("Rate Rs", "5", "INR"),
        ("Rate (руб.)", "5", "RUB"),
        ("Rate (Kč)", "5", "CZK"),
    ],
)
def test_a_currency_is_known_by_its_own_sign_or_name(total, heading, price, currency):
    assert total(f"Code;Qty;{heading}\nA;2;{price}") == 10
    assert json.loads(Path("cost-baseline.json").read_bytes())["currency"] == currency


@pytest.mark.parametrize(("sign", "usual", "other"), [("$", "USD", "CAD"), ("¥", "JPY", "CNY")])
def test_a_sign_that_countries_share_is_noted_and_can_be_settled(cli, sign, usual, other):
    Path("p.csv").write_text(f"Code;Qty;Rate\nA;2;{sign}5", "utf-8")
    command = "baseline", "p.csv", "--project-id", "P"
    assert f"'{sign}' is taken as {usual}" in cli(*command, "--out", "a.json").out
    settled = cli(*command, "--out", "b.json", "--currency", other).out
    assert (f"10 {other}" in settled, "is taken as" in settled) == (True, False)


PARTS = [("Concrete", 10, 900), ("Formwork", 20, 150)], [("Concrete", 5, 950), ("Formwork", 9, 215)]


def in_a_column(*names):
    rows = (
        f"{name};{a};{b};{c}\n" for name, it in zip(names, PARTS, strict=True) for a, b, c in it
    )
    return "Group;Description;Qty;Rate\n" + "".join(rows)


def under_headings(*names):
    parts = ("".join(f"{a};{b};{c}\n" for a, b, c in it) for it in PARTS)
    blocks = (f"{name};;\n{it}" for name, it in zip(names, parts, strict=True))
    return "Description;Qty;Rate\n" + "".join(blocks)


@pytest.mark.parametrize("layout", [in_a_column, under_headings])
def test_the_same_work_in_other_quantities_is_one_bill_unless_it_is_years(total, hints, layout):
    assert list(hints(layout("Plan 2026", "Plan 2027")).values()) == [12000, 6685, 18685]
    assert total(layout("Footing", "Wall")) == 18685


def test_parts_that_repeat_their_items_are_added_up_with_a_note(baseline):
    assert (
        "most items repeat in other quantities: 'Concrete'" in baseline(in_a_column("A", "B")).out
    )


def test_a_price_under_each_is_offered_as_that_of_one(hints):
    assert 9000 in hints("Part,1,Each\nA1,100,30\nA2,50,120").values()
