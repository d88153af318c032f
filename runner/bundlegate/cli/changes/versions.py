"""Folders, git revisions and artefacts, each linted as a version to compare.

The second of two versions is opened `beside` the first, and parses only the files that differ.
"""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from bundlegate.base.errors import Refusal
from bundlegate.cli.changes.checkout import check_out
from bundlegate.cli.terminal import progress
from bundlegate.cli.workspace import extra_roots, read_local_template
from bundlegate.compiler.diff.compare import Version
from bundlegate.compiler.diff.from_artefact import bundle_from_artefact
from bundlegate.compiler.lint import lint
from bundlegate.compiler.load.discover import discover, discover_any
from bundlegate.compiler.load.gather import Gathered, gather
from bundlegate.compiler.policy import Policy
from bundlegate.formats.artefact import open_artefact
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.settings import SETTINGS_FILE, Settings, parse_settings
from bundlegate.git.revision import Revision

WORKING_TREE = "the working tree"


def revision_version(
    revision: Revision, paths: Sequence[Path], scratch: Path, beside: Version | None
) -> Version:
    """The revision under its own settings. A path that it lacks holds nothing."""
    settings, notes = _settings_at(revision)
    folders = [discover([path]).folders[0] if path.is_file() else path for path in paths]
    if outside := [folder for folder in folders if revision.inside(folder) is None]:
        raise Refusal(f"{outside[0]} is outside the repository, so {revision} does not hold it")
    roots, extra = [Path(root) for root in settings.roots], extra_roots()
    with progress(f"Checking out {revision}"):
        lenders = _lenders(beside, revision, settings) if beside else {}
        checkout = check_out(revision, folders or roots, [*roots, *extra], lenders, scratch)
    copies, root_copies = list(map(checkout.copy_of, folders)), list(map(checkout.copy_of, roots))
    # A folder of another repository's, checked out in this one, has no earlier version to read.
    extra_copies = [
        copy if (copy := checkout.copy_of(root)).exists() or revision.is_tracked(root) else root
        for root in extra
    ]
    found, policy = discover_any(copies or root_copies), Policy(settings.lint, checkout.home)
    with progress("Reading"):
        places = [*copies, *root_copies, *extra_copies]
        gathered = gather(found, places, policy, borrowed=checkout.borrowed)
    unversioned = (
        f"{bundle.root.as_posix()} is not kept in this repository, so no change to it is seen."
        for bundle in gathered.bundles
        if not bundle.root.is_relative_to(checkout.home)
    )
    notes = (*revision.notes, *notes, *checkout.notes, *unversioned)
    report = lint(gathered, policy, time.time(), revision.read)
    unasked = {bundle.root for bundle in gathered.bundles}.difference(found.bundles)
    return Version(str(revision), report, settings, checkout.home, notes=notes, unasked=unasked)


def artefact_version(path: Path, settings: Settings, beside: Version | None) -> Version:
    with progress(f"Reading {path}"):
        artefact = open_artefact(path)
        others = [linted.bundle for linted in beside.lint.bundles] if beside else []
        namesakes = [each for each in others if each.bundle_id == artefact.manifest.bundle_id]
        twins = others if len(others) == 1 else namesakes
        bundle = bundle_from_artefact(artefact, twins[0] if twins else None)
    home = beside.home if beside and twins else Path()
    policy = Policy(settings.lint, home)
    report = lint(Gathered((bundle,), (), ()), policy, time.time(), read_local_template)
    return Version(str(path), report, settings, home, is_artefact=True)


def _lenders(version: Version, revision: Revision, settings: Settings) -> dict[Path, Bundle]:
    """By their folder in the repository. Under other excludes they would lend other files."""
    if version.settings.lint.exclude != settings.lint.exclude:
        return {}
    return {
        folder: bundle
        for bundle in (linted.bundle for linted in version.lint.bundles)
        if (folder := revision.inside(_place_of(bundle, version)))
    }


def _place_of(bundle: Bundle, version: Version) -> Path:
    is_copy = version.home != Path()
    return Path(os.path.relpath(bundle.root, version.home)) if is_copy else bundle.root


def _settings_at(revision: Revision) -> tuple[Settings, tuple[str, ...]]:
    try:
        settings = parse_settings(SETTINGS_FILE, revision.read(SETTINGS_FILE) or b"")
        Policy(settings.lint)
    except Refusal:  # or the change that mends the file could never pass
        note = f"{SETTINGS_FILE} does not load at {revision.commit[:7]}, so the defaults stand in."
        return Settings(), (note,)
    return settings, ()
