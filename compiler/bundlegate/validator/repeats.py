"""Finds a term or a factor that a calculation counts more often than its sources give it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod

from bundlegate.formats.reasons import Reason
from bundlegate.validator.expression import Chain, Expression, Leaf, leaves_in
from bundlegate.validator.figures.columns import TOTAL_ROW
from bundlegate.validator.inference import formula_of
from bundlegate.validator.meaning import Meaning

Chosen = Mapping[Leaf, Meaning]
Factors = tuple[tuple[str, Expression], ...]  # each with `*` or `/`
_MOST_TERMS = 200  # that brackets are opened into


def doubts_about_repeats(expression: Expression, chosen: Chosen) -> Iterator[Reason]:
    alike: dict[Hashable, list[Factors]] = defaultdict(list)
    signed = _terms(expression, chosen)
    yield from _totals_beside_their_rows([factors for sign, factors in signed if sign > 0], chosen)
    for sign, factors in signed:
        keys = [(how, _identity(factor, chosen)) for how, factor in factors]
        alike[sign, frozenset(Counter(keys).items())].append(factors)
        for key, times in Counter(keys).items():
            factor = factors[keys.index(key)][1]
            if times > 1 and not _has_places_for(times, factor, chosen, cells_only=False):
                yield Reason.of("repeated-factor", formula=formula_of(factor, chosen))
    for terms in alike.values():
        term = Chain((("*", Fraction(1)), *terms[0]))
        if len(terms) > 1 and terms[0] and not _has_places_for(len(terms), term, chosen):
            shown = formula_of(term, chosen).removeprefix("1 * ")
            yield Reason.of("repeated-term", formula=shown)


def _totals_beside_their_rows(added: Sequence[Factors], chosen: Chosen) -> Iterator[Reason]:
    """Doubt a table's total where another term has a row above it in the same column."""
    cells = [
        (at, place)
        for at, factors in enumerate(added)
        for how, factor in factors
        if how == "*" and isinstance(factor, Leaf) and not chosen[factor].equals
        for place in chosen[factor].places
        if place.column
    ]
    totals = [(at, place) for at, place in cells if TOTAL_ROW.search(place.row)]
    rows = [(at, place) for at, place in cells if not TOTAL_ROW.search(place.row)]
    for own, total in totals:
        if any(
            at != own and (row.source, row.column) == (total.source, total.column)
            for at, row in rows
            if (row.line or 0) < (total.line or 0)
        ):
            yield Reason.of("may-be-total", column=total.column, path=total.source, rows=total.row)


def _terms(expression: Expression, chosen: Chosen) -> list[tuple[int, Factors]]:
    """The signed terms, without conversions. A bracket that only adds is opened, so that
    `(a + a) * p` is seen through. A difference is one quantity, and stays closed."""
    if not isinstance(expression, Chain):
        is_figure = not isinstance(expression, Fraction) and chosen[expression].places
        return [(1, (("*", expression),) if is_figure or _is_assumed(expression, chosen) else ())]
    if not expression.is_product:
        return [
            (-own if sign == "-" else own, factors)
            for sign, operand in expression.operands
            for own, factors in _terms(operand, chosen)
        ]
    choices: list[list[Factors]] = []
    for how, operand in expression.operands:
        inner = _terms(operand, chosen)
        only_adds = all(sign > 0 and factors for sign, factors in inner)
        if inner == [(1, ())]:
            continue
        if how == "*" and only_adds and len(inner) * prod(map(len, choices)) <= _MOST_TERMS:
            choices.append([factors for _, factors in inner])
        else:
            choices.append([((how, operand),)])
    return [(1, sum(each, ())) for each in product(*choices)]


def _is_assumed(expression: Expression, chosen: Chosen) -> bool:
    return any(chosen[leaf].origin == "assumption" for leaf in leaves_in(expression))


def _identity(factor: Expression, chosen: Chosen) -> Hashable:
    """Equal for the same figures from the same places, in whatever scale they are written."""
    if isinstance(factor, Fraction):
        return factor
    if isinstance(factor, Chain):
        return frozenset((sign, _identity(each, chosen)) for sign, each in factor.operands)
    meaning = chosen[factor]
    if meaning.origin == "assumption":  # a doubt already
        return factor
    places = meaning.equals or [(p.source, p.line, p.start) for p in meaning.places]
    return meaning.size, meaning.unit.dimension, frozenset(places)


def _has_places_for(times: int, part: Expression, chosen: Chosen, cells_only: bool = True) -> bool:
    """Two rows of a table may hold equal terms, where prose mostly says one thing twice."""
    return any(
        sum(bool(place.column) or not cells_only for place in chosen[leaf].places) >= times
        for leaf in leaves_in(part)
        if not chosen[leaf].equals
    )
