"""A page for each context set: its mandate, its answer key and Regel U."""

from collections.abc import Iterator
from functools import partial

from bundlegate.formats.bundle import ANSWER_KEY
from bundlegate.formats.findings import Finding
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import ListPage, NavLink, Page, SearchText, View, paginate
from bundlegate.site.site_model import SetPages, Site


def pages(site: Site) -> Iterator[Page]:
    for set_pages in site.sets:
        for list_page in paginate(_publishable(site, set_pages), set_pages.address):
            yield Page(list_page.address, partial(_set, site, set_pages, list_page))
        if set_pages.costs and set_pages.linted.context_set.baseline:
            for codes in paginate(set_pages.costs.codes, set_pages.costs.address):
                yield Page(codes.address, partial(_costs, site, set_pages, codes))


def _publishable(site: Site, set_pages: SetPages) -> list[Finding]:
    """The set's findings. Those about the answer key quote it, so they lose their details."""
    return [
        finding._replace(message="", hint="")
        if finding.path.endswith(ANSWER_KEY) and not site.settings.answer_keys
        else finding
        for finding in set_pages.linted.findings
    ]


def _set(site: Site, set_pages: SetPages, findings: ListPage[Finding]) -> View:
    linted, files = set_pages.linted, set_pages.linted.context_set
    values = {
        "set_pages": set_pages,
        "linted": linted,
        "bundle_pages": set_pages.bundle_pages,
        "mandate": files.mandate and files.mandate.value,
        "key": files.answer_key and files.answer_key.value,
        "list_page": findings,
        "runs": site.runs_of(set_pages),
    }
    menu = site_menu(site, set_pages.address)
    objective = files.mandate.value.objective if files.mandate else ""
    search = (
        SearchText(site.t("Context set"), objective, objective) if findings.number == 1 else None
    )
    return View(files.name, "context_set.html", values, menu, trail(site, None), search=search)


def _costs(site: Site, set_pages: SetPages, list_page: ListPage[str]) -> View:
    above = [*trail(site, None), NavLink(set_pages.linted.context_set.name, set_pages.address)]
    values = {"costs": set_pages.costs, "list_page": list_page}
    return View(site.t("Cost lines"), "costs.html", values, site_menu(site, ""), above)
