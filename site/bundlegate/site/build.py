"""Builds the site: lists its pages, draws them on every core, and indexes them for search."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import SiteSettings
from bundlegate.site import search
from bundlegate.site.addresses import OWN, rooted
from bundlegate.site.catalogue import Site
from bundlegate.site.folder import SiteFolder
from bundlegate.site.page import Page
from bundlegate.site.pages import KINDS
from bundlegate.site.templating import environment
from bundlegate.site.theme import Shell

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.verdict import Docket

_ASSETS = Path(__file__).parent / "assets"


class Drawn(NamedTuple):
    """What is kept of a page once it is written."""

    stamp: Hashable
    indexed: search.Indexed | None
    copies: tuple[tuple[str, str], ...]


def build_site(
    report: LintReport,
    runs: "Sequence[Run]",
    settings: SiteSettings,
    folder: Path,
    *,
    docket: "Docket | None" = None,
    digests: Mapping[str, str] | None = None,
    earlier: Mapping[str, Drawn] | None = None,
) -> dict[str, Drawn]:
    """`digests` has each frozen bundle's, by its id. Give the result back as `earlier`, with the
    same folder and settings, and only the pages that changed are drawn again."""
    site = Site(report, runs, settings, digests or {}, docket)
    shell, templates, output = Shell(settings, site.t), environment(site), SiteFolder(folder)
    pages = [page for kind in KINDS for page in kind.pages(site)]
    files: dict[str, str | Path] = {f"{OWN}/{file.name}": file for file in _ASSETS.iterdir()}
    files.update(shell.files())

    # Clear first: a page that has gone may stand where a new one, or its folder, is to stand.
    attachments = {address for shelf in site.shelves for address in shelf.attachments.values()}
    reusable = {a for a in output.made() if a in attachments or a.startswith(search.FOLDER + "/")}
    output.keep_only({*(page.address for page in pages), *files, *reusable})

    def draw(page: Page) -> Drawn:
        view = page.view()
        template = templates.get_template(view.template)
        content = template.render(view.values, title=view.title, trail=view.trail)
        html = shell.fill(view.title, view.menu, view.sections, content)
        output.write(page.address, rooted(html, page.address))
        indexed = view.search and search.index_page(view.title, page.address, view.search)
        return Drawn(page.stamp, indexed, view.copies)

    kept = {page.address: old for page in pages if (old := _unchanged(page, earlier or {}))}
    changed = [page for page in pages if page.address not in kept]
    kept.update(zip((page.address for page in changed), parallel_map(draw, changed), strict=True))
    drawn = {page.address: kept[page.address] for page in pages}

    files.update(copy for page in drawn.values() for copy in page.copies)
    index = dict(search.search_files([p.indexed for p in drawn.values() if p.indexed], site.t))
    output.keep_only({*drawn, *files, *index})
    for address, source in files.items():
        output.copy(address, source)
    for address, text in index.items():
        output.write(address, text)
    return drawn


def _unchanged(page: Page, earlier: Mapping[str, Drawn]) -> Drawn | None:
    old = earlier.get(page.address)
    return old if old and page.stamp is not None and old.stamp == page.stamp else None
