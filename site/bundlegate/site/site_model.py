"""Everything that the site shows, with the addresses by which pages link to each other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.formats.bundle import Document, split_citation
from bundlegate.formats.reports import LintedSet, LintReport, SiteMeasures
from bundlegate.formats.settings import SiteSettings
from bundlegate.site.addresses import FRONT, GENERATED, UniqueNames, safe_file_name
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.cost_table import CostTable
from bundlegate.site.page import NavLink, paginate
from bundlegate.site.translator import Translator

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Evaluation, Run
    from bundlegate.formats.portfolio import Portfolio
    from bundlegate.formats.standing import Answer
    from bundlegate.site.measure_pages import MeasurePages

PORTFOLIO = f"{GENERATED}/portfolio.html"
RUNS = f"{GENERATED}/runs.html"
WAITING = f"{GENERATED}/verdicts.html"
GIVEN = f"{GENERATED}/verdicts-given.html"


@dataclass(frozen=True, eq=False)
class SetPages:
    """A context set with the addresses of its pages."""

    linted: LintedSet
    address: str
    bundle_pages: BundlePages | None  # of the bundle that it names
    costs: CostTable | None


class RunPages(NamedTuple):
    """A recorded run with the addresses of its page and its memos."""

    run: "Run"
    address: str
    evaluations: "Mapping[str, Evaluation]"  # by approach
    memos: Mapping[str, str]  # the address for each evaluated approach
    menu: Sequence[NavLink]  # the run and its memos
    bundle_pages: BundlePages | None  # of the bundle that it read, if that is on this site
    owner: BundlePages | SetPages | None  # whose project it is
    references: Mapping[str, BundlePages] = {}  # those that it read and that are on this site
    is_check: bool = False  # the mandate's stated figures as they settle today, and no recorded run

    def locate(self, citation: str) -> tuple[BundlePages, Document] | None:
        """Find a cited file, which may be in a reference bundle."""
        name, path = split_citation(citation, self.references)
        bundle_pages = self.references.get(name, self.bundle_pages)
        document = bundle_pages and bundle_pages.bundle.documents.get(path)
        return (bundle_pages, document) if bundle_pages and document else None

    @property
    def currency(self) -> str:
        priced = self.run.settlement or self.run.config.announcement.anchoring
        return priced.currency if priced else ""

    def has_changed(self, digests: Mapping[str, str]) -> bool:
        """Whether a bundle on the site is known to differ from the one that the run read."""
        for read in self.run.config.announcement.reads.references.values():
            if digests.get(read.bundle_id, read.artefact_digest) != read.artefact_digest:
                return True
        if self.bundle_pages is None or self.bundle_pages is not self.owner:
            return False
        digest = digests.get(self.bundle_pages.bundle.bundle_id)
        return digest not in (None, self.run.config.artefact_digest)


class PortfolioPages(NamedTuple):
    """A run over several bundles, with the address of its page."""

    portfolio: "Portfolio"
    address: str
    parts: Mapping[str, RunPages]  # by run id


class Site:
    """The bundles, context sets, runs and verdicts of one build."""

    def __init__(self, report: LintReport, measures: SiteMeasures, settings: SiteSettings) -> None:
        self.report, self.settings = report, settings
        self.t = Translator(settings.language)
        names = UniqueNames(
            [GENERATED, *(list_page.address for list_page in paginate(report.parts, FRONT))]
        )
        self.bundles = [
            BundlePages(linted, names.claim(linted.bundle.bundle_id)) for linted in report.bundles
        ]
        self._with_id: dict[str, list[BundlePages]] = defaultdict(list)
        self._named_by: dict[Path, list[BundlePages]] = defaultdict(list)
        self._at = {each.bundle.root: each for each in self.bundles}
        for each in self.bundles:
            self._with_id[each.bundle.bundle_id].append(each)
            for reference in self.references_of(each):
                self._named_by[reference.bundle.root].append(each)
        self.sets = [self._set_pages(linted, names) for linted in report.context_sets]
        oldest_first = sorted(measures.runs, key=lambda run: run.config.started_at)
        self.runs = [self._run_pages(run, names) for run in oldest_first][::-1]
        self._runs_of: dict[BundlePages | SetPages | None, list[RunPages]] = defaultdict(list)
        for run_pages in self.runs:
            self._runs_of[run_pages.owner].append(run_pages)
        self.checks = [self._run_pages(r, names)._replace(is_check=True) for r in measures.checks]
        self.check_of = {run_pages.owner: run_pages for run_pages in self.checks}
        by_id = {run_pages.run.config.run_id: run_pages for run_pages in self.runs}
        self.portfolios = [
            PortfolioPages(
                portfolio,
                names.claim(f"{GENERATED}/runs/{safe_file_name(portfolio.run_id)}") + "/index.html",
                {m.run_id: by_id[m.run_id] for m in portfolio.bundles if m.run_id in by_id},
            )
            for portfolio in measures.portfolios
        ]
        self.portfolio_of = {run_id: each for each in self.portfolios for run_id in each.parts}
        self.only_touched = measures.only_touched
        self.measures: MeasurePages | None = None
        standings, plan = measures.standings, measures.funding
        self.funding = plan if standings and standings.measures else None
        if standings and plan and (standings.measures or standings.remarks):
            from bundlegate.site import measure_pages  # with pydantic, which a plain site can spare

            self.measures = measure_pages.MeasurePages(
                standings, [*self.runs, *self.checks], report, plan.rates
            )

    def runs_of(self, owner: BundlePages | SetPages) -> Sequence[RunPages]:
        """The runs of a bundle or a set, newest first."""
        return self._runs_of.get(owner, ())

    def references_of(self, project: BundlePages) -> list[BundlePages]:
        roots = dict.fromkeys(each.root for each in project.bundle.references.values())
        return [self._at[root] for root in roots if root in self._at]

    def projects_naming(self, reference: BundlePages) -> Sequence[BundlePages]:
        return self._named_by.get(reference.bundle.root, ())

    def address_of_answer(self, answer: "Answer") -> str | None:
        """Find the page of an answer's concept, or else the memo of the proposal that it is on."""
        for each in self.bundles if answer.path else ():
            if (each.bundle.project_id or each.bundle.bundle_id) == answer.project_id:
                return each.addresses.get(answer.path)
        return self.measures.memos.get(answer.verdict_id) if self.measures else None

    def _set_pages(self, linted: LintedSet, names: UniqueNames) -> SetPages:
        folder = names.claim(f"{GENERATED}/sets/{safe_file_name(linted.context_set.name)}")
        bundle_pages = self._at.get(linted.target.bundle.root) if linted.target else None
        own = linted.context_set.baseline
        inherited = bundle_pages.costs if bundle_pages else None
        costs = CostTable(own.value, f"{folder}/costs.html") if own else inherited
        return SetPages(linted, f"{folder}/index.html", bundle_pages, costs)

    def _run_pages(self, run: "Run", names: UniqueNames) -> RunPages:
        folder = names.claim(f"{GENERATED}/runs/{safe_file_name(run.config.run_id)}")
        address = names.claim(f"{folder}/index", ".html")
        evaluations = {each.outcome.approach_id: each for each in run.evaluations}
        memos = {id: names.claim(f"{folder}/{safe_file_name(id)}", ".html") for id in evaluations}
        menu = [NavLink(self.t("The run"), address)]
        menu += (NavLink(e.proposal.proposal.measure, memos[id]) for id, e in evaluations.items())
        unplaced = RunPages(run, address, evaluations, memos, menu, None, None)
        announcement = run.config.announcement
        same_id = self._with_id.get(announcement.reads.bundle_id, [])
        if len(same_id) != 1:
            return unplaced
        references = {
            name: bundle_pages
            for name, read in announcement.reads.references.items()
            for bundle_pages in self._with_id.get(read.bundle_id, ())
        }
        owner = self._owner(run, same_id[0])
        return unplaced._replace(bundle_pages=same_id[0], owner=owner, references=references)

    def _owner(self, run: "Run", bundle_pages: BundlePages) -> BundlePages | SetPages | None:
        """Find the bundle or set that a run was made for. A record does not name its set."""
        project_id, mandate = run.config.announcement.project_id, run.config.announcement.mandate
        sets = [
            set_pages
            for set_pages in self.sets
            if set_pages.bundle_pages is bundle_pages
            and set_pages.linted.context_set.project_id == project_id
        ]
        for set_pages in sets:
            if (ordered := set_pages.linted.context_set.mandate) and ordered.value == mandate:
                return set_pages
        if bundle_pages.bundle.project_id == project_id or not (
            sets or bundle_pages.bundle.project_id
        ):
            return bundle_pages
        return sets[0] if len(sets) == 1 else None
