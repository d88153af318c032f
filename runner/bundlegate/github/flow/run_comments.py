"""Redraws the comments on a pull request's live runs from what the ledger holds."""

from collections.abc import Callable
from typing import TypeVar

from bundlegate.app.ledger import read_history
from bundlegate.app.projects import projects_of
from bundlegate.base.json_file import read_json
from bundlegate.formats.request import PartFailure, RunRequest
from bundlegate.formats.standing import Standings
from bundlegate.git.ledger_branch import LedgerBranch
from bundlegate.github.flow.trees import Trees
from bundlegate.measures.standing import work_out_standings
from bundlegate.report.comment.calculations import Checkout
from bundlegate.report.comment.run import PartProgress, settled_comment
from bundlegate.runner.outbox import Outbox

T = TypeVar("T")

MOST_REDRAWS = 20


def requests_on(ledger: LedgerBranch, number: int) -> list[RunRequest]:
    paths = (*ledger.requests.glob(f"pr{number}-*.json"), *ledger.requests.glob("dispatch-*.json"))
    requests = (read_json(path, RunRequest).value for path in sorted(paths))
    return [request for request in requests if request.pull_request == number]


def progress_of_parts(ledger: LedgerBranch, request: RunRequest) -> list[PartProgress]:
    outbox = Outbox(ledger.outbox)

    def failure_of(run_id: str) -> str:
        path = ledger.failure(run_id)
        return read_json(path, PartFailure).value.reason if path.exists() else ""

    return [PartProgress(p, outbox.run(p.run_id), failure_of(p.run_id)) for p in request.parts]


def until_current(ledger: LedgerBranch, redraw: Callable[[], T]) -> T:
    """Redraw a comment until the ledger stops changing.

    Jobs that edit a comment at once may finish in any order. Each looks at the ledger after its
    edit, so the last edit is never of an older state.
    """
    for _ in range(MOST_REDRAWS):
        drawn = redraw()
        if not ledger.pull():
            break
    return drawn


def redraw_run(trees: Trees, request: RunRequest) -> tuple[str, Standings]:
    ledger = trees.step.ledger
    parts = progress_of_parts(ledger, request)
    checkout = _bundles_read(trees, request, parts)
    standings = _standings(trees, parts, checkout)
    body = settled_comment(request, parts, standings, checkout)
    if request.pull_request:
        trees.step.thread(request.pull_request).say(request.id, body)
    return body, standings


def _bundles_read(trees: Trees, request: RunRequest, parts: list[PartProgress]) -> Checkout | None:
    folders = [each.part.folder for each in parts if each.finished]
    if not folders:
        return None
    files_url = trees.step.files_url(request.commit)
    with trees.reading(request.commit) as workspace:
        return Checkout(workspace.lint(*folders), workspace.root, files_url)


def _standings(trees: Trees, parts: list[PartProgress], checkout: Checkout | None) -> Standings:
    """Work out where the run's measures stand, against the bundles that it read."""
    history, projects = read_history(trees.trusted), projects_of(checkout.lint) if checkout else []
    standings = work_out_standings(history, projects, missing_is_gone=False)
    return standings.of_proposals(summary for each in parts for summary in each.finished)
