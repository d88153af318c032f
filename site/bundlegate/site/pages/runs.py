"""The lists of runs, and a page for each run."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import ListPage, NavLink, Page, View, paginate
from bundlegate.site.pages.lists import list_pages
from bundlegate.site.site_model import RUNS, PortfolioPages, RunPages, SetPages, Site
from bundlegate.site.translator import Translator

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Outcome
    from bundlegate.formats.work import ModelActivity


class ApproachActivity(NamedTuple):
    """What the models did for one approach."""

    approach_id: str
    work: "ModelActivity"


def pages(site: Site) -> Iterator[Page]:
    if site.runs:
        for list_page in paginate(site.runs, RUNS):
            yield Page(list_page.address, partial(_all_runs, site, list_page))
    for bundle_pages in site.bundles:
        if runs := site.runs_of(bundle_pages):
            yield from list_pages(
                site,
                bundle_pages,
                site.t("Runs"),
                "runs.html",
                runs,
                bundle_pages.generated("runs"),
            )
    for run_pages in (*site.runs, *site.checks):
        yield Page(run_pages.address, partial(_run, site, run_pages))
    for portfolio_pages in site.portfolios:
        yield Page(portfolio_pages.address, partial(_run_over_several, site, portfolio_pages))


def run_menu(site: Site, run_pages: RunPages, here: str) -> str:
    return site_menu(site, here, run_pages.run.config.run_id, run_pages.menu)


def run_trail(site: Site, run_pages: RunPages) -> list[NavLink]:
    if isinstance(owner := run_pages.owner, SetPages):
        return [*trail(site, None), NavLink(owner.linted.context_set.name, owner.address)]
    return trail(site, owner)


def _all_runs(site: Site, list_page: ListPage[RunPages]) -> View:
    title = site.t("Runs")
    return View(
        title, "runs.html", {"list_page": list_page}, site_menu(site, RUNS), trail(site, None)
    )


def _run(site: Site, run_pages: RunPages) -> View:
    run = run_pages.run
    lines = run.settlement.approaches if run.settlement else ()
    activities = [
        *(ApproachActivity(e.outcome.approach_id, _work_of(e.outcome)) for e in run.evaluations),
        *(ApproachActivity(line.approach_id, line.work) for line in lines if line.work),
    ]
    values = {
        "run_pages": run_pages,
        "config": run.config,
        "announcement": run.config.announcement,
        "contacts": [_contact(each, site.t) for each in run.config.announcement.contacts],
        "attempts": [(id, attempt) for id, work in activities for attempt in work.attempts],
        "outside": [(id, call) for id, work in activities for call in work.external_calls],
        "tool_calls": sum(len(work.tool_calls) for _, work in activities),
    }
    title = site.t("Run: {id}", id=run.config.run_id)
    if run_pages.is_check:
        title = site.t("The mandate's own figures")
    menu = run_menu(site, run_pages, run_pages.address)
    return View(title, "run.html", values, menu, run_trail(site, run_pages))


def _run_over_several(site: Site, portfolio_pages: PortfolioPages) -> View:
    portfolio = portfolio_pages.portfolio
    values = {
        "portfolio": portfolio,
        "part_pages": portfolio_pages.parts,
        "used": sum(settlement.token_usage.total for settlement in portfolio.settlements),
        "goals": site.measures.goals_now(portfolio) if site.measures else (),
    }
    title, menu = site.t("Run: {id}", id=portfolio.run_id), site_menu(site, RUNS)
    return View(title, "run_over_several.html", values, menu, trail(site, None))


def _contact(english: str, t: Translator) -> str:
    """Word a contact in the site's language. A record holds only its English text."""
    if english == "Microsoft Entra, to sign in":
        return t("Microsoft Entra, to sign in")
    what, at, where = english.partition(" at ")
    if server := re.fullmatch("MCP server (.*)", what):
        what = t("MCP server {name}", name=server[1])
    if program := re.fullmatch("the program (.*)", where):
        where = t("the program {name}", name=program[1])
    return t("{what} at {where}", what=what, where=where) if at else english


def _work_of(outcome: "Outcome") -> "ModelActivity":
    from bundlegate.formats.work import ModelActivity

    return ModelActivity(
        attempts=outcome.attempts,
        tool_calls=outcome.tool_calls,
        external_calls=outcome.provenance.external_calls,
    )
