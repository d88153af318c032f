"""What is meant as a link, but is only text to markdown: `[a](my note.md)` and `[[note]]`."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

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
WIKILINK = re.compile(
    rb"(?P<embed>!?)\[\[(?P<target>[^\[\]|\\\n]{1,250}+)(?:\\?\|(?P<label>[^\[\]\n]{0,250}+))?\]\]"
)


def spaced_links(body: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each link with a space in its target, with the offset of its opening bracket."""
    is_running_text, floor = _running_text(body), 0
    for match in SPACED_LINK.finditer(body):
        at = match.start()
        opening, floor = body.rfind(b"[", floor, at), match.end()
        is_escaped = b"\\" in (body[at - 1 : at], body[opening - 1 : opening])
        if opening >= 0 and not is_escaped and is_running_text(at):
            yield opening, match


def wikilinks(body: bytes) -> Iterator[re.Match[bytes]]:
    """Each wikilink in running text."""
    if not WIKILINK.search(body):
        return
    is_running_text = _running_text(body)
    for match in WIKILINK.finditer(body):
        start, end = match.start("target") - 2, match.end()
        # In `[[1]](a.md)` and `[[a]]` with `[a]` defined, some of the brackets are a real link's.
        is_text = all(map(is_running_text, (start, start + 1, end - 2, end - 1)))
        if is_text and body[start - 1 : start] != b"\\" and match["target"].strip():
            yield match


def _running_text(body: bytes) -> Callable[[int], bool]:
    """A test of whether a byte is shown as ordinary text, and so is neither code nor markup."""
    starts, ends, code_end = [0], [0], 0
    for event, span in pyromark.events_with_range(body.decode(), options=DIALECT):
        if not isinstance(event, dict):
            continue
        if isinstance(tag := event.get("Start"), dict) and "CodeBlock" in tag:
            code_end = span["end"]
        elif "Text" in event and span["start"] >= code_end:
            starts.append(span["start"])
            ends.append(span["end"])
    return lambda offset: offset < ends[bisect_right(starts, offset) - 1]
