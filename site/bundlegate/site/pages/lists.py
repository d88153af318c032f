"""A bundle's paged lists: folders, tags, findings, cost lines and what the model reads."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from bundlegate.compiler.load.bundle import read_body
from bundlegate.formats.bundle import INDEX, Document
from bundlegate.formats.context import section_size
from bundlegate.site import fingerprints
from bundlegate.site.addresses import numbered, url
from bundlegate.site.build_cache import stamp
from bundlegate.site.bundle_pages import BundlePages, Folder, Item, index_of, parent
from bundlegate.site.catalogue import Site
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import ROWS_PER_PAGE, Page, Sheet, View, sheets


def pages(site: Site) -> Iterator[Page]:
    t = site.t
    for shelf in site.shelves:
        shown = fingerprints.of_lists(shelf, site)
        yield from _folders(site, shelf, shown)
        yield from _reading(site, shelf)
        listed = partial(paged, site, shelf)
        if shelf.tags:
            yield from listed(t("Tags"), "tags.html", list(shelf.tags), shelf.own("tags"))
        for tag, paths in shelf.tags.items():
            for sheet in sheets(paths, shelf.tag_addresses[tag]):
                yield Page(sheet.address, partial(_tag, site, shelf, tag, sheet), shown)
        yield from _findings(site, shelf, shown)
        if costs := shelf.costs:
            yield from listed(
                t("Cost lines"), "costs.html", costs.codes, costs.address, costs=costs
            )


def paged(
    site: Site,
    shelf: BundlePages,
    title: str,
    template: str,
    rows: Sequence[object],
    address: str,
    stamp_of: Callable[[Sheet[Any]], bytes] | None = None,
    **values: Any,
) -> Iterator[Page]:
    def view(sheet: Sheet[object]) -> View:
        menu = bundle_menu(site, shelf, address)
        shown = values | {"shelf": shelf, "sheet": sheet}
        return View(title, template, shown, menu, trail(site, shelf))

    for sheet in sheets(rows, address):
        yield Page(sheet.address, partial(view, sheet), stamp_of(sheet) if stamp_of else None)


def _findings(site: Site, shelf: BundlePages, shown: bytes) -> Iterator[Page]:
    """Rule by rule, the rarest first, so that a thousand of one kind cannot bury the others."""
    counts = Counter((finding.severity, finding.rule) for finding in shelf.linted.findings)
    findings = sorted(
        shelf.linted.findings, key=lambda f: (f.severity, counts[f.severity, f.rule], f.rule)
    )
    address, rules, start = shelf.own("findings"), [], 0
    for severity, rule in dict.fromkeys((finding.severity, finding.rule) for finding in findings):
        sheet = numbered(address, start // ROWS_PER_PAGE + 1)
        rules.append((severity, rule, counts[severity, rule], f"{url(sheet)}#finding:{start + 1}"))
        start += counts[severity, rule]
    stamp_of = partial(stamp, shown, rules, shelf.linted.silenced, len(shelf.bundle.excluded))
    title = site.t("Findings")
    return paged(site, shelf, title, "findings.html", findings, address, stamp_of, rules=rules)


def _folders(site: Site, shelf: BundlePages, shown: bytes) -> Iterator[Page]:
    for path, folder in shelf.folders.items():
        for sheet in sheets(folder.items, folder.listing):
            view = partial(_folder, site, shelf, folder, sheet)
            yield Page(sheet.address, view, shown)
            is_made = path and index_of(path) not in shelf.bundle.documents
            if is_made and sheet.number == 1 and sheet.address != folder.address:
                yield Page(folder.address, view, shown)


def _folder(site: Site, shelf: BundlePages, folder: Folder, sheet: Sheet[Item]) -> View:
    values = {"shelf": shelf, "sheet": sheet, "paths": [item.path for item in sheet.rows]}
    menu = bundle_menu(site, shelf, folder.address if folder.path else "", folder.path, sheet.start)
    return View(folder.title, "items.html", values, menu, trail(site, shelf, parent(folder.path)))


def _tag(site: Site, shelf: BundlePages, tag: str, sheet: Sheet[str]) -> View:
    values = {"shelf": shelf, "sheet": sheet, "paths": sheet.rows}
    menu = bundle_menu(site, shelf, shelf.own("tags"))
    return View(site.t("Tagged {tag}", tag=tag), "items.html", values, menu, trail(site, shelf))


def _reading(site: Site, shelf: BundlePages) -> Iterator[Page]:
    documents = shelf.bundle.documents
    read = [(documents[path], section_size(documents[path])) for path in shelf.read]
    if INDEX in documents:
        read.insert(0, (documents[INDEX], len(read_body(shelf.bundle, INDEX).encode())))
    others = (d for path, d in documents.items() if path != INDEX and path not in shelf.turns)
    left_out = sorted(((_why_left_out(shelf, d), d.path) for d in others), key=_gravest_first)
    values: dict[str, Any] = {
        "size": sum(size for _, size in read),
        "largest": max((size for _, size in read), default=0),
        "left_out": next(sheets(left_out, shelf.own("left-out"))),
    }
    t = site.t
    title = t("What the model reads")
    yield from paged(site, shelf, title, "reading.html", read, shelf.own("reading"), **values)
    stamp_of = partial(stamp, fingerprints.of_menus(shelf, site))
    address = shelf.own("left-out")
    yield from paged(site, shelf, t("Left out"), "left_out.html", left_out, address, stamp_of)


def _why_left_out(shelf: BundlePages, document: Document) -> str:
    if not document.is_concept:
        return "no-concept"
    return "verdict" if document.path in shelf.reached else "unreachable"


def _gravest_first(row: tuple[str, str]) -> int:
    return ("unreachable", "verdict", "no-concept").index(row[0])
