"""The menu beside a page, and the trail above it. Neither grows with the site."""

from collections.abc import Sequence

from bundlegate.site.addresses import FRONT
from bundlegate.site.bundle_pages import BundlePages, parent, per_shelf
from bundlegate.site.catalogue import GIVEN, RUNS, WAITING, Site
from bundlegate.site.page import PageListing
from bundlegate.site.theme.markup import menu_heading, menu_link, with_current
from bundlegate.site.translator import Translator

NEIGHBOURS = 8  # on each side of the page
_DEEPEST_INDENT = 4


def site_menu(site: Site, here: str, heading: str = "", entries: Sequence[PageListing] = ()) -> str:
    """For a page that belongs to no bundle. Without entries of its own it lists the bundles."""
    t = site.t
    menu = menu_link(t("All bundles"), FRONT)
    if site.runs:
        menu += menu_link(t("Runs"), RUNS)
    if site.docket:
        menu += menu_link(t("Verdicts waiting"), WAITING) + menu_link(t("Verdicts given"), GIVEN)
    if heading:
        menu += _group(heading, entries, here)
    else:
        bundles = [PageListing(shelf.bundle.title, shelf.home) for shelf in site.shelves]
        sets = [
            PageListing(shelved.linted.context_set.name, shelved.address) for shelved in site.sets
        ]
        menu += _group(t("Bundles"), bundles, here) + _group(t("Context sets"), sets, here)
    return with_current(menu, here)


def bundle_menu(site: Site, shelf: BundlePages, here: str, folder: str = "", place: int = 0) -> str:
    """The bundle's own pages, the way down to `folder`, and the items around a place in it."""
    if folder and not shelf.folders[folder].items:  # an index alone: show its neighbours
        folder, place = parent(folder), shelf.places[folder]
    way_down, items, everything = _tree(shelf, folder, site.t)
    shown = items[_around(place, len(items))]
    rest = everything if len(shown) < len(items) else ""
    return with_current("".join([_own_pages(shelf, site), way_down, *shown, rest]), here)


def trail(site: Site, shelf: BundlePages | None, folder: str = "") -> list[PageListing]:
    above = shelf.ancestors(folder) if shelf else ()
    return [
        PageListing(site.t("All bundles"), FRONT),
        *(PageListing(f.title, f.address) for f in above),
    ]


@per_shelf
def _own_pages(shelf: BundlePages, site: Site) -> str:
    t = site.t
    parts = [
        menu_link(t("All bundles"), FRONT, "back"),
        menu_heading(shelf.bundle.title),
        menu_link(t("Overview"), shelf.home),
        menu_link(t("What the model reads"), shelf.own("reading")),
        menu_link(t("Map"), shelf.own("map")),
        menu_link(t("Cost lines"), shelf.own("costs")) if shelf.costs else "",
        menu_link(t("Runs"), shelf.own("runs")) if site.runs_of(shelf) else "",
        menu_link(t("Tags"), shelf.own("tags")) if shelf.tags else "",
        menu_link(t("Findings"), shelf.own("findings")),
    ]
    return "".join(parts)


@per_shelf
def _tree(shelf: BundlePages, path: str, t: Translator) -> tuple[str, list[str], str]:
    """The way down to a folder, a link to each of its items, and the link to their full list."""
    folder, above = shelf.folders[path], shelf.ancestors(path)[1:]
    way_down = menu_heading(t("Contents")) if folder.items else ""
    for depth, step in enumerate(above):
        way_down += menu_link(step.title, step.address, f"open {_indent(depth)}")
    indent = _indent(len(above))
    items = [
        menu_link(item.title, item.address, indent if item.document else f"{indent} folder")
        for item in folder.items
    ]
    everything = t("All {n} in this folder", n=len(items))
    return way_down, items, menu_link(everything, folder.listing, f"{indent} more")


def _indent(depth: int) -> str:
    return f"depth-{min(depth, _DEEPEST_INDENT)}"


def _group(heading: str, entries: Sequence[PageListing], here: str) -> str:
    place = next((n for n, entry in enumerate(entries) if entry.address == here), 0)
    links = [menu_link(*entry) for entry in entries[_around(place, len(entries))]]
    return menu_heading(heading) + "".join(links) if links else ""


def _around(place: int, length: int) -> slice:
    start = max(0, min(place - NEIGHBOURS, length - 2 * NEIGHBOURS - 1))
    return slice(start, start + 2 * NEIGHBOURS + 1)
