"""Pending and given verdicts as terminal text."""

from collections.abc import Iterator
from typing import Any

from bundlegate.base.phrases import format_number
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.verdict import Pending, ReviewQueue, Verdict
from bundlegate.report.terminal.text import printable


def pending_line(pending: Pending, is_routed: bool) -> str:
    """`is_routed` says whether the settings name any expert."""
    subject = pending.subject
    words = (
        f"{subject.run_id} {subject.verdict_id} {subject.outcome_type} [{subject.approach_id}]",
        subject.evidence,
        not subject.anchored and UNANCHORED,
        is_routed and f"-> {', '.join(pending.experts) or 'unrouted'}",
        pending.has_draft and "(a draft awaits confirmation)",
    )
    return printable(" ".join(word for word in words if word))


def docket_json(docket: ReviewQueue) -> dict[str, Any]:
    return {
        "pending": [
            subject.model_dump(mode="json") | {"experts": experts, "has_draft": has_draft}
            for subject, experts, has_draft in docket.waiting
        ],
        "proposals": docket.proposals,
    }


def verdict_text(verdict: Verdict, superseded: Verdict | None = None) -> Iterator[str]:
    on, expected = verdict.proposal, verdict.expected_saving
    draft = "" if verdict.confirmed else "DRAFT, not confirmed: "
    yield f"{draft}{verdict.verdict_id} {verdict.summary}"
    rows = {
        "Proposal": f"{on.measure} [{on.approach_id}] in {on.run_id}, {on.status}",
        "Saving": f"{on.amount} modelled"
        + (f", {format_number(expected)} {on.currency} expected" if expected else ""),
        "Reason": verdict.reason,
        "By": verdict.by,
        "Drafted by": verdict.drafted_by,
        "Supersedes": superseded and f"{superseded.summary} ({superseded.by}), which is kept",
    }
    for label, words in rows.items():
        if words:
            yield f"  {label + ':':<12}{printable(words)}"
