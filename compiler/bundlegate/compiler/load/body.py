"""The links and headings of a markdown body, with their positions."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from bundlegate.compiler.load.spaced_links import spaced_links
from bundlegate.compiler.markdown import DIALECT, resolve

_PARSER = pyromark.Markdown(options=DIALECT)
_HTML_ID = re.compile(r"""<[a-zA-Z][^<>]*?\s(?:id|name)\s*=\s*["']?([^"'\s<>]+)""")


class Heading(NamedTuple):
    level: int
    text: str
    line: int


# A Link's fields. Lint meets many thousands, and packs them without ever naming one.
PlainLink = tuple[str, str, str, int, int, bool]


class Outline(NamedTuple):
    links: tuple[PlainLink, ...]
    spaced_links: tuple[PlainLink, ...]
    heading_texts: tuple[str, ...]
    heading_starts: list[tuple[str, int]]  # the level, as "H2", and the byte offset
    html_ids: tuple[str, ...]
    body: bytes
    first_line: int

    @property
    def headings(self) -> list[Heading]:
        cursor = _Cursor(self.body, self.first_line)
        return [
            Heading(int(level[1]), text, cursor.move_to(offset)[0])
            for text, (level, offset) in zip(self.heading_texts, self.heading_starts, strict=True)
        ]


class _Cursor:
    """Turns rising byte offsets into lines and columns, reading each byte once."""

    def __init__(self, body: bytes, first_line: int) -> None:
        self._body, self._offset, self._line, self._column = body, 0, first_line, 1

    def move_to(self, offset: int) -> tuple[int, int]:
        passed = self._body[self._offset : offset]
        if breaks := passed.count(b"\n"):
            self._line += breaks
            self._column = 1
        self._column += len(passed[passed.rfind(b"\n") + 1 :].decode())
        self._offset = offset
        return self._line, self._column


def outline(path: str, body: bytes, first_line: int) -> Outline:
    links, texts, starts, html = [], [], [], []
    cursor = _Cursor(body, first_line)
    events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range(body.decode())

    def note_link(tag: Any, offset: int) -> None:
        link = tag.get("Link") or tag["Image"]
        if link["link_type"] != "Email" and (place := resolve(written := link["dest_url"], path)):
            links.append((written, *place, *cursor.move_to(offset), "Image" in tag))

    def heading_text() -> str:
        """Reads on to the heading's end. An image's description is no part of its text."""
        text, open_images = "", 0
        for event, span in events:
            if type(event) is str:
                continue
            [(kind, value)] = event.items()
            if kind == "Text" or kind == "Code":
                text += "" if open_images else value
            elif kind == "End":
                if "Heading" in value:
                    break
                open_images -= value == "Image"
            elif kind == "InlineHtml":
                html.append(value)
            elif kind == "Start" and ("Link" in value or "Image" in value):
                open_images += "Image" in value
                note_link(value, span["start"])
        return text

    # This loop sees every event of every file, so the common ones leave it first.
    for event, span in events:
        if "Text" in event or "End" in event:
            continue
        if "Start" in event:
            tag = event["Start"]
            if type(tag) is str:
                continue
            if "Heading" in tag:
                starts.append((tag["Heading"]["level"], span["start"]))
                texts.append(heading_text())
            elif "Link" in tag or "Image" in tag:
                note_link(tag, span["start"])
        elif "Html" in event or "InlineHtml" in event:
            html.extend(event.values())
    html_ids = tuple(_HTML_ID.findall("".join(html))) if html else ()
    spaced = tuple(_spaced(path, body, first_line))
    return Outline(tuple(links), spaced, tuple(texts), starts, html_ids, body, first_line)


def _spaced(path: str, body: bytes, first_line: int) -> Iterator[PlainLink]:
    cursor = _Cursor(body, first_line)
    for offset, match in spaced_links(body):
        written = match["target"].decode()
        if place := resolve(written, path):
            yield written, *place, *cursor.move_to(offset), body[offset - 1 : offset] == b"!"
