"""Turns a person's `/bundlegate run` into a request, tied to the commit that they saw."""

from collections.abc import Sequence
from contextlib import suppress

from bundlegate.app.ledger import read_history
from bundlegate.app.models import mcp_servers
from bundlegate.app.profiles import ModelChoice, caps_of, profile_of
from bundlegate.app.shards import plan_shards
from bundlegate.base.errors import Refusal
from bundlegate.formats.request import RunRequest
from bundlegate.github.commands import Run
from bundlegate.github.commit_marker import CommitMarker
from bundlegate.github.flow.trees import Trees
from bundlegate.github.payloads import Comment, PullRequest
from bundlegate.github.replies import CounterOffer
from bundlegate.github.thread import Thread
from bundlegate.report.comment.gate import KEY
from bundlegate.runner.dry_run import dry_run


def check_seen(orders: Sequence[Run], comment: Comment, pull: PullRequest, thread: Thread) -> None:
    head = pull.head.sha
    for order in orders:
        if doubt := _doubt(order, comment, head, thread):
            words = (filter(None, ("/bundlegate run", each.project, head)) for each in orders)
            raise CounterOffer(
                f"{doubt} Look at what the pull request holds now, then reply:",
                "\n".join(map(" ".join, words)),
            )


def _doubt(order: Run, comment: Comment, head: str, thread: Thread) -> str:
    """Say why the head may not be the commit that was meant."""
    if not head.startswith(order.commit):
        return f"The head of this pull request is {head[:7]}, not {order.commit[:7]}."
    # Two commits can be made to share a short sha, so only a whole one stands by itself.
    if order.commit == head:
        return ""
    if not (marker := CommitMarker.of(thread.find(KEY))):
        return "There is no gate result here to say which commit you saw."
    if marker.head != head:
        return f"The head moved to {head[:7]} after the gate checked {marker.head[:7]}."
    if not marker.since or marker.since >= comment.created_at:
        return f"The gate's result for {head[:7]} came after your request."
    return ""


def with_numbered_projects(orders: Sequence[Run], trees: Trees, head: str) -> list[Run]:
    """Read a word such as 2027001 as a project id if it is one, though it looks like a sha."""

    def reread(order: Run) -> Run:
        if not order.project and not head.startswith(order.commit):
            with suppress(Refusal), trees.reading(head) as workspace:
                trees.folder_of(workspace, order.commit)
                return Run(order.commit)
        return order

    return list(map(reread, orders))


def new_request(
    trees: Trees,
    request_id: str,
    by: str,
    number: int | None,
    commit: str,
    projects: list[str],
    changed: list[str] | None = None,
) -> RunRequest:
    """Plan the runs. An empty project means all that the changed paths touch, or else all."""
    step, settings = trees.step, trees.settings
    choice = ModelChoice(mcp_config=step.inputs.mcp_config)
    caps, profile = caps_of(settings), profile_of(trees.trusted, choice)
    servers = mcp_servers(trees.trusted, choice)
    with trees.reading(commit) as workspace:
        folders = [trees.folder_of(workspace, project) for project in projects if project]
        if "" in projects:
            folders += trees.scope(workspace, changed).with_mandates(workspace)
        if not folders:
            raise Refusal("Nothing that this touches has a mandate. Name the project to run.")
        planned = plan_shards(
            workspace, request_id, list(dict.fromkeys(folders)), caps, step.inputs.shards
        )
    parts, history = [], read_history(trees.trusted)
    for part, target in planned:
        if target and part.caps:
            expected = dry_run(target.job(part.caps, history=history), profile, servers)
            part = part.model_copy(update={"dry_run": expected})
        parts.append(part)
    return RunRequest(
        id=request_id,
        requested_by=by,
        pull_request=number,
        commit=commit,
        profile=profile.name,
        max_tokens=caps.max_tokens,
        shards=max(part.shard for part in parts),
        parts=tuple(parts),
    )
