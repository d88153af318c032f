"""The search index, apart from the box that reads it."""

import random
import re
from itertools import accumulate
from pathlib import Path
from unicodedata import normalize
from urllib.parse import urlsplit

from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from bundlegate.site.page import SearchText
from bundlegate.site.search import index_page, search_files
from bundlegate.site.translator import Translator
from tests.support import concept, write_files


@given(st.lists(st.sampled_from([*"aZ9 _-.\n\0åÅ–«\u030a\u00a0²𝒜", "x" * 39])).map("".join))
def test_a_pages_words_are_those_that_a_query_is_split_into(text):
    _, words = index_page("", "a.html", SearchText("", "", text))
    expected = re.findall(r"[^\W_]{1,40}", normalize("NFC", text.lower()))
    assert sorted(words.decode().split()) == sorted(set(expected))


def test_the_box_finds_the_right_page_among_seventy_thousand(page, build):
    site, sought = build({"a.md": concept()}).absolute(), (0, 55_039, 55_040, 69_999)
    pages = [((f"{n:05}", "a.html", "", ""), "nål".encode() * (n in sought)) for n in range(70_000)]
    write_files(site, search_files(pages, Translator("en")))
    page.goto((site / "index.html").as_uri())
    page.get_by_role("textbox", name="Search").fill("nål")
    titles = page.locator(".md-search-result__list h1")
    expect(titles).to_have_text([f"{n:05}" for n in sought], timeout=20_000)


def test_a_file_that_does_not_load_is_told_and_leaves_no_earlier_results(browser, build):
    site = build({"a.md": concept()}).absolute()
    pages = [((f"{n}", "a.html", "", ""), b"a%05d z%05d" % (n, n)) for n in range(2000)]
    files = search_files(pages, Translator("en"))
    write_files(site, files)
    (site / next(name for name in files if b'"z01999"' in files[name])).unlink()
    with browser.new_page() as page:
        page.goto((site / "index.html").as_uri())
        box, status = page.get_by_role("textbox", name="Search"), page.locator(".md-search-result")
        box.fill("a00001")
        expect(status).to_contain_text("Pages that match: 1", timeout=20_000)
        box.fill("z01999")
        expect(status).to_contain_text("could not be loaded")
        expect(status.get_by_role("link")).to_have_count(0)


def test_no_first_query_fetches_500_kb_among_5500_pages(page, build):
    chance = random.Random(1)
    known = ["".join(chance.choices("aeiklrstæøå", k=1 + n % 9)) for n in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(known) + 1)))
    texts = [chance.choices(known, cum_weights=weights, k=250) for _ in range(5_500)]
    pages = [
        index_page(" ".join(words[:4]), "a.html", SearchText("b/a.md", "ø " * 200, " ".join(words)))
        for words in texts
    ]
    site = build({"a.md": concept()}).absolute()
    write_files(site, search_files(pages, Translator("en")))
    fetched, status = [], page.locator(".md-search-result__meta")
    page.on("request", lambda request: fetched.append(Path(urlsplit(request.url).path)))

    def first_query(words):
        page.goto((site / "index.html").as_uri())
        fetched.clear()
        page.get_by_role("textbox", name="Search").fill(" ".join(words))
        expect(status).to_contain_text("match", timeout=20_000)
        assert 0 < sum(file.stat().st_size for file in fetched) < 500_000

    def count(query):
        spaced = (" " + " ".join(words) for words in texts)
        return sum(all(f" {word}" in text for word in query) for text in spaced)

    long_words = list(dict.fromkeys(word for word in texts[7] if len(word) > 2))
    for query in (["a"], known[2:6], known[2:9], long_words[:12]):
        first_query(query)
        expect(status).to_have_text(f"Pages that match: {count(query)}")
    for query in ([*"aeiklrstæøå"], texts[7]):
        first_query(query)
        expect(status).to_contain_text("Only part of the index")
        page.get_by_role("button", name="Search all of it").click()
        expect(status).to_have_text(f"Pages that match: {count(query)}", timeout=20_000)


def test_a_tab_that_outlives_a_rebuild_finds_the_right_pages(page, build):
    files = {
        f"{n}.md": concept(f"ord{n:03}x " * 2, title=f"Side {n:03} {'y' * 99}") for n in range(150)
    }
    page.goto((build(files).absolute() / "index.html").as_uri())
    box = page.get_by_role("textbox", name="Search")
    titles = page.locator(".md-search-result__list h1")
    box.fill("ord001x")
    expect(titles).to_contain_text(["Side 001"])
    page.keyboard.press("Escape")
    build(files | {"1.md": None})
    box.fill("ord140x")
    expect(titles).to_contain_text(["Side 140"])
    box.fill("ord001x")
    expect(page.locator(".md-search-result__meta")).to_have_text("No page matches")


def test_no_index_file_but_the_first_keeps_its_name_when_its_content_changes(build):
    def index_files(word):
        folder = build({"a.md": concept(word)}) / "_site/search"
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    old, new = index_files("lys"), index_files("vei")
    assert [name for name in old if new.get(name, old[name]) != old[name]] == ["index.js"]
