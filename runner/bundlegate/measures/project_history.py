"""What has been said and measured in one project, and the saving that it leads one to expect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property

from bundlegate.formats.current import why_not_current
from bundlegate.formats.reasons import Reason
from bundlegate.formats.result import MeasuredResult, MeasuredShare
from bundlegate.formats.standing import Answer, Expected, Remark
from bundlegate.formats.verdict import ProposalSummary, realised, type_key
from bundlegate.measures.answers import MeasureAnswers, latest_first
from bundlegate.measures.history import History, Project
from bundlegate.measures.likeness import BestMatches, Traits
from bundlegate.measures.other_names import Identity, RejectionsByMark
from bundlegate.measures.routing import may_judge, person
from bundlegate.measures.verdict_concepts import concept_answer

Measured = tuple[MeasuredResult, MeasuredShare]

CLOCK_SLACK = timedelta(minutes=5)  # by which two sound clocks may differ


class ProjectHistory:
    """A project's answers from the inbox and from its verdict concepts, and its results."""

    def __init__(self, project_id: str, history: History, project: Project | None) -> None:
        self._id, self._history, self._project = project_id, history, project
        self._not_current: dict[str, Reason] = {}  # by the concept's path
        self._concepts: list[Answer] = []
        for path, entry in project.verdict_concepts.items() if project else ():
            assert project
            self._concepts.append(concept_answer(project, path, entry))
            if why := why_not_current(entry, history.as_of):
                self._not_current[path] = why
        self._by_measure: dict[str, list[Answer]] = defaultdict(list)
        for answer in self._merged(history.answers.get(project_id, ())):
            # A concept that was promoted from another project only tells of experience.
            own_id = answer.measure_id if answer.project_id == project_id else ""
            self._by_measure[own_id].append(answer)
        self._loose = self._by_measure.pop("", [])  # concepts that name no measure
        self._sorted_out: dict[Identity, MeasureAnswers] = {}

    def answers_to(self, proposal: ProposalSummary) -> MeasureAnswers:
        return self.answers_about(Identity.of(proposal))

    def answers_about(self, measure: Identity) -> MeasureAnswers:
        """Sort out a measure's answers, with the rejections that it got under other names."""
        own = self._under_own_name(measure)
        alike = self._rejections.bearing_on(measure)
        if not alike:
            return own
        answered = {person(answer.by) for answer in own.all}
        earlier = [
            r for r in alike if person(r.by) not in answered and not self._beside(r, measure)
        ]
        return MeasureAnswers.of((*own.all, *earlier), self._history.experts)

    def expected_of(self, proposal: ProposalSummary) -> Expected:
        """Work out the saving to expect of a proposal that is neither measured nor set aside."""
        claim, answers = proposal.claimed_saving_nok, self.answers_to(proposal)
        if approvals := answers.approvals_of(proposal):
            rate = approvals[0].rate
            return Expected(realised(claim, rate) if rate else claim, "expert", rate, approvals[0])
        earlier = self._earlier_approval(proposal, answers)
        expected = self._borrowed(proposal, earlier) or Expected(claim, "unreviewed")
        limit = earlier and (earlier.claimed if earlier.expected is None else earlier.expected)
        if not earlier or limit is None:
            return expected
        is_reduced_already = claim == earlier.expected and not expected.result
        if expected.amount > limit or (is_reduced_already and expected.amount != limit):
            return Expected(limit, "borrowed", source=earlier, is_capped=True)
        return expected

    @cached_property
    def results(self) -> Mapping[str, Measured]:
        """The latest result of each measure that has one."""
        own = self._history.results_by_project.get(self._id, ())
        in_order = latest_first(own, lambda result: (result.given_at, -result.saving))
        return {
            share.proposal.measure_id: (result, share)
            for result in reversed(in_order)
            for share in result.measures
            if share.proposal.project_id == self._id
        }

    @cached_property
    def holding(self) -> list[Answer]:
        """Every answer that nothing has replaced."""
        found = [*self._loose]
        for answers in self._answered.values():
            found += (a for a in (*answers.rejections, *answers.latest_approvals) if a.measure_id)
        return found

    def remarks(self) -> Iterator[Remark]:
        """Name the concepts that no longer count, and the answers that cannot be as they say."""
        for concept in self._concepts:
            if why := self._why_void(concept):
                reason = Reason.of("verdict-void", path=concept.path, why=why)
                yield Remark(self._id, reason, concept.path)
        as_of, experts = self._history.as_of, self._history.experts
        for answer in (a for answers in self._answered.values() for a in answers.all):
            about = {"by": answer.by, "id": answer.verdict_id}
            if as_of and answer.given_at > as_of + CLOCK_SLACK:
                date = f"{answer.given_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
                yield Remark(self._id, Reason.of("verdict-in-future", **about, date=date))
            if answer.overrule and not may_judge(answer.by, answer.codes, experts):
                yield Remark(self._id, Reason.of("overrule-void", **about))

    def _under_own_name(self, measure: Identity) -> MeasureAnswers:
        """Sort out a measure's own answers. A rejecting concept with its codes and type is one."""
        key = measure._replace(label="", sum_id="")
        if key not in self._sorted_out:
            rejecting = (concept for concept in self._loose if concept.is_rejection)
            concepts = (c for c in rejecting if self._covers(c, key.measure_type, key.codes))
            answers = (*self._by_measure.get(key.measure_id, ()), *concepts)
            self._sorted_out[key] = MeasureAnswers.of(answers, self._history.experts)
        return self._sorted_out[key]

    @cached_property
    def _rejections(self) -> RejectionsByMark:
        """The rejections that stand in this project, and under its bundle's earlier project ids."""
        project, history = self._project, self._history
        holding = [*self.holding]
        if project and project.baseline and not project.is_context_set:
            ids = history.project_ids_by_bundle.get(project.bundle_id, set())
            for earlier_id in sorted(ids - {self._id}):
                holding += ProjectHistory(earlier_id, history, None).holding
        return RejectionsByMark(a for a in holding if a.is_rejection and a.measure_id)

    def _beside(self, rejection: Answer, measure: Identity) -> bool:
        """Say whether a mandate lists both approaches, which makes them two however alike."""
        both = {rejection.measure_id, measure.measure_id}
        if measure.is_own_proposal or len(both) == 1:
            return False
        listed = self._project.approaches if self._project else None
        one, other = (self._history.runs_by_measure.get((self._id, id), set()) for id in both)
        return both <= (listed or {}).keys() or not one.isdisjoint(other)

    def _merged(self, inbox: Iterable[Answer]) -> Iterator[Answer]:
        """Join the inbox and the current concepts. A promoted verdict counts once."""
        concepts = {(concept.name, concept.by): concept for concept in self._concepts}
        joined = set()
        for answer in inbox:
            concept = concepts.get((answer.name, answer.by))
            if concept is None or answer.is_rejection:
                yield answer
                continue
            joined.add(concept.path)
            # The concept may have been edited since, and a change to it is reviewed.
            said = {key: getattr(concept, key) for key in ("decision", "rate", "expected", "path")}
            yield answer._replace(**said)
        left_out = joined | self._not_current.keys()
        yield from (concept for concept in self._concepts if concept.path not in left_out)

    @cached_property
    def _answered(self) -> Mapping[str, MeasureAnswers]:
        """Each measure that has an answer, with the codes and type that were last answered."""
        last = {
            measure_id: max(answers, key=lambda a: (a.given_at, a.name))
            for measure_id, answers in sorted(self._by_measure.items())
        }
        return {id: self._under_own_name(Identity.of_answer(a)) for id, a in last.items()}

    def _why_void(self, concept: Answer) -> Reason | None:
        if concept.path in self._not_current:
            return self._not_current[concept.path]
        answers = self._answered.get(concept.measure_id)
        if not answers or concept.is_rejection or concept.project_id != self._id:
            return None
        if answers.rejections:
            return Reason.of("measure-rejected")
        is_latest = any(approval.path == concept.path for approval in answers.latest_approvals)
        return None if is_latest else Reason.of("verdict-changed")

    def _covers(self, concept: Answer, measure_type: str, codes: tuple[str, ...]) -> bool:
        is_same_type = type_key(concept.measure_type) == measure_type
        is_own = concept.project_id == self._id
        return is_own and is_same_type and bool(codes) and set(codes) <= set(concept.codes)

    def _earlier_approval(
        self, proposal: ProposalSummary, answers: MeasureAnswers
    ) -> Answer | None:
        """Find what an expert expected of this same measure, when it was another sum."""
        for approval in answers.latest_approvals:
            if approval.path not in self._not_current:
                return approval
        measure_type, codes = type_key(proposal.measure_type), proposal.affected_codes
        same = (c for c in self._rated(self._loose) if self._covers(c, measure_type, codes))
        return next(same, None) if measure_type else None

    def _borrowed(self, proposal: ProposalSummary, earlier: Answer | None) -> Expected | None:
        """Apply a measured rate, else this measure's earlier one, else that of the best match."""
        claim = proposal.claimed_saving_nok
        traits = Traits.of(proposal.affected_codes, proposal.measure_type, claim)
        if result := self._measured_rates.most_like(traits):
            rate = max(result.rate or Decimal(0), Decimal(0))
            return Expected(realised(claim, rate), "borrowed", rate, result=result)
        lender = earlier if earlier and earlier.rate is not None else None
        lender = lender or self._lenders.most_like(traits)
        if lender and lender.rate is not None:
            return Expected(realised(claim, lender.rate), "borrowed", lender.rate, lender)
        return None

    @cached_property
    def _lenders(self) -> BestMatches[Answer]:
        """The approvals that give a rate. The latest wins a tie."""
        approvals = [*self._loose]
        for answers in self._answered.values():
            approvals += () if answers.rejections else answers.latest_approvals[:1]
        rated = self._rated(approvals)
        return BestMatches((Traits.of(a.codes, a.measure_type, a.claimed), a) for a in rated)

    def _rated(self, answers: Iterable[Answer]) -> list[Answer]:
        """Keep this project's current approvals that have a rate, the latest first."""
        own = (a for a in answers if a.project_id == self._id and not a.is_rejection)
        rated = (a for a in own if a.rate is not None and a.path not in self._not_current)
        return sorted(rated, key=_precedence, reverse=True)

    @cached_property
    def _measured_rates(self) -> BestMatches[MeasuredResult]:
        in_order = sorted(self.results.values(), key=lambda each: (each[0].given_at, each[0].name))
        measured = ((share.proposal, result) for result, share in reversed(in_order))
        return BestMatches(
            (Traits.of(on.affected_codes, on.measure_type, on.claimed_saving_nok), result)
            for on, result in measured
            if result.teaches_a_rate and result.rate is not None
        )


def _precedence(answer: Answer) -> tuple[datetime, Decimal, Decimal, str]:
    """The later one is the greater. Where no date tells them apart, the lower rate is."""
    return (
        answer.given_at,
        -(answer.rate or Decimal(0)),
        -(answer.expected or Decimal(0)),
        answer.name,
    )
