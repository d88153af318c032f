"""A live run's comment: the announcement while it runs, then the outcomes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bundlegate.base.phrases import format_whole, join_names, pluralise
from bundlegate.formats.outbox import Run, Settlement
from bundlegate.formats.request import Part, RunRequest
from bundlegate.formats.standing import Standings
from bundlegate.formats.verdict import ProposalSummary
from bundlegate.formats.work import TokenUsage
from bundlegate.report.comment.calculations import Checkout, calculation_blocks
from bundlegate.report.comment.markup import COMMENT_BYTES, fit, folded, text
from bundlegate.report.comment.run_blocks import (
    announcement_table,
    mandate_block,
    meanings,
    outcomes_table,
    unrun_block,
)
from bundlegate.report.comment.score import score_block
from bundlegate.report.comment.verdicts import verdict_sections
from bundlegate.report.standing import standing_notes

RUNNING = "## ⏳ bundlegate: running"
MOST_OPEN_MANDATES = 2
OPEN_VERDICTS = 4


class PartProgress(NamedTuple):
    """What the ledger holds of one part."""

    part: Part
    run: Run | None = None
    failure: str = ""  # why its job could not start it, or go on with it

    @property
    def settlement(self) -> Settlement | None:
        return self.run and self.run.settlement

    @property
    def finished(self) -> list[ProposalSummary]:
        """Its proposals, which are there before the settlement is."""
        return [outcome.subject for _, outcome in self.run.evaluations] if self.run else []

    @property
    def is_lost(self) -> bool:
        return not (self.settlement or self.failure or self.part.not_run)

    @property
    def token_usages(self) -> list[TokenUsage]:
        """What the records show of the run's tokens and its scoring's."""
        if not self.run:
            return []
        scoring = [self.run.score.token_usage] if self.run.score else []
        if self.settlement:
            return [self.settlement.token_usage, *scoring]
        return [outcome.token_usage for _, outcome in self.run.evaluations]

    @property
    def may_lack_calls(self) -> bool:
        """Whether a job may have been killed after a call that it had not yet recorded."""
        if not (self.run and self.settlement):
            return self.is_lost or bool(self.run)
        lacks_score = self.part.key_questions and not (self.run.score or self.settlement.stopped)
        return bool(self.settlement.resumptions or lacks_score)


def announcing_comment(request: RunRequest, is_live: bool, job_url: str) -> str:
    heading = RUNNING if is_live else "## 📋 bundlegate: dry run"
    blocks = [f"{heading}\n\n{_ordered(request)}"]
    if is_live:
        blocks.append(f"If [its job]({job_url}) dies, run it again: finished work is kept.")
    else:
        blocks.append("No model was contacted, since the workflow does not say `mode: live`.")
    for part in request.parts:
        if part.dry_run:
            rows = announcement_table(part.dry_run.announcement)
            blocks.append(f"{rows}\n\nExpected use: {text(part.dry_run.estimate)}.")
            if part.key_questions:
                questions = pluralise(part.key_questions, "question")
                blocks[-1] += f" Within that cap, it is then asked {questions} of the answer key."
        else:
            blocks.append(unrun_block(part.name, part.not_run, part.refused))
    return fit(blocks)


def settled_comment(
    request: RunRequest,
    parts: Sequence[PartProgress],
    standings: Standings,
    checkout: Checkout | None,
) -> str:
    settlements = [each.settlement for each in parts if each.settlement]
    finished = [summary for each in parts for summary in each.finished]
    validated = sum(summary.outcome_type == "validated" for summary in finished)
    planned = (each.part.dry_run for each in parts if each.part.dry_run)
    approaches = sum(len(dry_run.announcement.mandate.agenda) for dry_run in planned)
    answer = f"{validated} of {pluralise(approaches, 'approach', 'approaches')} validated"
    short = [each.part.name for each in parts if _fell_short(each)]
    if not any(each.run for each in parts):
        answer = "nothing ran"
    head = f"## {'⚠️' if short else '🧮'} bundlegate: {answer}"
    head += f"\n\n{_ordered(request)} {_tokens_used(parts)}"
    if short:
        head += f"\n\n**{len(short)} of {len(parts)} did not finish:** {text(join_names(short))}."
    outcomes = [_outcomes(each, request, standings) for each in parts]
    details = [
        block
        for each in parts
        if each.run
        for block in _details(each.part.name, each.run, checkout)
    ]
    written = (
        section.written(min(len(section.rows), OPEN_VERDICTS), COMMENT_BYTES // 8)
        for section in verdict_sections(standings)
    )
    verdicts = "\n\n".join(filter(None, written))
    return fit([head, *outcomes, meanings(settlements), verdicts, *details], always=[verdicts])


def _tokens_used(parts: Sequence[PartProgress]) -> str:
    """State the tokens used: exactly where the records show that, and otherwise as a bound."""
    usage = TokenUsage.sum_of(usage for each in parts for usage in each.token_usages)
    if any(each.may_lack_calls for each in parts):
        counted = format_whole(usage.total - usage.estimated_tokens)
        return (
            f"It used at least {counted}; a job that ended early may not have recorded every call."
        )
    return f"It used {'at most ' if usage.estimated_tokens else ''}{format_whole(usage.total)}."


def _ordered(request: RunRequest) -> str:
    return (
        f"Ordered by {text(request.requested_by)} on commit {request.commit},"
        f" within {format_whole(request.max_tokens)} tokens."
    )


def _fell_short(progress: PartProgress) -> bool:
    if progress.settlement and not progress.failure:
        return any(line.unfinished for line in progress.settlement.approaches)
    return progress.part.refused or not progress.part.not_run


def _outcomes(progress: PartProgress, request: RunRequest, standings: Standings) -> str:
    part = progress.part
    if progress.settlement:
        score = progress.run and progress.run.score
        scored = score_block(score) if score else ""
        is_folded = len(request.parts) > MOST_OPEN_MANDATES
        notes = progress.run and standing_notes(progress.run, standings)
        block = mandate_block(
            part.name, progress.settlement, scored, is_folded=is_folded, notes=notes
        )
        return f"{block}\n\n**Stopped:** {text(progress.failure)}" if progress.failure else block
    if not part.dry_run:
        return unrun_block(part.name, part.not_run, part.refused)
    job = f"shard {part.shard} of {request.shards}" if request.shards > 1 else "its job"
    reason = progress.failure or f"{job} left no settlement; run that job again"
    agenda = part.dry_run.announcement.mandate.agenda
    cells = {approach.id: ("**NOT EVALUATED**", text(reason)) for approach in agenda}
    for _, outcome in progress.run.evaluations if progress.run else ():
        done = outcome.subject
        amount = done.amount(outcome.judgement.recurs)
        cells[done.approach_id] = f"**{done.status}**", text(f"{amount} · {done.measure}")
    rows = [(text(approach_id), *rest) for approach_id, rest in cells.items()]
    return outcomes_table(part.name, rows)


def _details(name: str, run: Run, checkout: Checkout | None) -> Iterator[str]:
    announcement = run.config.announcement
    yield from calculation_blocks(name, run, checkout)
    if run.settlement and run.settlement.resumptions:
        announcement = run.settlement.resumptions[-1]
    yield folded(
        f"What was announced for run {run.config.run_id}", announcement_table(announcement)
    )
