"""The source file and page that a line of an ingested concept came from."""

import json
import re
from typing import NamedTuple

# It stands alone on its line. With no space in it, its number is not read as a figure.
PAGE_MARK = re.compile(r"^\(p\.(\d{1,9})\)$", re.MULTILINE)

_FRONTMATTER = re.compile(r"---[ \t]*\n(.*?\n)---", re.DOTALL)
_SOURCE = re.compile(r"^source(?:_file)?: +(\S.*?) *$", re.MULTILINE)


class Origin(NamedTuple):
    file: str
    page: int | None  # counted from the file's first page; only a PDF has pages


def page_mark(page: int) -> str:
    return f"(p.{page})"


def origin_of(concept: str, line: int) -> Origin | None:
    """Where a line came from, or None if the concept was not ingested.

    `concept` is the file's whole text, with its frontmatter, and `line` counts from 1.
    """
    frontmatter = _FRONTMATTER.match(concept)
    source = frontmatter and "\ningest_sha256:" in frontmatter[0] and _SOURCE.search(frontmatter[1])
    if not source:
        return None
    try:
        file = str(json.loads(source[1]))
    except (ValueError, RecursionError):  # an editor has changed the quotes
        file = source[1].strip("'")
    above = "\n".join(concept.split("\n", line)[:line])
    pages = PAGE_MARK.findall(above) if file.lower().endswith(".pdf") else []
    return Origin(file, int(pages[-1]) if pages else None)
