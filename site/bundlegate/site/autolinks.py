"""Makes links of bare web and e-mail addresses, as GitHub does and CommonMark does not."""

import re
from collections.abc import Callable
from functools import partial
from html import escape, unescape

_LINK_OR_CODE = re.compile(r"(?s)(<(?:a[ >].*?</a|code[ >].*?</code|pre[ >].*?</pre)>)")
_TAG = re.compile(r"(<[^>]*>)")
_ADDRESS = re.compile(
    r"""(?<![\w/.@-]) (?P<web> (?:https?://|www\.) \w (?:[^\s&]|&amp;)* )
    | (?<![\w/.@+-]) (?:mailto:)? (?P<mail> [\w.+-]++ @ [\w-]++ (?:\.[\w-]+)++ ) (?<=[^\W\d_])
    """,
    re.VERBOSE,
)


def with_autolinks(html: str) -> str:
    # In two steps, since most addresses are in links already and the tags are many.
    return _between(_LINK_OR_CODE, html, _between_tags)


def _between_tags(html: str) -> str:
    return _between(_TAG, html, partial(_ADDRESS.sub, _linked))


def _between(pattern: re.Pattern[str], html: str, change: Callable[[str], str]) -> str:
    """Change what stands between the pattern's matches, where that may hold an address."""
    if not _may_hold_an_address(html):
        return html
    parts = pattern.split(html)
    parts[::2] = [change(part) if _may_hold_an_address(part) else part for part in parts[::2]]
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
