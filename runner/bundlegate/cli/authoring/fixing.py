"""`lint --fix`: lint, mend and lint again, until nothing certain is left to mend."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from bundlegate.cli.terminal import warn
from bundlegate.compiler.edits import Edit, apply
from bundlegate.compiler.fix.plan import plan_fixes
from bundlegate.formats.reports import LintedBundle, LintReport
from bundlegate.git.moves import moved_files

# A new index can be what a broken link meant, so one round is not always enough.
MOST_ROUNDS = 6


def fix(lint: Callable[[], LintReport], roots: Collection[Path]) -> tuple[LintReport, list[Edit]]:
    """Only the bundles at `roots` are changed, and none that a context set merely names."""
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
        warn("\n".join(_described(made)) or "No file was changed.")
    return report, made


def _edits(linted: LintedBundle) -> list[Edit]:
    has_broken_links = any(finding.rule == "broken-link" for finding in linted.findings)
    return plan_fixes(
        linted, moved_files(linted.bundle.root, os.environ) if has_broken_links else {}
    )


def _described(edits: list[Edit]) -> Iterator[str]:
    for edit in edits:
        yield f"{edit.on_disk}: {edit.what}"
        yield from (f"  {old} → {new}" for old, new in edit.replaced)
