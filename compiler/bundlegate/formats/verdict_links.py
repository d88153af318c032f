"""An index without what it says of verdicts, which reach a model only as ranked precedents."""

import posixpath
from collections.abc import Iterator, Set
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

LEFT_OUT = b"[verdict left out]"


def without_verdicts(index_body: str, verdicts: Set[str]) -> str:
    """A list item or table row that links only to verdicts goes whole, since the words beside the
    link sum the verdict up. Elsewhere the link goes. Every line keeps its number."""
    if not verdicts:
        return index_body
    text, kept, at = index_body.encode(), list[bytes](), 0
    for start, end in sorted(_spans(index_body, verdicts), key=lambda span: (span[0], -span[1])):
        if start >= at:
            kept += text[at:start], LEFT_OUT, b"\n" * text.count(b"\n", start, end)
            at = end
    return b"".join([*kept, text[at:]]).decode()


def _spans(body: str, verdicts: Set[str]) -> Iterator[tuple[int, int]]:
    """In bytes. One may lie inside another."""
    import pyromark

    events: Any = pyromark.events_with_range(body, options=pyromark.Options.ENABLE_TABLES)
    open_entries: list[set[bool]] = []  # for each, whether its links lead to verdicts
    for event, span in events:
        if isinstance(event, str):
            continue
        [(kind, tag)] = event.items()
        if kind == "Start" and tag in ("Item", "TableRow"):
            open_entries.append(set())
        elif kind == "End" and tag in ("Item", "TableRow"):
            if open_entries.pop() == {True}:
                yield span["start"], span["end"]
        elif kind == "Start" and "Link" in tag:
            is_verdict = _path_of(tag["Link"]["dest_url"]) in verdicts
            for entry in open_entries:
                entry.add(is_verdict)
            if is_verdict:
                yield span["start"], span["end"]


def _path_of(target: str) -> str:
    path = unquote(target.partition("#")[0].partition("?")[0])
    return posixpath.normpath(normalize("NFC", path).lstrip("/"))
