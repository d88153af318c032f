"""A context set's five checks, and the rules for its number files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bundlegate.base.phrases import join_names, phrase, pluralise
from bundlegate.compiler.load.context_set import DOCS
from bundlegate.compiler.rules.answer_key import check_answer_key, check_regel_u, regel_u
from bundlegate.compiler.rules.files import check_names
from bundlegate.compiler.rules.mandates import (
    check_approach_links,
    check_calculations,
    check_codes,
    check_routing,
    check_units,
)
from bundlegate.compiler.rules.numbers import check_candidate, missing_file
from bundlegate.formats.bundle import (
    ANSWER_KEY,
    BASELINE,
    MANDATE,
    NUMBER_FILES,
    SET_POINTER,
    Bundle,
)
from bundlegate.formats.context_set import Check, CheckName, ContextSet, Pointer, RegelU
from bundlegate.formats.findings import Fault


class CheckedSet(NamedTuple):
    faults: list[Fault]
    checks: tuple[Check, ...]
    regel_u: RegelU | None


def check_context_set(
    context_set: ContextSet, bundle: Bundle | None, now: float, with_calculations: bool
) -> CheckedSet:
    """Run all checks on a set. `bundle` is the one that it names, if that was found."""
    pointer, mandate, key = context_set.pointer, context_set.mandate, context_set.answer_key
    faults = [*context_set.faults, *_unread_docs(context_set), *_numbers(context_set, bundle)]
    faults += check_names(context_set.files, (ANSWER_KEY, *NUMBER_FILES))
    faults += _invalid_verdicts(context_set, bundle) if bundle else ()
    faults += _calculations(context_set, bundle, now, with_calculations) if bundle else ()
    checks: list[Check] = []

    def ran(name: CheckName, found: Iterable[Fault], detail: str) -> None:
        found = list(found)
        faults.extend(found)
        checks.append(Check(name, "failed" if found else "passed", detail))

    no_pointer = "" if pointer else f"{SET_POINTER} does not load"
    no_bundle = no_pointer or ("" if bundle else "the bundle was not found")
    if mandate:
        count = pluralise(len(mandate.value.approaches), "approach", "approaches")
        ran("mandate", check_approach_links(mandate), count)
    else:
        checks.append(Check("mandate", "failed", f"{MANDATE} does not load"))

    if mandate and pointer:
        # If only bundle.txt has drifted, the next check says so, and the approaches are right.
        ids = (pointer.bundle_id, bundle.bundle_id) if bundle else (pointer.bundle_id,)
        ran("routing", check_routing(mandate, ids), f"approaches held against {pointer.bundle_id}")
    else:
        checks.append(Check("routing", "not-run", no_pointer or f"{MANDATE} does not load"))

    if pointer and bundle:
        detail = f"{bundle.root.as_posix()} has the id {bundle.bundle_id}"
        ran("bundle-id", _check_declared_id(pointer, bundle), detail)
    else:
        checks.append(Check("bundle-id", "not-run", no_bundle))
        if pointer:
            faults.append(_bundle_missing(context_set, pointer))

    scan = None
    if key and bundle:
        cited = sum(len(entry.concepts) for entry in key.value.must_cite)
        ran("answer-key", check_answer_key(key, context_set, bundle), pluralise(cited, "citation"))
        scan = regel_u(key.value, bundle, context_set.occurrences)
        ran("regel-u", check_regel_u(key, scan, bundle), str(scan))
    else:
        is_broken = not key and _holds(context_set, ANSWER_KEY)
        no_key = f"{ANSWER_KEY} does not load" if is_broken else f"the set has no {ANSWER_KEY}"
        reason = no_bundle if key else no_key
        checks.append(Check("answer-key", "failed" if is_broken else "not-run", reason))
        checks.append(Check("regel-u", "not-run", reason))
    return CheckedSet(faults, tuple(checks), scan)


def _holds(folder: ContextSet | Bundle, name: str) -> bool:
    return name in folder.files or name in folder.refused


def _check_declared_id(pointer: Pointer, bundle: Bundle) -> Iterator[Fault]:
    if pointer.bundle_id != bundle.bundle_id:
        source = (
            phrase("its index.md") if bundle.id_source == "index" else phrase("its folder name")
        )
        message = phrase(
            "The set declares '{declared}', but {folder} has the id '{actual}', from {source}.",
            declared=pointer.bundle_id,
            folder=bundle.root.as_posix(),
            actual=bundle.bundle_id,
            source=source,
        )
        hint = "Check that this is the edition the set was written for, then correct the id."
        yield Fault("bundle-id-mismatch", SET_POINTER, pointer.bundle_id_line, 1, message, hint)


def _bundle_missing(context_set: ContextSet, pointer: Pointer) -> Fault:
    unchecked = phrase("the bundle id, the cost codes and number files")
    if context_set.answer_key:
        unchecked = phrase("the bundle id, the cost codes, the answer key and Regel U")
    message = phrase(
        "No bundle folder '{name}' was found in {names}. Not checked: {unchecked}.",
        name=pointer.name,
        names=join_names(context_set.searched),
        unchecked=unchecked,
    )
    hint = "Correct the name, or set BUNDLEGATE_BUNDLE_ROOT to the folder that holds the bundle."
    return Fault("context-bundle-missing", SET_POINTER, pointer.name_line, 1, message, hint)


def _invalid_verdicts(context_set: ContextSet, bundle: Bundle) -> Iterator[Fault]:
    """Report invalid verdicts, which are only warnings until a set runs on their bundle."""
    if context_set.has_own_numbers and not bundle.is_meant_to_run:
        for path in bundle.reading_order:
            if (document := bundle.documents[path]).is_verdict and not document.frontmatter.verdict:
                message = phrase(
                    "{path} in {bundle_id} is no valid verdict, so no run can use it.",
                    path=path,
                    bundle_id=bundle.bundle_id,
                )
                hint = "Correct it as the bundle's own findings say, or give it another type."
                yield Fault("invalid-verdict", SET_POINTER, 1, 1, message, hint)


def _calculations(
    context_set: ContextSet, bundle: Bundle, now: float, are_judged: bool
) -> Iterator[Fault]:
    seen, mandate = context_set.laid_over(bundle), context_set.mandate
    if not (mandate and seen.baseline):
        return
    yield from check_calculations(mandate, seen, now) if are_judged else ()
    for fault in check_units(mandate, seen.baseline):
        message = phrase(
            "In the bundle's cost-baseline.json, line {line}: {message}",
            line=fault.line,
            message=fault.message,
        )
        in_mandate = fault._replace(path=MANDATE, line=1, column=1, message=message)
        yield fault if context_set.baseline else in_mandate


def _unread_docs(context_set: ContextSet) -> Iterator[Fault]:
    unread = [
        path
        for path in context_set.files
        if path.startswith(DOCS) and path.lower().partition(".")[0] != f"{DOCS}readme"
    ]
    if unread:
        message = phrase(
            "No run reads a set's docs/ folder, which holds {names}.", names=join_names(unread)
        )
        yield Fault("unread-docs", unread[0], 1, 1, message, "Move what a run needs to the bundle.")


def _is_only_scored(context_set: ContextSet) -> bool:
    """Whether the set has an answer key and names no cost line, and so needs no number files."""
    if not (context_set.answer_key and context_set.mandate) or context_set.has_own_numbers:
        return False
    return not any(each.codes for each in context_set.mandate.value.approaches)


def _numbers(context_set: ContextSet, bundle: Bundle | None) -> Iterator[Fault]:
    seen = context_set.laid_over(bundle) if bundle else context_set
    baseline, candidate = seen.baseline, seen.candidate
    # A project bundle reports its own.
    if bundle and bundle.kind == "reference" and not _is_only_scored(context_set):
        for name in NUMBER_FILES:
            if not _holds(context_set, name):
                message = phrase(
                    "Neither the set nor {bundle_id} has {name}, so it cannot run.",
                    bundle_id=bundle.bundle_id,
                    name=name,
                )
                yield missing_file(name, SET_POINTER)._replace(message=message)
    if baseline and candidate and context_set.candidate:
        yield from check_candidate(candidate, baseline.value)
    elif baseline and candidate and context_set.baseline:
        for fault in check_candidate(candidate, baseline.value):
            message = phrase(
                "In the bundle's validator-input.json, line {line}: {message}",
                line=fault.line,
                message=fault.message,
            )
            hint = "Give the set its own validator-input.json, or correct this file."
            yield Fault(fault.rule, BASELINE, 1, 1, message, hint)
    if baseline and (mandate := context_set.mandate):
        declared = (
            context_set.pointer and context_set.pointer.bundle_id,
            bundle and bundle.bundle_id,
        )
        yield from check_codes(mandate, [name for name in declared if name], baseline.value)
    ids = [file.value.project_id for file in (candidate, baseline) if file]
    if ids and (key := context_set.answer_key) and key.value.project_id not in (None, *ids):
        message = phrase(
            "The project id is '{here}' here, but '{id}' in the numbers.",
            here=key.value.project_id,
            id=ids[0],
        )
        hint = "Use one id in all, after checking that they describe the same project."
        yield Fault("project-id-mismatch", ANSWER_KEY, *key.position("project_id"), message, hint)
