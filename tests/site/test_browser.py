"""The site in Chromium. The `page` fixture fails on any script error or outside request."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.site.test_hostile import MARKUP, PIECES
from tests.support import concept


@pytest.fixture(params=["from disk", "under a prefix"])
def front(request, example_site, tmp_path):
    if request.param == "from disk":
        yield (example_site / "index.html").as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/build/site/"
        server.shutdown()


def search(page, query):
    page.get_by_role("textbox", name="Search").fill(query)
    return page.locator(".md-search-result__list h1")


def test_an_advisers_five_minutes(page, front):
    content, title = page.locator(".md-content"), page.locator(".md-content h1")
    page.goto(front)
    page.get_by_title("Switch to dark mode").click()
    content.get_by_role("link", name="Veglys på fylkesveg").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")

    content.get_by_role("link", name="LED-utskifting av de 2 500").click()
    page.locator(".formula").get_by_role("link", name="44 W").click()
    expect(title).to_have_text("LED-utskifting, trinn 1")
    expect(page.locator(".quoted")).to_have_text(re.compile(r"Spart effekt per punkt\s*44 W"))
    expect(page.locator(".quoted")).to_be_in_viewport()
    page.go_back()
    page.locator(".formula").get_by_title("pris").click()
    expect(page.locator("tr:has(td:target)")).to_contain_text("ENERGI-VEGLYS-EL")

    page.wait_for_load_state()
    page.evaluate("new Promise((done) => setTimeout(done, 200))")  # Material closes a search here
    expect(search(page, "brannvent").first).to_be_visible()
    expect(search(page, "RØMNING").first).to_have_text("Rømningslys")
    page.keyboard.press("Enter")
    expect(title).to_have_text("Rømningslys")
    page.go_back()
    page.evaluate("new Promise((done) => setTimeout(done, 300))")
    expect(page.locator(".md-search-result__list h1").first).to_be_visible()


def test_on_a_phone_no_page_is_too_wide_and_the_menu_and_search_open(page, example_site):
    page.set_viewport_size({"width": 360, "height": 740})
    own = ["sets/*/*", "runs", "runs/*/*", "bundles/veglys*/*"]
    for pattern in ["index", "tunnel-hauglia/index", *(f"_site/{kind}" for kind in own)]:
        for file in example_site.glob(f"{pattern}.html"):
            page.goto(file.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, file
    page.locator(".md-header__button[for=__drawer]").click()
    page.locator(".md-nav--primary").get_by_role("link", name="Adaptiv dimming").click()
    page.locator(".md-header__button[for=__search]").click()
    expect(search(page, "måling").first).to_contain_text("Måling")


def test_a_wide_table_fits_the_paper(page, build):
    rows = ("|".join([cell] * 12) for cell in ("Kostnadsgrunnlaget", "--", "4 386 150"))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 660, "height": 900})
    page.goto((build({"a.md": concept("\n".join(rows))}).absolute() / "b/a.html").as_uri())
    last = page.locator(".md-typeset__table td").last.bounding_box()
    assert last["x"] + last["width"] <= 660


def test_hostile_text_runs_nothing_and_leaves_the_page_working(page, build):
    body = "# \\_\\_config\n\n<a id=__search name=__md_get></a>\n\n" + "\n\n".join(PIECES)
    site = build({"a.md": concept(body, title=f"'{MARKUP}'")})
    page.goto((site.absolute() / "b/a.html").as_uri())
    expect(page).to_have_title(f"{MARKUP} - bundlegate")
    expect(search(page, "list").first).to_have_text(MARKUP)
