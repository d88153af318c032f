"""`lint --fix`: lints, repairs and lints again, until nothing certain is left to repair."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundlegate.app.lint import find, lint_found
from bundlegate.app.workspace import Workspace
from bundlegate.compiler.edits import Edit, apply
from bundlegate.compiler.fix.plan import plan_fixes
from bundlegate.formats.reports import LintedBundle, LintReport
from bundlegate.git.moves import moved_files

# A new index can be what a broken link meant, so one round is not always enough.
MOST_ROUNDS = 6


class FixReport(NamedTuple):
    lint: LintReport  # after the repairs
    edits: tuple[Edit, ...]


def fix(workspace: Workspace, paths: Sequence[Path], strict: bool) -> FixReport:
    """Repair the bundles that the paths mean, but none that a context set merely names."""
    found = find(workspace, paths)
    lint, roots = partial(lint_found, workspace, found, paths, workspace.cache), found.bundles
    report, made = lint(), []
    try:
        for _ in range(MOST_ROUNDS):
            plans = {it.bundle.root: _edits(it) for it in report.bundles if it.bundle.root in roots}
            if not any(plans.values()):
                break
            for root, edits in plans.items():
                apply(root, edits)
                made += edits
            report = lint()
    finally:  # a round that fails is taken back, but the earlier ones stand
        workspace.notify("\n".join(_described(made)) or "No file was changed.")
    return FixReport(report.made_strict(strict), tuple(made))


def _edits(linted: LintedBundle) -> list[Edit]:
    has_broken_links = any(finding.rule == "broken-link" for finding in linted.findings)
    return plan_fixes(linted, moved_files(linted.bundle.root) if has_broken_links else {})


def _described(edits: list[Edit]) -> Iterator[str]:
    for edit in edits:
        yield f"{edit.on_disk}: {edit.what}"
        yield from (f"  {old} → {new}" for old, new in edit.replaced)
