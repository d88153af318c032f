"""Makes a verdict of what an expert said, and finds what a typed id names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from string import hexdigits
from typing import TypeVar

from pydantic import ValidationError

from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import explain
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.formats.settings import Experts
from bundlegate.formats.standing import Standings
from bundlegate.formats.verdict import DECISIONS, Choice, ProposalSummary, Verdict, parse_rate
from bundlegate.measures.answers import MeasureAnswers, latest_first
from bundlegate.measures.routing import experts_for, may_judge, person

T = TypeVar("T")

_ID_HINT = " Give the id that `bundlegate pending` prints, such as c91cb2fe1aa139a9."


def find_proposal(
    typed_id: str, proposals: Iterable[ProposalSummary], standings: Standings | None = None
) -> ProposalSummary:
    """Find a proposal by its id or a unique prefix. Of several, the current or latest is meant."""
    in_order = sorted(proposals, key=lambda proposal: (proposal.age, bool(proposal.sum_id)))
    in_order += (each.summary for each in standings.measures) if standings else ()
    return _by_prefix(typed_id, {each.verdict_id: each for each in in_order}, "proposal")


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
    draft = _by_prefix(typed_id, open_drafts(verdicts), "unconfirmed draft")
    said = {"confirmed": True, "by": by.strip() or draft.by, "given_at": given_at}
    return draft.model_copy(update=said | {"format": Verdict.model_fields["format"].default})


def answered_proposal(typed_id: str, verdicts: Iterable[Verdict]) -> ProposalSummary:
    """Find the proposal that a verdict's id names."""
    in_order = sorted(verdicts, key=lambda verdict: verdict.given_at)
    return _by_prefix(typed_id, {v.verdict_id: v.proposal for v in in_order}, "verdict")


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


def _by_prefix(typed_id: str, known: Mapping[str, T], noun: str) -> T:
    prefix = typed_id.strip().lower()
    matches = [name for name in known if prefix and name.startswith(prefix)]
    if len(matches) > 1:
        raise Refusal(f"'{typed_id}' starts the id of several {noun}s: {join_names(matches)}")
    if not matches:
        hint = "" if all(character in hexdigits for character in prefix) else _ID_HINT
        raise Refusal(
            f"no {noun} has an id that starts with '{typed_id}' ({len(known)} looked at)."
            + (did_you_mean(prefix, known) or hint)
        )
    return known[matches[0]]
