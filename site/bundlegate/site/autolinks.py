"""Makes links of bare web and e-mail addresses, as GitHub does and CommonMark does not."""

import re
from html import escape, unescape

_NOT_TEXT = re.compile(r"(<a[ >].*?</a>|<code[ >].*?</code>|<pre[ >].*?</pre>|<[^>]*>)", re.DOTALL)
_ADDRESS = re.compile(
    r"""(?<![\w/.@-]) (?P<web> (?:https?://|www\.) \w (?:[^\s&]|&amp;)* )
    | (?<![\w/.@+-]) (?:mailto:)? (?P<mail> [\w.+-]++ @ [\w-]++ (?:\.[\w-]+)++ ) (?<=[^\W\d_])
    """,
    re.VERBOSE,
)


def with_autolinks(html: str) -> str:
    if not _may_hold_an_address(html):
        return html
    parts = _NOT_TEXT.split(html)
    parts[::2] = [
        _ADDRESS.sub(_linked, text) if text and _may_hold_an_address(text) else text
        for text in parts[::2]
    ]
    return "".join(parts)


def _may_hold_an_address(text: str) -> bool:
    return "@" in text or "://" in text or "www." in text


def _linked(found: re.Match[str]) -> str:
    if found["mail"]:
        return f'<a href="mailto:{found["mail"]}">{found[0]}</a>'
    written = unescape(found["web"])
    address = written.rstrip(".,:;!?*_~'\"")
    unopened = max(0, address.count(")") - address.count("("))
    address = address[: max(len(address.rstrip(")")), len(address) - unopened)].rstrip(".,")
    href = f"http://{address}" if address.startswith("www.") else address
    return f'<a href="{escape(href)}">{escape(address)}</a>{escape(written[len(address) :])}'
