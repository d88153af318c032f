"""broken-link, broken-anchor and link-outside-bundle."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote

from bundlegate.base.phrases import first_suggestions, join_names
from bundlegate.compiler.load.reach import page_at
from bundlegate.compiler.rules.near_match import NearMatches, is_named_in_full
from bundlegate.formats.bundle import Bundle, Document, Link, is_at_or_under
from bundlegate.formats.findings import Fault

_NEEDS_QUOTING = re.compile(r"(?=[\0-\x7f])[^\w./~-]")  # letters such as æøå stay readable


def check_links(bundle: Bundle, near: NearMatches) -> Iterator[Fault]:
    existing = {*bundle.documents, *bundle.files, *bundle.folders}
    anchors: dict[str, dict[str, str]] = {}  # as written, by their lower case
    suggest = first_suggestions()
    for path, document in bundle.documents.items():
        if document.has_only_plain_links and existing.issuperset(document.targets):
            continue
        for link in document.links:
            if link.target.startswith("../"):
                yield _outside(path, link)
            elif not near.exists(link.target):
                if bundle.is_excluded(link.target):
                    yield _excluded(path, link)
                elif not is_at_or_under(link.target, bundle.refused):
                    yield _broken(path, link, near.of(path, link))
            elif link.fragment and (page := page_at(link.target, bundle.documents)):
                if page.path not in anchors:
                    anchors[page.path] = {anchor.lower(): anchor for anchor in page.anchors}
                known, wanted = anchors[page.path], link.fragment.lower()
                if wanted not in known and wanted != "top" and not page.is_unreadable:
                    yield _broken_anchor(path, link, page, suggest(link.fragment, known.values()))
        for link in document.spaced_links:
            meant = link.target if near.exists(link.target) else near.likely(path, link)
            if meant is not None or link.target.endswith(".md"):  # anything else may be prose
                yield _spaced(path, link, meant or link.target)


def href(source: str, target: str) -> str:
    """How to write a link from one file to another."""
    relative = posixpath.relpath("/" + target, "/" + source.rpartition("/")[0])
    return _NEEDS_QUOTING.sub(lambda match: quote(match[0]), relative)


def corrected(source: str, link: Link, target: str) -> str:
    """The link as its author would have written it to this target."""
    path = "/" + href("", target) if link.written.startswith("/") else href(source, target)
    if is_named_in_full(link, target):
        return path
    rest = re.sub(r"^[^?#]*", "", link.written)  # the query and the fragment
    return path + rest.replace(" ", "%20")


def _spaced(path: str, link: Link, meant: str) -> Fault:
    message = f"'{link.written}' holds a space, so markdown shows it as text and not as a link."
    hint = f"Did you mean '{corrected(path, link, meant)}'?"
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _excluded(path: str, link: Link) -> Fault:
    message = f"'{link.written}' is excluded by the settings, so it is no part of the bundle."
    hint = "Remove the link, or take the file out of lint.exclude."
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _outside(path: str, link: Link) -> Fault:
    message = f"'{link.written}' leaves the bundle, so a run cannot follow it."
    hint = "Copy the file into the bundle, or link to it by its full URL."
    return Fault("link-outside-bundle", path, link.line, link.column, message, hint)


def _broken(path: str, link: Link, matches: list[str]) -> Fault:
    hint = "Create the file, or correct or remove the link."
    if len(matches) == 1:
        hint = f"Did you mean '{corrected(path, link, matches[0])}'?"
    elif matches:
        hint = f"Did you mean one of these? {join_names(matches, most=3)}"
    elif "\\" in link.written:
        hint = "Write '/' between folders, on Windows too, and keep inside the bundle."
    elif link.written.startswith("www."):
        hint = f"For a web address, write 'https://{link.written}'."
    elif "/." in f"/{link.target}":
        hint = "Names that start with '.' are outside the bundle; rename it or remove the link."
    message = f"'{link.written}' does not exist."
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _broken_anchor(path: str, link: Link, page: Document, suggestion: str) -> Fault:
    where = "This file" if page.path == path else page.path
    message = f"{where} has no heading with the id '{link.fragment}'."
    hint = suggestion.strip() or "Link to a heading that exists, or drop the part from '#'."
    return Fault("broken-anchor", path, link.line, link.column, message, hint)
