"""A memo shows its calculation, and each figure in it lands on its own words or cell."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.factory.test_pdf import drawn, table
from tests.site.crawl import content
from tests.site.test_pages import says
from tests.support import REPOSITORY, concept, index, project, write_files

MEMO = Path("build/site/_site/runs/gate-b/a.html")
RECORDED = Path("build/site/_site/runs/run-001/a.html")
MONTHS = ["jan", "feb", "mar", "apr", "mai", "jun", "jul", "aug", "sep", "okt", "nov", "des"]
READINGS = "| Måned | Forbruk (kWh) |\n|--|--|\n" + "".join(f"| {m} | 1000 |\n" for m in MONTHS)
GREEN_TEXTS = """() => [...document.querySelectorAll(".md-content *")].filter((element) => {
    const [r, g, b] = getComputedStyle(element).color.match(/\\d+/g).map(Number);
    return g > r + 30 && g > b + 30;
}).map((element) => element.textContent)"""


def bundle(body, calculation, source="n.md", codes=("EL",), bands=None):
    files = project({"EL": (300_000, 1.25), "GAS": (50_000, 0.8)}, bands)
    for line in files["cost-baseline.json"]["items"].values():
        line["unit"] = "kWh"
    approach = {"id": "a", "label": "A", "affected_codes": codes, "citations": [source]}
    approaches = [approach | {"calculation": calculation}]
    return files | {
        "index.md": index("project.md", source),
        "n.md": concept(body),
        "mandate.json": {"objective": "Use less power", "approaches": approaches},
    }


def follow(page, memo, figure):
    """Click a figure in the formula. Gives the marked words, and the text just before them."""
    page.goto(memo.absolute().as_uri())
    page.locator(".formula a", has_text=figure).first.click()
    expect(page.locator(".quoted mark").first).to_be_in_viewport()
    return page.evaluate("""() => {
        const marks = [...document.querySelectorAll(".quoted mark")], before = new Range();
        before.setStart(document.querySelector(".prose"), 0);
        before.setEndBefore(marks[0]);
        return [marks.map((mark) => mark.textContent).join(""), before.toString().trim()];
    }""")


def test_each_figure_in_the_example_memos_lands_on_its_own_words_or_cell(cli, examples, page):
    cli("gate")
    landed = 0
    for record in Path("build/outbox").glob("*-outcome.json"):
        outcome = json.loads(record.read_text("utf-8"))
        inputs = (outcome["judgement"]["trace"] or {"inputs": []})["inputs"]
        places = [place for given in inputs for place in given["places"]]
        memo = Path(f"build/site/_site/runs/{outcome['run_id']}/{outcome['approach_id']}.html")
        page.goto(memo.absolute().as_uri())
        links = page.locator(".sources a").evaluate_all("links => links.map((a) => a.href)")
        assert "Changed since" not in content(memo).text
        for place, link in zip(places, links, strict=True):
            page.goto(link)
            if place["code"]:
                cell = page.locator("td:target")
                assert float(cell.inner_text().split()[0].replace(",", "")) == float(place["words"])
                expect(cell.locator("..")).to_contain_text(place["code"])
            else:
                marks = page.locator(".quoted mark")
                assert "".join(marks.all_text_contents()).split() == place["words"].split()
                expect(marks.first).to_be_in_viewport()
                holder = place["row"] or place["quote"].strip("…")
                expect(page.locator(".quoted")).to_contain_text(holder)
            landed += 1
    assert landed >= 20


@pytest.mark.parametrize(
    ("body", "words", "before"),
    [
        ("It saves 125 kWh.\n\nIt saves 12.5 kWh.", "12.5 kWh", "125 kWh.\nIt saves"),
        ("| Lamp | W | kWh |\n|-|-|-|\n| A | 12.5 | 12.5 |", "12.5", "A12.5"),
        (
            "| Lamp | W |\n|-|-|\n| A | 12.5 |\n\n| Lamp | kWh |\n|-|-|\n| A | 12.5 |",
            "12.5",
            "kWh\n\nA",
        ),
        ("See.[^n] It is 112.5 kWh.\n\n[^n]: The meter shows\n  12.5 kWh.", "12.5 kWh", "shows"),
        ("Not ~~12.5 kWh~~, but [surely](project.md) **12.5** kWh.", "12.5 kWh", "but surely"),
        ("It saves 12.5^1^ kWh and more.", "12.5^1^ kWh", "saves"),
        ("It saves 12.5 kWh<sup>1</sup> and more.", "12.5 kWh", "saves"),
        ("> [!NOTE]\n> It saves 12.5&nbsp;kWh.", "12.5\u00a0kWh", "saves"),
        ("- Lamps\n  - save<br>12.5 kWh", "12.5 kWh", "save"),
        ("<table><tr><td>A1</td><td>12.5 kWh</td><td>7</td></tr></table>", "12.5 kWh", "A1"),
    ],
    ids=[
        "decimal",
        "cell",
        "row",
        "footnote",
        "markup",
        "caret",
        "raised",
        "callout",
        "list",
        "html",
    ],
)
def test_a_figure_lands_on_itself_and_not_on_its_like(build, page, body, words, before):
    build(bundle(body, "200 * 12.5 kWh * 1.25"))
    marked, ahead = follow(page, MEMO, "12.5")
    assert marked == words
    assert "".join(ahead.split()).endswith("".join(before.split()))


def test_a_columns_sum_lands_on_its_heading_and_is_said_in_norwegian(build, page):
    write_files(".", {"bundlegate.toml": '[site]\nlanguage = "nb"\n'})
    build(bundle(READINGS, "sum(Forbruk) * 7 % * 1.25"))
    assert follow(page, MEMO, "kWh")[0] == "Forbruk (kWh)"
    says(MEMO, "summen av 12 rader, jan til des", "7 % er antatt", "ikke kjent noe spenn")


def test_the_range_every_equal_place_and_each_lines_saving(build):
    body = "It saves 20–30 % of the power.\n\nGas falls by 5 %.\n\nThe offer also says 5 %."
    build(bundle(body, "300000 * 25 % * 1.25 + 50000 * 5 % * 0.8", codes=("EL", "GAS")))
    says(MEMO, "P10 · low80,750", "P50 · middle95,750", "P90 · high110,750", "most: 25 %")
    says(MEMO, "Gas falls by 5 %.", "The offer also says 5 %.", "Ceiling: 124,500 NOK")
    says(MEMO, "112,500 93,750", "12,000 2,000", "GAS · Unit cost: 0.8 NOK/kWh")


def test_a_moved_figure_is_followed_and_a_changed_one_is_named(cli, build):
    files = bundle("It saves 4 % here.\n\n" + READINGS, "sum(Forbruk) * 4 % * 1.25")
    build(files)
    assert cli("run", "--bundle-dir", "b", "--proposals-from-mandate").code == 0
    moved = files["n.md"].replace("It saves", "A new start.\n\nIt saves")
    baseline = json.dumps(files["cost-baseline.json"]).replace("1.25", "1.26")
    for change, count in (
        ({"n.md": moved}, 0),
        ({"n.md": moved.replace("4 %", "14 %")}, 1),
        ({"n.md": moved.replace("mai | 1000", "mai | 1001")}, 1),
        ({"cost-baseline.json": baseline}, 2),  # the figure, and its cost line
    ):
        build(files | change)
        assert content(RECORDED).text.count("Changed since the run") == count


def test_a_figure_from_a_pdf_names_its_file_and_page(cli, page):
    rows = [["Lamp", "Count", "Saving (kWh)"], ["Old", "310", "95"], ["New", "200", "150"]]
    pdf = drawn(lambda first: first.drawString(100, 700, "An offer."), lambda c: table(c, rows))
    write_files(".", {"offer.pdf": pdf})
    write_files("b", bundle("", "310 * 95 kWh * 1.25", "sources/offer-pdf.md"))
    Path("b/n.md").unlink()
    assert cli("ingest", "offer.pdf", "--into", "b").code == 0
    assert cli("gate", "b").code == 0
    says(MEMO, "310 × 95 kWh × 1.25 NOK/kWh", "offer.pdf, page 2", "Old · Saving (kWh): 95")
    assert follow(page, MEMO, "95 kWh")[0] == "95"


def test_only_traced_is_green(cli, examples, page):
    cli("gate")
    green = set()
    for file in Path("build/site").absolute().rglob("*.html"):
        if file.name == "index.html" or "runs" in file.parts:
            page.goto(file.as_uri())
            green |= set(page.evaluate(GREEN_TEXTS))
    assert green == {"Traced"}


def test_paper_has_the_objective_and_who_judges(build, page):
    write_files(".", {"bundlegate.toml": '[experts]\n"EL" = "energy-adviser"\n'})
    build(bundle("It saves 12.5 kWh.", "200 * 12.5 kWh * 1.25"))
    page.goto(MEMO.absolute().as_uri())
    page.emulate_media(media="print")
    expect(page.locator(".facts").get_by_text("Use less power")).to_be_visible()
    expect(page.locator(".facts").get_by_text("energy-adviser")).to_be_visible()


def test_a_format_1_record_still_shows_and_lands(cli, examples, page):
    shutil.copytree(REPOSITORY / "tests/cli/format_1/ledger", "ledger")
    assert cli("build").code == 0
    memo = Path("build/site/_site/runs/scripted/led-trinn-1.html")
    says(memo, "445,500 NOK", "Ceiling: 1,315,845 NOK", "none is known", "Unit cost: 1")
    assert "unit_cost" not in content(memo).text
    assert follow(page, memo, "44")[0] == "44 W"
