"""The context: the text that a model is given to read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bundlegate.formats.bundle import Document, Frontmatter, cited_as

if TYPE_CHECKING:
    from bundlegate.formats.manifest import ManifestFile


def section(concept: "Frontmatter | ManifestFile", title: str, body: str) -> str:
    """One concept as it stands in the context. Its heading says if it no longer holds."""
    is_outdated = concept.status == "deprecated" or concept.superseded_by
    mark, body = " (deprecated or superseded)" if is_outdated else "", body.strip("\n")
    return f"\n## {concept.type}: {title}{mark}\n\n{body}\n"


def section_size(concept: Document) -> int:
    """The size of a concept's section in bytes, worked out without reading its file."""
    return len(section(concept.frontmatter, concept.title, "").encode()) + concept.body_size


def reference_opening(name: str, introduction: str) -> str:
    """What stands in the context before the concepts of a reference bundle."""
    return f"\n# Reference bundle {name}, cited as {cited_as(name, '<path>')}\n\n{introduction}\n"


def join_context(index_body: str, sections: Iterable[str]) -> str:
    ending = "" if index_body.endswith("\n") else "\n"
    return index_body + ending + "".join(sections)
