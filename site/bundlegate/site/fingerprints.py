"""Hashes of what a page shows of the rest of its bundle. When one changes, the page is redrawn."""

import os

from bundlegate.site.build_cache import fingerprint
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle
from bundlegate.site.menus import bundle_menu
from bundlegate.site.site_model import Site


@cached_per_bundle
def of_menus(bundle_pages: BundlePages, site: Site) -> bytes:
    """Hash every title and address, and their order."""
    folders, menu = sorted(bundle_pages.bundle.folders), bundle_menu(site, bundle_pages, "")
    return fingerprint(bundle_pages.titles, bundle_pages.positions, folders, menu)


def of_links(bundle_pages: BundlePages, site: Site) -> bytes:
    """Hash every page, heading and file that a link may lead to."""
    files = [(path, os.stat(bundle_pages.bundle.files[path])) for path in bundle_pages.attachments]
    return fingerprint(
        of_menus(bundle_pages, site),
        [document.packed_fragment_ids for document in bundle_pages.bundle.documents.values()],
        [(path, status.st_ino, status.st_size, status.st_mtime_ns) for path, status in files],
        bundle_pages.bundle.root,
        bool(bundle_pages.errors),
    )


@cached_per_bundle
def of_lists(bundle_pages: BundlePages, site: Site) -> bytes:
    """Hash everything that a list shows about each page."""
    said = [(each.type, each.description, each.tags) for each in bundle_pages.fields.values()]
    unparsed = [path for path, d in bundle_pages.bundle.documents.items() if d.is_unparsed]
    return fingerprint(of_menus(bundle_pages, site), said, unparsed, sorted(bundle_pages.reached))
