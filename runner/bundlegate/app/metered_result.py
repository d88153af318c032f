"""Reads a meter's files, and values the saving at the prices that the measures were proposed at."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from bundlegate.app.results import MeterFiles
from bundlegate.authoring.meters.readings_file import read_meter
from bundlegate.authoring.meters.temperature_file import read_temperatures
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import format_grouped, join_names
from bundlegate.formats.result import MeterReport
from bundlegate.formats.verdict import PricedLine, ProposalSummary
from bundlegate.measures.economics import two_decimals
from bundlegate.measures.meters.readings import Meter
from bundlegate.measures.meters.saving import (
    Installation,
    MeteredSaving,
    metered_saving,
    share_by_expected,
)

_USUAL_UNIT = "kWh"
_DOUBTFUL_FACTOR = 2  # between the meter's yearly use and the cost lines' quantity
_IMPOSSIBLE_FACTOR = 300  # Wh for kWh, or kWh for MWh


def metered_shares(
    files: MeterFiles, proposals: Sequence[ProposalSummary], expected: Mapping[str, Decimal]
) -> tuple[dict[str, Decimal], MeterReport]:
    """Give each measure's saving by its verdict id, and how that was worked out."""
    installed = _installation(files.installed)
    meter = _read_in_a_lines_unit(files, proposals)
    temperatures = read_temperatures(files.temperatures) if files.temperatures else None
    metered = metered_saving(meter, installed, temperatures)
    lines = {each.verdict_id: _metered_lines(each, meter.unit) for each in proposals}
    quantities = share_by_expected(metered.saved_quantity, expected)
    shares = {id: two_decimals(quantities[id] * own[0].unit_cost) for id, own in lines.items()}
    on_meter = {
        (each.project_id, line.code): line for each in proposals for line in lines[each.verdict_id]
    }
    unmetered = [
        line.code for each in proposals for line in each.lines if line not in lines[each.verdict_id]
    ]
    notes = [note.message for note in metered.notes]
    notes += _notes_on_lines(metered, list(on_meter.values()), unmetered)
    return shares, MeterReport(
        method=metered.method,
        unit=metered.unit,
        saved_quantity=metered.saved_quantity,
        baseline_quantity=metered.baseline_quantity,
        margin=metered.margin,
        uncertainty=None if metered.uncertainty is None else round(Decimal(metered.uncertainty), 4),
        within_noise=metered.is_within_noise,
        cv_rmse=round(Decimal(metered.cv_rmse), 4),
        unit_costs=tuple(own[0].unit_cost for own in lines.values()),
        installed=(installed.first_day, installed.last_day),
        days_before=metered.days_before,
        days_after=metered.days_after,
        provisional=metered.is_provisional,
        covers_every_line=not unmetered,
        notes=tuple(notes),
        files={path.name: _sha256(path) for path in (files.readings, files.temperatures) if path},
    )


def _installation(typed: str) -> Installation:
    first, _, last = typed.partition("..")
    return Installation(_day(first, typed), _day(last or first, typed))


def _day(written: str, typed: str) -> date:
    for spelling in ("%Y-%m-%d", "%d.%m.%Y"):
        try:
            return datetime.strptime(written.strip(), spelling).date()
        except ValueError:
            continue
    raise Refusal(
        f"--installed: '{typed}' is not a day or a period. Write 2026-03-01, 1.3.2026 or"
        " 2026-03-01..2026-05-31"
    )


def _read_in_a_lines_unit(files: MeterFiles, proposals: Sequence[ProposalSummary]) -> Meter:
    """Read the meter in the first unit that it fits. A measure may also save hours, say."""
    for proposal in proposals:
        if not proposal.lines:
            raise Refusal(
                f"the ledger has no price for the cost lines of {proposal.verdict_id}, so readings"
                " cannot be valued. Give the amount with --saving"
            )
    refusals = []
    for unit in dict.fromkeys(map(_unit_of, proposals[0].lines)):
        try:
            return read_meter(files.readings, unit, files.decimal_mark)
        except Refusal as refusal:
            refusals.append(str(refusal))
    raise Refusal("\n".join(dict.fromkeys(refusals)))


def _unit_of(line: PricedLine) -> str:
    """A line's unit without its period: `kWh/år` is kWh."""
    return re.split(r"/| per | pr\.? ", line.unit or _USUAL_UNIT)[0].strip()


def _metered_lines(proposal: ProposalSummary, unit: str) -> list[PricedLine]:
    lines = [line for line in proposal.lines if _unit_of(line).casefold() == unit.casefold()]
    if not lines:
        raise Refusal(f"{proposal.verdict_id} saves on no cost line in {unit}, as the meter has")
    if len({line.unit_cost for line in lines}) > 1:
        raise Refusal(
            f"{proposal.verdict_id} saves on lines with different prices"
            f" ({join_names(line.code for line in lines)}), which one meter cannot tell apart."
            " Give the amount with --saving"
        )
    return lines


def _notes_on_lines(
    metered: MeteredSaving, lines: Sequence[PricedLine], unmetered: Sequence[str]
) -> Iterator[str]:
    """Hold the meter against the cost lines, which shows a wrong meter or a wrong unit."""
    used, quantity = metered.baseline_quantity, sum((line.quantity for line in lines), Decimal(0))
    both = (
        f"The meter shows {format_grouped(round(used, 0))} {metered.unit} a year without the"
        f" measure, and the cost baseline has {format_grouped(quantity)}"
        f" for {join_names(line.code for line in lines)}."
    )
    if max(used, quantity) > _IMPOSSIBLE_FACTOR * min(used, quantity):
        raise Refusal(f"the meter or its unit must be wrong. {both}")
    if used > _DOUBTFUL_FACTOR * quantity:
        raise Refusal(
            f"the meter measures far more than the cost lines hold. {both} Use a meter for those"
            " lines alone, name the other measures on this meter too, or give the amount with"
            " --saving"
        )
    if (after := used - metered.saved_quantity) > _DOUBTFUL_FACTOR * quantity:
        raise Refusal(
            f"use after the work is {format_grouped(round(after, 0))} {metered.unit} a year, so the"
            f" readings may have changed meter or unit. {both} If not, use --saving"
        )
    if metered.saved_quantity > quantity:
        saved = f"{format_grouped(round(metered.saved_quantity, 0))} {metered.unit}"
        raise Refusal(f"a saving of {saved} a year is more than the cost lines hold. {both}")
    if quantity > _DOUBTFUL_FACTOR * used:  # it may be a meter for just the part that was changed
        yield f"{both} Check that it is the right meter."
    if without_unit := [line.code for line in lines if not line.unit]:
        yield f"No unit is given for {join_names(without_unit)}, so {_USUAL_UNIT} is assumed."
    if unmetered:
        yield (
            f"The meter does not show what is saved on {join_names(unmetered)}. That is left out of"
            " the result, which teaches no rate."
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
