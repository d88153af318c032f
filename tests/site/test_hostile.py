"""Bundle text, frontmatter and model output are untrusted; odd files fail nothing."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.site.crawl import Html, content, dead_ends
from tests.site.scripted import APPROVE, LED
from tests.support import concept, index, project, write_files

MARKUP = '</script></title><img src=x onerror=alert(1)> List<T> "q" {{ 7*191 }} {% raw %}'
PIECES = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<a href='javascript:alert(1)'>",
    "[x](JaVaScRiPt:alert(1))",
    "[x](data:text/html,<script>alert(1)</script>)",
    "<iframe src=//a.example></iframe>",
    "<svg onload=alert(1)>",
    "<style>@import '//a.example'</style>",
    "<p style='background:url(//a.example)'>",
    "<form action=//a.example><input type=image src=//a.example>",
    "<meta http-equiv=refresh content='0;//a.example'><base href=//a.example>",
    '<b title="<a href=x><img src=y> https://a.example/ onclick=alert(1) ">',
    '<a title=" href=" href="https://a.example/&quot;onclick=alert(1)">',
    '<h2 id="&quot;><script>">',
    "![<script>](https://a.example/x.png)",
    "[![x](//a.example/x.png)](a.md)",
    'https://a.example/"onclick=alert(1)',
    "https://[x](/y)",
    '<https://a.example/"onclick=alert(1)> < img src=x onerror=alert(1)> <1@a.example>',
    "<https:// onclick=alert(1)>",
    '[x](a.md "&quot; onclick=&quot;alert(1)") ![&quot; onerror=x &lt;script&gt;](javascript:x)',
    "[x](java&#9;script:alert(1)) [x](&#1;javascript:alert(1)) [x](vbscript:x)",
    '```"onclick=alert(1)\nx\n```',
    "[x](https://[x)",
    "</article></div></main>",
    "<pre class=mermaid>",
    "```html\n<script>\n```",
    "[^<b>]",
    "\n\n> [!x] [a](javascript:x 'b\nc') <b title='\n' onclick=alert(1)>",
    "$\\text{<img src=x onerror=alert(1)>}$ ![$a$ [[b]]](gone.png '$c$') \ufdd00\ufdd1",
    "\n\n```mermaid\ngraph LR; A[<script>x</script>]; click A 'javascript:x'\n```\n",
    "\n\n[^<b>]: <div>",
    "\n\n# ",
    "\n\n",
    "<!--",
    "\0",
]


def assert_inert(page):
    for tag, attributes in page.elements:
        assert tag not in ("iframe", "style", "meta", "base")
        assert tag != "script" or re.fullmatch(r"[./]*_site/\w+\.js", attributes.get("src", ""))
        assert "action" not in attributes
        assert not any(name.startswith("on") for name in attributes)
        assert "url(" not in attributes.get("style", "")
        assert not attributes.get("href", "").lower().startswith(("javascript:", "data:"))
        assert "example" not in attributes.get("src", "")
        assert "mermaid" not in attributes.get("class", "")  # the theme would fetch a script


def test_each_piece_of_hostile_markup_is_inert(build):
    site = build({f"{n}.md": concept(piece) for n, piece in enumerate(PIECES)})
    for number in range(len(PIECES)):
        assert_inert(content(site / f"b/{number}.html"))
    assert dead_ends(site) == []


@settings(max_examples=4)
@given(st.randoms(use_true_random=False))
def test_any_mix_of_them_is_inert(build, chance):
    bodies = ["".join(chance.choices(PIECES, k=6)) for _ in range(40)]
    site = build({f"{n}.md": concept(body) for n, body in enumerate(bodies)})
    for number in range(len(bodies)):
        assert_inert(content(site / f"b/{number}.html"))
        assert (site / f"b/{number}.html").read_text("utf-8").count("</article>") == 1
    assert dead_ends(site) == []


def test_frontmatter_settings_and_number_files_stay_text_on_every_page(build):
    text = json.dumps(MARKUP)
    Path("bundlegate.toml").write_text(f"[site]\ntitle = {text}\n")
    keys = ("type", "title", "description", "tags", "status", "ref", "superseded_by", "dimension")
    files = project({MARKUP: (10, 1)}, currency=MARKUP) | {
        "index.md": f"---\ntitle: {text}\n---\n[a](d/a.md) [p](project.md)",
        "d/a.md": concept(
            "{{ 7*191 }} {% endraw %} [i](/)",
            **dict.fromkeys(keys, text),
            sources=f"[{{resource: 'javascript:alert(1)', title: {text}}}]",
        ),
    }
    site = build(files)
    assert MARKUP in content(site / "b/d/a.html").text
    assert "{{ 7*191 }} {% endraw %}" in content(site / "b/d/a.html").text
    for file in site.rglob("*.html"):
        assert_inert(content(file))
        assert Html(file.read_text("utf-8")).all("img") == []
        assert "1337" not in content(file).text


def test_model_output_stays_text(cli, record_run):
    calculation = {"expression": "a", "inputs": [{"name": "a", "value": 1, "source": MARKUP}]}
    rejected = LED | {"citations": [MARKUP], "calculation": calculation}
    proposals = [reply | {"measure": MARKUP, "rationale": MARKUP} for reply in (LED, rejected, LED)]
    checks = [APPROVE, {"verdict": "reject", "reason": MARKUP}]
    record_run({"proposer": proposals, "checker": checks}, "--max-rounds", 1)
    cli("build")
    pages = list(Path("build/site/_site/runs/run-001").rglob("*.html"))
    assert len(pages) == 4
    for file in pages:
        assert MARKUP in content(file).text
        assert_inert(content(file))
        assert Html(file.read_text("utf-8")).all("img") == []


def test_the_themes_own_keys_mean_nothing_in_frontmatter(shown):
    keys = {"template": "gone.html", "icon": "no/such", "hide": "7", "search": "[1]"}
    assert "Body" in shown("Body", **keys).text


def test_only_linked_files_are_copied_and_none_as_a_page(shown):
    script = "<script>alert(1)</script>"
    drawing = f"<svg xmlns='http://www.w3.org/2000/svg'>{script}</svg>"
    files = {"p.png": b"\0png", "raw.png": b"\0", "unlinked.png": b"\0", "d.svg": drawing}
    files |= {"a.html": script, "x.XHTML": script, "bare": script, "t.csv": "a;b"}
    links = "![](p.png) <img src=raw.png> ![](d.svg) [d](d.svg) [h](a.html) [x](x.XHTML)"
    page = shown(f"{links} [b](bare) [t](t.csv)", files)
    assert set(os.listdir("build/site/b")) == {
        *("index.html", "a.html", "p.png", "raw.png", "t.csv"),
        *("d-svg.txt", "a-html.txt", "x-XHTML.txt", "bare.txt"),
    }
    assert page.all("img")[2]["src"].startswith("data:image/svg+xml;base64,")
    assert dead_ends("build/site") == []


def test_a_repeated_drawing_cannot_swell_its_page(shown):
    page = shown("![d](d.svg)\n" * 300, {"d.svg": f"<svg>{' ' * 1_900_000}</svg>"})
    assert len(page.source) < 12_000_000
    assert len(page.all("img")) + page.source.count('class="picture"') == 300


def test_answer_keys_and_files_outside_the_bundle_are_never_copied(cli):
    links = ["d/fasit.json", "key.json", "../out.txt", "out.txt", ".env", "%2e%2e/out.txt"]
    body = "".join(f"[x]({link}) ![x]({link})\n" for link in links)
    write_files(".", {"out.txt": "hemmelig", "b/.env": "hemmelig", "b/d/fasit.json": "hemmelig"})
    write_files("b", {"index.md": body})
    Path("b/key.json").symlink_to("d/fasit.json")
    Path("b/out.txt").symlink_to("../out.txt")
    cli("build", "b")
    files = [file for file in Path("build/site").rglob("*") if file.is_file()]
    assert not [file for file in files if b"hemmelig" in file.read_bytes()]
    assert dead_ends("build/site") == []


@pytest.mark.parametrize("name", ["_site", "_SITE", "index.html", "assets", "a b#%"])
def test_no_bundle_name_collides_with_the_sites_own_files(build, name):
    site = build({"index.md": "# Mine\n[r](runs.md)", "runs.md": concept()}, name)
    assert "All bundles" in content(site / "index.html").text
    assert [p for p in site.glob("*/index.html") if "Mine" in content(p).text]
    assert len({entry.name.casefold() for entry in site.iterdir()}) == len(list(site.iterdir()))
    assert dead_ends(site) == []


def test_every_file_gets_a_page_whatever_its_name(build):
    names = ["README", "a", "a.html/b", "d/Index", "d/x", "x.md/y", "50% #1?", "å" * 126, "map"]
    files = {
        f"{name}.md": concept(f"Body {n}.", tags="[a/b, A-B, ..]") for n, name in enumerate(names)
    }
    site = build(files | {"index.md": "# Top", "latin.md": b"bl\xe5", "bad.md": "---\n: [\n---\n"})
    text = " ".join(content(page).text for page in site.glob("b/**/*.html") if page.is_file())
    assert all(f"Body {n}." in text for n in range(len(names)))
    assert dead_ends(site) == []


def test_two_bundles_with_one_id_each_get_their_pages(cli):
    for name in "ab":
        write_files(f"bundles/{name}", {"index.md": f"---\nbundle_id: x\n---\n# Bundle {name}\n"})
    assert cli("build").code == 1
    assert "Bundle a" in content("build/site/x/index.html").text
    assert "Bundle b" in content("build/site/x-2/index.html").text
    assert "The bundle ids disagree" in content("build/site/index.html").text


def test_a_huge_index_fails_nothing(build):
    body = index("a.md") + f"- [A](a.md) {'word ' * 18}\n" * 15_000
    assert len(body) > 1_500_000
    site = build({"index.md": body, "a.md": concept()})
    assert (site / "b/index.html").read_text("utf-8").count('b/a.html">A</a>') == 15_000
    assert (site / "b/a.html").stat().st_size < 20_000
