"""Handles a new comment on a pull request, or a workflow that was started by hand."""

from collections.abc import Sequence

from bundlegate.base.errors import Refusal
from bundlegate.formats.request import RunRequest
from bundlegate.github.commands import Help, Judge, Promote, Run, commands_in
from bundlegate.github.flow.job_site import after_command
from bundlegate.github.flow.live_run import serve
from bundlegate.github.flow.promotion import promote
from bundlegate.github.flow.requests import check_seen, new_request, with_numbered_projects
from bundlegate.github.flow.step import Result, Step
from bundlegate.github.flow.trees import Trees
from bundlegate.github.flow.verdicts import record
from bundlegate.github.payloads import Comment
from bundlegate.github.replies import Reply
from bundlegate.report.comment.markup import MARKER_START


def on_comment(step: Step) -> Result:
    event, comment = step.event, step.event.comment
    if not (comment and comment.user and event.issue and event.issue.pull_request is not None):
        return _skipped(step, "this is no comment on a pull request")
    # With a personal token, our own comments are a person's and start workflows.
    is_ours = comment.body.startswith(MARKER_START)
    if event.action != "created" or comment.user.type != "User" or is_ours:
        return _skipped(step, "only new comments by people are acted on")
    commands = commands_in(comment.body)
    if not commands:
        return _skipped(step, "the comment holds no command")
    number, login = event.issue.number, comment.user.login
    orders = [command for command in dict.fromkeys(commands) if isinstance(command, Run)]
    if step.inputs.stage in ("run", "merge"):  # the plan's job has answered the comment
        return _run(step, orders, comment, login, number)
    reply, result = Reply(step.thread(number), comment), Result("done")
    reply.advise([command for command in commands if isinstance(command, Help)])
    gated = None
    if verdicts := [command for command in commands if isinstance(command, Judge)]:
        with (
            reply.catching("The verdicts need this job run again", "No verdict was recorded"),
            Trees.on_default_branch(step) as trees,
        ):
            gated = record(trees, verdicts, login, reply)
    for command in dict.fromkeys(each for each in commands if isinstance(each, Promote)):
        with reply.catching("The promotion stopped", f"{command.verdict_id} was not promoted"):
            step.require_writer(login, "A promotion")
            with Trees.on_default_branch(step) as trees:
                promote(trees, command, reply)
    reply.post()
    if orders:  # last, so that the run learns from the verdicts in the same comment
        with reply.catching("The run stopped", "Nothing was run"):
            result = _run(step, orders, comment, login, number)
        reply.post_or_withdraw("This was tried again, and the run has a comment of its own.")
    if gated and gated.scope.found.folders and "site" not in result.outputs:
        result = after_command(step, result, lambda: gated)  # last, so that no answer waits for it
    return _with_reply(result, reply)


def on_dispatch(step: Step) -> Result:
    """Run the commit that a person picked when starting the workflow by hand."""
    login, commit = step.event.sender.login, step.variable("GITHUB_SHA")
    step.require_writer(login, "A live run")
    request_id = f"dispatch-{step.variable('GITHUB_RUN_ID')}"
    project = str((step.event.inputs or {}).get("project") or "").strip()

    def order() -> RunRequest:
        pull = step.repository.pull_request_from(step.variable("GITHUB_REF_NAME"))
        number = pull.number if pull else None
        return new_request(trees, request_id, login, number, commit, [project])

    with Trees.on_default_branch(step) as trees:
        return serve(trees, request_id, order)


def _run(step: Step, orders: Sequence[Run], comment: Comment, login: str, number: int) -> Result:
    step.require_writer(login, "A live run")
    request_id = f"pr{number}-{comment.id}"

    def order() -> RunRequest:
        pull = step.repository.pull_request(number)
        if pull.state != "open":
            raise Refusal(
                "This pull request is closed. Start the workflow by hand to run a branch."
            )
        meant = with_numbered_projects(orders, trees, pull.head.sha)
        check_seen(meant, comment, pull, step.thread(number))
        projects = [each.project for each in meant]
        changed = trees.changed_paths(pull) if "" in projects else None
        return new_request(trees, request_id, login, number, pull.head.sha, projects, changed)

    with Trees.on_default_branch(step) as trees:
        return serve(trees, request_id, order)


def _with_reply(result: Result, reply: Reply) -> Result:
    exit_code = max((result.exit_code, *(failure.exit_code for failure in reply.failures)))
    if reply.failures and result.status == "done":
        result = result._replace(status="refused" if exit_code == Refusal.exit_code else "failed")
    return result._replace(
        summary="\n\n".join(filter(None, (reply.body, result.summary))),
        problems=(*map(str, reply.failures), *result.problems),
        exit_code=0 if result.status == "planned" else exit_code,  # or its shards would not start
    )


def _skipped(step: Step, why: str) -> Result:
    step.checkout.notify(f"Nothing to do: {why}.")
    return Result("skipped")
