"""The measures that wait for a verdict, and the answers that were given, by expert."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.site.addresses import list_page_address
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import ROWS_PER_PAGE, ListPage, Page, View, paginate
from bundlegate.site.site_model import GIVEN, WAITING, Site

if TYPE_CHECKING:
    from bundlegate.formats.standing import Answer, Standing


class Row(NamedTuple):
    expert: str  # empty if there is none
    measure: "Standing"
    answer: "Answer | None" = None


class Name(NamedTuple):
    """An entry in the index of experts, which leads to the first of their rows."""

    expert: str
    rows: int
    address: str
    first_row: int


def pages(site: Site) -> Iterator[Page]:
    if not (site.measures and (standings := site.measures.standings).measures):
        return
    pending = sorted(standings.pending, key=lambda each: each.state != "waiting")
    waiting = [Row(expert, each) for each in pending for expert in each.experts or [""]]
    answers = [(answer, each) for each in standings.measures for answer in each.answers]
    answers.sort(key=lambda pair: pair[0].given_at, reverse=True)
    given = [Row(answer.by, measure, answer) for answer, measure in answers]
    for rows, address in ((waiting, WAITING), (given, GIVEN)):
        rows.sort(key=lambda row: (not row.expert, row.expert.casefold()))
        names = _index(rows, address)
        for list_page in paginate(rows, address):
            yield Page(list_page.address, partial(_listing, site, list_page, names))


def _index(rows: Sequence[Row], address: str) -> list[Name]:
    names, first = [], 0
    for count in Counter(row.expert.casefold() for row in rows).values():
        page = list_page_address(address, first // ROWS_PER_PAGE + 1)
        names.append(Name(rows[first].expert, count, page, first))
        first += count
    return names


def _listing(site: Site, list_page: ListPage[Row], names: Sequence[Name]) -> View:
    is_given = list_page.first_address == GIVEN
    title = site.t("Verdicts given") if is_given else site.t("Verdicts waiting")
    values = {"list_page": list_page, "is_given": is_given, "names": names}
    menu = site_menu(site, list_page.first_address)
    return View(title, "verdicts.html", values, menu, trail(site, None))
