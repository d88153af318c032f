"""What the site's search finds, in Chromium."""

import random
from itertools import accumulate, product
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from benchmarks import relevance
from benchmarks.search_box import box_results, hits
from bundlegate.reading.ranking import Fields, Ranking
from bundlegate.reading.words import WORD, searchable, words_in
from bundlegate.site.page import SearchText
from bundlegate.site.search_index import index_page, search_files
from tests.support import concept, write_files

NAMES = ["Lysmast av stål", "Plasstøpt betongkulvert", "Snøsamleskjerm", "Åpne grøfter", "Rekkverk"]


@pytest.fixture
def indexed(page, build):
    """Opens a site whose index holds these titles and texts, as the pages `0.html` and so on."""

    def run(pages):
        site = build({"a.md": concept()}).absolute()
        made = [
            index_page(title, f"{n}.html", SearchText("b/a.md", "ø " * 200, text))
            for n, (title, text) in enumerate(pages)
        ]
        write_files(site, {name: data for _, files in made for name, data in files.items()})
        write_files(site, search_files([indexed for indexed, _ in made]))
        page.goto((site / "index.html").as_uri())
        return site

    return run


def numbers(page, query, most=10):
    return [int(Path(path).stem) for path in hits(page, query, most)]


@given(st.lists(st.sampled_from([*"aZ91 _-.·\n\0åÅ–«\u030a\u00a0²𝒜\ud800"])).map("".join))
def test_the_quick_split_finds_the_same_words_as_the_pattern(text):
    assert words_in(text) == WORD.findall(searchable(text).lower())


def test_compounds_and_other_forms_are_found(page, indexed):
    indexed((name, "Tekst.") for name in NAMES)
    wanted = {"lysmastene": 0, "lysmaster": 0, "kulvert": 1, "samleskjerm": 2, "grøftene": 3}
    assert {query: numbers(page, query)[0] for query in wanted} == wanted


def test_the_box_and_the_tool_rank_alike(page, indexed):
    lines = (relevance.DATA / "norwegian.txt").read_text("utf-8").splitlines()
    pages = [line.split(" | ")[1:] for line in lines if not line.startswith("#")]
    pages += [("Ｆｕｌｌ", "ｗｉｄｅ 𝒜𝒜𝒜 retries"), ("12.1.3 Kode", "10.4.3—2 2020–2024")]
    indexed(pages)
    tool = Ranking(Fields(title=title, body=body) for title, body in pages)
    asked = (query.text for query in relevance.queries("tuning", "norwegian"))
    others = ["ｗｉｄｅ", "𝒜𝒜𝒜", "retried", "12.1", "10.4.3-2", "2024"]
    # One word at a time, since the tool alone adds points for words that stand side by side.
    for word in {*others, *(word for query in asked for word in query.split())}:
        assert numbers(page, word, 1) == tool.rank(word).rows[:1], word


@pytest.mark.parametrize("collection", ["norwegian", "english"])
def test_the_box_recalls_as_much_as_the_tool(page, cli, tmp_path, corpus, collection):
    if collection == "english":
        folders = list(map(corpus, relevance.ENGLISH_CORPORA))
    else:
        folders = [relevance.write_norwegian(tmp_path / "krav")]
    cli("build", *folders)
    bundles, asked = relevance.readable_bundles(folders), relevance.queries("tuning", collection)
    box = box_results(page, tmp_path / "build/site", bundles, asked)
    tool = relevance.results(bundles, asked)
    assert mean(r.recall(10) for r in box) >= mean(r.recall(10) for r in tool) - 0.05


def test_each_of_3000_codes_finds_its_page_first(page, indexed):
    chance = random.Random(2)
    steps = ["", *(f".{n}" for n in range(1, 8)), *(f".{a}{b}" for a in "1234567" for b in "1235")]
    codes = [f"{main}{step}" for main, step in product(range(11, 95), steps)][:3000]
    pages = []
    for code in codes:
        below = " ".join(other for other in codes[len(pages) :][:36] if other.startswith(code))
        cited = " ".join(f"Se prosess {other}. " * 3 for other in chance.sample(codes, 3))
        pages.append((f"{code} {chance.choice(NAMES)}", f"{below} {cited}"))
    indexed(pages)
    queries = [*codes, *(f"prosess {code}" for code in codes[::30])]
    wanted = [*range(3000), *range(0, 3000, 30)]
    firsts = page.evaluate(
        """(queries) => Promise.all(queries.map(
            async (query) => (await siteSearch.find(query, 1)).hits[0].href.pathname))""",
        queries,
    )
    assert [int(Path(path).stem) for path in firsts] == wanted
    tool = Ranking(Fields(title=title, body=body) for title, body in pages)
    assert [tool.rank(query).rows[0] for query in queries[::7]] == wanted[::7]


def test_a_page_number_past_the_surrogates_is_read_right(page, build):
    site, sought = build({"a.md": concept()}).absolute(), [0, 55_202, 55_203, 55_999]
    empty, _ = index_page("", "9.html", SearchText("", "", ""))
    pages = [empty] * 56_000
    for n in sought:
        pages[n], _ = index_page("", f"{n}.html", SearchText("", "", "nål"))
    write_files(site, search_files(pages))
    page.goto((site / "index.html").as_uri())
    assert numbers(page, "nål") == sought


def test_no_first_query_fetches_500_kb_among_5500_pages(page, indexed):
    chance = random.Random(1)
    known = ["".join(chance.choices("aeiklrstæøå", k=1 + n % 9)) for n in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(known) + 1)))
    lengths = (250 if n % 50 else 5_000 for n in range(5_500))
    texts = [chance.choices(known, cum_weights=weights, k=length) for length in lengths]
    indexed((" ".join(words[:4]), " ".join(words)) for words in texts)
    fetched, status = [], page.locator(".md-search-result__meta")
    page.on("request", lambda request: fetched.append(Path(urlsplit(request.url).path)))
    for query in (["a"], known[2:6], known[5003:5012], texts[7]):
        page.reload()
        fetched.clear()
        page.get_by_role("textbox", name="Search").fill(" ".join(query))
        expect(status).to_contain_text("match")
        assert 0 < sum(file.stat().st_size for file in fetched) < 500_000
    expect(status).to_contain_text("Only part of the index")
    page.get_by_role("button", name="Search all of it").click()
    expect(status).to_have_text("Pages that match: 5,500")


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
