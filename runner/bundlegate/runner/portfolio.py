"""Shares a mandate out among several bundles, accounting for every approach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach, Mandate
from bundlegate.formats.portfolio import Collision, LeftOut, Member, Portfolio
from bundlegate.formats.reasons import Reason, suggestion
from bundlegate.runner.job import Job

_NOT_RUN = Reason.of("bundle-not-run")


class PortfolioJob(NamedTuple):
    """A bundle with its job. If there is none, the member says why."""

    member: Member
    job: Job | None = None

    def stopped(
        self, why: Reason, refused: bool = True, agenda: Sequence[Approach] = ()
    ) -> "PortfolioJob":
        """Mark the bundle as not run. `agenda` lists its approaches if it has no job."""
        agenda = self.job.mandate.agenda if self.job else agenda
        unreached = (LeftOut.of(a, _NOT_RUN) for a in agenda)
        left_out = (*self.member.left_out, *unreached)
        changes = {"not_run": why.text, "cause": why, "refused": refused, "left_out": left_out}
        return PortfolioJob(self.member.model_copy(update=changes))


def without_namesakes(jobs: Sequence[PortfolioJob]) -> list[PortfolioJob]:
    """Stop both of two bundles with one id, since an approach could mean either."""
    taken = {collision.id for collision in _namesakes(each.member for each in jobs)}
    return [
        each.stopped(Reason.of("same-bundle-id"))
        if each.member.bundle_id.casefold() in taken
        else each
        for each in jobs
    ]


def share_out(
    mandate: Mandate, jobs: Sequence[PortfolioJob], to_all: bool
) -> tuple[list[PortfolioJob], tuple[LeftOut, ...]]:
    """Give each job its part of the mandate, and list the approaches that reached none.

    With `to_all`, an approach that names no bundle goes to each that has its cost lines.
    """
    shared = [_share(mandate, each, to_all) for each in jobs]
    reached = {a.id for each in shared if each.job for a in each.job.mandate.approaches}
    bundle_ids = [each.member.bundle_id for each in jobs]
    unrouted = (
        LeftOut.of(approach, _why_unrouted(approach, bundle_ids, to_all))
        for approach in mandate.approaches
        if approach.id not in reached
    )
    return shared, tuple(unrouted)


def with_collisions(portfolio: Portfolio) -> Portfolio:
    members = portfolio.bundles
    projects = ((member.project_id, member.path) for member in members if member.run_id)
    proposals = (
        (line.verdict_id, settlement.run_id)
        for settlement in portfolio.settlements
        for line in settlement.approaches
    )
    collisions = (
        *_namesakes(members),
        *_repeated("project_id", projects),
        *_repeated("verdict_id", proposals),
    )
    return portfolio.model_copy(update={"collisions": collisions})


def refuse_clashing_records(job: Job, member: Member, taken: Mapping[str, str]) -> dict[str, str]:
    """Refuse a job whose records would get names that are taken. Return the names that it takes.

    Bundle `a` with approach `b-c` would write the files of bundle `a-b` with approach `c`.
    """
    names = {f"{member.run_id}-{each.id}".casefold(): each.id for each in job.mandate.agenda}
    for name, approach_id in names.items():
        if name in taken:
            raise Refusal(
                f"the records of its approach '{approach_id}' would have the same file names as"
                f" those of {taken[name]}; give one of them another id"
            )
    return {name: f"'{each}' in {member.bundle_id}" for name, each in names.items()}


def _share(mandate: Mandate, whole: PortfolioJob, to_all: bool) -> PortfolioJob:
    member, job = whole
    meant = [
        approach
        for approach in mandate.agenda
        if approach.bundle_id == member.bundle_id
        or (approach.bundle_id is None and (to_all or approach.id == OWN_PROPOSAL))
    ]
    reasons = {a.id: _misfit(a, job) if job else _NOT_RUN for a in meant}
    left_out = tuple(LeftOut.of(a, why) for a in meant if (why := reasons[a.id]))
    member = member.model_copy(update={"left_out": left_out})
    if job is None:
        return PortfolioJob(member)
    if all(reasons.values()):
        return PortfolioJob(member).stopped(Reason.of("no-approach-for-bundle"), refused=False)
    own = tuple(a for a in meant if a.id != OWN_PROPOSAL and not reasons[a.id])
    return PortfolioJob(
        member, replace(job, mandate=mandate.model_copy(update={"approaches": own}))
    )


def _misfit(approach: Approach, job: Job) -> Reason | None:
    baseline = job.artefact.baseline
    unknown = [code for code in approach.affected_codes if baseline and code not in baseline.items]
    return Reason.of("baseline-lacks-lines", codes=join_names(unknown)) if unknown else None


def _why_unrouted(approach: Approach, bundle_ids: Sequence[str], to_all: bool) -> Reason:
    name = approach.bundle_id
    if name is None:
        return Reason.of("no-bundle-has-lines" if to_all else "names-no-bundle")
    if name in bundle_ids:
        return Reason.of("not-evaluated-in", bundle=name)
    return Reason.of("no-such-bundle", bundle=name, hint=suggestion(name, bundle_ids))


def _namesakes(members: Iterable[Member]) -> Iterator[Collision]:
    return _repeated("bundle_id", ((each.bundle_id.casefold(), each.path) for each in members))


def _repeated(kind: str, held: Iterable[tuple[str | None, str]]) -> Iterator[Collision]:
    holders = defaultdict(list)
    for name, holder in held:
        holders[name].append(holder)
    for name, between in holders.items():
        if name and len(between) > 1:
            yield Collision(kind=kind, id=name, between=tuple(between))
