"""The part of a comment that says which verdicts wait, for whom, and which were given."""

from collections.abc import Iterator, Sequence

from bundlegate.formats.phrases import counted
from bundlegate.formats.record import plain
from bundlegate.formats.verdict import Docket, Pending, Verdict
from bundlegate.github.markup import folded, table, text

MOST_ROWS = 20


def verdict_blocks(docket: Docket) -> Iterator[str]:
    if docket.waiting:
        yield f"### {docket.summary}\n\n{_waiting(docket.waiting)}"
    if docket.answered:
        given = counted(len(docket.answered), "verdict")
        yield folded(f"{given} given", _answered(docket.answered))


def _waiting(waiting: Sequence[Pending]) -> str:
    newest_first = sorted(waiting, key=lambda pending: pending.subject.started_at, reverse=True)
    shown = newest_first[:MOST_ROWS]
    rows = (
        (
            text(f"{subject.project_id}: {subject.measure}"),
            text(f"{subject.amount}, {subject.status}"),
            text(", ".join(experts)) or "unrouted",
            f"`/verdict {subject.verdict_id} approve`",
        )
        for subject, experts, _ in shown
    )
    first = shown[0].subject.verdict_id
    return (
        table(("Proposal", "Claim", "For", "Reply"), rows)
        + _rest(waiting, "`bundlegate pending`")
        + "\n\nTo expect only a share of the saving, or to say no, reply with that proposal's id:"
        + f"\n\n```\n/verdict {first} adjust 0,81 <reason>\n/verdict {first} reject <reason>\n```"
    )


def _answered(verdicts: Sequence[Verdict]) -> str:
    newest_first = sorted(verdicts, key=lambda verdict: verdict.given_at, reverse=True)
    rows = (
        (
            text(f"{verdict.proposal.project_id}: {verdict.proposal.measure}"),
            f"`{verdict.verdict_id}`",
            verdict.summary + _expected(verdict),
            text(verdict.by),
            text(verdict.reason),
        )
        for verdict in newest_first[:MOST_ROWS]
    )
    return table(("Proposal", "Id", "Verdict", "By", "Reason"), rows) + _rest(verdicts, "the site")


def _expected(verdict: Verdict) -> str:
    saving = verdict.expected_saving
    return f"; {plain(saving)} {text(verdict.proposal.currency)} expected" if saving else ""


def _rest(rows: Sequence[object], where: str) -> str:
    if len(rows) <= MOST_ROWS:
        return ""
    return f"\n\nThese are the newest {MOST_ROWS} of {len(rows)}; {where} has all."
