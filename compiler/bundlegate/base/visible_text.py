"""The text that a model is shown: markdown without what its page hides from a reviewer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pyromark import events_with_range

from bundlegate.base.markdown import DIALECT

# The byte offsets of a stretch of markdown, and what to put in its place.
_Cut = tuple[int, int, bytes]

# These take no room on a page, but a model reads them. The joiners that some scripts need stay.
_INVISIBLE = re.compile(
    "[\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff\ufe00-\ufe0d\U000e0000-\U000e0fff]"
)
_MAY_HIDE_TEXT = re.compile(r"""[<|]|\]:|!\[|```|~~~|["')]\s*\)""")
_COMMENT_OR_TAG = re.compile(
    rb"<!--(?:-?>|.*?(?:--!?>|\Z))"
    rb"|<script(?=[\s/>])(?:(?!</script).)*?<!--.*"  # where such a script ends is hard to say
    rb"|<(?P<raw>script|style|textarea|title|iframe|noscript|noembed|noframes|xmp)(?=[\s/>])"
    rb"""(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+.*?(?:</(?P=raw)\s*>|\Z)"""
    rb"|<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)"
    rb"""(?P<attributes>(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+)>?"""
    rb"|<[!?/][^>]*+>?",
    re.DOTALL | re.IGNORECASE,
)
_HIDES_ITS_CONTENT = re.compile(rb"template|rp|svg|math")
_GIVES_STRUCTURE = re.compile(
    rb"a|b|blockquote|br|caption|code|d[dlt]|del|details|div|em|h[1-6r]|i|ins|li|[ou]l|p|pre|s"
    rb"|strike|strong|su[bp]|summary|t[dhr]|table|tbody|tfoot|thead"
)
_KEPT_ATTRIBUTE = re.compile(rb"""\s(?:(?:col|row)span=["']?\d+["']?|href="[^\s"]*")""", re.I)
_FENCE_LABEL = re.compile(rb"[`~]+[ \t]*[\w+#.-]{0,20}([^\n]*)")
_BLOCK_END = b"\f"  # white space to HTML, and marks where an HTML block ends
_CONTAINERS = ("BlockQuote", "List", "Item", "FootnoteDefinition")


@lru_cache(maxsize=64)
def visible_text(markdown: str) -> str:
    """Remove what a reader of the page does not see from a body. Every line keeps its number.

    That is HTML comments, scripts, styles and attributes; link definitions and titles; pictures'
    descriptions; cells beyond a table's last column; words after a code block's language; and
    invisible characters. A link keeps its address, and an HTML table its tags.
    """
    if _MAY_HIDE_TEXT.search(markdown):
        source = markdown.encode()
        events = list(events_with_range(markdown, options=DIALECT))
        cuts = [
            *_hidden_html(source, events),
            *_hidden_markdown(source, events),
            *_link_definitions(source, events),
        ]
        markdown = _without(source, cuts).decode()
    return without_invisible_characters(markdown)


def without_invisible_characters(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def _without(source: bytes, cuts: list[_Cut]) -> bytes:
    pieces, done = [], 0
    for start, end, replacement in sorted(cuts, key=lambda cut: (cut[0], -cut[1])):
        if end > done:
            pieces += [source[done:start], replacement] if start >= done else []
            pieces.append(b"\n" * source.count(b"\n", max(start, done), end))
            done = end
    return b"".join((*pieces, source[done:]))


def _hidden_html(source: bytes, events: list[Any]) -> Iterator[_Cut]:
    hiding: list[bytes] = []  # the open elements whose content is not shown
    hidden_from = 0
    for tag in _COMMENT_OR_TAG.finditer(_html_only(source, events)):
        name = (tag["name"] or b"").lower()
        hidden_from = hidden_from if hiding else tag.start()
        if _BLOCK_END in tag[0] and not (tag["raw"] or tag[0].startswith(b"<!--")):
            hiding.append(b"?")  # a tag that its block leaves open may swallow anything after it
        elif _HIDES_ITS_CONTENT.fullmatch(name) and not tag["slash"]:
            hiding.append(name)
        elif hiding:
            if tag["slash"] and name == hiding[-1]:
                hiding.pop()
            if not hiding:
                yield hidden_from, tag.end(), b""
        elif _GIVES_STRUCTURE.fullmatch(name):
            kept = b"".join(b" " + it[1:] for it in _KEPT_ATTRIBUTE.findall(tag["attributes"]))
            yield *tag.span(), b"<%b%b%b>" % (tag["slash"], name, kept)
        else:
            yield *tag.span(), b""
    if hiding:
        yield hidden_from, len(source), b""


def _html_only(source: bytes, events: list[Any]) -> bytes:
    """The source with its markdown blanked. A browser reads all of a page's HTML as one text, so
    a comment that one block leaves open also hides the markdown after it."""
    html = bytearray(b" " * len(source))
    for event, span in events:
        start, end = span["start"], span["end"]
        if "Html" in event or "InlineHtml" in event:
            html[start:end] = source[start:end]
        elif event == {"End": "HtmlBlock"} and source[end - 1 : end] == b"\n":
            html[end - 1 : end] = _BLOCK_END
    return bytes(html)


def _hidden_markdown(source: bytes, events: list[Any]) -> Iterator[_Cut]:
    links: list[Any] = []  # those that are open
    shown_to = 0  # where the last thing that the parser reported ends
    for event, span in events:
        start, end = span["start"], span["end"]
        details: Any = event if type(event) is dict else {}
        opens, closes = details.get("Start", ()), details.get("End")
        if "Link" in opens or "Image" in opens:
            links.append(opens.get("Link") or opens["Image"])
        elif closes in ("Link", "Image"):
            link = links.pop()
            address = b"](%b)" % "%20".join(link["dest_url"].split()).encode()
            if closes == "Image":
                yield start, end, b"![" + address
            elif link["title"] or link["id"]:
                yield source.find(b"]", shown_to, end), end, address
        elif closes == "TableRow" and source[shown_to:end].strip(b"| \t\n"):
            yield shown_to, end, b"|"
        elif "CodeBlock" in opens and opens["CodeBlock"] != "Indented":
            label = _FENCE_LABEL.match(source, start)
            yield (*label.span(1), b"") if label else (start, end, b"")
        shown_to = start if opens else end


def _link_definitions(source: bytes, events: list[Any]) -> Iterator[_Cut]:
    """The parser reports nothing for `[//]: # (words)`, so it stands between two blocks."""
    covered_to = 0
    for event, span in [*events, ("", {"start": len(source), "end": len(source)})]:
        tag = event.get("Start") or event.get("End") or "" if type(event) is dict else ""
        start, end = span["start"], span["end"]
        if any(kind in tag for kind in _CONTAINERS):
            if "End" in event:
                start = end
            elif "FootnoteDefinition" in tag:
                end = source.find(b"]:", start) + 2
            else:
                end = start
        if (last := source.rfind(b"]:", covered_to, start)) >= 0:
            first = source.find(b"[", covered_to, last)
            yield max(first, covered_to), start, b""
        covered_to = max(covered_to, end)
