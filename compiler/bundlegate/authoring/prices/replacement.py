"""Puts a derived baseline in the place of an earlier one, and keeps what people set by hand."""

import re
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from bundlegate.authoring.prices.cost_lines import CODE_FROM_A_ROW
from bundlegate.authoring.prices.sheet_options import refusal
from bundlegate.base.errors import Refusal
from bundlegate.formats.bundle import CANDIDATE, MANDATE
from bundlegate.formats.costs import Baseline, Candidate, CostLine
from bundlegate.formats.derivation import BaselineChanges
from bundlegate.formats.mandate import Mandate

_ROW_OF_A_SHEET = re.compile(r".*, rows? \d+(?:, \d+)*")
_DOWN, _UP = Context(prec=8, rounding=ROUND_FLOOR), Context(prec=8, rounding=ROUND_CEILING)


def merge_baselines(earlier: Baseline, derived: Baseline) -> Baseline:
    """Take what the sheet states. Every other field, and every line added by hand, stays."""
    items = {
        code: _updated(earlier.items[code], line) if _is_in(earlier, code, line) else line
        for code, line in derived.items.items()
    }
    added = _added_by_hand(earlier, derived)
    if added and earlier.currency != derived.currency:
        raise refusal(
            f"the sheet is in {derived.currency}, but lines that were added by hand are in"
            f" {earlier.currency}",
            added,
            "Convert them and change the baseline's `currency`, or remove them.",
        )
    items |= {code: earlier.items[code] for code in added}
    return earlier.model_copy(
        update={"project_id": derived.project_id, "currency": derived.currency, "items": items}
    )


def changes_between(earlier: Baseline, derived: Baseline) -> BaselineChanges:
    kept = _added_by_hand(earlier, derived)
    return BaselineChanges(
        kept=kept,
        removed=[
            code
            for code, line in earlier.items.items()
            if not _is_in(derived, code, line) and code not in kept
        ],
        overwritten=list(_overwritten(earlier, derived)),
    )


def refuse_removing_lines_in_use(
    removed: set[str], candidate: Candidate | None, mandate: Mandate | None
) -> None:
    users = [(CANDIDATE, candidate.codes)] if candidate else []
    if mandate:
        users += [(f"'{it.id}' in {MANDATE}", it.affected_codes) for it in mandate.approaches]
    cases = [f"{code}, by {user}" for user, codes in users for code in codes if code in removed]
    if cases:
        raise refusal(
            "the sheet lacks cost lines that the bundle uses",
            cases,
            "Change the codes there; or, to keep such a line, delete its `source` in the baseline.",
        )


def repriced(candidate: Candidate, earlier: Baseline, baseline: Baseline) -> Candidate:
    """The candidate on the new baseline's lines. Each band moves in proportion to its price."""
    items, old_prices = [], {code: line.unit_cost for code, line in earlier.items.items()}
    changed = {
        code: line
        for code, line in baseline.items.items()
        if (before := earlier.items.get(code))
        and (before.quantity, before.unit_cost) != (line.quantity, line.unit_cost)
    }
    for item in candidate.affected_items:
        if line := changed.get(item.code):
            if not line.total:
                raise Refusal(f"{CANDIDATE} saves on {item.code}, which the sheet has at zero")
            old_prices[item.code] = item.unit_cost or old_prices[item.code]
            item = item.model_copy(update={"quantity": line.quantity, "unit_cost": line.unit_cost})
        items.append(item)
    bands = {}
    for code, (low, high) in candidate.assumptions.items():
        if code in earlier.items and not _is_in(baseline, code, earlier.items[code]):
            continue
        if code in changed and (new := changed[code].unit_cost) != (old := old_prices[code]):
            if old:
                low, high = _DOWN.divide(low * new, old), _UP.divide(high * new, old)
            low, high = min(low, new), max(high, new)
        bands[code] = (low, high)
    update = {"assumptions": bands} if candidate.assumptions else {}
    return candidate.model_copy(update={"affected_items": tuple(items), **update})


def _is_in(baseline: Baseline, code: str, line: CostLine) -> bool:
    """Whether a baseline has this item. A code made from a row's number may now be another's."""
    if code not in baseline.items:
        return False
    return (
        not CODE_FROM_A_ROW.fullmatch(code) or baseline.items[code].description == line.description
    )


def _updated(earlier: CostLine, derived: CostLine) -> CostLine:
    return earlier.model_copy(update=derived.model_dump(exclude_defaults=True))


def _added_by_hand(earlier: Baseline, derived: Baseline) -> list[str]:
    return [
        code
        for code, line in earlier.items.items()
        if code not in derived.items and not _ROW_OF_A_SHEET.fullmatch(line.source or "")
    ]


def _overwritten(earlier: Baseline, derived: Baseline) -> Iterator[str]:
    """What the sheet states otherwise, apart from its figures. A person may have set it."""
    if earlier.currency != derived.currency:
        yield f"the currency {earlier.currency} becomes {derived.currency}"
    for code, line in derived.items.items():
        for field in ("unit", "description") if _is_in(earlier, code, line) else ():
            old, new = getattr(earlier.items[code], field), getattr(line, field)
            if old and new and old != new:
                yield f"{code}: the {field} '{old}' becomes '{new}'"
