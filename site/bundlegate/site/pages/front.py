"""The front page: every bundle, and how it stands."""

from collections.abc import Iterator
from functools import partial

from bundlegate.site.addresses import FRONT
from bundlegate.site.catalogue import Site
from bundlegate.site.menus import site_menu
from bundlegate.site.page import Page, View


def pages(site: Site) -> Iterator[Page]:
    yield Page(FRONT, partial(_front, site))


def _front(site: Site) -> View:
    projects = [shelf for shelf in site.shelves if shelf.bundle.kind == "project"]
    values = {
        "projects": projects,
        "references": [shelf for shelf in site.shelves if shelf.bundle.kind == "reference"],
        "ready": sum(shelf.run_ready for shelf in projects),
    }
    return View(site.t("All bundles"), "front.html", values, site_menu(site, FRONT))
