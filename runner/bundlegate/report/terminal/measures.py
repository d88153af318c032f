"""Measures' standings, totals and goals, for a person and for a program."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from bundlegate.base.numerals import as_json_number
from bundlegate.base.phrases import format_amount, format_money, join_names, pluralise
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.goals import Progress
from bundlegate.formats.reasons import Reason
from bundlegate.formats.standing import Answer, Standing, Standings, State, Total
from bundlegate.report.standing import amounts, basis_split, reasons, state_word
from bundlegate.report.terminal.text import Style, printable, styled, wrapped

STATE_STYLES: dict[State, Style] = {
    "measured": "bold",
    "approved": "bold",
    "waiting": "yellow",
    "outdated": "yellow",
    "disputed": "yellow",
    "rejected": "red",
    "failed": "red",
}


def measures_text(standings: Standings) -> Iterator[str]:
    for project_id, group in groupby(standings.measures, lambda each: each.summary.project_id):
        measures = list(group)
        width = max(len(each.summary.approach_id) for each in measures)
        yield styled(printable(f"Measures of {project_id}"), "bold")
        for each in measures:
            summary = each.summary
            state = styled(state_word(each), STATE_STYLES[each.state])
            about = printable(f"{summary.measure} ({summary.verdict_id}, {summary.status})")
            yield f"  {printable(summary.approach_id):<{width}}  {state}: {about}"
            for note in (amounts(each), *reasons(each)):
                yield f"{'':<{width + 4}}{printable(note)}"
    yield from remarks_text(standings)


def remarks_text(standings: Standings) -> Iterator[str]:
    for remark in standings.remarks:
        words = printable(f"{remark.project_id}: {remark.reason.in_words}")
        yield f"{styled('Note', 'yellow')}: {words}"


def totals_text(total: Total, with_waiting: Total) -> Iterator[str]:
    yield (
        styled("Expected saving", "bold")
        + ", of the measures that can be had together with no budget"
    )
    lines = {_total(total): "Approved or measured"}
    lines.setdefault(_total(with_waiting), "With what waits")
    for words, name in lines.items():
        yield from wrapped(words, 24, lead=f"  {name}")


def goals_text(goals: Sequence[Progress], verbose: bool = False) -> Iterator[str]:
    if not goals:
        return
    yield (
        styled("Goals", "bold")
        + ", counting the measured, approved and waiting measures that can be had together"
    )
    names = [goal.project_id or "All projects" for goal in goals]
    indent = max(map(len, names)) + 4
    for name, goal in zip(names, goals, strict=True):
        headline, colon, details = _progress(goal, verbose).partition(": ")
        yield from wrapped(headline + colon, indent, lead=f"  {name}")
        yield from wrapped(details, indent)


def standings_json(standings: Standings) -> dict[str, Any]:
    return {
        "measures": list(map(measure_json, standings.measures)),
        "remarks": remarks_json(standings),
    }


def remarks_json(standings: Standings) -> list[dict[str, Any]]:
    return [
        {"project_id": project_id, "kind": reason.kind, "text": reason.text, "path": path or None}
        for project_id, reason, path in standings.remarks
    ]


def measure_json(standing: Standing) -> dict[str, Any]:
    summary, expected = standing.summary, standing.expected
    return {
        "project_id": summary.project_id,
        "approach_id": summary.approach_id,
        "measure_id": summary.measure_id,
        "label": summary.measure,
        "verdict_id": summary.verdict_id,
        "run_id": summary.run_id,
        "state": standing.state,
        "evidence": summary.evidence,
        "above_ceiling": summary.above_ceiling,
        "held_for": standing.held_for,
        "currency": summary.currency,
        "claimed": as_json_number(standing.savings.promised),
        "expected": expected and as_json_number(expected.amount),
        "basis": expected and expected.basis,
        "rate": None if not expected or expected.rate is None else as_json_number(expected.rate),
        "changes": [change.text for change in standing.changes],
        "answers": [_answer_json(a, a in standing.deciding_answers) for a in standing.answers],
    }


def total_json(total: Total) -> dict[str, Any]:
    return {
        "currency": total.currency,
        "claimed": as_json_number(total.claimed),
        "expected": as_json_number(total.expected),
        "by_basis": {basis: as_json_number(amount) for basis, amount in total.by_basis.items()},
        "recurs": total.recurs,
        "expected_once": as_json_number(total.one_off),
        "counted": [each.summary.verdict_id for each in total.counted],
        "in_other_currency": total.in_other_currency,
    }


def _answer_json(answer: Answer, holds: bool) -> dict[str, Any]:
    return {
        "verdict_id": answer.verdict_id or None,
        "decision": answer.decision,
        "realization_rate": None if answer.rate is None else as_json_number(answer.rate),
        "reason": answer.reason,
        "by": answer.by,
        "given_at": answer.given_at.isoformat() if answer.is_dated else None,
        "path": answer.path or None,
        "holds": holds,
    }


def _total(total: Total) -> str:
    split = basis_split(total.by_basis.items())
    words = format_money(total.expected, total.currency, total.recurs) + (split and f": {split}")
    return words + _remarks(total.one_off, total.is_proven) + _left_out(total)


def _progress(goal: Progress, verbose: bool) -> str:
    """Word a goal. It is always split by basis if it counts a saving that nobody has reviewed."""
    expected, target = goal.expected, goal.target_saving_nok
    gap = "reached" if expected >= target else f"{format_amount(target - expected)} short"
    words = (
        f"{format_amount(expected)} of {format_money(target, goal.currency, goal.recurs)} expected"
    )
    words += f" ({int(100 * expected / target)}%), {gap}"
    if verbose or goal.by_basis.get("unreviewed") or goal.by_basis.get("borrowed"):
        if split := basis_split(goal.by_basis.items()):
            words += f": {split}; {format_amount(goal.saving_nok)} claimed"
        if goal.project_id is None:
            words += f"; from {len(goal.counted)} of {pluralise(goal.projects, 'project')}"
    words += _remarks(goal.one_off_saving, goal.proven) + _left_out(goal)
    return words if goal.anchored else f"{words} — {UNANCHORED}"


def _remarks(one_off: Decimal, is_proven: bool) -> str:
    once = f"; and {format_amount(one_off)} saved once" if one_off else ""
    return once if is_proven else f"{once}; {Reason.of('plan-not-proven')}"


def _left_out(total: Total | Progress) -> str:
    others = total.in_other_currency
    return f"; not in {total.currency}, so left out: {join_names(others)}" if others else ""
