"""The verdicts that wait and those that are given, by expert."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import ListPage, Page, View, paginate
from bundlegate.site.site_model import GIVEN, WAITING, Site

if TYPE_CHECKING:
    from bundlegate.formats.verdict import ProposalSummary, Verdict


class Row(NamedTuple):
    expert: str  # empty if there is none
    subject: "ProposalSummary"
    verdict: "Verdict | None" = None
    has_draft: bool = False


def pages(site: Site) -> Iterator[Page]:
    if not (verdict_pages := site.verdict_pages):
        return
    waiting = [
        Row(expert, subject, has_draft=has_draft)
        for subject, experts, has_draft in reversed(verdict_pages.waiting)
        for expert in experts or [""]
    ]
    newest_first = sorted(
        verdict_pages.answered, key=lambda verdict: verdict.given_at, reverse=True
    )
    given = [Row(verdict.by, verdict.proposal, verdict) for verdict in newest_first]
    for rows, address in ((waiting, WAITING), (given, GIVEN)):
        rows.sort(key=lambda row: (not row.expert, row.expert.casefold()))
        for list_page in paginate(rows, address):
            yield Page(list_page.address, partial(_listing, site, list_page))


def _listing(site: Site, list_page: ListPage[Row]) -> View:
    is_given = list_page.first_address == GIVEN
    title = site.t("Verdicts given") if is_given else site.t("Verdicts waiting")
    values = {"list_page": list_page, "is_given": is_given}
    menu = site_menu(site, list_page.first_address)
    return View(title, "verdicts.html", values, menu, trail(site, None))
