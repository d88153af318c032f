"""The link graph as an arc diagram: one row for each page, or for each folder when large."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from math import log
from typing import NamedTuple

from bundlegate.compiler.load.reach import reach
from bundlegate.site import fingerprints
from bundlegate.site.build_cache import stamp
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.catalogue import Site
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import Page, View

MOST_ROWS = 40
_WIDTH = 100  # of the drawing; a row is one unit high


class Node(NamedTuple):
    title: str
    address: str
    concepts: int
    unreachable: int
    links_to: list[int]


class Arc(NamedTuple):
    start: int
    end: int
    bend: float
    weight: float  # from 0 for one link to 1 for the most


def pages(site: Site) -> Iterator[Page]:
    for shelf in site.shelves:
        links = [document.targets for document in shelf.bundle.documents.values()]
        shown = stamp(fingerprints.of_lists(shelf, site), links)
        yield Page(shelf.own("map"), partial(_map, site, shelf), shown)


def _map(site: Site, shelf: BundlePages) -> View:
    documents = shelf.bundle.documents
    by_folder = len(documents) > MOST_ROWS
    if by_folder:
        groups = _by_folder(shelf)
        names = [(f"{path or shelf.name}/", shelf.folders[path].listing) for path in groups]
    else:
        order = dict.fromkeys([*(page.path for page in reach(documents)), *documents])
        groups = {path: [path] for path in order}
        names = [(documents[path].title, shelf.addresses[path]) for path in groups]
    rows = {path: row for row, paths in enumerate(groups.values()) for path in paths}
    links = Counter(
        (rows[source], rows[target])
        for target, sources in shelf.backlinks.items()
        for source in sources
        if rows[source] != rows[target]
    )
    nodes = []
    for row, paths in enumerate(groups.values()):
        concepts = {path for path in paths if documents[path].is_concept}
        links_to = sorted(end for start, end in links if start == row)
        nodes.append(Node(*names[row], len(concepts), len(concepts - shelf.reached), links_to))
    values = {
        "shelf": shelf,
        "nodes": nodes,
        "arcs": list(_arcs(links, len(nodes))),
        "by_folder": by_folder,
    }
    menu = bundle_menu(site, shelf, shelf.own("map"))
    return View(site.t("Map"), "map.html", values, menu, trail(site, shelf))


def _by_folder(shelf: BundlePages) -> dict[str, list[str]]:
    """The fullest folders get a row each, and every page counts under the nearest of them."""
    sizes = Counter[str]()
    for path, folder in shelf.folders.items():
        for above in shelf.ancestors(path):
            sizes[above.path] += len(folder.items) + 1
    chosen = set(sorted(sizes, key=lambda path: -sizes[path])[:MOST_ROWS])
    groups = defaultdict(list)
    for path in shelf.bundle.documents:
        group = path.rpartition("/")[0]
        while group not in chosen:
            group = group.rpartition("/")[0]
        groups[group].append(path)
    return dict(sorted(groups.items()))


def _arcs(links: Mapping[tuple[int, int], int], rows: int) -> Iterator[Arc]:
    most = max(links.values(), default=1)
    for (start, end), count in sorted(links.items()):
        bend = _WIDTH * (abs(end - start) / rows) ** 0.7
        weight = log(count, most) if most > 1 else 0
        yield Arc(start, end, round(bend, 1), round(weight * 8) / 8)
