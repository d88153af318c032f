"""`lint --fix`: lint, mend and lint again, until nothing certain is left to mend."""

from collections.abc import Callable, Collection
from pathlib import Path

from bundlegate.cli.terminal import warn
from bundlegate.compiler.edits import Edit, apply
from bundlegate.compiler.fix.indexes import list_unreachable
from bundlegate.compiler.fix.links import repair_links
from bundlegate.formats.reports import LintedBundle, LintReport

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
        warn("\n".join(f"{edit.on_disk}: {edit.what}" for edit in made) or "No file was changed.")
    return report, made


def _edits(linted: LintedBundle) -> list[Edit]:
    bundle = linted.bundle
    reported = {(finding.rule, finding.path) for finding in linted.findings}

    def is_reported(rule: str, path: str) -> bool:
        return (rule, (bundle.root / path).as_posix()) in reported

    # Links first: a repaired link may reach what would otherwise be added to an index.
    return list(repair_links(bundle, is_reported)) or list(list_unreachable(bundle, is_reported))
