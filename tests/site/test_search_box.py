"""Using the search box and the menu, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support import concept, index

FILLER = "Fyllstoff uten interesse, linje for linje.\n\n" * 600


@pytest.fixture
def site(build):
    files = {f"{n}.md": concept("Om blåbær.", title=f"Side {n}") for n in range(40)}
    files["t.md"] = concept("Tekst", title="Om bla\u030abærtuer og annet")
    deep = (
        "| Del | Mål |\n|--|--|\n| Betongkulverten[^1] | 125 |\n| Rør | 12.5 |\n\n[^1]: Støpt.\n\n"
    )
    files["lang.md"] = concept(FILLER + deep + FILLER, title="Lang side")
    return build(files | {"index.md": index(*files)}).absolute()


class Box:
    def __init__(self, page, file):
        page.goto(file.as_uri())
        self.input = page.get_by_role("textbox", name="Search")
        self.status = page.locator(".md-search-result__meta")
        self.hits = page.locator(".md-search-result__link")


def test_a_word_deep_in_a_page_is_shown_in_its_passage_and_scrolled_to(page, site):
    box = Box(page, site / "index.html")
    box.input.fill("kulvert")
    expect(box.hits.locator("p")).to_have_text("Betongkulverten 125")
    expect(box.hits.locator("mark")).to_have_text("Betongkulverten")
    box.hits.click()
    expect(page.locator("tr.quoted mark")).to_have_text("Betongkulverten")
    expect(page.locator("tr.quoted mark")).to_be_in_viewport()


def test_an_ingested_footnote_mark_is_raised_in_a_hit(page, build):
    site = build({"index.md": index("a.md"), "a.md": concept("Viften bruker 48 000^1^ kWh.")})
    box = Box(page, site.absolute() / "index.html")
    box.input.fill("vifte kWh")
    passage = "<mark>Viften</mark> bruker 48 000<sup>1</sup> <mark>kWh</mark>."
    expect(box.hits.locator("p")).to_have_js_property("innerHTML", passage)
    box.hits.click()
    expect(page.locator(".quoted mark").first).to_have_text("Viften")


@pytest.mark.parametrize(
    ("query", "block", "mark"),
    [
        ("quote=12.5&mark=12.5", "Rør 12.5", "12.5"),
        ("quote=Betongkulverten[^1] · 125&mark=125", "Betongkulverten1 125", "125"),
        ("quote=[^1]: Støpt.&mark=Støpt", "Støpt.", "Støpt"),
    ],
)
def test_a_quoted_figure_is_marked_and_no_other(page, site, query, block, mark):
    page.goto(f"{(site / 'b/lang.html').as_uri()}?{query}")
    expect(page.locator(".quoted")).to_have_text(block, use_inner_text=True)
    expect(page.locator(".quoted mark")).to_have_text(mark)


def test_back_returns_to_the_query_and_its_hits(page, site):
    box = Box(page, site / "index.html")
    box.input.fill("blåbær")
    expect(box.status).to_have_text("Pages that match: 41")
    page.get_by_role("button", name="Show more").click()
    expect(box.hits.nth(10)).to_be_focused()
    box.hits.nth(12).click()
    page.wait_for_url("**/b/*")
    page.go_back()
    expect(box.input).to_have_value("blåbær")
    expect(box.hits).to_have_count(30)
    expect(box.hits.nth(12)).to_be_focused()


def test_tab_stays_among_the_hits_and_a_slash_starts_a_new_query(page, site):
    box = Box(page, site / "index.html")
    page.keyboard.type("/tuer")
    expect(box.hits).to_have_count(1)
    for stop in (box.hits, box.input):
        page.keyboard.press("Tab")
        expect(stop).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.type("/constructor")
    expect(box.input).to_have_value("constructor")
    expect(box.status).to_have_text("No page matches")


def test_tab_reaches_the_menu_button_and_no_hidden_link(page, site):
    page.set_viewport_size({"width": 1100, "height": 800})
    page.goto((site / "b/5.html").as_uri())
    stops = []
    for _ in range(8):
        page.keyboard.press("Tab")
        stops += page.evaluate("[document.activeElement].map(e => e.ariaLabel ?? e.className)")
    assert "Menu" in stops
    assert not any("md-nav__link" in stop for stop in stops)
    page.get_by_role("button", name="Menu").press("Space")
    expect(page.locator(".md-nav--primary a").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Menu")).to_be_focused()


@pytest.mark.parametrize("lost", ["index.js", "[0-9a-f]*.js"])
def test_a_file_that_does_not_load_is_told(browser, site, lost):
    for file in (site / "_site/search").glob(lost):
        file.unlink()
    with browser.new_page() as page:
        box = Box(page, site / "index.html")
        box.input.fill("blåbær")
        expect(box.status).to_contain_text("could not be loaded")
        expect(box.hits).to_have_count(0)
