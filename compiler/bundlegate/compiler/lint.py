"""Runs every rule and grades what they find."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path

from bundlegate.compiler.rules.catalogue import LEVELS, severity_of
from bundlegate.compiler.rules.concepts import check_concepts, check_paths, check_types
from bundlegate.compiler.rules.links import check_links
from bundlegate.compiler.rules.mandates import check_mandate
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.compiler.rules.numbers import check_numbers
from bundlegate.compiler.rules.reachability import check_reachability
from bundlegate.formats.bundle import INDEX, Bundle, Kind
from bundlegate.formats.findings import Fault, Finding
from bundlegate.formats.reports import LintedBundle, LintReport


def lint(bundles: Sequence[Bundle], now: float) -> LintReport:
    """`now` is in POSIX time, and decides only what is stale."""
    namesakes = defaultdict(list)
    for bundle in bundles:
        namesakes[bundle.bundle_id.casefold()].append(bundle)
    linted = []
    for bundle in bundles:
        faults = (
            *_faults(bundle, now),
            *_shared_id(bundle, namesakes[bundle.bundle_id.casefold()]),
        )
        linted.append(LintedBundle(bundle, grade(faults, bundle.root, bundle.kind)))
    return LintReport(tuple(linted))


def grade(faults: Iterable[Fault], root: Path, kind: Kind) -> tuple[Finding, ...]:
    prefix = "" if root == Path() else root.as_posix() + "/"
    severities = {rule: severity_of(rule, kind) for rule in LEVELS}
    return tuple(
        Finding(rule, severities[rule], prefix + path, line, column, message, hint)
        for rule, path, line, column, message, hint in sorted(faults, key=itemgetter(1, 2, 3, 0))
    )


def _faults(bundle: Bundle, now: float) -> Iterator[Fault]:
    near = NearMatches(bundle)
    yield from bundle.faults
    for document in bundle.documents.values():
        yield from document.faults
    yield from check_paths(bundle)
    yield from check_types(bundle)
    yield from check_concepts(bundle, now)
    yield from check_links(bundle, near)
    yield from check_reachability(bundle, near)
    yield from check_numbers(bundle)
    if bundle.mandate:
        baseline = bundle.baseline.value if bundle.baseline else None
        yield from check_mandate(bundle.mandate, bundle.bundle_id, baseline)


def _shared_id(bundle: Bundle, namesakes: Sequence[Bundle]) -> Iterator[Fault]:
    """Both bundles are at fault: neither may get the artefact that bears the name."""
    if other := next((namesake for namesake in namesakes if namesake is not bundle), None):
        index = bundle.documents.get(INDEX)
        line = index.frontmatter.lines.get("bundle_id", 1) if index else 1
        message = f"{other.root.as_posix()} also has the bundle id '{bundle.bundle_id}'."
        hint = f"Give each its own 'bundle_id' in the frontmatter of {INDEX}."
        yield Fault("bundle-id-mismatch", INDEX, line, 1, message, hint)
