"""`/bundlegate promote`: a pull request that writes a verdict into its bundle."""

from contextlib import chdir
from pathlib import Path

from bundlegate.base.errors import Refusal
from bundlegate.cli.authoring.promoting import promote_into
from bundlegate.cli.ci.trees import Trees
from bundlegate.formats.verdict import Verdict
from bundlegate.github.commands import Promote
from bundlegate.github.replies import Reply, verdict_words
from bundlegate.measures.giving import promotable
from bundlegate.measures.inbox import Inbox
from bundlegate.report.comment.markup import text


def promote(trees: Trees, command: Promote, reply: Reply) -> None:
    repository, number = trees.step.repository, reply.thread.number
    verdict = promotable(command.verdict_id, Inbox(trees.step.ledger.inbox).verdicts())
    # A later verdict on the same proposal gets a branch of its own.
    branch = f"bundlegate/promote-{Path(verdict.file_name).stem}"
    if not (pull := repository.pull_request_from(branch)):
        base, commit, folder = _home_of(verdict, trees, number)
        clone, title = trees.unpack(commit), f"Promote the verdict on {verdict.verdict_id}"
        with chdir(clone.folder):
            concept, written = promote_into(verdict, folder)
            paths = [str(path.resolve()) for path in written]
        if not (paths and (promotion := clone.commit(commit, title, *paths))):
            reply.confirm(f"`{verdict.verdict_id}` already stands in {text(concept.as_posix())}.")
            return
        if not clone.tip_of(branch):
            clone.push(promotion, branch)
        body = (
            f"This adds {text(concept.as_posix())}, as asked in #{number}."
            f"\n\nThe verdict: {verdict_words(verdict)}"
        )
        pull = repository.open_pull_request(branch, base, title, body)
    reply.confirm(f"#{pull.number} adds the verdict on `{verdict.verdict_id}` to its bundle.")


def _home_of(verdict: Verdict, trees: Trees, number: int) -> tuple[str, str, Path]:
    """The branch, commit and folder of its bundle, which may be new in this pull request."""
    repository, project = trees.step.repository, verdict.proposal.project_id
    try:
        return repository.repo.default_branch, trees.default_commit, trees.folder_of(project)
    except Refusal as refusal:
        pull = repository.pull_request(number)
        head = pull.head
        is_here = head.repo and head.repo.full_name == repository.repo.full_name
        if pull.state != "open" or not is_here:
            raise Refusal(f"its bundle must be merged first: {refusal}") from None
    with trees.reading(head.sha):
        return head.ref, head.sha, trees.folder_of(project)
