"""The rules for single markdown files: their type, title, age, size and template."""

from collections.abc import Callable, Iterator
from functools import cache

from bundlegate.base import limits
from bundlegate.base.phrases import phrase
from bundlegate.base.text import BYTES_PER_TOKEN, canonical, estimate_tokens
from bundlegate.formats.bundle import INDEX, Bundle, is_reserved, is_stale
from bundlegate.formats.findings import Fault

# Files that a repository keeps beside its content, by the name before the first dot.
HOUSEKEEPING = frozenset(
    "agents authors changelog changes claude code_of_conduct contributing contributors copying"  # noqa: SIM905
    " gemini governance licence license maintainers notice readme security skill support".split()
)
_OVERSIZED_BYTES = limits.CONCEPT_TOKENS * BYTES_PER_TOKEN

# Takes a path from the repository's root. None if the repository holds no such file.
ReadTemplate = Callable[[str], bytes | None]


def check_documents(bundle: Bundle) -> Iterator[Fault]:
    """Yield the faults that the loader found. In an ordinary bundle a bad verdict only warns."""
    for document in bundle.documents.values():
        for fault in document.faults:
            is_lowered = fault.rule == "invalid-verdict" and not bundle.is_meant_to_run
            yield fault._replace(rule="invalid-field") if is_lowered else fault


def check_types(bundle: Bundle) -> Iterator[Fault]:
    for path, document in bundle.documents.items():
        if document.is_concept or is_reserved(path):
            continue
        if path.rpartition("/")[2].partition(".")[0].lower() in HOUSEKEEPING:
            continue
        if document.is_unparsed or (path.lower() == INDEX and INDEX not in bundle.files):
            continue  # each has a finding already
        if line := document.frontmatter.lines.get("type"):
            message = "'type' is empty or not text, so this is no concept and no run reads it."
            hint = "Give it one name, as in 'type: reference'."
        else:
            message = "This file has no 'type', so it is no concept and no run reads it."
            hint = "Start it with frontmatter, on its very first line: ---, type: reference, ---."
        yield Fault("missing-type", path, line or 1, 1, message, hint)
    for path in bundle.files.keys() - bundle.documents.keys():
        if path.lower().endswith((".md", ".markdown")):
            message = (
                "Only files that end in '.md', in lower case, are concepts; no run reads this."
            )
            yield Fault("missing-type", path, 1, 1, message, "Rename it to end in .md.")


def check_concepts(bundle: Bundle, now: float) -> Iterator[Fault]:
    first_with_title: dict[tuple[str, str], str] = {}
    for path in bundle.concepts:
        document = bundle.documents[path]
        first = first_with_title.setdefault((path.rpartition("/")[0], document.title.lower()), path)
        if first != path:
            message = phrase(
                "{first} has the same title: '{title}'.", first=first, title=document.title
            )
            hint = "Retitle one, so that a reader and a model can tell them apart."
            line = document.frontmatter.lines.get("title", 1)
            yield Fault("duplicate-title", path, line, 1, message, hint)
        if is_stale(document.stale_at, now):
            fields = document.frontmatter
            message = phrase(
                "This concept has been stale since {stale_after}.", stale_after=fields.stale_after
            )
            hint = "Check that it still holds, then move 'stale_after' forward."
            yield Fault("stale", path, fields.lines["stale_after"], 1, message, hint)
        if document.size >= _OVERSIZED_BYTES:
            tokens = estimate_tokens(document.size)
            message = phrase(
                "This concept is about {tokens} tokens, more than a model reads well.",
                tokens=tokens,
            )
            yield Fault("oversized-concept", path, 1, 1, message, "Split it at its headings.")


def check_templates(bundle: Bundle, read_template: ReadTemplate) -> Iterator[Fault]:
    @cache
    def hashes_of(template: str) -> set[str]:
        from hashlib import sha256

        content = read_template(template)
        # A checkout's line endings are no change to the template.
        forms = () if content is None else (content, canonical(template, content))
        return {sha256(form).hexdigest() for form in forms}

    for path, document in bundle.documents.items():
        fields = document.frontmatter if document.has_template and document.is_concept else None
        if not fields or not fields.derived_from:
            continue
        template, stamp = fields.derived_from
        if stamp.lower() in hashes_of(template):
            continue
        if hashes_of(template):
            message = phrase(
                "The template {template} has changed since this concept was copied from it.",
                template=template,
            )
            hint = "Carry over what applies, then set 'sha256' to the template's new hash."
        else:
            message = phrase(
                "The template {template} is not in this repository.", template=template
            )
            hint = "Give its path from the repository's root, or remove 'derived_from'."
        yield Fault("template-drift", path, fields.lines["derived_from"], 1, message, hint)
