"""Judges the figures that a mandate's approach states, with no model."""

from collections.abc import Mapping
from typing import NamedTuple

from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import AffectedItem, CostLine
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach
from bundlegate.formats.proposal import Judgement, Proposal, ProposedItem
from bundlegate.formats.reasons import Reason
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.judge import judge


class Stated(NamedTuple):
    proposal: Proposal
    judgement: Judgement


def judge_stated(approach: Approach, context: ValidationContext) -> Stated | Reason:
    """The approach as a judged proposal, or the reason why it cannot be made into one."""
    if approach.id == OWN_PROPOSAL:
        return Reason.of("needs-model")
    codes, claim = approach.codes, approach.claimed_saving_nok or approach.calculation
    if not codes and claim is None:
        return Reason.of("nothing-stated")
    if not codes or claim is None:
        key = "claimed_saving_nok" if codes else "affected_codes"
        return Reason.of("not-stated", key=key)
    lines = _known_lines(context)
    if unknown := [code for code in codes if code not in lines]:
        return Reason.of("no-prices", codes=join_names(unknown))
    proposal = Proposal(
        measure=approach.label,
        rationale=approach.description,
        affected_items=tuple(
            ProposedItem(code=code, quantity=lines[code].quantity, unit_cost=lines[code].unit_cost)
            for code in codes
        ),
        **approach.claim_fields(),
    )
    return Stated(proposal, judge(proposal, context, codes))


def _known_lines(context: ValidationContext) -> Mapping[str, CostLine | AffectedItem]:
    """An unanchored run has only the projected candidate's word for its lines."""
    baseline, candidate = context.baseline, context.candidate
    if baseline:
        return baseline.items
    return {item.code: item for item in candidate.affected_items} if candidate else {}
