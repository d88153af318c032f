"""Pending and given verdicts as terminal text."""

from collections.abc import Iterator, Sequence
from typing import Any

from bundlegate.base.phrases import format_money
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.standing import Answer, Standing, Standings
from bundlegate.formats.verdict import Verdict
from bundlegate.report.standing import amounts, answer_words, standing_of_proposal, state_word
from bundlegate.report.terminal.measures import measure_json, standings_json
from bundlegate.report.terminal.text import printable


def pending_line(standing: Standing, is_routed: bool) -> str:
    """`is_routed` says whether the settings name any expert."""
    summary = standing.summary
    words = (
        f"{summary.run_id} {summary.verdict_id} {summary.outcome_type} [{summary.approach_id}]",
        summary.evidence,
        not summary.anchored and UNANCHORED,
        is_routed and f"-> {', '.join(standing.experts) or 'unrouted'}",
        standing.has_draft and "(a draft awaits confirmation)",
        f"| {summary.measure} | {state_word(standing)}: {amounts(standing)}",
    )
    return printable(" ".join(word for word in words if word))


def pending_json(standings: Standings) -> dict[str, Any]:
    return {
        "pending": [
            measure_json(each)
            | each.summary.model_dump(mode="json")
            | {"experts": each.experts, "has_draft": each.has_draft}
            for each in standings.pending
        ],
        "proposals": len(standings.measures),
    } | standings_json(standings)


def verdict_text(
    verdict: Verdict, replaced: Sequence[Answer] = (), standing: Standing | None = None
) -> Iterator[str]:
    on, expected = verdict.proposal, verdict.expected_saving
    draft = "" if verdict.confirmed else "DRAFT, not confirmed: "
    yield f"{draft}{verdict.verdict_id} {verdict.summary}"
    recurs = standing.recurs if standing else None
    rows = {
        "Proposal": f"{on.measure} [{on.approach_id}] in {on.run_id}, {on.status}",
        "Saving": f"{on.amount(recurs)} claimed"
        + (f", {format_money(expected, on.currency, recurs)} expected" if expected else ""),
        "Reason": verdict.reason,
        "By": verdict.by,
        "Drafted by": verdict.drafted_by,
        "Replaces": "; ".join(map(answer_words, replaced)),
    }
    for label, words in rows.items():
        if words:
            yield f"  {label + ':':<12}{printable(words)}"
    if standing and verdict.confirmed:
        first, *why = standing_of_proposal(standing, on)
        yield f"  {'Now:':<12}{printable(first)}"
        if standing.state != "approved" or len(why) > 1:
            yield from (f"{'':<14}{printable(line)}" for line in why)
