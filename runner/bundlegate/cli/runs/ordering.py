"""Puts a job together from what `run` was told, refusing whatever disagrees."""

from collections.abc import Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.cli.opening import open_for_run
from bundlegate.cli.workspace import find, read_settings
from bundlegate.compiler.load.context_set import folder_name, load_context_set
from bundlegate.compiler.load.discover import bundles_under, is_context_set
from bundlegate.compiler.load.json_files import load_json_files
from bundlegate.compiler.policy import Policy
from bundlegate.compiler.rules.mandates import check_mandate
from bundlegate.formats.announcement import Caps
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES, SET_POINTER
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.settings import Settings
from bundlegate.formats.verdict import Verdict
from bundlegate.runner.job import NO_MANDATE, Job


class RunTarget(NamedTuple):
    project_id: str
    artefact: Artefact
    mandate: Mandate
    folder: Path  # or the artefact, as it was named

    def job(
        self, caps: Caps, dimension: Dimension | None = None, inbox: Sequence[Verdict] = ()
    ) -> Job:
        job = Job(self.project_id, self.artefact, self.mandate, caps, dimension, inbox)
        job.shelf.check_dimension()
        return job


def _order_of_set(
    folder: Path, asked_for: str | None, bundles: Sequence[Path], allow_unanchored: bool
) -> RunTarget:
    """The run that a context set orders. `bundles` are searched first for the one it names."""
    if not is_context_set(folder):
        raise Refusal(f"{folder} is no context set: it needs {MANDATE} and {SET_POINTER}")
    artefact = open_for_run(folder, allow_unanchored, bundles)
    own_id = load_context_set(folder).project_id
    # The cost lines say whose money it is, also where the set goes by its folder's name.
    project_id = artefact.manifest.project_id or own_id
    if asked_for not in (None, own_id, project_id):
        raise Refusal(
            f"project-id-mismatch: the command line says '{asked_for}',"
            f" but the context set {folder} is for '{project_id}'"
        )
    return RunTarget(project_id, artefact, _mandate_for(artefact, folder, None), folder)


def order_of(
    bundle: Path | None,
    *,
    asked_for: str | None = None,
    context: Path | None = None,
    mandate: Path | None = None,
    allow_unanchored: bool = False,
    derive_baseline: bool = False,
) -> RunTarget:
    """One run, from a context set, a bundle or a project id alone."""
    folder = context or bundle or folder_of_project(asked_for or "", read_settings())
    if derive_baseline:
        from bundlegate.cli.runs.deriving import open_with_derived_baseline

        artefact = open_with_derived_baseline(folder, asked_for)
    elif context or is_context_set(folder):
        if mandate:
            raise UsageError(
                f"--mandate cannot go with the context set {folder}, which has its own"
            )
        if context and bundle and not bundle.is_dir():
            raise UsageError("beside --context, --bundle-dir must be a folder")
        order = _order_of_set(folder, asked_for, [bundle] if bundle else [], allow_unanchored)
        if context and bundle:
            _check_is_named(bundle, context)
        return order
    else:
        artefact = open_for_run(folder, allow_unanchored)
    project_id = project_of(artefact, asked_for)
    return RunTarget(project_id, artefact, _mandate_for(artefact, folder, mandate), folder)


def _check_is_named(bundle: Path, context: Path) -> None:
    pointer = load_context_set(context).pointer
    if pointer and pointer.name not in map(folder_name, bundles_under(bundle)):
        raise Refusal(f"{context} names the bundle '{pointer.name}', which is not {bundle}")


def folder_of_project(project_id: str, settings: Settings) -> Path:
    """The bundle or context set with this project id."""
    folders: dict[str, list[Path]] = {}
    unreadable = []
    found, policy = find([], settings), Policy(settings.lint)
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
    raise Refusal(
        f"no bundle or context set under {' or '.join(settings.roots)}"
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
    """The mandate that was named, else the one in the bundle's folder, else none."""
    path = given or bundle / MANDATE
    if given is None and not path.is_file():
        return NO_MANDATE
    file = read_json(path, Mandate)
    if faults := list(check_mandate(file, artefact.manifest.bundle_id, artefact.baseline)):
        raise Refusal("\n".join(f"{path}, line {f.line}: {f.rule}: {f.message}" for f in faults))
    return file.value
