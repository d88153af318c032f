"""Copies a discipline template into a bundle, since links never leave one."""

import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.scaffold.language import Language, translated
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler import markup
from bundlegate.compiler.load import frontmatter
from bundlegate.compiler.load.bundle import load_bundle, read_body, read_content
from bundlegate.formats.bundle import ANSWER_KEY, INDEX, LOG, MANDATE, NUMBER_FILES, SET_POINTER

# Each project's own, whatever discipline it is in.
_NOT_COPIED = (*NUMBER_FILES, MANDATE, ANSWER_KEY, SET_POINTER, LOG, "README.md")


def copy_template(
    draft: Draft, folder: Path, from_repository_root: str, language: Language
) -> Iterator[str]:
    """Copy the template's files, and yield notes on what was and was not copied."""
    template = load_bundle(folder)
    if not template.concepts:
        raise Refusal(f"{folder} holds no concepts, so it is no template")
    if verdicts := [path for path, it in template.documents.items() if it.is_verdict]:
        raise Refusal(
            f"a template cannot hand out verdicts, but {folder} has {join_names(verdicts)}"
        )
    if template.faults:
        fault = template.faults[0]
        raise Refusal(f"{folder / fault.path}: {fault.message}")
    titles, kept = {}, []
    for path in template.files:
        if path == INDEX or path in _NOT_COPIED:
            continue
        content = read_content(template, path)
        document = template.documents.get(path)
        if document and document.is_concept:
            content = _with_origin(content, f"{from_repository_root}/{path}")
            titles[path] = document.title
        if draft.read(path) is None:
            draft.write(path, content)
        elif draft.read(path) != content:
            kept.append(path)
    body = read_body(template, INDEX).strip() if INDEX in template.documents else ""
    if any(path in draft.changes for path in titles) and body not in draft.text(INDEX):
        draft.edit(INDEX, f"{draft.text(INDEX)}\n{body}\n")
    unlinked = titles.keys() - set(template.reading_order)
    section = translated("From the template", language)
    draft.link_from_index(section, {p: titles[p] for p in sorted(unlinked)})
    yield f"Template: {pluralise(len(titles), 'concept')} from {from_repository_root}"
    if kept:
        yield f"  not copied, as the bundle has its own: {join_names(kept)}"
    if own := [path for path in template.files if path in _NOT_COPIED]:
        yield f"  not copied, as each project has its own: {join_names(own)}"


def _with_origin(content: bytes, origin: str) -> bytes:
    """Add `derived_from` to a concept, by which lint sees that the template has changed."""
    block, body_start = frontmatter.split(content)
    keys = re.sub(rb"(?m)^derived_from:.*\n(?:[ \t-].*\n)*", b"", block or b"")
    stamp = markup.field("derived_from", {"path": origin, "sha256": sha256(content).hexdigest()})
    return b"---\n" + keys + stamp.encode() + b"---\n" + content[body_start:]
