"""One bundle as the site lays it out: its addresses, folders, tags and backlinks."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from math import inf
from typing import Any, NamedTuple, TypeVar

from bundlegate.compiler.load.reach import file_named, page_at
from bundlegate.compiler.wikilinks import WikilinkTargets
from bundlegate.formats.bundle import INDEX, Bundle, Document, Frontmatter
from bundlegate.formats.findings import Finding
from bundlegate.formats.reports import LintedBundle
from bundlegate.site.addresses import GENERATED, UniqueNames, list_page_address, safe_file_name, url
from bundlegate.site.attachments import published_name
from bundlegate.site.cost_table import CostTable
from bundlegate.site.page import ROWS_PER_PAGE

Result = TypeVar("Result")

_DIGITS = re.compile(r"\d+")
_SECTION_HEADINGS = {"index", "subdirectories", "concepts", "contents", "indeks", "innhold"}
_LONGEST_ROUTE = 6  # pages shown of the way from the index


class Item(NamedTuple):
    """A page or a subfolder, as its folder lists it."""

    title: str
    address: str
    path: str
    document: Document | None  # None for a folder


class Folder(NamedTuple):
    path: str
    title: str
    address: str  # of its index, which is generated if the folder has none
    listing: str  # of the full list of what it holds
    items: list[Item]


class BundlePages:
    """A linted bundle with the address of each of its pages, and the tables that pages look in."""

    def __init__(self, linted: LintedBundle, name: str) -> None:
        self.linted, self.bundle, self.name = linted, linted.bundle, name
        self.caches: dict[object, Callable[..., Any]] = {}  # see `cached_per_bundle`
        bundle = self.bundle
        self.errors = linted.errors
        self.run_ready = linted.run_ready
        self.costs = (
            CostTable(bundle.baseline.value, self.generated("costs")) if bundle.baseline else None
        )

        self._names = UniqueNames(f"{name}/{folder}" for folder in bundle.folders)
        self._list_names = UniqueNames()
        self.addresses = {
            path: self._names.claim(f"{name}/{path[:-3]}", ".html")
            for path in sorted(bundle.documents, key=lambda path: not path.endswith(INDEX))
        }
        # Unpacked once, since several passes below read every page's.
        self.fields = {path: document.frontmatter for path, document in bundle.documents.items()}
        self.titles = _titles(bundle, self.fields)
        self.title = self.titles.get(INDEX, bundle.bundle_id)
        self.wikilinks = WikilinkTargets(bundle)
        self.folders = {"": self._folder("")}
        self._fill_folders()
        self.home = self.folders[""].address
        self.attachments = {
            path: self._names.claim(*published_name(f"{name}/{path}"))
            for path in bundle.files
            if path not in bundle.documents
        }
        self.positions = {
            item.path: place
            for folder in self.folders.values()
            for place, item in enumerate(folder.items)
        }

        documents = bundle.documents
        self.reached = set(bundle.reading_order)
        self.read_paths = [path for path in bundle.reading_order if not documents[path].is_verdict]
        self.reading_positions = {path: turn for turn, path in enumerate(self.read_paths, 1)}
        self.backlinks = self._backlinks()
        self.routes = self._routes()
        self.tags = self._tags()
        self.tag_addresses = {tag: self.list_address("tags", tag) for tag in self.tags}
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in linted.findings:
            self.findings[self.path_of(finding)].append(finding)

    def generated(self, page: str) -> str:
        """The address of a page that the site makes about this bundle."""
        return f"{GENERATED}/bundles/{self.name}/{page}.html"

    def reading_row(self, path: str) -> str:
        """The URL of a concept's row in the reading order, where the index comes first."""
        position = self.reading_positions[path]
        address = list_page_address(self.generated("reading"), position // ROWS_PER_PAGE + 1)
        return f"{url(address)}#row:{position}"

    def list_address(self, kind: str, title: str) -> str:
        return self.generated(self._list_names.claim(f"{kind}/{safe_file_name(title)}"))

    def item(self, path: str) -> Item:
        if folder := self.folders.get(path):
            return Item(folder.title, folder.address, path, None)
        document = self.bundle.documents[path]
        return Item(self.titles[path], self.addresses[path], path, document)

    def path_of(self, finding: Finding) -> str:
        return finding.path.removeprefix(self.linted.prefix)

    def ancestors(self, folder: str) -> Sequence[Folder]:
        """The folders from the bundle's root down to this one."""
        chain = [self.folders[folder]]
        while folder:
            folder = parent(folder)
            chain.append(self.folders[folder])
        return chain[::-1]

    def _fill_folders(self) -> None:
        folders = self.folders
        for path in self.bundle.documents:
            folder = parent(path)
            above = folder
            while above not in folders:
                folders[above] = self._folder(above)
                above = parent(above)
            if path != index_of(folder):
                folders[folder].items.append(self.item(path))
        for path in filter(None, folders):
            folders[parent(path)].items.append(self.item(path))
        listed = _places_in_indexes(self.bundle.documents)
        for path, held in folders.items():
            held.items.sort(key=lambda item: (listed.get(item.path, inf), _title_order(item)))
            # An index that the site makes is a list already, unless it takes several pages.
            if path and index_of(path) not in self.addresses and len(held.items) <= ROWS_PER_PAGE:
                folders[path] = held._replace(listing=held.address)

    def _folder(self, path: str) -> Folder:
        index = self.bundle.documents.get(index_of(path))
        title = self.titles[index.path] if index else path.rpartition("/")[2]
        stem = f"{self.name}/{index_of(path)[:-3]}"
        address = self.addresses[index.path] if index else self._names.claim(stem, ".html")
        listing = self.list_address("folders", path or "all")
        return Folder(path, title if path else self.title, address, listing, [])

    def _backlinks(self) -> dict[str, list[str]]:
        backlinks = defaultdict(list)
        for path, document in self.bundle.documents.items():
            pages = (page_at(target, self.bundle.documents) for target in self._named_by(document))
            for target in {page.path for page in pages if page} - {path}:
                backlinks[target].append(path)
        return dict(backlinks)

    def _named_by(self, document: Document) -> Iterator[str]:
        """The targets of a page's links and wikilinks, and the files that its frontmatter names."""
        yield from document.targets
        for link in document.wikilinks:
            if len(matches := self.wikilinks.matches(document.path, link.written)) == 1:
                yield matches[0]
        fields = self.fields[document.path]
        resources = (source.resource for source in fields.sources)
        for written in (*resources, *fields.origins, fields.superseded_by):
            if "://" not in written and (path := file_named(written, document.path, self.bundle)):
                yield path

    def _routes(self) -> dict[str, tuple[str, ...]]:
        """The pages on the shortest way from the index to each. "" stands for those left out."""
        documents = self.bundle.documents
        routes: dict[str, tuple[str, ...]] = {INDEX: ()}
        queue = [documents[INDEX]] if INDEX in documents else []
        for document in queue:
            route = (*routes[document.path], document.path)
            if len(route) > _LONGEST_ROUTE:
                route = (route[0], "", *route[2 - _LONGEST_ROUTE :])
            for target in () if document.is_verdict else document.targets:
                if (page := page_at(target, documents)) and page.path not in routes:
                    routes[page.path] = route
                    queue.append(page)
        return routes

    def _tags(self) -> dict[str, list[str]]:
        tags = defaultdict(list)
        for path, fields in self.fields.items():
            for tag in dict.fromkeys(fields.tags):
                tags[tag].append(path)
        return dict(sorted(tags.items(), key=lambda entry: (-len(entry[1]), entry[0])))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def index_of(folder: str) -> str:
    return f"{folder}/{INDEX}" if folder else INDEX


def _titles(bundle: Bundle, fields: Mapping[str, Frontmatter]) -> dict[str, str]:
    """Each page's title. An index that has none is named after its folder.

    An OKF index is a list in sections, so a heading such as "Subdirectories" or the name of a
    type heads a section and is no title.
    """
    documents = bundle.documents
    types = {fields[path].type.casefold() for path in bundle.concepts}
    titles = {path: document.title for path, document in documents.items()}
    for path, document in documents.items():
        if path == index_of(parent(path)) and not fields[path].title:
            heading = document.title.casefold()
            if heading in _SECTION_HEADINGS or heading in types:
                titles[path] = parent(path).rpartition("/")[2] or bundle.bundle_id
    return titles


def _places_in_indexes(documents: Mapping[str, Document]) -> dict[str, int]:
    """Number the pages and folders in the order that the nearest index above lists them."""
    places: dict[str, int] = {}
    indexes = (path for path in documents if path == index_of(parent(path)))
    for index in sorted(indexes, key=lambda path: -path.count("/")):
        inside = index.removesuffix(INDEX)
        for target in documents[index].targets:
            while target.startswith(inside) and target:  # its folders stand where it does
                places.setdefault(target, len(places))
                target = parent(target)
    return places


def _title_order(item: Item) -> tuple[bool, str]:
    """Sort folders first, and then by title, with 9 before 10."""
    title = _DIGITS.sub(lambda digits: digits[0].zfill(12), item.title.casefold())
    return item.document is not None, title


def cached_per_bundle(function: Callable[..., Result]) -> Callable[..., Result]:
    """Cache a function's results on its first argument, so that they go when `serve` rebuilds."""

    def cached(bundle_pages: BundlePages, *arguments: Hashable) -> Result:
        if function not in bundle_pages.caches:
            bundle_pages.caches[function] = lru_cache(4096)(partial(function, bundle_pages))
        result: Result = bundle_pages.caches[function](*arguments)
        return result

    return cached
