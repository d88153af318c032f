"""The rules for links, wikilinks, paths in frontmatter, and concepts that no link reaches."""

import re
from collections.abc import Iterator

from bundlegate.base.markdown import field_targets, href
from bundlegate.base.phrases import as_sentence, first_suggestions, join_names, phrase
from bundlegate.compiler.load.reach import file_named, page_at, reach
from bundlegate.compiler.rules.near_match import NearMatches, is_named_in_full
from bundlegate.compiler.wikilinks import WikilinkTargets
from bundlegate.formats.bundle import INDEX, Bundle, Document, Link, Wikilink, is_at_or_under
from bundlegate.formats.findings import Fault


def check_links(bundle: Bundle, near: NearMatches) -> Iterator[Fault]:
    existing = {*bundle.documents, *bundle.files, *bundle.folders}
    ids: dict[str, dict[str, str]] = {}  # for each page, its fragment ids by their lower case
    suggest, wiki = first_suggestions(), WikilinkTargets(bundle)
    for path, document in bundle.documents.items():
        if document.has_only_plain_links and existing.issuperset(document.targets):
            continue
        for link in document.links:
            if link.target.startswith("../"):
                yield _outside(path, link)
            elif not near.exists(link.target):
                if bundle.is_excluded(link.target):
                    yield _excluded(path, link)
                elif _is_hidden(link.target):
                    yield _hidden(path, link)
                elif not is_at_or_under(link.target, bundle.refused):
                    yield _broken(path, link, near.of(path, link))
            elif link.fragment and (page := page_at(link.target, bundle.documents)):
                if page.path not in ids:
                    ids[page.path] = {it.lower(): it for it in page.fragment_ids}
                known, wanted = ids[page.path], link.fragment.lower()
                if wanted not in known and wanted != "top" and not page.is_unreadable:
                    yield _broken_anchor(path, link, page, suggest(link.fragment, known.values()))
        for link in document.spaced_links:
            meant = link.target if near.exists(link.target) else near.likely(path, link)
            if meant is not None or link.target.endswith(".md"):  # anything else may be prose
                yield _spaced(path, link, meant or link.target)
        yield from (_wikilink(path, link, wiki) for link in document.wikilinks)
        yield from _broken_paths(document, bundle)


def corrected(source: str, link: Link, target: str) -> str:
    """The link as its author would have written it to this target."""
    path = "/" + href("", target) if link.written.startswith("/") else href(source, target)
    if is_named_in_full(link, target):
        return path
    rest = re.sub(r"^[^?#]*", "", link.written)  # the query and the fragment
    return path + rest.replace(" ", "%20")


def _spaced(path: str, link: Link, meant: str) -> Fault:
    message = phrase(
        "'{written}' holds a space, so markdown shows it as text and not as a link.",
        written=link.written,
    )
    hint = phrase("Did you mean '{name}'?", name=corrected(path, link, meant))
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _wikilink(path: str, link: Wikilink, wiki: WikilinkTargets) -> Fault:
    message = phrase(
        "[[{written}]] is no link in markdown, so no run follows it.", written=link.written
    )
    if address := wiki.address(path, link.written):
        hint = phrase(
            "Write an ordinary link to '{address}', as `lint --fix` does.", address=address
        )
    elif matches := wiki.matches(path, link.written):
        hint = phrase(
            "Write an ordinary link to one of these: {names}", names=join_names(matches, most=3)
        )
    else:
        message = phrase(
            "[[{written}]] is no link in markdown, and no file has that name.", written=link.written
        )
        hint = "Create the file and link to it. If this is only text, write \\[[ for the brackets."
    return Fault("wikilink", path, link.line, link.column, message, hint)


def _broken_paths(document: Document, bundle: Bundle) -> Iterator[Fault]:
    for key, written, line, column in document.frontmatter.paths:
        if file_named(written, document.path, bundle) is None:
            target = next(iter(field_targets(written, document.path)), "")
            problem = phrase("does not exist")
            if target.startswith("../") or _is_hidden(target) or bundle.is_excluded(target):
                problem = phrase("is outside the bundle")
            message = phrase(
                "'{key}' names '{written}', which {problem}.",
                key=key,
                written=written,
                problem=problem,
            )
            hint = "Give a path from this file or from the bundle's root, or a full URL."
            yield Fault("broken-path", document.path, line, column, message, hint)


def _is_hidden(target: str) -> bool:
    return "/." in f"/{target}" and "\\" not in target


def _hidden(path: str, link: Link) -> Fault:
    message = phrase(
        "'{written}' is outside the bundle, as is every name that starts with '.'.",
        written=link.written,
    )
    hint = "Rename it without the dot, or remove the link."
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _excluded(path: str, link: Link) -> Fault:
    message = phrase(
        "'{written}' is excluded by the settings, so it is no part of the bundle.",
        written=link.written,
    )
    hint = "Remove the link, or take the file out of lint.exclude."
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _outside(path: str, link: Link) -> Fault:
    message = phrase(
        "'{written}' leaves the bundle, so a run cannot follow it.", written=link.written
    )
    hint = "Copy the file into the bundle, or link to it by its full URL."
    return Fault("link-outside-bundle", path, link.line, link.column, message, hint)


def _broken(path: str, link: Link, matches: list[str]) -> Fault:
    hint = "Create the file, or correct or remove the link."
    if len(matches) == 1:
        hint = phrase("Did you mean '{name}'?", name=corrected(path, link, matches[0]))
    elif matches:
        hint = phrase("Did you mean one of these? {names}", names=join_names(matches, most=3))
    elif "\\" in link.written:
        hint = "Write '/' between folders, on Windows too, and keep inside the bundle."
    elif link.written.startswith("www."):
        hint = phrase("For a web address, write 'https://{written}'.", written=link.written)
    message = phrase("'{written}' does not exist.", written=link.written)
    return Fault("broken-link", path, link.line, link.column, message, hint)


def _broken_anchor(path: str, link: Link, page: Document, suggestion: str) -> Fault:
    where = phrase("This file") if page.path == path else page.path
    message = phrase(
        "{where} has no heading with the id '{fragment}'.", where=where, fragment=link.fragment
    )
    hint = as_sentence(suggestion) or "Link to a heading that exists, or drop the part from '#'."
    return Fault("broken-anchor", path, link.line, link.column, message, hint)


def check_reachability(bundle: Bundle, near: NearMatches) -> Iterator[Fault]:
    if INDEX not in bundle.documents:
        if INDEX not in bundle.refused:
            message = "The bundle has no index.md, so a run would read none of it."
            hint = "Create one that links the concepts."
            if misnamed := [path for path in bundle.files if path.lower() == INDEX]:
                hint = phrase(
                    "Rename {misnamed} to index.md; letter case counts.", misnamed=misnamed[0]
                )
            yield Fault("missing-index", INDEX, 1, 1, message, hint)
        return
    if len(bundle.reading_order) == len(bundle.concepts):
        return
    # What only a mistyped link or an unreadable file cuts off is reported there, and once.
    walk = reach(bundle.documents, repair=near.likely)
    if any(page.is_unreadable and not page.size for page in walk):
        return
    reached = {page.path for page in walk}
    message = "No chain of links from index.md leads here, so no run reads this concept."
    hint = "Link it from an index or from a concept that is reached."
    for path in bundle.concepts:
        if path not in reached:
            yield Fault("unreachable", path, 1, 1, message, hint)
