"""Everything that the site shows, with the addresses by which pages link to each other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import SiteSettings
from bundlegate.site.addresses import FRONT, OWN, Names, plain_name
from bundlegate.site.shelf import Shelf
from bundlegate.site.words import Words

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run

RUNS = f"{OWN}/runs.html"


class ShelvedRun(NamedTuple):
    run: "Run"
    address: str
    memos: Mapping[str, str]  # the address for each evaluated approach
    shelf: Shelf | None  # None if its bundle is not on this site


class Site:
    def __init__(
        self,
        report: LintReport,
        runs: "Sequence[Run]",
        settings: SiteSettings,
        digests: Mapping[str, str],
    ) -> None:
        self.report, self.settings = report, settings
        self.t = Words(settings.language)
        names = Names((FRONT, OWN))
        self.shelves = [
            Shelf(linted, names.claim(bundle_id := linted.bundle.bundle_id), digests.get(bundle_id))
            for linted in report.bundles
        ]
        namesakes = defaultdict(list)
        for shelf in self.shelves:
            namesakes[shelf.bundle.bundle_id].append(shelf)
        self._by_id = {key: shelves[0] for key, shelves in namesakes.items() if len(shelves) == 1}

        run_names = Names()
        oldest_first = sorted(runs, key=lambda run: run.config.started_at)
        self.runs = [self._shelve(run, run_names) for run in oldest_first][::-1]
        self._runs_of: dict[Shelf | None, list[ShelvedRun]] = defaultdict(list)
        for shelved in self.runs:
            self._runs_of[shelved.shelf].append(shelved)

    def shelf(self, bundle_id: str) -> Shelf | None:
        """None also if two bundles have the id."""
        return self._by_id.get(bundle_id)

    def runs_of(self, shelf: Shelf) -> Sequence[ShelvedRun]:
        """Newest first."""
        return self._runs_of.get(shelf, ())

    def _shelve(self, run: "Run", names: Names) -> ShelvedRun:
        folder = names.claim(f"{OWN}/runs/{plain_name(run.config.run_id)}")
        address = names.claim(f"{folder}/index", ".html")
        approaches = (evaluation.outcome.approach_id for evaluation in run.evaluations)
        memos = {id: names.claim(f"{folder}/{plain_name(id)}", ".html") for id in approaches}
        return ShelvedRun(run, address, memos, self.shelf(run.config.announcement.reads.bundle_id))
