"""A page for every markdown file."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup, escape

from bundlegate.base.text import from_line
from bundlegate.compiler.load.bundle import read_content
from bundlegate.formats.bundle import INDEX, Document, Frontmatter
from bundlegate.formats.findings import Finding
from bundlegate.site import fingerprints
from bundlegate.site.addresses import url
from bundlegate.site.build_cache import fingerprint
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle, index_of, parent
from bundlegate.site.links import Linker
from bundlegate.site.markdown_html import RenderedBody, render
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import ROWS_PER_PAGE, ListPage, Page, SearchText, View, paginate
from bundlegate.site.placeholders import Placeholders
from bundlegate.site.site_model import Site
from bundlegate.site.translator import Translator

if TYPE_CHECKING:
    from bundlegate.formats.reasons import Reason

SHOWN = 12  # backlinks in plain view


class ShownFinding(NamedTuple):
    finding: Finding
    number: int  # on its page
    is_in_text: bool  # whether its link is marked there
    source_line: str  # if not, the line of the file that it is about


def pages(site: Site) -> Iterator[Page]:
    for bundle_pages in site.bundles:
        links = fingerprints.of_links(bundle_pages, site)
        lists = fingerprints.of_lists(bundle_pages, site)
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
                (len(sources), sources[:ROWS_PER_PAGE], all_sources, bundle_pages.routes.get(path)),
                document.is_verdict and [each.text for each in _remarks(site, bundle_pages, path)],
                [bundle_pages.tag_addresses[tag] for tag in bundle_pages.fields[path].tags],
            )
            view = partial(_document, site, bundle_pages, document, all_sources)
            yield Page(bundle_pages.addresses[path], view, shown)


def page_of(site: Site, bundle_pages: BundlePages, path: str) -> Page:
    """One file's page, for a site that does not draw them all."""
    view = partial(_document, site, bundle_pages, bundle_pages.bundle.documents[path], "")
    return Page(bundle_pages.addresses[path], view)


def render_document(
    site: Site, bundle_pages: BundlePages, document: Document
) -> tuple[RenderedBody, Linker, list[ShownFinding]]:
    """Render a body with its faulty links marked, and list its findings with errors first."""
    path, t = document.path, site.t
    linker, placeholders = Linker(bundle_pages, path, t), Placeholders(t)
    text = read_content(bundle_pages.bundle, path).decode(errors="replace")
    findings = bundle_pages.findings.get(path, ())
    body = from_line(text, document.body_line)
    body = placeholders.before_links(body, document.body_line, findings)
    body = bundle_pages.wikilinks.as_links(path, body)
    rendered = render(body, document, bundle_pages.titles[path], linker.relink, placeholders, t)

    lines, shown = text.split("\n") if findings else [], []
    for number, finding in enumerate(findings, 1):
        is_in_text = number in placeholders.placed
        line = "" if is_in_text or finding.line == 1 else lines[finding.line - 1].strip()
        shown.append(ShownFinding(finding, number, is_in_text, line.replace("\0", "")[:200]))
    return rendered, linker, sorted(shown, key=lambda each: each.finding.severity != "error")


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
    path, fields = document.path, bundle_pages.fields[document.path]
    folder, address = parent(path), bundle_pages.addresses[path]
    is_index = path == index_of(folder)
    rendered, linker, findings = render_document(site, bundle_pages, document)
    sources = bundle_pages.backlinks.get(path, ())
    values: dict[str, Any] = {
        "bundle_pages": bundle_pages,
        "document": document,
        "remarks": _remarks(site, bundle_pages, path),
        "fields": fields,
        "body": Markup(rendered.html),
        "title_id": rendered.title_id,
        "folder": bundle_pages.folders[folder] if is_index else None,
        "sources": [(source, linker.source(source.resource)) for source in fields.sources],
        "origins": [(origin, linker.source(origin)) for origin in fields.origins if origin],
        "successor": linker.source(fields.superseded_by),
        "backlinks": [
            _backlink(bundle_pages, path) for path in sources[: SHOWN if all_sources else None]
        ],
        "shown": SHOWN,
        "backlink_count": len(sources),
        "all_backlinks": all_sources,
        "findings": findings,
        "is_stale": any(shown.finding.rule == "stale" for shown in findings),
        "stale_day": _stale_day(fields, site.t),
        "route": bundle_pages.routes.get(path, ()),
    }
    return View(
        title=bundle_pages.titles[path],
        template="document.html",
        values=values,
        menu=bundle_menu(site, bundle_pages, address, folder, bundle_pages.positions.get(path, 0)),
        trail=trail(site, bundle_pages, parent(folder) if is_index else folder),
        sections=rendered.sections,
        search=search_text(bundle_pages, document, rendered),
        copies=tuple(linker.copies.items()),
    )


def _remarks(site: Site, bundle_pages: BundlePages, path: str) -> "list[Reason]":
    """Say why a verdict concept gives no rate, if it gives none."""
    return site.measures.remarks_on(bundle_pages.bundle, path) if site.measures else []


@cached_per_bundle
def _backlink(bundle_pages: BundlePages, path: str) -> Markup:
    title = escape(bundle_pages.titles[path])
    return Markup(f'<li><a href="{url(bundle_pages.addresses[path])}">{title}</a></li>')


def _stale_day(fields: Frontmatter, t: Translator) -> str:
    """The day that `stale_after` names, in its author's zone, or its text if it is no date."""
    try:
        return t.day(date.fromisoformat(fields.stale_after[:10]))
    except ValueError:
        return fields.stale_after


def _backlinks(
    site: Site, bundle_pages: BundlePages, document: Document, list_page: ListPage[str]
) -> View:
    values = {"bundle_pages": bundle_pages, "list_page": list_page, "paths": list_page.rows}
    title = site.t("Pages that link to {title}", title=bundle_pages.titles[document.path])
    return View(
        title, "items.html", values, bundle_menu(site, bundle_pages, ""), trail(site, bundle_pages)
    )
