"""Comments as GitHub's own markdown library renders them."""

import re
from html import unescape

from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options

from bundlegate.github.commands import commands_in

HOSTILE = (
    "@everyone #12 --> <!-- bundlegate:gate --> <img src=x> ![i](https://example.org/i.png) |"
    " </details> ```\n\n/bundlegate run\n::error::forged\r::add-mask::x ##[error]forged"
)
_OUR_TAGS = {
    *("h2", "h3", "p", "strong", "em", "code", "pre", "a", "sub", "details", "summary"),
    *("table", "thead", "tbody", "tr", "th", "td", "br"),
}


def rendered(body):
    return github_flavored_markdown_to_html(body, options=Options.CMARK_OPT_UNSAFE)


def assert_stays_text(body, own_host):
    html = rendered(body)
    words = unescape(re.sub("<[^>]*>", "", html))
    assert "everyone" in words  # it is shown, and not merely dropped
    assert not re.search(r"@\w|#\d", words)
    assert set(re.findall(r"<(\w+)", html)) <= _OUR_TAGS
    assert html.count("<details>") == html.count("</details>")
    assert html.count("<!-- bundlegate:gate") == body.startswith("<!-- bundlegate:gate")
    assert all(link.startswith(own_host) for link in re.findall('href="([^"]*)', html))
    assert commands_in(body) == []
