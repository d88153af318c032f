"""Gives each part of a saving to its cost line, and checks that it is tied to that line."""

import re
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import CostLine
from bundlegate.formats.reasons import Reason
from bundlegate.validator.baseline import TOLERANCE
from bundlegate.validator.calculation import described, value_of
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.expression import (
    Expression,
    Leaf,
    leaves_in,
    multiplied_out,
    sum_of,
    terms_of,
)
from bundlegate.validator.inference import Reading, formula_of
from bundlegate.validator.line_figures import figures_of, price_unit, units_of
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import IN_A_YEAR, UNKNOWN, Unit


class Part(NamedTuple):
    """The terms of a calculation that are saved on one cost line."""

    code: str
    line: CostLine
    expression: Expression
    chosen: Mapping[Leaf, Meaning]

    @property
    def value(self) -> Fraction:
        return value_of(self.expression, self.chosen) or Fraction(0)

    def effect_of(self, leaves: Collection[Leaf]) -> Fraction:
        """What doubling these numbers adds. It is zero for `+ 0 * q` and for `* q / q`."""
        if not leaves:
            return Fraction(0)
        doubled = {
            leaf: self.chosen[leaf]._replace(value=self.chosen[leaf].value * 2) for leaf in leaves
        }
        return (value_of(self.expression, {**self.chosen, **doubled}) or 0) - self.value

    def using(self, *fields: str) -> list[Leaf]:
        """The numbers that are these figures of the line."""
        wanted = {(self.code, field) for field in fields}
        leaves = dict.fromkeys(leaves_in(self.expression))
        return [leaf for leaf in leaves if wanted.intersection(self.chosen[leaf].equals)]


def split(
    reading: Reading, lines: Mapping[str, CostLine], context: ValidationContext
) -> tuple[list[Part], list[Reason]]:
    """Each top-level term goes to the line whose figures it uses."""
    terms: dict[str, list[Expression]] = {}
    doubts = []
    for term, possible in _with_possible_lines(reading, lines.keys()):
        meanings = [reading.chosen[leaf] for leaf in leaves_in(term)]
        likely = _named_in_sources(possible, meanings, context) if len(possible) > 1 else possible
        _, code = min((lines[code].total, code) for code in likely or possible)
        terms.setdefault(code, []).append(term)
        if len(possible) > 1:
            formula, codes = formula_of(term, reading.chosen), join_names(sorted(possible))
            doubts.append(Reason.of("ambiguous-line", formula=formula, codes=codes, code=code))
    parts = [Part(code, lines[code], sum_of(each), reading.chosen) for code, each in terms.items()]
    return parts, doubts


def doubts_about(part: Part, currency: str) -> Iterator[Reason]:
    units = units_of(part.line, currency)
    fields = ("quantity", "unit_cost", "total")
    is_tied = any(part.effect_of(part.using(field)) for field in fields)
    if not is_tied and not any(_converts_by_quantity(part, unit) for unit in units):
        yield Reason.of("not-tied", code=part.code)
    yield from _shares_of_too_much(part, currency)
    own_prices = part.using("unit_cost", "total")
    # With the unit that each is a price of, since `t` may be tonnes or hours.
    others = {leaf: unit for unit in units for leaf in _prices_of(part, unit, currency)}
    if not own_prices and not others:
        yield from _assumed_prices(part)
    for leaf, unit in others.items():
        meaning = part.chosen[leaf]
        if leaf in own_prices or meaning.is_difference:
            continue
        if part.effect_of([leaf]) * part.effect_of(own_prices) >= 0:
            price = Meaning(part.line.unit_cost, price_unit(unit, currency), "line")
            used = described(leaf, meaning)
            yield Reason.of("other-price", input=used, code=part.code, price=str(price))


def _assumed_prices(part: Part) -> Iterator[Reason]:
    """An assumption that supplies the money, as a price does that the line no longer has."""
    leaves = list(leaves_in(part.expression))
    for leaf in leaves if len(leaves) > 1 else ():  # a lone amount is a plain claim
        meaning = part.chosen[leaf]
        may_be_money = meaning.unit.currencies or meaning.unit.dimension == UNKNOWN
        if meaning.origin == "assumption" and may_be_money and part.effect_of([leaf]) > 0:
            yield Reason.of("assumed-price", code=part.code)
            return


def _shares_of_too_much(part: Part, currency: str) -> Iterator[Reason]:
    """A share of more than the line has, as of a quantity or a total that has since been cut."""
    for term in terms_of(part.expression):
        meanings = {leaf: part.chosen[leaf] for leaf in leaves_in(term)}
        prices = part._replace(expression=term).using("unit_cost")
        wholes = [it for it, its in meanings.items() if not (its.is_ratio or it in prices)]
        if len(wholes) != 1 or not any(each.is_share for each in meanings.values()):
            continue
        whole, field = meanings[wholes[0]], "quantity" if prices else "total"
        for figure in figures_of(part.code, part.line, currency):
            if figure.equals != ((part.code, field),):
                continue
            if whole.unit.dimension == UNKNOWN:
                is_more = whole.value > figure.value * (1 + TOLERANCE)
            else:
                is_alike = whole.unit.dimension == figure.unit.dimension
                is_more = is_alike and whole.size > figure.size * Fraction(1 + TOLERANCE)
            if is_more:
                used = described(wholes[0], whole)
                yield Reason.of("more-than-line", input=used, code=part.code, real=str(figure))


def _with_possible_lines(
    reading: Reading, codes: Collection[str]
) -> Iterator[tuple[Expression, set[str]]]:
    """Each term and the lines that it may mean. `5 % * (a + b)` is split if that settles it."""

    def possible(term: Expression) -> set[str]:
        used = ({code for code, _ in reading.chosen[leaf].equals} for leaf in leaves_in(term))
        users = [own for each in used if (own := each.intersection(codes))] or [set(codes)]
        return set.intersection(*users) or set.union(*users)

    for term in terms_of(reading.expression):
        parts = multiplied_out(term) if len(possible(term)) > 1 else [term]
        is_settled = all(len(possible(part)) == 1 for part in parts)
        yield from ((each, possible(each)) for each in (parts if is_settled else [term]))


def _named_in_sources(
    codes: Collection[str], meanings: Collection[Meaning], context: ValidationContext
) -> set[str]:
    """The codes that a term's concepts mention, which narrow down what it may mean."""
    paths = {place.source for each in meanings if not each.equals for place in each.places}
    texts = [context.files[path].read_body() for path in paths & context.files.keys()]
    return {
        code
        for code in codes
        if any(re.search(rf"(?<![\w-]){re.escape(code)}(?![\w-])", text) for text in texts)
    }


def _converts_by_quantity(part: Part, unit: Unit) -> bool:
    """Money per month becomes a year's by 12, which is the quantity of a line of 12 months."""
    meanings = [part.chosen[leaf] for leaf in leaves_in(part.expression)]
    figures = [meaning.unit for meaning in meanings if meaning.origin != "conversion"]
    return any(
        unit[name] > 0
        and part.line.quantity == times > 1
        and any(figure[name] < 0 for figure in figures)
        and not any(figure[name] > 0 for figure in figures)
        for name, times in IN_A_YEAR.items()
    )


def _prices_of(part: Part, unit: Unit, currency: str) -> Iterator[Leaf]:
    """The numbers that put a price on the line's unit. For things that are counted, that is any
    money that multiplies the line's quantity."""
    price = price_unit(unit, currency).dimension
    for term in terms_of(part.expression):
        counts_them = part._replace(expression=term).using("quantity")
        if price and (unit.dimension or (counts_them and not unit.only(IN_A_YEAR))):
            yield from (
                leaf for leaf in leaves_in(term) if part.chosen[leaf].unit.dimension == price
            )
