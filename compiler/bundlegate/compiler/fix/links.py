"""Repairs each broken link and wikilink whose file is known for sure."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pyromark

from bundlegate.base.markdown import DIALECT, elements
from bundlegate.base.phrases import pluralise
from bundlegate.base.text import spliced
from bundlegate.compiler.edits import Edit
from bundlegate.compiler.fix.editable import is_editable, pages_leading_to_a_verdict, read_as_saved
from bundlegate.compiler.load.reach import page_at
from bundlegate.compiler.load.text_links import spaced_links
from bundlegate.compiler.rules.links import corrected
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.compiler.wikilinks import WikilinkTargets
from bundlegate.formats.bundle import Bundle, Document

Replacement = tuple[int, int, bytes]


def repair_links(
    bundle: Bundle, is_reported: Callable[[str, str], bool], moves: Mapping[str, str]
) -> Iterator[Edit]:
    """Yield an edit for each file with links to repair. `moves` maps old paths to present ones."""
    near, wiki, barred = (
        NearMatches(bundle),
        WikilinkTargets(bundle),
        pages_leading_to_a_verdict(bundle),
    )

    def may_link(target: str) -> bool:
        page = page_at(target, bundle.documents)
        return near.exists(target) and not (page and page.path in barred)

    def repairs(document: Document) -> Iterator[tuple[str, str]]:
        spaced = set(document.spaced_links)
        for link in (*document.links, *spaced):
            if near.exists(link.target):
                meant = link.target if link in spaced else None
            else:
                meant = near.respelt(document.path, link) or moves.get(link.target)
            if meant is not None and may_link(meant) and not bundle.is_excluded(link.target):
                yield link.written, corrected(document.path, link, meant)

    for path, document in bundle.documents.items():
        is_broken, has_wikilinks = is_reported("broken-link", path), is_reported("wikilink", path)
        if not (is_broken or has_wikilinks) or not is_editable(bundle, path):
            continue
        saved = read_as_saved(bundle, path)
        head = b"".join(saved.splitlines(keepends=True)[: document.body_line - 1])
        body = saved[len(head) :]
        # One kind at a time, since a wikilink may stand inside a link that is being repaired.
        spans = sorted(set(_replacements(body, dict(repairs(document))))) if is_broken else []
        if has_wikilinks and not spans:
            spans = list(wiki.rewrites(path, body, may_link))
        if spans:
            replaced = {body[start:end].decode(): new.decode() for start, end, new in spans}
            what, content = f"repaired {pluralise(len(spans), 'link')}", head + spliced(body, spans)
            yield Edit(Path(bundle.files[path]), saved, content, what, tuple(replaced.items()))


def _replacements(body: bytes, repairs: Mapping[str, str]) -> Iterator[Replacement]:
    """Find where each target to repair is written. One spelt with escapes is left alone."""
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
