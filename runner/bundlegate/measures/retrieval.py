"""Which earlier verdicts bear on an approach, and what saving they lead one to expect."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from heapq import nlargest
from typing import NamedTuple, Self

from bundlegate.base.phrases import format_number
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.mandate import Approach
from bundlegate.formats.verdict import (
    NO_TYPE,
    Expectation,
    Precedent,
    ProposalSummary,
    Verdict,
    realised,
)
from bundlegate.measures.inbox import standing

CODES, TYPE, MAGNITUDE = 60, 25, 15  # percent of a perfect match
LONGEST_DESCRIPTION = 1_200  # characters in a prompt
_UNDATED = datetime.min.replace(tzinfo=UTC)
_DECISIONS = {
    "approved": "APPROVED",
    "approved_with_adjustment": "APPROVED WITH ADJUSTMENT",
    "rejected": "REJECTED",
}


class Key(NamedTuple):
    codes: frozenset[str]
    measure_type: str  # empty if unknown, which matches nothing
    magnitude: int | None

    @classmethod
    def of(cls, codes: Iterable[str], measure_type: str | None, amount: Decimal | None) -> Self:
        name = "" if measure_type in (None, NO_TYPE) else str(measure_type).casefold()
        return cls(frozenset(codes), name, amount.adjusted() if amount else None)

    def likeness(self, other: "Key") -> float:
        """Zero unless they share a code or the type."""
        shared = len(self.codes & other.codes)
        score = shared and CODES * shared / (len(self.codes) + len(other.codes) - shared)
        if self.measure_type and self.measure_type == other.measure_type:
            score += TYPE
        if score and self.magnitude is not None and self.magnitude == other.magnitude:
            score += MAGNITUDE
        return score


class _Case(NamedTuple):
    """Among equal matches the greatest wins: the project's own, then the latest."""

    is_own: bool
    given_at: datetime
    id: str
    key: Key
    source: Precedent | Verdict

    @property
    def precedent(self) -> Precedent:
        verdict = self.source
        if isinstance(verdict, Precedent):
            return verdict
        return Precedent(
            id=verdict.verdict_id,
            decision=verdict.decision,
            description=verdict.reason,
            realization_rate=verdict.realization_rate,
            expected_actual_saving_nok=verdict.expected_saving,
            measure=verdict.proposal.measure,
            measure_type=verdict.proposal.measure_type,
            project_id=verdict.proposal.project_id,
            by=verdict.by,
        )

    @property
    def rate(self) -> Decimal | None:
        return None if self.source.decision == "rejected" else self.source.realization_rate


class Experience:
    """A bundle's verdict concepts and an inbox's verdicts, one for each proposal."""

    def __init__(self, project_id: str, artefact: Artefact, inbox: Sequence[Verdict]) -> None:
        self._candidate = artefact.candidate
        self._cases: dict[str, _Case] = {}
        # A promoted verdict stands in both. The concept counts, until a later verdict is given.
        for case in (*self._in_bundle(project_id, artefact), *_in_inbox(project_id, inbox)):
            if case.id not in self._cases or case.given_at > self._cases[case.id].given_at:
                self._cases[case.id] = case
        # Both hold the greatest case first, so that the first of two equal keys is the one to take.
        self._by_key: dict[Key, list[_Case]] = defaultdict(list)
        self._lenders: dict[str, dict[Key, _Case]] = defaultdict(dict)  # by measure type
        for case in sorted(self._cases.values(), reverse=True):
            self._by_key[case.key].append(case)
            if case.key.measure_type and case.rate is not None:
                self._lenders[case.key.measure_type].setdefault(case.key, case)

    def __len__(self) -> int:
        return len(self._cases)

    def bearing_on(self, approach: Approach, most: int) -> tuple[Precedent, ...]:
        codes, amount = approach.affected_codes, approach.claimed_saving_nok
        key = self._key(codes, approach.measure_type, amount)
        scored = (
            (score, case)
            for other in nlargest(most, self._by_key, key=key.likeness)
            if (score := key.likeness(other))
            for case in self._by_key[other][:most]
        )
        return tuple(case.precedent for _, case in nlargest(most, scored))

    def answer_to(self, verdict_id: str) -> Precedent | None:
        """The verdict on this very proposal, if an earlier run made it too."""
        case = self._cases.get(verdict_id)
        return case.precedent if case else None

    def expectation(self, subject: ProposalSummary) -> Expectation | None:
        """A verdict on this very proposal has the last word, also if it gives no rate."""
        best = self._cases.get(subject.verdict_id) or self._best_of_type(subject)
        if subject.outcome_type == "rejected" or best is None or (rate := best.rate) is None:
            return None
        return Expectation(
            expected_saving_nok=realised(subject.claimed_saving_nok, rate),
            realization_rate=rate,
            rate_from=best.precedent,
        )

    def _best_of_type(self, subject: ProposalSummary) -> _Case | None:
        key = Key.of(subject.affected_codes, subject.measure_type, subject.claimed_saving_nok)
        lenders = self._lenders.get(key.measure_type)
        return lenders[max(lenders, key=key.likeness)] if lenders else None

    def _key(self, codes: Sequence[str], measure_type: str | None, amount: Decimal | None) -> Key:
        """Whatever has no codes is taken to be about the projected candidate."""
        if codes or not (candidate := self._candidate):
            return Key.of(codes, measure_type, amount)
        measure_type = measure_type or candidate.measure_type
        return Key.of(candidate.codes, measure_type, amount or candidate.claimed_saving_nok)

    def _in_bundle(self, project_id: str, artefact: Artefact) -> Iterator[_Case]:
        for path in artefact.manifest.reading_order:
            entry = artefact.manifest.files[path]
            if not (seed := entry.verdict):
                continue
            rate, expected = seed.realization_rate, seed.expected_actual_saving_nok
            if expected is None and rate is not None and seed.modelled_saving_nok:
                expected = realised(seed.modelled_saving_nok, rate)
            precedent = Precedent(
                id=seed.verdict_id or path,
                decision=seed.decision,
                description=entry.description,
                realization_rate=rate,
                expected_actual_saving_nok=expected,
                measure=entry.title,
                measure_type=seed.measure_type,
                project_id=project_id,
                by=_stated(seed.provenance, "by"),
                path=path,
            )
            key = self._key(seed.affected_codes, seed.measure_type, seed.claimed_saving_nok)
            yield _Case(True, _date_of(seed.provenance), precedent.id, key, precedent)


def as_told(precedent: Precedent) -> str:
    """One line for a prompt: the decision first, so that a rejection cannot read as advice."""
    words = f"{precedent.measure} ({precedent.project_id}): {precedent.description}"
    words = " ".join(words.split()).removesuffix(":")
    if len(words) > LONGEST_DESCRIPTION:
        words = f"{words[:LONGEST_DESCRIPTION]}… (cut from {len(words)} characters)"
    figures = {
        "realiseringsgrad": precedent.realization_rate,
        "forventet_faktisk_NOK": precedent.expected_actual_saving_nok,
    }
    known = "; ".join(f"{name}={format_number(n)}" for name, n in figures.items() if n is not None)
    shows_figures = known and precedent.decision != "rejected"
    return f"{_DECISIONS[precedent.decision]}. {words}" + (f" [{known}]" if shows_figures else "")


def _in_inbox(project_id: str, inbox: Sequence[Verdict]) -> Iterator[_Case]:
    for verdict_id, verdict in standing(inbox).items():
        on = verdict.proposal
        key = Key.of(on.affected_codes, on.measure_type, on.claimed_saving_nok)
        yield _Case(on.project_id == project_id, verdict.given_at, verdict_id, key, verdict)


def _stated(provenance: str, name: str) -> str:
    """A value of the mapping that `promote` writes, which the loader keeps as one line."""
    match = re.search(rf"(?:^|; ){name}: ([^;]*)", provenance)
    return match[1] if match else ""


def _date_of(provenance: str) -> datetime:
    try:
        moment = datetime.fromisoformat(_stated(provenance, "given_at"))
    except ValueError:
        return _UNDATED
    return moment.replace(tzinfo=moment.tzinfo or UTC)
