"""Stamps of what pages show of the rest of their bundle. A page adds what it shows of its own."""

import os

from bundlegate.site.build_cache import stamp
from bundlegate.site.bundle_pages import BundlePages, per_shelf
from bundlegate.site.catalogue import Site
from bundlegate.site.menus import bundle_menu


@per_shelf
def of_menus(shelf: BundlePages, site: Site) -> bytes:
    """Every title and address."""
    titles = [(path, document.title) for path, document in shelf.bundle.documents.items()]
    return stamp(titles, sorted(shelf.bundle.folders), bundle_menu(site, shelf, ""))


def of_links(shelf: BundlePages, site: Site) -> bytes:
    """All that a link in a page's text may lead to."""
    files = [(path, os.stat(shelf.bundle.files[path])) for path in shelf.attachments]
    return stamp(
        of_menus(shelf, site),
        [document.packed_anchors for document in shelf.bundle.documents.values()],
        [(path, status.st_ino, status.st_size, status.st_mtime_ns) for path, status in files],
        shelf.bundle.root,
    )


@per_shelf
def of_lists(shelf: BundlePages, site: Site) -> bytes:
    """All that a list says of a page."""
    fields = (document.frontmatter for document in shelf.bundle.documents.values())
    said = [(each.type, each.description, each.tags) for each in fields]
    return stamp(of_menus(shelf, site), said, sorted(shelf.reached))
