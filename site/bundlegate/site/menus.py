"""The menu beside a page, and the trail above it. Neither grows with the site."""

from collections.abc import Sequence

from bundlegate.site.addresses import FRONT
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle, parent
from bundlegate.site.page import NavLink
from bundlegate.site.site_model import GIVEN, PORTFOLIO, RUNS, WAITING, Site
from bundlegate.site.theme.markup import menu_heading, menu_link, with_current
from bundlegate.site.translator import Translator

NEIGHBOURS = 8  # on each side of the page
_DEEPEST_INDENT = 4


def site_menu(site: Site, here: str, heading: str = "", entries: Sequence[NavLink] = ()) -> str:
    """The menu of a page that belongs to no bundle. With no heading, it lists the bundles."""
    t = site.t
    menu = menu_link(t("All bundles"), FRONT)
    if site.funding:
        menu += menu_link(t("Portfolio"), PORTFOLIO)
    if site.runs:
        menu += menu_link(t("Runs"), RUNS)
    if site.measures and site.measures.standings.measures:
        menu += menu_link(t("Verdicts waiting"), WAITING) + menu_link(t("Verdicts given"), GIVEN)
    if heading:
        menu += _group(heading, entries, here)
    else:
        bundles = [NavLink(bundle_pages.title, bundle_pages.home) for bundle_pages in site.bundles]
        sets = [NavLink(each.linted.context_set.name, each.address) for each in site.sets]
        menu += _group(t("Bundles"), bundles, here) + _group(t("Context sets"), sets, here)
    return with_current(menu, here)


def bundle_menu(
    site: Site, bundle_pages: BundlePages, here: str, folder: str = "", place: int = 0
) -> str:
    """A bundle's menu: its generated pages, the path to `folder`, and the items near `place`."""
    if folder and not bundle_pages.folders[folder].items:  # an index alone: show its neighbours
        folder, place = parent(folder), bundle_pages.positions[folder]
    way_down, items, everything = _tree(bundle_pages, folder, site.t)
    shown = items[_around(place, len(items))]
    rest = everything if len(shown) < len(items) else ""
    return with_current(
        "".join([_generated_pages(bundle_pages, site), way_down, *shown, rest]), here
    )


def trail(site: Site, bundle_pages: BundlePages | None, folder: str = "") -> list[NavLink]:
    above = bundle_pages.ancestors(folder) if bundle_pages else ()
    return [
        NavLink(site.t("All bundles"), FRONT),
        *(NavLink(f.title, f.address) for f in above),
    ]


@cached_per_bundle
def _generated_pages(bundle_pages: BundlePages, site: Site) -> str:
    t = site.t
    parts = [
        menu_link(t("All bundles"), FRONT, "back"),
        menu_heading(bundle_pages.title),
        menu_link(t("Overview"), bundle_pages.home),
        menu_link(t("What the model reads"), bundle_pages.generated("reading")),
        menu_link(t("Map"), bundle_pages.generated("map")),
        menu_link(t("Cost lines"), bundle_pages.generated("costs")) if bundle_pages.costs else "",
        menu_link(t("Runs"), bundle_pages.generated("runs")) if site.runs_of(bundle_pages) else "",
        menu_link(t("Tags"), bundle_pages.generated("tags")) if bundle_pages.tags else "",
        menu_link(t("Findings"), bundle_pages.generated("findings")),
    ]
    return "".join(parts)


@cached_per_bundle
def _tree(bundle_pages: BundlePages, path: str, t: Translator) -> tuple[str, list[str], str]:
    """The way down to a folder, a link to each of its items, and the link to their full list."""
    folder, above = bundle_pages.folders[path], bundle_pages.ancestors(path)[1:]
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


def _group(heading: str, entries: Sequence[NavLink], here: str) -> str:
    place = next((n for n, entry in enumerate(entries) if entry.address == here), 0)
    links = [menu_link(*entry) for entry in entries[_around(place, len(entries))]]
    return menu_heading(heading) + "".join(links) if links else ""


def _around(place: int, length: int) -> slice:
    start = max(0, min(place - NEIGHBOURS, length - 2 * NEIGHBOURS - 1))
    return slice(start, start + 2 * NEIGHBOURS + 1)
