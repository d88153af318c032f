"""Opens the working directory as a workspace whose events are shown on the terminal."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from bundlegate.api import (
    Announced,
    Event,
    ModelProgress,
    Notice,
    PortfolioPlanned,
    StepEnded,
    StepStarted,
    Workspace,
)
from bundlegate.cli.options import refuse_flags
from bundlegate.cli.terminal import show, show_status, warn
from bundlegate.report.terminal.text import without_colour

if TYPE_CHECKING:
    from bundlegate.app.profiles import ModelChoice
    from bundlegate.formats.announcement import Announcement


def open_workspace(args: Namespace) -> Workspace:
    """Open the workspace with whichever of the shared options the command has."""
    flags = vars(args)
    # With --format json, stdout is kept for the result.
    is_json = flags.get("format") == "json"
    shows_progress = sys.stderr.isatty() or not flags.get("scripted_replies")
    is_brief = False  # as a run over several bundles is on a screen, without --verbose
    previous: Announcement | None = None

    def announce(lines: list[str]) -> None:
        if is_json:
            warn(without_colour("\n".join(lines)))
        else:
            show(lines if is_brief else [*lines, ""])

    def on_event(event: Event) -> None:
        nonlocal is_brief, previous
        match event:
            case StepStarted(text):
                show_status(f"{text}…")
            case StepEnded():
                show_status("")
            case Notice(text):
                warn(text)
            case ModelProgress(text) if shows_progress:
                warn(f"  {' '.join(text.split())}")
            case Announced(announcement) if is_brief:
                from bundlegate.report.terminal.runs import brief_announcement_text

                current = cast("Announcement", announcement)
                announce(list(brief_announcement_text(current, previous)))
                previous = current
            case Announced(announcement):
                from bundlegate.report.terminal.runs import announcement_text

                announce(list(announcement_text(announcement)))
            case PortfolioPlanned(portfolio):
                from bundlegate.report.terminal.portfolio import plan_text

                is_brief = not (is_json or flags.get("verbose", True))
                announce(list(plan_text(portfolio)))

    return Workspace(
        Path(),
        outbox=flags.get("outbox_dir"),
        inbox=flags.get("verdict_dir"),
        use_cache=not flags.get("no_cache"),
        on_event=on_event,
    )


def model_choice(args: Namespace) -> "ModelChoice":
    from bundlegate.app.profiles import ModelChoice

    choice = ModelChoice(*(getattr(args, name, None) for name in ModelChoice._fields))
    if choice.scripted_replies:
        refuse_flags(args, "--scripted-replies", "profile", "base_url", "model")
    return choice
