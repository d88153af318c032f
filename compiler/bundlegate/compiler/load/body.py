"""The links and headings of a markdown body, with their positions."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from bundlegate.base.markdown import DIALECT, resolve
from bundlegate.compiler.load.text_links import SPACED_LINK, spaced_links, wikilinks

_PARSER = pyromark.Markdown(options=DIALECT)
_HTML_ID = re.compile(r"""<[a-zA-Z][^<>]*?\s(?:id|name)\s*=\s*["']?([^"'\s<>]+)""")
_HTML_TARGET = re.compile(
    r"""<(?:a|img)\b[^<>]*?\s(?:href|src)\s*=\s*("[^"<>]*|'[^'<>]*|[^\s<>]*)""", re.IGNORECASE
)


class Heading(NamedTuple):
    level: int
    text: str
    line: int


# The fields of a Link as a plain tuple, which is quicker to make and to pack.
PlainLink = tuple[str, str, str, int, int, bool]


class Outline(NamedTuple):
    """The links, headings and HTML ids that one pass over a body finds."""

    links: tuple[PlainLink, ...]
    spaced_links: tuple[PlainLink, ...]
    wikilinks: tuple[tuple[str, int, int], ...]
    heading_texts: tuple[str, ...]
    heading_starts: list[tuple[str, int]]  # the level, as "H2", and the byte offset
    html_ids: tuple[str, ...]
    html_targets: tuple[str, ...]  # the paths in its <a> and <img> tags
    body: bytes
    first_line: int

    @property
    def headings(self) -> list[Heading]:
        cursor = _LineCounter(self.body, self.first_line)
        return [
            Heading(int(level[1]), text, cursor.move_to(offset)[0])
            for text, (level, offset) in zip(self.heading_texts, self.heading_starts, strict=True)
        ]


class _LineCounter:
    """Turns rising byte offsets into lines and columns, reading each byte once."""

    def __init__(self, body: bytes, first_line: int) -> None:
        self._body, self._offset, self._line, self._column = body, 0, first_line, 1

    def move_to(self, offset: int) -> tuple[int, int]:
        lines, newline, on_last_line = self._body[self._offset : offset].rpartition(b"\n")
        if newline:
            self._line += lines.count(newline) + 1
            self._column = 1
        self._column += len(on_last_line.decode())
        self._offset = offset
        return self._line, self._column


def outline(path: str, body: bytes, first_line: int) -> Outline:
    """Parse the body of the file at `path`. `first_line` is its line number in that file."""
    links, texts, starts, html = [], [], [], []
    cursor = _LineCounter(body, first_line)
    events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range(body.decode())

    def note_link(tag: Any, offset: int) -> None:
        link = tag.get("Link") or tag["Image"]
        if link["link_type"] != "Email" and (place := resolve(written := link["dest_url"], path)):
            (target, fragment), (line, column) = place, cursor.move_to(offset)
            links.append((written, target, fragment, line, column, "Image" in tag))

    def heading_text() -> str:
        """Read events up to the end of a heading, and return its text without pictures'
        descriptions.
        """
        text, open_images = "", 0
        for event, span in events:
            if "End" in event:
                if "Heading" in event["End"]:
                    break
                open_images -= event["End"] == "Image"
            elif "Text" in event or "Code" in event:
                text += "" if open_images else event.get("Text") or event.get("Code", "")
            elif "InlineHtml" in event:
                html.append(event["InlineHtml"])
            elif "Start" in event and ("Link" in (tag := event["Start"]) or "Image" in tag):
                open_images += "Image" in tag
                note_link(tag, span["start"])
        return text

    # This loop sees every event of every file, so it asks as little as it can.
    may_hold_html = b"<" in body
    for event, span in events:
        if "Start" in event:
            tag = event["Start"]
            if type(tag) is str:
                continue
            if "Heading" in tag:
                starts.append((tag["Heading"]["level"], span["start"]))
                texts.append(heading_text())
            elif "Link" in tag or "Image" in tag:
                note_link(tag, span["start"])
        elif may_hold_html and ("Html" in event or "InlineHtml" in event):
            html.extend(event.values())
    html_ids, html_targets = _ids_and_targets(path, "".join(html)) if html else ((), ())
    spaced = tuple(_spaced(path, body, first_line)) if SPACED_LINK.search(body) else ()
    wiki = tuple(_wikilinks(body, first_line)) if b"[[" in body else ()
    return Outline(
        tuple(links), spaced, wiki, tuple(texts), starts, html_ids, html_targets, body, first_line
    )


def _ids_and_targets(path: str, html: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    from html import unescape

    places = (resolve(unescape(it.lstrip("\"'")), path) for it in _HTML_TARGET.findall(html))
    return tuple(_HTML_ID.findall(html)), tuple(place[0] for place in places if place)


def _spaced(path: str, body: bytes, first_line: int) -> Iterator[PlainLink]:
    cursor = _LineCounter(body, first_line)
    for offset, match in spaced_links(body):
        written = match["target"].decode()
        if place := resolve(written, path):
            yield written, *place, *cursor.move_to(offset), body[offset - 1 : offset] == b"!"


def _wikilinks(body: bytes, first_line: int) -> Iterator[tuple[str, int, int]]:
    cursor = _LineCounter(body, first_line)
    for match in wikilinks(body):
        yield match["target"].decode(), *cursor.move_to(match.start())
