"""What is said before and after any work with models, and the exit code that it earns."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from bundlegate.base.errors import INTERRUPTED, ServiceFailure
from bundlegate.base.phrases import pluralise
from bundlegate.cli.terminal import show, warn
from bundlegate.formats.announcement import Announcement
from bundlegate.formats.outbox import Run
from bundlegate.llm.client import Models
from bundlegate.llm.scripted import Scripted
from bundlegate.report.terminal.runs import Announced, announcement_text
from bundlegate.runner.outbox import Outbox

Announce = Callable[[Announcement], None]


def show_announcement(announcement: Announced) -> None:
    show([*announcement_text(announcement), ""])


def announcer(form: str) -> Callable[[Announced], None]:
    """With `--format json`, stdout is kept for the result."""
    if form == "json":
        return lambda announcement: warn("\n".join(announcement_text(announcement, style=False)))
    return show_announcement


def tell_where(run: Run, outbox: Outbox) -> None:
    run_id, settlement = run.config.run_id, run.settlement
    warn(f"Recorded as {run_id} in {outbox.folder}")
    if run.parse_failures:
        replies = pluralise(len(run.parse_failures), "reply", "replies")
        warn(f"{replies} did not parse; see {outbox.path(run_id, 'parse-failures')}")
    if settlement and any(line.unfinished for line in settlement.approaches):
        warn(how_to_finish(run_id, [settlement.stopped]))


@contextmanager
def resumable(run_id: str) -> Iterator[None]:
    """Says what became of a run whose records could not be written, as on a full disk."""
    try:
        yield
    except OSError:
        warn(f"{run_id} had to stop, and what it had recorded is kept. {how_to_finish(run_id)}")
        raise


def how_to_finish(run_id: str, stops: Collection[str | None] = ()) -> str:
    more = " and a higher --max-tokens" if "budget" in stops else ""
    return f"To finish it, repeat the command with --resume {run_id}{more}"


def tell_unused_replies(models: Models | None) -> None:
    if models and isinstance(models.transport, Scripted):
        for role, left in models.transport.unused.items():
            warn(
                f"{pluralise(left, 'scripted reply', 'scripted replies')} of the {role} went unused"
            )


def exit_code_of(runs: Iterable[Run]) -> int:
    """A run that met its own cap, or whose model gave nothing usable, is done."""
    return exit_code_after({run.settlement.stopped for run in runs if run.settlement})


def exit_code_after(stops: Collection[str | None]) -> int:
    if "interrupted" in stops:
        return INTERRUPTED
    return ServiceFailure.exit_code if "service" in stops else 0
