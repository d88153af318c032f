"""Marks concepts as reviewed by a person, so that they count as evidence."""

from typing import Any, NamedTuple

import yaml

from bundlegate.authoring.concept_text import parse_concept
from bundlegate.authoring.draft import Draft
from bundlegate.base.errors import Refusal
from bundlegate.base.text import canonical
from bundlegate.compiler.load.document import parse_document
from bundlegate.formats.bundle import REVIEWED_TEXT, is_reserved, text_hash


class Review(NamedTuple):
    path: str
    why_not: str  # empty if it was marked


def mark_reviewed(draft: Draft, path: str, by: str, now: str) -> str:
    """Set `adjudication`, and add the person to `verified` with the hash of the text that they
    read. Returns why not, if it cannot."""
    text = draft.text(path)
    concept, fields = parse_concept(path, text), parse_document(path, text.encode()).frontmatter
    if is_reserved(path) or not fields.type:
        return "it is not a concept"
    if fields.type.casefold() == "verdict":
        return "it is a verdict"
    if fields.status == "deprecated":
        return "it is deprecated"
    actor = f"human:{by}"
    others = [
        it
        for it in _verifications(path, concept.entries.get("verified", ""))
        if it.get("by") != actor
    ]
    own = {"by": actor, "at": now, REVIEWED_TEXT: text_hash(canonical(path, concept.body.encode()))}
    alone = concept.with_keys(verified=[own]).text.encode()
    if parse_document(path, alone).frontmatter.trust != "human-reviewed":
        raise Refusal(f"{path}: generated.at is in the future or is no date; correct it first")
    draft.edit(path, concept.with_keys(adjudication="adjudicated", verified=[*others, own]).text)
    return ""


def _verifications(path: str, entry: str) -> list[dict[str, Any]]:
    try:
        value = yaml.load(entry, yaml.BaseLoader)["verified"] if entry else []
    except yaml.YAMLError:  # it refers to another key
        value = None
    listed = [value] if isinstance(value, dict) else [] if value == "" else value
    if not isinstance(listed, list) or not all(isinstance(it, dict) for it in listed):
        raise Refusal(f"{path}: write 'verified' as a list, with 'by' and 'at' in each item")
    return listed
