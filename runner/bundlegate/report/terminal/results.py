"""A measured result, for a person and for a program."""

from collections.abc import Iterator, Sequence
from typing import Any

from bundlegate.base.phrases import PERIODS, format_grouped, format_whole, join_names
from bundlegate.formats.claim import Recurs
from bundlegate.formats.result import MeasuredResult, MeterReport
from bundlegate.report.terminal.text import printable, styled

_METHODS = {
    "degree_days": "use per day was fitted on heating degree days (base 17 °C)",
    "like_months": "like calendar months were compared",
}


def result_text(
    result: MeasuredResult, replaced: Sequence[MeasuredResult], recurs: Recurs
) -> Iterator[str]:
    currency = result.measures[0].proposal.currency
    rate = "" if result.rate is None else f", which is {result.rate:.1%} of the claim"
    caveats = "".join(f"; {caveat}" for caveat in result.caveats)
    unit = f"{currency} {PERIODS[recurs]}"
    yield styled(printable(f"Saved {format_whole(result.saving)} {unit}{rate}{caveats}"), "bold")
    for share in result.measures:
        on = share.proposal
        yield printable(f"  {on.project_id}: {on.measure} ({on.verdict_id})")
        yield (
            f"    claimed {format_whole(on.claimed_saving_nok)},"
            f" expected {format_whole(share.expected)}, measured {format_whole(share.saving)}"
        )
    if result.meter:
        yield from map(printable, _meter_text(result.meter, currency))
    yield printable(_lesson(result))
    for earlier in replaced:
        was = f"{format_whole(earlier.saving)} {unit}"
        yield printable(f"It replaces the result of {was} that {earlier.by} recorded.")


def result_json(result: MeasuredResult) -> dict[str, Any]:
    record = result.model_dump(mode="json")
    metered = record["meter"] or {}
    return {
        "saved": record["saving"],
        "currency": result.measures[0].proposal.currency,
        "rate": record["rate"],
        "teaches_a_rate": result.teaches_a_rate,
        **{key: metered.get(key) for key in MeterReport.model_fields},
        "weather_corrected": result.meter and result.meter.weather_corrected,
        "measures": [
            {
                **{key: share["proposal"][key] for key in ("project_id", "approach_id")},
                "verdict_id": share["proposal"]["verdict_id"],
                "claimed": share["proposal"]["claimed_saving_nok"],
                "expected": share["expected"],
                "saved": share["saving"],
            }
            for share in record["measures"]
        ],
        **{key: record[key] for key in ("by", "reason", "given_at", "replaces")},
    }


def _meter_text(meter: MeterReport, currency: str) -> Iterator[str]:
    unit, share = meter.unit, "" if meter.uncertainty is None else f" (±{meter.uncertainty:.0%})"
    prices = join_names(dict.fromkeys(map(format_grouped, meter.unit_costs)))
    yield (
        f"  Meter:  {format_whole(meter.saved_quantity)} {unit} a year saved, of"
        f" {format_whole(meter.baseline_quantity)} {unit}"
    )
    margin = f"±{format_whole(meter.margin)} {unit}{share} at 90% confidence"
    if not meter.weather_corrected:
        margin = f"unknown without temperatures. Apart from the weather, {margin}"
    yield f"  Uncertainty:  {margin}; CV(RMSE) {meter.cv_rmse:.1%}"
    yield f"  Price:  {prices} {currency} per {unit}, as when it was proposed"
    yield (
        f"  Method:  {_METHODS[meter.method]}; {meter.days_before} days before the work and"
        f" {meter.days_after} after"
    )
    yield from (f"  Note:  {note}" for note in meter.notes)


def _lesson(result: MeasuredResult) -> str:
    types = list(dict.fromkeys(filter(None, (s.proposal.measure_type for s in result.measures))))
    if not result.teaches_a_rate or result.rate is None:
        return "It counts in the totals, but changes nothing that is expected of other measures."
    if not types:
        return "The measure has no measure_type, so its rate is not applied to any other."
    return (
        f"Unreviewed measures of the type {join_names(types)} in the same project are now expected"
        f" to save {max(result.rate, 0):.1%} of their claim."
    )
