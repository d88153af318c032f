"""`bundlegate ci`: handles a GitHub event. The action calls it."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import nullcontext, redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from bundlegate.base.errors import Failure, Refusal, UsageError
from bundlegate.base.limits import SHARDS
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, warn
from bundlegate.github.flow.job_site import site_to_publish
from bundlegate.github.flow.step import Inputs, Result, Step, required_variable
from bundlegate.github.payloads import Event
from bundlegate.github.workflow import commands_stopped, output_lines, uploadable
from bundlegate.report.annotations import annotations, job_annotation
from bundlegate.report.comment.markup import text


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The action calls this. An empty value stands for the default."
    parser.add_argument("--paths", type=_paths, default=(), help="one to a line")
    parser.add_argument("--mode", choices=("lint", "dry-run", "live"), default="dry-run")
    parser.add_argument("--fail-on", choices=("error", "warning", "never"), default="error")
    parser.add_argument("--profile", type=lambda name: name or None, metavar="NAME")
    for flag in ("--max-rounds", "--max-tokens", "--top-k", "--shards", "--shard"):
        parser.add_argument(flag, type=_number, metavar="N")
    parser.add_argument("--mcp-config", type=lambda f: Path(f) if f else None, metavar="FILE")
    parser.add_argument("--site", choices=("auto", "full", "none"), default="auto")
    parser.add_argument("--stage", choices=("all", "plan", "run", "merge", "site"), default="all")
    parser.add_argument("--app-login", default="github-actions[bot]", metavar="LOGIN")


def execute(args: Namespace) -> int:
    inputs = _inputs(args)
    name = required_variable(os.environ, "GITHUB_EVENT_NAME")
    event = Path(required_variable(os.environ, "GITHUB_EVENT_PATH")).read_bytes()
    # A runner empties its own folder after the job, which spares the step from deleting its clones.
    on_runner = os.environ.get("RUNNER_TEMP")
    scratch_folder = nullcontext(on_runner) if on_runner else TemporaryDirectory()
    # On one stream, so that nothing is read before the runner has stopped taking commands.
    with commands_stopped(sys.stdout), redirect_stderr(sys.stdout), scratch_folder as scratch:
        try:
            checkout = open_workspace(Namespace(no_cache=True))
            handle = _handler(name)  # which refuses an unsafe event, whatever the stage
            step = Step(inputs, _event(event), Path(scratch), checkout, show)
            result = site_to_publish(step) if inputs.stage == "site" else handle(step)
        except (Failure, OSError) as failure:
            result = Result(
                "failed",
                f"❌ **bundlegate stopped:** {text(str(failure))}",
                problems=(str(failure),),
                exit_code=getattr(failure, "exit_code", Refusal.exit_code),
            )
        warn(f"Status: {result.status}")
    for problem in result.problems:
        print(job_annotation("error", problem))
    for warning in result.warnings:
        print(job_annotation("warning", warning))
    for line in annotations(result.findings, Path.cwd()):
        print(line)
    outputs = {k: json.dumps(v) if isinstance(v, dict) else v for k, v in result.outputs.items()}
    outputs["download"] = "\n".join(
        str(uploadable(p)) for p in outputs.values() if isinstance(p, Path)
    )
    _append("GITHUB_STEP_SUMMARY", result.summary)
    _append("GITHUB_OUTPUT", output_lines({"status": result.status, **outputs}))
    return result.exit_code


def _handler(name: str) -> Callable[[Step], Result]:
    if name in ("issue_comment", "workflow_dispatch"):
        from bundlegate.github.flow.comment_event import on_comment, on_dispatch

        return on_comment if name == "issue_comment" else on_dispatch
    if name in ("pull_request", "push", "merge_group"):
        from bundlegate.github.flow.gate_event import on_change

        return on_change
    raise UsageError(
        f"the event {name} is not handled. Use pull_request, which gives a fork no secrets,"
        " or push, merge_group, issue_comment or workflow_dispatch"
    )


def _inputs(args: Namespace) -> Inputs:
    if (args.stage == "run") != bool(args.shard):
        raise UsageError("`shard` and `stage: run` go together")
    if args.stage == "site" and args.site == "none":
        raise UsageError("`stage: site` builds nothing else, so it cannot go with `site: none`")
    if args.shards and args.stage != "plan":
        raise UsageError("`shards` goes with `stage: plan`")
    for path in args.paths:
        # A command reads the commit that was asked for, and the workspace holds another.
        if path.is_absolute() or ".." in path.parts:
            raise UsageError(
                f"`paths` go from the repository's root and stay inside it; {path} does not"
            )
    args.shards = args.shards or 1
    if args.shards > SHARDS:
        raise UsageError(f"`shards` is past the limit of {SHARDS} jobs in a matrix")
    return Inputs(*(getattr(args, name) for name in Inputs._fields))


def _event(content: bytes) -> Event:
    try:
        return Event.model_validate_json(content)
    except ValidationError as error:
        raise UsageError(f"GITHUB_EVENT_PATH holds no event of GitHub's: {error}") from None


def _paths(lines: str) -> tuple[Path, ...]:
    return tuple(Path(line.strip()) for line in lines.splitlines() if line.strip())


def _number(digits: str) -> int | None:
    return options.positive(digits) if digits else None


def _append(name: str, content: str) -> None:
    if path := os.environ.get(name):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(content)
