"""Arithmetic with `+ - * /`, brackets, names and numbers with units. Nothing here runs code."""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from bundlegate.base import limits
from bundlegate.base.numerals import readings_of
from bundlegate.formats.claim import Aggregate
from bundlegate.validator.context import Rejection
from bundlegate.validator.figures.numbers import CURRENCY, DIGITS, LONGEST_NUMBER
from bundlegate.validator.figures.unit_phrases import phrase_after
from bundlegate.validator.figures.vocabulary import Dialect

_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"""(?P<currency>{CURRENCY}\ ?)?(?P<digits>(?a:{DIGITS}))(?P<dash>[,.][-–](?!\ ?[\w(]))?
    | (?P<aggregate>sum|mean)\((?P<column>(?:[^()]|\([^()]*\))+)\)
    | {_NAME} | \S""",
    re.VERBOSE,
)
_UNIT_PART = re.compile(
    rf"(?P<joint>\s*/\s*|-|\.?\s*)(?P<word>(?:100 (?=km))?{_NAME}|[%‰$€£]|°[CF]?)"
)
_ABBREVIATION_DOT = re.compile(r"\.(?![\w.])")  # as in `4 stk. * 350 kr.`
_RESULT = re.compile(r"[=≈][^=≈\d]*\d[^=≈*×]*$")
_PRINTED_OPERATORS = str.maketrans("×·⋅∙∗÷−–", "*****/--")
_TIMES = ("x", "X")
# `3 pumper à 7,5 kW` and `20 % av 14 000` multiply. `4 of 18 vans` does not.
_EACH_OR_OF = re.compile(
    rf"\s*(?:[àá@]|(?:(?<=%)|(?<=%\s))(?:av|of))\s*(?=[\d(]|{CURRENCY}|sum\(|mean\()"
)
_BINDS = "à"  # the token for those, which stay together under a `/`
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Literal:
    """A number that is written in the expression."""

    text: str
    values: tuple[Decimal, ...]  # two for `2,500`
    currency: str  # as written before the digits
    unit: str  # as written after them
    at: tuple[str, int]  # tells equal numbers apart, since each may mean something else

    @property
    def is_bare(self) -> bool:
        return not self.unit and not self.currency


@dataclass(frozen=True)
class ColumnTotal:
    """`sum(Forbruk)` or `mean(Forbruk)`, of a table in one of the citations."""

    text: str
    aggregate: Aggregate
    column: str


@dataclass(frozen=True)
class Chain:
    """A sum or a product: each operand with the operator before it. The first has `+` or `*`,
    or `-` if it is negated."""

    operands: tuple[tuple[str, "Expression"], ...]

    @property
    def is_product(self) -> bool:
        return self.operands[0][0] == "*"


class _SharedUnit(str):
    """The token for the words after a closing bracket."""


Leaf = Name | Literal | ColumnTotal
Expression = Leaf | Chain | Fraction  # a fraction is a conversion that the validator put in


def parse(text: str, names: Collection[str] = (), label: str = "") -> Expression:
    """`names` are the inputs, which are never read as units. `label` tells expressions apart."""
    return _parsed(text, frozenset(names), label)


@lru_cache(maxsize=64)  # a proposal's id and its checks each read the expression
def _parsed(text: str, names: frozenset[str], label: str) -> Expression:
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise Rejection("long-expression", limit=limits.EXPRESSION_CHARACTERS)
    waiting = list(_tokens(text.translate(_PRINTED_OPERATORS), names, label))[::-1]
    if waiting and waiting[-1] in ("=", "+"):  # as a formula starts in a spreadsheet
        waiting.pop()
    expression = _sum(waiting, depth=0)
    if waiting and waiting[-1] in ("=", "≈") and (result := _RESULT.search(text)):
        raise Rejection("ends-in-result", ending=result[0].strip())
    if waiting:
        raise _unexpected(waiting[-1])
    return expression


def evaluate(
    expression: Expression, value_of: Callable[[Leaf], Any], number: Any = Fraction
) -> Any:
    """Exactly, or with `number=float` on arrays. Raises ArithmeticError on a division by zero."""
    if isinstance(expression, Leaf):
        return value_of(expression)
    if not isinstance(expression, Chain):
        return number(expression)
    result = number(1 if expression.is_product else 0)
    for sign, operand in expression.operands:
        result = _OPERATIONS[sign](result, evaluate(operand, value_of, number))
    return result


def leaves_in(expression: Expression) -> Iterator[Leaf]:
    if isinstance(expression, Chain):
        for _, operand in expression.operands:
            yield from leaves_in(operand)
    elif isinstance(expression, Leaf):
        yield expression


def terms_of(expression: Expression) -> list[Expression]:
    """The top-level terms, each with its sign."""
    if not isinstance(expression, Chain) or expression.is_product:
        return [expression]
    return [each if sign == "+" else Chain(((sign, each),)) for sign, each in expression.operands]


def multiplied_out(term: Expression) -> list[Expression]:
    """The terms `a * b` and `a * c` of `a * (b + c)`. Only the first bracket is opened."""
    factors = term.operands if isinstance(term, Chain) and term.is_product else ()
    for at, (sign, factor) in enumerate(factors):
        if sign == "*" and len(terms := terms_of(factor)) > 1:
            return [Chain((*factors[:at], ("*", each), *factors[at + 1 :])) for each in terms]
    return [term]


def sum_of(terms: Collection[Expression]) -> Chain:
    operands = [
        operand
        for term in terms
        for operand in (
            term.operands if isinstance(term, Chain) and not term.is_product else [("+", term)]
        )
    ]
    return Chain(tuple(operands))


def scaled(expression: Expression, factor: Fraction) -> Expression:
    """The expression with a conversion after it."""
    if factor == 1:
        return expression
    is_product = isinstance(expression, Chain) and expression.is_product
    operands = expression.operands if isinstance(expression, Chain) and is_product else None
    steps = (("*", factor.numerator), ("/", factor.denominator))
    conversion = tuple((sign, Fraction(number)) for sign, number in steps if number != 1)
    return Chain((operands or (("*", expression),)) + conversion)


def pieces_of(expression: Expression, in_brackets: bool = False) -> Iterator[Leaf | str]:
    """The expression as it is printed, with its leaves left for the caller to word."""
    if not isinstance(expression, Chain):
        yield str(expression) if isinstance(expression, Fraction) else expression
        return
    yield "(" * in_brackets
    for place, (sign, operand) in enumerate(expression.operands):
        yield f" {sign} " if place else "-" * (sign == "-")
        is_product = isinstance(operand, Chain) and operand.is_product
        yield from pieces_of(operand, sign == "/" if is_product else True)
    yield ")" * in_brackets


def _tokens(text: str, names: Collection[str], label: str) -> Iterator[Leaf | str]:
    at = 0
    while token := _TOKEN.search(text, at):
        at = token.end()
        if token[0] in names:
            yield Name(token[0])
        elif joint := _EACH_OR_OF.match(text, token.start()):
            at = joint.end()
            yield _BINDS
        elif token[0] == ")":
            at = _end_of_unit(text, at, names)
            yield ")"
            if unit := text[token.end() : at]:
                yield _SharedUnit(unit)
        elif token["digits"]:
            if len(token["digits"]) > LONGEST_NUMBER or not readings_of(token["digits"]):
                raise _unexpected(token["digits"])
            at = _end_of_unit(text, at, names)
            values = tuple(dict.fromkeys(readings_of(token["digits"]).values()))
            currency, unit = (token["currency"] or "").strip(". "), text[token.end("digits") : at]
            yield Literal(text[token.start() : at], values, currency, unit, (label, token.start()))
        elif token["aggregate"]:
            how: Aggregate = "sum" if token["aggregate"] == "sum" else "mean"
            yield ColumnTotal(token[0], how, token["column"].strip("'\" "))
        elif token[0] in _TIMES:
            yield "*"
        else:
            yield Name(token[0]) if re.fullmatch(_NAME, token[0]) else token[0]


def _end_of_unit(text: str, start: int, names: Collection[str]) -> int:
    """The words after a number are its unit, up to an operator or an input's name."""
    end = start
    while part := _UNIT_PART.match(text, end):
        follows = _TOKEN.match(text, part.start("word"))
        is_operand = follows and (follows["currency"] or follows["aggregate"])
        is_operator = part["word"] in _TIMES or _EACH_OR_OF.match(text, part.start("word"))
        if is_operand or is_operator or part["word"] in names:
            break
        # Straight after the digits, only a known unit: not the `e3` of `1e3`, nor `/ typo`.
        is_attached = end == start and not part["joint"].isspace()
        if is_attached and not phrase_after(text[start : part.end()], 0, Dialect()).units[0]:
            break
        end = part.end()
    return end + bool(end > start and _ABBREVIATION_DOT.match(text, end))


def _sum(waiting: list[Leaf | str], depth: int) -> Expression:
    terms = [("+", _product(waiting, depth))]
    while waiting and waiting[-1] in ("+", "-"):
        terms.append((str(waiting.pop()), _product(waiting, depth)))
    return Chain(tuple(terms)) if len(terms) > 1 else terms[0][1]


def _product(waiting: list[Leaf | str], depth: int) -> Expression:
    factors = [("*", _operand(waiting, depth))]
    while waiting and waiting[-1] in ("*", "/", _BINDS):
        sign = str(waiting.pop())
        factors.append((factors[-1][0] if sign == _BINDS else sign, _operand(waiting, depth)))
    return Chain(tuple(factors)) if len(factors) > 1 else factors[0][1]


def _operand(waiting: list[Leaf | str], depth: int) -> Expression:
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
        if waiting and isinstance(waiting[-1], _SharedUnit):
            return _with_unit(inner, str(waiting.pop()))
        return inner
    if isinstance(token, str):
        raise _unexpected(token)
    return token


def _with_unit(bracket: Expression, unit: str) -> Expression:
    """Give each number in `(14 500 - 11 900) kr/mnd` the unit."""
    terms = []
    for sign, term in sum_of([bracket]).operands:
        if not isinstance(term, Literal) or term.unit:
            raise Rejection("unit-after-bracket", unit=unit.strip())
        terms.append((sign, replace(term, unit=unit)))
    return Chain(tuple(terms))


def _unexpected(token: Leaf | str) -> Rejection:
    return Rejection("unexpected", token=token if isinstance(token, str) else token.text)
