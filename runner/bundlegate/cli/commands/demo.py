"""`bundlegate demo`: shows the verdict loop offline, with scripted replies."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from bundlegate.api import RunResult, Workspace
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show
from bundlegate.llm.scripted import Scripted
from bundlegate.report.standing import standing_notes
from bundlegate.report.terminal.runs import run_text, settlement_text
from bundlegate.report.terminal.text import styled
from bundlegate.report.terminal.verdicts import pending_line, verdict_text

FILES = Path(__file__).parent.parent / "demo"
REPLIES = FILES / "replies.json"
RATE, REASON = "0,8", "The hall is dark at weekends, so the lamps burn less than the plans say."
INTRODUCTION = (
    "The verdict loop, offline. The project and the expert are invented, and the model's replies",
    "are scripted. The validator, the records and the prompts are the real ones.",
)


def configure(parser: ArgumentParser) -> None:
    """Add no options, since the demo takes none."""


def execute(args: Namespace) -> int:
    # In a folder of its own, so that no settings of the user's apply and nothing is left behind.
    with TemporaryDirectory() as scratch:
        on_event = open_workspace(Namespace(scripted_replies=REPLIES)).emit
        copytree(FILES / "bundle", Path(scratch, "bundle"))
        _tell_the_story(Workspace.open(scratch, on_event=on_event))
    return 0


def _tell_the_story(workspace: Workspace) -> None:
    show(INTRODUCTION)
    _step("1. Run A (scripted): no expert has spoken yet")
    result, task = _run(workspace, "run-a")
    show([*run_text(result.runs[0], result.standings), "", "The task in run A's prompt:", *task])

    _step("2. The proposal waits for an expert: bundlegate pending")
    (pending,) = workspace.pending("bundle").pending
    show([pending_line(pending, is_routed=False)])

    short_id = pending.summary.verdict_id[:6]
    _step(f"3. The expert answers: bundlegate verdict {short_id} adjust --rate {RATE}")
    given = workspace.give_verdict(short_id, "adjust", by="the demo", reason=REASON, rate=RATE)
    show(verdict_text(given.verdict, standing=given.standing))

    _step("4. Run B (scripted): the verdict stands in its prompt")
    result, task = _run(workspace, "run-b")
    show(["The task in run B's prompt:", *task, ""])
    (run,) = result.runs
    if run.settlement:
        show(settlement_text(run.settlement, standing_notes(run, result.standings)))


def _run(workspace: Workspace, run_id: str) -> tuple[RunResult, list[str]]:
    """Run the bundle. Also return the task as it was sent to the proposer."""
    result = workspace.plan("bundle", scripted_replies=REPLIES, run_id=run_id).run()
    assert result.models
    script = result.models.transport
    assert isinstance(script, Scripted)
    task = str(script.requests[0].messages[-1]["content"])
    return result, [f"  | {line}".rstrip() for line in task.splitlines()]


def _step(title: str) -> None:
    show(["", styled(title, "bold"), ""])
