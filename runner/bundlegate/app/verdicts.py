"""Lists the proposals that wait for an expert, and records and promotes verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.app.ledger import read_history
from bundlegate.app.portfolio import Survey, survey_of_ledger
from bundlegate.app.projects import project_of_bundle
from bundlegate.app.workspace import Workspace
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.formats.standing import Answer, Standing, Standings
from bundlegate.formats.verdict import Choice, ProposalSummary, Verdict
from bundlegate.measures.answers import MeasureAnswers
from bundlegate.measures.history import History, Project, proposals_of
from bundlegate.measures.inbox import Inbox
from bundlegate.measures.new_verdict import (
    answered_proposal,
    confirmed,
    find_proposal,
    naming_replaced,
    open_drafts,
    promotable,
    verdict_on,
)
from bundlegate.measures.project_history import ProjectHistory
from bundlegate.measures.recorded_proposals import summaries_in
from bundlegate.measures.standing import ProjectLookup, work_out_standings

if TYPE_CHECKING:
    from bundlegate.app.profiles import ModelChoice
    from bundlegate.authoring.promotion import Promotion

GATE_OUTBOX = "build/outbox"  # where `gate` leaves the proposals that its comment lists


class GivenVerdict(NamedTuple):
    verdict: Verdict
    path: Path
    replaced: tuple[Answer, ...]  # its author's earlier answer, and any that it overrules
    standing: Standing | None  # of its measure, now that it is recorded


def pending(workspace: Workspace, paths: Sequence[Path]) -> Standings:
    found = survey_of_ledger(workspace, paths)
    for mandate in found.mandates:
        if mandate.refused:
            workspace.notify(f"The mandate of {mandate.name} was not settled: {mandate.not_run}")
    listed = {each.summary.verdict_id for each in found.standings.pending}
    for unlisted in sorted(open_drafts(found.history.verdicts).keys() - listed):
        workspace.notify(f"A draft awaits confirmation: bundlegate verdict {unlisted} confirm")
    return found.standings


def give(
    workspace: Workspace,
    typed_id: str,
    choice: Choice,
    by: str,
    reason: str,
    rate: str,
    overrule: bool,
) -> GivenVerdict:
    found = survey_of_ledger(workspace)
    verdict = verdict_on(
        named_proposal(workspace, typed_id, found),
        choice,
        rate=rate,
        reason=reason,
        by=by,
        given_at=workspace.as_of(),
        overrule=overrule,
    )
    return _record(workspace, verdict, found)


def draft(
    workspace: Workspace, typed_id: str, text_file: Path, by: str, choice: "ModelChoice"
) -> GivenVerdict:
    """Have a model turn an expert's free text into a verdict, which counts once it is confirmed."""
    from bundlegate.app.models import open_models
    from bundlegate.app.profiles import caps_of
    from bundlegate.base.blocking import run_blocking
    from bundlegate.runner.verdict_draft import draft_verdict

    found = survey_of_ledger(workspace)
    proposal = named_proposal(workspace, typed_id, found)
    text, cap = _read_text(workspace.path(text_file)), caps_of(workspace.settings).max_tokens
    models = run_blocking(open_models(workspace, choice, cap, ("drafter",)))
    return _record(workspace, draft_verdict(proposal, text, models, by, workspace.as_of()), found)


def confirm(workspace: Workspace, typed_id: str, by: str) -> GivenVerdict:
    """Make a verdict of a model's draft."""
    found = survey_of_ledger(workspace)
    verdict = confirmed(typed_id, found.history.verdicts, by, workspace.as_of())
    return _record(workspace, verdict, found)


def promote(workspace: Workspace, typed_id: str, folder: Path | None) -> "Promotion":
    """Write a verdict into the bundle at `folder`, or else into its project's bundle."""
    from bundlegate.app.artefacts import lint_one
    from bundlegate.app.run_target import folder_of_project
    from bundlegate.authoring import promotion
    from bundlegate.compiler.load.discover import is_context_set

    history = read_history(workspace)
    proposal = answered_proposal(typed_id, history.verdicts)
    folder = folder or folder_of_project(workspace, proposal.project_id)
    if folder.is_file():
        raise Refusal(f"{folder} is a file; a verdict is promoted into a bundle's folder")
    if is_context_set(folder):
        raise Refusal(
            f"{folder} is a context set, which holds no concepts. Runs still learn from the"
            " verdict in the inbox"
        )
    bundle = lint_one(workspace, folder).bundle
    own = ProjectHistory(proposal.project_id, history, project_of_bundle(bundle))
    return promotion.promote(promotable(proposal, own.answers_to(proposal)), bundle)


def answers_before(
    verdict: Verdict, history: History, projects: Sequence[Project]
) -> MeasureAnswers:
    """Sort out the answers that the verdict's measure has, in the inbox and in its bundle."""
    proposal = verdict.proposal
    project = ProjectLookup(projects, history).find(proposal)
    return ProjectHistory(proposal.project_id, history, project).answers_to(proposal)


def named_proposal(workspace: Workspace, typed_id: str, found: Survey) -> ProposalSummary:
    """Find a proposal. The current one is meant, if others have had its id."""
    known = [*found.history.summaries, *(each.summary for each in proposals_of(found.checks))]
    if workspace.ledger.outbox not in workspace.ledger.chosen:
        known += summaries_in(workspace.path(GATE_OUTBOX)).values()
    return find_proposal(typed_id, known, found.standings)


def _record(workspace: Workspace, verdict: Verdict, found: Survey) -> GivenVerdict:
    history = found.history
    earlier = answers_before(verdict, history, found.projects)
    verdict = naming_replaced(verdict, earlier, open_drafts(history.verdicts), history.experts)
    workspace.ledger.keep_out_of_bundles()
    inbox = Inbox(workspace.ledger.inbox)
    inbox.add(verdict)
    after = work_out_standings(
        replace(history, verdicts=[*history.verdicts, verdict]),
        found.projects,
        proposals_of(found.checks),
        missing_is_gone=found.has_bundles,
    )
    replaced = tuple(answer for answer in earlier.all if answer.name in verdict.replaces)
    return GivenVerdict(verdict, inbox.path(verdict), replaced, after.of(verdict.proposal))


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
