"""A page for every markdown file."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from bundlegate.compiler.load.bundle import read_body
from bundlegate.formats.bundle import INDEX, Document
from bundlegate.site import fingerprints
from bundlegate.site.addresses import url
from bundlegate.site.build_cache import stamp
from bundlegate.site.bundle_pages import BundlePages, index_of, parent, per_shelf
from bundlegate.site.catalogue import Site
from bundlegate.site.links import Linker, Target
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import ROWS_PER_PAGE, Page, Searchable, Sheet, View, sheets
from bundlegate.site.prose import Prose, render

SHOWN = 12  # backlinks and findings in plain view


def pages(site: Site) -> Iterator[Page]:
    for shelf in site.shelves:
        links, lists = fingerprints.of_links(shelf, site), fingerprints.of_lists(shelf, site)
        for path, document in shelf.bundle.documents.items():
            if path == INDEX:
                continue  # the bundle's page holds it
            sources, all_sources = shelf.backlinks.get(path, []), ""
            if len(sources) > ROWS_PER_PAGE:
                all_sources = shelf.list_address("links", path[:-3])
                for sheet in sheets(sources, all_sources):
                    view = partial(_backlinks, site, shelf, document, sheet)
                    yield Page(sheet.address, view, stamp(lists, path, sheet))
            shown = stamp(
                (links, document.checksum, document.size, shelf.findings.get(path)),
                (path in shelf.reached, shelf.turns.get(path), len(shelf.read)),
                (len(sources), sources[:ROWS_PER_PAGE], all_sources),
                [shelf.tag_addresses[tag] for tag in document.frontmatter.tags],
            )
            view = partial(_document, site, shelf, document, all_sources)
            yield Page(shelf.addresses[path], view, shown)


def body_of(site: Site, shelf: BundlePages, document: Document) -> tuple[Prose, Linker]:
    linker = Linker(shelf, document.path, site.t)
    return render(read_body(shelf.bundle, document.path), document, linker.relink, site.t), linker


def searchable(shelf: BundlePages, document: Document, prose: Prose) -> Searchable:
    fields = document.frontmatter
    text = " ".join((fields.description, fields.ref, *fields.tags, prose.text))
    return Searchable(f"{shelf.name}/{document.path}", fields.description or prose.text, text)


def _document(site: Site, shelf: BundlePages, document: Document, all_sources: str) -> View:
    path, fields = document.path, document.frontmatter
    folder, address = parent(path), shelf.addresses[path]
    is_index = path == index_of(folder)
    prose, linker = body_of(site, shelf, document)
    sources = shelf.backlinks.get(path, ())
    findings = sorted(shelf.findings.get(path, ()), key=lambda finding: finding.severity != "error")
    values: dict[str, Any] = {
        "shelf": shelf,
        "document": document,
        "fields": fields,
        "body": Markup(prose.html),
        "title_id": prose.title_id,
        "folder": shelf.folders[folder] if is_index else None,
        "sources": [(s, _cited(linker, s.resource)) for s in fields.sources],
        "successor": _cited(linker, fields.superseded_by),
        "backlinks": [_backlink(shelf, path) for path in sources[: SHOWN if all_sources else None]],
        "shown": SHOWN,
        "backlink_count": len(sources),
        "all_backlinks": all_sources,
        "findings": findings[:SHOWN],
        "finding_count": len(findings),
        "is_stale": any(finding.rule == "stale" for finding in findings),
    }
    return View(
        title=shelf.folders[folder].title if is_index else document.title,
        template="document.html",
        values=values,
        menu=bundle_menu(site, shelf, address, folder, shelf.places.get(path, 0)),
        trail=trail(site, shelf, parent(folder) if is_index else folder),
        sections=prose.sections,
        search=searchable(shelf, document, prose),
        copies=tuple(linker.copies.items()),
    )


@per_shelf
def _backlink(shelf: BundlePages, path: str) -> Markup:
    title = escape(shelf.bundle.documents[path].title)
    return Markup(f'<li><a href="{url(shelf.addresses[path])}">{title}</a></li>')


def _cited(linker: Linker, resource: str) -> str:
    """Frontmatter may name a source in any words, so one that leads nowhere is plain text."""
    return (linker.target(resource) if resource else Target()).href


def _backlinks(site: Site, shelf: BundlePages, document: Document, sheet: Sheet[str]) -> View:
    values = {"shelf": shelf, "sheet": sheet, "paths": sheet.rows}
    title = site.t("Pages that link to {title}", title=document.title)
    return View(title, "items.html", values, bundle_menu(site, shelf, ""), trail(site, shelf))
