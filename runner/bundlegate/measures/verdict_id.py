"""The id that an expert's verdict hangs on."""

import hashlib
import json

from bundlegate.base.phrases import format_number
from bundlegate.formats.costs import AffectedItem, Baseline, CostLine
from bundlegate.formats.proposal import Proposal


def verdict_id(
    project_id: str, approach_id: str, proposal: Proposal, baseline: Baseline | None
) -> str:
    """A hash of the proposal's substance. Wording, order and spelling of numbers are left out.

    Stored verdicts are found by this id, so what goes into it must never change.
    """

    def priced(item: AffectedItem) -> list[str]:
        line: CostLine | AffectedItem = baseline.items.get(item.code, item) if baseline else item
        return [item.code, format_number(line.quantity), format_number(line.unit_cost)]

    calculation = proposal.calculation
    substance = {
        "project": project_id,
        "approach": approach_id,
        "type": proposal.measure_type,
        "amount": format_number(proposal.claimed_saving_nok),
        "expression": calculation and "".join(calculation.expression.split()),
        "inputs": calculation
        and sorted([i.name, format_number(i.value), i.source] for i in calculation.inputs),
        "lines": sorted(map(priced, proposal.affected_items)),
        "anchored": baseline is not None,
    }
    return hashlib.sha256(json.dumps(substance, sort_keys=True).encode()).hexdigest()[:16]
