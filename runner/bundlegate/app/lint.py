"""Finds a workspace's bundles and context sets, and lints them."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bundlegate.app.workspace import Workspace
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.compiler.lint import lint
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.discover import Found, discover
from bundlegate.compiler.load.gather import gather
from bundlegate.compiler.policy import Policy
from bundlegate.formats.findings import Finding
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import SETTINGS_FILE, Settings


def find(workspace: Workspace, paths: Sequence[Path] = ()) -> Found:
    """Find the bundles and context sets that the paths mean, or those under the roots."""
    if paths:
        return discover(paths)
    configured = workspace.settings.roots
    roots = list(workspace.paths(*configured))
    if configured == Settings().roots:  # a root that someone configured must exist
        roots = [root for root in roots if root.is_dir() and any(root.iterdir())]
    if not roots:
        example = ".okf" if workspace.path(".okf").is_dir() else "path/to/bundle"
        raise Refusal(
            "nothing to check: no bundles/ or contexts/ folder here holds anything."
            f" Name a bundle, as in `bundlegate lint {example}`"
        )
    return discover(roots)


def policy_of(workspace: Workspace) -> Policy:
    return Policy(workspace.settings.lint, workspace.root)


def places_to_search(workspace: Workspace, paths: Sequence[Path]) -> list[Path]:
    """Where to look for a bundle that a context set or a project names."""
    return [*paths, *workspace.paths(*workspace.settings.roots), *workspace.extra_roots]


def lint_paths(
    workspace: Workspace, paths: Sequence[Path], cache: Cache | None, *, for_errors: bool = False
) -> LintReport:
    return lint_found(workspace, find(workspace, paths), paths, cache, for_errors=for_errors)


def lint_found(
    workspace: Workspace,
    found: Found,
    paths: Sequence[Path],
    cache: Cache | None,
    *,
    for_errors: bool = False,
) -> LintReport:
    """Lint what was found, and the bundles that it names. `paths` are searched first."""
    policy = policy_of(workspace)
    places = places_to_search(workspace, paths)
    with workspace.step("Reading"):
        gathered = gather(found, places, policy, cache)
    if gathered.excluded and not gathered.bundles + gathered.context_sets:
        raise Refusal(f"nothing to check: lint.exclude in {SETTINGS_FILE} leaves out all of it")
    template = partial(read_template, workspace.root)
    report = lint(gathered, policy, workspace.now(), template, for_errors=for_errors)
    return _with_short_paths(report, workspace) if workspace.root.is_absolute() else report


def _with_short_paths(report: LintReport, workspace: Workspace) -> LintReport:
    """Take the workspace's folder out of the messages, since comments and the site show them."""
    shorten = workspace.shorten

    def shortened(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(
            each._replace(message=shorten(each.message), hint=each.hint and shorten(each.hint))
            for each in findings
        )

    bundles = {
        each.bundle.root: each._replace(findings=shortened(each.findings))
        for each in report.bundles
    }
    sets = tuple(
        each._replace(
            target=each.target and bundles[each.target.bundle.root],
            checks=tuple(check._replace(detail=shorten(check.detail)) for check in each.checks),
            findings=shortened(each.findings),
        )
        for each in report.context_sets
    )
    return report._replace(bundles=tuple(bundles.values()), context_sets=sets)


def read_template(root: Path, name: str) -> bytes | None:
    """Read the template that a concept names, if that is a markdown file inside the workspace."""
    if "\0" in name:
        return None
    path = Path(os.path.realpath(root / name))
    if not (path.is_relative_to(root.resolve()) and path.suffix == ".md" and os.path.isfile(path)):
        return None
    with path.open("rb") as file:
        return file.read(limits.MARKDOWN_BYTES)
