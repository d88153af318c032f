"""A page for every markdown file."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from bundlegate.compiler.load.bundle import read_body
from bundlegate.formats.bundle import INDEX, Document
from bundlegate.site import fingerprints
from bundlegate.site.addresses import url
from bundlegate.site.build_cache import fingerprint
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle, index_of, parent
from bundlegate.site.links import Linker, Target
from bundlegate.site.markdown_html import RenderedBody, render
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import ROWS_PER_PAGE, ListPage, Page, SearchText, View, paginate
from bundlegate.site.site_model import Site

SHOWN = 12  # backlinks and findings in plain view


def pages(site: Site) -> Iterator[Page]:
    for bundle_pages in site.bundles:
        links, lists = (
            fingerprints.of_links(bundle_pages, site),
            fingerprints.of_lists(bundle_pages, site),
        )
        for path, document in bundle_pages.bundle.documents.items():
            if path == INDEX:
                continue  # the bundle's page holds it
            sources, all_sources = bundle_pages.backlinks.get(path, []), ""
            if len(sources) > ROWS_PER_PAGE:
                all_sources = bundle_pages.list_address("links", path[:-3])
                for list_page in paginate(sources, all_sources):
                    view = partial(_backlinks, site, bundle_pages, document, list_page)
                    yield Page(list_page.address, view, fingerprint(lists, path, list_page))
            shown = fingerprint(
                (links, document.checksum, document.size, bundle_pages.findings.get(path)),
                (
                    path in bundle_pages.reached,
                    bundle_pages.reading_positions.get(path),
                    len(bundle_pages.read_paths),
                ),
                (len(sources), sources[:ROWS_PER_PAGE], all_sources),
                [bundle_pages.tag_addresses[tag] for tag in document.frontmatter.tags],
            )
            view = partial(_document, site, bundle_pages, document, all_sources)
            yield Page(bundle_pages.addresses[path], view, shown)


def render_document(
    site: Site, bundle_pages: BundlePages, document: Document
) -> tuple[RenderedBody, Linker]:
    linker = Linker(bundle_pages, document.path, site.t)
    return render(
        read_body(bundle_pages.bundle, document.path), document, linker.relink, site.t
    ), linker


def search_text(
    bundle_pages: BundlePages, document: Document, rendered: RenderedBody
) -> SearchText:
    fields = document.frontmatter
    return SearchText(
        place=f"{bundle_pages.name}/{document.path}",
        summary=fields.description or rendered.text,
        text=rendered.text,
        ref=fields.ref,
        about=" ".join((fields.description, *fields.tags, document.path.removesuffix(".md"))),
    )


def _document(site: Site, bundle_pages: BundlePages, document: Document, all_sources: str) -> View:
    path, fields = document.path, document.frontmatter
    folder, address = parent(path), bundle_pages.addresses[path]
    is_index = path == index_of(folder)
    rendered, linker = render_document(site, bundle_pages, document)
    sources = bundle_pages.backlinks.get(path, ())
    findings = sorted(
        bundle_pages.findings.get(path, ()), key=lambda finding: finding.severity != "error"
    )
    values: dict[str, Any] = {
        "bundle_pages": bundle_pages,
        "document": document,
        "fields": fields,
        "body": Markup(rendered.html),
        "title_id": rendered.title_id,
        "folder": bundle_pages.folders[folder] if is_index else None,
        "sources": [(s, _source_href(linker, s.resource)) for s in fields.sources],
        "successor": _source_href(linker, fields.superseded_by),
        "backlinks": [
            _backlink(bundle_pages, path) for path in sources[: SHOWN if all_sources else None]
        ],
        "shown": SHOWN,
        "backlink_count": len(sources),
        "all_backlinks": all_sources,
        "findings": findings[:SHOWN],
        "finding_count": len(findings),
        "is_stale": any(finding.rule == "stale" for finding in findings),
    }
    return View(
        title=bundle_pages.folders[folder].title if is_index else document.title,
        template="document.html",
        values=values,
        menu=bundle_menu(site, bundle_pages, address, folder, bundle_pages.positions.get(path, 0)),
        trail=trail(site, bundle_pages, parent(folder) if is_index else folder),
        sections=rendered.sections,
        search=search_text(bundle_pages, document, rendered),
        copies=tuple(linker.copies.items()),
    )


@cached_per_bundle
def _backlink(bundle_pages: BundlePages, path: str) -> Markup:
    title = escape(bundle_pages.bundle.documents[path].title)
    return Markup(f'<li><a href="{url(bundle_pages.addresses[path])}">{title}</a></li>')


def _source_href(linker: Linker, resource: str) -> str:
    """The URL of a source, or nothing: frontmatter may name a source in any words."""
    return (linker.target(resource) if resource else Target()).href


def _backlinks(
    site: Site, bundle_pages: BundlePages, document: Document, list_page: ListPage[str]
) -> View:
    values = {"bundle_pages": bundle_pages, "list_page": list_page, "paths": list_page.rows}
    title = site.t("Pages that link to {title}", title=document.title)
    return View(
        title, "items.html", values, bundle_menu(site, bundle_pages, ""), trail(site, bundle_pages)
    )
