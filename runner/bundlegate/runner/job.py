"""One mandate against one artefact: checked and announced before anything is spent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from bundlegate.formats.announcement import Anchoring, Announcement, Caps, ModelPlan, Reading
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Mandate
from bundlegate.runner.validator.ground import Ground

NO_MANDATE = Mandate(objective="Find a cost saving that the bundle supports (no mandate was given)")


class PriorVerdict(NamedTuple):
    id: str  # for the outcome's provenance
    text: str  # for the prompt


@dataclass(frozen=True)
class Job:
    project_id: str
    artefact: Artefact
    mandate: Mandate
    caps: Caps
    dimension: Dimension | None = None
    prior_verdicts: Mapping[str, tuple[PriorVerdict, ...]] = field(
        default_factory=dict
    )  # by approach

    @cached_property
    def ground(self) -> Ground:
        return Ground.of(self.artefact, self.dimension)

    @cached_property
    def context(self) -> str:
        return self.artefact.context(self.dimension)

    @cached_property
    def reading(self) -> Reading:
        return Reading.of(self.artefact, self.dimension)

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
            ),
            dimension=self.dimension.dimension if self.dimension else None,
            caps=self.caps,
            contacts=contacts,
            model=model,
        )
