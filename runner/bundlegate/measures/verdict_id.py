"""The id that an expert's verdict hangs on."""

import hashlib
import json
from decimal import Decimal

from bundlegate.base.phrases import format_number
from bundlegate.formats.claim import Calculation
from bundlegate.formats.costs import Baseline
from bundlegate.formats.proposal import Proposal, ProposedItem


def verdict_id(
    project_id: str,
    approach_id: str,
    proposal: Proposal,
    saving: Decimal,
    baseline: Baseline | None,
) -> str:
    """A hash of the proposal's substance. Wording, order and spelling of numbers are left out.

    Stored verdicts are found by this id, so it must never change for a proposal that has one.
    """

    def priced(item: ProposedItem) -> list[str]:
        line = baseline.items.get(item.code, item) if baseline else item
        figures = [item.code, _number(line.quantity), _number(line.unit_cost)]
        return figures + ([json.dumps(_substance(item.saving))] if item.saving else [])

    substance = {
        "project": project_id,
        "approach": approach_id,
        "type": proposal.measure_type,
        "amount": format_number(saving),
        **_substance(proposal.calculation),
        "lines": sorted(map(priced, proposal.affected_items)),
        "anchored": baseline is not None,
    }
    return hashlib.sha256(json.dumps(substance, sort_keys=True).encode()).hexdigest()[:16]


def _substance(calculation: Calculation | None) -> dict[str, object]:
    if calculation is None:
        return {"expression": None, "inputs": None}
    inputs = (
        [i.name, f"{i.aggregate} of {i.column}" if i.column else _number(i.value), i.source]
        for i in calculation.inputs
    )
    return {"expression": "".join((calculation.expression or "").split()), "inputs": sorted(inputs)}


def _number(number: Decimal | None) -> str:
    return "" if number is None else format_number(number)
