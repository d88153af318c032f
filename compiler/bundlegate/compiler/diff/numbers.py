"""Changes to the cost lines, the bands and the ceiling."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal

from bundlegate.base.phrases import (
    format_grouped,
    format_money,
    format_number,
    join_names,
    pluralise,
)
from bundlegate.base.record import to_cents
from bundlegate.compiler.diff.files import field_edits, or_edited
from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle
from bundlegate.formats.costs import Band, Baseline, Candidate, CostLine
from bundlegate.formats.diff import Change
from bundlegate.validator.ceiling import ceiling, saving_share

# Every field is compared, also one that is added later. These have a message of their own.
_TOLD_APART = ("quantity", "unit_cost", "dimension", "unit", "max_saving_share", "period", "items")
_LINE_FIELDS = [name for name in CostLine.model_fields if name not in _TOLD_APART]
_BASELINE_FIELDS = [name for name in Baseline.model_fields if name not in _TOLD_APART]


def number_changes(old: Bundle | None, new: Bundle) -> Iterator[Change]:
    yield from or_edited(_baseline_file_changes(old, new), old, new, BASELINE)
    yield from or_edited(_candidate_file_changes(old, new), old, new, CANDIDATE)


def _baseline_file_changes(old: Bundle | None, new: Bundle) -> Iterator[Change]:
    before = old.baseline.value if old and old.baseline else None
    after = new.baseline.value if new.baseline else None
    if before and after:
        yield from _baseline_changes(before, after, _bands(new))
    elif before:
        message = f"{_lost(BASELINE, new)}, so no claim is held against a ceiling"
        yield Change("cost-total", BASELINE, message, needs_review=True)
    elif after:
        message = (
            f"a new baseline: {pluralise(len(after.items), 'cost line')}, {_total(after)},"
            f" max_saving_share {format_number(after.max_saving_share)}"
        )
        yield Change(
            "saving-share", BASELINE, message, None, format_number(after.max_saving_share), True
        )


def _candidate_file_changes(old: Bundle | None, new: Bundle) -> Iterator[Change]:
    if old and old.candidate and new.candidate:
        yield from _candidate_changes(old.candidate.value, new.candidate.value)
    elif old and old.candidate:
        had_bands = bool(_bands(old))
        message = _lost(CANDIDATE, new) + ", and its price bands go with it" * had_bands
        yield Change("candidate", CANDIDATE, message, needs_review=had_bands)
    elif old and new.candidate:
        what = "loads again" if CANDIDATE in old.files else "is new"
        yield Change("candidate", CANDIDATE, f"{CANDIDATE} {what}")


def _lost(name: str, bundle: Bundle) -> str:
    return f"{name} {'no longer loads' if name in bundle.files else 'is gone'}"


def _bands(bundle: Bundle) -> Mapping[str, Band]:
    return bundle.candidate.value.assumptions if bundle.candidate else {}


def _baseline_changes(old: Baseline, new: Baseline, bands: Mapping[str, Band]) -> Iterator[Change]:
    if old.max_saving_share != new.max_saving_share:
        shares = format_number(old.max_saving_share), format_number(new.max_saving_share)
        raised = new.max_saving_share > old.max_saving_share
        message = f"max_saving_share {shares[0]} → {shares[1]}"
        message += ", which raises every ceiling" * raised
        yield Change("saving-share", "max_saving_share", message, *shares, raised)
    if old.period != new.period:
        message = f"period {old.period} → {new.period}"
        yield Change("cost-total", "period", message, old.period, new.period, needs_review=True)
    for code in {**old.items, **new.items}:
        before, after = old.items.get(code), new.items.get(code)
        lines = _line(before), _line(after)
        if lines[0] != lines[1]:
            effect = _effect(before, after, new, code in bands)
            was, now = (_line(each, format_grouped) or "no line" for each in (before, after))
            message = f"{code}: {was} → {now}"
            yield Change("cost-line", code, message + effect, *lines, bool(effect))
        if before and after and before.max_saving_share != after.max_saving_share:
            raised = saving_share(after, new) > saving_share(before, old)
            [edit] = field_edits(before, after, ["max_saving_share"])
            message = f"{code}: {edit}" + ", which raises its ceiling" * raised
            yield Change("saving-share", code, message, needs_review=raised)
        for edit in field_edits(before, after, ["unit"]) if before and after else ():
            yield Change("unit", code, f"{code}: {edit}", needs_review=True)
        if before and after and (labels := join_names(field_edits(before, after, _LINE_FIELDS))):
            yield Change("cost-line", code, f"{code}: {labels}")
    if edits := join_names(field_edits(old, new, _BASELINE_FIELDS)):
        in_other_money = old.currency != new.currency
        yield Change(
            "cost-total", BASELINE, f"the baseline changed: {edits}", needs_review=in_other_money
        )
    totals = _total(old), _total(new)
    if totals[0] != totals[1]:
        was, now = (format_money(each.total, each.currency) for each in (old, new))
        yield Change("cost-total", "", f"baseline total: {was} → {now}", *totals)


def _candidate_changes(old: Candidate, new: Candidate) -> Iterator[Change]:
    for code in {**old.assumptions, **new.assumptions}:
        before, after = old.assumptions.get(code), new.assumptions.get(code)
        if before != after:
            # Without a band a claim meets no P90, and a proposal may bring its own.
            raised = bool(before and (not after or after[0] > before[0] or after[1] > before[1]))
            bands = _band(before), _band(after)
            message = f"{code}: price band {bands[0] or 'none'} → {bands[1] or 'none'}"
            yield Change("band", code, message + ", which can raise P90" * raised, *bands, raised)
    fields = [name for name in Candidate.model_fields if name != "assumptions"]
    if edits := join_names(field_edits(old, new, fields)):
        yield Change("candidate", CANDIDATE, f"the projected candidate changed: {edits}")


def _effect(old: CostLine | None, new: CostLine | None, baseline: Baseline, has_band: bool) -> str:
    """How the change to a line allows a higher claim; empty if it does not."""
    if new and ceiling([new], baseline) > ceiling([old] if old else [], baseline):
        return ", which raises its ceiling"
    # P90 takes its prices from the band, so there a lower unit cost makes up for nothing.
    if old and new and has_band and new.quantity > old.quantity:
        return ", which can raise P90"
    return ""


def _line(line: CostLine | None, write: Callable[[Decimal], str] = format_number) -> str | None:
    if line is None:
        return None
    quantity, price = write(line.quantity), write(line.unit_cost)
    figures = f"{quantity} × {price} = {write(to_cents(line.total))}"
    return f"{figures} ({line.dimension})" if line.dimension else figures


def _total(baseline: Baseline) -> str:
    return f"{format_number(to_cents(baseline.total))} {baseline.currency}"


def _band(band: Band | None) -> str | None:
    return band and f"{format_number(band[0])}–{format_number(band[1])}"
