"""Finds the lines of a comment that its author wrote, and did not quote, fence or hide."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from bundlegate.base.text import encodable

_SET_APART = re.compile(r"<(/?)(?:blockquote|pre|code|details|del|s)(?=[\s>])", re.IGNORECASE)
_HIDDEN = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
# In a reply by mail, Outlook puts the message that it answers under a header, with no `>`.
_ANSWERED_MAIL = re.compile(
    r"^(?:_{32} *$|\*{0,2}(?:From|Fra|Från|Von|Van|De) ?:.*\S@\S)(?s:.*)", re.MULTILINE
)


class AuthoredLine(NamedTuple):
    text: str  # as typed
    continues: bool  # it is in the same paragraph as the line before it
    is_listed: bool


def authored_lines(body: str) -> Iterator[AuthoredLine]:
    source = _ANSWERED_MAIL.sub("", re.sub("\r\n?", "\n", encodable(body))).encode()
    inside: Counter[str] = Counter()  # the open elements, by name
    set_apart = 0
    starts_line = continues = False
    events: Any = pyromark.events_with_range(source.decode())
    for event, span in events:
        [(kind, value)] = event.items() if isinstance(event, dict) else [(event, "")]
        element = ""
        if kind in ("Start", "End"):
            element = value if isinstance(value, str) else next(iter(value))
            inside[element] += 1 if kind == "Start" else -1
        if kind == "InlineHtml" or (kind, value) == ("Start", "HtmlBlock"):
            html = _HIDDEN.sub("", source[span["start"] : span["end"]].decode())
            for closes in _SET_APART.findall(html):
                set_apart = max(set_apart + (-1 if closes else 1), 0)
        if kind == "Start" and element in ("Paragraph", "Heading", "Item"):
            starts_line, continues = True, False
        elif kind in ("SoftBreak", "HardBreak"):
            starts_line, continues = True, True
        elif starts_line:
            starts_line = False
            is_quoted = set_apart or inside["BlockQuote"] or inside["CodeBlock"]
            if kind != "End" and element != "List" and not is_quoted:
                end = source.find(b"\n", span["start"])
                line = source[span["start"] : None if end < 0 else end].decode()
                yield AuthoredLine(line.strip(), continues, inside["Item"] > 0)
