"""The part of a comment that says which verdicts wait, for whom, and which were given."""

from collections.abc import Iterator, Sequence

from bundlegate.formats.phrases import counted, plain
from bundlegate.formats.verdict import Docket, Pending, Subject, Verdict
from bundlegate.github.markup import folded, short_table, table, text

MOST_ROWS = 20


def verdict_blocks(docket: Docket) -> Iterator[str]:
    if docket.waiting:
        yield _waiting(docket.waiting, docket.summary)
    if docket.answered:
        given = counted(len(docket.answered), "verdict")
        yield folded(f"{given} given", _answered(docket.answered))


def _waiting(waiting: Sequence[Pending], heading: str) -> str:
    newest_first = sorted(waiting, key=lambda pending: pending.subject.started_at, reverse=True)
    rows = [
        (
            f"{_proposal(subject)}, {text(subject.status)}",
            text(", ".join(experts)) or "unrouted",
            f"`/verdict {subject.verdict_id} approve`",
        )
        for subject, experts, _ in newest_first[:MOST_ROWS]
    ]
    return (
        short_table((heading, "For", "Reply"), rows)
        + _rest(waiting, "`bundlegate pending`")
        + "\n\nIn place of `approve`, write `adjust 0,81` to expect that share of the saving,"
        " or `reject` and your reason."
    )


def _proposal(subject: Subject) -> str:
    where = text(f"{subject.project_id}, {subject.approach_id}")
    return f"{text(subject.measure)}: {text(subject.amount)}<br>{where}"


def _answered(verdicts: Sequence[Verdict]) -> str:
    newest_first = sorted(verdicts, key=lambda verdict: verdict.given_at, reverse=True)
    rows = (
        (
            _proposal(verdict.proposal),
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
