"""Announcements, settlements and judgements as terminal text."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from bundlegate.base.phrases import format_number
from bundlegate.formats.announcement import UNANCHORED, DryRun
from bundlegate.formats.exploration import Exploration
from bundlegate.formats.outbox import Mode, Run, Settlement, Status
from bundlegate.formats.proposal import (
    MEANING_OF_EVIDENCE,
    MEANING_OF_VALIDATED,
    Evidence,
    Judgement,
    Trace,
)
from bundlegate.report.json import JSON_FORMAT
from bundlegate.report.terminal.text import Style, printable, styled

_STYLES: dict[Status, Style] = {"validated": "green", "rejected": "red", "not-evaluated": "yellow"}


class Announceable(Protocol):
    @property
    def heading(self) -> str: ...

    def rows(self) -> list[tuple[str, str]]: ...


def announcement_text(announcement: Announceable) -> Iterator[str]:
    yield styled(printable(announcement.heading), "bold")
    for label, text in announcement.rows():
        yield f"  {label + ':':<13}{printable(text)}" if label else f"{'':<17}{printable(text)}"


def dry_run_text(dry_run: DryRun) -> Iterator[str]:
    yield from announcement_text(dry_run.announcement)
    yield printable(dry_run.status)
    yield f"  Expected use: {dry_run.estimate}"


def settlement_text(settlement: Settlement) -> Iterator[str]:
    yield styled("Mandate outcome", "bold")
    id_width = max(len(line.approach_id) for line in settlement.approaches)
    status_width = max(len(settlement.status_of(line)) for line in settlement.approaches)
    for line in settlement.approaches:
        status = styled(f"{settlement.status_of(line):<{status_width}}", _STYLES[line.status])
        yield f"  {line.approach_id:<{id_width}}  {status}  {printable(settlement.detail_of(line))}"
        for note in settlement.experience_of(line):
            yield f"{'':<{id_width + status_width + 6}}{printable(note)}"
    yield f"  {printable(settlement.summary)}"


def run_text(run: Run, meanings: bool = True) -> Iterator[str]:
    """The settlement, what it cost, and the sum behind each validated proposal."""
    if not (settlement := run.settlement):
        return
    yield from settlement_text(settlement)
    if settlement.tokens_by_role:
        yield f"  Used: {usage_text(settlement, run.config.mode)}"
    for _, outcome in run.evaluations:
        if outcome.outcome_type == "validated" and outcome.judgement.trace:
            yield from ("", styled(f"The sum behind {outcome.approach_id}", "bold"))
            yield from trace_text(outcome.judgement.trace)
    if meanings:
        yield from meanings_text(line.evidence for line in settlement.approaches)


def usage_text(record: Settlement | Exploration, mode: Mode) -> str:
    roles = ", ".join(f"{role} {used.total}" for role, used in record.tokens_by_role.items())
    scripted = f"scripted replies, not a model's; about {record.token_usage.total} tokens"
    return f"{scripted if mode == 'scripted' else record.token_usage} ({roles})"


def judgement_text(judgement: Judgement) -> Iterator[str]:
    status = judgement.outcome_type.upper() + ("" if judgement.anchored else f" {UNANCHORED}")
    evidence = f" ({judgement.evidence})" if judgement.evidence else ""
    status = styled(status, _STYLES[judgement.outcome_type])
    yield f"{status}{evidence}  {printable(judgement.reason)}"
    figures = {name: getattr(judgement, name.lower()) for name in ("Feasible", "P10", "P50", "P90")}
    if judgement.feasible is not None:
        yield "  " + ", ".join(
            f"{name} {format_number(figure)}" for name, figure in figures.items()
        )
    if judgement.trace:
        yield from trace_text(judgement.trace)
    yield from meanings_text([judgement.evidence])


def trace_text(trace: Trace) -> Iterator[str]:
    yield f"  {printable(trace.formula)} = {format_number(trace.result)}"
    for given in trace.inputs:
        source = f"{given.source}:{given.line}: {given.quote}" if given.line else given.source
        yield printable(f"    {given.name} = {format_number(given.value)}  {source}")


def meanings_text(evidence: Iterable[Evidence | None]) -> Iterator[str]:
    """What the statuses on the screen do and do not say."""
    if kinds := [kind for kind in dict.fromkeys(evidence) if kind]:
        yield ""
        yield styled(MEANING_OF_VALIDATED, "dim")
        yield from (styled(f"{kind}: {MEANING_OF_EVIDENCE[kind]}.", "dim") for kind in kinds)


def run_json(run: Run) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "runconfig": run.config.model_dump(mode="json"),
        "settlement": run.settlement and run.settlement.model_dump(mode="json"),
        "proposals": [proposal.model_dump(mode="json") for proposal, _ in run.evaluations],
        "outcomes": [outcome.model_dump(mode="json") for _, outcome in run.evaluations],
        "parse_failures": [failure.model_dump(mode="json") for failure in run.parse_failures],
    }
