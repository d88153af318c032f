"""The measures' standings, arranged so that a page can look up what it shows and links to."""

import json
from collections import defaultdict
from collections.abc import Sequence

from bundlegate.formats.bundle import Bundle
from bundlegate.formats.claim import Recurs
from bundlegate.formats.costs import Period
from bundlegate.formats.funding import Rates
from bundlegate.formats.goals import Goal, Goals, Progress
from bundlegate.formats.portfolio import Portfolio
from bundlegate.formats.reasons import Reason
from bundlegate.formats.reports import LintReport
from bundlegate.formats.standing import Answer, Standing, Standings, Total
from bundlegate.formats.verdict import MeasureKey, ProposalSummary
from bundlegate.measures.totals import progress_towards, total_of
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.site_model import WAITING, RunPages, SetPages


class MeasurePages:
    address = WAITING

    def __init__(
        self, standings: Standings, runs: Sequence[RunPages], report: LintReport, rates: Rates
    ) -> None:
        """`runs` has the newest first."""
        self.standings, self._rates = standings, rates
        outcomes = [(pages, outcome) for pages in runs for _, outcome in pages.run.evaluations]
        self._memo_in_run = {(o.run_id, o.approach_id): p.memos[o.approach_id] for p, o in outcomes}
        # By verdict id: the memo of the latest run that made the proposal.
        self.memos = {o.verdict_id: p.memos[o.approach_id] for p, o in reversed(outcomes)}
        baselines = (e.bundle.baseline for e in report.parts if e.bundle and e.bundle.baseline)
        self._periods = {each.value.project_id: each.value.period for each in baselines}
        self._recurs: dict[MeasureKey, Recurs | None] = {}
        self._answers_json: dict[MeasureKey, str] = {}
        by_project = defaultdict(list)
        for each in standings.measures:
            by_project[each.summary.project_id].append(each)
        self._by_project = {name: Standings(tuple(own)) for name, own in by_project.items()}

    def memo_of(self, measure: Standing) -> str | None:
        summary = measure.summary
        in_run = self._memo_in_run.get((summary.run_id, summary.approach_id))
        return in_run if measure.current.judgement else self.memos.get(summary.verdict_id)

    def period_of(self, proposal: ProposalSummary) -> Period | None:
        """A saving has the period of its project's cost lines, unless it states how it recurs."""
        measure = self.standings.of(proposal)
        if measure and (recurs := self._stated_recurs(measure)):
            return "year" if recurs == "yearly" else "total"
        return self._periods.get(proposal.project_id)

    def _stated_recurs(self, measure: Standing) -> Recurs | None:
        if measure.key not in self._recurs and (read_whole := measure.current.read_whole):
            self._recurs[measure.key] = read_whole()[0].recurs
        return self._recurs.get(measure.key)

    def of_owner(self, owner: BundlePages | SetPages) -> Standings:
        """Give the measures of a bundle's or a context set's project."""
        if isinstance(owner, SetPages):
            bundle, name = owner.linted.bundle, owner.linted.context_set.project_id
        else:
            bundle, name = owner.bundle, owner.bundle.bundle_id
        return self._by_project.get((bundle and bundle.project_id) or name, Standings())

    def total(self, owner: BundlePages | SetPages) -> Total:
        return total_of(self.of_owner(owner).measures, self._rates, with_waiting=True)

    def waiting_from(self, run_pages: RunPages) -> int:
        """Count a run's proposals that are current, and that experts are asked about."""
        proposals = (outcome.subject for _, outcome in run_pages.run.evaluations)
        found = ((each, self.standings.of(each)) for each in proposals)
        return sum(bool(m and m.is_pending and m.summary.run_id == p.run_id) for p, m in found)

    def remarks_on(self, bundle: Bundle, path: str) -> list[Reason]:
        place = bundle.project_id or bundle.bundle_id, path
        return [r.reason for r in self.standings.remarks if (r.project_id, r.path) == place]

    def goals_now(self, portfolio: Portfolio) -> tuple[Progress, ...]:
        """Hold the measures, as they stand now, against the targets that a run was given."""
        if not portfolio.goals:
            return ()
        targets = {goal.project_id: goal.target_saving_nok for goal in portfolio.goals}
        goals = Goals(
            target_saving_nok=targets.get(None),
            projects={name: Goal(target_saving_nok=n) for name, n in targets.items() if name},
        )
        ids = {settlement.project_id for settlement in portfolio.settlements}
        measures = [each for each in self.standings.measures if each.summary.project_id in ids]
        return progress_towards(
            goals, measures, max(goal.projects for goal in portfolio.goals), self._rates
        )

    def answers_json(self, measure: Standing) -> str:
        """List the answers that one from the form may replace."""

        def brief(answer: Answer) -> dict[str, object]:
            return {"name": answer.name, "by": answer.by, "rejects": answer in measure.rejections}

        if measure.key not in self._answers_json:  # every memo of the measure has the list
            self._answers_json[measure.key] = json.dumps(list(map(brief, measure.answers)))
        return self._answers_json[measure.key]
