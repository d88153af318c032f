"""The links and headings of a markdown body, with their positions."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from bundlegate.compiler.load.spaced_links import spaced_links
from bundlegate.compiler.markdown import DIALECT, Slugs, resolve
from bundlegate.formats.bundle import Link

_PARSER = pyromark.Markdown(options=DIALECT)
_HTML_ID = re.compile(r"""<[a-zA-Z][^<>]*?\s(?:id|name)\s*=\s*["']?([^"'\s<>]+)""")


class Heading(NamedTuple):
    level: int
    text: str
    line: int


class Outline(NamedTuple):
    links: tuple[Link, ...]
    spaced_links: tuple[Link, ...]
    headings: list[Heading]
    anchors: tuple[str, ...]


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
    links, headings, html = [], [], []
    cursor = _Cursor(body, first_line)
    words: list[str] | None = None  # of the heading being read
    line = open_images = 0
    events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range(body.decode(), merge_text=True)
    # This loop sees every event of every file, so the common ones leave it first.
    for event, span in events:
        if type(event) is str:
            continue
        if "Start" in event:
            tag = event["Start"]
            if type(tag) is str:
                continue
            if "Heading" in tag:
                words, open_images = [], 0
                line, _ = cursor.move_to(span["start"])
            elif link := tag.get("Link") or tag.get("Image"):
                is_image, written = "Image" in tag, link["dest_url"]
                open_images += is_image
                if link["link_type"] != "Email" and (place := resolve(written, path)):
                    links.append(Link(written, *place, *cursor.move_to(span["start"]), is_image))
        elif "End" in event:
            if words is not None:
                tag = event["End"]
                if tag == "Image":
                    open_images -= 1
                elif type(tag) is dict and "Heading" in tag:
                    headings.append(Heading(int(tag["Heading"][1]), "".join(words), line))
                    words = None
        elif "Text" in event or "Code" in event:
            if words is not None and not open_images:
                words.extend(event.values())
        elif "Html" in event or "InlineHtml" in event:
            html.extend(event.values())
    slugs = Slugs()
    anchors = [slugs.add(heading.text) for heading in headings]
    if html:
        anchors += _HTML_ID.findall("".join(html))
    return Outline(tuple(links), tuple(_spaced(path, body, first_line)), headings, tuple(anchors))


def _spaced(path: str, body: bytes, first_line: int) -> Iterator[Link]:
    cursor = _Cursor(body, first_line)
    for offset, match in spaced_links(body):
        written = match["target"].decode()
        if place := resolve(written, path):
            yield Link(written, *place, *cursor.move_to(offset), body[offset - 1 : offset] == b"!")
