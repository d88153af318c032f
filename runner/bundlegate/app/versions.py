"""Lints a git revision or an artefact as a version to compare.

The second of two versions is opened `beside` the first, and parses only the files that differ.
"""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bundlegate.app.artefacts import with_stored_references
from bundlegate.app.lint import read_template
from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.compiler.diff.compare import Version
from bundlegate.compiler.diff.from_artefact import bundle_from_artefact
from bundlegate.compiler.lint import lint
from bundlegate.compiler.load.discover import discover, discover_any
from bundlegate.compiler.load.gather import Gathered, gather
from bundlegate.compiler.policy import Policy
from bundlegate.formats.artefact import open_artefact
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.settings import SETTINGS_FILE, Settings, parse_settings
from bundlegate.git.checkout import check_out
from bundlegate.git.revision import Revision

WORKING_TREE = "the working tree"


def revision_version(
    workspace: Workspace,
    revision: Revision,
    paths: Sequence[Path],
    scratch: Path,
    beside: Version | None,
) -> Version:
    """Lint a revision under its own settings. A path that it lacks holds nothing."""
    settings, notes = _settings_at(revision)
    folders = [discover([path]).folders[0] if path.is_file() else path for path in paths]
    if outside := [folder for folder in folders if revision.inside(folder) is None]:
        raise Refusal(f"{outside[0]} is outside the repository, so {revision} does not hold it")
    roots, extra = workspace.paths(*settings.roots), workspace.extra_roots
    with workspace.step(f"Checking out {revision}"):
        parsed = _bundles_by_folder(beside, revision, settings) if beside else {}
        checkout = check_out(revision, folders or roots, [*roots, *extra], parsed, scratch)
    copies, root_copies = list(map(checkout.copy_of, folders)), list(map(checkout.copy_of, roots))
    # A folder of another repository's, checked out in this one, has no earlier version to read.
    extra_copies = [
        copy if (copy := checkout.copy_of(root)).exists() or revision.is_tracked(root) else root
        for root in extra
    ]
    found, policy = discover_any(copies or root_copies), Policy(settings.lint, checkout.home)
    with workspace.step("Reading"):
        places = [*copies, *root_copies, *extra_copies]
        gathered = gather(found, places, policy, reused=checkout.reused)
    unversioned = (
        f"{bundle.root.as_posix()} is not kept in this repository, so no change to it is seen."
        for bundle in gathered.bundles
        if not bundle.root.is_relative_to(checkout.home)
    )
    notes = (*revision.notes, *notes, *checkout.notes, *unversioned)
    report = lint(gathered, policy, workspace.now(), revision.read)
    return Version(str(revision), report, settings, checkout.home, notes=notes)


def artefact_version(workspace: Workspace, path: Path, beside: Version | None) -> Version:
    settings = workspace.settings
    with workspace.step(f"Reading {path}"):
        artefact = open_artefact(path)
        others = [linted.bundle for linted in beside.main_bundles] if beside else []
        namesakes = [each for each in others if each.bundle_id == artefact.manifest.bundle_id]
        counterparts = others if len(others) == 1 else namesakes
        bundle = bundle_from_artefact(artefact, counterparts[0] if counterparts else None)
    notes: tuple[str, ...] = ()
    try:
        references = with_stored_references(workspace, artefact, path).references
    except Refusal as why:
        references, notes = {}, (f"Its reference bundles were not compared: {why}.",)
    known = counterparts[0].references if counterparts else {}
    bundle = bundle._replace(
        references={
            name: bundle_from_artefact(each, known.get(name))._replace(root=Path(name))
            for name, each in references.items()
        }
    )
    home = beside.home if beside and counterparts else workspace.root
    policy = Policy(settings.lint, home)
    template = partial(read_template, workspace.root)
    report = lint(Gathered((bundle,), (), ()), policy, workspace.now(), template)
    return Version(str(path), report, settings, home, is_artefact=True, notes=notes)


def without_sparse_parts(old: Version, new: Version, revision: Revision) -> tuple[Version, Version]:
    """Leave out the bundles and sets that a sparse clone lacks files of, and say so."""
    incomplete = {folder for file in revision.not_checked_out() for folder in file.parents}
    names: set[str] = set()

    def is_whole(root: Path, version: Version) -> bool:
        folder = _folder_in_repository(root, version, revision)
        if folder and folder in incomplete:
            names.add(folder.as_posix())
        return folder not in incomplete

    def trimmed(version: Version) -> Version:
        lint = version.lint
        bundles = tuple(each for each in lint.bundles if is_whole(each.bundle.root, version))
        sets = tuple(each for each in lint.context_sets if is_whole(each.context_set.root, version))
        return version._replace(lint=lint._replace(bundles=bundles, context_sets=sets))

    old, new = trimmed(old), trimmed(new)
    if not names:
        return old, new
    note = (
        "Not compared, since this sparse clone lacks all or part of them:"
        f" {join_names(sorted(names))}. Check them out with `git sparse-checkout add`."
    )
    return old._replace(notes=(*old.notes, note)), new


def _folder_in_repository(root: Path, version: Version, revision: Revision) -> Path | None:
    return revision.inside(revision.home / os.path.relpath(root, version.home))


def _bundles_by_folder(
    version: Version, revision: Revision, settings: Settings
) -> dict[Path, Bundle]:
    """List the bundles whose parses may be reused, by their folder in the repository."""
    if version.settings.lint.exclude != settings.lint.exclude:  # they would hold other files
        return {}
    return {
        folder: bundle
        for bundle in (linted.bundle for linted in version.lint.bundles)
        if (folder := _folder_in_repository(bundle.root, version, revision))
    }


def _settings_at(revision: Revision) -> tuple[Settings, tuple[str, ...]]:
    try:
        settings = parse_settings(SETTINGS_FILE, revision.read(SETTINGS_FILE) or b"")
        Policy(settings.lint)
    except Refusal:  # or the change that mends the file could never pass
        note = f"{SETTINGS_FILE} does not load at {revision.commit[:7]}, so the defaults stand in."
        return Settings(), (note,)
    return settings, ()
