"""Finds the rejections that a measure was given under another name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from bundlegate.formats.mandate import OWN_PROPOSAL
from bundlegate.formats.standing import Answer
from bundlegate.formats.verdict import ProposalSummary, SumId, type_key


class Identity(NamedTuple):
    """What a measure can be recognised by."""

    project_id: str
    measure_id: str
    measure_type: str  # empty if unknown
    codes: tuple[str, ...]
    label: str = ""
    sum_id: str = ""

    @classmethod
    def of(cls, on: ProposalSummary) -> Self:
        kind = type_key(on.measure_type)
        return cls(on.project_id, on.measure_id, kind, on.affected_codes, on.measure, on.sum_id)

    @classmethod
    def of_answer(cls, to: Answer) -> Self:
        kind = type_key(to.measure_type)
        return cls(to.project_id, to.measure_id, kind, to.codes, to.label, to.sum_id)

    @property
    def is_own_proposal(self) -> bool:
        return self.measure_id.startswith(f"{OWN_PROPOSAL}:")

    def marks(self, with_type: bool) -> Iterator[tuple[object, ...]]:
        """List what two names of one measure may share. Each includes the cost codes."""
        found = {
            "id": self.measure_id,
            "label": " ".join(self.label.casefold().split()),
            "sum": SumId.read(self.sum_id).saving,
            "type": self.measure_type if with_type else "",
        }
        return ((frozenset(self.codes), *mark) for mark in found.items() if mark[1])


class RejectionsByMark:
    """The rejections that stand, to be looked up by a measure that may have had another name.

    A measure is recognised by its cost codes together with its id, its label or its sum. The
    system's own proposal is also recognised by an approach's type.
    """

    def __init__(self, rejections: Iterable[Answer]) -> None:
        self._by_mark: dict[object, list[tuple[Identity, Answer]]] = defaultdict(list)
        for rejection in rejections:
            rejected = Identity.of_answer(rejection)
            for mark in rejected.marks(with_type=True):
                self._by_mark[mark].append((rejected, rejection))

    def bearing_on(self, measure: Identity) -> list[Answer]:
        marks = measure.marks(with_type=measure.is_own_proposal) if self._by_mark else ()
        alike = (each for mark in marks for each in self._by_mark.get(mark, ()))
        found = {(r.name, r.by): r for rejected, r in alike if _is_other_name(rejected, measure)}
        return [*found.values()]


def _is_other_name(rejected: Identity, measure: Identity) -> bool:
    if rejected.measure_id == measure.measure_id:
        return rejected.project_id != measure.project_id
    # The system's own proposal is often rejected just because it repeats an approach.
    if rejected.is_own_proposal:
        return False
    return len({rejected.measure_type, measure.measure_type} - {""}) < 2
