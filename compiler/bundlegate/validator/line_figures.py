"""A cost line's quantity, unit cost and total, as quantities with units."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache

from bundlegate.base.phrases import format_number
from bundlegate.formats.bundle import BASELINE, CANDIDATE
from bundlegate.formats.costs import CostLine
from bundlegate.formats.proposal import LineFigure, Place
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.figures.unit_phrases import unit_in_label
from bundlegate.validator.figures.vocabulary import Dialect, Units
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import COUNT, IN_A_YEAR, MONTH, QUARTER, YEAR, Unit, money


def units_of(line: CostLine, currency: str) -> Units:
    """What the quantity is counted in. Its period is the baseline's, so `kWh/år` is kWh."""
    units = unit_in_label(line.unit or "", Dialect(currency), is_unit=True) or (COUNT,)
    return tuple(
        (unit * unit.period.below).named(unit.name.partition("/")[0]) if unit.period.below else unit
        for unit in units
    )


def price_unit(unit: Unit, currency: str) -> Unit:
    """A day or a week is a count, so its price is not money for a period."""
    return money(currency) / (COUNT if unit["day"] or unit["week"] else unit)


@lru_cache(maxsize=256)  # every number in a calculation asks for them
def figures_of(code: str, line: CostLine, currency: str) -> tuple[Meaning, ...]:
    """Without their places, which take time to look up."""
    return tuple(_figures_of(code, line, currency))


def _figures_of(code: str, line: CostLine, currency: str) -> Iterator[Meaning]:
    for unit in units_of(line, currency):
        yield Meaning(line.quantity, unit, "line", equals=((code, "quantity"),))
        price = price_unit(unit, currency)
        yield Meaning(line.unit_cost, price, "line", equals=((code, "unit_cost"),))
        if unit["day"] or unit["week"]:  # so that it can be set against another price per day
            yield Meaning(
                line.unit_cost, money(currency) / unit, "line", equals=((code, "unit_cost"),)
            )
    yield Meaning(line.total, money(currency), "line", equals=((code, "total"),))


def placed(figure: Meaning, line: CostLine, context: ValidationContext) -> Meaning:
    """A figure from `figures_of`, with its place in the baseline."""
    [(code, field)] = figure.equals
    file = context.number_files.get(BASELINE)
    keys = ("items", code) if field == "total" else ("items", code, field)
    name = f"{code} ({line.description})" if line.description else code
    place = Place(
        source=BASELINE,
        line=file.position(*keys)[0] if file else 1,
        quote=f"{name}: {field} {figure}",
        words=format_number(figure.value),
        code=code,
    )
    return figure._replace(places=(place,))


def in_candidate(value: Decimal, context: ValidationContext) -> Iterator[Meaning]:
    """The quantities, prices and band ends of `validator-input.json`. Its claim is no figure."""
    candidate, file = context.candidate, context.number_files.get(CANDIDATE)
    if not candidate or not file:
        return
    stated: list[tuple[str, str, Decimal, tuple[str | int, ...]]] = [
        (item.code, field, getattr(item, field), ("affected_items", at, field))
        for at, item in enumerate(candidate.affected_items)
        for field in ("quantity", "unit_cost")
    ]
    for code, band in candidate.assumptions.items():
        stated += [(code, "band", end, ("assumptions", code, at)) for at, end in enumerate(band)]
    for code, field, _, keys in (each for each in stated if each[2] == value):
        line = context.baseline.items.get(code) if context.baseline else None
        for unit in units_of(line, context.currency) if line else (COUNT,):
            own = unit if field == "quantity" else price_unit(unit, context.currency)
            figure = Meaning(value, own, "figure")
            quote, at = f"{code}: {field} {figure}", file.position(*keys)[0]
            yield figure._replace(
                places=(Place(source=CANDIDATE, line=at, quote=quote, code=code),)
            )


def recognised(meaning: Meaning, lines: Mapping[str, CostLine], currency: str) -> Meaning:
    """Notes which of the lines' figures a meaning is equal to, wherever it was found."""
    equals: list[tuple[str, LineFigure]] = []
    for code, line in lines.items():
        for figure in figures_of(code, line, currency):
            if _is_same(meaning, figure):
                equals += figure.equals
    return meaning._replace(equals=tuple(dict.fromkeys(equals)))


def _is_same(meaning: Meaning, figure: Meaning) -> bool:
    if meaning.unit.dimension != figure.unit.dimension or meaning.unit.is_share:
        return False
    per, [(_, field)] = meaning.unit.period.below, figure.equals
    size = meaning.size
    if per in (MONTH, QUARTER) and not figure.unit.period.below:  # a year's, given by the month
        size, per = size * IN_A_YEAR["month" if per == MONTH else "quarter"], YEAR
    if per not in (COUNT, YEAR, figure.unit.period.below):
        return False
    if field == "total":  # which prose rounds to whole kroner
        return abs(size - figure.size) < 1
    # A lump sum's quantity is 1, and to multiply by 1 says nothing of it.
    is_telling = field != "quantity" or figure.value != 1 or meaning.origin == "line"
    counts_alike = meaning.unit.period.above.only(IN_A_YEAR) in (COUNT, figure.unit.period.above)
    return size == figure.size and is_telling and counts_alike
