"""Markdown looks as it does on GitHub."""

import re

import pytest

from tests.site.crawl import content, dead_ends
from tests.support import concept, index


@pytest.mark.parametrize(
    ("body", "html"),
    [
        ("- a\n  - b\n", r"<li>a\s*<ul>\s*<li>b</li>"),
        ("Text\n- a\n", r"<p>Text</p>\s*<ul>"),
        ("|a|b|\n|:-:|-:|\n|1|2|\n", r'<td align="center">1</td><td align="right">2</td>'),
        ("- [x] done\n", r"<input(?=[^>]*disabled)(?=[^>]*checked)(?=[^>]*checkbox)"),
        ("<input type=text>", r"<input(?=[^>]*disabled)(?=[^>]*checkbox)"),
        ('`a style="text-align: left"`', '<code>a style="text-align: left"</code>'),
        ("> [!WARNING]\n> Hot\n", r'markdown-alert-warning"><p class="alert-title">Warning'),
        ("~~old~~", "<del>old</del>"),
        ("```python\nif a < 1: pass\n```", r'<span class="k">if</span> a <span class="o">&lt;'),
        ("## Blåbær søk", '<h2 id="blåbær-søk">'),
        ("`<h2>` and `www.a.example`", "<code>&lt;h2&gt;</code> and <code>www.a.example</code>"),
    ],
)
def test_markup(shown, body, html):
    assert re.search(html, shown(body).source)


def test_bare_urls_become_links_without_the_punctuation_around_them(shown):
    page = shown("See https://a.example/x?a=1&b=2. (Or www.b.example/y_(z)), <https://c.example>")
    assert [a["href"] for a in page.all("a") if "example" in a["href"]] == [
        "https://a.example/x?a=1&b=2",
        "http://www.b.example/y_(z)",
        "https://c.example",
    ]


def test_bare_email_addresses_become_links(shown):
    linked = "Ask a.b+c@veg.example. (bjørn@blå.example), mailto:c@d.example"
    plain = "`e@f.example` pkg@1.2.3 g@host h@i.example_ @j.example [k@l.example](a.md)"
    page = shown(f"{linked} {plain} https://m.example/n@o.example {'a.' * 200_000}@")
    assert [a["href"] for a in page.all("a") if "example" in a["href"]] == [
        "mailto:a.b+c@veg.example",
        "mailto:bjørn@blå.example",
        "mailto:c@d.example",
        "https://m.example/n@o.example",
    ]
    assert linked in page.text


def test_footnotes_stand_last_and_keep_clear_of_heading_ids(shown):
    page = shown("A[^kilde] B[^blå]\n\n[^blå]: Second\n\n[^kilde]: First\n\n# Kilde\n\nLast.\n")
    assert re.search("Last.*First.*Second", page.text)
    assert {"kilde", "fn:kilde", "fn:blå"} <= page.ids
    assert "broken" not in page.source
    assert dead_ends("build/site") == []


def test_a_null_character_is_shown_as_unknown(shown):
    assert "10\ufffd000" in shown("10\x00000").text


def test_the_title_comes_first_and_alone(shown):
    page = shown("# Section\n\n## Below\n\n<h1>As HTML</h1>", title="Own title")
    assert re.findall(r"<(h\d)[^>]*>([\w ]+)", page.source) == [
        ("h1", "Own title"),
        ("h2", "Section"),
        ("h3", "Below"),
        ("h2", "As HTML"),
    ]


def test_a_heading_that_repeats_the_title_is_shown_once_and_keeps_its_id(shown):
    page = shown("# Own title\n\nText", title="Own title")
    assert page.text.partition("Route from")[0].count("Own title") == 1
    assert page.all("h1") == [{"id": "own-title"}]


def test_every_anchor_that_lint_accepts_is_on_the_page(cli, build):
    headings = "<h2>Raw</h2>\n\n# A `b` & *c*\n# Same\n# Same\nTwo\nlines\n===\n<a name='Old'></a>"
    anchors = ["a-b--c", "same", "SAME-1", "twolines", "old", "top"]
    site = build({"index.md": index(*(f"a.md#{a}" for a in anchors)), "a.md": concept(headings)})
    assert cli("lint", "b", "--strict").code == 0
    assert "broken" not in content(site / "b/index.html").source
    assert dead_ends(site) == []


@pytest.mark.parametrize(
    "link",
    [
        "[x](/d/blå%20bær.md)",
        "[x](<d/blå bær.md> 'Title')",
        "[x][r]\n\n[r]: d/bl%C3%A5%20b%C3%A6r.md",
    ],
)
def test_every_spelling_of_a_link_leads_to_the_page(shown, link):
    page = shown(link, {"d/blå bær.md": concept()})
    assert "../b/d/bl%C3%A5%20b%C3%A6r.html" in [a["href"] for a in page.all("a")]


@pytest.mark.parametrize("link", ["[x](gone.md)", "![x](gone.png)", "[x](../out.md)", "[x](#no)"])
def test_a_broken_link_is_visibly_broken_and_no_dead_end(shown, link):
    assert any("broken" in a.get("class", "") for _, a in shown(link).elements)
    assert dead_ends("build/site") == []
