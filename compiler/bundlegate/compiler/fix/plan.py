"""Works out one round of `lint --fix` for a bundle. Nothing here writes a file."""

from collections.abc import Mapping

from bundlegate.compiler.edits import Edit
from bundlegate.compiler.fix.indexes import list_unreachable
from bundlegate.compiler.fix.links import repair_links
from bundlegate.compiler.fix.quotes import quote_values
from bundlegate.formats.reports import LintedBundle


def plan_fixes(linted: LintedBundle, moves: Mapping[str, str]) -> list[Edit]:
    """The edits to make before linting again. `moves` maps a moved file's old path to its new."""
    bundle = linted.bundle
    reported = {(finding.rule, finding.path) for finding in linted.findings}

    def is_reported(rule: str, path: str) -> bool:
        return (rule, linted.prefix + path) in reported

    # One kind in a round. Quoting shows what a file is, and a repaired link may reach a concept
    # that would otherwise be added to an index.
    return (
        list(quote_values(bundle, is_reported))
        or list(repair_links(bundle, is_reported, moves))
        or list(list_unreachable(bundle, is_reported))
    )
