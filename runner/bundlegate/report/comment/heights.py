"""An estimate of how tall GitHub draws a comment of ours."""

import re
from html import unescape
from math import ceil

# GitHub's stylesheet, in pixels, for a comment on a desktop.
_WIDTH, _INDENT = 800, 28
_LINE, _HEADING, _GAP, _ROW_GAP = 21, 34, 16, 3.5
FRAME = 22  # the padding less the last gap, and a little for lines with code in them
_SMALL, _BOLD = 0.75, 1.08  # widths, against plain text
_UNSEEN = re.compile(r"\\(.)|<!--.*?-->|</?\w+(?: open)?>|\]\([^)]*\)|[\[*_`\u2060]")


def height(markdown: str) -> float:
    """With the gap below it. Every table must be folded."""
    pixels, hidden, previous = 0.0, 0, ""
    for line in markdown.splitlines():
        if hidden:
            hidden += line.startswith("<details") - line.startswith("</details>")
        elif lines := _wrapped(line):
            is_row, follows_row = line.startswith("- "), previous.startswith("- ")
            if is_row and follows_row:
                pixels += _ROW_GAP
            elif not line.startswith("<details open>"):
                pixels += _GAP
            pixels += _HEADING if line.startswith("## ") else lines * _LINE
            hidden = int(line.startswith("<details>"))
        previous = line
    return pixels


def _wrapped(line: str) -> int:
    """The lines that a line of markdown takes."""
    room = _WIDTH - _INDENT * line.startswith(("- ", "<details"))
    scale = _SMALL if line.startswith("<sub>") else _BOLD if "<strong>" in line else 1
    seen = (unescape(_UNSEEN.sub(r"\1", part)) for part in line.split("<br>"))
    return sum(ceil(sum(map(_width, words)) * scale / room) for words in seen)


def _width(character: str) -> float:
    if character.isupper() or character.isdigit() or character in "mw":
        return 9.5
    return 6.6 if character < "\u2100" else 16
