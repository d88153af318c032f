"""Arithmetic with `+ - * /`, brackets, numbers and names. Nothing here can run code."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from bundlegate.base import limits
from bundlegate.base.phrases import format_number
from bundlegate.validator.context import Rejection

_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(rf"[0-9]+(?:\.[0-9]+)?|{_NAME}|\S")
_PRINTED_OPERATORS = str.maketrans("×·÷−", "**/-")
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(frozen=True)
class Chain:
    """A sum or a product: each operand with the operator before it. The first has `+` or `*`,
    or `-` if it is negated."""

    operands: tuple[tuple[str, "Expression"], ...]

    @property
    def is_product(self) -> bool:
        return self.operands[0][0] == "*"


Expression = Decimal | str | Chain  # a literal, a name, or several


def parse(text: str) -> Expression:
    if len(text) > limits.EXPRESSION_CHARACTERS:
        limit = limits.EXPRESSION_CHARACTERS
        raise Rejection("long-expression", limit=limit)
    waiting = _TOKEN.findall(text.translate(_PRINTED_OPERATORS))[::-1]
    expression = _sum(waiting, depth=0)
    if waiting:
        raise _unexpected(waiting[-1])
    return expression


def evaluate(expression: Expression, values: Mapping[str, Decimal]) -> Decimal:
    """Raises ArithmeticError on a division by zero."""
    if isinstance(expression, Decimal):
        return expression
    if isinstance(expression, str):
        return values[expression]
    result = Decimal(1 if expression.is_product else 0)
    for sign, operand in expression.operands:
        result = _OPERATIONS[sign](result, evaluate(operand, values))
    return result


def names_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, str):
        yield expression
    elif isinstance(expression, Chain):
        for _, operand in expression.operands:
            yield from names_in(operand)


def with_values(text: str, values: Mapping[str, Decimal]) -> str:
    """The expression as written, with each name replaced by its value."""
    return " ".join(re.sub(_NAME, lambda name: format_number(values[name[0]]), text).split())


def _sum(waiting: list[str], depth: int) -> Expression:
    terms = [("+", _product(waiting, depth))]
    while waiting and waiting[-1] in ("+", "-"):
        terms.append((waiting.pop(), _product(waiting, depth)))
    return Chain(tuple(terms)) if len(terms) > 1 else terms[0][1]


def _product(waiting: list[str], depth: int) -> Expression:
    factors = [("*", _operand(waiting, depth))]
    while waiting and waiting[-1] in ("*", "/"):
        factors.append((waiting.pop(), _operand(waiting, depth)))
    return Chain(tuple(factors)) if len(factors) > 1 else factors[0][1]


def _operand(waiting: list[str], depth: int) -> Expression:
    if depth > limits.EXPRESSION_DEPTH:
        raise Rejection("deep-expression", limit=limits.EXPRESSION_DEPTH)
    if not waiting:
        raise Rejection("unfinished-expression")
    token = waiting.pop()
    if token == "-":
        return Chain((("-", _operand(waiting, depth + 1)),))
    if token == "(":
        inner = _sum(waiting, depth + 1)
        if not waiting:
            raise Rejection("open-bracket")
        if (closing := waiting.pop()) != ")":
            raise _unexpected(closing)
        return inner
    if token[0] in "0123456789":
        return Decimal(token)
    if re.fullmatch(_NAME, token):
        return token
    raise _unexpected(token)


def _unexpected(token: str) -> Rejection:
    return Rejection("unexpected", token=token)
