"""Holds the cost lines that a claim states against the baseline's."""

from collections.abc import Iterator
from decimal import Decimal

from bundlegate.base.phrases import Suggest, did_you_mean, format_number
from bundlegate.formats.costs import AffectedItem, Baseline

TOLERANCE = Decimal("0.05")


def unknown_code(code: str, baseline: Baseline, suggest: Suggest = did_you_mean) -> str:
    return f"unknown cost code '{code}': the baseline has no such line." + suggest(
        code, baseline.items
    )


def mismatches(
    item: AffectedItem, baseline: Baseline, suggest: Suggest = did_you_mean
) -> Iterator[tuple[str, str]]:
    """Each field in which the item is off the baseline, with the reason."""
    line = baseline.items.get(item.code)
    if line is None:
        yield "code", unknown_code(item.code, baseline, suggest)
        return
    for field in ("quantity", "unit_cost"):
        stated, real = getattr(item, field), getattr(line, field)
        if abs(stated - real) > real * TOLERANCE:
            reason = f"is more than {TOLERANCE:.0%} off the baseline's {format_number(real)}"
            yield field, f"{item.code}: {field} {format_number(stated)} {reason}"
