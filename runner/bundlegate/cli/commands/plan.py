"""`bundlegate plan`: shares the mandates out over a job matrix."""

from argparse import ArgumentParser, Namespace

from bundlegate.app.profiles import caps_of
from bundlegate.app.scope import scope_of
from bundlegate.app.shards import matrix, plan_shards
from bundlegate.base.errors import UsageError
from bundlegate.base.limits import SHARDS
from bundlegate.base.phrases import format_whole
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show_json, warn
from bundlegate.git.revision import Revision


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--shards", type=options.positive, required=True, metavar="N")
    parser.add_argument("--base", metavar="REF", help="only what changed since this git revision")
    parser.add_argument(
        "--max-tokens", type=options.positive, metavar="N", help="for all the shards together"
    )
    parser.add_argument("--format", choices=("json",), default="json")


def execute(args: Namespace) -> int:
    if args.shards > SHARDS:
        raise UsageError(f"--shards is past the limit of {SHARDS} jobs in a matrix")
    workspace, changed = open_workspace(args), None
    if args.base is not None:
        changed = Revision.named(args.base, workspace.root).fork_point().changed_paths()
    scope = scope_of(workspace, args.paths, changed)
    folders = scope.with_mandates(workspace)
    caps = caps_of(workspace.settings, max_tokens=args.max_tokens)
    parts = [part for part, _ in plan_shards(workspace, "plan", folders, caps, args.shards)]
    show_json(matrix(parts))
    for part in parts:
        if part.not_run:
            warn(f"{part.folder} is left out: {part.not_run}")
    if changed is not None:
        warn(f"{scope}.")
    ready = sum(not part.not_run for part in parts)
    tokens = format_whole(caps.max_tokens)
    warn(f"{ready} of {len(parts)} mandates are planned, within {tokens} tokens.")
    return int(any(part.refused for part in parts))
