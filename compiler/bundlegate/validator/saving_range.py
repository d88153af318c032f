"""The range of a saving, as its inputs vary in their ranges and its prices in their bands."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from bundlegate.base.record import to_cents
from bundlegate.formats.costs import Band
from bundlegate.formats.proposal import SavingRange
from bundlegate.validator.expression import Leaf, evaluate, leaves_in
from bundlegate.validator.line_savings import Part
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.risk import DECILES, SEED

DRAWS = 20_001


class _Variable(NamedTuple):
    """Something that varies. Every number that stands for it moves with it."""

    low: float
    high: float
    identity: str


def saving_range(parts: list[Part], bands: Mapping[str, Band]) -> SavingRange | None:
    """None if nothing is known to vary. Each variable is uniform, and independent of the rest."""
    names: dict[_Variable, str] = {}
    for part in parts:
        for leaf in leaves_in(part.expression):
            if varying := _variable(part.chosen[leaf], part, bands):
                names.setdefault(varying[0], leaf.text)
    if not names:
        return None
    if len(names) == 1 and (deciles := _of_one_variable(parts, bands, *names)):
        [driver] = names
    elif simulated := _simulated(parts, bands, sorted(names)):
        deciles, driver = simulated
    else:
        return None
    p10, p50, p90 = (to_cents(Decimal(float(decile))) for decile in deciles)
    return SavingRange(p10=p10, p50=p50, p90=p90, driver=names[driver])


def _of_one_variable(
    parts: list[Part], bands: Mapping[str, Band], variable: _Variable
) -> list[float] | None:
    """The deciles of a saving that only rises or only falls with it. That is the usual case, is
    exact, and spares a small bundle's lint the import of numpy."""
    low, high, _ = variable
    steps = (low + (high - low) * tenths / 10 for tenths in range(11))
    try:
        savings = [_saving(parts, bands, {variable: step}, float) for step in steps]
    except ArithmeticError:
        return None
    rising = sorted(savings)
    return rising[1::4] if rising in (savings, savings[::-1]) else None


def _simulated(
    parts: list[Part], bands: Mapping[str, Band], variables: list[_Variable]
) -> tuple[list[float], _Variable] | None:
    """The deciles, and the variable that moves the saving most."""
    import numpy

    def saving(values: Mapping[_Variable, Any]) -> Any:
        return _saving(parts, bands, values, numpy.float64)

    # Each is swept evenly, in an order of its own.
    shuffled = numpy.random.default_rng(SEED).permutation
    draws = {each: shuffled(numpy.linspace(each.low, each.high, DRAWS)) for each in variables}
    with numpy.errstate(all="ignore"):
        savings = saving(draws)
        swings = {each: numpy.ptp(saving({each: numpy.array(each[:2])})) for each in draws}
    savings = savings[numpy.isfinite(savings)]
    if not savings.size:
        return None
    return list(numpy.quantile(savings, DECILES)), max(swings, key=swings.__getitem__)


def _saving(
    parts: list[Part], bands: Mapping[str, Band], values: Mapping[_Variable, Any], number: Any
) -> Any:
    """With these values for some of the variables, and every other figure made a `number`."""

    def on(part: Part) -> Any:
        def value_of(leaf: Leaf) -> Any:
            variable, times = _variable(part.chosen[leaf], part, bands) or (None, 0.0)
            if variable and variable in values:
                return values[variable] * times
            return number(part.chosen[leaf].value)

        return evaluate(part.expression, value_of, float)

    return sum(map(on, parts))


def _variable(
    meaning: Meaning, part: Part, bands: Mapping[str, Band]
) -> tuple[_Variable, float] | None:
    """What a number varies with, and what to multiply that by to get the number."""
    is_priced = {(part.code, "unit_cost"), (part.code, "total")}.intersection(meaning.equals)
    band = bands.get(part.code)
    if is_priced and band and band[0] < band[1] and part.line.unit_cost:
        # Lines with the same price in the same band, such as electricity, move together.
        variable = _Variable(float(band[0]), float(band[1]), f"price {part.line.unit_cost:f}")
        return variable, float(meaning.value / part.line.unit_cost)
    if meaning.range and meaning.range[0] < meaning.range[1]:
        low, high = map(float, meaning.range)
        return _Variable(low, high, f"{meaning} {meaning.places[:1]}"), 1.0
    return None
