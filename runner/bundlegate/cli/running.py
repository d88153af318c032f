"""Takes a job to its settlement and shows it: the work of `run`, for any command to call."""

from collections.abc import Callable, Collection, Iterable

from bundlegate.cli.terminal import show, tell
from bundlegate.cli.views.runs import Announced, announcement_text
from bundlegate.cli.workspace import timestamp
from bundlegate.formats.announcement import Announcement
from bundlegate.formats.errors import INTERRUPTED, ServiceFailure
from bundlegate.formats.outbox import Run
from bundlegate.formats.phrases import counted
from bundlegate.runner.job import Job
from bundlegate.runner.live import LiveRun
from bundlegate.runner.locking import whole_run_of, working_on
from bundlegate.runner.models.client import Models
from bundlegate.runner.models.scripted import Scripted
from bundlegate.runner.models.window import SMALL_WINDOW, WINDOW_HINT
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.stated import StatedRun

Announce = Callable[[Announcement], None]


def show_announcement(announcement: Announced) -> None:
    show([*announcement_text(announcement), ""])


def announcer(form: str) -> Callable[[Announced], None]:
    """With `--format json`, stdout is kept for the result."""
    if form == "json":
        return lambda announcement: tell("\n".join(announcement_text(announcement, style=False)))
    return show_announcement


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
            tell(f"In so small a window the model sees about one page at a time. {WINDOW_HINT}.")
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
        tell(f"{earlier.config.run_id} has nothing left to do")
        return earlier
    announce(live.book.announcement)
    approaches = counted(len(job.mandate.agenda), "approach", "approaches")
    tell(
        f"Resuming {earlier.config.run_id}: {len(live.book.unfinished)} of {approaches} unfinished,"
        f" {models.budget.spent} of {models.budget.cap} tokens already used"
    )
    return live.finish()


def tell_where(run: Run, outbox: Outbox) -> None:
    run_id, settlement = run.config.run_id, run.settlement
    tell(f"Recorded as {run_id} in {outbox.folder}")
    if run.parse_failures:
        replies = counted(len(run.parse_failures), "reply", "replies")
        tell(f"{replies} did not parse; see {outbox.path(run_id, 'parse-failures')}")
    if settlement and any(line.unfinished for line in settlement.approaches):
        more = " and a higher --max-tokens" if settlement.stopped == "budget" else ""
        tell(f"To finish it, repeat the command with --resume {run_id}{more}")


def tell_unused_replies(models: Models | None) -> None:
    if models and isinstance(models.transport, Scripted):
        for role, left in models.transport.unused.items():
            tell(f"{counted(left, 'scripted reply', 'scripted replies')} of the {role} went unused")


def exit_code_of(runs: Iterable[Run]) -> int:
    """A run that met its own cap, or whose model gave nothing usable, is done."""
    return exit_code_after({run.settlement.stopped for run in runs if run.settlement})


def exit_code_after(stops: Collection[str | None]) -> int:
    if "interrupted" in stops:
        return INTERRUPTED
    return ServiceFailure.exit_code if "service" in stops else 0
