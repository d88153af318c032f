"""Cuts a text into sections and pages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADING_OR_FENCE = re.compile(r"^ {0,3}(?:(#{1,6})[ \t]+(.*)|(```+|~~~+).*)$", re.MULTILINE)


class Section(NamedTuple):
    heading: str
    start: int
    end: int  # its subsections included


def sections(text: str) -> list[Section]:
    """Find each heading of a markdown text, with the span of text under it."""
    found: list[Section] = []
    still_open: list[tuple[int, int]] = []  # each one's level, and its place among the found
    for level, heading, start in _headings(text):
        while still_open and still_open[-1][0] >= level:
            place = still_open.pop()[1]
            found[place] = found[place]._replace(end=start)
        still_open.append((level, len(found)))
        found.append(Section(heading, start, len(text)))
    return found


def pages(text: str, size: int) -> list[str]:
    """Cut a text into pages of at most `size` characters, at a line end or else between words."""
    found, start = [], 0
    while len(text) - start > size:
        breaks = (text.rfind(mark, start + size // 2, start + size) for mark in "\n ")
        end = next((at + 1 for at in breaks if at >= 0), start + size)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]


def _headings(text: str) -> Iterator[tuple[int, str, int]]:
    fence = ""
    for match in _HEADING_OR_FENCE.finditer(text):
        if match[3]:
            fence = match[3] if not fence else "" if match[3].startswith(fence) else fence
        elif not fence:
            yield len(match[1]), match[2].strip().rstrip("#").strip(), match.start()
