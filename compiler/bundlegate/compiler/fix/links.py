"""Repairs each broken link whose file is known for sure."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pyromark

from bundlegate.base.markdown import DIALECT, elements
from bundlegate.base.phrases import pluralise
from bundlegate.compiler.edits import Edit
from bundlegate.compiler.fix.bounds import is_editable, read_as_saved, ways_to_a_verdict
from bundlegate.compiler.load.reach import page_at
from bundlegate.compiler.load.spaced_links import spaced_links
from bundlegate.compiler.rules.links import corrected
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.formats.bundle import Bundle

Replacement = tuple[int, int, bytes]


def repair_links(
    bundle: Bundle, is_reported: Callable[[str, str], bool], moves: Mapping[str, str]
) -> Iterator[Edit]:
    """`moves` gives the present path of each file that git shows to have moved, by its old path."""
    near, barred = NearMatches(bundle), ways_to_a_verdict(bundle)
    for path, document in bundle.documents.items():
        if not is_reported("broken-link", path) or not is_editable(bundle, path):
            continue
        repairs, spaced = {}, set(document.spaced_links)
        for link in (*document.links, *spaced):
            if near.exists(link.target):
                meant = link.target if link in spaced else None
            else:
                meant = near.respelt(path, link) or moves.get(link.target)
            if meant is None or not near.exists(meant) or bundle.is_excluded(link.target):
                continue
            page = page_at(meant, bundle.documents)
            if not page or page.path not in barred:
                repairs[link.written] = corrected(path, link, meant)
        if repairs and (edit := _edit(bundle, path, repairs)):
            yield edit


def _edit(bundle: Bundle, path: str, repairs: Mapping[str, str]) -> Edit | None:
    saved = read_as_saved(bundle, path)
    lines = saved.splitlines(keepends=True)
    head_lines = bundle.documents[path].body_line - 1
    head, body = b"".join(lines[:head_lines]), b"".join(lines[head_lines:])
    replacements = sorted(set(_replacements(body, repairs)))
    pieces, kept_from = [head], 0
    for start, end, new in replacements:
        pieces += (body[kept_from:start], new)
        kept_from = end
    what = f"repaired {pluralise(len(replacements), 'link')}"
    content = b"".join((*pieces, body[kept_from:]))
    replaced = {body[start:end].decode(): new.decode() for start, end, new in replacements}
    edit = Edit(Path(bundle.files[path]), saved, content, what, tuple(replaced.items()))
    return edit if replacements else None


def _replacements(body: bytes, repairs: Mapping[str, str]) -> Iterator[Replacement]:
    """Where each target is written. One spelt with escapes or entities is left to its author."""
    text = body.decode()
    places = [
        (link["dest_url"], rb"\]\(", start, end)
        for _, link, start, end in elements(text, "Link", "Image")
        if link["link_type"] == "Inline"
    ]
    for it in pyromark.reference_definitions(text, options=DIALECT).values():
        places.append((it["dest"], rb"\]:", it["span"]["start"], it["span"]["end"]))
    for written, opening, start, end in places:
        if written in repairs:
            target = re.compile(rb"%s\s*<?(%s)(?![^\s>)])" % (opening, re.escape(written.encode())))
            # The last, since an image in a link's text stands before the link's own target.
            for match in list(target.finditer(body, start, end))[-1:]:
                yield *match.span(1), repairs[written].encode()
    for _, match in spaced_links(body):
        if new := repairs.get(match["target"].decode()):
            yield *match.span("target"), new.encode()
