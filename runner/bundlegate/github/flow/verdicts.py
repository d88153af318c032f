"""Handles `/verdict`: records it in the ledger, replies, and updates the comments that wait."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bundlegate.app.ledger import read_history
from bundlegate.app.portfolio import standings_in
from bundlegate.app.projects import projects_of
from bundlegate.app.verdicts import answers_before
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.formats.reports import GateReport
from bundlegate.formats.settings import Experts
from bundlegate.formats.verdict import ProposalSummary, Verdict
from bundlegate.git.clone import GitFailure
from bundlegate.github.commands import Judge
from bundlegate.github.commit_marker import CommitMarker
from bundlegate.github.flow.job_site import Gated, gate_commit
from bundlegate.github.flow.run_comments import redraw_run, requests_on, until_current
from bundlegate.github.flow.trees import Trees
from bundlegate.github.replies import Reply
from bundlegate.github.thread import Thread
from bundlegate.measures.history import proposals_of
from bundlegate.measures.inbox import Inbox
from bundlegate.measures.new_verdict import find_proposal, naming_replaced, open_drafts, verdict_on
from bundlegate.measures.routing import all_experts, experts_for, is_among, may_judge
from bundlegate.measures.standing import work_out_standings
from bundlegate.report.comment.gate import KEY, with_standings
from bundlegate.report.comment.run import RUNNING


def record(trees: Trees, commands: Sequence[Judge], login: str, reply: Reply) -> Gated | None:
    """Record the verdicts. If there were any, return the gate that was run for them."""
    step, experts, thread = trees.step, trees.settings.experts, reply.thread
    if not is_among(login, all_experts(experts)) and not step.repository.can_write(login):
        raise Refusal(
            f"A verdict needs write permission or a place on the expert list. {login} has neither."
        )
    inbox, marker = Inbox(step.ledger.inbox), CommitMarker.of(thread.find(KEY))
    try:
        gated = _gate_again(trees, thread.number, marker)
    except (Refusal, GitFailure) as failure:
        gated = None
        reply.note("Only live runs' proposals can be answered, as the gate cannot run", failure)
    gate, history = gated.report if gated else None, read_history(trees.trusted)
    known = [
        *history.summaries,
        *(each.summary for each in proposals_of(gate.runs if gate else ())),
    ]
    projects = projects_of(gate.lint) if gate else []
    given: list[Verdict] = []
    for place, command in enumerate(commands):
        try:
            proposal = find_proposal(command.verdict_id, known, gate and gate.standings)
            _check_routing(login, proposal, experts)
            verdict = verdict_on(
                proposal,
                command.decision,
                rate=command.rate,
                reason=command.reason,
                by=login,
                # GitHub's time, so that a replay gives the same record.
                given_at=reply.to.created_at + place * datetime.resolution,
                origin=reply.to.html_url,
                overrule=command.overrule,
            )
            seen = [each for each in (*history.verdicts, *given) if not _is_later(each, verdict)]
            earlier = answers_before(verdict, replace(history, verdicts=seen), projects)
            given.append(naming_replaced(verdict, earlier, open_drafts(seen), experts))
        except Refusal as refusal:
            reply.refuse(f"The verdict on {command.verdict_id} was not recorded", refusal)
    if not given:
        return None
    for verdict in given:
        inbox.add(verdict)
    step.ledger.push(f"Record verdicts from comment {reply.to.id}")
    after = replace(history, verdicts=[*history.verdicts, *given])
    checks = proposals_of(gate.runs if gate else ())
    standings = work_out_standings(after, projects, checks, missing_is_gone=False)
    for verdict in given:
        reply.acknowledge(verdict, standings.of(verdict.proposal))
    reply.post()
    until_current(step.ledger, lambda: _redraw(trees, thread, marker, gate))
    return gated


def _is_later(other: Verdict, verdict: Verdict) -> bool:
    """Two comments have GitHub's own times, so a job that runs late cannot undo a newer one."""
    return other.origin.startswith("http") and other.given_at >= verdict.given_at


def _check_routing(login: str, proposal: ProposalSummary, experts: Experts) -> None:
    codes = proposal.affected_codes
    if not may_judge(login, codes, experts):
        routed = join_names(experts_for(codes, experts))
        raise Refusal(f"the settings route {join_names(codes)} to {routed}.")


def _gate_again(trees: Trees, number: int, marker: CommitMarker | None) -> Gated:
    """Run the gate again to get the proposals in its comment, since it records none."""
    pull = trees.step.repository.pull_request(number)
    commit, changed = pull.head.sha, trees.changed_paths(pull)
    if marker:  # GitHub keeps a head for good, but may drop the trial merge that the gate saw
        commit = marker.checked if trees.default.can_fetch(marker.checked) else marker.head
    return gate_commit(trees, commit, changed)


def _redraw(
    trees: Trees, thread: Thread, marker: CommitMarker | None, gate: GateReport | None
) -> None:
    ledger = trees.step.ledger
    thread.forget()
    for request in requests_on(ledger, thread.number):
        comment = thread.find(request.id)
        if comment and RUNNING not in comment.body.splitlines():  # else its own job will draw it
            redraw_run(trees, request)
    comment = thread.find(KEY)
    now = CommitMarker.of(comment)
    if gate and comment and now and marker and now.checked == marker.checked:
        standings = standings_in(gate.lint, read_history(trees.trusted), gate.runs, is_whole=False)
        body = with_standings(comment.body, standings)
        thread.say(KEY, now.put_in(body))
