"""An outbox whose records outlive the runner."""

from collections import Counter
from dataclasses import dataclass, field

from bundlegate.cli.terminal import tell
from bundlegate.formats.errors import Failure
from bundlegate.formats.outbox import Evaluation, SettledApproach
from bundlegate.github.ledger import Ledger
from bundlegate.runner.outbox import Outbox


@dataclass(frozen=True)
class PushingOutbox(Outbox):
    """Pushes each finished approach, and each tenth of the cap that is spent: the next try counts
    only the tokens that reached the ledger, and GitHub asks for few pushes."""

    ledger: Ledger
    max_tokens: int
    _used: Counter[str] = field(default_factory=Counter)  # tokens, by approach
    _pushed: Counter[str] = field(default_factory=Counter)

    def write_evaluation(self, evaluation: Evaluation) -> None:
        super().write_evaluation(evaluation)
        self._push(f"{evaluation.outcome.approach_id} of {evaluation.outcome.run_id}")

    def write_work(self, run_id: str, line: SettledApproach) -> None:
        super().write_work(run_id, line)
        self._used[line.approach_id] = line.work.token_usage.total if line.work else 0
        if (self._used - self._pushed).total() >= self.max_tokens / 10:
            self._push(f"the progress of {run_id}")

    def _push(self, what: str) -> None:
        self._pushed.clear()
        self._pushed.update(self._used)
        try:
            self.ledger.push(f"Record {what}")
        except Failure as failure:
            tell(f"Left for the next push, {what}: {failure}")
