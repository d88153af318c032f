"""Starts a bundle, or adds to one that it started. Everything is written at the end, or nothing."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from bundlegate.app.lint import places_to_search, policy_of
from bundlegate.app.workspace import Workspace
from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.documents import ingest_documents
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.prices.sources import derive_from_path
from bundlegate.authoring.scaffold.bundle import Scaffold, project_id_of
from bundlegate.authoring.scaffold.draft_bundle import bundle_after
from bundlegate.authoring.scaffold.language import Language
from bundlegate.authoring.scaffold.measure_sheet import read_measure_sheet
from bundlegate.authoring.scaffold.measures import (
    PROJECTED,
    GradedMeasure,
    approach_called,
    grade,
    merge_measures,
)
from bundlegate.authoring.scaffold.questions import Question
from bundlegate.authoring.scaffold.report import InitReport
from bundlegate.authoring.scaffold.template import copy_template
from bundlegate.authoring.scaffold.typed_measure import SAVING, TypedMeasure, read_share
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.phrases import join_names
from bundlegate.compiler.calculations import context_for
from bundlegate.compiler.edits import apply
from bundlegate.compiler.load.discover import discover
from bundlegate.compiler.load.gather import gather
from bundlegate.formats.bundle import INDEX, Bundle
from bundlegate.formats.derivation import Derivation
from bundlegate.validator.context import ValidationContext


class InitRequest(NamedTuple):
    folder: Path
    project_id: str | None = None
    language: Language | None = None
    objective: str | None = None
    template: Path | None = None
    prices: Path | None = None
    sheet_options: SheetOptions = SheetOptions()
    ceiling: str | None = None
    documents: Sequence[Path] = ()
    answers: Mapping[Question, str] = {}
    measure: TypedMeasure | None = None
    measure_sheet: Path | None = None
    approaches: Sequence[str] = ()
    dimension: str | None = None


class Interviewer(Protocol):
    """Asks a person for what the request leaves out."""

    def ask_project_id(self) -> str: ...

    def ask_open_questions(self, session: "InitSession") -> None: ...


def init(
    workspace: Workspace,
    request: InitRequest,
    interviewer: Interviewer | None = None,
    other_drafts: Sequence[Draft] = (),
) -> InitReport:
    """`other_drafts` hold changes outside the bundle, which are written together with it."""
    draft = Draft(workspace.path(request.folder))
    scaffold = Scaffold(draft, _project_id(draft, request.project_id, interviewer))
    session = InitSession(workspace, scaffold, request)
    # All that can be refused comes before the questions, so that no typed answer is lost.
    session.take_request()
    if interviewer:
        interviewer.ask_open_questions(session)
    scaffold.choose_language(request.language, workspace.settings.site.language)

    report, drafts = session.report, (draft, *other_drafts)
    report.open_questions = scaffold.list_open_questions()
    apply(draft.root, [edit for each in drafts for edit in each.edits()])
    report.files = [(each.root / path).as_posix() for each in drafts for path in each.changes]
    return report


class InitSession:
    """The steps that options and the interview share. One that is refused changes nothing."""

    def __init__(self, workspace: Workspace, scaffold: Scaffold, request: InitRequest) -> None:
        self.workspace, self.scaffold, self.request = workspace, scaffold, request
        self.report = InitReport(request.folder)

    def take_request(self) -> None:
        workspace, scaffold, request = self.workspace, self.scaffold, self.request
        scaffold.start()
        scaffold.choose_language(request.language, workspace.settings.site.language)
        if request.measure:
            self._check_is_complete(request.measure)
        if request.objective:
            scaffold.set_objective(request.objective)
        if request.template:
            folder = workspace.path(request.template)
            origin = _from_root(workspace, folder)
            self.report.notes += copy_template(scaffold.draft, folder, origin, scaffold.language)
        scaffold.add_placeholders()
        if request.prices:
            self.read_prices(request.prices, request.sheet_options)
        for question, words in request.answers.items():
            scaffold.answer(question, words)
        if request.documents:
            paths, now = workspace.paths(*request.documents), workspace.timestamp()
            self.report.ingested = ingest_documents(scaffold.draft, paths, now, workspace.step)
        if request.ceiling:
            self.set_ceiling(request.ceiling)
        if request.measure_sheet:
            self.read_measures(request.measure_sheet)
        if request.measure:
            self.add_measure(request.measure)
        for approach in request.approaches:
            scaffold.add_approach(approach)
        if request.dimension:
            scaffold.set_dimension(request.dimension)
        self._project_a_stated_measure()

    def read_prices(self, sheet: Path, options: SheetOptions) -> Derivation:
        with self.workspace.step(f"Reading {sheet}"):
            path = self.workspace.path(sheet)
            derivation = derive_from_path(path, self.scaffold.project_id, options)
        self.scaffold.set_baseline(derivation.baseline)
        self.report.derivation = derivation
        return derivation

    def set_ceiling(self, share: str) -> None:
        """Set the baseline's ceiling, and grade again each measure that states a saving."""
        self.scaffold.set_ceiling(read_share(share))
        context, earlier = self._context(), self.report.measures
        for approach in self.scaffold.mandate.approaches:
            if (graded := grade(approach, context)).judgement:
                earlier[approach.id] = earlier.get(approach.id, graded)._replace(
                    answer=graded.answer
                )

    def add_measure(self, measure: TypedMeasure) -> GradedMeasure:
        """Add a measure, or change the given keys of the one that has this name."""
        approaches = self.scaffold.mandate.approaches
        if not any(it.id == PROJECTED or it.codes for it in approaches):
            measure = measure._replace(texts={"id": PROJECTED, **measure.texts})
        return self._merge([measure])[0]

    def read_measures(self, sheet: Path) -> list[GradedMeasure]:
        currency = self.scaffold.needed_baseline("a measure").currency
        with self.workspace.step(f"Reading {sheet}"):
            mark = self.request.sheet_options.decimal_mark
            measures, notes = read_measure_sheet(self.workspace.path(sheet), currency, mark)
            graded = self._merge(measures)
        read = {each.approach.id for each in graded}
        if others := [it.id for it in self.scaffold.mandate.approaches if it.id not in read]:
            notes.append(f"Not in {sheet.name}, and kept in the mandate: {join_names(others)}")
        self.report.notes += notes
        return graded

    def _project_a_stated_measure(self) -> None:
        """Write a missing validator-input.json from a measure that the mandate already states."""
        scaffold = self.scaffold
        stated = [each for each in scaffold.mandate.approaches if each.codes]
        if stated and scaffold.baseline and not scaffold.candidate:
            context = self._context()
            graded = (grade(approach, context) for approach in stated)
            scaffold.set_measures(
                [each for each in graded if each.judgement and not each.judgement.is_surely_wrong]
            )

    def _merge(self, measures: Sequence[TypedMeasure]) -> list[GradedMeasure]:
        baseline = self.scaffold.needed_baseline("a measure")
        approaches = self.scaffold.mandate.approaches
        graded = merge_measures(measures, approaches, baseline, self._context())
        self.scaffold.set_measures(graded)
        for each in graded:
            earlier = self.report.measures.get(each.approach.id, each)
            change = each.change if earlier.change == "unchanged" else earlier.change
            self.report.measures[each.approach.id] = each._replace(change=change)
        return graded

    def _check_is_complete(self, measure: TypedMeasure) -> None:
        keys = measure.texts.keys()
        is_known = approach_called(measure.label, self.scaffold.mandate.approaches)
        if not is_known and not ("affected_codes" in keys and keys & {SAVING, "calculation"}):
            raise UsageError(
                "for a new measure, --measure, --codes and --saving or --calculation go together"
            )

    def _context(self) -> ValidationContext:
        """What a measure is held against: the bundle as it will be once it is written."""
        bundle = bundle_after(self.scaffold.draft, self._stored_bundle)
        context = context_for(bundle, None, self.workspace.now())
        self.report.currency = context.currency
        return context

    @cached_property
    def _stored_bundle(self) -> Bundle | None:
        workspace, root = self.workspace, self.scaffold.draft.root
        if not (root / INDEX).exists():
            return None
        places = places_to_search(workspace, [root])
        gathered = gather(discover([root]), places, policy_of(workspace), workspace.cache)
        if not gathered.bundles:
            raise Refusal(f"lint.exclude leaves out {root}, so its measures cannot be graded")
        return gathered.bundles[0]


def _project_id(draft: Draft, given: str | None, interviewer: Interviewer | None) -> str:
    known = project_id_of(draft)
    if known and given and known != given:
        raise Refusal(f"{draft.root} is the project '{known}', not '{given}'")
    project_id = known or given or (interviewer and interviewer.ask_project_id())
    if not project_id:
        raise UsageError("init needs --project-id")
    return project_id


def _from_root(workspace: Workspace, template: Path) -> str:
    root, folder = workspace.root.resolve(), template.resolve()
    if not folder.is_relative_to(root):
        raise Refusal(f"{template} is outside this repository, where lint cannot see it change")
    return folder.relative_to(root).as_posix()
