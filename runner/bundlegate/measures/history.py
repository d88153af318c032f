"""What a standing is worked out from: the ledger's history, and each project as it is now."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import NamedTuple, Self

from bundlegate.formats.announcement import RunSource
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import split_citation
from bundlegate.formats.costs import Baseline, Candidate
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.formats.manifest import ManifestFile
from bundlegate.formats.outbox import Run
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.formats.result import MeasuredResult
from bundlegate.formats.settings import Experts
from bundlegate.formats.standing import Answer, Proposed
from bundlegate.formats.verdict import MeasureKey, ProposalSummary, Verdict

SET_CHECK = "gate-set-"  # starts the id of the run that settles a context set's mandate


@dataclass(frozen=True)
class History:
    """The ledger's records, in any order, with who may judge what and when they were read."""

    proposals: Sequence[Proposed] = ()  # only each measure's latest needs more than its summary
    verdicts: Sequence[Verdict] = ()
    results: Sequence[MeasuredResult] = ()
    experts: Experts = field(default_factory=dict)
    as_of: datetime | None = None
    # Opens a run's path, if that is still there and lies outside the configured roots.
    projects_at: Callable[[str], Sequence["Project"]] = field(default=lambda path: ())

    @cached_property
    def answers(self) -> Mapping[str, Sequence[Answer]]:
        """The confirmed verdicts, by project. A copy of a file counts once."""
        # A format 1 verdict does not say what sum it was on, but its proposal's record does.
        sums = {
            (each.summary.run_id, each.summary.verdict_id): each.summary.sum_id
            for each in self.proposals
        }
        by_project: dict[str, dict[object, Answer]] = defaultdict(dict)
        for verdict in self.verdicts:
            if verdict.confirmed:
                on = verdict.proposal
                answer = _as_answer(verdict, on.sum_id or sums.get((on.run_id, on.verdict_id), ""))
                said = answer.name, answer.by, answer.decision, answer.rate, answer.reason
                by_project[on.project_id][*said, answer.replaces, answer.overrule] = answer
        return {project: list(answers.values()) for project, answers in by_project.items()}

    @cached_property
    def results_by_project(self) -> Mapping[str, Sequence[MeasuredResult]]:
        by_project = defaultdict(list)
        for result in self.results:
            for project_id in {share.proposal.project_id for share in result.measures}:
                by_project[project_id].append(result)
        return by_project

    @cached_property
    def sources(self) -> Mapping[tuple[str, str], RunSource]:
        """What each project and bundle was last run from, where a run says."""
        known = sorted((p for p in self.proposals if p.source), key=lambda p: p.summary.age)
        return {(p.summary.project_id, p.summary.bundle_id): p.source for p in known if p.source}

    @cached_property
    def project_ids_by_bundle(self) -> Mapping[str, set[str]]:
        """The project ids that each bundle has been answered under, apart from its sets'."""
        found = defaultdict(set)
        for on in (verdict.proposal for verdict in self.verdicts):
            source = self.sources.get((on.project_id, on.bundle_id))
            if not (on.run_id.startswith(SET_CHECK) or (source and source.is_context_set)):
                found[on.bundle_id].add(on.project_id)
        return found

    @cached_property
    def runs_by_measure(self) -> Mapping[MeasureKey, set[str]]:
        found = defaultdict(set)
        for each in self.proposals:
            found[each.summary.measure_key].add(each.summary.run_id)
        return found

    @property
    def summaries(self) -> list[ProposalSummary]:
        """Every proposal that an id can name."""
        return [*(v.proposal for v in self.verdicts), *(each.summary for each in self.proposals)]


class SourceFile(NamedTuple):
    """A markdown file that a figure may come from."""

    body: str
    entry: ManifestFile


class Project(NamedTuple):
    """A bundle as it is now, or a context set laid over its bundle."""

    project_id: str
    bundle_id: str
    baseline: Baseline | None
    candidate: Candidate | None
    verdict_concepts: Mapping[str, ManifestFile]  # those that a run reaches, by path
    read_source: Callable[[str], SourceFile | None]  # None if there is no such file
    approaches: Mapping[str, Approach] | None = None  # of its own mandate, if that is known
    is_context_set: bool = False
    derive_baseline: Callable[[], Baseline | None] | None = None  # from its price tables

    @classmethod
    def of_artefact(cls, project_id: str, artefact: Artefact) -> Self:
        manifest = artefact.manifest
        reached = ((path, manifest.files[path]) for path in manifest.reading_order)
        return cls(
            project_id,
            manifest.bundle_id,
            artefact.baseline,
            artefact.candidate,
            {path: entry for path, entry in reached if entry.verdict},
            partial(_source_file, artefact),
        )


def proposals_of(runs: Iterable[Run]) -> list[Proposed]:
    return [
        Proposed(
            outcome.subject,
            outcome.judgement,
            partial(_whole, record.proposal, outcome.judgement),
            is_by_model=run.config.mode != "from-mandate",
            has_derived_baseline=outcome.anchoring == "derived",
            approach=ordered.get(outcome.approach_id),
            source=run.config.announcement.source,
        )
        for run in runs
        for ordered in [approaches_in(run.config.announcement.mandate)]
        for record, outcome in run.evaluations
    ]


def _whole(proposal: Proposal, judgement: Judgement) -> tuple[Proposal, Judgement]:
    return proposal, judgement


def approaches_in(mandate: Mandate | None) -> dict[str, Approach]:
    return {approach.id: approach for approach in mandate.approaches} if mandate else {}


def latest_by_measure(proposals: Iterable[Proposed]) -> dict[MeasureKey, Proposed]:
    in_order = sorted(proposals, key=lambda each: each.summary.age)
    return {each.summary.measure_key: each for each in in_order}


def _source_file(artefact: Artefact, citation: str) -> SourceFile | None:
    name, path = split_citation(citation, artefact.references)
    holder = artefact.references.get(name, artefact)
    if path not in holder.contents:
        return None
    return SourceFile(holder.written_body(path), holder.entry(path))


def _as_answer(verdict: Verdict, sum_id: str) -> Answer:
    on = verdict.proposal
    return Answer(
        name=verdict.name,
        decision=verdict.decision,
        rate=verdict.realization_rate,
        reason=verdict.reason,
        by=verdict.by,
        given_at=verdict.given_at,
        project_id=on.project_id,
        label=on.measure,
        measure_type=on.measure_type,
        codes=on.affected_codes,
        claimed=on.claimed_saving_nok,
        expected=verdict.expected_saving,
        measure_id=on.measure_id,
        verdict_id=verdict.verdict_id,
        sum_id=sum_id,
        replaces=verdict.replaces,
        overrule=verdict.overrule,
        verdict=verdict,
    )
