"""Words the gate's report, for a person and for a program."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bundlegate.formats.reports import GatedMandate, GateReport
from bundlegate.formats.standing import Standings
from bundlegate.report.json import versioned
from bundlegate.report.standing import pending_summary
from bundlegate.report.terminal.built import built_json, built_text
from bundlegate.report.terminal.diff import diff_json, diff_text
from bundlegate.report.terminal.findings import lint_json, lint_text
from bundlegate.report.terminal.measure_table import measure_table
from bundlegate.report.terminal.measures import measures_text
from bundlegate.report.terminal.runs import dry_run_text, meanings_text, run_json, settlement_text
from bundlegate.report.terminal.text import printable, styled
from bundlegate.report.terminal.verdicts import pending_json


def gate_text(report: GateReport, out: Path, verbose: bool) -> Iterator[str]:
    yield from lint_text(report.lint, is_brief=not verbose)
    if report.diff:
        yield from ("", *diff_text(report.diff))
    yield from mandates_text(report) if verbose else _brief_mandates_text(report)
    yield from ("", *built_text(report.lint, report.artefacts, out, report.site))
    if report.standings and report.standings.measures:
        yield f"Verdicts:  {pending_summary(report.standings)}"
    yield printable(f"Comment:   {report.comment}")
    if not report.lint.passed:
        yield "Next:      `bundlegate explain RULE` says how to put a finding right"
    elif report.passed and report.runs:
        pending = "`bundlegate pending`, " if report.standings and report.standings.pending else ""
        details = "" if verbose else ", --verbose for details"
        yield f"Next:      {pending}`bundlegate portfolio` for what to fund{details}"
    yield styled("Gate passed", "green") if report.passed else styled("Gate failed", "red")


def gate_json(report: GateReport) -> dict[str, Any]:
    return versioned(
        lint_json(report.lint),
        built_json(report.artefacts, report.site),
        {"passed": report.passed, "comment": report.comment and report.comment.as_posix()},
        {"mandates": _mandates_json(report), "diff": report.diff and diff_json(report.diff)},
        pending_json(report.standings) if report.standings else {},
    )


def mandates_text(report: GateReport) -> Iterator[str]:
    for mandate in report.mandates:
        yield ""
        if mandate.not_run:
            yield _not_run(mandate)
        if mandate.dry_run:
            yield from dry_run_text(mandate.dry_run)
        if mandate.run and mandate.run.settlement:
            yield from settlement_text(mandate.run.settlement)
    outcomes = (outcome for run in report.runs for _, outcome in run.evaluations)
    yield from meanings_text(outcome.evidence for outcome in outcomes)
    if report.standings and (lines := list(measures_text(report.standings))):
        yield from ("", *lines)


def _brief_mandates_text(report: GateReport) -> Iterator[str]:
    for mandate in report.mandates:
        if mandate.not_run:
            yield _not_run(mandate)
        elif mandate.dry_run and mandate.dry_run.exceeds_cap:
            yield printable(f"A model's run of {mandate.name} needs {mandate.dry_run.estimate}")
    if lines := list(measure_table(report.standings or Standings(), report.runs)):
        yield from ("", *lines)


def _not_run(mandate: GatedMandate) -> str:
    status = styled("refused", "red") if mandate.refused else "not runnable"
    return f"Mandate of {printable(mandate.name)}: {status}: {printable(mandate.not_run)}"


def _mandates_json(report: GateReport) -> list[dict[str, Any]]:
    return [
        {
            "name": mandate.name,
            "context_set": mandate.is_of_set,
            "refused": mandate.refused,
            "not_run": mandate.not_run or None,
            "dry_run": mandate.dry_run and mandate.dry_run.model_dump(mode="json"),
            "run": mandate.run and run_json(mandate.run),
        }
        for mandate in report.mandates
    ]
