"""From folders to a plan: what each would run, with how many tokens, on which shard."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bundlegate.base.errors import Refusal
from bundlegate.cli.gating import NO_NUMBER_FILES
from bundlegate.cli.opening import lint_set
from bundlegate.cli.runs.ordering import RunTarget, order_of
from bundlegate.cli.runs.scoring import key_in
from bundlegate.compiler.load.context_set import folder_name
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.announcement import Caps
from bundlegate.formats.request import Part
from bundlegate.runner.shards import balanced, token_shares


def plan(
    request_id: str, folders: Sequence[Path], caps: Caps, shards: int
) -> list[tuple[Part, RunTarget | None]]:
    """Every folder gets a part. One that cannot run has no order, and says why."""
    opened = [_opened(f"{request_id}-{n}", folder) for n, folder in enumerate(folders, 1)]
    ready = [(part, order) for part, order in opened if order]
    approaches = [len(order.mandate.agenda) for _, order in ready]
    sizes = [len(order.mandate.agenda) * len(order.artefact.context(None)) for _, order in ready]
    shares = token_shares(caps.max_tokens, approaches)
    if 0 in shares:
        raise Refusal(
            f"{caps.max_tokens} tokens cannot be shared among {sum(approaches)} approaches"
        )
    placed = {
        part.run_id: {"shard": shard, "caps": caps.model_copy(update={"max_tokens": share})}
        for (part, _), shard, share in zip(ready, balanced(sizes, shards), shares, strict=True)
    }
    return [(part.model_copy(update=placed.get(part.run_id)), order) for part, order in opened]


def matrix(parts: Sequence[Part]) -> dict[str, Any]:
    """For `strategy.matrix`. A shard with nothing to run is left out."""
    jobs: dict[int, dict[str, Any]] = {}
    for part in sorted(parts, key=lambda part: part.shard):
        if part.caps:
            job = jobs.setdefault(part.shard, {"shard": part.shard, "paths": [], "max_tokens": 0})
            job["paths"].append(part.folder)
            job["max_tokens"] += part.caps.max_tokens
    return {"include": list(jobs.values())}


def _opened(run_id: str, folder: Path) -> tuple[Part, RunTarget | None]:
    part = Part(name=folder_name(folder), folder=folder.as_posix(), run_id=run_id)
    try:
        order, key = order_of(folder), key_in(folder)
        return part.model_copy(update={"key_questions": len(key.unanswerable) if key else 0}), order
    except Refusal as refusal:
        if is_context_set(folder) and _has_no_numbers(folder):
            return part.model_copy(update={"not_run": NO_NUMBER_FILES}), None
        return part.model_copy(update={"not_run": str(refusal), "refused": True}), None


def _has_no_numbers(folder: Path) -> bool:
    linted = lint_set(folder)
    return not linted.errors and linted.bundle is not None and linted.bundle.kind == "reference"
