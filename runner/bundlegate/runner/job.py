"""One mandate against one artefact: checked and announced before anything is spent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from bundlegate.formats.announcement import (
    Anchoring,
    Announcement,
    Caps,
    ModelPlan,
    Reading,
    RunSource,
)
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.verdict import EarlierVerdict
from bundlegate.measures.earlier_verdicts import EarlierVerdicts
from bundlegate.measures.history import History, Project, approaches_in
from bundlegate.measures.project_history import ProjectHistory
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.search import SearchIndex
from bundlegate.validator.context import ValidationContext

NO_MANDATE = Mandate(objective="Find a cost saving that the bundle supports (no mandate was given)")


@dataclass(frozen=True)
class Job:
    project_id: str
    artefact: Artefact
    mandate: Mandate
    caps: Caps
    dimension: Dimension | None = None
    history: History = field(default_factory=History)
    as_of: datetime | None = None  # decides which concepts are current
    source: RunSource | None = None

    @cached_property
    def project(self) -> Project:
        project, source = Project.of_artefact(self.project_id, self.artefact), self.source
        return project._replace(
            approaches=approaches_in(self.mandate) if source and source.has_own_mandate else None,
            is_context_set=bool(source and source.is_context_set),
        )

    @cached_property
    def project_history(self) -> ProjectHistory:
        return ProjectHistory(self.project_id, self.history, self.project)

    @cached_property
    def earlier_verdicts(self) -> EarlierVerdicts:
        return EarlierVerdicts(self.project, self.project_history, self.history)

    @cached_property
    def prior_verdicts(self) -> Mapping[str, tuple[EarlierVerdict, ...]]:
        """The earlier verdicts that bear on each approach, the most relevant first."""
        verdicts, most = self.earlier_verdicts, self.caps.top_k
        return {each.id: verdicts.bearing_on(each, most) for each in self.mandate.agenda}

    @cached_property
    def validation_context(self) -> ValidationContext:
        return ValidationContext.of(self.artefact, self.dimension, self.as_of)

    @cached_property
    def readable_bundle(self) -> ReadableBundle:
        return ReadableBundle(self.artefact, self.dimension, self.as_of)

    @cached_property
    def search_index(self) -> SearchIndex:
        return SearchIndex([self.readable_bundle])

    @cached_property
    def reading(self) -> Reading:
        used = len({(v.id, v.by) for found in self.prior_verdicts.values() for v in found})
        counts = {"prior_verdicts": used, "other_verdicts": len(self.earlier_verdicts) - used}
        return self.readable_bundle.reading.model_copy(update=counts)

    @property
    def anchored(self) -> bool:
        return self.artefact.baseline is not None

    @property
    def currency(self) -> str:
        return self.artefact.baseline.currency if self.artefact.baseline else DEFAULT_CURRENCY

    def announce(
        self, contacts: tuple[str, ...] = (), model: ModelPlan | None = None
    ) -> Announcement:
        baseline = self.artefact.baseline
        return Announcement(
            project_id=self.project_id,
            mandate=self.mandate,
            reads=self.reading,
            anchoring=baseline
            and Anchoring(
                cost_lines=len(baseline.items),
                total=baseline.total,
                currency=baseline.currency,
                period=baseline.period,
                max_saving_share=baseline.max_saving_share,
                derived=self.artefact.manifest.baseline_derived,
            ),
            dimension=self.dimension.dimension if self.dimension else None,
            caps=self.caps,
            contacts=contacts,
            model=model,
            source=self.source,
        )
