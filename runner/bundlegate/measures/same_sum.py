"""When two proposals are the same sum, so that an approval of one holds for the other."""

import hashlib
import json
from collections.abc import Iterable
from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.formats.claim import ASSUMPTION
from bundlegate.formats.proposal import Assessment, Judgement, Proposal
from bundlegate.formats.reasons import Reason
from bundlegate.formats.standing import Answer
from bundlegate.formats.verdict import PricedLine, ProposalSummary, SumId
from bundlegate.validator.canonical import canonical_saving

UsedLine = tuple[str, Decimal | None, Decimal | None]  # a code, its quantity and its unit cost


# A source that has only grown old, or is unfinished, still says what the expert read.
_STILL_STANDS = ("draft", "stale", "undated")


def sum_id(proposal: Proposal, judgement: Judgement, amount: Decimal) -> SumId:
    """Hash a proposal's sum, what is in doubt about it, and its economic terms.

    Names, wording and the order of factors are left out. Verdicts store this id, so a change to
    what goes into it makes approvals wait again.
    """
    lines = sorted(
        [code, *(format_number(figure or Decimal(0)) for figure in figures)]
        for code, *figures in lines_used(proposal, judgement)
    )
    saving = _hash([format_number(amount), canonical_saving(proposal), lines, judgement.anchored])
    terms = _terms(proposal, judgement)
    return SumId(saving, _doubts_id(judgement), _hash(terms) if terms else "")


def _doubts_id(judgement: Judgement) -> str:
    """Hash the kinds of doubt and the assumed figures, which no renaming or moving changes."""
    kinds = [(doubt.kind, doubt.inner.kind) for doubt in doubts_to_approve(judgement)]
    assumed = {format_number(it.value) for it in judgement.traced_inputs if it.source == ASSUMPTION}
    return _hash([sorted(kinds), sorted(assumed)])


def doubts_to_approve(judgement: Assessment) -> list[Reason]:
    """List the doubts that an approval covers only if the expert was shown them."""

    def is_only_age(doubt: Reason) -> bool:
        why = doubt.values.get("why")
        return isinstance(why, Reason) and why.kind in _STILL_STANDS

    return [doubt for doubt in judgement.doubts if not is_only_age(doubt.inner)]


def lines_used(proposal: Proposal, judgement: Judgement) -> Iterable[UsedLine]:
    """List the cost lines as they stood. A format 1 record has only the proposal's word."""
    lines = judgement.lines or proposal.affected_items
    return [(line.code, line.quantity, line.unit_cost) for line in lines]


def priced_lines(proposal: Proposal, judgement: Judgement) -> tuple[PricedLine, ...]:
    units = {line.code: line.unit for line in judgement.lines}
    return tuple(
        PricedLine(code=code, quantity=quantity, unit=units.get(code), unit_cost=unit_cost)
        for code, quantity, unit_cost in lines_used(proposal, judgement)
        if quantity is not None and unit_cost is not None
    )


def is_on_same_sum(answer: Answer, proposal: ProposalSummary) -> bool:
    then, now = SumId.read(answer.sum_id), SumId.read(proposal.sum_id)
    is_same_id = answer.verdict_id == proposal.verdict_id  # which covers all of the saving
    return then.terms == now.terms and (is_same_id or "" != then.saving == now.saving)


def _terms(proposal: Proposal, judgement: Judgement) -> dict[str, str]:
    """List what an expert approves beside the saving, with each amount as it was worked out."""
    economics = judgement.economics
    terms = {key: format_number(cost.amount) for key, cost in economics.costs.items()}
    if economics.lifetime_years is not None:
        terms["lifetime_years"] = format_number(economics.lifetime_years)
    return terms | ({"recurs": proposal.recurs} if proposal.recurs else {})


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
