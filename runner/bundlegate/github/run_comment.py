"""A live run's comment: the announcement while it runs, then the outcomes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bundlegate.formats.outbox import Run, Settlement
from bundlegate.formats.phrases import counted, listed
from bundlegate.formats.proposal import MEANING_OF_EVIDENCE, MEANING_OF_VALIDATED
from bundlegate.formats.record import plain
from bundlegate.formats.request import Part, RunRequest
from bundlegate.formats.verdict import Docket
from bundlegate.github.gate_comment import announcement_table, settlement_table
from bundlegate.github.markup import fit, folded, table, text
from bundlegate.github.score_block import score_block
from bundlegate.github.verdict_blocks import verdict_blocks

RUNNING = "## ⏳ bundlegate: running"


class Standing(NamedTuple):
    """What the ledger holds of one part."""

    part: Part
    run: Run | None = None
    failure: str = ""  # why its job could not start it

    @property
    def settlement(self) -> Settlement | None:
        return self.run and self.run.settlement

    @property
    def is_lost(self) -> bool:
        return not (self.settlement or self.failure or self.part.not_run)


def announcing_comment(request: RunRequest, is_live: bool) -> str:
    heading = RUNNING if is_live else "## 📋 bundlegate: dry run"
    blocks = [f"{heading}\n\n{_ordered(request)}"]
    if not is_live:
        blocks.append("No model was contacted, since the workflow does not say `mode: live`.")
    for part in request.parts:
        if part.dry_run:
            rows = announcement_table(part.dry_run.announcement)
            blocks.append(
                f"{_title(part)}\n\n{rows}\n\nIt is to use {text(part.dry_run.estimate)}."
            )
            if part.key_questions:
                questions = counted(part.key_questions, "question")
                blocks[-1] += f" Within that cap, it is then asked {questions} of the answer key."
        else:
            blocks.append(_unsettled(Standing(part), request))
    return fit(blocks)


def settled_comment(request: RunRequest, standings: Sequence[Standing], proposals: Docket) -> str:
    settlements = [each.settlement for each in standings if each.settlement]
    validated = sum(len(settlement.validated) for settlement in settlements)
    planned = (each.part.dry_run for each in standings if each.part.dry_run)
    approaches = sum(len(dry_run.announcement.mandate.agenda) for dry_run in planned)
    answer = f"{validated} of {counted(approaches, 'approach', 'approaches')} validated"
    short = [each.part.name for each in standings if _fell_short(each)]
    used = sum(settlement.token_usage.total for settlement in settlements)
    used += sum(s.run.score.token_usage.total for s in standings if s.run and s.run.score)
    head = f"## {'⚠️' if short else '🧮'} bundlegate: {answer if settlements else 'nothing ran'}"
    head += f"\n\n{_ordered(request)} The records show {used} used."
    if short:
        head += f"\n\n**{len(short)} of {len(standings)} did not finish:** {text(listed(short))}."
    outcomes = [_outcomes(each, request) for each in standings]
    details = [block for each in standings if each.run for block in _details(each.run)]
    return fit([head, *outcomes, *_meanings(settlements), *verdict_blocks(proposals), *details])


def _ordered(request: RunRequest) -> str:
    return (
        f"Ordered by {text(request.requested_by)} on commit {request.commit},"
        f" within {request.max_tokens} tokens."
    )


def _fell_short(standing: Standing) -> bool:
    if standing.settlement:
        return any(line.unfinished for line in standing.settlement.approaches)
    return standing.part.refused or not standing.part.not_run


def _title(part: Part) -> str:
    return f"### Mandate of {text(part.name)}"


def _outcomes(standing: Standing, request: RunRequest) -> str:
    if not standing.settlement:
        return _unsettled(standing, request)
    blocks = [_title(standing.part), settlement_table(standing.settlement)]
    if score := standing.run and standing.run.score:
        blocks.append(score_block(score))
    return "\n\n".join(blocks)


def _unsettled(standing: Standing, request: RunRequest) -> str:
    part = standing.part
    if not part.dry_run:
        status = "Refused" if part.refused else "Not runnable"
        return f"{_title(part)}\n\n**{status}:** {text(part.not_run)}"
    job = f"shard {part.shard} of {request.shards}" if request.shards > 1 else "its job"
    reason = standing.failure or f"{job} left no settlement; run that job again"
    agenda = part.dry_run.announcement.mandate.agenda
    rows = ((text(approach.id), "**NOT EVALUATED**", text(reason)) for approach in agenda)
    return f"{_title(part)}\n\n{table(('Approach', 'Outcome', 'Figures'), rows)}"


def _meanings(settlements: Sequence[Settlement]) -> Iterator[str]:
    kinds = {line.evidence for settlement in settlements for line in settlement.validated}
    meanings = [
        f"_{kind}_: {words}." for kind, words in MEANING_OF_EVIDENCE.items() if kind in kinds
    ]
    if meanings:
        alternatives = "Approaches are alternatives, and are never added up."
        yield " ".join((MEANING_OF_VALIDATED, *meanings, alternatives))


def _details(run: Run) -> Iterator[str]:
    announcement = run.config.announcement
    for proposal, outcome in run.evaluations:
        if trace := outcome.judgement.trace:
            rows = (
                (
                    text(given.name),
                    plain(given.value),
                    text(f"{given.source}, line {given.line}" if given.line else given.source),
                    text(given.quote),
                )
                for given in trace.inputs
            )
            yield folded(
                f"The calculation for {outcome.approach_id}, {_plain_id(run)}",
                f"**Reasoning:** {text(proposal.proposal.rationale) or 'none given'}\n\n"
                f"**Formula:** {text(trace.formula)} = {plain(trace.result)}\n\n"
                + table(("Input", "Value", "Source", "It says"), rows),
            )
    if run.settlement and run.settlement.resumptions:
        announcement = run.settlement.resumptions[-1]
    yield folded(f"What was announced for {_plain_id(run)}", announcement_table(announcement))


def _plain_id(run: Run) -> str:
    return f"run {run.config.run_id}"
