"""Shares a mandate out among several bundles, accounting for every approach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach, Mandate
from bundlegate.formats.portfolio import Collision, LeftOut, Member, Portfolio
from bundlegate.runner.job import Job


class PortfolioJob(NamedTuple):
    """A bundle with its job. If there is none, the member says why."""

    member: Member
    job: Job | None = None

    def stopped(
        self, why: str, refused: bool = True, agenda: Sequence[Approach] = ()
    ) -> "PortfolioJob":
        """`agenda` is for a bundle that never came as far as a job."""
        agenda = self.job.mandate.agenda if self.job else agenda
        unreached = (LeftOut(approach_id=a.id, reason="its bundle was not run") for a in agenda)
        left_out = (*self.member.left_out, *unreached)
        changes = {"not_run": why, "refused": refused, "left_out": left_out}
        return PortfolioJob(self.member.model_copy(update=changes))


def without_namesakes(stakes: Sequence[PortfolioJob]) -> list[PortfolioJob]:
    """Neither of two bundles with one id runs: nothing says which of them an approach means."""
    taken = {collision.id for collision in _namesakes(stake.member for stake in stakes)}
    return [
        stake.stopped("another bundle in this run has the same id")
        if stake.member.bundle_id.casefold() in taken
        else stake
        for stake in stakes
    ]


def share_out(
    mandate: Mandate, stakes: Sequence[PortfolioJob], to_all: bool
) -> tuple[list[PortfolioJob], tuple[LeftOut, ...]]:
    """The stakes with their own parts of the mandate, and the approaches that reached none.

    With `to_all`, an approach that names no bundle goes to each that has its cost lines.
    """
    shared = [_share(mandate, stake, to_all) for stake in stakes]
    reached = {a.id for stake in shared if stake.job for a in stake.job.mandate.approaches}
    bundle_ids = [stake.member.bundle_id for stake in stakes]
    unrouted = (
        LeftOut(approach_id=approach.id, reason=_why_unrouted(approach, bundle_ids, to_all))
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


def _share(mandate: Mandate, stake: PortfolioJob, to_all: bool) -> PortfolioJob:
    member, job = stake
    meant = [
        approach
        for approach in mandate.agenda
        if approach.bundle_id == member.bundle_id
        or (approach.bundle_id is None and (to_all or approach.id == OWN_PROPOSAL))
    ]
    reasons = {a.id: _misfit(a, job) if job else "its bundle was not run" for a in meant}
    left_out = tuple(LeftOut(approach_id=name, reason=why) for name, why in reasons.items() if why)
    member = member.model_copy(update={"left_out": left_out})
    if job is None:
        return PortfolioJob(member)
    if all(reasons.values()):
        return PortfolioJob(member).stopped("no approach is for this bundle", refused=False)
    own = tuple(a for a in meant if a.id != OWN_PROPOSAL and not reasons[a.id])
    return PortfolioJob(
        member, replace(job, mandate=mandate.model_copy(update={"approaches": own}))
    )


def _misfit(approach: Approach, job: Job) -> str:
    baseline = job.artefact.baseline
    unknown = [code for code in approach.affected_codes if baseline and code not in baseline.items]
    return f"this baseline has no line {join_names(unknown)}" if unknown else ""


def _why_unrouted(approach: Approach, bundle_ids: Sequence[str], to_all: bool) -> str:
    if approach.bundle_id in bundle_ids:
        return f"it could not be evaluated in {approach.bundle_id}"
    if approach.bundle_id:
        hint = did_you_mean(approach.bundle_id, bundle_ids)
        return f"no bundle in this run has the id '{approach.bundle_id}'.{hint}"
    if to_all:
        return "no bundle that was run has its cost lines"
    return "it names no bundle_id; give it one, or pass --portfolio to try it in every project"


def _namesakes(members: Iterable[Member]) -> Iterator[Collision]:
    return _repeated("bundle_id", ((each.bundle_id.casefold(), each.path) for each in members))


def _repeated(kind: str, held: Iterable[tuple[str | None, str]]) -> Iterator[Collision]:
    holders = defaultdict(list)
    for name, holder in held:
        holders[name].append(holder)
    for name, between in holders.items():
        if name and len(between) > 1:
            yield Collision(kind=kind, id=name, between=tuple(between))
