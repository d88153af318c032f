"""A bundle's list_pages lists: folders, tags, findings, cost lines and what the model reads."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from bundlegate.compiler.load.bundle import read_body
from bundlegate.formats.bundle import INDEX, Document
from bundlegate.formats.context import section_size
from bundlegate.site import fingerprints
from bundlegate.site.addresses import list_page_address, url
from bundlegate.site.build_cache import fingerprint
from bundlegate.site.bundle_pages import BundlePages, Folder, Item, index_of, parent
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import ROWS_PER_PAGE, ListPage, Page, View, paginate
from bundlegate.site.site_model import Site


def pages(site: Site) -> Iterator[Page]:
    t = site.t
    for bundle_pages in site.bundles:
        shown = fingerprints.of_lists(bundle_pages, site)
        yield from _folders(site, bundle_pages, shown)
        yield from _reading(site, bundle_pages)
        listed = partial(list_pages, site, bundle_pages)
        if bundle_pages.tags:
            yield from listed(
                t("Tags"), "tags.html", list(bundle_pages.tags), bundle_pages.generated("tags")
            )
        for tag, paths in bundle_pages.tags.items():
            for list_page in paginate(paths, bundle_pages.tag_addresses[tag]):
                yield Page(
                    list_page.address, partial(_tag, site, bundle_pages, tag, list_page), shown
                )
        yield from findings_and_costs(site, bundle_pages, shown)


def findings_and_costs(site: Site, bundle_pages: BundlePages, shown: bytes = b"") -> Iterator[Page]:
    yield from _findings(site, bundle_pages, shown)
    if costs := bundle_pages.costs:
        title, address = site.t("Cost lines"), costs.address
        yield from list_pages(
            site, bundle_pages, title, "costs.html", costs.codes, address, costs=costs
        )


def list_pages(
    site: Site,
    bundle_pages: BundlePages,
    title: str,
    template: str,
    rows: Sequence[object],
    address: str,
    fingerprint_of: Callable[[ListPage[Any]], bytes] | None = None,
    **values: Any,
) -> Iterator[Page]:
    """The pages of one of a bundle's lists."""

    def view(list_page: ListPage[object]) -> View:
        menu = bundle_menu(site, bundle_pages, address)
        shown = values | {"bundle_pages": bundle_pages, "list_page": list_page}
        return View(title, template, shown, menu, trail(site, bundle_pages))

    for list_page in paginate(rows, address):
        yield Page(
            list_page.address,
            partial(view, list_page),
            fingerprint_of(list_page) if fingerprint_of else None,
        )


def _findings(site: Site, bundle_pages: BundlePages, shown: bytes) -> Iterator[Page]:
    """List the findings by rule, the rarest first, so that a common kind cannot bury the rest."""
    counts = Counter((finding.severity, finding.rule) for finding in bundle_pages.linted.findings)
    findings = sorted(
        bundle_pages.linted.findings, key=lambda f: (f.severity, counts[f.severity, f.rule], f.rule)
    )
    numbers = {f: n for found in bundle_pages.findings.values() for n, f in enumerate(found, 1)}
    rows = [(finding, numbers[finding]) for finding in findings]
    address, rules, start = bundle_pages.generated("findings"), [], 0
    for severity, rule in dict.fromkeys((finding.severity, finding.rule) for finding in findings):
        list_page = list_page_address(address, start // ROWS_PER_PAGE + 1)
        rules.append(
            (severity, rule, counts[severity, rule], f"{url(list_page)}#finding:{start + 1}")
        )
        start += counts[severity, rule]
    fingerprint_of = partial(
        fingerprint, shown, rules, bundle_pages.linted.silenced, len(bundle_pages.bundle.excluded)
    )
    title = site.t("Findings")
    return list_pages(
        site, bundle_pages, title, "findings.html", rows, address, fingerprint_of, rules=rules
    )


def _folders(site: Site, bundle_pages: BundlePages, shown: bytes) -> Iterator[Page]:
    for path, folder in bundle_pages.folders.items():
        for list_page in paginate(folder.items, folder.listing):
            view = partial(_folder, site, bundle_pages, folder, list_page)
            yield Page(list_page.address, view, shown)
            is_generated = path and index_of(path) not in bundle_pages.bundle.documents
            if is_generated and list_page.number == 1 and list_page.address != folder.address:
                yield Page(folder.address, view, shown)


def _folder(
    site: Site, bundle_pages: BundlePages, folder: Folder, list_page: ListPage[Item]
) -> View:
    values = {
        "bundle_pages": bundle_pages,
        "list_page": list_page,
        "paths": [item.path for item in list_page.rows],
    }
    menu = bundle_menu(
        site, bundle_pages, folder.address if folder.path else "", folder.path, list_page.start
    )
    return View(
        folder.title, "items.html", values, menu, trail(site, bundle_pages, parent(folder.path))
    )


def _tag(site: Site, bundle_pages: BundlePages, tag: str, list_page: ListPage[str]) -> View:
    values = {"bundle_pages": bundle_pages, "list_page": list_page, "paths": list_page.rows}
    menu = bundle_menu(site, bundle_pages, bundle_pages.generated("tags"))
    return View(
        site.t("Tagged {tag}", tag=tag), "items.html", values, menu, trail(site, bundle_pages)
    )


def _reading(site: Site, bundle_pages: BundlePages) -> Iterator[Page]:
    documents = bundle_pages.bundle.documents
    read = [(documents[path], section_size(documents[path])) for path in bundle_pages.read_paths]
    if INDEX in documents:
        read.insert(0, (documents[INDEX], len(read_body(bundle_pages.bundle, INDEX).encode())))
    others = (
        d
        for path, d in documents.items()
        if path != INDEX and path not in bundle_pages.reading_positions
    )
    left_out = sorted(
        ((_why_left_out(bundle_pages, d), d.path) for d in others), key=_most_serious_first
    )
    values: dict[str, Any] = {
        "size": sum(size for _, size in read),
        "concepts": sum(not documents[path].is_verdict for path in bundle_pages.bundle.concepts),
        "largest": max((size for _, size in read), default=0),
        "left_out": next(paginate(left_out, bundle_pages.generated("left-out"))),
    }
    t = site.t
    title = t("What the model reads")
    yield from list_pages(
        site, bundle_pages, title, "reading.html", read, bundle_pages.generated("reading"), **values
    )
    fingerprint_of = partial(fingerprint, fingerprints.of_menus(bundle_pages, site))
    address = bundle_pages.generated("left-out")
    yield from list_pages(
        site, bundle_pages, t("Left out"), "left_out.html", left_out, address, fingerprint_of
    )


def _why_left_out(bundle_pages: BundlePages, document: Document) -> str:
    if not document.is_concept:
        return "unparsed" if document.is_unparsed else "no-concept"
    return "verdict" if document.path in bundle_pages.reached else "unreachable"


def _most_serious_first(row: tuple[str, str]) -> int:
    return ("unparsed", "unreachable", "verdict", "no-concept").index(row[0])
