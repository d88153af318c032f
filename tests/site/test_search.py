"""The search index, apart from the box that reads it."""

import re
from unicodedata import normalize

from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from bundlegate.site.page import Searchable
from bundlegate.site.search import index_page, search_files
from bundlegate.site.words import Words
from tests.support import concept, write_files


@given(st.lists(st.sampled_from([*"aZ9 _-.\n\0åÅ–«\u030a\u00a0²𝒜", "x" * 39])).map("".join))
def test_a_pages_words_are_those_that_a_query_is_split_into(text):
    _, words = index_page("", "a.html", Searchable("", "", text))
    expected = re.findall(r"[^\W_]{1,40}", normalize("NFC", text.lower()))
    assert sorted(words.split()) == sorted(set(expected))


def test_the_box_finds_the_right_page_among_seventy_thousand(page, build):
    site, sought = build({"a.md": concept()}).absolute(), (0, 55_039, 55_040, 69_999)
    pages = [((f"{n:05}", "a.html", "", ""), "nål" * (n in sought)) for n in range(70_000)]
    files = search_files(pages, Words("en"), {})
    needed = re.compile("|".join(["index", "words", *(f'"{n:05}"' for n in sought)]))
    write_files(site, {name: text for name, text in files.items() if needed.search(text)})
    page.goto((site / "index.html").as_uri())
    page.get_by_role("textbox", name="Search").fill("nål")
    titles = page.locator(".md-search-result__list h1")
    expect(titles).to_have_text([f"{n:05}" for n in sought], timeout=20_000)
