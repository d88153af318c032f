"""A run over several bundles, as terminal text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bundlegate.base.phrases import format_whole, join_names, pluralise
from bundlegate.formats.announcement import DryRun
from bundlegate.formats.outbox import Run
from bundlegate.formats.portfolio import LeftOut, Member, Portfolio
from bundlegate.formats.standing import Standings
from bundlegate.report.terminal.measure_table import measure_table
from bundlegate.report.terminal.measures import goals_text
from bundlegate.report.terminal.runs import dry_run_text, meanings_text, run_text, usage_text
from bundlegate.report.terminal.text import printable, styled

_NEXT = "See `bundlegate pending` and `bundlegate portfolio --verbose` next."


def plan_text(portfolio: Portfolio) -> Iterator[str]:
    """What is known before anything is spent."""
    running = [member for member in portfolio.bundles if member.run_id]
    yield printable(
        f"{portfolio.run_id}: {len(running)} of {pluralise(len(portfolio.bundles), 'bundle')}"
        f" to run, in turn, within {format_whole(portfolio.max_tokens)} tokens in all"
    )
    for member in portfolio.bundles:
        if member.not_run:
            yield printable(f"  Not {member.bundle_id}: {member.not_run.splitlines()[0]}")
    if portfolio.unrouted:
        yield f"  Reaching no bundle: {join_names(each.approach_id for each in portfolio.unrouted)}"


def portfolio_runs_text(
    portfolio: Portfolio, runs: Sequence[Run], standings: Standings
) -> Iterator[str]:
    paths = (member.path for member in portfolio.bundles if member.settlement)
    lines = {
        path: list(run_text(run, standings, False)) for path, run in zip(paths, runs, strict=True)
    }
    yield from _portfolio_text(portfolio, lines)
    yield from meanings_text(outcome.evidence for run in runs for _, outcome in run.evaluations)


def brief_runs_text(
    portfolio: Portfolio, runs: Sequence[Run], standings: Standings
) -> Iterator[str]:
    """One table for all the bundles, then what was left out, and what it cost."""
    proposed = standings.of_proposals(o.subject for run in runs for _, o in run.evaluations)
    yield from ("", *measure_table(replace(proposed, remarks=standings.remarks), runs), "")
    for member in portfolio.bundles:
        if member.refused:
            yield from _member_text(member, ())
        elif member.left_out:
            yield styled(printable(f"Left out of {member.bundle_id}"), "bold")
            yield from _left_out(member.left_out)
    for run in runs:
        if run.settlement and run.settlement.tokens_by_role:
            used = usage_text(run.settlement, run.config.mode)
            yield printable(f"Used on {run.settlement.project_id}: {used}")
    *summary, last = _summary_text(portfolio, len(runs))
    yield from (*summary, f"{last}. {_NEXT}", *goals_text(portfolio.goals))


def dry_runs_text(portfolio: Portfolio, by_path: Mapping[str, DryRun]) -> Iterator[str]:
    lines = {path: list(dry_run_text(dry_run)) for path, dry_run in by_path.items()}
    yield from _portfolio_text(portfolio, lines)
    total = {"expected_tokens": sum(each.expected_tokens for each in by_path.values())}
    together = next(iter(by_path.values())).model_copy(update=total)
    yield f"Together, under one budget: {together.estimate}"


def dry_runs_json(portfolio: Portfolio, by_path: Mapping[str, DryRun]) -> dict[str, Any]:
    return portfolio.model_dump(mode="json") | {
        "dry_runs": [each.model_dump(mode="json") for each in by_path.values()],
        "expected_tokens": sum(each.expected_tokens for each in by_path.values()),
    }


def _portfolio_text(portfolio: Portfolio, results: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`results` has the lines of each bundle that ran or was rehearsed, by its path."""
    for member in portfolio.bundles:
        yield from _member_text(member, results.get(member.path, ()))
        yield ""
    yield from _summary_text(portfolio, len(results))
    yield from goals_text(portfolio.goals, verbose=True)


def _summary_text(portfolio: Portfolio, count: int) -> Iterator[str]:
    if portfolio.unrouted:
        yield styled("Reached no bundle", "bold")
        yield from (*_left_out(portfolio.unrouted), "")
    if portfolio.collisions:
        yield styled("Ids that collide", "bold")
        for each in portfolio.collisions:
            yield printable(f"  {each.kind} '{each.id}': {', '.join(each.between)}")
        yield ""
    refused = sum(member.refused for member in portfolio.bundles)
    summary = f"{count} of {pluralise(len(portfolio.bundles), 'bundle')}"
    summary += " settled" if portfolio.settlements else " can run"
    summary += f", {refused} refused" if refused else ""
    if portfolio.unrouted:
        summary += f"; {pluralise(len(portfolio.unrouted), 'approach', 'approaches')} reached none"
    yield summary


def _member_text(member: Member, result: Sequence[str]) -> Iterator[str]:
    about = ", ".join(
        filter(None, (member.project_id, member.run_id if member.settlement else None))
    )
    yield styled(printable(f"== {member.bundle_id}" + (f" ({about})" if about else "")), "bold")
    if member.not_run:
        first, *more = map(printable, member.not_run.splitlines())
        yield f"  {styled('refused', 'red') if member.refused else 'not run'}: {first}"
        yield from (f"  {line}" for line in more)
    yield from result
    if result and member.left_out:
        yield "Left out of this run"
    yield from _left_out(member.left_out)


def _left_out(approaches: Sequence[LeftOut]) -> Iterator[str]:
    width = max((len(each.approach_id) for each in approaches), default=0)
    status = styled("NOT EVALUATED", "yellow")
    for each in approaches:
        yield f"  {each.approach_id:<{width}}  {status}  {printable(each.reason)}"
