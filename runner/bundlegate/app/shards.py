"""Shares mandates and tokens out over the jobs of a workflow matrix."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bundlegate.app.artefacts import lint_set
from bundlegate.app.mandates import NO_NUMBER_FILES
from bundlegate.app.run_target import RunTarget, Selection, open_target
from bundlegate.app.score import answer_key_in
from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Refusal
from bundlegate.compiler.load.context_set import folder_name
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.announcement import Caps
from bundlegate.formats.request import Part


def plan_shards(
    workspace: Workspace, request_id: str, folders: Sequence[Path], caps: Caps, shards: int
) -> list[tuple[Part, RunTarget | None]]:
    """Give each folder its tokens and its shard. One that cannot run says why."""
    opened = [
        _open_part(workspace, f"{request_id}-{n}", folder) for n, folder in enumerate(folders, 1)
    ]
    ready = [(part, target) for part, target in opened if target]
    approaches = [len(target.mandate.agenda) for _, target in ready]
    sizes = [len(target.mandate.agenda) * len(target.artefact.context(None)) for _, target in ready]
    shares = token_shares(caps.max_tokens, approaches)
    if 0 in shares:
        raise Refusal(
            f"{caps.max_tokens} tokens cannot be shared among {sum(approaches)} approaches"
        )
    placed = {
        part.run_id: {"shard": shard, "caps": caps.model_copy(update={"max_tokens": share})}
        for (part, _), shard, share in zip(ready, balanced(sizes, shards), shares, strict=True)
    }
    return [(part.model_copy(update=placed.get(part.run_id)), target) for part, target in opened]


def matrix(parts: Sequence[Part]) -> dict[str, Any]:
    """Make the value of `strategy.matrix`. A shard with nothing to run is left out."""
    jobs: dict[int, dict[str, Any]] = {}
    for part in sorted(parts, key=lambda part: part.shard):
        if part.caps:
            job = jobs.setdefault(part.shard, {"shard": part.shard, "paths": [], "max_tokens": 0})
            job["paths"].append(part.folder)
            job["max_tokens"] += part.caps.max_tokens
    return {"include": list(jobs.values())}


def _open_part(workspace: Workspace, run_id: str, folder: Path) -> tuple[Part, RunTarget | None]:
    part = Part(
        name=folder_name(folder), folder=workspace.shorten(folder.as_posix()), run_id=run_id
    )
    try:
        target, key = open_target(workspace, Selection((folder,))), answer_key_in(folder)
        return part.model_copy(
            update={"key_questions": len(key.unanswerable) if key else 0}
        ), target
    except Refusal as refusal:
        if is_context_set(folder) and _has_no_numbers(workspace, folder):
            return part.model_copy(update={"not_run": NO_NUMBER_FILES}), None
        return part.model_copy(
            update={"not_run": workspace.shorten(str(refusal)), "refused": True}
        ), None


def _has_no_numbers(workspace: Workspace, folder: Path) -> bool:
    linted = lint_set(workspace, folder)
    return not linted.errors and linted.bundle is not None and linted.bundle.kind == "reference"


def token_shares(tokens: int, approaches: Sequence[int]) -> list[int]:
    """Divide the tokens by the number of approaches. The shares never add up to more."""
    total = sum(approaches)
    return [tokens * count // total for count in approaches]


def balanced(sizes: Sequence[int], shards: int) -> list[int]:
    """Choose each item's shard, from 1: the largest item first, to the shard that holds least."""
    loads = [(0, 0)] * min(shards, len(sizes))
    chosen = [0] * len(sizes)
    for item in sorted(range(len(sizes)), key=lambda item: -sizes[item]):
        shard = loads.index(min(loads))
        loads[shard] = loads[shard][0] + sizes[item], loads[shard][1] + 1
        chosen[item] = shard + 1
    return chosen
