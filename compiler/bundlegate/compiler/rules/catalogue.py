"""Every rule, with its default level."""

from typing import Literal

from bundlegate.formats.bundle import Kind
from bundlegate.formats.findings import Severity

# "project" is an error in a project bundle. OKF forbids rejecting any other bundle for it.
# "bundle" is an error in a bundle, and a warning in a context set.
Level = Literal["error", "warning", "project", "bundle"]
Subject = Kind | Literal["context-set"]

LEVELS: dict[str, Level] = {
    "unreadable-file": "error",
    "invalid-frontmatter": "error",
    "missing-type": "project",
    "invalid-field": "warning",
    "missing-index": "project",
    "broken-link": "project",
    "broken-anchor": "warning",
    "link-outside-bundle": "project",
    "wikilink": "warning",
    "broken-path": "warning",
    "unreachable": "project",
    "path-collision": "error",
    "duplicate-title": "warning",
    "stale": "warning",
    "oversized-concept": "warning",
    "missing-validator-input": "bundle",
    "missing-cost-baseline": "bundle",
    "invalid-numbers": "error",
    "project-id-mismatch": "error",
    "candidate-off-baseline": "error",
    "candidate-infeasible": "warning",
    "invalid-verdict": "error",
    "template-drift": "warning",
    "unfilled-placeholder": "error",
    "invalid-mandate": "error",
    "invalid-context-set": "error",
    "bundle-id-mismatch": "error",
    "context-bundle-missing": "error",
    "mandate-unknown-code": "error",
    "fasit-drift": "error",
    "regel-u": "error",
    "misplaced-file": "error",
    "unread-docs": "warning",
    "unread-answer-key": "warning",
    "unread-mandate": "warning",
}

# With one of these lowered, a run would read a file that did not load, or the wrong project's.
FIXED = frozenset(
    (
        "unreadable-file",
        "invalid-numbers",
        "project-id-mismatch",
        "invalid-verdict",
        "invalid-mandate",
        "invalid-context-set",
        "bundle-id-mismatch",
    )
)


def severity_of(rule: str, subject: Subject) -> Severity:
    level = LEVELS[rule]
    if level == "project":
        return "error" if subject != "reference" else "warning"
    if level == "bundle":
        return "warning" if subject == "context-set" else "error"
    return level
