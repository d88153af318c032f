"""Makes a verdict of what an expert said, and finds what a typed id names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from string import hexdigits

from pydantic import ValidationError

from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import explain
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.formats.settings import Experts
from bundlegate.formats.standing import Standings
from bundlegate.formats.verdict import DECISIONS, Choice, ProposalSummary, Verdict, parse_rate
from bundlegate.measures.answers import MeasureAnswers, latest_first
from bundlegate.measures.routing import experts_for, may_judge, person

_ID_HINT = " Give an approach's id, or the id that `bundlegate pending` prints."


def find_proposal(
    typed_id: str, proposals: Iterable[ProposalSummary], standings: Standings | None = None
) -> ProposalSummary:
    """Find a proposal by its id, a unique prefix or its approach. The current one is meant."""
    in_order = sorted(proposals, key=lambda proposal: (proposal.age, bool(proposal.sum_id)))
    in_order += (each.summary for each in standings.measures) if standings else ()
    return _named(typed_id, in_order, "proposal")


def verdict_on(
    proposal: ProposalSummary,
    choice: Choice,
    *,
    rate: str = "",
    reason: str = "",
    by: str,
    given_at: datetime,
    origin: str = "",
    overrule: bool = False,
) -> Verdict:
    """Make the record, from the rate as it was typed. The same event gives the same file name."""
    try:
        return Verdict(
            verdict_id=proposal.verdict_id,
            decision=DECISIONS[choice],
            realization_rate=parse_rate(rate) if rate else None,
            reason=reason.strip(),
            by=by.strip(),
            given_at=given_at,
            origin=origin,
            overrule=overrule,
            proposal=proposal,
        )
    except ValidationError as error:
        raise Refusal("; ".join(why for _, why in explain(error, Verdict))) from None


def naming_replaced(
    verdict: Verdict, earlier: MeasureAnswers, drafts: Mapping[str, Verdict], experts: Experts
) -> Verdict:
    """Have a new verdict name what it replaces, so that no clock decides which is the later."""
    if verdict.overrule:
        _check_overrule(verdict, earlier, experts)
    names = earlier.replaced_by(verdict.by, verdict.overrule) if verdict.confirmed else ()
    if draft := drafts.get(verdict.verdict_id):
        names += (draft.name,)
    return verdict.model_copy(update={"replaces": tuple(n for n in names if n != verdict.name)})


def open_drafts(verdicts: Iterable[Verdict]) -> dict[str, Verdict]:
    """Find the drafts that no verdict on the same proposal has followed, by its id."""
    by_id = defaultdict(list)
    for verdict in verdicts:
        by_id[verdict.verdict_id].append(verdict)
    drafted = (own for own in by_id.values() if not all(each.confirmed for each in own))
    latest = (latest_first(own, lambda v: (v.given_at, v.confirmed))[0] for own in drafted)
    return {verdict.verdict_id: verdict for verdict in latest if not verdict.confirmed}


def confirmed(typed_id: str, verdicts: Iterable[Verdict], by: str, given_at: datetime) -> Verdict:
    """Make a person's verdict of a model's draft."""
    drafts = open_drafts(verdicts)
    in_order = (each.proposal for each in sorted(drafts.values(), key=lambda v: v.given_at))
    draft = drafts[_named(typed_id, list(in_order), "unconfirmed draft").verdict_id]
    said = {"confirmed": True, "by": by.strip() or draft.by, "given_at": given_at}
    return draft.model_copy(update=said | {"format": Verdict.model_fields["format"].default})


def answered_proposal(typed_id: str, verdicts: Iterable[Verdict]) -> ProposalSummary:
    """Find the proposal that a verdict's id names."""
    in_order = sorted(verdicts, key=lambda verdict: verdict.given_at)
    return _named(typed_id, [verdict.proposal for verdict in in_order], "verdict")


def promotable(proposal: ProposalSummary, answers: MeasureAnswers) -> Verdict:
    """Give the approval that holds for a proposal, or refuse with why none can be promoted."""
    name, approvals = proposal.verdict_id, answers.approvals_of(proposal)
    if answers.rejections and approvals:
        said = "; ".join(f"{each.by or each.path}: {each.reason}" for each in answers.rejections)
        raise Refusal(
            f"the measure of {name} is disputed, since a rejection of it stands ({said})."
            " Its author can answer again, or another expert can pass --overrule"
        )
    if answers.rejections:
        raise Refusal(
            f"the verdict on {name} is a rejection, and only an approval can be promoted."
            " Runs still learn from it in the inbox"
        )
    if verdict := next((each.verdict for each in approvals if each.verdict), None):
        if verdict.proposal.has_failed:
            raise Refusal(
                f"the proposal {name} did not pass the checks, so its approval cannot be promoted."
                " Put the proposal right, and ask for a new verdict"
            )
        return verdict
    if any(each.verdict_id == name for each in answers.all):
        raise Refusal(f"no approval of {name} holds, since later answers have replaced it")
    raise Refusal(f"the verdict on {name} is a model's draft that nobody has confirmed")


def _check_overrule(verdict: Verdict, earlier: MeasureAnswers, experts: Experts) -> None:
    codes = verdict.proposal.affected_codes
    if not may_judge(verdict.by, codes, experts):
        raise Refusal(
            f"only {join_names(experts_for(codes, experts))} may overrule, since the settings route"
            f" {join_names(codes)} to them"
        )
    is_replay = any(each.name == verdict.name for each in earlier.all)
    if not is_replay and all(person(r.by) == person(verdict.by) for r in earlier.rejections):
        raise Refusal("nobody else's rejection of this measure stands, so leave out overrule")


def _named(typed_id: str, in_order: Sequence[ProposalSummary], noun: str) -> ProposalSummary:
    """Take the start of a verdict id, an approach's id, or `PROJECT/approach`.

    Of several proposals with one id, or for one measure, the last is meant.
    """
    typed = typed_id.strip().casefold()
    by_id = {each.verdict_id: each for each in in_order}
    latest = {each.measure_key: each for each in in_order}.values()
    by_prefix = {id: each for id, each in by_id.items() if typed and id.startswith(typed)}
    by_name = {each.verdict_id: each for each in latest if typed in map(str.casefold, _names(each))}
    matches = by_prefix | by_name
    if len(matches) == 1:
        return matches.popitem()[1]
    if by_name:
        choices = join_names(f"{_names(each)[-1]} ({id})" for id, each in matches.items())
        raise Refusal(f"'{typed_id}' may mean several {noun}s. Give one of {choices}")
    if matches:
        raise Refusal(f"'{typed_id}' starts the id of several {noun}s: {join_names(matches)}")
    if all(character in hexdigits for character in typed):
        raise Refusal(
            f"no {noun} has an id that starts with '{typed_id}' ({len(by_id)} looked at)."
            + did_you_mean(typed, by_id)
        )
    names = [*by_id, *(name for each in latest for name in _names(each))]
    raise Refusal(
        f"no {noun} has the id '{typed_id}' ({len(by_id)} looked at)."
        + (did_you_mean(typed, names) or _ID_HINT)
    )


def _names(proposal: ProposalSummary) -> tuple[str, str]:
    return proposal.approach_id, f"{proposal.project_id}/{proposal.approach_id}"
