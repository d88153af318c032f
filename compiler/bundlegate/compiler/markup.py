"""Writes markdown and frontmatter, escaping other people's text so that it stays text."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from bundlegate.base.slugs import in_ascii
from bundlegate.base.text import canonical, in_fence
from bundlegate.compiler.load import frontmatter, yaml_nodes

_INLINE = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=\{)\{")
_BLOCK_START = re.compile(r"^(?=[#>]|[-=+][-=+ ]*$|[-+] +\d)", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def clean(words: str) -> str:
    """Replace control characters with spaces."""
    return _CONTROL.sub(" ", words)


def escape(words: str) -> str:
    return _INLINE.sub(r"\\\g<0>", clean(words))


def line(words: str) -> str:
    """Escape text and put it on one line."""
    return " ".join(escape(words).split())


def paragraphs(words: str) -> str:
    return as_block(escape(words))


def as_block(escaped: str) -> str:
    """Escape the start of each line, so that none becomes a heading, a quote, a list or code."""
    text = "\n".join(row.strip() for row in escaped.strip().split("\n"))
    # Markdown renumbers a list, and a clause's number is part of its text.
    return re.sub(r"(?m)^(\d+)([.)])(?= |$)", r"\1\\\2", _BLOCK_START.sub(r"\\", text))


def cell(words: str) -> str:
    return escape(words.strip().replace("\r\n", "\n").replace("\r", "\n")).replace("\n", "<br>")


def table(rows: Sequence[Sequence[str]]) -> str:
    """Lay out cells that are already markdown as a table. The first row is the header."""
    width = max(map(len, rows))
    padded = ([*row, *[""] * (width - len(row))] for row in (rows[0], ["---"] * width, *rows[1:]))
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def fenced(text: str, language: str = "") -> str:
    return in_fence(clean(text).rstrip(), language)


def link(title: str, target: str) -> str:
    return f"[{line(title)}]({target})"


def slug(words: str, fallback: str) -> str:
    """Make a file name from words, which every file system and URL keeps as it is."""
    name = in_ascii(words)[:50].strip("-")
    is_taken = name in ("index", "log") or _WINDOWS_DEVICE.fullmatch(name)
    return f"{name}-{fallback}" if is_taken else name or fallback


def numbered(name: str) -> Iterator[str]:
    """Yield `name`, `name-2`, `name-3` and so on, to try until one is free."""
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
        pairs = yaml_nodes.compose(block) if block else {}
    except frontmatter.BadFrontmatter:
        return {}
    return {key: node.value for key, (_, node) in pairs.items() if isinstance(node.value, str)}
