"""Every rule, with its default level."""

from typing import Literal

from bundlegate.formats.bundle import Kind
from bundlegate.formats.findings import Severity

# "project" is an error in a project bundle. OKF forbids rejecting any other bundle for it.
Level = Literal["error", "warning", "project"]

LEVELS: dict[str, Level] = {
    "unreadable-file": "error",
    "invalid-frontmatter": "error",
    "missing-type": "project",
    "invalid-field": "warning",
    "missing-index": "project",
    "broken-link": "project",
    "broken-anchor": "warning",
    "link-outside-bundle": "project",
    "unreachable": "project",
    "path-collision": "error",
    "duplicate-title": "warning",
    "stale": "warning",
    "oversized-concept": "warning",
    "missing-validator-input": "error",
    "missing-cost-baseline": "error",
    "invalid-numbers": "error",
    "project-id-mismatch": "error",
    "candidate-off-baseline": "error",
    "candidate-infeasible": "warning",
    "invalid-verdict": "error",
    "invalid-mandate": "error",
    "bundle-id-mismatch": "error",
    "mandate-unknown-code": "error",
}


def severity_of(rule: str, kind: Kind) -> Severity:
    level = LEVELS[rule]
    if level == "project":
        return "error" if kind == "project" else "warning"
    return level
