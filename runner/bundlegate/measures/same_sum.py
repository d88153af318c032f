"""When two proposals are the same sum, so that an approval of one holds for the other."""

import hashlib
import json
from collections.abc import Iterable
from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.formats.standing import Answer
from bundlegate.formats.verdict import PricedLine, ProposalSummary
from bundlegate.validator.canonical import canonical_saving

UsedLine = tuple[str, Decimal | None, Decimal | None]  # a code, its quantity and its unit cost


def sum_id(proposal: Proposal, judgement: Judgement, amount: Decimal) -> str:
    """Hash the amount, the calculation and the cost lines, and after a `+` any economic terms.

    Names, wording and the order of factors are left out. Verdicts store this id, so a change to
    what goes into it makes approvals wait again.
    """
    lines = sorted(
        [code, *(format_number(figure or Decimal(0)) for figure in figures)]
        for code, *figures in lines_used(proposal, judgement)
    )
    saving = _hash([format_number(amount), canonical_saving(proposal), lines, judgement.anchored])
    terms = _terms(proposal, judgement)
    return f"{saving}+{_hash(terms)}" if terms else saving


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
    if answer.verdict_id == proposal.verdict_id:  # which covers everything but the terms
        return answer.sum_id.partition("+")[2] == proposal.terms_id
    return bool(answer.sum_id) and answer.sum_id == proposal.sum_id


def _terms(proposal: Proposal, judgement: Judgement) -> dict[str, str]:
    """List what an expert approves beside the saving, with each amount as it was worked out."""
    economics = judgement.economics
    terms = {key: format_number(cost.amount) for key, cost in economics.costs.items()}
    if economics.lifetime_years is not None:
        terms["lifetime_years"] = format_number(economics.lifetime_years)
    return terms | ({"recurs": proposal.recurs} if proposal.recurs else {})


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
