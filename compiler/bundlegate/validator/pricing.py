"""Turns what is saved on a cost line into money, so that a model need not supply the price."""

from bundlegate.formats.bundle import BASELINE
from bundlegate.formats.claim import Calculation, Input
from bundlegate.formats.costs import Period
from bundlegate.formats.proposal import Proposal
from bundlegate.validator.calculation import ParsedCalculation, check_units, find_meanings
from bundlegate.validator.context import Rejection, ValidationContext
from bundlegate.validator.expression import leaves_in, terms_of
from bundlegate.validator.lookup import Lookup, cited
from bundlegate.validator.meaning import Meaning

LINE_NAMES = ("quantity", "unit_cost")  # of the line's figures, which the formula may use too


def priced(proposal: Proposal, context: ValidationContext) -> Proposal:
    """Multiply a formula for one line by those of the line's figures that make it money.

    A share needs the line's quantity and unit cost, an amount the unit cost, and a cut in the price
    the quantity. Any other formula stays as it is, for `judge` to accept or to explain.
    """
    baseline, formula = context.baseline, proposal.calculation and proposal.calculation.expression
    [code] = proposal.codes
    if not formula or not baseline or code not in baseline.items:
        return proposal
    line = baseline.items[code]
    inputs = [Input(name=name, value=getattr(line, name), source=BASELINE) for name in LINE_NAMES]
    try:
        lookup = Lookup(context, cited(proposal.citations, context), {code: line})
        parsed = ParsedCalculation.of(formula, inputs)
        meanings = find_meanings(parsed, lookup)
    except Rejection:
        return proposal
    leaves = list(leaves_in(parsed.expression))
    figures = [min(meanings[leaf], key=lambda each: each.cost) for leaf in leaves]
    bracketed = f"({formula})" if len(list(terms_of(parsed.expression))) > 1 else formula

    def times(*factors: str) -> Calculation:
        names = {*factors, *(leaf.text for leaf in leaves)}
        return Calculation(
            expression=" * ".join((bracketed, *factors)) if factors else formula,
            inputs=tuple(given for given in inputs if given.name in names),
        )

    tries = (times(*factors) for factors in _factors_to_try(figures))
    in_money = (each for each in tries if _is_money(each, lookup, baseline.period))
    return proposal.model_copy(update={"calculation": next(in_money, times())})


def _is_money(calculation: Calculation, lookup: Lookup, period: Period) -> bool:
    try:
        parsed = ParsedCalculation.of(calculation.expression, calculation.inputs)
        meanings = find_meanings(parsed, lookup)
        check_units(parsed.expression, meanings, lookup.context.currency, period, claim=None)
    except Rejection:
        return False
    return True


def _factors_to_try(figures: list[Meaning]) -> list[tuple[str, ...]]:
    """The first whose units give money is taken. Units alone cannot tell a share from a count, nor
    a cut in the price of counted things from a sum of money, so the figures decide those."""
    others = [figure for figure in figures if not (figure.is_share or figure.origin == "whole")]
    if not others:
        return [("quantity", "unit_cost")]
    of_the_line = {field for figure in figures for _, field in figure.equals}
    is_money = all(figure.unit.currencies for figure in others)
    if is_money and of_the_line == {"unit_cost"} and len(figures) > 1:
        return [("quantity",)]
    if not any(figure.unit.currencies for figure in others):
        return [("unit_cost",)]
    return [(), ("quantity",)]
