"""A proposal's calculation, parsed once, and what it can be said to use."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from bundlegate.base.phrases import join_names
from bundlegate.formats.claim import ASSUMPTION, Calculation, Input
from bundlegate.validator.context import Rejection
from bundlegate.validator.expression import Chain, Expression, evaluate, names_in, parse

TOLERANCE = Decimal("0.01")


@dataclass(frozen=True)
class ParsedCalculation:
    text: str
    expression: Expression
    inputs: tuple[Input, ...]
    result: Decimal

    @classmethod
    def of(cls, calculation: Calculation) -> Self:
        expression = parse(calculation.expression)
        values: dict[str, Decimal] = {}
        for given in calculation.inputs:
            if given.name in values:
                raise Rejection("repeated-input", name=given.name)
            values[given.name] = given.value
        if undefined := sorted(set(names_in(expression)) - values.keys()):
            raise Rejection("unknown-names", names=join_names(undefined))
        try:
            result = evaluate(expression, values)
        except ArithmeticError:
            raise Rejection("division-by-zero") from None
        return cls(calculation.expression, expression, calculation.inputs, result)

    @property
    def values(self) -> dict[str, Decimal]:
        return {given.name: given.value for given in self.inputs}

    def values_used(self) -> set[Decimal]:
        """The sourced values that move the result. `+ 0 * q` and `* q / q` mention q in vain."""
        named = set(names_in(self.expression))
        sourced = {i.value for i in self.inputs if i.name in named and not is_assumed(i)}
        return {value for value in sourced if self.moves_with(value)}

    def assumed_literals(self) -> list[Decimal]:
        return list(dict.fromkeys(_assumed_literals(self.expression, self.values)))

    def moves_with(self, value: Decimal, without: Collection[Decimal] = ()) -> bool:
        """Whether doubling the value moves the result, once the values `without` are zero."""
        kept = {name: Decimal(0) if v in without else v for name, v in self.values.items()}
        doubled = {name: v * 2 if v == value else v for name, v in kept.items()}
        try:
            change = evaluate(self.expression, doubled) - evaluate(self.expression, kept)
        except ArithmeticError:
            return True
        return abs(change) > abs(self.result) * TOLERANCE

    def part_of(self, value: Decimal) -> Decimal:
        """What doubling the value adds to the result. Numbers next to it are doubled too, so that
        the part of `old` in `old - new` is their difference where that is slight."""
        values = self.values
        numbers = {*values.values(), *self.assumed_literals()}
        near = {number for number in numbers if abs(number - value) < value * TOLERANCE}

        def doubled(expression: Expression) -> Expression:
            if isinstance(expression, Chain):
                return Chain(tuple((sign, doubled(each)) for sign, each in expression.operands))
            number = evaluate(expression, values)
            return number * 2 if number in near else number

        try:
            return evaluate(doubled(self.expression), values) - self.result
        except ArithmeticError:
            return self.result


def is_assumed(given: Input) -> bool:
    return given.source.casefold() == ASSUMPTION


def _assumed_literals(expression: Expression, values: Mapping[str, Decimal]) -> Iterator[Decimal]:
    """Every literal but a power of ten that scales an input, and the 1 in `1 - share`."""
    if isinstance(expression, Decimal):
        yield expression
    elif isinstance(expression, Chain):
        operands = [operand for _, operand in expression.operands]
        has_input = any(names_in(expression))
        if has_input and expression.is_product:
            operands = [operand for operand in operands if not _is_power_of_ten(operand)]
        elif has_input and _is_one_minus_share(expression, values):
            operands = operands[1:]
        for operand in operands:
            yield from _assumed_literals(operand, values)


def _is_power_of_ten(operand: Expression) -> bool:
    return isinstance(operand, Decimal) and operand == Decimal(10) ** operand.adjusted()


def _is_one_minus_share(chain: Chain, values: Mapping[str, Decimal]) -> bool:
    first, *rest = chain.operands
    return (
        first == ("+", Decimal(1))
        and all(sign == "-" for sign, _ in rest)
        and 0 <= evaluate(chain, values) <= 1
    )
