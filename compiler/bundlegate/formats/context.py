"""The context: the text that a model is given to read."""

from collections.abc import Iterable

from bundlegate.base.text import estimate_tokens
from bundlegate.formats.bundle import Document


def section(concept_type: str, title: str, body: str) -> str:
    body = body.strip("\n")
    return f"\n## {concept_type}: {title}\n\n{body}\n"


def section_size(concept: Document) -> int:
    """In bytes, without reading the file."""
    return len(section(concept.frontmatter.type, concept.title, "").encode()) + concept.body_size


def join_context(index_body: str, sections: Iterable[str]) -> str:
    ending = "" if index_body.endswith("\n") else "\n"
    return index_body + ending + "".join(sections)


def context_tokens(index_body: str, sections: Iterable[str]) -> int:
    """Without joining them, as a large bundle's context is counted but never sent."""
    start = join_context(index_body, ())
    return estimate_tokens(len(start.encode()) + sum(len(text.encode()) for text in sections))
