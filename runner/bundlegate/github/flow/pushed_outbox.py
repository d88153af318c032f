"""An outbox that pushes its records to the ledger branch as a run goes on."""

from collections.abc import Callable

from bundlegate.base.errors import Failure
from bundlegate.formats.outbox import Evaluation, SettledApproach
from bundlegate.git.ledger_branch import LedgerBranch
from bundlegate.runner.outbox import Outbox


class PushingOutbox(Outbox):
    """Pushes each finished approach, and each tenth of the cap that is spent: the next try counts
    only the tokens that reached the ledger, and GitHub asks for few pushes."""

    def __init__(
        self, ledger: LedgerBranch, max_tokens: int, notify: Callable[[str], None]
    ) -> None:
        super().__init__(ledger.outbox)
        self._ledger, self._max_tokens, self._notify = ledger, max_tokens, notify
        self._tokens: dict[str, int] = {}  # by approach
        self._tokens_pushed = 0

    def write_evaluation(self, evaluation: Evaluation) -> None:
        super().write_evaluation(evaluation)
        self._push(f"{evaluation.outcome.approach_id} of {evaluation.outcome.run_id}")

    def write_work(self, run_id: str, line: SettledApproach) -> None:
        super().write_work(run_id, line)
        self._tokens[line.approach_id] = line.work.token_usage.total if line.work else 0
        if sum(self._tokens.values()) - self._tokens_pushed >= self._max_tokens / 10:
            self._push(f"the progress of {run_id}")

    def _push(self, what: str) -> None:
        self._tokens_pushed = sum(self._tokens.values())
        try:
            self._ledger.push(f"Record {what}")
        except Failure as failure:
            self._notify(f"Left for the next push, {what}: {failure}")
