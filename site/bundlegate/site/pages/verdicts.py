"""The verdicts that wait and those that are given, by expert."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.site.catalogue import GIVEN, WAITING, Site
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import Page, Sheet, View, sheets

if TYPE_CHECKING:
    from bundlegate.formats.verdict import ProposalSummary, Verdict


class Row(NamedTuple):
    expert: str  # empty if there is none
    subject: "ProposalSummary"
    verdict: "Verdict | None" = None
    has_draft: bool = False


def pages(site: Site) -> Iterator[Page]:
    if not (docket := site.docket):
        return
    waiting = [
        Row(expert, subject, has_draft=has_draft)
        for subject, experts, has_draft in reversed(docket.waiting)
        for expert in experts or [""]
    ]
    newest_first = sorted(docket.answered, key=lambda verdict: verdict.given_at, reverse=True)
    given = [Row(verdict.by, verdict.proposal, verdict) for verdict in newest_first]
    for rows, address in ((waiting, WAITING), (given, GIVEN)):
        rows.sort(key=lambda row: (not row.expert, row.expert.casefold()))
        for sheet in sheets(rows, address):
            yield Page(sheet.address, partial(_listing, site, sheet))


def _listing(site: Site, sheet: Sheet[Row]) -> View:
    is_given = sheet.first_address == GIVEN
    title = site.t("Verdicts given") if is_given else site.t("Verdicts waiting")
    values = {"sheet": sheet, "is_given": is_given}
    menu = site_menu(site, sheet.first_address)
    return View(title, "verdicts.html", values, menu, trail(site, None))
