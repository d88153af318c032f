"""Announcements, settlements and judgements as terminal text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Protocol

from bundlegate.base.phrases import (
    PERIODS,
    format_amount,
    format_grouped,
    format_money,
    format_number,
    format_whole,
    pluralise,
)
from bundlegate.formats.announcement import UNANCHORED, Announcement, DryRun
from bundlegate.formats.exploration import Exploration
from bundlegate.formats.outbox import Mode, Run, Settlement, Status
from bundlegate.formats.proposal import (
    MEANING_OF_EVIDENCE,
    MEANING_OF_VALIDATED,
    Economics,
    Evidence,
    Judgement,
    Trace,
    TracedInput,
)
from bundlegate.formats.standing import Standings
from bundlegate.report.json import JSON_FORMAT
from bundlegate.report.standing import standing_notes
from bundlegate.report.terminal.text import Style, printable, styled, wrapped

MOST_PLACES = 3  # shown for one figure
_MEANING_OF_A_GRADE = "A grade says how well the figures held, not that the saving is promised."
_SHARED_TERMS = ("Scoped to", "Model", "Stops at", "Costs", "Contacts")


class Announceable(Protocol):
    @property
    def heading(self) -> str: ...

    def rows(self) -> list[tuple[str, str]]: ...


def announcement_text(announcement: Announceable) -> Iterator[str]:
    yield styled(printable(announcement.heading), "bold")
    for label, text in announcement.rows():
        yield f"  {label + ':':<13}{printable(text)}" if label else f"{'':<17}{printable(text)}"


def brief_announcement_text(
    announcement: Announcement, previous: Announcement | None
) -> Iterator[str]:
    """Announce one of several runs in a line, below any terms that the previous one lacked."""
    said = previous.rows() if previous else []
    for label, text in announcement.rows():
        if label in _SHARED_TERMS and (label, text) not in said:
            yield from wrapped(text, 15, lead=f"  {label}:")
    mandate, reads = announcement.mandate, announcement.reads
    what = pluralise(len(mandate.approaches), "approach", "approaches")
    what += " + the system's own" * mandate.allow_own_proposals
    bundles = ", ".join(each.bundle_id for each in (reads, *reads.references.values()))
    anchoring = announcement.anchoring_word
    what += f"; reads {bundles}" + ("" if anchoring == "anchored" else f"; {anchoring.upper()}")
    yield printable(f"  {announcement.project_id}: {what}")


def dry_run_text(dry_run: DryRun) -> Iterator[str]:
    yield from announcement_text(dry_run.announcement)
    yield printable(dry_run.status)
    yield f"  Expected use: {dry_run.estimate}"


def settlement_text(
    settlement: Settlement, notes: Mapping[str, Sequence[str]] | None = None
) -> Iterator[str]:
    """List the validator's answers. `notes` has lines to put under each approach."""
    yield styled("Mandate outcome", "bold")
    id_width = max(len(line.approach_id) for line in settlement.approaches)
    status_width = max(len(settlement.status_of(line)) for line in settlement.approaches)
    for line in settlement.approaches:
        status = styled(
            f"{settlement.status_of(line):<{status_width}}", _style(line.status, line.evidence)
        )
        yield f"  {line.approach_id:<{id_width}}  {status}  {printable(settlement.detail_of(line))}"
        for note in (*(notes or {}).get(line.approach_id, ()), *settlement.notes_on(line)):
            yield f"{'':<{id_width + status_width + 6}}{printable(note)}"
    yield f"  {printable(settlement.summary)}"


def run_text(run: Run, standings: Standings | None = None, meanings: bool = True) -> Iterator[str]:
    """The settlement, what it cost, and the sum behind each validated proposal."""
    if not (settlement := run.settlement):
        return
    yield from settlement_text(settlement, standing_notes(run, standings or Standings()))
    if settlement.tokens_by_role:
        yield f"  Used: {usage_text(settlement, run.config.mode)}"
    for _, outcome in run.evaluations:
        if outcome.evidence and outcome.judgement.trace:
            yield from ("", styled(f"The sum behind {outcome.approach_id}", "bold"))
            yield from trace_text(
                outcome.judgement.trace, _unit(settlement.currency, outcome.judgement)
            )
            yield _range_text(outcome.judgement)
            yield from economics_text(outcome.judgement.economics)
    if meanings:
        yield from meanings_text(line.evidence for line in settlement.approaches)


def usage_text(record: Settlement | Exploration, mode: Mode) -> str:
    roles = ", ".join(
        f"{role} {format_whole(used.total)}" for role, used in record.tokens_by_role.items()
    )
    total = format_whole(record.token_usage.total)
    scripted = f"scripted replies, not a model's; about {total} tokens"
    return f"{scripted if mode == 'scripted' else record.token_usage} ({roles})"


def status_text(judgement: Judgement) -> str:
    status = judgement.outcome_type.upper() + ("" if judgement.anchored else f" {UNANCHORED}")
    evidence = f" ({judgement.evidence})" if judgement.evidence else ""
    status = styled(status, _style(judgement.outcome_type, judgement.evidence))
    return status + evidence


def judgement_text(judgement: Judgement, currency: str) -> Iterator[str]:
    def money(amount: Decimal) -> str:
        return format_money(amount, currency, judgement.recurs)

    yield f"{status_text(judgement)}  {printable(judgement.why.in_words)}"
    for doubt in judgement.doubts:
        yield f"  {styled('doubt:', 'yellow')} {printable(doubt.in_words)}"
    if judgement.trace:
        yield from trace_text(judgement.trace, _unit(currency, judgement))
    if judgement.trace and judgement.evidence:
        yield _range_text(judgement)
    yield from economics_text(judgement.economics)
    for line in judgement.lines if len(judgement.lines) > 1 else ():
        saved = "" if line.saving is None else f"saves {format_amount(line.saving)}, "
        yield printable(f"  {line.code}: {saved}ceiling {format_amount(line.ceiling)}")
    if judgement.feasible is not None:
        high = judgement.p90 if judgement.p10 != judgement.p90 else None
        p90 = f"; its P90 as prices vary is {format_amount(high)}" if high else ""
        yield printable(f"  Ceiling: {money(judgement.feasible)}{p90}")
    yield from meanings_text([judgement.evidence])


def _unit(currency: str, judgement: Judgement) -> str:
    """What a formula's result is in. A wrong one may not be money at all."""
    return f"{currency} {PERIODS[judgement.recurs]}" if judgement.recurs else ""


def economics_text(economics: Economics) -> Iterator[str]:
    """One line with what the measure costs and how long it lasts, if any of that is stated."""
    parts = [
        f"{key.replace('_', ' ')} {format_amount(cost.amount)}{' a year' * (key == 'added_cost')}"
        f" ({cost.trace.formula if cost.trace else 'as stated'})"
        for key, cost in economics.costs.items()
    ]
    if economics.lifetime_years:
        parts.append(f"lifetime in years {format_number(economics.lifetime_years)}")
    if parts:
        yield printable(f"  Economics: {'; '.join(parts)}")


def trace_text(trace: Trace, unit: str = "") -> Iterator[str]:
    yield printable(f"  {trace.formula} = {format_amount(trace.result)} {unit}".rstrip())
    labels = [_label(given) for given in trace.inputs]
    width = max(map(len, labels), default=0)
    for label, given in zip(labels, trace.inputs, strict=True):
        for at, place in enumerate(_places(given)):
            yield printable(f"    {'' if at else label:<{width}}  {place}")


def _label(given: TracedInput) -> str:
    figure = f"{format_grouped(given.value)} {given.unit}".strip()
    is_named = given.name.isidentifier() or given.name.endswith(")")
    return f"{given.name} = {figure}" if is_named else figure


def _places(given: TracedInput) -> list[str]:
    if not given.places:  # an assumption, or a format 1 record
        return [f"{given.source}:{given.line}: {given.quote}" if given.line else given.source]
    places = list(dict.fromkeys(f"{p.source}:{p.line}: {p.quote}" for p in given.places))
    if len(places) > MOST_PLACES + 1:
        places[MOST_PLACES:] = [f"and {len(places) - MOST_PLACES} more places"]
    return places


def _range_text(judgement: Judgement) -> str:
    if not (spread := judgement.range):
        return "  Range: none is known"
    p10, p50, p90 = (format_whole(figure) for figure in (spread.p10, spread.p50, spread.p90))
    return printable(f"  Range: P10 {p10}, P50 {p50}, P90 {p90}; {spread.driver} moves it most")


def _style(status: Status, evidence: Evidence | None) -> Style:
    """Green means checked, so only a traced saving has it."""
    if status == "rejected":
        return "red"
    return "green" if evidence == "traced" else "yellow"


def meanings_text(evidence: Iterable[Evidence | None], in_table: bool = False) -> Iterator[str]:
    """What the statuses on the screen do and do not say."""
    if kinds := [kind for kind in dict.fromkeys(evidence) if kind]:
        yield ""
        yield styled(_MEANING_OF_A_GRADE if in_table else MEANING_OF_VALIDATED, "dim")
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
