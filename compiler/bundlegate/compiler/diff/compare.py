"""Pairs up two versions' bundles and context sets, and gathers their changes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from bundlegate.compiler.diff.concepts import context_changes, verdict_changes
from bundlegate.compiler.diff.files import file_changes
from bundlegate.compiler.diff.mandates import mandate_changes
from bundlegate.compiler.diff.numbers import number_changes
from bundlegate.compiler.diff.outcomes import outcome_changes
from bundlegate.compiler.diff.references import reference_changes
from bundlegate.compiler.diff.settings import settings_changes
from bundlegate.compiler.load.context_set import folder_name
from bundlegate.formats.bundle import ANSWER_KEY, Bundle
from bundlegate.formats.context_set import ContextSet
from bundlegate.formats.diff import Change, ChangeKind, Diff
from bundlegate.formats.findings import Finding
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.reports import LintedBundle, LintReport
from bundlegate.formats.settings import SETTINGS_FILE, Settings


class Version(NamedTuple):
    """One side of a diff: linted bundles and sets, with the settings that applied to them."""

    label: str
    lint: LintReport
    settings: Settings
    home: Path = Path()  # where it was unpacked, which no message shows
    is_artefact: bool = False  # and so holds no mandate
    notes: tuple[str, ...] = ()

    @property
    def main_bundles(self) -> list[LintedBundle]:
        """Its bundles, without those that are here only as another's reference."""
        bundles = self.lint.bundles
        named = {each.root for linted in bundles for each in linted.bundle.references.values()}
        only_named = named & self.lint.unasked
        return [linted for linted in bundles if linted.bundle.root not in only_named]


class _Side(NamedTuple):
    """A bundle or a context set as one version has it."""

    name: str
    place: str  # its folder, as its own version names it
    bundle: Bundle | None  # what its run reads
    mandate: Mandate | None
    findings: tuple[Finding, ...]  # with paths as in `place`
    context_set: ContextSet | None = None


def compare(old: Version, new: Version, now: float, mandate: Mandate | None = None) -> Diff:
    """List the changes from `old` to `new`. With `mandate`, evaluate that one on both sides."""
    changes = _with_subject(SETTINGS_FILE, settings_changes(old.settings, new.settings))
    appeared: list[Finding] = []
    fixed: list[Finding] = []
    notes = [*old.notes, *new.notes]
    pairs = [
        (before, after)
        for before, after in _paired(*_bundles_to_compare(old, new))
        if after or not (before and before.bundle and _is_only_unnamed_now(before.bundle, old, new))
    ]
    pairs += _paired(_sets(old), _sets(new))
    for before, after in pairs:
        if before and after and (mandate or old.is_artefact or new.is_artefact):
            shared = mandate or after.mandate or before.mandate
            before, after = before._replace(mandate=shared), after._replace(mandate=shared)
            if not shared and after.bundle and after.bundle.kind == "project":
                notes.append(
                    "No outcome was compared: an artefact holds no mandate. Use --mandate."
                )
        if before and after and (old.is_artefact or new.is_artefact):
            before, after = _without_mandate_findings(before), _without_mandate_findings(after)
        if part := after or before:
            changes += _with_subject(part.name, _changes(before, after, now))
        if after:  # a bundle that is gone has fixed nothing
            appeared += _only_in(after, before)
            fixed += _only_in(before, after) if before else ()
    order = get_args(ChangeKind)
    changes.sort(key=lambda change: (not change.needs_review, order.index(change.kind)))
    return Diff(
        old.label,
        new.label,
        len(pairs),
        tuple(changes),
        tuple(appeared),
        tuple(fixed),
        tuple(notes),
    )


def _bundles_to_compare(old: Version, new: Version) -> tuple[list[_Side], list[_Side]]:
    """Leave out a bundle that is only a reference. Its changes are told under who names it."""
    sets = (*old.lint.context_sets, *new.lint.context_sets)
    targets = [linted.target for linted in sets if linted.target]
    wanted = {each.bundle.bundle_id for each in (*old.main_bundles, *new.main_bundles, *targets)}
    before, after = ([s for s in _bundles(each) if s.name in wanted] for each in (old, new))
    return before, after


def _is_only_unnamed_now(bundle: Bundle, old: Version, new: Version) -> bool:
    """Whether a bundle is missing from `new` only because no context set names it any more."""
    pointers = (linted.context_set.pointer for linted in new.lint.context_sets)
    named = {pointer.name for pointer in pointers if pointer}
    return bundle.root in old.lint.unasked and folder_name(bundle.root) not in named


def _without_mandate_findings(part: _Side) -> _Side:
    """An artefact holds no mandate, so beside one these would all count as new or as fixed."""
    kept = (f for f in part.findings if f.rule not in ("broken-calculation", "missing-unit"))
    return part._replace(findings=tuple(kept))


def _with_subject(subject: str, changes: Iterable[Change]) -> list[Change]:
    return [change._replace(subject=subject) for change in changes]


def _changes(old: _Side | None, new: _Side | None, now: float) -> Iterator[Change]:
    before, after = old and old.bundle, new and new.bundle
    sets = [part.context_set for part in (old, new) if part and part.context_set]
    # A change in the bundle that a set names is reported once, under that bundle.
    named = {each.pointer and (each.pointer.name, each.pointer.bundle_id) for each in sets}
    is_reported_elsewhere = len(named) == 1
    if not is_reported_elsewhere:
        yield from _content_changes(before, after)
        yield from reference_changes(before, after) if before and after else ()
    if after and (not is_reported_elsewhere or any(each.has_own_numbers for each in sets)):
        yield from number_changes(before, after)
    if new:
        yield from mandate_changes(old.mandate if old else None, new.mandate)
    if not old or not new:
        what = "context set" if sets else "bundle"
        message = f"the {what} is {'new' if new else 'gone, or no longer checked'}"
        yield Change("bundle", "", message, needs_review=not new)
        return
    if before and after:
        # Two copies of a bundle that declares no id differ in their folders' names alone.
        if before.bundle_id != after.bundle_id and "index" in (before.id_source, after.id_source):
            ids = before.bundle_id, after.bundle_id
            yield Change("bundle", "bundle_id", f"the bundle id: {ids[0]} → {ids[1]}", *ids)
        if old.mandate and new.mandate:
            yield from outcome_changes(before, old.mandate, after, new.mandate, now)
    keys = [each.answer_key and each.answer_key.value for each in sets]
    if keys and keys[0] != keys[1]:
        yield Change("answer-key", ANSWER_KEY, "the answer key changed")


def _content_changes(old: Bundle | None, new: Bundle | None) -> list[Change]:
    changes = list(verdict_changes(old, new))
    if old and new:
        changes += context_changes(old, new)
        changes += file_changes(old, new, named={change.item for change in changes})
    return changes


def _bundles(version: Version) -> list[_Side]:
    return [
        _Side(
            name=bundle.bundle_id,
            place=_without_checkout_folder(f"{bundle.root.as_posix()}/", version),
            bundle=bundle,
            mandate=bundle.mandate.value if bundle.mandate else None,
            findings=_findings_as_shown(findings, version),
        )
        for bundle, findings, *_ in version.lint.bundles
    ]


def _sets(version: Version) -> list[_Side]:
    return [
        _Side(
            name=linted.context_set.name,
            place=_without_checkout_folder(f"{linted.context_set.root.as_posix()}/", version),
            bundle=linted.bundle,
            mandate=linted.context_set.mandate.value if linted.context_set.mandate else None,
            findings=_findings_as_shown(linted.findings, version),
            context_set=linted.context_set,
        )
        for linted in version.lint.context_sets
    ]


def _paired(old: list[_Side], new: list[_Side]) -> Iterator[tuple[_Side | None, _Side | None]]:
    """Match by name, else by folder, so that neither a move nor a new id hides other changes."""
    keys: list[Callable[[_Side], object]] = [
        lambda part: (part.name, part.place),
        lambda part: part.name,
        lambda part: part.place,
    ]
    if len(old) == len(new) == 1:
        keys = [lambda _: None]
    for key in keys:
        waiting, unpaired, taken = {key(part): part for part in old}, [], set()
        for part in new:
            if earlier := waiting.pop(key(part), None):
                taken.add(earlier.place)
                yield earlier, part
            else:
                unpaired.append(part)
        old, new = [part for part in old if part.place not in taken], unpaired
    yield from ((part, None) for part in old)
    yield from ((None, part) for part in new)


def _only_in(part: _Side, other: _Side | None) -> Iterator[Finding]:
    known = Counter(_identity(finding, other) for finding in other.findings) if other else Counter()
    for finding in part.findings:
        identity = _identity(finding, part)
        known[identity] -= 1
        if known[identity] < 0:
            yield finding


def _identity(finding: Finding, part: _Side) -> tuple[str, ...]:
    """What makes two findings the same one. Line and folder are left out, since both can move."""
    return finding.rule, finding.severity, finding.path.removeprefix(part.place), finding.message


def _findings_as_shown(findings: Iterable[Finding], version: Version) -> tuple[Finding, ...]:
    return tuple(
        each._replace(
            path=_without_checkout_folder(each.path, version),
            message=_without_checkout_folder(each.message, version),
        )
        for each in findings
    )


def _without_checkout_folder(text: str, version: Version) -> str:
    home = version.home.as_posix()
    return text if home == "." else text.replace(f"{home}/", "").replace(home, ".")
