"""Takes one job to its settlement: the work of `run`, for any command to call."""

from bundlegate.base.phrases import pluralise
from bundlegate.cli.runs.telling import Announce, resumable, show_announcement
from bundlegate.cli.terminal import warn
from bundlegate.cli.workspace import timestamp
from bundlegate.formats.outbox import Run
from bundlegate.llm.client import Models
from bundlegate.llm.window import SMALL_WINDOW, WINDOW_HINT
from bundlegate.runner.job import Job
from bundlegate.runner.live import LiveRun
from bundlegate.runner.locking import whole_run_of, working_on
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.stated import StatedRun


def run_job(
    job: Job,
    models: Models | None,
    outbox: Outbox,
    run_id: str | None = None,
    announce: Announce = show_announcement,
) -> Run:
    """With no models, the mandate's stated figures are settled. Jobs that are given the same
    models share their budget."""
    if models is None:
        stated = StatedRun.start(job, outbox, run_id, timestamp())
        announce(stated.book.announcement)
        return stated.finish()
    live = LiveRun.start(job, models, outbox, run_id, timestamp())
    with working_on(live.book.config.run_id, outbox):
        announce(live.book.announcement)
        if not live.briefing.whole and models.window.tokens < SMALL_WINDOW:
            warn(f"In so small a window the model sees about one page at a time. {WINDOW_HINT}.")
        with resumable(live.book.config.run_id):
            return live.finish()


def resume_job(
    job: Job, models: Models, outbox: Outbox, earlier: Run, announce: Announce = show_announcement
) -> Run:
    with working_on(whole_run_of(earlier.config, outbox), outbox):
        # Another process may have gone on with it since it was read.
        latest = outbox.run(earlier.config.run_id) or earlier
        return _resume(job, models, outbox, latest, announce)


def _resume(job: Job, models: Models, outbox: Outbox, earlier: Run, announce: Announce) -> Run:
    live = LiveRun.resume(job, models, outbox, earlier)
    if outbox.is_finished(earlier):
        warn(f"{earlier.config.run_id} has nothing left to do")
        return earlier
    announce(live.book.announcement)
    approaches = pluralise(len(job.mandate.agenda), "approach", "approaches")
    warn(
        f"Resuming {earlier.config.run_id}: {len(live.book.unfinished)} of {approaches} unfinished,"
        f" {models.budget.spent} of {models.budget.cap} tokens already used"
    )
    with resumable(earlier.config.run_id):
        return live.finish()
