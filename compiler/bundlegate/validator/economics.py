"""Works out a proposal's investment, grant and added cost."""

from decimal import Decimal

from bundlegate.formats.claim import COST_KEYS, CostCalculation
from bundlegate.formats.proposal import CheckedAmount, Economics, Proposal
from bundlegate.formats.reasons import Reason
from bundlegate.validator.amount import check_amount
from bundlegate.validator.context import Rejection, ValidationContext


def check_economics(proposal: Proposal, context: ValidationContext) -> Economics:
    """Check each calculation as a saving's is checked. Raises Rejection if one is surely wrong."""
    amounts = {
        key: _worked_out(key, stated, proposal, context)
        for key in COST_KEYS
        if (stated := getattr(proposal, key)) is not None
    }
    investment, grant = amounts.get("investment"), amounts.get("grant")
    if investment and grant and grant.amount > investment.amount:
        raise Rejection("grant-above-investment", grant=grant.amount, investment=investment.amount)
    is_total = context.baseline is not None and context.baseline.period == "total"
    return Economics(
        **amounts,
        lifetime_years=proposal.lifetime_years,
        recurs=proposal.recurs or ("once" if is_total else "yearly"),
    )


def _worked_out(
    key: str, stated: Decimal | CostCalculation, proposal: Proposal, context: ValidationContext
) -> CheckedAmount:
    if isinstance(stated, Decimal):
        return CheckedAmount(amount=stated)
    citations = stated.citations or proposal.citations
    try:
        trace, doubts = check_amount(
            stated, citations, context, "year" if key == "added_cost" else "total", proposal.codes
        )
        if trace.result < 0:
            raise Rejection("negative-amount", formula=trace.formula, result=trace.result)
    except Rejection as rejection:
        raise Rejection(f"in-{key}", why=rejection.reason) from None
    named = tuple(Reason.of(f"in-{key}", why=doubt) for doubt in doubts)
    return CheckedAmount(amount=trace.result, trace=trace, doubts=named)
