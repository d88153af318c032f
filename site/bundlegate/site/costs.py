"""A cost baseline as the site lists it."""

from decimal import Decimal
from typing import TYPE_CHECKING

from bundlegate.site.addresses import numbered, url
from bundlegate.site.page import ROWS_PER_PAGE
from bundlegate.validator.ceiling import ceiling

if TYPE_CHECKING:
    from bundlegate.formats.costs import Baseline


class Costs:
    def __init__(self, baseline: "Baseline", address: str) -> None:
        self.baseline, self.address = baseline, address
        self.codes = sorted(baseline.items, key=lambda code: -baseline.items[code].total)
        self.places = {code: place for place, code in enumerate(self.codes)}
        self.total: Decimal = baseline.total
        self.ceiling = ceiling(baseline.items.values(), baseline)

    def ceiling_of(self, code: str) -> Decimal:
        return ceiling([self.baseline.items[code]], self.baseline)

    def href(self, code: str | None) -> str:
        """To the line's row, or to the list if it has none."""
        if code not in self.places:
            return url(self.address)
        place = self.places[code]
        return f"{url(numbered(self.address, place // ROWS_PER_PAGE + 1))}#line:{place + 1}"
