"""A page for each context set: its mandate, its answer key and Regel U."""

from collections.abc import Iterator
from functools import partial

from bundlegate.formats.bundle import ANSWER_KEY
from bundlegate.formats.findings import Finding
from bundlegate.site.catalogue import ShelvedSet, Site
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import Page, PageListing, Searchable, Sheet, View, sheets


def pages(site: Site) -> Iterator[Page]:
    for shelved in site.sets:
        for sheet in sheets(_publishable(site, shelved), shelved.address):
            yield Page(sheet.address, partial(_set, site, shelved, sheet))
        if shelved.costs and shelved.linted.context_set.baseline:
            for codes in sheets(shelved.costs.codes, shelved.costs.address):
                yield Page(codes.address, partial(_costs, site, shelved, codes))


def _publishable(site: Site, shelved: ShelvedSet) -> list[Finding]:
    """The set's findings. Those about the answer key quote it, so they lose their details."""
    return [
        finding._replace(message="", hint="")
        if finding.path.endswith(ANSWER_KEY) and not site.settings.answer_keys
        else finding
        for finding in shelved.linted.findings
    ]


def _set(site: Site, shelved: ShelvedSet, findings: Sheet[Finding]) -> View:
    linted, files = shelved.linted, shelved.linted.context_set
    values = {
        "shelved": shelved,
        "linted": linted,
        "shelf": shelved.shelf,
        "mandate": files.mandate and files.mandate.value,
        "key": files.answer_key and files.answer_key.value,
        "sheet": findings,
        "runs": site.runs_of(shelved),
    }
    menu = site_menu(site, shelved.address)
    objective = files.mandate.value.objective if files.mandate else ""
    search = (
        Searchable(site.t("Context set"), objective, objective) if findings.number == 1 else None
    )
    return View(files.name, "context_set.html", values, menu, trail(site, None), search=search)


def _costs(site: Site, shelved: ShelvedSet, sheet: Sheet[str]) -> View:
    above = [*trail(site, None), PageListing(shelved.linted.context_set.name, shelved.address)]
    values = {"costs": shelved.costs, "sheet": sheet}
    return View(site.t("Cost lines"), "costs.html", values, site_menu(site, ""), above)
