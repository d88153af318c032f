"""The form of a calculation that stays the same when inputs are renamed or factors reordered."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from bundlegate.base.phrases import format_number
from bundlegate.formats.claim import Calculation, Input
from bundlegate.formats.proposal import Proposal
from bundlegate.validator.context import Rejection
from bundlegate.validator.expression import Chain, ColumnTotal, Expression, Literal, parse

_INVERSE = {"+": "-", "-": "+", "*": "/", "/": "*"}


def canonical_form(calculation: Calculation, shared: Calculation | None = None) -> str:
    """Only values and operators count: not names, units, sources, brackets or order.

    `shared` holds more inputs. An expression that cannot be read stands for itself.
    """
    inputs = {i.name: i for i in (*(shared.inputs if shared else ()), *calculation.inputs)}
    try:
        return _form(parse(calculation.expression or "", inputs), inputs)
    except Rejection:
        return "".join((calculation.expression or "").split())


def canonical_saving(proposal: Proposal) -> str:
    """The canonical form of a proposal's saving, line by line where each has its own."""
    savings = sorted(
        f"{item.code}: {canonical_form(item.saving, proposal.calculation)}"
        for item in proposal.affected_items
        if item.saving
    )
    whole = proposal.calculation
    return "; ".join(savings) or (canonical_form(whole) if whole else "")


def _form(expression: Expression, inputs: Mapping[str, Input]) -> str:
    if isinstance(expression, Chain):
        return f"({' '.join(sorted(_operands(expression, inputs, is_inverted=False)))})"
    if isinstance(expression, Fraction):
        return str(expression)
    if isinstance(expression, Literal):
        return format_number(expression.values[0])
    if isinstance(expression, ColumnTotal):
        return f"{expression.aggregate}[{expression.column.casefold()}]"
    given = inputs.get(expression.text)
    if given and given.column:
        return f"{given.aggregate}[{given.column.casefold()}]"
    return format_number(given.value) if given and given.value is not None else expression.text


def _operands(chain: Chain, inputs: Mapping[str, Input], is_inverted: bool) -> Iterator[str]:
    for written, operand in chain.operands:
        sign = _INVERSE[written] if is_inverted else written
        if isinstance(operand, Chain) and operand.is_product == chain.is_product:
            yield from _operands(operand, inputs, is_inverted=sign in "-/")
        else:
            yield sign + _form(operand, inputs)
