"""Chooses the earlier verdicts that a model is shown for an approach, and words them."""

from collections import defaultdict
from datetime import datetime
from heapq import nlargest

from bundlegate.base.phrases import format_number
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach
from bundlegate.formats.standing import Answer
from bundlegate.formats.verdict import EarlierVerdict, type_key
from bundlegate.measures.history import History, Project
from bundlegate.measures.likeness import Traits
from bundlegate.measures.other_names import Identity
from bundlegate.measures.project_history import ProjectHistory

LONGEST_DESCRIPTION = 1_200  # characters in a prompt
_DECISIONS = {
    "approved": "APPROVED",
    "approved_with_adjustment": "APPROVED WITH ADJUSTMENT",
    "rejected": "REJECTED",
}


class EarlierVerdicts:
    """The answers that hold, in a project's bundle and in the inbox. Other projects' count too."""

    def __init__(self, project: Project, own: ProjectHistory, history: History) -> None:
        self._project, self._own = project, own
        answers = [*own.holding]
        in_bundle = {answer.name for answer in answers}
        for other in history.answers.keys() - {project.project_id}:
            holding = ProjectHistory(other, history, None).holding
            answers += (answer for answer in holding if answer.name not in in_bundle)
        self._count = len(answers)
        self._by_traits: dict[Traits, list[Answer]] = defaultdict(list)
        for answer in sorted(answers, key=self._precedence, reverse=True):
            traits = Traits.of(answer.codes, answer.measure_type, answer.claimed)
            self._by_traits[traits].append(answer)

    def __len__(self) -> int:
        return self._count

    def bearing_on(self, approach: Approach, most: int) -> tuple[EarlierVerdict, ...]:
        """List the `most` best matches. A rejection of the approach itself is always among them."""
        traits = self._traits(approach)
        scored = (
            (score, answer)
            for other in nlargest(most, self._by_traits, key=traits.likeness)
            if (score := traits.likeness(other))
            for answer in self._by_traits[other][:most]
        )
        best = nlargest(most, scored, key=lambda each: (each[0], self._precedence(each[1])))
        rejections = self._rejections(approach, most)
        others = [answer for _, answer in best if answer not in rejections]
        shown = (*rejections, *others[: max(0, most - len(rejections))])
        return tuple(answer.as_earlier_verdict() for answer in shown)

    def _rejections(self, approach: Approach, most: int) -> tuple[Answer, ...]:
        if approach.id != OWN_PROPOSAL:
            kind, codes = type_key(approach.measure_type), approach.affected_codes
            measure = Identity(self._project.project_id, approach.id, kind, codes, approach.label)
            return self._own.answers_about(measure).rejections
        rejections = (answer for answer in self._own.holding if answer.is_rejection)
        own = (each for each in rejections if each.measure_id.startswith(f"{OWN_PROPOSAL}:"))
        return tuple(nlargest(most, own, key=self._precedence))

    def _traits(self, approach: Approach) -> Traits:
        """An approach that has no codes is taken to be about the projected candidate."""
        measure_type, amount = approach.measure_type, approach.claimed_saving_nok
        if approach.affected_codes or not (candidate := self._project.candidate):
            return Traits.of(approach.affected_codes, measure_type, amount)
        measure_type = measure_type or candidate.measure_type
        return Traits.of(candidate.codes, measure_type, amount or candidate.claimed_saving_nok)

    def _precedence(self, answer: Answer) -> tuple[bool, datetime, str, str]:
        """Among equal matches the project's own comes first, and then the latest."""
        is_own = answer.project_id == self._project.project_id
        return is_own, answer.given_at, answer.reason, answer.name


def as_told(verdict: EarlierVerdict) -> str:
    """Write one line for a prompt. The decision is first, so a rejection cannot read as advice."""
    words = f"{verdict.measure} ({verdict.project_id}): {verdict.description}"
    words = " ".join(words.split()).removesuffix(":")
    if len(words) > LONGEST_DESCRIPTION:
        words = f"{words[:LONGEST_DESCRIPTION]}… (cut from {len(words)} characters)"
    figures = {
        "realiseringsgrad": verdict.realization_rate,
        "forventet_faktisk_NOK": verdict.expected_actual_saving_nok,
    }
    known = "; ".join(f"{name}={format_number(n)}" for name, n in figures.items() if n is not None)
    shows_figures = known and verdict.decision != "rejected"
    return f"{_DECISIONS[verdict.decision]}. {words}" + (f" [{known}]" if shows_figures else "")
