"""The part of a comment that says which verdicts wait, for whom, and which were given."""

from bundlegate.base.phrases import format_number, pluralise
from bundlegate.formats.verdict import Pending, ProposalSummary, ReviewQueue, Verdict
from bundlegate.report.comment.markup import text
from bundlegate.report.comment.sections import Section

MOST_ROWS = 20
_OTHER_REPLIES = (
    "In place of `approve`, write `adjust 0,81` to expect that share of the saving,"
    " or `reject` and your reason."
)


def verdict_section(docket: ReviewQueue) -> Section:
    waiting = sorted(docket.waiting, key=_urgency, reverse=True)
    given = sorted(docket.answered, key=lambda verdict: verdict.given_at, reverse=True)
    details = [f"- {_given(verdict)}" for verdict in given[:MOST_ROWS]]
    if len(given) > MOST_ROWS:
        details.append(f"These are the newest {MOST_ROWS} of {len(given)}; the site has all.")
    return Section(
        docket.summary,
        [*map(_waiting, waiting[:MOST_ROWS])],
        len(waiting),
        "`bundlegate pending`",
        note=_OTHER_REPLIES,
        more=f"{pluralise(len(given), 'verdict')} given" if given else "",
        details=details,
        weight=2,  # so that a reply to copy is open before any section's second row
    )


def _urgency(pending: Pending) -> tuple[bool, str]:
    return pending.subject.outcome_type == "validated", pending.subject.started_at


def _waiting(pending: Pending) -> str:
    subject, experts = pending.subject, text(", ".join(pending.experts))
    whose = f"For {experts}" if experts else "For any expert (unrouted)"
    return (
        f"**{whose}:** {_proposal(subject)}, {text(subject.status)}"
        f"<br>{_place(subject)}. Reply `/verdict {subject.verdict_id} approve`"
    )


def _given(verdict: Verdict) -> str:
    subject, saving = verdict.proposal, verdict.expected_saving
    expected = f"; {format_number(saving)} {text(subject.currency)} expected" if saving else ""
    reason = f"<br>“{text(verdict.reason)}”" if verdict.reason else ""
    return (
        f"**{verdict.summary.capitalize()}** by {text(verdict.by)}: {_proposal(subject)}{expected}"
        f"<br>{_place(subject)}, `{verdict.verdict_id}`{reason}"
    )


def _proposal(subject: ProposalSummary) -> str:
    return f"{text(subject.measure)}, {text(subject.amount)}"


def _place(subject: ProposalSummary) -> str:
    return text(f"{subject.project_id}, {subject.approach_id}")
