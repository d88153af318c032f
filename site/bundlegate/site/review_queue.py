"""Each proposal's verdict, or its wait for one, as pages look them up."""

from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bundlegate.formats.verdict import ReviewQueue


class ShelvedDocket:
    def __init__(self, docket: "ReviewQueue", address: str, memos: dict[str, str]) -> None:
        self.waiting, self.answered, self.proposals = docket
        self.address = address
        self.memos = memos  # by verdict id: the memo of the latest run that made the proposal
        self.pending = {pending.subject.verdict_id: pending for pending in docket.waiting}
        self.given = {verdict.verdict_id: verdict for verdict in docket.answered}
        self.waiting_in = Counter(pending.subject.bundle_id for pending in docket.waiting)
