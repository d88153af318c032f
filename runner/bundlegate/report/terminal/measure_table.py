"""Each measure's standing, grade and amounts as one table, with what is wrong under its row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from bundlegate.base.phrases import PERIODS, format_amount, pluralise
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.mandate import OWN_PROPOSAL
from bundlegate.formats.outbox import Outcome, Run, SettledApproach
from bundlegate.formats.proposal import Assessment
from bundlegate.formats.reasons import Reason
from bundlegate.formats.standing import Standing, Standings
from bundlegate.formats.verdict import MeasureKey, ProposalSummary
from bundlegate.report.standing import answer_words
from bundlegate.report.terminal.measures import STATE_STYLES, remarks_text
from bundlegate.report.terminal.runs import meanings_text
from bundlegate.report.terminal.text import Style, printable, styled, wrapped

_NAME_WIDTH = 28  # a longer name gets a line of its own
_NOTE_INDENT = 6
_GRADE_STYLES: dict[str, Style] = {"traced": "green", "REJECTED": "red"}


class _Row(NamedTuple):
    project_id: str
    name: str
    state: str
    grade: str
    claimed: str = ""
    unit: str = ""
    expected: str = ""
    basis: str = ""
    notes: Sequence[str] = ()
    state_style: Style = "dim"


_HEADINGS = _Row("", "Measure", "Standing", "Grade", "Claimed", "", "Expected", "Basis")
_ALIGNMENTS = dict(zip(_Row._fields[1:], "<<<><><", strict=False))


def measure_table(
    standings: Standings, runs: Sequence[Run] = (), notes: Mapping[MeasureKey, str] | None = None
) -> Iterator[str]:
    """List every measure with any note on it, and each approach that the runs did not evaluate."""
    outcomes: dict[MeasureKey, list[Outcome]] = {}
    for run in runs:
        for _, outcome in run.evaluations:
            outcomes.setdefault(outcome.subject.measure_key, []).append(outcome)
    rows = [
        _measure_row(each, outcomes.get(each.key, ()), (notes or {}).get(each.key, ""))
        for each in standings.measures
    ]
    skipped = [
        (run.settlement.project_id, line)
        for run in runs
        if run.settlement
        for line in run.settlement.approaches
        if line.status == "not-evaluated"
    ]
    rows += (_skipped_row(project, line) for project, line in skipped if not _needs_model(line))
    yield from _aligned(rows) if rows else ()
    if count := sum(_needs_model(line) for _, line in skipped):
        mandates = pluralise(count, "mandate")
        yield f"NOT EVALUATED in {mandates}: the system's own proposal, which needs a model."
    yield from remarks_text(standings)
    yield from meanings_text((each.summary.evidence for each in standings.measures), in_table=True)


def _needs_model(line: SettledApproach) -> bool:
    return line.approach_id == OWN_PROPOSAL and line.why.kind == "needs-model"


def _skipped_row(project_id: str, line: SettledApproach) -> _Row:
    return _Row(project_id, line.approach_id, "", "NOT EVALUATED", notes=[line.why.in_words])


def _measure_row(standing: Standing, outcomes: Sequence[Outcome], last_note: str) -> _Row:
    summary, expected = standing.summary, standing.expected
    own = next((each for each in outcomes if standing.is_current(each.subject)), None)
    notes = list(_faults(summary, own or standing.current.judgement, standing.changes))
    notes += map(answer_words, standing.rejections)
    notes += (f"since it was proposed: {change.in_words}" for change in standing.changes)
    if expected and expected.basis == "measured" and expected.result:
        notes += (f"the measured result: {caveat}" for caveat in expected.result.caveats)
    if standing.held_for == "off_line":
        notes.append("it does not count until an expert approves it")
    for other in (each for each in outcomes if not standing.is_current(each.subject)):
        notes.append(f"{other.run_id} has another proposal: {other.subject.status}")
        notes[-1] += f", {other.subject.amount(other.judgement.recurs)}"
        notes += _faults(other.subject, other)
    claimed = standing.savings.promised
    return _Row(
        summary.project_id,
        summary.approach_id,
        standing.state,
        _grade(summary),
        claimed=format_amount(claimed) if claimed else "",
        unit=f"{summary.currency} {PERIODS.get(standing.recurs, '')}".strip() if claimed else "",
        expected=format_amount(expected.amount) if expected else "",
        basis=expected.basis if expected else "",
        notes=[*notes, last_note],
        state_style=STATE_STYLES[standing.state],
    )


def _grade(summary: ProposalSummary) -> str:
    if summary.outcome_type == "rejected":
        grade = f"{summary.evidence}, above the ceiling" if summary.above_ceiling else "REJECTED"
    else:
        grade = summary.evidence or "validated"
    return grade if summary.anchored else f"{grade} {UNANCHORED}"


def _faults(
    summary: ProposalSummary, judged: Outcome | Assessment | None, changes: Sequence[Reason] = ()
) -> Iterator[str]:
    """Say why a proposal was rejected, and what is in doubt, unless one of the changes says it."""
    if not judged:
        return
    if summary.outcome_type == "rejected":
        is_vetoed = judged.outcome_type == "validated"  # by the validator alone
        yield "the checker rejected it" if is_vetoed else judged.why.in_words
    if summary.evidence:
        told = [change.values.get("why") for change in changes]
        untold = (doubt for doubt in judged.doubts if doubt not in told)
        yield from (f"doubt: {doubt}" for doubt in _merged(untold))


def _merged(doubts: Iterable[Reason]) -> Iterator[str]:
    """Word the doubts, with one line for all the figures from a source that is not current."""
    by_source: dict[str, list[Reason]] = {}
    for doubt in doubts:
        inner = doubt.inner
        if inner.kind == "not-current":
            source = f"{inner.values['path']}, which {inner.values['why']}"
            by_source.setdefault(source, []).append(doubt)
        else:
            yield doubt.in_words
    for source, own in by_source.items():
        figures = "; ".join(dict.fromkeys(str(each.inner.values["input"]) for each in own))
        yield f"these come from {source}: {figures}" if own[1:] else own[0].in_words


def _aligned(rows: Sequence[_Row]) -> Iterator[str]:
    widths = {key: max(len(getattr(row, key)) for row in (_HEADINGS, *rows)) for key in _ALIGNMENTS}
    widths["name"] = min(widths["name"], _NAME_WIDTH)

    def padded(row: _Row) -> list[str]:
        """Give the name, the standing, the grade and all the amounts, each at its full width."""
        name, state, grade, claimed, unit, expected, basis = (
            f"{printable(getattr(row, key)):{side}{widths[key]}}"
            for key, side in _ALIGNMENTS.items()
        )
        return [name, state, grade, f"  {claimed} {unit}  {expected}  {basis}".rstrip()]

    name, state, grade, amounts = padded(_HEADINGS)
    yield styled(f"  {name}  {state}  {grade}{amounts}", "dim")
    ordered = sorted(rows, key=lambda row: row.project_id)
    for project_id, own in groupby(ordered, lambda row: row.project_id):
        yield styled(printable(project_id), "bold")
        for row in own:
            name, state, grade, amounts = padded(row)
            if len(name) > widths["name"]:
                yield f"  {name}"
                name = " " * widths["name"]
            grade_style = _GRADE_STYLES.get(row.grade, "yellow")
            grade = styled(grade if amounts else row.grade, grade_style)
            yield f"  {name}  {styled(state, row.state_style)}  {grade}{amounts}"
            for note in row.notes:
                yield from wrapped(note, _NOTE_INDENT)
