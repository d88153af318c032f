"""Opens a bundle, a context set or a zip as the verified artefact that a run reads."""

from collections.abc import Collection, Sequence
from pathlib import Path

from bundlegate.app.lint import lint_found, places_to_search, policy_of
from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler.freeze import SETS_FOLDER, freeze, with_references
from bundlegate.compiler.load.discover import Found, discover, is_context_set
from bundlegate.compiler.load.gather import folders_named
from bundlegate.compiler.rules.numbers import MISSING_FILE_RULES, missing_file
from bundlegate.formats.artefact import Artefact, open_artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, MANDATE, SET_POINTER
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.reports import LintedBundle, LintedSet, LintReport

MOST_ERRORS_SHOWN = 10
_UNANCHORED_HINT = "Add it, or pass --allow-unanchored to go on with no price checked."


def open_for_run(
    workspace: Workspace, path: Path, allow_unanchored: bool, bundles: Sequence[Path] = ()
) -> Artefact:
    """Open an artefact, and refuse one that lacks a number file unless that is allowed."""
    artefact = open_bundle(workspace, path, MISSING_FILE_RULES, bundles)
    for name in () if allow_unanchored else (BASELINE, CANDIDATE):
        if name not in artefact.contents:
            fault = missing_file(name, name)
            hint = _UNANCHORED_HINT if name == BASELINE else fault.hint
            raise Refusal(f"{fault.message}\n{hint}")
    return artefact


def open_bundle(
    workspace: Workspace, path: Path, waived: Collection[str] = (), bundles: Sequence[Path] = ()
) -> Artefact:
    """Verify a zip, or lint and freeze a folder. Errors under the `waived` rules are let through.

    A context set opens as the bundle it names, with the set's number files laid over it. That
    bundle, and any reference bundle, is looked for among `bundles` first.
    """
    if is_artefact(path):
        with workspace.step(f"Verifying {path}"):
            artefact = open_artefact(path)
        return with_stored_references(workspace, artefact, path, bundles)
    if path.is_file():
        path = discover([path]).folders[0]
    linted = (lint_set if is_context_set(path) else lint_one)(workspace, path, bundles)
    refuse_errors(linted, waived)
    if isinstance(linted, LintedSet) and linted.target:
        refuse_errors(linted.target, waived)
    if linted.bundle is None:
        raise Refusal(f"the bundle that {path} names was not found")
    with workspace.step("Freezing"):
        return with_references(freeze(linted.bundle, run_ready=linted.run_ready), linted.bundle)


def with_stored_references(
    workspace: Workspace, artefact: Artefact, path: Path, bundles: Sequence[Path] = ()
) -> Artefact:
    """Attach each reference bundle that a zip names: the zip beside it, or else the folder."""
    references, places = {}, places_to_search(workspace, bundles)
    for name, bundle_id in artefact.manifest.references.items():
        source = path.with_name(f"{bundle_id}.zip")
        # `build` keeps a context set's artefact one folder below those of the bundles.
        if not source.is_file() and path.absolute().parent.name == SETS_FOLDER:
            source = path.absolute().parent.with_name(source.name)
        if source.is_file():
            reference = open_artefact(source)
        elif folders := folders_named(name, (), places, policy_of(workspace)):
            linted = lint_one(workspace, source := folders[0])
            refuse_errors(linted)
            reference = freeze(linted.bundle, run_ready=False)
        else:
            raise Refusal(
                f"{path} names the reference bundle '{name}', which was not found. Put"
                f" {source.name} beside it, or set BUNDLEGATE_BUNDLE_ROOT to the folder that"
                f" holds {name}"
            )
        if (found := reference.manifest).bundle_id != bundle_id or found.kind != "reference":
            raise Refusal(
                f"{path} was built with the reference bundle '{bundle_id}',"
                f" but {source} is the {found.kind} bundle '{found.bundle_id}'"
            )
        references[name] = reference
    return artefact.with_references(references)


def is_artefact(path: Path) -> bool:
    """Say whether the path names a zip. Any other file means the bundle or set around it."""
    return path.is_file() and path.suffix not in (".md", ".json") and path.name != SET_POINTER


def lint_one(workspace: Workspace, path: Path, bundles: Sequence[Path] = ()) -> LintedBundle:
    folders = discover([path]).bundles
    if len(folders) != 1:
        held = join_names(folder.name for folder in folders) or "only a context set"
        raise Refusal(f"{path} is not one bundle; it holds {held}")
    return _lint_for_errors(workspace, Found(folders, ()), bundles).bundles[0]


def lint_set(workspace: Workspace, path: Path, bundles: Sequence[Path] = ()) -> LintedSet:
    if not is_context_set(path):
        raise Refusal(f"{path} is no context set: it needs {MANDATE} and {SET_POINTER}")
    return _lint_for_errors(workspace, Found((), (path,)), bundles).context_sets[0]


def _lint_for_errors(workspace: Workspace, found: Found, bundles: Sequence[Path]) -> LintReport:
    return lint_found(workspace, found, bundles, workspace.trusted_cache, for_errors=True)


def refuse_errors(linted: LintedBundle | LintedSet, waived: Collection[str] = ()) -> None:
    errors = [error for error in linted.errors if error.rule not in waived]
    if not errors:
        if isinstance(linted, LintedBundle) and linted.reference_problem:
            raise Refusal(f"{linted.bundle.bundle_id} cannot be read: {linted.reference_problem}")
        return
    first, *others = errors[:MOST_ERRORS_SHOWN]
    lines = [
        f"{pluralise(len(errors), 'lint error')}: {first}",
        *(f"  {error}" for error in others),
    ]
    if len(errors) > MOST_ERRORS_SHOWN:
        lines.append(f"  and {len(errors) - MOST_ERRORS_SHOWN} more; `bundlegate lint` has all")
    raise Refusal("\n".join(lines))


def read_dimension(workspace: Workspace, path: AnyPath | None) -> Dimension | None:
    return read_json(workspace.path(path), Dimension).value if path else None
