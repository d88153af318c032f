"""One bundle as the site lays it out: its addresses, folders, tags and backlinks."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from bundlegate.compiler.load.reach import page_at
from bundlegate.formats.bundle import INDEX, Document
from bundlegate.formats.findings import Finding
from bundlegate.formats.reports import LintedBundle
from bundlegate.site.addresses import GENERATED, UniqueNames, list_page_address, safe_file_name, url
from bundlegate.site.attachments import published_name
from bundlegate.site.page import ROWS_PER_PAGE

if TYPE_CHECKING:
    from bundlegate.formats.costs import Baseline

Result = TypeVar("Result")

_DIGITS = re.compile(r"\d+")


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


class CostTable:
    """A cost baseline as the site lists it: the largest line first."""

    def __init__(self, baseline: "Baseline", address: str) -> None:
        self.baseline, self.address = baseline, address
        self.codes = sorted(baseline.items, key=lambda code: -baseline.items[code].total)
        self.positions = {code: place for place, code in enumerate(self.codes)}
        self.total: Decimal = baseline.total
        self.ceiling = self.ceiling_of(*baseline.items)

    def ceiling_of(self, *codes: str) -> Decimal:
        from bundlegate.validator.ceiling import ceiling  # pydantic, which other sites do without

        return ceiling([self.baseline.items[code] for code in codes], self.baseline)

    def href(self, code: str | None) -> str:
        """The URL of a cost line's row, or of the table if the code is not in it."""
        if code not in self.positions:
            return url(self.address)
        place = self.positions[code]
        return (
            f"{url(list_page_address(self.address, place // ROWS_PER_PAGE + 1))}#line:{place + 1}"
        )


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
        self.tags = self._tags()
        self.tag_addresses = {tag: self.list_address("tags", tag) for tag in self.tags}
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in linted.findings:
            self.findings[self.path_of(finding)].append(finding)

    def generated(self, page: str) -> str:
        """The address of a page that the site makes about this bundle."""
        return f"{GENERATED}/bundles/{self.name}/{page}.html"

    def list_address(self, kind: str, title: str) -> str:
        return self.generated(self._list_names.claim(f"{kind}/{safe_file_name(title)}"))

    def item(self, path: str) -> Item:
        if folder := self.folders.get(path):
            return Item(folder.title, folder.address, path, None)
        document = self.bundle.documents[path]
        return Item(document.title, self.addresses[path], path, document)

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
        for path, held in folders.items():
            held.items.sort(key=_listing_order)
            # An index that the site makes is a list already, unless it takes several pages.
            if path and index_of(path) not in self.addresses and len(held.items) <= ROWS_PER_PAGE:
                folders[path] = held._replace(listing=held.address)

    def _folder(self, path: str) -> Folder:
        index = self.bundle.documents.get(index_of(path))
        title = index.title if index and index.title != "index" else path.rpartition("/")[2]
        stem = f"{self.name}/{index_of(path)[:-3]}"
        address = self.addresses[index.path] if index else self._names.claim(stem, ".html")
        listing = self.list_address("folders", path or "all")
        return Folder(path, title if path else self.bundle.title, address, listing, [])

    def _backlinks(self) -> dict[str, list[str]]:
        backlinks = defaultdict(list)
        for path, document in self.bundle.documents.items():
            pages = (page_at(target, self.bundle.documents) for target in document.targets)
            for target in {page.path for page in pages if page} - {path}:
                backlinks[target].append(path)
        return dict(backlinks)

    def _tags(self) -> dict[str, list[str]]:
        tags = defaultdict(list)
        for path, document in self.bundle.documents.items():
            for tag in dict.fromkeys(document.frontmatter.tags):
                tags[tag].append(path)
        return dict(sorted(tags.items(), key=lambda entry: (-len(entry[1]), entry[0])))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def index_of(folder: str) -> str:
    return f"{folder}/{INDEX}" if folder else INDEX


def _listing_order(item: Item) -> tuple[bool, str]:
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
