"""A cost baseline as the site lists it."""

from decimal import Decimal
from typing import TYPE_CHECKING

from bundlegate.site.addresses import list_page_address, url
from bundlegate.site.page import ROWS_PER_PAGE

if TYPE_CHECKING:
    from bundlegate.formats.costs import Baseline


class CostTable:
    """The cost lines with the largest first, and the address of each one's row."""

    def __init__(self, baseline: "Baseline", address: str) -> None:
        self.baseline, self.address = baseline, address
        self.codes = sorted(baseline.items, key=lambda code: -baseline.items[code].total)
        self.positions = {code: place for place, code in enumerate(self.codes)}
        self.total: Decimal = baseline.total
        self.ceiling = self.ceiling_of(*baseline.items)

    def ceiling_of(self, *codes: str) -> Decimal:
        from bundlegate.validator.ceiling import ceiling  # pydantic, which other sites do without

        return ceiling([self.baseline.items[code] for code in codes], self.baseline)

    def href(self, code: str | None, field: str = "") -> str:
        """The URL of a cost line's row or one cell of it, or of the table if it lacks the code."""
        if code not in self.positions:
            return url(self.address)
        place = self.positions[code]
        page = url(list_page_address(self.address, place // ROWS_PER_PAGE + 1))
        return f"{page}#line:{place + 1}" + (f":{field}" if field else "")
