from argparse import ArgumentParser, Namespace
from contextlib import chdir
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from bundlegate.base.json_file import read_json
from bundlegate.cli.ledger import Folders, moment_after
from bundlegate.cli.runs.ordering import order_of
from bundlegate.cli.runs.running import run_job
from bundlegate.cli.terminal import show
from bundlegate.formats.announcement import Caps
from bundlegate.formats.outbox import Run
from bundlegate.formats.script import Script
from bundlegate.llm.budget import Budget
from bundlegate.llm.scripted import Scripted
from bundlegate.measures.giving import verdict_on
from bundlegate.measures.inbox import Inbox
from bundlegate.measures.pending import docket
from bundlegate.report.terminal.runs import run_text, settlement_text
from bundlegate.report.terminal.text import styled
from bundlegate.report.terminal.verdicts import pending_line, verdict_text
from bundlegate.runner.outbox import Outbox

FILES = Path(__file__).parent.parent / "demo"
RATE, REASON = "0,8", "The hall is dark at weekends, so the lamps burn less than the plans say."
INTRODUCTION = (
    "The verdict loop, offline. The project and the expert are invented, and the model's replies",
    "are scripted. The validator, the records and the prompts are the real ones.",
)


def configure(parser: ArgumentParser) -> None:
    """It takes no options."""


def execute(args: Namespace) -> int:
    # In a folder of its own, so that no settings of the user's apply and nothing is left behind.
    with TemporaryDirectory() as scratch, chdir(scratch):
        copytree(FILES / "bundle", "bundle")
        _tell_the_story(Folders())
    return 0


def _tell_the_story(folders: Folders) -> None:
    show(INTRODUCTION)
    _step("1. Run A (scripted): no expert has spoken yet")
    run, task = _run("run-a", folders)
    show([*run_text(run), "", "The task in run A's prompt:", *task])

    _step("2. The proposal waits for an expert: bundlegate pending")
    (pending,) = docket(folders.subjects(), folders.verdicts(), {}).waiting
    show([pending_line(pending, is_routed=False)])

    subject, now = pending.subject, moment_after(())
    _step(
        f"3. The expert answers: bundlegate verdict {subject.verdict_id[:6]} adjust --rate {RATE}"
    )
    verdict = verdict_on(subject, "adjust", rate=RATE, reason=REASON, by="the demo", given_at=now)
    Inbox(folders.inbox).add(verdict)
    show(verdict_text(verdict))

    _step("4. Run B (scripted): the verdict stands in its prompt")
    run, task = _run("run-b", folders)
    show(["The task in run B's prompt:", *task, ""])
    if run.settlement:
        show(settlement_text(run.settlement))


def _run(run_id: str, folders: Folders) -> tuple[Run, list[str]]:
    """The run, and the task as the proposer was sent it."""
    order, caps = order_of(Path("bundle")), Caps()
    job = order.job(caps, inbox=folders.verdicts())
    script = Scripted(read_json(FILES / "replies.json", Script).value)
    run = run_job(job, script.models(Budget(caps.max_tokens)), Outbox(folders.outbox), run_id)
    task = str(script.requests[0].messages[-1]["content"])
    return run, [f"  | {line}".rstrip() for line in task.splitlines()]


def _step(title: str) -> None:
    show(["", styled(title, "bold"), ""])
