"""Handles `/bundlegate promote`: opens a pull request that writes a verdict into its bundle."""

from pathlib import Path

from bundlegate.api import Workspace
from bundlegate.app.ledger import read_history
from bundlegate.base.errors import Refusal
from bundlegate.formats.verdict import Verdict
from bundlegate.github.commands import Promote
from bundlegate.github.flow.trees import Trees
from bundlegate.github.replies import Reply, verdict_words
from bundlegate.measures.new_verdict import answered_proposal, promotable
from bundlegate.measures.project_history import ProjectHistory
from bundlegate.report.comment.markup import text


def promote(trees: Trees, command: Promote, reply: Reply) -> None:
    repository, number = trees.step.repository, reply.thread.number
    history = read_history(trees.trusted)
    proposal = answered_proposal(command.verdict_id, history.verdicts)
    answers = ProjectHistory(proposal.project_id, history, None).answers_to(proposal)
    verdict = promotable(proposal, answers)
    # A later verdict on the same proposal gets a branch of its own.
    branch = f"bundlegate/promote-{Path(verdict.file_name).stem}"
    if not (pull := repository.pull_request_from(branch)):
        base, commit, folder = _home_of(verdict, trees, number)
        clone, title = trees.unpack(commit), f"Promote the verdict on {verdict.verdict_id}"
        workspace = trees.workspace_at(clone.folder)
        _, written_to, written = workspace.promote(verdict.verdict_id, folder)
        concept, paths = workspace.shorten(written_to.as_posix()), list(map(str, written))
        if not (paths and (promotion := clone.commit(commit, title, *paths))):
            reply.confirm(f"`{verdict.verdict_id}` already stands in {text(concept)}.")
            return
        standing = workspace.pending(folder).of(verdict.proposal)  # a verdict holds no period
        if not clone.tip_of(branch):
            clone.push(promotion, branch)
        body = (
            f"This adds {text(concept)}, as asked in #{number}."
            f"\n\nThe verdict: {verdict_words(verdict, standing.recurs if standing else None)}"
        )
        pull = repository.open_pull_request(branch, base, title, body)
    reply.confirm(
        f"#{pull.number} adds the verdict on `{verdict.verdict_id}` to its bundle. If its checks"
        " wait, someone with write access selects **Approve workflows to run** there."
    )


def _home_of(verdict: Verdict, trees: Trees, number: int) -> tuple[str, str, Path]:
    """Find the branch, commit and folder of its bundle, which may be new in this pull request."""
    repository, project = trees.step.repository, verdict.proposal.project_id
    try:
        folder = _folder_in(trees, trees.trusted, project)
        return repository.repo.default_branch, trees.default_commit, folder
    except Refusal as refusal:
        pull = repository.pull_request(number)
        head = pull.head
        is_here = head.repo and head.repo.full_name == repository.repo.full_name
        if pull.state != "open" or not is_here:
            raise Refusal(f"its bundle must be merged first: {refusal}") from None
    with trees.reading(head.sha) as workspace:
        return head.ref, head.sha, _folder_in(trees, workspace, project)


def _folder_in(trees: Trees, workspace: Workspace, project: str) -> Path:
    return trees.folder_of(workspace, project).relative_to(workspace.root)
