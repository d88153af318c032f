"""Holds the cost lines that a claim states against the baseline's."""

from collections.abc import Iterator
from decimal import Decimal

from bundlegate.base.phrases import Suggest, did_you_mean
from bundlegate.formats.costs import AffectedItem, Baseline
from bundlegate.formats.reasons import Reason, suggestion

TOLERANCE = Decimal("0.05")


def unknown_code(code: str, baseline: Baseline, suggest: Suggest = did_you_mean) -> Reason:
    return Reason.of(
        "unknown-code", code=code, suggestion=suggestion(code, baseline.items, suggest)
    )


def mismatches(
    item: AffectedItem, baseline: Baseline, suggest: Suggest = did_you_mean
) -> Iterator[tuple[str, Reason]]:
    """Each field in which the item is off the baseline, with the reason."""
    line = baseline.items.get(item.code)
    if line is None:
        yield "code", unknown_code(item.code, baseline, suggest)
        return
    for field in ("quantity", "unit_cost"):
        stated, real = getattr(item, field), getattr(line, field)
        if abs(stated - real) > real * TOLERANCE:
            values = {"code": item.code, "field": field, "stated": stated, "real": real}
            yield field, Reason.of("off-baseline", **values)
