"""The spread of the ceiling when each price is uniform in its band."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from bundlegate.base.record import to_cents
from bundlegate.formats.costs import Band, Baseline, CostLine
from bundlegate.validator.ceiling import saving_share

SEED = 20270101
# The widest bands decide the sampling error. The rest get fewer draws, which are then repeated.
WIDE_BANDS = 6
WIDE_DRAWS = 1_000_000
NARROW_DRAWS = 20_000
DECILES = (0.1, 0.5, 0.9)


class Spread(NamedTuple):
    p10: Decimal
    p50: Decimal
    p90: Decimal


def simulate(
    lines: Mapping[str, CostLine], bands: Mapping[str, Band], baseline: Baseline | None
) -> Spread:
    lowest = Decimal(0)
    widths = []
    for code, line in lines.items():
        share = saving_share(line, baseline)
        low, high = bands.get(code, (line.unit_cost, line.unit_cost))
        lowest += share * line.quantity * low
        if high > low:
            widths.append(float(share * line.quantity * (high - low)))
    if not widths:
        return Spread(lowest, lowest, lowest)
    if len(widths) == 1:  # which is exact, and spares a small bundle's lint the import of numpy
        return Spread(*(to_cents(lowest + Decimal(widths[0] * share)) for share in DECILES))

    import numpy

    # Sorted, so that the order of the lines changes nothing. The widest is swept evenly.
    widest, *others = sorted(widths, reverse=True)
    random = numpy.random.default_rng(SEED).random
    above_lowest = numpy.linspace(0, widest, WIDE_DRAWS)
    for width in others[:WIDE_BANDS]:
        above_lowest += width * random(WIDE_DRAWS)
    narrow = sum(width * random(NARROW_DRAWS) for width in others[WIDE_BANDS:])
    above_lowest += numpy.resize(narrow, above_lowest.size)
    deciles = numpy.quantile(above_lowest, DECILES)
    return Spread(*(to_cents(lowest + Decimal(float(decile))) for decile in deciles))
