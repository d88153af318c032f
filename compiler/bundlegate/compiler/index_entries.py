"""Adds links to an index that a person may have written."""

import re
from collections.abc import Mapping, Sequence

from bundlegate.base.errors import Refusal
from bundlegate.base.markdown import href
from bundlegate.compiler.load.document import parse_document
from bundlegate.compiler.markup import link
from bundlegate.formats.bundle import INDEX, Document

_NEWLINE = re.compile(rb"\r\n|\r|\n")
_LISTED_LINK = re.compile(rb"([-*+]) +\[")


def with_entries(index: bytes, entries: Sequence[str], section: str = "") -> bytes:
    """Lists the entries at the end of the index, or of the list under a `## section` in it.

    Every other byte stays, and the new lines end as the file's own do.
    """
    newline = match[0] if (match := _NEWLINE.search(index)) else b"\n"
    if index and not index.endswith((b"\n", b"\r")):
        index += newline
    after = b""
    if section:
        heading = f"## {section}".encode()
        listing = rb"(?m)^%b\s*\n[-*+] .*\n(?:(?:[-*+] |[ \t]+\S).*\n)*" % re.escape(heading)
        if found := re.search(listing, index):
            index, after = index[: found.end()], index[found.end() :]
        else:
            gap = newline if index and not index.endswith(newline * 2) else b""
            index += gap + heading + newline
    last_line = index.splitlines()[-1] if index else b""
    listed = _LISTED_LINK.match(last_line)
    if entries and last_line.strip() and not listed:
        index += newline
    bullet = listed[1] if listed else b"-"
    return index + b"".join(b"%s %s%s" % (bullet, it.encode(), newline) for it in entries) + after


def takes_entries(index: bytes, parsed: Document, section: str = "") -> bool:
    """Whether new entries would be links. In an unclosed code block or comment they are not."""
    longer = with_entries(index, ["[x](x)"], section)
    return len(parse_document(INDEX, longer).links) > len(parsed.links)


def with_links(index: bytes, titles: Mapping[str, str], section: str = "") -> bytes:
    """Add a link to a root index for each path that it does not link to yet."""
    parsed = parse_document(INDEX, index)
    linked = {it.target for it in parsed.links}
    entries = [link(it, href(INDEX, path)) for path, it in titles.items() if path not in linked]
    if entries and not takes_entries(index, parsed, section):
        raise Refusal(f"{INDEX} ends inside a code block or a comment, so it can take no link")
    return with_entries(index, entries, section) if entries else index
