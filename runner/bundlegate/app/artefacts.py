"""Opens a bundle, a context set or a zip as the verified artefact that a run reads."""

from collections.abc import Collection, Sequence
from pathlib import Path

from bundlegate.app.lint import lint_found
from bundlegate.app.workspace import AnyPath, Workspace
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler.freeze import freeze
from bundlegate.compiler.load.discover import Found, discover, is_context_set
from bundlegate.compiler.rules.numbers import MISSING_FILE_RULES, missing_file
from bundlegate.formats.artefact import Artefact, open_artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, MANDATE, SET_POINTER
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.reports import LintedBundle, LintedSet

MOST_ERRORS_SHOWN = 10
_UNANCHORED_HINT = "Add it, or pass --allow-unanchored to go on with no price checked."


def open_for_run(
    workspace: Workspace, path: Path, allow_unanchored: bool, bundles: Sequence[Path] = ()
) -> Artefact:
    """Open an artefact, and refuse one that lacks a number file unless that is allowed."""
    artefact = open_bundle(workspace, path, MISSING_FILE_RULES, bundles)
    for name in () if allow_unanchored else (CANDIDATE, BASELINE):
        if name not in artefact.contents:
            reason = missing_file(name, name).message
            raise Refusal(f"{reason}\n{_UNANCHORED_HINT}" if name == BASELINE else reason)
    return artefact


def open_bundle(
    workspace: Workspace, path: Path, waived: Collection[str] = (), bundles: Sequence[Path] = ()
) -> Artefact:
    """Verify a zip, or lint and freeze a folder. Errors under the `waived` rules are let through.

    A context set opens as the bundle it names, looked for among `bundles` first, with the set's
    number files laid over it.
    """
    if is_artefact(path):
        with workspace.step(f"Verifying {path}"):
            return open_artefact(path)
    if path.is_file():
        path = discover([path]).folders[0]
    linted = (
        lint_set(workspace, path, bundles) if is_context_set(path) else lint_one(workspace, path)
    )
    refuse_errors(linted, waived)
    if isinstance(linted, LintedSet) and linted.target:
        refuse_errors(linted.target, waived)
    if linted.bundle is None:
        raise Refusal(f"the bundle that {path} names was not found")
    with workspace.step("Freezing"):
        return freeze(linted.bundle, run_ready=linted.run_ready)


def is_artefact(path: Path) -> bool:
    """Say whether the path names a zip. Any other file means the bundle or set around it."""
    return path.is_file() and path.suffix not in (".md", ".json") and path.name != SET_POINTER


def lint_one(workspace: Workspace, path: Path) -> LintedBundle:
    folders = discover([path]).bundles
    if len(folders) != 1:
        held = join_names(folder.name for folder in folders) or "only a context set"
        raise Refusal(f"{path} is not one bundle; it holds {held}")
    return lint_found(workspace, Found(folders, ()), (), workspace.trusted_cache).bundles[0]


def lint_set(workspace: Workspace, path: Path, bundles: Sequence[Path] = ()) -> LintedSet:
    if not is_context_set(path):
        raise Refusal(f"{path} is no context set: it needs {MANDATE} and {SET_POINTER}")
    report = lint_found(workspace, Found((), (path,)), bundles, workspace.trusted_cache)
    return report.context_sets[0]


def refuse_errors(linted: LintedBundle | LintedSet, waived: Collection[str] = ()) -> None:
    errors = [error for error in linted.errors if error.rule not in waived]
    if not errors:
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
