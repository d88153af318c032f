"""Lists the proposals that wait for an expert, and records and promotes verdicts."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from bundlegate.app.ledger import recorded_proposals, recorded_verdicts
from bundlegate.app.workspace import Workspace
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.formats.verdict import ProposalSummary, ReviewQueue, Verdict
from bundlegate.measures.giving import confirmed, find_subject, promotable, verdict_on
from bundlegate.measures.inbox import Inbox, open_drafts, standing
from bundlegate.measures.pending import docket, subjects_in

if TYPE_CHECKING:
    from bundlegate.app.profiles import ModelChoice
    from bundlegate.authoring.promotion import Promotion

GATE_OUTBOX = "build/outbox"  # where `gate` leaves the proposals that its comment lists


class GivenVerdict(NamedTuple):
    verdict: Verdict
    path: Path
    superseded: Verdict | None  # the earlier verdict on the same proposal


def pending(workspace: Workspace) -> ReviewQueue:
    experts, verdicts = workspace.settings.experts, recorded_verdicts(workspace)
    queue = docket(recorded_proposals(workspace), verdicts, experts)
    listed = {each.subject.verdict_id for each in queue.waiting}
    for unlisted in sorted(open_drafts(verdicts).keys() - listed):
        workspace.notify(f"A draft awaits confirmation: bundlegate verdict {unlisted} confirm")
    return queue


def give(
    workspace: Workspace,
    typed_id: str,
    decision: Literal["approve", "adjust", "reject"],
    by: str,
    reason: str,
    rate: str,
) -> GivenVerdict:
    earlier = recorded_verdicts(workspace)
    proposal = _proposal(workspace, typed_id, earlier)
    now = _moment_after(workspace, typed_id, earlier)
    verdict = verdict_on(proposal, decision, rate=rate, reason=reason, by=by, given_at=now)
    return _record(workspace, verdict, earlier)


def draft(
    workspace: Workspace, typed_id: str, text_file: Path, by: str, choice: "ModelChoice"
) -> GivenVerdict:
    """Have a model turn an expert's free text into a verdict, which counts once it is confirmed."""
    from bundlegate.app.models import open_models
    from bundlegate.app.profiles import caps_of
    from bundlegate.base.blocking import run_blocking
    from bundlegate.runner.verdict_draft import draft_verdict

    earlier = recorded_verdicts(workspace)
    proposal = _proposal(workspace, typed_id, earlier)
    text, cap = _read_text(workspace.path(text_file)), caps_of(workspace.settings).max_tokens
    models = run_blocking(open_models(workspace, choice, cap, ("drafter",)))
    now = _moment_after(workspace, typed_id, earlier)
    return _record(workspace, draft_verdict(proposal, text, models, by, now), earlier)


def confirm(workspace: Workspace, typed_id: str, by: str) -> GivenVerdict:
    """Make a verdict of a model's draft."""
    earlier = recorded_verdicts(workspace)
    now = _moment_after(workspace, typed_id, earlier)
    return _record(workspace, confirmed(typed_id, earlier, by, now), earlier)


def promote(workspace: Workspace, typed_id: str, folder: Path | None) -> "Promotion":
    """Write a verdict into the bundle at `folder`, or else into its project's bundle."""
    from bundlegate.app.artefacts import lint_one
    from bundlegate.app.run_target import folder_of_project
    from bundlegate.authoring import promotion
    from bundlegate.compiler.load.discover import is_context_set

    verdict = promotable(typed_id, recorded_verdicts(workspace))
    folder = folder or folder_of_project(workspace, verdict.proposal.project_id)
    if folder.is_file():
        raise Refusal(f"{folder} is a file; a verdict is promoted into a bundle's folder")
    if is_context_set(folder):
        raise Refusal(
            f"{folder} is a context set, which holds no concepts. Runs still learn from the"
            " verdict in the inbox"
        )
    return promotion.promote(verdict, lint_one(workspace, folder).bundle)


def _proposal(workspace: Workspace, typed_id: str, earlier: Sequence[Verdict]) -> ProposalSummary:
    known = [*(verdict.proposal for verdict in earlier), *recorded_proposals(workspace)]
    if workspace.ledger.outbox not in workspace.ledger.chosen:
        known += subjects_in(workspace.path(GATE_OUTBOX))
    return find_subject(typed_id, known)


def _moment_after(workspace: Workspace, typed_id: str, earlier: Sequence[Verdict]) -> datetime:
    """Give the time now, or just after an earlier verdict whose clock ran ahead."""
    prefix = typed_id.strip().lower()
    same = (verdict for verdict in earlier if verdict.verdict_id.startswith(prefix))
    later = (verdict.given_at + datetime.resolution for verdict in same)
    return max((datetime.fromtimestamp(workspace.now(), UTC), *later))


def _record(workspace: Workspace, verdict: Verdict, earlier: Sequence[Verdict]) -> GivenVerdict:
    workspace.ledger.keep_out_of_bundles()
    inbox = Inbox(workspace.ledger.inbox)
    inbox.add(verdict)
    superseded = standing(earlier).get(verdict.verdict_id) if verdict.confirmed else None
    return GivenVerdict(verdict, inbox.path(verdict), superseded)


def _read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            text = file.read(limits.VERDICT_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not plain text in UTF-8; save it as that") from None
    if len(text) > limits.VERDICT_CHARACTERS:
        raise Refusal(f"{path} is past the limit of {limits.VERDICT_CHARACTERS} characters")
    if not text.strip():
        raise Refusal(f"{path} is empty")
    return text
