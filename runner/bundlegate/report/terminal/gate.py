"""The gate's mandates, for a person and for a program."""

from collections.abc import Iterator
from typing import Any

from bundlegate.formats.reports import GateReport
from bundlegate.report.terminal.runs import dry_run_text, meanings_text, run_json, settlement_text
from bundlegate.report.terminal.text import printable, styled


def mandates_text(report: GateReport) -> Iterator[str]:
    for mandate in report.mandates:
        yield ""
        if mandate.not_run:
            status = styled("refused", "red") if mandate.refused else "not runnable"
            yield f"Mandate of {printable(mandate.name)}: {status}: {printable(mandate.not_run)}"
        if mandate.dry_run:
            yield from dry_run_text(mandate.dry_run)
        if mandate.run and mandate.run.settlement:
            yield from settlement_text(mandate.run.settlement)
    outcomes = (outcome for run in report.runs for _, outcome in run.evaluations)
    yield from meanings_text(outcome.evidence for outcome in outcomes)


def mandates_json(report: GateReport) -> list[dict[str, Any]]:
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
