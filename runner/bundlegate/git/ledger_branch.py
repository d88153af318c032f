"""The ledger branch: outbox and inbox as plain files, which many jobs add to at once."""

from dataclasses import dataclass
from pathlib import Path
from random import uniform

from bundlegate.base.errors import Denied
from bundlegate.git.clone import Clone, GitFailure

BRANCH = "bundlegate-ledger"
MOST_RACES = 100  # each lost one means that another writer got through
LONGEST_PAUSE = 60  # seconds; enough to spread out the largest matrix
MOST_FAILURES = 3


@dataclass
class LedgerBranch:
    clone: Clone
    tip: str | None = None  # None until the branch exists

    @property
    def outbox(self) -> Path:
        return self.clone.folder / "outbox"

    @property
    def inbox(self) -> Path:
        return self.clone.folder / "inbox"

    @property
    def requests(self) -> Path:
        return self.clone.folder / "requests"

    def request(self, request_id: str) -> Path:
        return self.requests / f"{request_id}.json"

    def claim(self, name: str) -> Path:
        return self.requests / "claims" / f"{name}.json"

    def failure(self, run_id: str) -> Path:
        return self.requests / "failures" / f"{run_id}.json"

    def pull(self) -> bool:
        """Fetch what other jobs recorded, keeping what we wrote. Return whether there was any.

        Where both wrote the same name, the record that reached the branch first stands.
        """
        if self.clone.tip_of(BRANCH) in (None, self.tip):
            return False
        known, self.tip = self.tip, self.clone.fetch(f"refs/heads/{BRANCH}")
        # Git tells the server only of commits that have a name, and would fetch all again.
        self.clone.git("update-ref", "refs/pulled", self.tip)
        # Unchanged files keep their place in the index, so that a push need not read them.
        self.clone.git("read-tree", "--reset", self.tip)
        since = known or self.clone.git("mktree")
        names = ("diff-tree", "-r", "-z", "--name-only", since, self.tip)
        for gone in filter(None, self.clone.git(*names, "--diff-filter=D").split("\0")):
            (self.clone.folder / gone).unlink(missing_ok=True)
        theirs = self.clone.git(*names, "--diff-filter=d")
        self.clone.git("checkout-index", "--force", "--index", "-z", "--stdin", given=theirs)
        return True

    def push(self, message: str) -> None:
        """Record everything written since the last push, in one commit."""
        failures = 0
        for races in range(MOST_RACES):
            commit = self.clone.commit(self.tip, message, ".")
            if not commit:
                return
            try:
                self.clone.push(commit, BRANCH)
            except Denied as denied:
                raise Denied(
                    f"the ledger cannot be written: the job needs `contents: write`. {denied}"
                ) from None
            except GitFailure as failure:
                pause = uniform(0, min(0.2 * 1.5**races, LONGEST_PAUSE))
                self.clone.remote.wait(pause, f"{BRANCH} did not take the push")
                failures += not self.pull()
                if failures == MOST_FAILURES:
                    raise GitFailure(f"{BRANCH} cannot be written. {failure}") from None
            else:
                self.tip = commit
                return
        raise GitFailure(f"{BRANCH} changed {MOST_RACES} times while this job tried to write it")
