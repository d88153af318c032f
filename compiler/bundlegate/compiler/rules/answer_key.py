"""fasit-drift: the answer key against the bundle and the mandate."""

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING
from unicodedata import normalize

from bundlegate.base.phrases import did_you_mean
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.formats.bundle import ANSWER_KEY, Bundle, Link
from bundlegate.formats.context_set import ContextSet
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
        message = f"The answer key is for '{key.bundle}', but the set runs on '{pointer.name}'."
        yield drift(message, "Check that this key belongs here, then correct the name.", "bundle")
    approaches = [approach.id for approach in mandate.value.approaches] if mandate else []
    reached, near = set(bundle.reading_order), NearMatches(bundle)
    for place, entry in enumerate(key.must_cite):
        if mandate and entry.approach_id not in approaches:
            message = f"The mandate has no approach '{entry.approach_id}'."
            hint = did_you_mean(entry.approach_id, approaches).strip() or "Use one of its ids."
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
        hint = f"Did you mean '{meant}'?" if meant else "Give the path from the bundle's root."
        yield "path", f"{bundle.bundle_id} has no concept '{path}'.", hint
    elif document.is_unparsed:
        return  # reported where it stands
    elif not document.is_concept or document.is_verdict:
        what = "a verdict" if document.is_verdict else "no concept"
        yield "path", f"'{path}' is {what}, so no run can cite it.", "Cite a concept."
    else:
        if path not in reached:
            message = f"'{path}' is unreachable, so no run can cite it."
            yield "path", message, "Link it from an index of the bundle."
        for field, stated, own in (
            ("title", cited.title, document.title),
            ("ref", cited.ref, document.frontmatter.ref),
        ):
            if stated is not None and normalize("NFC", stated) != normalize("NFC", own):
                has = f"the {field} '{own}'" if own else f"no {field}"
                hint = "Check that it is still the right concept, then update the key."
                yield field, f"{path} has {has}, not '{stated}'.", hint
