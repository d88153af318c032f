"""Findings as SARIF 2.1.0, for code scanning and editors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bundlegate.compiler import explanations
from bundlegate.formats.findings import Finding
from bundlegate.report.annotations import errors_first, path_in

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
MOST_RESULTS = 25_000  # GitHub refuses a file that has more
# In a SARIF message, [words](target) is a link and {0} a placeholder.
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif(findings: Sequence[Finding], repository: Path, version: str) -> dict[str, Any]:
    ordered = errors_first(findings)[:MOST_RESULTS]
    rules = list(dict.fromkeys(finding.rule for finding in ordered))
    run: dict[str, Any] = {
        "tool": {
            "driver": {"name": "bundlegate", "version": version, "rules": [*map(_rule, rules)]}
        },
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, rules.index(each.rule), repository) for each in ordered],
    }
    if note := cap_note(findings):
        notes = [{"level": "warning", "message": {"text": note}}]
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notes}]
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def cap_note(findings: Sequence[Finding]) -> str:
    """Say that the file leaves findings out, if it does."""
    if len(findings) <= MOST_RESULTS:
        return ""
    return (
        f"The SARIF file holds {MOST_RESULTS} of {len(findings)} findings, errors first, since"
        " GitHub takes no more. `bundlegate lint --format json` lists all."
    )


def _rule(rule: str) -> dict[str, Any]:
    summary, page = {"text": explanations.summary(rule)}, explanations.page(rule)
    return {
        "id": rule,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": {"text": page, "markdown": page},
    }


def _result(finding: Finding, rule_index: int, repository: Path) -> dict[str, Any]:
    file = path_in(repository, finding.path)
    text = f"{finding.message} {finding.hint}".translate(_ESCAPES)
    location = {
        "artifactLocation": {
            "uri": file.as_uri() if file.is_absolute() else quote(file.as_posix())
        },
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }
