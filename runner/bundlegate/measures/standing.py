"""Works out where each measure stands, from its history and the bundles as they are now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from bundlegate.formats.reasons import Reason
from bundlegate.formats.standing import (
    Answer,
    Expected,
    Proposed,
    Remark,
    Standing,
    Standings,
    State,
)
from bundlegate.formats.verdict import ProposalSummary, SumId
from bundlegate.measures.changes import ChangeFinder
from bundlegate.measures.history import History, Project, latest_by_measure
from bundlegate.measures.new_verdict import open_drafts
from bundlegate.measures.project_history import ProjectHistory
from bundlegate.measures.routing import experts_for
from bundlegate.measures.same_sum import doubts_to_approve


def work_out_standings(
    history: History,
    projects: Sequence[Project],
    checks: Iterable[Proposed] = (),
    *,
    missing_is_gone: bool = True,
) -> Standings:
    """Give every measure its standing. The order of the history's records changes nothing.

    `checks` are the mandates' stated figures, as they settle today. If `projects` is not all
    that there is, pass `missing_is_gone=False`: the others' proposals are then taken as recorded.
    """
    lookup, finder = ProjectLookup(projects, history), ChangeFinder()
    routed = cache(lambda codes: experts_for(codes, history.experts))
    drafts = {draft.proposal.measure_key for draft in open_drafts(history.verdicts).values()}
    histories: dict[tuple[str, str], ProjectHistory] = {}

    def history_of(project_id: str, project: Project | None) -> ProjectHistory:
        key = project_id, project.bundle_id if project else ""
        if key not in histories:
            histories[key] = ProjectHistory(project_id, history, project)
        return histories[key]

    def changes_in(proposed: Proposed) -> tuple[Reason, ...]:
        if project := lookup.find(proposed.summary):
            return finder.changes(proposed, project)
        kind = "bundle-gone" if proposed.source or not proposed.judgement else "bundle-not-found"
        return (Reason.of(kind, bundle=proposed.summary.bundle_id),) if missing_is_gone else ()

    told_of = [verdict.proposal for verdict in history.verdicts]
    told_of += (share.proposal for result in history.results for share in result.measures)
    recorded = latest_by_measure(map(Proposed, told_of)) | latest_by_measure(history.proposals)
    checked = {check.summary.measure_key: check for check in checks}
    measures = []
    for key in sorted(recorded.keys() | checked.keys()):
        current, check = recorded.get(key) or checked[key], checked.get(key)
        changes = () if current is check else changes_in(current)
        if check and (changes or _gives_way(current, check)):
            current, changes = check, ()
        summary = current.summary
        project = lookup.find(summary)
        own = history_of(summary.project_id, project)
        stated_now = (project.approaches or {}).get(summary.approach_id) if project else None
        measures.append(
            standing_of(current, own, changes)._replace(
                experts=routed(summary.affected_codes),
                has_draft=key in drafts,
                approach=stated_now or current.approach,
            )
        )
    for project in projects:
        history_of(project.project_id, project)
    remarks = [remark for _, own in sorted(histories.items()) for remark in own.remarks()]
    remarks += _shared_ids(projects)
    return Standings(
        tuple(measures), tuple({(r.project_id, r.reason.text): r for r in remarks}.values())
    )


def standing_of(
    current: Proposed, own: ProjectHistory, changes: tuple[Reason, ...] = ()
) -> Standing:
    """Give one measure its standing, when its current proposal is known."""
    summary = current.summary
    answers, measured = own.answers_to(summary), own.results.get(summary.measure_id)
    approvals = answers.approvals_of(summary)
    changes = changes or _new_doubts(current, approvals)
    state: State
    expected = None
    if measured:
        result, share = measured
        state, expected = "measured", Expected(share.saving, "measured", result=result)
    elif answers.rejections:
        state = "disputed" if approvals else "rejected"
    elif changes:
        state = "outdated"
    elif summary.has_failed:
        state = "failed"
    else:
        state, expected = "approved" if approvals else "waiting", own.expected_of(summary)
    return Standing(current, state, expected, approvals, answers.rejections, answers.all, changes)


def _new_doubts(current: Proposed, approvals: Sequence[Answer]) -> tuple[Reason, ...]:
    """Name the sum's doubts, if nobody who approved it was shown the same ones."""
    doubts = doubts_to_approve(current.judgement) if current.judgement else []
    now = SumId.read(current.summary.sum_id).doubts

    def was_traced(approval: Answer) -> bool:
        return bool(approval.verdict and approval.verdict.proposal.evidence == "traced")

    def covers_them(approval: Answer) -> bool:
        then = SumId.read(approval.sum_id).doubts
        return then == now if then and now else not was_traced(approval)

    if not approvals or any(map(covers_them, approvals)):
        return ()
    kind = "traced-no-longer" if all(map(was_traced, approvals)) else "other-doubts"
    return tuple(Reason.of(kind, why=doubt) for doubt in doubts)


def _gives_way(recorded: Proposed, check: Proposed) -> bool:
    """Say whether today's check takes the place of a recorded proposal that is not outdated."""

    def substance(summary: ProposalSummary) -> tuple[object, ...]:
        grade = summary.outcome_type, summary.evidence, summary.above_ceiling
        return summary.verdict_id, summary.terms_id, grade

    then, now = (SumId.read(each.summary.sum_id).doubts for each in (recorded, check))
    differs = substance(recorded.summary) != substance(check.summary) or then not in ("", now)
    return differs and not recorded.is_by_model


def _shared_ids(projects: Sequence[Project]) -> Iterator[Remark]:
    """Name the bundles that have one project id, as when a copy was made to start a new project."""
    holders = defaultdict(list)
    for project in projects:
        if project.baseline and not project.is_context_set:
            holders[project.project_id].append(project.bundle_id)
    for project_id, names in sorted(holders.items()):
        if len(names) > 1:
            bundles = ", ".join(sorted(names))
            yield Remark(project_id, Reason.of("shared-project-id", bundles=bundles))


class ProjectLookup:
    """Finds the project that a proposal was made for, also if its bundle has a new name.

    With a `history`, one that is not among `projects` is looked for where it was last run.
    """

    def __init__(self, projects: Sequence[Project], history: History | None = None) -> None:
        self._history = history
        self._exact = {(each.project_id, each.bundle_id): each for each in reversed(projects)}
        self._by_project = {each.project_id: each for each in reversed(projects)}
        # A bundle without number files runs under any project id that it is given.
        self._open = {p.bundle_id: p for p in projects if not (p.baseline or p.candidate)}

    def find(self, proposal: ProposalSummary) -> Project | None:
        return (
            self._exact.get((proposal.project_id, proposal.bundle_id))
            or self._by_project.get(proposal.project_id)
            or self._open.get(proposal.bundle_id)
            or self._where_it_was_run(proposal)
        )

    def _where_it_was_run(self, proposal: ProposalSummary) -> Project | None:
        history = self._history
        if history and (source := history.sources.get((proposal.project_id, proposal.bundle_id))):
            return ProjectLookup(history.projects_at(source.path)).find(proposal)
        return None
