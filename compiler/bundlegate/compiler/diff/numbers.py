"""Changes to the cost lines, the bands and the ceiling."""

from collections.abc import Iterator

from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle
from bundlegate.formats.costs import Band, Baseline, Candidate, CostLine
from bundlegate.formats.diff import Change
from bundlegate.formats.phrases import counted, listed, plain
from bundlegate.formats.record import to_cents

_LABELS = ("unit", "description", "source")


def number_changes(old: Bundle | None, new: Bundle) -> Iterator[Change]:
    before = old.baseline.value if old and old.baseline else None
    after = new.baseline.value if new.baseline else None
    if before and after:
        yield from _baseline_changes(before, after)
    elif before:
        yield Change("cost-total", BASELINE, f"{BASELINE} is gone, or no longer loads")
    elif after:
        message = (
            f"a new baseline: {counted(len(after.items), 'cost line')}, {_total(after)},"
            f" max_saving_share {plain(after.max_saving_share)}"
        )
        yield Change("saving-share", BASELINE, message, None, plain(after.max_saving_share), True)
    if old and old.candidate and new.candidate:
        yield from _candidate_changes(old.candidate.value, new.candidate.value)
    elif old and (old.candidate or new.candidate):
        what = "is new, or loads again" if new.candidate else "is gone, or no longer loads"
        yield Change("candidate", CANDIDATE, f"{CANDIDATE} {what}")


def _baseline_changes(old: Baseline, new: Baseline) -> Iterator[Change]:
    if old.max_saving_share != new.max_saving_share:
        shares = plain(old.max_saving_share), plain(new.max_saving_share)
        raised = new.max_saving_share > old.max_saving_share
        message = f"max_saving_share {shares[0]} → {shares[1]}"
        message += ", which raises every ceiling" * raised
        yield Change("saving-share", "max_saving_share", message, *shares, raised)
    for code in {**old.items, **new.items}:
        before, after = old.items.get(code), new.items.get(code)
        lines = _line(before), _line(after)
        if lines[0] != lines[1]:
            raised = (after.total if after else 0) > (before.total if before else 0)
            message = f"{code}: {lines[0] or 'no line'} → {lines[1] or 'no line'}"
            message += ", which raises its ceiling" * raised
            yield Change("cost-line", code, message, *lines, raised)
        if before and after and (labels := _changed_labels(before, after)):
            yield Change("cost-line", code, f"{code}: {labels}")
    totals = _total(old), _total(new)
    if totals[0] != totals[1]:
        yield Change("cost-total", "", f"baseline total: {totals[0]} → {totals[1]}", *totals)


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
    if changed := [name for name in fields if getattr(old, name) != getattr(new, name)]:
        yield Change("candidate", CANDIDATE, f"the projected candidate changed: {listed(changed)}")


def _changed_labels(old: CostLine, new: CostLine) -> str:
    labels = ((name, getattr(old, name), getattr(new, name)) for name in _LABELS)
    return listed(f"{name} {a or 'none'} → {b or 'none'}" for name, a, b in labels if a != b)


def _line(line: CostLine | None) -> str | None:
    if line is None:
        return None
    figures = f"{plain(line.quantity)} × {plain(line.unit_cost)} = {plain(to_cents(line.total))}"
    return f"{figures} ({line.dimension})" if line.dimension else figures


def _total(baseline: Baseline) -> str:
    return f"{plain(to_cents(baseline.total))} {baseline.currency}"


def _band(band: Band | None) -> str | None:
    return band and f"{plain(band[0])}–{plain(band[1])}"
