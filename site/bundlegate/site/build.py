"""Builds the site: lists its pages, draws them on every core, and indexes them for search."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundlegate.compiler.parallel import in_background, parallel_map
from bundlegate.formats.reports import Frozen, LintReport, SiteMeasures
from bundlegate.formats.settings import SiteSettings
from bundlegate.site import search_index
from bundlegate.site.addresses import GENERATED, with_relative_urls
from bundlegate.site.build_cache import BuildCache, CachedPage, code_version, forget_if_outdated
from bundlegate.site.output_folder import SiteFolder
from bundlegate.site.page import Page
from bundlegate.site.pages import OTHER_KINDS, SEARCHED_KINDS
from bundlegate.site.search_index import IndexedPage
from bundlegate.site.site_model import Site
from bundlegate.site.templating import environment
from bundlegate.site.theme.frame import Frame

_ASSETS = Path(__file__).parent / "assets"
_NO_JEKYLL = ".nojekyll"  # without it, GitHub Pages drops every folder that starts with `_`


class Layout(NamedTuple):
    """The pages to draw, and their frame. It can be made while the artefacts are being frozen."""

    site: Site
    frame: Frame
    searched: Sequence[Page]  # those that search may find
    others: Sequence[Page]
    version: str  # of the code that draws them


class Built(NamedTuple):
    pages: int
    drawn: int  # the others were as the last build left them


def lay_out(report: LintReport, measures: SiteMeasures, settings: SiteSettings) -> Layout:
    site = Site(report, measures, settings)
    searched = [page for kind in SEARCHED_KINDS for page in kind.pages(site)]
    others = [page for kind in OTHER_KINDS for page in kind.pages(site)]
    version = code_version()
    return Layout(site, Frame(settings.title, site.t, version), searched, others, version)


def build_site(
    layout: Layout, artefacts: Sequence[Frozen], folder: Path, cache: BuildCache
) -> Built:
    """Write the pages that have changed since `cache` was filled, and update it."""
    site, frame, searched, others, version = layout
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
    addresses = (page.address for page in (*searched, *others))
    output.keep_only({*addresses, *files, *reusable, _NO_JEKYLL})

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

    earlier = {address: CachedPage(*old) for address, old in cache.get("pages", {}).items()}

    def is_current(page: Page) -> bool:
        old = earlier.get(page.address)
        if old is None or page.fingerprint is None or page.fingerprint != old.fingerprint:
            return False
        return old.state == output.state(page.address) and search_files.issuperset(old.search_files)

    def draw_changed(pages: Sequence[Page]) -> dict[str, CachedPage]:
        changed = [page for page in pages if not is_current(page)]
        new = dict(zip((p.address for p in changed), parallel_map(draw, changed), strict=True))
        redrawn.extend(new)
        return {page.address: new.get(page.address) or earlier[page.address] for page in pages}

    redrawn: list[str] = []
    drawn = draw_changed(searched)
    write_index = partial(_write_index, output, _indexed(drawn), _indexed(earlier), cache)
    with in_background(write_index) as index_states:
        drawn |= draw_changed(others)
        cache["index"] = index_states()
    assert not any(drawn[page.address].indexed for page in others), "see SEARCHED_KINDS"
    cache["pages"] = {address: tuple(page) for address, page in drawn.items()}

    files.update(copy for page in drawn.values() for copy in page.copies)
    text_files = (address for page in drawn.values() for address in page.search_files)
    output.keep_only({*drawn, *files, *cache["index"], *text_files, _NO_JEKYLL})
    output.write(_NO_JEKYLL, b"")
    for address, source in files.items():
        output.copy(address, source)
    return Built(len(drawn), len(redrawn))


def _indexed(pages: Mapping[str, CachedPage]) -> list[IndexedPage]:
    return [IndexedPage(*page.indexed) for page in pages.values() if page.indexed]


def _write_index(
    output: SiteFolder, pages: list[IndexedPage], before: list[IndexedPage], cache: BuildCache
) -> dict[str, object]:
    """Write the search index unless it is unchanged, and return the state of each of its files."""
    states: dict[str, object] = {file: output.state(file) for file in cache.get("index", ())}
    if pages == before and states == cache.get("index"):
        return states
    index = search_index.search_files(pages)
    for address, script in index.items():
        output.write(address, script)
    return {address: output.state(address) for address in index}
