"""Turns measures' standings into what the selection chooses among."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.standing import Standing
from bundlegate.measures.economics import ZERO, CashFlow
from bundlegate.measures.funding.records import FundingOption
from bundlegate.validator.approach_links import Links

_UNKNOWN_COST = Decimal(10**15)  # such a line still makes alternatives, but limits no saving


def option_of(measure: Standing) -> FundingOption:
    summary = measure.summary
    costs = {line.code: line.quantity * line.unit_cost for line in summary.lines}
    judged = measure.current.judgement.lines if measure.current.judgement else ()
    return FundingOption(
        project_id=summary.project_id,
        approach_id=summary.measure_id,
        state=measure.state,
        currency=summary.currency,
        flow=CashFlow.of(measure.expected.amount if measure.expected else ZERO, measure.economics),
        line_costs={code: costs.get(code, _UNKNOWN_COST) for code in summary.affected_codes},
        links=Links.of(measure.approach) if measure.approach else Links(),
        held_for=measure.held_for,
        line_savings={line.code: line.saving for line in judged if line.saving is not None},
    )


def currencies_of(measures: Iterable[Standing]) -> list[str]:
    """List the currencies of the measures that count: NOK first, and then the commonest."""
    counts = Counter(each.summary.currency for each in measures if each.expected)
    return sorted(counts, key=lambda name: (name != DEFAULT_CURRENCY, -counts[name], name))


def main_currency(measures: Iterable[Standing]) -> str:
    """Choose the currency that totals are in, where none is named."""
    return next(iter(currencies_of(measures)), DEFAULT_CURRENCY)
