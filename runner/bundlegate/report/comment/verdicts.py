"""The part of a comment that says where each measure stands, and who is waited for."""

from bundlegate.base.phrases import pluralise
from bundlegate.formats.standing import UNDATED, Standing, Standings
from bundlegate.report.comment.markup import text
from bundlegate.report.comment.sections import Section
from bundlegate.report.standing import amounts, claim, pending_summary, reasons, state_word

MOST_ROWS = 20
MOST_REASONS = 4  # for one measure
_OTHER_REPLIES = (
    "In place of `approve`, write `adjust 0,81` to expect that share of the saving,"
    " or `reject` and your reason."
)


def verdict_sections(standings: Standings) -> list[Section]:
    """Give a section for any remarks on answers, and one for the measures."""
    remarks = [text(f"{each.project_id}: {each.reason.in_words}") for each in standings.remarks]
    title = f"⚠️ {pluralise(len(remarks), 'note')} on verdicts"
    notes = Section(title, remarks[:MOST_ROWS], len(remarks), "`bundlegate portfolio`")
    return [notes, _measures(standings)]


def _measures(standings: Standings) -> Section:
    waiting = sorted(standings.pending, key=_urgency, reverse=True)
    others = [each for each in standings.measures if not each.is_pending]
    others.sort(
        key=lambda each: each.answers[0].given_at if each.answers else UNDATED, reverse=True
    )
    details = [f"- {_settled(each)}" for each in others[:MOST_ROWS]]
    if len(others) > MOST_ROWS:
        details.append(f"These are the newest {MOST_ROWS} of {len(others)}; the site has all.")
    return Section(
        pending_summary(standings),
        [*map(_waiting, waiting[:MOST_ROWS])],
        len(waiting),
        "`bundlegate pending`",
        note=_OTHER_REPLIES,
        more=f"Where {pluralise(len(others), 'other stands', 'others stand')}" if others else "",
        details=details,
        weight=2,
        least_open=1,  # so that a reply to copy is always in sight
    )


def _urgency(standing: Standing) -> tuple[bool, bool]:
    """No time is part of it, so the order is the same whichever shard started first."""
    return standing.state == "waiting", standing.current.is_by_model


def _waiting(standing: Standing) -> str:
    summary, experts = standing.summary, text(", ".join(standing.experts))
    whose = f"For {experts}" if experts else "For any expert (unrouted)"
    is_unreviewed = standing.expected and standing.expected.basis == "unreviewed"
    amount = f"{claim(standing)}, unreviewed" if is_unreviewed else amounts(standing)
    return (
        f"**{whose}:** {text(summary.measure)}, {text(summary.status)}"
        f"<br>{state_word(standing).capitalize()}: {text(amount)}."
        f" {_place(standing)}. Reply `/verdict {summary.verdict_id} approve`"
    )


def _settled(standing: Standing) -> str:
    summary, why = standing.summary, reasons(standing)
    lines = [
        f"**{standing.state.capitalize()}:** {text(summary.measure)}, {text(amounts(standing))}",
        f"{_place(standing)}, `{summary.verdict_id}`",
        *map(text, why[:MOST_REASONS]),
    ]
    if len(why) > MOST_REASONS:
        lines.append(f"and {len(why) - MOST_REASONS} more")
    return "<br>".join(lines)


def _place(standing: Standing) -> str:
    return text(f"{standing.summary.project_id}, {standing.summary.approach_id}")
