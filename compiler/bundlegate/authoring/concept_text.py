"""Changes single frontmatter keys of a concept, and leaves the rest as its author typed it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple, Self

from bundlegate.base.errors import Refusal
from bundlegate.compiler import markup
from bundlegate.compiler.load import frontmatter, yaml_nodes


class ConceptText(NamedTuple):
    entries: Mapping[str, str]  # each key's lines of YAML; "" has the comments above the first
    body: str

    def with_keys(self, **values: object) -> Self:
        """Set each key in its place, or last if it is new. None removes a key."""
        changed = {k: "" if v is None else markup.field(k, v) for k, v in values.items()}
        entries = {**self.entries, **changed}
        return self._replace(entries={key: lines for key, lines in entries.items() if lines})

    @property
    def text(self) -> str:
        return f"---\n{''.join(self.entries.values())}---\n{self.body}"


def parse_concept(name: str, text: str) -> ConceptText:
    content = text.encode()
    try:
        block, body_start = frontmatter.split(content)
        keys = {key: node.start_mark for key, (node, _) in yaml_nodes.compose(block or b"").items()}
    except frontmatter.BadFrontmatter:
        raise Refusal(f"{name} has invalid frontmatter; `bundlegate lint` says where") from None
    if any(mark.column for mark in keys.values()):
        raise Refusal(f"{name}: start each key of the frontmatter on its own line, with no indent")
    lines = (block or b"").decode().splitlines(keepends=True)
    spans = pairwise([0, *(mark.line for mark in keys.values()), len(lines)])
    entries = {key: "".join(lines[a:b]) for key, (a, b) in zip(["", *keys], spans, strict=True)}
    return ConceptText(entries, content[body_start:].decode())
