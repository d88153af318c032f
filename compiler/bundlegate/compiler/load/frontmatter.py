"""Splits a file into frontmatter and body. It needs no YAML library, so it is quick to import."""

import re

_OPENING = re.compile(rb"---[ \t]*\n")
_CLOSING = re.compile(rb"\n---[ \t]*(?:\n|\Z)")


class BadFrontmatter(Exception):
    def __init__(
        self, line: int, column: int, message: str, hint: str, rule: str = "invalid-frontmatter"
    ) -> None:
        self.details = (line, column, message, hint)
        self.rule = rule


def split(content: bytes) -> tuple[bytes | None, int]:
    """The YAML block, if there is one, and the offset of the body."""
    opening = _OPENING.match(content)
    if not opening:
        return None, 0
    closing = _CLOSING.search(content, opening.end() - 1)
    if not closing:
        hint = "End it with a line that holds only ---."
        raise BadFrontmatter(1, 1, "The frontmatter is never closed.", hint)
    return content[opening.end() : closing.start() + 1], closing.end()
