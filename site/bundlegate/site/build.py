"""Builds the site: lists its pages, draws them on every core, and indexes them for search."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.reports import Frozen, LintReport, SiteMeasures
from bundlegate.formats.settings import SiteSettings
from bundlegate.site import search_index
from bundlegate.site.addresses import GENERATED, with_relative_urls
from bundlegate.site.build_cache import BuildCache, CachedPage, code_version, forget_if_outdated
from bundlegate.site.output_folder import SiteFolder
from bundlegate.site.page import Page
from bundlegate.site.pages import PAGE_KINDS
from bundlegate.site.site_model import Site
from bundlegate.site.templating import environment
from bundlegate.site.theme.frame import Frame

_ASSETS = Path(__file__).parent / "assets"
_NO_JEKYLL = ".nojekyll"  # without it, GitHub Pages drops every folder that starts with `_`


class Layout(NamedTuple):
    """The pages to draw, and their frame. It can be made while the artefacts are being frozen."""

    site: Site
    frame: Frame
    pages: Sequence[Page]
    version: str  # of the code that draws them


class Built(NamedTuple):
    pages: int
    drawn: int  # the others were as the last build left them


def lay_out(report: LintReport, measures: SiteMeasures, settings: SiteSettings) -> Layout:
    site = Site(report, measures, settings)
    pages = [page for kind in PAGE_KINDS for page in kind.pages(site)]
    version = code_version()
    return Layout(site, Frame(settings.title, site.t, version), pages, version)


def build_site(
    layout: Layout, artefacts: Sequence[Frozen], folder: Path, cache: BuildCache
) -> Built:
    """Write the pages that have changed since `cache` was filled, and update it."""
    site, frame, pages, version = layout
    forget_if_outdated(cache, version, site.settings)
    output, templates = SiteFolder(folder), environment(site, artefacts)
    files: dict[str, str | Path] = {f"{GENERATED}/{file.name}": file for file in _ASSETS.iterdir()}
    files.update(frame.files())

    # Remove old files first, since one may have the name of a new page's folder.
    attachments = {
        address for bundle_pages in site.bundles for address in bundle_pages.attachments.values()
    }
    search_files = output.adopt(search_index.FOLDER)
    reusable = search_files | (attachments & output.listed)
    output.keep_only({*(page.address for page in pages), *files, *reusable, _NO_JEKYLL})

    def draw(page: Page) -> CachedPage:
        view = page.view()
        template = templates.get_template(view.template)
        content = template.render(view.values, title=view.title, trail=view.trail)
        html = frame.fill(view.title, view.menu, view.sections, content)
        output.write(page.address, with_relative_urls(html, page.address))
        indexed, texts = None, dict[str, bytes]()
        if view.search:
            indexed, texts = search_index.index_page(view.title, page.address, view.search)
        for address, script in texts.items():
            output.write(address, script)
        state = output.state(page.address)
        return CachedPage(page.fingerprint, state, tuple(indexed or ()), tuple(texts), view.copies)

    def is_current(page: Page) -> bool:
        old = drawn.get(page.address)
        if old is None or page.fingerprint is None or page.fingerprint != old.fingerprint:
            return False
        return old.state == output.state(page.address) and search_files.issuperset(old.search_files)

    def states_of(addresses: Iterable[str]) -> dict[str, object]:
        return {address: output.state(address) for address in addresses}

    drawn = {address: CachedPage(*old) for address, old in cache.get("pages", {}).items()}
    indexed_before = [page.indexed for page in drawn.values() if page.indexed]
    changed = [page for page in pages if not is_current(page)]
    drawn.update(zip((page.address for page in changed), parallel_map(draw, changed), strict=True))
    drawn = {page.address: drawn[page.address] for page in pages}
    cache["pages"] = {address: tuple(page) for address, page in drawn.items()}

    files.update(copy for page in drawn.values() for copy in page.copies)
    indexed, index = [page.indexed for page in drawn.values() if page.indexed], {}
    if indexed != indexed_before or cache.get("index") != states_of(cache.get("index", ())):
        index = search_index.search_files([search_index.IndexedPage(*page) for page in indexed])
    index_files = list(index or cache["index"])
    text_files = (address for page in drawn.values() for address in page.search_files)
    output.keep_only({*drawn, *files, *index_files, *text_files, _NO_JEKYLL})
    output.write(_NO_JEKYLL, b"")
    for address, source in files.items():
        output.copy(address, source)
    for address, script in index.items():
        output.write(address, script)
    cache["index"] = states_of(index_files)
    return Built(len(pages), len(changed))
