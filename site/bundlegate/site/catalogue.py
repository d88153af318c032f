"""Everything that the site shows, with the addresses by which pages link to each other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.formats.reports import LintedSet, LintReport
from bundlegate.formats.settings import SiteSettings
from bundlegate.site.addresses import FRONT, OWN, Names, plain_name
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.costs import Costs
from bundlegate.site.page import sheets
from bundlegate.site.review_queue import ShelvedDocket
from bundlegate.site.translator import Translator

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.verdict import ReviewQueue

RUNS = f"{OWN}/runs.html"
WAITING = f"{OWN}/verdicts.html"
GIVEN = f"{OWN}/verdicts-given.html"


@dataclass(frozen=True, eq=False)
class ShelvedSet:
    linted: LintedSet
    address: str
    shelf: BundlePages | None  # of the bundle that it names
    costs: Costs | None


class ShelvedRun(NamedTuple):
    run: "Run"
    address: str
    memos: Mapping[str, str]  # the address for each evaluated approach
    shelf: BundlePages | None  # of the bundle that it read, if that is on this site
    owner: BundlePages | ShelvedSet | None  # whose project it is

    @property
    def currency(self) -> str:
        priced = self.run.settlement or self.run.config.announcement.anchoring
        return priced.currency if priced else ""

    def has_changed(self, digests: Mapping[str, str]) -> bool:
        """Whether the bundle on the site is known to differ from the one that the run read."""
        if self.shelf is None or self.shelf is not self.owner:
            return False
        digest = digests.get(self.shelf.bundle.bundle_id)
        return digest not in (None, self.run.config.artefact_digest)


class Site:
    def __init__(
        self,
        report: LintReport,
        runs: "Sequence[Run]",
        settings: SiteSettings,
        docket: "ReviewQueue | None",
    ) -> None:
        self.report, self.settings = report, settings
        self.t = Translator(settings.language)
        names = Names([OWN, *(sheet.address for sheet in sheets(report.parts, FRONT))])
        self.shelves = [
            BundlePages(linted, names.claim(linted.bundle.bundle_id)) for linted in report.bundles
        ]
        self.sets = [self._shelve_set(linted, names) for linted in report.context_sets]
        oldest_first = sorted(runs, key=lambda run: run.config.started_at)
        self.runs = [self._shelve_run(run, names) for run in oldest_first][::-1]
        self._runs_of: dict[BundlePages | ShelvedSet | None, list[ShelvedRun]] = defaultdict(list)
        for shelved in self.runs:
            self._runs_of[shelved.owner].append(shelved)
        memos = {
            outcome.verdict_id: shelved.memos[outcome.approach_id]
            for shelved in reversed(self.runs)
            for _, outcome in shelved.run.evaluations
        }
        self.docket = ShelvedDocket(docket, WAITING, memos) if docket and docket.proposals else None

    def runs_of(self, owner: BundlePages | ShelvedSet) -> Sequence[ShelvedRun]:
        """Newest first."""
        return self._runs_of.get(owner, ())

    def _shelve_set(self, linted: LintedSet, names: Names) -> ShelvedSet:
        folder = names.claim(f"{OWN}/sets/{plain_name(linted.context_set.name)}")
        root = linted.target and linted.target.bundle.root
        shelf = next((shelf for shelf in self.shelves if shelf.bundle.root == root), None)
        own = linted.context_set.baseline
        inherited = shelf.costs if shelf else None
        costs = Costs(own.value, f"{folder}/costs.html") if own else inherited
        return ShelvedSet(linted, f"{folder}/index.html", shelf, costs)

    def _shelve_run(self, run: "Run", names: Names) -> ShelvedRun:
        folder = names.claim(f"{OWN}/runs/{plain_name(run.config.run_id)}")
        address = names.claim(f"{folder}/index", ".html")
        approaches = (evaluation.outcome.approach_id for evaluation in run.evaluations)
        memos = {id: names.claim(f"{folder}/{plain_name(id)}", ".html") for id in approaches}
        announcement = run.config.announcement
        namesakes = [s for s in self.shelves if s.bundle.bundle_id == announcement.reads.bundle_id]
        if len(namesakes) != 1:
            return ShelvedRun(run, address, memos, None, None)
        return ShelvedRun(run, address, memos, namesakes[0], self._owner(run, namesakes[0]))

    def _owner(self, run: "Run", shelf: BundlePages) -> BundlePages | ShelvedSet | None:
        """A record names no set, so a set's run is known by its bundle, project and mandate."""
        project_id, mandate = run.config.announcement.project_id, run.config.announcement.mandate
        sets = [
            shelved
            for shelved in self.sets
            if shelved.shelf is shelf and shelved.linted.context_set.project_id == project_id
        ]
        for shelved in sets:
            if (ordered := shelved.linted.context_set.mandate) and ordered.value == mandate:
                return shelved
        if shelf.bundle.project_id == project_id or not (sets or shelf.bundle.project_id):
            return shelf
        return sets[0] if len(sets) == 1 else None
