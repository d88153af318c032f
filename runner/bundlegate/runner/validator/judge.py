"""The six checks, in order. The first that fails gives the reason."""

from collections.abc import Collection, Mapping
from decimal import Decimal

from bundlegate.formats.costs import DEFAULT_SAVING_SHARE, Band, CostLine, check_shape
from bundlegate.formats.phrases import counted, listed, plain
from bundlegate.formats.proposal import Check, Evidence, Judgement, Proposal, Trace
from bundlegate.formats.validation import MisplacedError
from bundlegate.runner.validator.bearing import limits_of
from bundlegate.runner.validator.calculation import Sum
from bundlegate.runner.validator.evidence import check_citations, trace
from bundlegate.runner.validator.ground import Ground, Rejection
from bundlegate.runner.validator.risk import simulate
from bundlegate.runner.validator.scope import counted_lines


def judge(proposal: Proposal, ground: Ground, approach_codes: Collection[str] = ()) -> Judgement:
    claim = proposal.claimed_saving_nok
    so_far = Judgement(outcome_type="rejected", reason="", anchored=ground.baseline is not None)
    check: Check = "shape"
    try:
        own_bands = _sound_bands(proposal)
        calculation = Sum.of(proposal.calculation) if proposal.calculation else None

        check = "baseline"
        listed_lines = _anchored_lines(proposal, ground)

        check = "scope"
        share = ground.baseline.max_saving_share if ground.baseline else DEFAULT_SAVING_SHARE
        lines = counted_lines(listed_lines, approach_codes, ground.dimension, calculation)
        limits = {}
        if calculation and not approach_codes and len(listed_lines) > 1:
            limits = limits_of(listed_lines, calculation, share)
        not_counted = _not_counted(proposal, lines, limits)

        check = "risk"
        feasible = sum((limits.get(c, share * line.total) for c, line in lines.items()), Decimal(0))
        lines = {code: _cut_to(limits.get(code), line, share) for code, line in lines.items()}
        bands = {**own_bands, **ground.bands}
        spread = simulate(lines, bands, share)
        if ground.bands.keys() & lines.keys() and own_bands.keys() - ground.bands.keys():
            # A wide band of its own on one line must not undo the bundle's band on another.
            spread = min(spread, simulate(lines, ground.bands, share), key=lambda s: s.p90)
        figures = {"feasible": feasible, "counted_codes": tuple(lines), **spread._asdict()}
        so_far = so_far.model_copy(update=figures)
        if bands.keys() & lines.keys() and claim > spread.p90:
            p90 = plain(spread.p90)
            raise Rejection(
                f"claimed saving {plain(claim)} exceeds P90 feasible {p90}{not_counted}"
            )

        check = "ceiling"
        if claim > feasible:
            raise Rejection(
                f"claimed {plain(claim)} exceeds feasible {plain(feasible)}{not_counted}"
            )

        check = "evidence"
        check_citations(proposal.citations, ground)
        traced = trace(calculation, claim, ground, listed_lines) if calculation else None
    except (Rejection, MisplacedError) as rejection:
        return so_far.model_copy(update={"reason": str(rejection), "failed_check": check})
    evidence, basis = _evidence(traced)
    reason = f"claimed {plain(claim)} is within feasible {plain(feasible)}{not_counted}; {basis}"
    verdict = {"outcome_type": "validated", "reason": reason, "evidence": evidence, "trace": traced}
    return so_far.model_copy(update=verdict)


def _sound_bands(proposal: Proposal) -> dict[str, Band]:
    if proposal.claimed_saving_nok <= 0:
        claim = plain(proposal.claimed_saving_nok)
        raise Rejection(f"the claimed saving must be above zero, not {claim}")
    if not proposal.affected_items:
        raise Rejection("the proposal names no cost line")
    codes = {item.code for item in proposal.affected_items}
    bands: dict[str, Band] = {}
    for band in proposal.assumptions:
        if band.code in bands:
            raise Rejection(f"cost code '{band.code}' has two bands")
        if band.code not in codes:
            raise Rejection(f"cost code '{band.code}' has a band but is not an affected item")
        bands[band.code] = (band.low, band.high)
    check_shape(proposal.affected_items, bands)
    return bands


def _anchored_lines(proposal: Proposal, ground: Ground) -> dict[str, CostLine]:
    """The baseline's own lines, so that a proposal gains nothing from the tolerance."""
    items, baseline = proposal.affected_items, ground.baseline
    if baseline is None:
        return {i.code: CostLine(quantity=i.quantity, unit_cost=i.unit_cost) for i in items}
    for item in items:
        for _, reason in baseline.mismatches(item):
            raise Rejection(reason)
    return {item.code: baseline.items[item.code] for item in items}


def _cut_to(limit: Decimal | None, line: CostLine, share: Decimal) -> CostLine:
    """The part of a line whose ceiling is the limit."""
    if limit is None:
        return line
    return line.model_copy(update={"quantity": limit / share / line.unit_cost})


def _not_counted(
    proposal: Proposal, counted_codes: Collection[str], limits: Mapping[str, Decimal]
) -> str:
    notes = []
    if unused := [item.code for item in proposal.affected_items if item.code not in counted_codes]:
        notes.append(f"not counted, as the calculation does not use: {listed(unused)}")
    if cut := [f"{code} {plain(limits[code])}" for code in counted_codes if code in limits]:
        notes.append(f"counted in part, as the calculation saves little on it: {listed(cut)}")
    return f" ({'; '.join(notes)})" if notes else ""


def _evidence(traced: Trace | None) -> tuple[Evidence, str]:
    if traced is None:
        return "ceiling-only", "no calculation was given"
    if traced.assumptions:
        return "assumed", f"it assumes {'; '.join(traced.assumptions)}"
    return "traced", f"{counted(len(traced.inputs), 'input')} traced to the bundle"
