"""Checks a context set's answer key against its bundle and mandate.

That includes Regel U: a question is unanswerable only while no concept holds any of the words that
the key lists as its anchors.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import TYPE_CHECKING
from unicodedata import normalize

from bundlegate.base.phrases import as_sentence, did_you_mean, join_names, phrase
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.formats.bundle import ANSWER_KEY, Bundle, Link
from bundlegate.formats.context_set import ContextSet, Occurrence, Question, RegelU
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.answer_key import AnswerKey, CitedConcept


def check_answer_key(
    file: "JsonFile[AnswerKey]", context_set: ContextSet, bundle: Bundle
) -> Iterator[Fault]:
    def drift(message: str, hint: str, *location: str | int) -> Fault:
        return Fault("fasit-drift", ANSWER_KEY, *file.position(*location), message, hint)

    key, pointer, mandate = file.value, context_set.pointer, context_set.mandate
    if pointer and key.bundle not in (None, pointer.name, bundle.bundle_id):
        message = phrase(
            "The answer key is for '{bundle}', but the set runs on '{name}'.",
            bundle=key.bundle,
            name=pointer.name,
        )
        yield drift(message, "Check that this key belongs here, then correct the name.", "bundle")
    approaches = [approach.id for approach in mandate.value.approaches] if mandate else []
    reached, near = set(bundle.reading_order), NearMatches(bundle)
    for place, entry in enumerate(key.must_cite):
        if mandate and entry.approach_id not in approaches:
            message = phrase(
                "The mandate has no approach '{approach_id}'.", approach_id=entry.approach_id
            )
            hint = as_sentence(did_you_mean(entry.approach_id, approaches)) or "Use one of its ids."
            yield drift(message, hint, "must_cite", place, "approach_id")
        for number, cited in enumerate(entry.concepts):
            for field, message, hint in _drifts(cited, bundle, reached, near):
                yield drift(message, hint, "must_cite", place, "concepts", number, field)


def _drifts(
    cited: "CitedConcept", bundle: Bundle, reached: Set[str], near: NearMatches
) -> Iterator[tuple[str, str, str]]:
    path = normalize("NFC", cited.path)
    document = bundle.documents.get(path)
    if document is None:
        meant = near.likely("", Link(path, path, "", 1, 1, False))
        hint = (
            phrase("Did you mean '{name}'?", name=meant)
            if meant
            else "Give the path from the bundle's root."
        )
        yield (
            "path",
            phrase("{bundle_id} has no concept '{path}'.", bundle_id=bundle.bundle_id, path=path),
            hint,
        )
    elif document.is_unparsed:
        return  # reported where it stands
    elif not document.is_concept or document.is_verdict:
        what = phrase("a verdict") if document.is_verdict else phrase("no concept")
        yield (
            "path",
            phrase("'{path}' is {what}, so no run can cite it.", path=path, what=what),
            "Cite a concept.",
        )
    else:
        if path not in reached:
            message = phrase("'{path}' is unreachable, so no run can cite it.", path=path)
            yield "path", message, "Link it from an index of the bundle."
        for field, stated, own in (
            ("title", cited.title, document.title),
            ("ref", cited.ref, document.frontmatter.ref),
        ):
            if stated is not None and normalize("NFC", stated) != normalize("NFC", own):
                has = (
                    phrase("the {field} '{own}'", field=field, own=own)
                    if own
                    else phrase("no {field}", field=field)
                )
                hint = "Check that it is still the right concept, then update the key."
                yield (
                    field,
                    phrase("{path} has {has}, not '{stated}'.", path=path, has=has, stated=stated),
                    hint,
                )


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
        message = phrase(
            "Regel U scanned 0 concepts in {bundle_id}, which shows nothing.",
            bundle_id=bundle.bundle_id,
        )
        hint = "Check that the set names the right bundle, and that its files have a 'type'."
        yield Fault("regel-u", ANSWER_KEY, *file.position("unanswerable"), message, hint)
    for place, question in enumerate(scan.questions):
        for anchor_place, anchor in enumerate(question.anchors):
            if found := [each for each in question.occurrences if each.anchor == anchor]:
                at = file.position("unanswerable", place, "anchors", anchor_place)
                hint = "Drop the question if the bundle answers it; if not, choose another anchor."
                yield Fault("regel-u", ANSWER_KEY, *at, _where_it_occurs(found, scan), hint)


def _where_it_occurs(found: Sequence[Occurrence], scan: RegelU) -> str:
    holders = len({each.path for each in found})
    return phrase(
        "The anchor '{anchor}' stands in {holders} of {concepts} scanned: {names}.",
        anchor=found[0].anchor,
        holders=holders,
        concepts=phrase("1 concept")
        if scan.concepts_scanned == 1
        else phrase("{n} concepts", n=scan.concepts_scanned),
        names=join_names(f"{each.path}:{each.line}" for each in found),
    )
