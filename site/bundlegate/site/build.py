"""Builds the site: lists its pages, draws them on every core, and indexes them for search."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.reports import Frozen, LintReport
from bundlegate.formats.settings import SiteSettings
from bundlegate.site import search
from bundlegate.site.addresses import OWN, rooted
from bundlegate.site.build_cache import Drawn, Memory, code_edition, forget_if_outdated
from bundlegate.site.catalogue import Site
from bundlegate.site.folder import SiteFolder
from bundlegate.site.page import Page
from bundlegate.site.pages import KINDS
from bundlegate.site.templating import environment
from bundlegate.site.theme.frame import Shell

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.verdict import ReviewQueue

_ASSETS = Path(__file__).parent / "assets"


class Layout(NamedTuple):
    """All that can be settled before the artefacts are frozen."""

    site: Site
    shell: Shell
    pages: Sequence[Page]
    edition: str  # of the code that draws them


class Built(NamedTuple):
    pages: int
    drawn: int  # the others were as the last build left them


def lay_out(
    report: LintReport,
    runs: "Sequence[Run]",
    docket: "ReviewQueue | None",
    settings: SiteSettings,
) -> Layout:
    site = Site(report, runs, settings, docket)
    pages = [page for kind in KINDS for page in kind.pages(site)]
    edition = code_edition()
    return Layout(site, Shell(settings.title, site.t, edition), pages, edition)


def build_site(layout: Layout, artefacts: Sequence[Frozen], folder: Path, memory: Memory) -> Built:
    """Draws only what has changed since `memory` was written, and brings it up to date."""
    site, shell, pages, edition = layout
    forget_if_outdated(memory, edition, site.settings)
    output, templates = SiteFolder(folder), environment(site, artefacts)
    files: dict[str, str | Path] = {f"{OWN}/{file.name}": file for file in _ASSETS.iterdir()}
    files.update(shell.files())

    # Clear first: a page that has gone may stand where a new one, or its folder, is to stand.
    attachments = {address for shelf in site.shelves for address in shelf.attachments.values()}
    reusable = {a for a in output.made if a in attachments or a.startswith(search.FOLDER + "/")}
    output.keep_only({*(page.address for page in pages), *files, *reusable})

    def draw(page: Page) -> Drawn:
        view = page.view()
        template = templates.get_template(view.template)
        content = template.render(view.values, title=view.title, trail=view.trail)
        html = shell.fill(view.title, view.menu, view.sections, content)
        output.write(page.address, rooted(html, page.address))
        indexed = view.search and search.index_page(view.title, page.address, view.search)
        return Drawn(page.stamp, output.state(page.address), indexed, view.copies)

    drawn = {address: Drawn(*old) for address, old in memory.get("pages", {}).items()}
    changed = [page for page in pages if not _is_current(page, drawn.get(page.address), output)]
    drawn.update(zip((page.address for page in changed), parallel_map(draw, changed), strict=True))
    drawn = {page.address: drawn[page.address] for page in pages}
    memory["pages"] = {address: tuple(page) for address, page in drawn.items()}

    files.update(copy for page in drawn.values() for copy in page.copies)
    indexed = [page.indexed for page in drawn.values() if page.indexed]
    index = search.search_files(indexed, site.t)
    output.keep_only({*drawn, *files, *index})
    for address, source in files.items():
        output.copy(address, source)
    for address, script in index.items():
        output.write(address, script)
    return Built(len(pages), len(changed))


def _is_current(page: Page, old: Drawn | None, output: SiteFolder) -> bool:
    if old is None or page.stamp is None:
        return False
    return old.stamp == page.stamp and old.state == output.state(page.address)
