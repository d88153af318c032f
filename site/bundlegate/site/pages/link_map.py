"""The link graph as an arc diagram: one row for each page, or for each folder when large."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from math import log
from typing import NamedTuple

from bundlegate.compiler.load.reach import page_at, reach
from bundlegate.formats.bundle import Document
from bundlegate.site import fingerprints
from bundlegate.site.build_cache import fingerprint
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import Page, View
from bundlegate.site.site_model import Site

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
    for bundle_pages in site.bundles:
        links = [document.targets for document in bundle_pages.bundle.documents.values()]
        shown = fingerprint(fingerprints.of_lists(bundle_pages, site), links)
        yield Page(bundle_pages.generated("map"), partial(_map, site, bundle_pages), shown)


def _map(site: Site, bundle_pages: BundlePages) -> View:
    documents = bundle_pages.bundle.documents
    by_folder = len(documents) > MOST_ROWS
    if by_folder:
        groups = _by_folder(bundle_pages)
        names = [
            (f"{path or bundle_pages.name}/", bundle_pages.folders[path].listing) for path in groups
        ]
    else:
        order = dict.fromkeys([*(page.path for page in reach(documents)), *documents])
        groups = {path: [path] for path in order}
        names = [(bundle_pages.titles[path], bundle_pages.addresses[path]) for path in groups]
    rows = {path: row for row, paths in enumerate(groups.values()) for path in paths}
    links = Counter(
        (rows[source], rows[target])
        for source, document in documents.items()
        for target in _linked_pages(document, documents)
        if rows[source] != rows[target]
    )
    nodes = []
    for row, paths in enumerate(groups.values()):
        concepts = {path for path in paths if documents[path].is_concept}
        links_to = sorted(end for start, end in links if start == row)
        nodes.append(
            Node(*names[row], len(concepts), len(concepts - bundle_pages.reached), links_to)
        )
    values = {
        "bundle_pages": bundle_pages,
        "nodes": nodes,
        "arcs": list(_arcs(links, len(nodes))),
        "by_folder": by_folder,
    }
    menu = bundle_menu(site, bundle_pages, bundle_pages.generated("map"))
    return View(site.t("Map"), "map.html", values, menu, trail(site, bundle_pages))


def _linked_pages(document: Document, documents: Mapping[str, Document]) -> set[str]:
    return {page.path for target in document.targets if (page := page_at(target, documents))}


def _by_folder(bundle_pages: BundlePages) -> dict[str, list[str]]:
    """Group the pages under the fullest folders, each page under the nearest of them."""
    sizes = Counter[str]()
    for path, folder in bundle_pages.folders.items():
        for above in bundle_pages.ancestors(path):
            sizes[above.path] += len(folder.items) + 1
    chosen = set(sorted(sizes, key=lambda path: -sizes[path])[:MOST_ROWS])
    groups = defaultdict(list)
    for path in bundle_pages.bundle.documents:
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
