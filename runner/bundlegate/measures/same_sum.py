"""When two proposals are the same sum, so that an approval of one holds for the other."""

import hashlib
import json
from collections.abc import Iterable
from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.formats.standing import Answer
from bundlegate.formats.verdict import ProposalSummary
from bundlegate.validator.canonical import canonical_saving

# Beside the saving, these keys of a claim are part of what an expert approves.
TERMS = {"investment", "grant", "added_cost", "lifetime_years"}

PricedLine = tuple[str, Decimal | None, Decimal | None]  # a code, its quantity and its unit cost


def sum_id(proposal: Proposal, judgement: Judgement, amount: Decimal) -> str:
    """Hash the amount, the calculation and the cost lines, and after a `+` any terms.

    Names, wording and the order of factors are left out. Verdicts store this id, so a change to
    what goes into it makes approvals wait again.
    """
    lines = sorted(
        [code, *(format_number(figure or Decimal(0)) for figure in figures)]
        for code, *figures in lines_used(proposal, judgement)
    )
    saving = _hash([format_number(amount), canonical_saving(proposal), lines, judgement.anchored])
    terms = proposal.model_dump(mode="json", include=TERMS, exclude_none=True)
    return f"{saving}+{_hash(terms)}" if terms else saving


def lines_used(proposal: Proposal, judgement: Judgement) -> Iterable[PricedLine]:
    """List the cost lines as they stood. A format 1 record has only the proposal's word."""
    lines = judgement.lines or proposal.affected_items
    return [(line.code, line.quantity, line.unit_cost) for line in lines]


def is_on_same_sum(answer: Answer, proposal: ProposalSummary) -> bool:
    if answer.verdict_id == proposal.verdict_id:  # which covers everything but the terms
        return answer.sum_id.partition("+")[2] == proposal.sum_id.partition("+")[2]
    return bool(answer.sum_id) and answer.sum_id == proposal.sum_id


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
