"""Opens what a run is about: the artefact, its project id and the mandate."""

import os
from datetime import datetime
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.artefacts import lint_one, open_for_run, refuse_errors
from bundlegate.app.lint import find, policy_of
from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import parse_json, read_json
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.compiler.freeze import freeze, with_references
from bundlegate.compiler.load.context_set import folder_name, load_context_set
from bundlegate.compiler.load.discover import bundles_under, is_context_set
from bundlegate.compiler.load.json_files import load_json_files
from bundlegate.compiler.rules.mandates import check_mandate
from bundlegate.compiler.rules.numbers import MISSING_FILE_RULES, check_candidate
from bundlegate.formats.announcement import Caps, RunSource
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, MANDATE, NUMBER_FILES, SET_POINTER
from bundlegate.formats.costs import Baseline
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Mandate
from bundlegate.measures.history import History
from bundlegate.runner.job import NO_MANDATE, Job

_DERIVE = "--derive-cost-baseline"


class Selection(NamedTuple):
    """Which bundles the caller asked to run, and how they are to be opened."""

    bundles: tuple[Path, ...] = ()
    project_id: str | None = None
    context: Path | None = None
    every_project: bool = False
    mandate: Path | None = None
    allow_unanchored: bool = False
    derive_baseline: bool = False

    @property
    def is_several(self) -> bool:
        return self.every_project or len(self.bundles) > 1

    def check(self) -> None:
        if not (self.project_id or self.bundles or self.context or self.every_project):
            raise UsageError("run needs a PROJECT_ID, --bundle-dir, --context or --portfolio")
        if self.is_several and self.derive_baseline:
            raise UsageError(f"{_DERIVE} takes one bundle")
        if self.is_several and (self.project_id or self.context):
            what = "a PROJECT_ID" if self.project_id else "--context"
            raise UsageError(f"{what} names one project, so it cannot go with several bundles")


class RunTarget(NamedTuple):
    project_id: str
    artefact: Artefact
    mandate: Mandate
    folder: Path  # or the artefact, as it was named
    as_of: datetime

    def job(
        self, caps: Caps, dimension: Dimension | None = None, history: History | None = None
    ) -> Job:
        _refuse_invalid_verdicts(self.artefact)
        history = history or History(as_of=self.as_of)
        job = Job(
            self.project_id, self.artefact, self.mandate, caps, dimension, history, self.as_of
        )
        job.readable_bundle.check_dimension()
        return job

    def source(self, workspace: Workspace, *, is_mandate_given: bool) -> RunSource:
        is_set = is_context_set(self.folder)
        # A set without numbers of its own is a second mandate for its bundle's project.
        own_files = (MANDATE, BASELINE) if is_set else (MANDATE,)
        has_own = all((self.folder / name).is_file() for name in own_files)
        return RunSource(
            path=workspace.shorten(self.folder.as_posix()),
            is_context_set=is_set,
            has_own_mandate=has_own and not is_mandate_given,
        )


def _refuse_invalid_verdicts(artefact: Artefact) -> None:
    """Lint only warns of these in a bundle with no numbers, but a run must not pass them over."""
    manifest = artefact.manifest
    entries = ((path, manifest.files[path]) for path in manifest.reading_order)
    if invalid := [path for path, entry in entries if entry.is_verdict and not entry.verdict]:
        raise Refusal(
            f"invalid-verdict: a run of {manifest.bundle_id} would go on without"
            f" {join_names(invalid)}. Correct each as `bundlegate lint` says, or change its type"
        )


def open_target(workspace: Workspace, selection: Selection) -> RunTarget:
    """Open one run's target, from a context set, a bundle or a project id alone."""
    bundle, context = next(iter(selection.bundles), None), selection.context
    folder = context or bundle or folder_of_project(workspace, selection.project_id or "")
    if selection.derive_baseline:
        artefact = _with_derived_baseline(workspace, folder, selection.project_id)
    elif context or is_context_set(folder):
        if selection.mandate:
            raise UsageError(
                f"--mandate cannot go with the context set {folder}, which has its own"
            )
        if context and bundle and not bundle.is_dir():
            raise UsageError("beside --context, --bundle-dir must be a folder")
        target = _open_context_set(workspace, folder, selection)
        if context and bundle:
            _check_is_named(bundle, context)
        return target
    else:
        artefact = open_for_run(workspace, folder, selection.allow_unanchored)
    project_id = project_of(artefact, selection.project_id)
    return RunTarget(
        project_id,
        artefact,
        _mandate_for(artefact, folder, selection.mandate),
        folder,
        workspace.as_of(),
    )


def _open_context_set(workspace: Workspace, folder: Path, selection: Selection) -> RunTarget:
    if not is_context_set(folder):
        raise Refusal(f"{folder} is no context set: it needs {MANDATE} and {SET_POINTER}")
    artefact = open_for_run(workspace, folder, selection.allow_unanchored, selection.bundles)
    own_id = load_context_set(folder).project_id
    # The cost lines say whose money it is, also where the set goes by its folder's name.
    project_id = artefact.manifest.project_id or own_id
    if selection.project_id not in (None, own_id, project_id):
        raise Refusal(
            f"project-id-mismatch: the command line says '{selection.project_id}',"
            f" but the context set {folder} is for '{project_id}'"
        )
    return RunTarget(
        project_id, artefact, _mandate_for(artefact, folder, None), folder, workspace.as_of()
    )


def _with_derived_baseline(workspace: Workspace, folder: Path, project_id: str | None) -> Artefact:
    """Freeze a bundle with cost lines from its own tables. Its folder is left as it is."""
    from bundlegate.authoring.prices.sheet_options import SheetOptions
    from bundlegate.authoring.prices.sources import baseline_bytes, derive_from_bundle
    from bundlegate.report.terminal.derivation import account

    if folder.is_file() or is_context_set(folder):
        raise UsageError(f"{_DERIVE} needs a bundle's folder, not an artefact or a context set")
    linted = lint_one(workspace, folder)
    refuse_errors(linted, MISSING_FILE_RULES)
    bundle = linted.bundle
    if BASELINE in bundle.files:
        raise Refusal(f"{folder} has its own {BASELINE}; leave out {_DERIVE}")
    try:
        owner = bundle.project_id or project_id or bundle.bundle_id
        derivation = derive_from_bundle(bundle, owner, SheetOptions())
    except Refusal as why:
        raise Refusal(
            f"{why}\nOptions for the tables go to `bundlegate baseline {folder}`."
        ) from None
    workspace.notify("\n".join(account(derivation)))
    for fault in check_candidate(bundle.candidate, derivation.baseline) if bundle.candidate else ():
        if fault.rule == "candidate-off-baseline":
            raise Refusal(f"{CANDIDATE}, line {fault.line}: {fault.rule}: {fault.message}")
    content = baseline_bytes(derivation.baseline)
    derived = bundle._replace(
        kind="project",
        files=dict(sorted({**bundle.files, BASELINE: ""}.items())),
        in_memory={BASELINE: content},
        baseline=parse_json(BASELINE, content, Baseline),
    )
    return with_references(freeze(derived, run_ready=False, is_derived=True), derived)


def _check_is_named(bundle: Path, context: Path) -> None:
    pointer = load_context_set(context).pointer
    if pointer and pointer.name not in map(folder_name, bundles_under(bundle)):
        raise Refusal(f"{context} names the bundle '{pointer.name}', which is not {bundle}")


def folder_of_project(workspace: Workspace, project_id: str) -> Path:
    """Find the bundle or context set with this project id."""
    folders: dict[str, list[Path]] = {}
    unreadable = []
    found, policy = find(workspace), policy_of(workspace)
    for folder in filterfalse(policy.excludes, found.bundles):
        files = {name: str(folder / name) for name in NUMBER_FILES if (folder / name).exists()}
        numbers = load_json_files(files)
        for name in {
            file.value.project_id for file in (numbers.candidate, numbers.baseline) if file
        }:
            folders.setdefault(name, []).append(folder)
        if numbers.faults:
            unreadable.append(str(folder))
    for folder in filterfalse(policy.excludes, found.context_sets):
        context_set = load_context_set(folder)
        folders.setdefault(context_set.project_id, []).append(folder)
        if context_set.faults:
            unreadable.append(str(folder))
    matches = folders.get(project_id, [])
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Refusal(
            f"several bundles or context sets have the project id '{project_id}':"
            f" {join_names(map(str, matches))}. Use --bundle-dir or --context"
        )
    if "/" in project_id.replace("\\", "/") and os.path.exists(workspace.path(project_id)):
        raise Refusal(f"'{project_id}' is a path, not a project id; name it with --bundle-dir")
    raise Refusal(
        f"no bundle or context set under {' or '.join(workspace.settings.roots)}"
        f" has the project id '{project_id}'."
        + (did_you_mean(project_id, folders) or f" Found: {join_names(sorted(folders)) or 'none'}.")
        + (f" The number files of {join_names(unreadable)} do not load." if unreadable else "")
    )


def project_of(artefact: Artefact, asked_for: str | None) -> str:
    declared = artefact.manifest.project_id
    if asked_for and declared and asked_for != declared:
        raise Refusal(
            f"project-id-mismatch: the command line says '{asked_for}',"
            f" but the number files of {artefact.manifest.bundle_id} say '{declared}'"
        )
    return declared or asked_for or artefact.manifest.bundle_id


def _mandate_for(artefact: Artefact, bundle: Path, given: Path | None) -> Mandate:
    """Read the mandate that was named, else the one in the bundle's folder, else none."""
    path = given or bundle / MANDATE
    if given is None and not path.is_file():
        return NO_MANDATE
    file = read_json(path, Mandate)
    if faults := list(check_mandate(file, artefact.manifest.bundle_id, artefact.baseline)):
        raise Refusal("\n".join(f"{path}, line {f.line}: {f.rule}: {f.message}" for f in faults))
    return file.value
