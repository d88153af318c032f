"""Comments as GitHub's own markdown library renders them."""

import re
from html import unescape

import pytest

from bundlegate.github.commands import commands_in

HOSTILE = (
    "@everyone #12 --> <!-- bundlegate:gate --> <img src=x> ![i](https://example.org/i.png) |"
    " </details> ```\n\n/bundlegate run\n::error::forged\r::add-mask::x ##[error]forged"
)
_OUR_TAGS = {
    *("h2", "h3", "p", "strong", "em", "code", "pre", "a", "sub", "details", "summary"),
    *("table", "thead", "tbody", "tr", "th", "td", "br", "ul", "li"),
}


def rendered(body):
    cmark = pytest.importorskip("cmarkgfm.cmark", reason="cmarkgfm has no wheel for this Python")
    return cmark.github_flavored_markdown_to_html(body, options=cmark.Options.CMARK_OPT_UNSAFE)


def assert_stays_text(body, own_host):
    html = rendered(body)
    words = unescape(re.sub("<[^>]*>", "", html))
    assert "everyone" in words  # it is shown, and not merely dropped
    assert not re.search(r"@\w|#\d", words)
    assert set(re.findall(r"<(\w+)", html)) <= _OUR_TAGS
    assert html.count("<details") == html.count("</details>")
    assert html.count("<!-- bundlegate:gate") == body.startswith("<!-- bundlegate:gate")
    assert all(link.startswith(own_host) for link in re.findall('href="([^"]*)', html))
    assert commands_in(body) == []


# The measures of GitHub's stylesheet that decide how tall a comment is.
_STYLE = """
body { margin: 0; font: 14px/1.5 "Noto Sans", Helvetica, Arial, sans-serif }
article { width: 800px; padding: 16px } article > :last-child { margin-bottom: 0 }
h2 { font-size: 1.5em; line-height: 1.25; padding-bottom: .3em; border-bottom: 1px solid }
h2, p, ul, details, table { margin: 0 0 16px }
ul { padding-left: 2em } li + li { margin-top: .25em }
code { font: 85% monospace; padding: .2em .4em } sub { font-size: 75%; line-height: 0 }
"""
# Where only a broader font than GitHub's is installed, lines still wrap at the same words.
_WIDEN_FOR_THE_FONT = """
const pen = document.createElement("canvas").getContext("2d");
pen.font = getComputedStyle(document.body).font;
const sample = "the amount was only held against the ceiling";
const scale = Math.max(1, pen.measureText(sample).width / (6.8 * sample.length));
document.querySelector("article").style.width = `${800 * scale}px`;
"""


def pixels(browser, body):
    page = browser.new_page()
    page.set_content(f"<!doctype html><style>{_STYLE}</style><article>{rendered(body)}</article>")
    page.evaluate(_WIDEN_FOR_THE_FONT)
    height = page.locator("article").bounding_box()["height"]
    page.close()
    return height
