"""`[a](my note.md)`: meant as a link, but only text to markdown, because of the space."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import pyromark

from bundlegate.base.markdown import DIALECT

_WORDS = rb"[^()<>\n\"]{0,250}"
SPACED_LINK = re.compile(
    rb"\]\("
    rb"(?P<target>[^\s()<>\"]{1,250}+ %s(?:\(%s\)%s){0,3}"
    % (_WORDS, _WORDS, _WORDS)  # a (1).md
    + rb"\.[A-Za-z][A-Za-z0-9]{1,4}(?:#[^\s()]*)?)"
    rb"(?: +\"[^\"\n]*\")?\)"
)


def spaced_links(body: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each one in running text, with the offset of its opening bracket."""
    starts, ends, code_end = [0], [0], 0
    for event, span in pyromark.events_with_range(body.decode(), options=DIALECT):
        if not isinstance(event, dict):
            continue
        if isinstance(tag := event.get("Start"), dict) and "CodeBlock" in tag:
            code_end = span["end"]
        elif "Text" in event and span["start"] >= code_end:
            starts.append(span["start"])
            ends.append(span["end"])
    floor = 0
    for match in SPACED_LINK.finditer(body):
        at = match.start()
        opening, floor = body.rfind(b"[", floor, at), match.end()
        is_escaped = b"\\" in (body[at - 1 : at], body[opening - 1 : opening])
        if opening >= 0 and not is_escaped and at < ends[bisect_right(starts, at) - 1]:
            yield opening, match
