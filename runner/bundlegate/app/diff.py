"""Compares two versions: folders, artefacts or git revisions."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from bundlegate.app.artefacts import is_artefact
from bundlegate.app.lint import lint_paths
from bundlegate.app.scope import Scope, ledger_files_among, ledger_places
from bundlegate.app.versions import (
    WORKING_TREE,
    artefact_version,
    revision_version,
    without_sparse_parts,
)
from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import read_json
from bundlegate.compiler.diff.compare import Version, compare
from bundlegate.compiler.load.discover import is_bundle
from bundlegate.formats.diff import Change, Diff
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import Settings
from bundlegate.git.revision import Revision


class _Side(NamedTuple):
    """OLD or NEW, as the caller named it."""

    name: str
    revision: Revision | None = None
    path: Path | None = None  # None in a bare revision

    @property
    def artefact(self) -> Path | None:
        return self.path if self.path and not self.revision and is_artefact(self.path) else None

    @property
    def reading_order(self) -> int:
        """A side whose files are on disk is read first, so that the other can reuse its parses."""
        return 2 if self.artefact else 1 if self.revision else 0


def diff(
    workspace: Workspace, old_name: str, new_name: str | None, mandate_file: AnyPath | None
) -> Diff:
    mandate = read_json(workspace.path(mandate_file), Mandate).value if mandate_file else None
    before = _side(workspace, old_name)
    after = _side(workspace, _default_new(before) if new_name is None else new_name)
    with TemporaryDirectory() as scratch:
        if before.reading_order < after.reading_order:
            old = _version(workspace, before, after, scratch, None)
            new = _version(workspace, after, before, scratch, old)
        else:
            new = _version(workspace, after, before, scratch, None)
            old = _version(workspace, before, after, scratch, new)
        old, new = _narrowed(old, new), _narrowed(new, old)
        if not old.lint.parts and not new.lint.parts:
            raise Refusal(f"nothing to compare: no bundle in {old.label} or in {new.label}")
        counts = (len(each.main_bundles) + len(each.lint.context_sets) for each in (old, new))
        if mandate and max(counts) > 1:
            raise UsageError("--mandate needs OLD and NEW to be one bundle each")
        revisions = [side.revision for side in (before, after) if side.revision]
        if before.artefact or after.artefact:
            revisions = []
        return _compare(workspace, old, new, revisions, mandate)


def diff_against(
    workspace: Workspace,
    revision: Revision,
    lint: LintReport,
    paths: Sequence[Path],
    scope: Scope | None,
    scratch: Path,
) -> tuple[Diff, Version]:
    """Say what the working tree has changed since a revision, which is checked out in `scratch`."""
    if scope and not scope.is_everything:
        # The extra roots are searched anyway, and may lie outside the repository.
        roots, extra = (each.bundle.root for each in lint.bundles), set(workspace.extra_roots)
        paths = [*scope.found.folders, *(root for root in roots if extra.isdisjoint(root.parents))]
    new = Version(WORKING_TREE, lint, workspace.read_settings(), workspace.root)
    old = revision_version(workspace, revision, paths, scratch, new)
    return _compare(workspace, old, new, [revision]), old


def _compare(
    workspace: Workspace,
    old: Version,
    new: Version,
    revisions: Sequence[Revision],
    mandate: Mandate | None = None,
) -> Diff:
    """Compare the versions. `revisions` holds two, or one that is held against the working tree."""
    with workspace.step("Comparing"):
        if len(revisions) == 1:
            old, new = without_sparse_parts(old, new, revisions[0])
        diff = compare(old, new, workspace.now(), mandate)
        in_ledger = _ledger_changes(workspace, *revisions) if revisions else ()
    return diff._replace(changes=(*in_ledger, *diff.changes))


def _ledger_changes(
    workspace: Workspace, old: Revision, new: Revision | None = None
) -> list[Change]:
    """List changes to ledger files that git tracks, since those steer every run in the clone."""
    tops = {place.parts[0] for place in ledger_places(workspace, old.top) if place.parts} - {".."}
    changed = map(Path, old.changed_tracked_files(new, *tops))
    names = (path.as_posix() for path in ledger_files_among(workspace, changed, old.top))
    effect = "runs and gates outside CI take their verdicts and results from it"
    return [
        Change("ledger", name, f"{name} changed; {effect}", needs_review=True, subject="ledger")
        for name in names
    ]


def _side(workspace: Workspace, name: str) -> _Side:
    if not name:
        raise UsageError("OLD or NEW is empty; name a folder, an artefact or a revision")
    if workspace.path(name).exists():
        return _Side(name, path=workspace.path(name))
    if name.endswith(".zip"):
        raise Refusal(f"{name} does not exist")
    revision, _, inside = name.partition(":")
    path = workspace.path(inside) if inside else None
    return _Side(name, Revision.named(revision, workspace.root), path)


def _default_new(old: _Side) -> str:
    """Choose NEW where none is given: after REV:PATH that path, and else the working tree."""
    return str(old.path) if old.revision and old.path and old.path.exists() else "."


def _version(
    workspace: Workspace, side: _Side, other: _Side, scratch: str, beside: Version | None
) -> Version:
    if side.artefact:
        return artefact_version(workspace, side.artefact, beside)
    if not side.revision:
        paths = _folders(workspace, workspace.path(side.name))
        lint = lint_paths(workspace, paths, workspace.trusted_cache)
        label = WORKING_TREE if side.path == workspace.root else workspace.shorten(side.name)
        return Version(label, lint, workspace.settings, workspace.root)
    if side.path:
        paths = [side.path]
    elif other.path and not other.artefact:  # a bare revision means the other side's folder
        paths = _folders(workspace, other.path)
    else:
        paths = []
    version = revision_version(workspace, side.revision, paths, Path(mkdtemp(dir=scratch)), beside)
    if side.path and not version.lint.parts:
        raise Refusal("\n".join((f"{side.revision} has no bundle in {side.path}", *version.notes)))
    return version


def _folders(workspace: Workspace, path: Path) -> list[Path]:
    """Give the paths to lint. The workspace's root means its configured roots, if it has any."""
    if path != workspace.root or is_bundle(path):
        return [path]
    roots = workspace.settings.roots
    has_roots = roots != Settings().roots or any(map(Path.is_dir, workspace.paths(*roots)))
    return [] if has_roots else [path]


def _narrowed(version: Version, other: Version) -> Version:
    """Beside an artefact, keep only the bundle that has its id."""
    ids = [linted.bundle.bundle_id for linted in other.lint.bundles if other.is_artefact]
    bundles = tuple(linted for linted in version.lint.bundles if linted.bundle.bundle_id in ids)
    if not bundles:
        return version
    return version._replace(lint=version.lint._replace(bundles=bundles, context_sets=()))
