"""Writes markdown in which other people's words stay words, and their figures stay as written."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from bundlegate.compiler.load import frontmatter, nodes
from bundlegate.compiler.load.document import parse_document
from bundlegate.compiler.rules.links import href
from bundlegate.formats.bundle import INDEX
from bundlegate.formats.errors import Refusal
from bundlegate.formats.fences import in_fence
from bundlegate.formats.slugs import in_ascii
from bundlegate.formats.text import canonical

_INLINE = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=\{)\{")
_BLOCK_START = re.compile(r"^(?=[#>]|[-=+][-=+ ]*$|[-+] +\d)", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_NEWLINE = re.compile(rb"\r\n|\r|\n")
_LISTED_LINK = re.compile(rb"([-*+]) +\[")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def clean(words: str) -> str:
    return _CONTROL.sub(" ", words)


def escape(words: str) -> str:
    return _INLINE.sub(r"\\\g<0>", clean(words))


def line(words: str) -> str:
    return " ".join(escape(words).split())


def paragraphs(words: str) -> str:
    return as_block(escape(words))


def as_block(escaped: str) -> str:
    """Lines that cannot open a heading, a quote or a code block, nor lose a sign to a bullet."""
    text = "\n".join(row.strip() for row in escaped.strip().split("\n"))
    # Markdown renumbers a list, and a clause's number is part of its text.
    return re.sub(r"(?m)^(\d+)([.)])(?= |$)", r"\1\\\2", _BLOCK_START.sub(r"\\", text))


def cell(words: str) -> str:
    return escape(words.strip().replace("\r\n", "\n").replace("\r", "\n")).replace("\n", "<br>")


def table(rows: Sequence[Sequence[str]]) -> str:
    """The cells are markdown already. The first row is the header."""
    width = max(map(len, rows))
    padded = ([*row, *[""] * (width - len(row))] for row in (rows[0], ["---"] * width, *rows[1:]))
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def fenced(text: str, language: str = "") -> str:
    return in_fence(clean(text).rstrip(), language)


def link(title: str, target: str) -> str:
    return f"[{line(title)}]({target})"


def slug(words: str, fallback: str) -> str:
    """A name that every file system and URL keeps as it is."""
    name = in_ascii(words)[:50].strip("-")
    is_taken = name in ("index", "log") or _WINDOWS_DEVICE.fullmatch(name)
    return f"{name}-{fallback}" if is_taken else name or fallback


def numbered(name: str) -> Iterator[str]:
    """The names to try in turn until one is free."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def field(key: str, value: object) -> str:
    """One line of frontmatter. JSON is YAML, and quotes whatever needs it."""
    return f"{key}: {clean(json.dumps(value, ensure_ascii=False))}\n"


def concept(fields: Mapping[str, object], body: str) -> str:
    keys = "".join(field(key, value) for key, value in fields.items() if value)
    return f"---\n{keys}---\n\n{body.strip()}\n"


def fields_of(content: bytes | None) -> dict[str, str]:
    """A markdown file's plain frontmatter values; none if it has no readable frontmatter."""
    try:
        block, _ = frontmatter.split(canonical(".md", content or b""))
        pairs = nodes.compose(block) if block else {}
    except frontmatter.BadFrontmatter:
        return {}
    return {key: node.value for key, (_, node) in pairs.items() if isinstance(node.value, str)}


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


def takes_entries(index: bytes, section: str = "") -> bool:
    """It does not if they would land in a code block or a comment that is never closed."""
    longer = with_entries(index, ["[x](x)"], section)
    return len(parse_document(INDEX, longer).links) > len(parse_document(INDEX, index).links)


def with_links(index: bytes, titles: Mapping[str, str], section: str = "") -> bytes:
    """A root index that links to each path, by its title, unless it did already."""
    linked = {it.target for it in parse_document(INDEX, index).links}
    entries = [link(it, href(INDEX, path)) for path, it in titles.items() if path not in linked]
    if entries and not takes_entries(index, section):
        raise Refusal(f"{INDEX} ends inside a code block or a comment, so it can take no link")
    return with_entries(index, entries, section) if entries else index
