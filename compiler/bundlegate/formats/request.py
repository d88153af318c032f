"""A request for live runs, kept in the ledger so that every job works from the same plan."""

from bundlegate.base.record import Record, StoredRecord
from bundlegate.formats.announcement import Caps, DryRun
from bundlegate.formats.outbox import RUN_FORMAT


class Part(Record):
    """The planned run of one bundle or context set within a request."""

    name: str
    folder: str
    run_id: str
    shard: int = 1
    caps: Caps | None = None  # with its share of the tokens
    dry_run: DryRun | None = None
    key_questions: int = 0  # asked after the run, to score it
    not_run: str = ""
    refused: bool = False  # a fault, as against a context set that has no numbers


class RunRequest(StoredRecord):
    """`requests/<id>.json`: who ordered live runs on which commit, and the plan for each."""

    format: int = RUN_FORMAT
    id: str
    requested_by: str
    pull_request: int | None
    commit: str
    profile: str
    max_tokens: int
    shards: int
    parts: tuple[Part, ...]


class RequestClaim(StoredRecord):
    """`requests/claims/<name>.json`: who alone may spend on a request, or on one try of a shard."""

    workflow_run: str
    holder: str  # tells the jobs of that run apart


class PartFailure(StoredRecord):
    """`requests/failures/<run>.json`: why a job could not start a run."""

    reason: str
