"""Which of the answers to one measure hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from heapq import heapify, heappop, heappush
from itertools import takewhile
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from bundlegate.formats.settings import Experts
from bundlegate.formats.standing import Answer
from bundlegate.formats.verdict import ProposalSummary
from bundlegate.measures.routing import may_judge, person
from bundlegate.measures.same_sum import is_on_same_sum


class Replaceable(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def replaces(self) -> tuple[str, ...]: ...


R = TypeVar("R", bound=Replaceable)


class MeasureAnswers(NamedTuple):
    """The answers to one measure, sorted out."""

    all: tuple[Answer, ...] = ()  # the latest first
    rejections: tuple[Answer, ...] = ()  # those that hold
    # For each person who approves: their approvals since they last rejected, the latest first.
    approvals: tuple[tuple[Answer, ...], ...] = ()

    @classmethod
    def of(cls, answers: Iterable[Answer], experts: Experts) -> Self:
        by_person = defaultdict(list)
        for answer in answers:
            # A concept with no author speaks for itself alone.
            by_person[person(answer.by) or answer.path].append(answer)
        histories = [latest_first(own, _age) for _, own in sorted(by_person.items())]
        every = latest_first([answer for own in histories for answer in own], _age)
        overruled = {
            name
            for answer in every
            if answer.overrule and may_judge(answer.by, answer.codes, experts)
            for name in answer.replaces
        }
        latest = (own[0] for own in histories)
        since_rejection = (tuple(takewhile(_is_approval, own)) for own in histories)
        return cls(
            tuple(every),
            tuple(each for each in latest if each.is_rejection and each.name not in overruled),
            tuple(filter(None, since_rejection)),
        )

    def approvals_of(self, proposal: ProposalSummary) -> tuple[Answer, ...]:
        """Each person's latest approval of this sum, the lowest rate first."""
        found = (
            next((a for a in own if is_on_same_sum(a, proposal)), None) for own in self.approvals
        )
        return _lowest_first(filter(None, found))

    @property
    def latest_approvals(self) -> tuple[Answer, ...]:
        """Each person's latest approval, whatever sum it was on. The lowest rate comes first."""
        return _lowest_first(own[0] for own in self.approvals)

    def replaced_by(self, by: str, overrule: bool) -> tuple[str, ...]:
        """Name what a new answer by this person replaces."""
        own = [answer for answer in self.all if person(answer.by) == person(by)]
        named = {name for answer in own for name in answer.replaces}
        names = [answer.name for answer in own if answer.name not in named]
        if overrule:
            names += (rejection.name for rejection in self.rejections)
        return tuple(dict.fromkeys(names))


def latest_first(records: Sequence[R], age: Callable[[R], Any]) -> list[R]:
    """Order records by age, except that each comes before those that it replaces."""
    by_age = sorted(records, key=age, reverse=True)
    if not any(record.replaces for record in by_age):
        return by_age
    places = defaultdict(list)
    for place, record in enumerate(by_age):
        places[record.name].append(place)
    replaced = [
        [place for name in set(record.replaces) - {record.name} for place in places.get(name, ())]
        for record in by_age
    ]
    replacers = Counter(place for each in replaced for place in each)
    free = [place for place in range(len(by_age)) if not replacers[place]]
    heapify(free)
    order = []
    while free:
        order.append(heappop(free))
        for place in replaced[order[-1]]:
            replacers[place] -= 1
            if not replacers[place]:
                heappush(free, place)
    # Files that were edited to replace each other are left to their dates.
    return [by_age[place] for place in (*order, *sorted(+replacers))]


def _is_approval(answer: Answer) -> bool:
    return not answer.is_rejection


def _lowest_first(approvals: Iterable[Answer]) -> tuple[Answer, ...]:
    return tuple(sorted(approvals, key=lambda answer: answer.rate or Decimal(1)))


def _age(answer: Answer) -> tuple[datetime, bool, Decimal, str, str, str]:
    """Of two from one moment, as when a file was copied and edited, the warier is the later."""
    rate = answer.rate or Decimal(1)
    return answer.given_at, answer.is_rejection, -rate, answer.reason, answer.name, answer.by
