"""The front page: every bundle, and how it stands."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from bundlegate.formats.bundle import INDEX
from bundlegate.site.addresses import FRONT, MISSING
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import ListPage, Page, View, paginate
from bundlegate.site.site_model import PORTFOLIO, SetPages, Site


class Card(NamedTuple):
    kind: str  # "project", "reference" or "set"
    subject: BundlePages | SetPages


def pages(site: Site) -> Iterator[Page]:
    projects = [
        bundle_pages for bundle_pages in site.bundles if bundle_pages.bundle.kind == "project"
    ]
    cards = [
        *(Card("project", bundle_pages) for bundle_pages in projects),
        *(
            Card("reference", bundle_pages)
            for bundle_pages in site.bundles
            if bundle_pages.bundle.kind != "project"
        ),
        *(Card("set", set_pages) for set_pages in site.sets),
    ]
    for list_page in paginate(cards, FRONT):
        yield Page(list_page.address, partial(_front, site, list_page, projects))
    yield Page(MISSING, partial(_missing, site))


def _missing(site: Site) -> View:
    """What `serve` shows at an address that has no page."""
    errors = [
        (bundle_pages, finding)
        for bundle_pages in site.bundles
        for finding in bundle_pages.findings.get(INDEX, ())
        if finding.rule in ("invalid-frontmatter", "unreadable-file")
    ]
    title, menu = site.t("This page is not in the site"), site_menu(site, MISSING)
    return View(title, "missing.html", {"errors": errors[:20]}, menu, trail(site, None))


def _front(site: Site, list_page: ListPage[Card], projects: list[BundlePages]) -> View:
    ready = sum(bundle_pages.run_ready for bundle_pages in projects)
    values = {
        "list_page": list_page,
        "projects": len(projects),
        "ready": ready,
        "portfolio": PORTFOLIO,
    }
    return View(site.t("All bundles"), "front.html", values, site_menu(site, FRONT))
