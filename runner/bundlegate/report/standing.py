"""A measure's standing in English, as the terminal and the comments both say it."""

from collections.abc import Iterable
from decimal import Decimal

from bundlegate.base.phrases import format_amount, format_money, format_number, pluralise
from bundlegate.formats.outbox import Run
from bundlegate.formats.standing import Answer, Basis, Expected, Standing, Standings
from bundlegate.formats.verdict import ProposalSummary


def pending_summary(standings: Standings) -> str:
    """Count the measures that experts are asked about, and the others by their state."""
    count = len(standings.measures)
    noun = "proposal waits" if count == 1 else "proposals wait"
    summary = f"{len(standings.pending)} of {count} {noun} for a verdict"
    if failed := sum(each.state == "failed" for each in standings.pending):
        summary += f" ({failed} failed the checks)"
    others = standings.where(lambda each: not each.is_pending)
    return f"{summary}; {states_summary(others)}" if others.measures else summary


def states_summary(standings: Standings) -> str:
    return ", ".join(f"{count} {state}" for state, count in sorted(standings.states.items()))


def state_word(standing: Standing) -> str:
    held = {"above_ceiling": ", above the ceiling", "off_line": ", not counted", None: ""}
    return standing.state + held[standing.held_for]


def claim(standing: Standing) -> str:
    return format_money(standing.savings.promised, standing.summary.currency, standing.recurs)


def amounts(standing: Standing) -> str:
    """Say what was claimed, and what is expected on what basis."""
    summary, expected = standing.summary, standing.expected
    if not (expected or summary.claimed_saving_nok):
        return "no saving could be worked out"
    if not expected:
        return f"{claim(standing)} claimed, which does not count"
    amount = format_money(expected.amount, summary.currency)
    return f"{claim(standing)} claimed; {amount} expected ({expected.basis}){_grounds(expected)}"


def reasons(standing: Standing) -> list[str]:
    """List the answers that decide the state, and what has changed since the proposal."""
    said = [answer_words(answer) for answer in standing.deciding_answers]
    return said + [f"since it was proposed: {change.in_words}" for change in standing.changes]


def standing_of_proposal(standing: Standing, proposal: ProposalSummary) -> list[str]:
    """Word a standing to go under a proposal, which may not be the measure's current one."""
    current, words = standing.summary, f"{state_word(standing)}: {amounts(standing)}"
    if not standing.is_current(proposal):
        words += f"; its current proposal is {current.verdict_id}, of {current.run_id}"
    return [words, *reasons(standing)]


def standing_notes(run: Run, standings: Standings) -> dict[str, list[str]]:
    """Word the standing of each approach that a run evaluated."""
    summaries = (outcome.subject for _, outcome in run.evaluations)
    return {
        summary.approach_id: standing_of_proposal(standing, summary)
        for summary in summaries
        if (standing := standings.of(summary))
    }


def answer_words(answer: Answer) -> str:
    rate = (
        f", rate {format_number(answer.rate)}," if answer.rate and not answer.is_rejection else ""
    )
    whose = f"by {answer.by}" if answer.by else f"in {answer.path}" if answer.path else "unsigned"
    reason = f": “{answer.reason}”" if answer.reason else ""
    return f"{answer.decision.replace('_', ' ')}{rate} {whose}{reason}"


def basis_split(by_basis: Iterable[tuple[Basis, Decimal]]) -> str:
    return ", ".join(f"{format_amount(amount)} {basis}" for basis, amount in by_basis if amount)


def measure_count(standings: Standings) -> str:
    return pluralise(len(standings.measures), "measure")


def _grounds(expected: Expected) -> str:
    if expected.basis == "measured" and expected.result:
        caveats = "".join(f"; {caveat}" for caveat in expected.result.caveats)
        return f", as recorded by {expected.result.by}{caveats}"
    if expected.is_capped and expected.source:
        return f", the amount of {expected.source.as_earlier_verdict().whose}"
    if expected.rate is None:
        return ""
    whose = expected.source.as_earlier_verdict().whose if expected.source else "a measured result"
    return f", at the rate {format_number(expected.rate)} of {whose}"
