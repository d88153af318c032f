"""The arithmetic on a baseline that lint and the validator share. It needs no pydantic."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING

from bundlegate.base.phrases import Suggest, did_you_mean, format_number

if TYPE_CHECKING:
    from bundlegate.formats.costs import AffectedItem, CostLine

BASELINE_TOLERANCE = Decimal("0.05")


class CostArithmetic:
    if TYPE_CHECKING:
        max_saving_share: Decimal
        items: Mapping[str, CostLine]

    def ceiling(self, codes: Iterable[str]) -> Decimal:
        """The most that may be saved on these lines, at baseline prices."""
        return self.max_saving_share * sum(self.items[code].total for code in codes)

    def unknown_code(self, code: str, suggest: Suggest = did_you_mean) -> str:
        return f"unknown cost code '{code}': the baseline has no such line." + suggest(
            code, self.items
        )

    def mismatches(
        self, item: "AffectedItem", suggest: Suggest = did_you_mean
    ) -> Iterator[tuple[str, str]]:
        """Each field in which the item is off the baseline, with the reason."""
        line = self.items.get(item.code)
        if line is None:
            yield "code", self.unknown_code(item.code, suggest)
            return
        for field in ("quantity", "unit_cost"):
            stated, real = getattr(item, field), getattr(line, field)
            if abs(stated - real) > real * BASELINE_TOLERANCE:
                reason = (
                    f"is more than {BASELINE_TOLERANCE:.0%} off"
                    f" the baseline's {format_number(real)}"
                )
                yield field, f"{item.code}: {field} {format_number(stated)} {reason}"
