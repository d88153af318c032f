"""Builds markdown for comments, escaping whatever came from a bundle or a model."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import quote

from bundlegate.base.text import in_fence

COMMENT_BYTES = 65_536
HIDDEN_BYTES = 256  # kept free for the lines by which we know a comment again
LONGEST_TEXT = 600
MARKER_START = "<!-- bundlegate:"

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$!#]")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?![^ -])")
# GitHub finds mentions, references, addresses and emoji after it has parsed the markdown, so a
# backslash does not stop them. An invisible word joiner does.
_AUTOLINK = re.compile(r"(@|#|:(?=[/\w:])|\bwww(?=\.)|\bGH(?=-\d))", re.IGNORECASE)


def marker(key: str) -> str:
    return f"{MARKER_START}{key} -->"


def text(words: str) -> str:
    """Escape words as one line of plain text, with no markup, mention or link."""
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", _unlinked(words)))


def linked(words: str, url: str) -> str:
    """Escape words, and make them a link if there is an address."""
    return f"[{text(words)}]({url})" if url else text(words)


def line_url(files_url: str, path: str, line: int) -> str:
    """Link to a file's line. Without `plain`, GitHub renders markdown and has no line to show."""
    return f"{files_url}/{quote(path)}?plain=1#L{line}"


def _unlinked(words: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in words).split())
    if len(words) > LONGEST_TEXT:
        words = f"{words[:LONGEST_TEXT]}… ({len(words) - LONGEST_TEXT} more characters)"
    return _AUTOLINK.sub("\\1\u2060", words)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Write a table whose cells are already markdown."""
    lines = (header, [":--"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def folded(summary: str, detail: str, *, is_title: bool = False, is_open: bool = False) -> str:
    """Write a block that opens on a click. The summary is plain text, and the detail markdown."""
    summary = escape(_unlinked(summary), quote=False)
    if is_title:
        summary = f"<strong>{summary}</strong>"
    return f"<details{' open' * is_open}><summary>{summary}</summary>\n\n{detail}\n\n</details>"


def fenced(lines: str) -> str:
    """Write a code block. GitHub gives it a copy button, and we read no command in one."""
    return in_fence(lines)


def fit(
    blocks: Sequence[str], room: int = COMMENT_BYTES - HIDDEN_BYTES, always: Sequence[str] = ()
) -> str:
    """Join blocks, most important first, leaving out whole those that would pass the size limit.
    Room is set aside for those of them that are in `always`."""
    notice = "_{} of {} blocks are left out to fit a comment._"
    room -= len(notice) + 32 + sum(len(block.encode()) + 2 for block in always)
    kept = []
    for block in blocks:
        if block in always:
            kept.append(block)
        elif (size := len(block.encode()) + 2) <= room:
            kept.append(block)
            room -= size
    if len(kept) < len(blocks):
        kept.append(notice.format(len(blocks) - len(kept), len(blocks)))
    return "\n\n".join(filter(None, kept)) + "\n"
