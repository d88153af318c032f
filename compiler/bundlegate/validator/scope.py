"""Checks the shape of a proposal, and which cost lines it may touch."""

from collections.abc import Collection, Mapping

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import AffectedItem, Band, Baseline, CostLine, check_shape
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.proposal import Proposal, ProposedItem
from bundlegate.validator.baseline import mismatches, unknown_code
from bundlegate.validator.context import Rejection


def check_claim_shape(proposal: Proposal) -> None:
    claim = proposal.claimed_saving_nok
    if claim is None and not proposal.is_calculated:
        raise Rejection("no-amount")
    if claim is not None and claim <= 0:
        raise Rejection("not-positive", claim=claim)
    if not proposal.affected_items:
        raise Rejection("no-line")


def own_bands(proposal: Proposal) -> dict[str, Band]:
    bands: dict[str, Band] = {}
    codes = set(proposal.codes)
    for band in proposal.assumptions:
        if band.code in bands:
            raise Rejection("two-bands", code=band.code)
        if band.code not in codes:
            raise Rejection("stray-band", code=band.code)
        bands[band.code] = (band.low, band.high)
    return bands


def stated_items(
    proposal: Proposal, bands: Mapping[str, Band], baseline: Baseline | None
) -> list[AffectedItem]:
    """The proposal's items, with what they leave out taken from the baseline."""
    source = baseline if proposal.is_calculated else None
    items = [_completed(item, source) for item in proposal.affected_items]
    try:
        check_shape(items, bands)
    except MisplacedError as error:
        raise Rejection("text", text=str(error)) from None
    return items


def anchored_lines(
    items: Collection[AffectedItem], baseline: Baseline | None
) -> dict[str, CostLine]:
    """The baseline's own lines, so that a proposal gains nothing from the tolerance."""
    if baseline is None:
        return {i.code: CostLine(quantity=i.quantity, unit_cost=i.unit_cost) for i in items}
    for item in items:
        for _, reason in mismatches(item, baseline):
            raise Rejection(reason.kind, **reason.values)
    return {item.code: baseline.items[item.code] for item in items}


def check_scope(
    lines: Mapping[str, CostLine], approach_codes: Collection[str], dimension: Dimension | None
) -> None:
    allowed = set(approach_codes)
    for code, line in lines.items():
        if allowed and code not in allowed:
            raise Rejection("outside-approach", code=code, codes=join_names(approach_codes))
        if dimension and not dimension.covers(code, line):
            raise Rejection("off-dimension", code=code, dimension=dimension.dimension)


def _completed(item: ProposedItem, baseline: Baseline | None) -> AffectedItem:
    quantity, unit_cost = item.quantity, item.unit_cost
    if quantity is None or unit_cost is None:
        if baseline is None:
            raise Rejection("no-item-figures", code=item.code)
        if item.code not in baseline.items:
            unknown = unknown_code(item.code, baseline)
            raise Rejection(unknown.kind, **unknown.values)
        line = baseline.items[item.code]
        quantity = line.quantity if quantity is None else quantity
        unit_cost = line.unit_cost if unit_cost is None else unit_cost
    return AffectedItem(code=item.code, quantity=quantity, unit_cost=unit_cost)
