"""A lint report, for a person and for a program."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bundlegate.base import limits
from bundlegate.base.phrases import pluralise
from bundlegate.base.text import canonical
from bundlegate.compiler.frozen_files import left_out_files
from bundlegate.formats.findings import Finding
from bundlegate.formats.reports import LintedBundle, LintedSet, LintReport
from bundlegate.report.terminal.text import printable, styled

SHOWN_PER_RULE = 5
SOURCE_WIDTH = 100


def lint_json(report: LintReport) -> dict[str, Any]:
    bundles = [
        {
            "path": linted.bundle.root.as_posix(),
            "bundle_id": linted.bundle.bundle_id,
            "bundle_id_source": linted.bundle.id_source,
            "kind": linted.bundle.kind,
            "run_ready": linted.run_ready,
            "files": len(linted.bundle.documents),
            "concepts": len(linted.bundle.concepts),
            "reachable": len(linted.bundle.reading_order),
            "left_out": left_out_files(linted.bundle),
        }
        for linted in report.bundles
    ]
    return {
        "bundles": bundles,
        "context_sets": [_set_json(linted) for linted in report.context_sets],
        "silenced": report.silenced,
        "excluded": report.excluded_paths,
        "findings": [finding._asdict() for finding in report.findings],
    }


def _set_json(linted: LintedSet) -> dict[str, Any]:
    context_set, scan = linted.context_set, linted.regel_u
    return {
        "path": context_set.root.as_posix(),
        "name": context_set.name,
        "project_id": context_set.project_id,
        "bundle_id": context_set.pointer and context_set.pointer.bundle_id,
        "bundle_path": context_set.bundle_root and context_set.bundle_root.as_posix(),
        "run_ready": linted.run_ready,
        "checks": [check._asdict() for check in linted.checks],
        "regel_u": scan
        and {
            "concepts_scanned": scan.concepts_scanned,
            "questions": [
                question._asdict() | {"occurrences": [o._asdict() for o in question.occurrences]}
                for question in scan.questions
            ],
        },
    }


def lint_text(report: LintReport, is_brief: bool = False) -> Iterator[str]:
    """`is_brief` leaves out the lines of bundles and sets that have nothing wrong or unchecked."""
    for linted in report.bundles:
        yield from _findings(linted, linted.bundle.files)
    for each in report.context_sets:
        yield from _findings(each, each.context_set.files)
    names = [linted.bundle.bundle_id for linted in report.bundles]
    width = max(map(len, names + [each.context_set.name for each in report.context_sets]))
    for linted in report.bundles:
        if not is_brief or linted.errors or linted.readiness == "not run-ready":
            yield _bundle_line(linted, width)
    for each in report.context_sets:
        if not is_brief or each.errors or any(c.status != "passed" for c in each.checks):
            yield from _set_lines(each, width)
    yield styled(report.summary, "bold")


def _findings(linted: LintedBundle | LintedSet, files: Mapping[str, str]) -> Iterator[str]:
    """List the findings with warnings first, so that the errors stay on the screen."""
    for severity in ("warning", "error"):
        by_rule: dict[str, list[Finding]] = {}
        for finding in linted.findings:
            if finding.severity == severity:
                by_rule.setdefault(finding.rule, []).append(finding)
        for rule, findings in by_rule.items():
            # Folding away one or two would save no room.
            shown = len(findings) if len(findings) <= SHOWN_PER_RULE + 2 else SHOWN_PER_RULE
            for finding in findings[:shown]:
                yield from _finding(finding, files.get(finding.path.removeprefix(linted.prefix)))
            if rest := findings[shown:]:
                spread = pluralise(len({finding.path for finding in rest}), "file")
                more = f"… and {len(rest)} more of {len(findings)} {rule}, in {spread}."
                yield f"{styled(more, 'bold')} --format json lists them all.\n"


def _finding(finding: Finding, on_disk: str | None) -> Iterator[str]:
    """Show a finding, with its source line if `on_disk` names a file of the bundle."""
    place = styled(printable(f"{finding.path}:{finding.line}:{finding.column}:"), "bold")
    colour = styled(finding.severity, "red" if finding.severity == "error" else "yellow")
    yield f"{place} {colour} [{finding.rule}] {printable(finding.message)}"
    # A finding at 1:1 is about the whole file, unless a link stands there.
    is_on_text = (finding.line, finding.column) != (1, 1) or finding.rule.startswith("broken-")
    if on_disk and is_on_text:
        yield from _source(on_disk, finding.line, finding.column)
    yield f"    {styled('hint:', 'dim')} {printable(finding.hint)}\n"


def _source(on_disk: str, line: int, column: int) -> Iterator[str]:
    for text in _lines_of(on_disk)[line - 1 : line]:
        start = max(0, column - SOURCE_WIDTH // 2) if len(text) > SOURCE_WIDTH else 0
        end = start + SOURCE_WIDTH
        excerpt = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
        yield f"{styled(f'{line:>5} |', 'dim')} {printable(excerpt)}"
        yield f"{styled('      |', 'dim')} {' ' * (column - 1 - start + (start > 0))}^"


def _lines_of(on_disk: str) -> list[str]:
    with open(on_disk, "rb") as file:
        content = canonical(on_disk, file.read(limits.JSON_BYTES))
    return content.decode(errors="replace").split("\n")


def _bundle_line(linted: LintedBundle, width: int) -> str:
    bundle = linted.bundle
    state = styled(f"{linted.readiness:<16}", "red" if linted.errors else "green")
    facts = [f"{len(bundle.reading_order)} of {pluralise(len(bundle.concepts), 'concept')} reached"]
    facts += _severities(linted.findings)
    facts.append("id from index.md" if bundle.id_source == "index" else "id from the folder name")
    return f"{printable(bundle.bundle_id):<{width}}  {state}  {', '.join(facts)}"


def _set_lines(linted: LintedSet, width: int) -> Iterator[str]:
    state = styled(f"{'context set':<16}", "red" if linted.errors else "green")
    passed = sum(check.status == "passed" for check in linted.checks)
    facts = [linted.readiness, f"{passed} of {len(linted.checks)} checks passed"]
    facts += _severities(linted.findings)
    yield f"{printable(linted.context_set.name):<{width}}  {state}  {', '.join(facts)}"
    for check in linted.checks:
        if check.status != "passed" or check.name == "regel-u":
            status = check.status.replace("-", " ")
            yield printable(f"{'':<{width + 20}}{check.name} {status}: {check.detail}")


def _severities(findings: Sequence[Finding]) -> list[str]:
    counts = Counter(finding.severity for finding in findings)
    return [pluralise(count, severity) for severity, count in sorted(counts.items())]
