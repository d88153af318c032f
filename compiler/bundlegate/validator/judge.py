"""The six checks, in order. The first that fails gives the reason."""

from collections.abc import Collection, Mapping
from decimal import Decimal

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.costs import Band, CostLine, check_shape
from bundlegate.formats.proposal import Check, Evidence, Judgement, Proposal, Trace
from bundlegate.formats.reasons import Reason, because
from bundlegate.validator.baseline import mismatches
from bundlegate.validator.calculation import ParsedCalculation
from bundlegate.validator.ceiling import ceiling
from bundlegate.validator.context import Rejection, ValidationContext
from bundlegate.validator.evidence import check_citations, trace
from bundlegate.validator.risk import Spread, simulate
from bundlegate.validator.scope import check_scope, padding_parts, used_lines


def judge(
    proposal: Proposal, ground: ValidationContext, approach_codes: Collection[str] = ()
) -> Judgement:
    claim = proposal.claimed_saving_nok
    so_far = Judgement(outcome_type="rejected", reason="", anchored=ground.baseline is not None)
    check: Check = "shape"
    try:
        own_bands = _sound_bands(proposal)
        calculation = ParsedCalculation.of(proposal.calculation) if proposal.calculation else None

        check = "baseline"
        listed_lines = lines = _anchored_lines(proposal, ground)

        check = "scope"
        check_scope(lines, approach_codes, ground.dimension)
        not_counted = ""
        if not approach_codes:
            lines, not_counted = _counted_lines(lines, calculation, claim, own_bands, ground)

        check = "risk"
        feasible, spread = _feasible(lines, own_bands, ground)
        figures = {"feasible": feasible, "counted_codes": tuple(lines), **spread._asdict()}
        so_far = so_far.model_copy(update=figures)
        if {*own_bands, *ground.bands} & lines.keys() and claim > spread.p90:
            raise Rejection("above-p90", claim=claim, p90=spread.p90, note=not_counted)

        check = "ceiling"
        if claim > feasible:
            raise Rejection("above-ceiling", claim=claim, feasible=feasible, note=not_counted)

        check = "evidence"
        check_citations(proposal.citations, ground)
        traced = trace(calculation, claim, ground, listed_lines) if calculation else None
    except (Rejection, MisplacedError) as error:
        why = error.reason if isinstance(error, Rejection) else Reason.from_text(str(error))
        return so_far.model_copy(update={**because(why), "failed_check": check})
    evidence, basis = _evidence(traced)
    why = Reason.of("within-ceiling", claim=claim, feasible=feasible, note=not_counted, basis=basis)
    verdict = {"outcome_type": "validated", **because(why), "evidence": evidence, "trace": traced}
    return so_far.model_copy(update=verdict)


def _sound_bands(proposal: Proposal) -> dict[str, Band]:
    if proposal.claimed_saving_nok <= 0:
        raise Rejection("not-positive", claim=proposal.claimed_saving_nok)
    if not proposal.affected_items:
        raise Rejection("no-line")
    codes = {item.code for item in proposal.affected_items}
    bands: dict[str, Band] = {}
    for band in proposal.assumptions:
        if band.code in bands:
            raise Rejection("two-bands", code=band.code)
        if band.code not in codes:
            raise Rejection("stray-band", code=band.code)
        bands[band.code] = (band.low, band.high)
    check_shape(proposal.affected_items, bands)
    return bands


def _anchored_lines(proposal: Proposal, ground: ValidationContext) -> dict[str, CostLine]:
    """The baseline's own lines, so that a proposal gains nothing from the tolerance."""
    items, baseline = proposal.affected_items, ground.baseline
    if baseline is None:
        return {i.code: CostLine(quantity=i.quantity, unit_cost=i.unit_cost) for i in items}
    for item in items:
        for _, reason in mismatches(item, baseline):
            raise Rejection(reason.kind, **reason.values)
    return {item.code: baseline.items[item.code] for item in items}


def _counted_lines(
    lines: Mapping[str, CostLine],
    calculation: ParsedCalculation | None,
    claim: Decimal,
    own_bands: Mapping[str, Band],
    ground: ValidationContext,
) -> tuple[dict[str, CostLine], str]:
    """Those that the calculation uses, less any padding that the claim leans on; and a note."""
    used = used_lines(lines, calculation)
    padding = padding_parts(lines, calculation) if calculation else {}
    if 0 < len(padding) < len(lines):
        others = used_lines({c: line for c, line in lines.items() if c not in padding}, calculation)
        feasible, spread = _feasible(others, own_bands, ground)
        if claim - sum(part for part in padding.values() if part > 0) > min(feasible, spread.p90):
            return others, _not_counted(lines, others, "saves next to nothing on")
    return used, _not_counted(lines, used, "does not use")


def _not_counted(codes: Collection[str], counted_codes: Collection[str], why: str) -> str:
    left_out = [code for code in codes if code not in counted_codes]
    return f" (not counted, as the calculation {why}: {join_names(left_out)})" if left_out else ""


def _feasible(
    lines: Mapping[str, CostLine], own_bands: Mapping[str, Band], ground: ValidationContext
) -> tuple[Decimal, Spread]:
    """At the baseline's prices, and over the bands."""
    spread = simulate(lines, {**own_bands, **ground.bands}, ground.baseline)
    if ground.bands.keys() & lines.keys() and own_bands.keys() - ground.bands.keys():
        # A wide band of its own on one line must not undo the bundle's band on another.
        spread = min(spread, simulate(lines, ground.bands, ground.baseline), key=lambda s: s.p90)
    return ceiling(lines.values(), ground.baseline), spread


def _evidence(traced: Trace | None) -> tuple[Evidence, Reason]:
    if traced is None:
        return "ceiling-only", Reason.of("no-calculation")
    if traced.assumptions:
        return "assumed", Reason.of("assumes", assumptions="; ".join(traced.assumptions))
    return "traced", Reason.of("traced", inputs=pluralise(len(traced.inputs), "input"))
