"""The lists of runs, and a page for each run."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.site.catalogue import RUNS, ShelvedRun, ShelvedSet, Site
from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import Page, PageListing, Sheet, View, sheets
from bundlegate.site.pages.lists import paged

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Outcome
    from bundlegate.formats.work import ModelActivity


class Worked(NamedTuple):
    """What the models did for one approach."""

    approach_id: str
    work: "ModelActivity"


def pages(site: Site) -> Iterator[Page]:
    if site.runs:
        for sheet in sheets(site.runs, RUNS):
            yield Page(sheet.address, partial(_all_runs, site, sheet))
    for shelf in site.shelves:
        if runs := site.runs_of(shelf):
            yield from paged(site, shelf, site.t("Runs"), "runs.html", runs, shelf.own("runs"))
    for shelved in site.runs:
        yield Page(shelved.address, partial(_run, site, shelved))


def run_menu(site: Site, shelved: ShelvedRun, here: str) -> str:
    entries = [
        PageListing(site.t("The run"), shelved.address),
        *(
            PageListing(proposal.proposal.measure, shelved.memos[outcome.approach_id])
            for proposal, outcome in shelved.run.evaluations
        ),
    ]
    return site_menu(site, here, shelved.run.config.run_id, entries)


def run_trail(site: Site, shelved: ShelvedRun) -> list[PageListing]:
    if isinstance(owner := shelved.owner, ShelvedSet):
        return [*trail(site, None), PageListing(owner.linted.context_set.name, owner.address)]
    return trail(site, owner)


def _all_runs(site: Site, sheet: Sheet[ShelvedRun]) -> View:
    title = site.t("Runs")
    return View(title, "runs.html", {"sheet": sheet}, site_menu(site, RUNS), trail(site, None))


def _run(site: Site, shelved: ShelvedRun) -> View:
    run = shelved.run
    lines = run.settlement.approaches if run.settlement else ()
    worked = [
        *(Worked(e.outcome.approach_id, _work_of(e.outcome)) for e in run.evaluations),
        *(Worked(line.approach_id, line.work) for line in lines if line.work),
    ]
    values = {
        "shelved": shelved,
        "config": run.config,
        "announcement": run.config.announcement,
        "attempts": [(id, attempt) for id, work in worked for attempt in work.attempts],
        "outside": [(id, call) for id, work in worked for call in work.external_calls],
        "tool_calls": sum(len(work.tool_calls) for _, work in worked),
    }
    title = site.t("Run: {id}", id=run.config.run_id)
    menu = run_menu(site, shelved, shelved.address)
    return View(title, "run.html", values, menu, run_trail(site, shelved))


def _work_of(outcome: "Outcome") -> "ModelActivity":
    from bundlegate.formats.work import ModelActivity

    return ModelActivity(
        attempts=outcome.attempts,
        tool_calls=outcome.tool_calls,
        external_calls=outcome.provenance.external_calls,
    )
