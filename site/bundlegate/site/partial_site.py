"""A site with only the pages that a change bears on, so that its cost follows the change.

It has every page about measures and runs, each bundle's overview, findings and cost lines, and
the files that changed, have errors or are cited. Links to other files lead to the repository.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from html import escape, unescape
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import quote, unquote

from bundlegate.formats.bundle import INDEX
from bundlegate.formats.reports import LintReport, SiteMeasures
from bundlegate.formats.settings import SiteSettings
from bundlegate.site import build
from bundlegate.site.addresses import GENERATED, ROOT, url
from bundlegate.site.build_cache import code_version
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import Page, Section, View
from bundlegate.site.pages import OTHER_KINDS, SEARCHED_KINDS, documents, link_map, lists
from bundlegate.site.site_model import RunPages, Site
from bundlegate.site.theme.frame import Frame

SMALL_SITE = 300  # markdown files. So few are drawn in a moment, and none is left out
NOT_DRAWN = f"{GENERATED}/not-drawn.html"

_GROW_WITH_FILES = (documents, lists, link_map)  # of the kinds of page
_LINK_TO_PAGE = re.compile(f'href="{ROOT}([^"?#]+\\.html)(?:\\?[^"#]*)?(#[^"]*)?"')


class ChangedFiles(NamedTuple):
    """The files that a change touches, and where the repository shows every file."""

    root: Path  # of the checkout
    paths: Collection[str]  # from `root`
    files_url: str  # as in `https://host/owner/name/blob/SHA`


def lay_out(
    report: LintReport, measures: SiteMeasures, settings: SiteSettings, changed: ChangedFiles
) -> build.Layout:
    if sum(len(linted.bundle.documents) for linted in report.bundles) <= SMALL_SITE:
        return build.lay_out(report, measures, settings)
    site = Site(report, measures, settings)
    searched, others = (
        [page for kind in kinds if kind not in _GROW_WITH_FILES for page in kind.pages(site)]
        for kinds in (SEARCHED_KINDS, OTHER_KINDS)
    )
    for bundle_pages, path in dict.fromkeys((*_changed_or_faulty(site, changed), *_cited(site))):
        if path != INDEX and path in bundle_pages.addresses:  # the overview holds the index
            searched.append(documents.page_of(site, bundle_pages, path))
    for bundle_pages in site.bundles:
        others += lists.findings_and_costs(site, bundle_pages)
    others.append(Page(NOT_DRAWN, partial(_not_drawn, site)))
    version = code_version()
    frame = _PartialFrame(site, version, [*searched, *others], changed)
    return build.Layout(site, frame, searched, others, version)


def _changed_or_faulty(site: Site, changed: ChangedFiles) -> Iterator[tuple[BundlePages, str]]:
    for bundle_pages in site.bundles:
        prefix = _prefix(bundle_pages, changed.root)
        inside = (path.removeprefix(prefix) for path in changed.paths if path.startswith(prefix))
        for path in (*inside, *map(bundle_pages.path_of, bundle_pages.errors)):
            yield bundle_pages, normalize("NFC", path)


def _cited(site: Site) -> Iterator[tuple[BundlePages, str]]:
    """List the files that memos lead to: sources, citations and verdicts."""
    for run_pages in (*site.runs, *site.checks):
        located = filter(None, map(run_pages.locate, _citations(run_pages)))
        yield from ((bundle_pages, document.path) for bundle_pages, document in located)
    for bundle_pages in site.bundles:
        held = bundle_pages.bundle.documents
        yield from ((bundle_pages, path) for path in held if held[path].is_verdict)


def _citations(run_pages: RunPages) -> Iterator[str]:
    for record, outcome in run_pages.run.evaluations:
        yield from (path.removeprefix("./").removeprefix("/") for path in record.proposal.citations)
        for given in outcome.judgement.traced_inputs:
            yield from (place.source for place in given.known_places)


def _prefix(bundle_pages: BundlePages, root: Path) -> str:
    """What stands before a path in the bundle, to make it a path in the repository."""
    folder = Path(os.path.relpath(bundle_pages.bundle.root.resolve(), root.resolve()))
    return "".join(f"{part}/" for part in folder.parts)


def _not_drawn(site: Site) -> View:
    title = site.t("This page is not in the site")
    return View(title, "not_drawn.html", {}, site_menu(site, NOT_DRAWN), trail(site, None))


class _PartialFrame(Frame):
    """Says on every page that the site is partial, and redirects links to what is not drawn."""

    def __init__(
        self, site: Site, version: str, pages: Sequence[Page], changed: ChangedFiles
    ) -> None:
        super().__init__(site.settings.title, site.t, version)
        note = site.t("This site and its search hold only what the change bears on.")
        note += " " + site.t("Other files open on GitHub.")
        self._note, self._files_url = f'<p class="note">{escape(note)}</p>\n', changed.files_url
        self._drawn = {page.address for page in pages}
        self._in_repository = {
            address: (prefix, bundle_pages, path)
            for bundle_pages in site.bundles
            if not (prefix := _prefix(bundle_pages, changed.root)).startswith("../")
            for path, address in bundle_pages.addresses.items()
        }

    def fill(self, title: str, menu: str, sections: Sequence[Section], content: str) -> bytes:
        menu, content = (_LINK_TO_PAGE.sub(self._link, html) for html in (menu, content))
        return super().fill(title, menu, sections, self._note + content)

    def _link(self, link: re.Match[str]) -> str:
        address, fragment = unquote(unescape(link[1])), link[2] or ""
        if address in self._drawn:
            return link[0]
        if address not in self._in_repository:
            return f'href="{url(NOT_DRAWN)}"'
        prefix, bundle_pages, path = self._in_repository[address]
        if number := fragment.partition("#finding:")[2]:
            fragment = f"?plain=1#L{bundle_pages.findings[path][int(number) - 1].line}"
        elif ":" in fragment:  # the site's own ids have a colon
            fragment = ""
        # As git spells it, which `path` may not: å is one character there, and may be two on disk.
        spelt = Path(bundle_pages.bundle.files[path]).parts[-len(path.split("/")) :]
        return f'href="{escape(self._files_url)}/{quote(prefix + "/".join(spelt))}{fragment}"'
