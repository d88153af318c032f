"""One mandate against one artefact: checked and announced before anything is spent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from bundlegate.formats.announcement import Anchoring, Announcement, Caps, ModelPlan, Reading
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.verdict import Precedent, Verdict
from bundlegate.measures.retrieval import Experience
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
    inbox: Sequence[Verdict] = ()  # oldest first
    as_of: datetime | None = None  # decides which concepts are current

    @cached_property
    def experience(self) -> Experience:
        return Experience(self.project_id, self.artefact, self.inbox)

    @cached_property
    def prior_verdicts(self) -> Mapping[str, tuple[Precedent, ...]]:
        """The earlier verdicts that bear on each approach, the most relevant first."""
        return {a.id: self.experience.bearing_on(a, self.caps.top_k) for a in self.mandate.agenda}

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
        used = len({verdict.id for found in self.prior_verdicts.values() for verdict in found})
        counts = {"prior_verdicts": used, "other_verdicts": len(self.experience) - used}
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
                max_saving_share=baseline.max_saving_share,
                derived=self.artefact.manifest.baseline_derived,
            ),
            dimension=self.dimension.dimension if self.dimension else None,
            caps=self.caps,
            contacts=contacts,
            model=model,
        )
