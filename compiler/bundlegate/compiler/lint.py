"""Runs every rule and grades what they find."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bundlegate.base.phrases import phrase
from bundlegate.compiler.load.gather import Gathered
from bundlegate.compiler.policy import Policy
from bundlegate.compiler.rules.concepts import (
    ReadTemplate,
    check_concepts,
    check_documents,
    check_templates,
    check_types,
)
from bundlegate.compiler.rules.files import check_files
from bundlegate.compiler.rules.links import check_links, check_reachability
from bundlegate.compiler.rules.mandates import check_calculations, check_mandate, check_units
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.compiler.rules.numbers import check_numbers
from bundlegate.compiler.rules.references import check_references
from bundlegate.formats.bundle import INDEX, SET_POINTER, Bundle
from bundlegate.formats.context_set import ContextSet
from bundlegate.formats.findings import Fault
from bundlegate.formats.reports import LintedBundle, LintedSet, LintReport


def lint(
    gathered: Gathered,
    policy: Policy,
    now: float,
    read_template: ReadTemplate,
    *,
    for_errors: bool = False,
) -> LintReport:
    """`now` is in POSIX time, and decides only what is stale.

    A caller that shows no warnings passes `for_errors`, and is spared the slowest of them.
    """
    with_calculations = not for_errors or policy.raises_to_error("broken-calculation")
    namesakes = defaultdict(list)
    for bundle in gathered.bundles:
        namesakes[bundle.bundle_id.casefold()].append(bundle)
    faults, bundles = {}, []
    for bundle in gathered.bundles:
        faults[bundle.root] = (
            *_faults(bundle, now, with_calculations),
            *check_templates(bundle, read_template),
            *_shared_id(bundle, namesakes[bundle.bundle_id.casefold()]),
        )
        bundles.append(_graded(bundle, faults[bundle.root], policy))
    errors = {linted.bundle.root: linted.errors for linted in bundles}
    for place, bundle in enumerate(gathered.bundles):
        if more := tuple(check_references(bundle, errors, gathered.searched)):
            bundles[place] = _graded(bundle, faults[bundle.root] + more, policy)
    sets = tuple(_lint_sets(gathered.context_sets, bundles, policy, now, with_calculations))
    strict = policy.settings.strict
    return LintReport(tuple(bundles), sets, gathered.excluded, strict, gathered.unasked)


def _graded(bundle: Bundle, faults: Sequence[Fault], policy: Policy) -> LintedBundle:
    return LintedBundle(bundle, *policy.grade(faults, bundle.root, bundle.kind))


def _lint_sets(
    context_sets: Sequence[ContextSet],
    bundles: Sequence[LintedBundle],
    policy: Policy,
    now: float,
    with_calculations: bool,
) -> Iterator[LintedSet]:
    by_root = {linted.bundle.root: linted for linted in bundles}
    first_named: dict[str, ContextSet] = {}
    for context_set in context_sets:
        from bundlegate.compiler.rules.context_sets import check_context_set

        target = by_root[context_set.bundle_root] if context_set.bundle_root else None
        faults, checks, regel_u = check_context_set(
            context_set, target.bundle if target else None, now, with_calculations
        )
        first = first_named.setdefault(context_set.name.casefold(), context_set)
        if first is not context_set:
            message = phrase(
                "{folder} is also a context set called '{name}'.",
                folder=first.root.as_posix(),
                name=first.name,
            )
            hint = "Rename one folder; a set's runs and artefact bear its name."
            faults.append(Fault("invalid-context-set", SET_POINTER, 1, 1, message, hint))
        graded = policy.grade(faults, context_set.root, "context-set")
        yield LintedSet(context_set, target, checks, regel_u, *graded)


def _faults(bundle: Bundle, now: float, with_calculations: bool) -> Iterator[Fault]:
    near = NearMatches(bundle)
    yield from bundle.faults
    yield from check_documents(bundle)
    yield from check_types(bundle)
    yield from check_files(bundle)
    yield from check_concepts(bundle, now)
    yield from check_links(bundle, near)
    yield from check_reachability(bundle, near)
    yield from check_numbers(bundle)
    if bundle.mandate:
        baseline = bundle.baseline.value if bundle.baseline else None
        yield from check_mandate(bundle.mandate, bundle.bundle_id, baseline)
        yield from check_units(bundle.mandate, bundle.baseline) if bundle.baseline else ()
        yield from check_calculations(bundle.mandate, bundle, now) if with_calculations else ()


def _shared_id(bundle: Bundle, namesakes: Sequence[Bundle]) -> Iterator[Fault]:
    """Both bundles are at fault: neither may get the artefact that bears the name."""
    if other := next((namesake for namesake in namesakes if namesake is not bundle), None):
        index = bundle.documents.get(INDEX)
        line = index.frontmatter.lines.get("bundle_id", 1) if index else 1
        message = phrase(
            "{folder} also has the bundle id '{bundle_id}'.",
            folder=other.root.as_posix(),
            bundle_id=bundle.bundle_id,
        )
        hint = "Give each its own 'bundle_id' in the frontmatter of index.md."
        yield Fault("bundle-id-mismatch", INDEX, line, 1, message, hint)
