"""`<run>-portfolio.json`: where each approach went in a run over several bundles."""

from typing import Self

from bundlegate.base.record import Record, StoredRecord
from bundlegate.formats.goals import Progress
from bundlegate.formats.mandate import Approach
from bundlegate.formats.outbox import RUN_FORMAT, Settlement
from bundlegate.formats.reasons import Explained, Reason, because


class LeftOut(Explained):
    approach_id: str

    @classmethod
    def of(cls, approach: Approach, why: Reason) -> Self:
        """Keep the approach's label among the reason's values, as no other record may hold it."""
        values = {**why.values, "label": approach.label}
        return cls(approach_id=approach.id, **because(why.model_copy(update={"values": values})))

    @property
    def label(self) -> str:
        return str(self.why.values.get("label", self.approach_id))


class Collision(Record):
    kind: str  # "bundle_id", "project_id" or "verdict_id"
    id: str
    between: tuple[str, ...]


class Member(Record):
    """One bundle in a run over several. Its own records are stored under its `run_id`."""

    path: str
    bundle_id: str
    project_id: str | None = None
    run_id: str | None = None
    not_run: str = ""  # why
    cause: Reason | None = None  # the same, for other languages
    refused: bool = False  # and so not merely without work
    left_out: tuple[LeftOut, ...] = ()  # meant for this bundle, but not in its settlement
    settlement: Settlement | None = None

    @property
    def why(self) -> Reason:
        return self.cause or Reason.from_text(self.not_run)


class Portfolio(StoredRecord):
    format: int = RUN_FORMAT
    run_id: str
    max_tokens: int  # for all of them together
    bundles: tuple[Member, ...]
    unrouted: tuple[LeftOut, ...] = ()  # approaches that reached no bundle
    collisions: tuple[Collision, ...] = ()
    goals: tuple[Progress, ...] = ()

    @property
    def settlements(self) -> list[Settlement]:
        return [member.settlement for member in self.bundles if member.settlement]

    @property
    def is_complete(self) -> bool:
        """Whether everything that was ordered reached a run."""
        return not (self.unrouted or any(member.refused for member in self.bundles))
