"""Takes several jobs to their settlements under one budget: all are announced, then all run."""

from collections.abc import Mapping, Sequence

from bundlegate.base.errors import Refusal
from bundlegate.cli.runs.telling import Announce
from bundlegate.cli.workspace import timestamp
from bundlegate.formats.outbox import Run
from bundlegate.formats.portfolio import Member
from bundlegate.llm.client import Models
from bundlegate.runner.job import Job
from bundlegate.runner.live import INTERRUPTED, LiveRun, run_to_resume
from bundlegate.runner.locking import whole_run_of
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.portfolio import PortfolioJob
from bundlegate.runner.recorder import RunRecorder
from bundlegate.runner.stated import StatedRun


def run_stakes(
    stakes: Sequence[PortfolioJob],
    models: Models | None,
    outbox: Outbox,
    announce: Announce,
    resumed: str | None,
) -> tuple[list[Member], list[Run]]:
    members, started = [stake.member for stake in stakes], {}
    writers: dict[str, str] = {}
    for place, (member, job) in enumerate(stakes):
        if job and member.run_id:
            try:
                writers |= _record_names(job, member, writers)
                started[place] = _start(job, member.run_id, models, outbox, bool(resumed))
            except Refusal as refusal:
                members[place] = stakes[place].stopped(str(refusal)).member
            else:
                announce(started[place].book.announcement)
    if models and resumed:
        models.budget.spent = _spent_by(resumed, outbox)
    runs: list[Run] = []
    is_interrupted = False
    for place, each in started.items():
        runs.append(run := _abandon(each.book) if is_interrupted else each.finish())
        is_interrupted |= bool(run.settlement and run.settlement.stopped == "interrupted")
        members[place] = members[place].model_copy(update={"settlement": run.settlement})
    return members, runs


def _record_names(job: Job, member: Member, taken: Mapping[str, str]) -> dict[str, str]:
    """Bundle `a` with approach `b-c` would write the files of bundle `a-b` with approach `c`."""
    names = {f"{member.run_id}-{each.id}".casefold(): each.id for each in job.mandate.agenda}
    for name, approach_id in names.items():
        if name in taken:
            raise Refusal(
                f"the records of its approach '{approach_id}' would have the same file names as"
                f" those of {taken[name]}; give one of them another id"
            )
    return {name: f"'{each}' in {member.bundle_id}" for name, each in names.items()}


def _start(
    job: Job, run_id: str, models: Models | None, outbox: Outbox, resume: bool
) -> StatedRun | LiveRun:
    if models is None:
        return StatedRun.start(job, outbox, run_id, timestamp())
    if resume and outbox.path(run_id, "runconfig").exists():
        return LiveRun.resume(job, models, outbox, run_to_resume(job, outbox, run_id))
    return LiveRun.start(job, models, outbox, run_id, timestamp())


def _spent_by(run_id: str, outbox: Outbox) -> int:
    """By every part, also one whose bundle has since changed or been left out."""
    parts = (run for run in outbox.runs() if whole_run_of(run.config, outbox) == run_id)
    return sum(so_far.token_usage.total for so_far in map(outbox.progress_of, parts) if so_far)


def _abandon(book: RunRecorder) -> Run:
    for approach in book.unfinished:
        book.record(approach, INTERRUPTED)
    return book.close()
