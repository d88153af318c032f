"""In Chromium, every link lands on the very place, and every page says what is so."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.site.crawl import dead_ends
from tests.support import concept, index, project, write_files

FILLER = "Fyllstoff.\n\n" * 80
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def visit(page, build):
    """Builds the files as the bundle `b`, opens one page, and returns its content."""

    def run(files, address="b/a.html"):
        site = build({"index.md": index("a.md")} | files).absolute()
        assert dead_ends(site) == []
        page.goto((site / address).as_uri())
        return page.locator(".md-content")

    return run


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("[`kode`](gone.md)", "'gone.md' does not exist. Create the file"),
        ("**å** ![bilde](gone.png)", "'gone.png' does not exist"),
        ("[tekst](#nowhere)", "no heading with the id 'nowhere'"),
        ("[tekst](my note.md)", "holds a space"),
        ("[[boiler]]", "no file has that name"),
    ],
)
def test_a_finding_leads_to_its_link_which_is_red_and_says_why(page, visit, link, reason):
    files = {"a.md": concept(f"{FILLER}Se {link} her.\n\n{FILLER}")}
    visit(files, "_site/bundles/b/findings.html").get_by_role("link", name="a.md").click()
    expect(page.locator(".at-fault:target")).to_be_in_viewport()
    expect(page.locator(".at-fault .popup")).to_contain_text(reason)
    expect(page.locator(".at-fault .popup")).to_be_visible()
    expect(page.locator(".broken, .broken code").last).to_have_css("color", "rgb(171, 43, 34)")


def test_the_reason_is_reached_by_touch_and_by_keyboard(browser, build):
    site = build({"a.md": concept("[en](gone.md) og [to](lost.md)")}).absolute()
    with browser.new_context(has_touch=True, viewport=PHONE) as context:
        page = context.new_page()
        page.goto((site / "b/a.html").as_uri())
        reasons = page.locator(".popup:visible")
        expect(reasons).to_have_count(0)
        page.locator(".broken").first.tap()
        expect(reasons).to_contain_text("gone.md")
        page.keyboard.press("Tab")
        expect(reasons).to_contain_text("lost.md")


def test_a_finding_that_is_not_about_a_link_shows_its_line(page, visit):
    files = {"a.md": concept(FILLER, status="ferdig")}
    visit(files, "_site/bundles/b/findings.html").get_by_role("link", name="a.md").click()
    expect(page.locator("li:target")).to_contain_text("status: ferdig")
    expect(page.locator("li:target")).to_be_in_viewport()


def test_see_all_shows_that_pages_findings(visit):
    links = " ".join(f"[x](gone{n}.md)" for n in range(15))
    content = visit({"a.md": concept(links), "other.md": concept("[x](lost.md)")})
    content.get_by_text("See all 15").click()
    expect(content.locator(".findings li:visible")).to_have_count(15)


def test_sources_and_wikilinks_are_links_with_backlinks(visit):
    fields = {"sources": "[{resource: krav/lys.md}]", "resource": "https://a.example/x"}
    files = {
        "d/a.md": concept("[[pumps|the pumps]]", title="Første", source="Rapport 7", **fields),
        "krav/lys.md": concept(),
        "pumps.md": concept(),
    }
    content = visit(files, "b/d/a.html")
    expect(content.get_by_role("link", name="https://a.example/x")).to_be_visible()
    expect(content).to_contain_text("Rapport 7")
    for name in ("krav/lys.md", "the pumps"):
        content.get_by_role("link", name=name).click()
        content.locator(".about").get_by_role("link", name="Første").click()


def test_a_large_bundle_shows_each_route_each_row_and_the_indexs_order(page, visit):
    codes = ["71.1", "71.11", "71.2", *(f"8{n}" for n in range(120))]
    files = {f"d/{code}.md": concept(title=f"'{code} Post'") for code in codes}
    files["d/index.md"] = "# Poster\n\n" + "".join(f"- [x]({code}.md)\n" for code in codes)
    content = visit(files | {"index.md": index("d/")}, "b/d/71.2.html")
    expect(page.locator(".md-nav--primary .depth-1").nth(1)).to_have_text("71.11 Post")
    expect(content.locator(".route")).to_have_text("b → Poster → 71.2 Post")
    page.goto(page.url.replace("71.2", "896"))
    content.get_by_role("link", name="A run reads this: 100 of 123").click()
    expect(page.locator("tr:target")).to_contain_text("896 Post")
    expect(page.locator("tr:target")).to_be_in_viewport()


def test_a_long_route_is_shortened(visit):
    files = {f"{n}.md": concept(f"[x]({n + 1}.md)") for n in range(20)}
    content = visit(files | {"index.md": index("0.md")}, "b/19.html")
    expect(content.locator(".route")).to_have_text("b → … → 15 → 16 → 17 → 18 → 19")


def test_no_page_says_that_a_run_reads_a_bundle_with_errors(page, visit):
    files = project() | {"a.md": "---\ntype: [\n---\n", "index.md": index("project.md", "a.md")}
    content = visit(files)
    expect(content.locator(".pills").first).to_contain_text("Cannot be read")
    for file in Path("build/site").rglob("*.html"):
        assert not re.search("[Aa] run reads (this:|1)|no type", file.read_text("utf-8")), file
    page.goto(page.url.replace("a.html", "project.html"))
    expect(content).to_contain_text("No run starts while the bundle has errors")


def test_a_set_that_lacks_only_its_measure_says_so_and_shows_its_cost(cli, page, examples):
    baseline = project(project_id="tunnel-2027")["cost-baseline.json"]
    write_files(examples / "contexts/tunnel-2027", {"cost-baseline.json": baseline})
    cli("build")
    page.goto(Path("build/site/index.html").absolute().as_uri())
    card = page.locator(".card", has_text="tunnel-2027")
    expect(card).to_contain_text("300,000")
    card.get_by_role("link", name="tunnel-2027").click()
    expect(page.locator(".checks .error")).to_contain_text("No valid validator-input.json")
    page.goto(page.url.replace("sets/tunnel-2027/index", "bundles/veglys-fv-soer/reading"))
    expect(page.locator(".tiles")).to_contain_text("5 of 5")  # its verdict is never context


def test_a_time_is_shown_in_words_and_in_the_readers_zone(cli, browser, record_run):
    record_run()
    record = Path("ledger/outbox/run-001-runconfig.json")
    late = re.sub(r'(?<="started_at": ")[^"]*', "2027-01-01T23:30:00Z", record.read_text("utf-8"))
    write_files(".", {record: late, "bundlegate.toml": "[site]\nlanguage = 'nb'"})
    cli("build")
    file = Path("build/site/_site/runs.html").absolute()
    assert "1. januar 2027, 23:30 UTC" in file.read_text("utf-8")
    with browser.new_page(timezone_id="Europe/Oslo") as page:
        page.goto(file.as_uri())
        expect(page.locator("time")).to_have_text(re.compile(r"2\. januar 2027.*00:30"))


def test_an_index_without_a_title_is_named_after_its_folder(page, visit):
    files = {
        "index.md": "# Subdirectories\n\n- [x](lys/) [y](vann/) [z](vei/)",
        "lys/index.md": "- [a](a.md)",
        "lys/a.md": concept(type="Krav"),
        "vann/index.md": "# Krav\n",
        "vei/index.md": "# Veier\n",
    }
    content = visit(files, "_site/bundles/b/map.html")
    expect(content.locator(".map a")).to_have_text(["b", "lys", "a", "vann", "Veier"])


def test_callouts_formulas_diagrams_and_heading_ids_are_drawn(page, visit):
    body = (
        "A lamp was $40 in spring and $55 in autumn, or $40-$55; $E = P t$.\n\n"
        "> [!danger]- Night *work*\n> Not allowed.\n\n"
        "$$\nS = n \\cdot P_{old} * h - n \\cdot P_{new} * h\n$$\n\n"
        "```math\n\\frac{1}{2}\n```\n\n`$a$` and $\\nonsense$\n\n"
        "```mermaid\ngraph LR; A-->B\n```\n\n```mermaid\nnonsense\n```\n\n"
        "## Payback time {#pay}\n"
    )
    content = visit({"a.md": concept(body)})
    expect(content).to_contain_text("$40 in spring and $55 in autumn, or $40-$55;")
    expect(content).to_contain_text("$a$ and $\\nonsense$")
    expect(content.locator(".markdown-alert-caution p")).to_have_text(
        ["Night work", "Not allowed."]
    )
    expect(content.locator("math")).to_have_count(3)
    content.locator(".math.block").first.click()
    expect(content.locator(".popup:visible")).to_contain_text("P_{old} * h")
    assert content.locator(".diagram img").evaluate("picture => picture.naturalWidth") > 0
    expect(content.get_by_text("This diagram could not be drawn")).to_have_count(1)
    expect(content.locator("h2#pay")).to_have_text("Payback time#")


def test_drawing_a_diagram_prints_nothing(cli):
    write_files("b", {"index.md": "```mermaid\ngraph LR; A-->B\n```"})
    command = Path(sys.executable).with_name("bundlegate"), "build", "b"
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_without_the_extra_a_diagram_is_its_source_and_says_why(shown, monkeypatch):
    monkeypatch.setitem(sys.modules, "mmdr", None)
    text = shown("```mermaid\ngraph LR; A-->B\n```").text
    assert "A-->B This diagram is drawn once the extra [diagrams] is installed" in text


def test_a_footnote_is_found_in_any_case_and_leads_back(page, visit):
    content = visit({"a.md": concept(f"Først[^Big].\n\n{FILLER}[^big]: Noten.\n")})
    content.locator(".footnote-reference a").click()
    expect(page.locator(":target")).to_have_text(re.compile(r"1 ↑\s*Noten"))
    content.get_by_title("Back to the text").click()
    expect(content.get_by_text("Først")).to_be_in_viewport()


def test_an_ingested_footnote_mark_is_raised_and_a_power_in_code_is_not(visit):
    content = visit({"a.md": concept(r"48 000^1^ kWh, 12^\[2\]^ W, `a^1^` and x^2+y^2.")})
    expect(content.locator("sup")).to_have_text(["1", "[2]"], use_inner_text=True)
    expect(content).to_contain_text("a^1^ and x^2+y^2.", use_inner_text=True)


def test_the_colours_follow_the_system_until_the_reader_chooses(page, visit):
    visit({"a.md": concept()})
    for system, scheme in [("dark", "slate"), ("light", "default")]:
        page.emulate_media(color_scheme=system)
        page.reload()
        expect(page.locator("body")).to_have_attribute("data-md-color-scheme", scheme)
    page.get_by_title("Switch to dark mode").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    page.reload()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")


def test_prose_in_a_table_keeps_its_width_and_a_picture_its_white_page(page, visit):
    sentence = "Denne cellen holder en hel setning, som må kunne leses på en telefon."
    table = f"|a|b|c|d|\n|-|-|-|-|\n|{'|'.join([sentence] * 4)}|\n\n![p](p.svg)"
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    content = visit({"a.md": concept(table), "p.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'})
    assert content.locator("td").first.bounding_box()["width"] > 200
    expect(content.locator("img")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_diagrams_labels_fit_their_background(page, visit):
    body = "```mermaid\ngraph LR; A -->|godkjent av byggherren| B -->|nei| C\n```"
    picture = visit({"a.md": concept(body)}).locator(".diagram img").get_attribute("src")
    page.goto(picture)
    margins = page.evaluate(
        """[...document.querySelectorAll("[data-merman-source-classes~=edgeLabel] > rect")].map(
            (rect) => rect.getBoundingClientRect().width
                - rect.nextSibling.getBoundingClientRect().width)"""
    )
    assert len(margins) == 2
    assert min(margins) > 0


def test_a_findings_mark_stays_on_the_line_of_its_link(page, visit):
    lines = (f"{'i ' * n}[langtlenkeord](gone{n}.md)" for n in range(50, 110, 2))
    visit({"a.md": concept("\n\n".join(lines))})
    pieces = page.locator(".at-fault").evaluate_all(
        "(all) => all.map((one) => one.getBoundingClientRect().height)"
    )
    assert max(pieces) < 1.5 * min(pieces)


@pytest.mark.parametrize("address", ["index.html", "b/index.html"])
def test_a_tile_breaks_neither_its_amount_nor_its_currency(page, visit, address):
    tile = visit(project({"EL": (1_234_567_890, 1.0)}), address).locator(".tiles b").first
    lines_per_word = """({ firstChild: text }) => [...text.data.matchAll(/\\S+/g)].map((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length;
    })"""
    for width in (320, 360, 600, 700, 800, 1000, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert tile.evaluate(lines_per_word) == [1, 1], width
