"""The front page: every bundle, and how it stands."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from bundlegate.site.addresses import FRONT
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.catalogue import ShelvedSet, Site
from bundlegate.site.menus import site_menu
from bundlegate.site.page import Page, Sheet, View, sheets


class Card(NamedTuple):
    kind: str  # "project", "reference" or "set"
    subject: BundlePages | ShelvedSet


def pages(site: Site) -> Iterator[Page]:
    projects = [shelf for shelf in site.shelves if shelf.bundle.kind == "project"]
    cards = [
        *(Card("project", shelf) for shelf in projects),
        *(Card("reference", shelf) for shelf in site.shelves if shelf.bundle.kind != "project"),
        *(Card("set", shelved) for shelved in site.sets),
    ]
    for sheet in sheets(cards, FRONT):
        yield Page(sheet.address, partial(_front, site, sheet, projects))


def _front(site: Site, sheet: Sheet[Card], projects: list[BundlePages]) -> View:
    ready = sum(shelf.run_ready for shelf in projects)
    values = {"sheet": sheet, "projects": len(projects), "ready": ready}
    return View(site.t("All bundles"), "front.html", values, site_menu(site, FRONT))
