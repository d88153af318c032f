"""Findings as SARIF 2.1.0, for code scanning and editors."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bundlegate.compiler import explanations
from bundlegate.formats.findings import Finding
from bundlegate.report.annotations import errors_first, path_in

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# In a SARIF message, [words](target) is a link and {0} a placeholder.
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif(findings: Iterable[Finding], repository: Path, version: str) -> dict[str, Any]:
    ordered = errors_first(findings)
    rules = list(dict.fromkeys(finding.rule for finding in ordered))
    run = {
        "tool": {
            "driver": {"name": "bundlegate", "version": version, "rules": [*map(_rule, rules)]}
        },
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, rules.index(each.rule), repository) for each in ordered],
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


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
