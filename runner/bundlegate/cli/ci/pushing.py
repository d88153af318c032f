"""An outbox whose records outlive the runner."""

from dataclasses import dataclass, field

from bundlegate.cli.terminal import tell
from bundlegate.formats.errors import Failure
from bundlegate.formats.outbox import Evaluation, Settlement
from bundlegate.github.ledger import Ledger
from bundlegate.runner.outbox import Outbox


@dataclass(frozen=True)
class PushingOutbox(Outbox):
    """Pushes each finished approach, and each tenth of the cap that is spent: the next try counts
    only the tokens that reached the ledger, and GitHub asks for few pushes."""

    ledger: Ledger
    max_tokens: int
    _totals: list[int] = field(default_factory=lambda: [0])  # of tokens, from the last push on

    def write_evaluation(self, evaluation: Evaluation) -> None:
        super().write_evaluation(evaluation)
        self._push(f"{evaluation.outcome.approach_id} of {evaluation.outcome.run_id}")

    def write_progress(self, so_far: Settlement) -> None:
        super().write_progress(so_far)
        self._totals.append(so_far.token_usage.total)
        if self._totals[-1] - self._totals[0] >= self.max_tokens / 10:
            self._push(f"the progress of {so_far.run_id}")

    def _push(self, what: str) -> None:
        del self._totals[:-1]
        try:
            self.ledger.push(f"Record {what}")
        except Failure as failure:
            tell(f"Left for the next push, {what}: {failure}")
