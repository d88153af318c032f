"""Regel U: a question counts as unanswerable only while no concept holds any of its anchors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.bundle import ANSWER_KEY, Bundle
from bundlegate.formats.context_set import Occurrence, Question, RegelU
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.answer_key import AnswerKey


def regel_u(key: "AnswerKey", bundle: Bundle, occurrences: Iterable[Occurrence]) -> RegelU:
    found = defaultdict(list)
    for occurrence in occurrences:
        found[occurrence.anchor].append(occurrence)
    questions = tuple(
        Question(each.question, each.anchors, tuple(o for a in each.anchors for o in found[a]))
        for each in key.unanswerable
    )
    return RegelU(len(bundle.concepts), questions)


def check_regel_u(file: "JsonFile[AnswerKey]", scan: RegelU, bundle: Bundle) -> Iterator[Fault]:
    if not scan.concepts_scanned:
        message = f"Regel U scanned 0 concepts in {bundle.bundle_id}, which shows nothing."
        hint = "Check that the set names the right bundle, and that its files have a 'type'."
        yield Fault("regel-u", ANSWER_KEY, *file.position("unanswerable"), message, hint)
    for place, question in enumerate(scan.questions):
        for anchor_place, anchor in enumerate(question.anchors):
            if found := [each for each in question.occurrences if each.anchor == anchor]:
                at = file.position("unanswerable", place, "anchors", anchor_place)
                hint = "Drop the question if the bundle answers it; if not, choose another anchor."
                yield Fault("regel-u", ANSWER_KEY, *at, _present(found, scan), hint)


def _present(found: Sequence[Occurrence], scan: RegelU) -> str:
    holders = len({each.path for each in found})
    return (
        f"The anchor '{found[0].anchor}' stands in {holders} of"
        f" {pluralise(scan.concepts_scanned, 'concept')} scanned:"
        f" {join_names(f'{each.path}:{each.line}' for each in found)}."
    )
