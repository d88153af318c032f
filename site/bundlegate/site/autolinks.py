"""Makes links of bare web and e-mail addresses, as GitHub does and CommonMark does not."""

import re
from html import escape, unescape

_UNLINKABLE = re.compile(r"(<a[ >].*?</a>|<code[ >].*?</code>|<pre[ >].*?</pre>)", re.DOTALL)
_TAG_OR_ADDRESS = re.compile(
    r"""<[^>]*>
    | (?<![\w/.@-]) (?P<web> (?:https?://|www\.) \w (?:[^\s<&]|&amp;)* )
    | (?<![\w/.@+-]) (?:mailto:)? (?P<mail> [\w.+-]++ @ [\w-]++ (?:\.[\w-]+)++ ) (?<=[^\W\d_])
    """,
    re.VERBOSE,
)


def with_autolinks(html: str) -> str:
    if not _may_hold_an_address(html):
        return html
    parts = _UNLINKABLE.split(html)
    parts[::2] = [
        _TAG_OR_ADDRESS.sub(_linked, part) if _may_hold_an_address(part) else part
        for part in parts[::2]
    ]
    return "".join(parts)


def _may_hold_an_address(html: str) -> bool:
    return "@" in html or "://" in html or "www." in html


def _linked(found: re.Match[str]) -> str:
    if found["mail"]:
        return f'<a href="mailto:{found["mail"]}">{found[0]}</a>'
    if not found["web"]:
        return found[0]
    written = unescape(found["web"])
    address = written.rstrip(".,:;!?*_~'\"")
    unopened = max(0, address.count(")") - address.count("("))
    address = address[: max(len(address.rstrip(")")), len(address) - unopened)].rstrip(".,")
    href = f"http://{address}" if address.startswith("www.") else address
    return f'<a href="{escape(href)}">{escape(address)}</a>{escape(written[len(address) :])}'
