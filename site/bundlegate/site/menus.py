"""The menu beside a page, and the trail above it. Neither grows with the site."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from bundlegate.site.addresses import FRONT
from bundlegate.site.catalogue import GIVEN, RUNS, WAITING, Site
from bundlegate.site.page import Entry
from bundlegate.site.shelf import Shelf, parent
from bundlegate.site.theme import menu_heading, menu_link

NEIGHBOURS = 8  # on each side of the page
_DEEPEST_INDENT = 4

# Neighbouring pages share nearly all of their menus.
_link = lru_cache(maxsize=1024)(menu_link)


def site_menu(site: Site, here: str, heading: str = "", entries: Sequence[Entry] = ()) -> str:
    """For a page that belongs to no bundle. Without entries of its own it lists the bundles."""
    t = site.t
    top = [Entry(t("All bundles"), FRONT), *([Entry(t("Runs"), RUNS)] if site.runs else ())]
    if site.docket:
        top += Entry(t("Verdicts waiting"), WAITING), Entry(t("Verdicts given"), GIVEN)
    if heading:
        return _links(top, here) + _group(heading, entries, here)
    bundles = [Entry(shelf.bundle.title, shelf.home) for shelf in site.shelves]
    sets = [Entry(shelved.linted.context_set.name, shelved.address) for shelved in site.sets]
    return (
        _links(top, here)
        + _group(t("Bundles"), bundles, here)
        + _group(t("Context sets"), sets, here)
    )


def bundle_menu(site: Site, shelf: Shelf, here: str, folder: str = "", place: int = 0) -> str:
    """The bundle's own pages, the way down to `folder`, and the items around a place in it."""
    t = site.t
    about = [
        Entry(t("Overview"), shelf.home),
        Entry(t("What the model reads"), shelf.own("reading")),
        Entry(t("Map"), shelf.own("map")),
        *([Entry(t("Cost lines"), shelf.own("costs"))] if shelf.costs else ()),
        *([Entry(t("Runs"), shelf.own("runs"))] if site.runs_of(shelf) else ()),
        *([Entry(t("Tags"), shelf.own("tags"))] if shelf.tags else ()),
        Entry(t("Findings"), shelf.own("findings")),
    ]
    return (
        _link(t("All bundles"), FRONT, style="back")
        + menu_heading(shelf.bundle.title)
        + _links(about, here)
        + "".join(_tree(site, shelf, here, folder, place))
    )


def trail(site: Site, shelf: Shelf | None, folder: str = "") -> list[Entry]:
    above = shelf.ancestors(folder) if shelf else ()
    return [Entry(site.t("All bundles"), FRONT), *(Entry(f.title, f.address) for f in above)]


def _tree(site: Site, shelf: Shelf, here: str, path: str, place: int) -> Iterator[str]:
    if path and not shelf.folders[path].items:  # an index alone: show its neighbours
        path, place = parent(path), shelf.places[path]
    folder = shelf.folders[path]
    if not folder.items:
        return
    yield menu_heading(site.t("Contents"))
    above = shelf.ancestors(path)[1:]
    for depth, step in enumerate(above):
        style = f"open depth-{min(depth, _DEEPEST_INDENT)}"
        yield _link(step.title, step.address, style=style, current=step.address == here)
    indent = f"depth-{min(len(above), _DEEPEST_INDENT)}"
    shown = folder.items[_around(place, len(folder.items))]
    for item in shown:
        style = indent if item.document else f"{indent} folder"
        yield _link(item.title, item.address, style=style, current=item.address == here)
    if len(shown) < len(folder.items):
        everything = site.t("All {n} in this folder", n=len(folder.items))
        yield _link(everything, folder.listing, style=f"{indent} more")


def _group(heading: str, entries: Sequence[Entry], here: str) -> str:
    place = next((n for n, entry in enumerate(entries) if entry.address == here), 0)
    shown = entries[_around(place, len(entries))]
    return menu_heading(heading) + _links(shown, here) if shown else ""


def _links(entries: Sequence[Entry], here: str) -> str:
    return "".join(_link(title, address, current=address == here) for title, address in entries)


def _around(place: int, length: int) -> slice:
    start = max(0, min(place - NEIGHBOURS, length - 2 * NEIGHBOURS - 1))
    return slice(start, start + 2 * NEIGHBOURS + 1)
