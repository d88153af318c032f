"""Judges a proposal. The checks run in order, and the first that fails gives the reason.

Only what is surely wrong is rejected. `traced` means that nothing is in doubt.
"""

from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from bundlegate.base.record import to_cents
from bundlegate.formats.costs import Band, CostLine
from bundlegate.formats.proposal import Check, Evidence, Judgement, LineSaving, Proposal
from bundlegate.formats.reasons import Reason, because
from bundlegate.validator import scope
from bundlegate.validator.amount import check_claim
from bundlegate.validator.calculation import (
    ParsedCalculation,
    as_decimal,
    as_written,
    check_units,
    doubts_of,
    find_meanings,
    is_close,
)
from bundlegate.validator.ceiling import ceiling
from bundlegate.validator.context import Rejection, ValidationContext
from bundlegate.validator.economics import check_economics
from bundlegate.validator.inference import Reading
from bundlegate.validator.line_savings import Part, doubts_about, split
from bundlegate.validator.lookup import Lookup, cited
from bundlegate.validator.repeats import doubts_about_repeats
from bundlegate.validator.risk import Spread, simulate
from bundlegate.validator.saving_range import saving_range
from bundlegate.validator.subjects import doubts_about_subjects
from bundlegate.validator.trace import trace_of

_WHOLE = ""  # in place of a cost code, for the calculation of all the lines together
_BASIS: dict[Evidence, str] = {
    "traced": "traced",
    "assumed": "doubted",
    "ceiling-only": "no-calculation",
}


def judge(
    proposal: Proposal, context: ValidationContext, approach_codes: Collection[str] = ()
) -> Judgement:
    return _Checks(proposal, context).judgement(approach_codes)


class _Checks:
    """Gathers the judgement's fields as the checks go, so a rejection keeps what was found."""

    def __init__(self, proposal: Proposal, context: ValidationContext) -> None:
        self.proposal, self.context = proposal, context
        self.check: Check = "shape"
        self.bands: Mapping[str, Band] = {}  # the proposal's own
        self.found: dict[str, Any] = {
            "anchored": context.baseline is not None,
            "as_of": context.as_of and context.as_of.date(),
            "saving": proposal.claimed_saving_nok,
        }

    def judgement(self, approach_codes: Collection[str]) -> Judgement:
        try:
            evidence = self._run(approach_codes)
        except Rejection as rejection:
            check = "baseline" if rejection.reason.kind == "unknown-code" else self.check
            why = because(rejection.reason)
            return Judgement(outcome_type="rejected", failed_check=check, **why, **self.found)
        within = Reason.of(
            "within-ceiling",
            claim=self.found["saving"],
            feasible=self.found["feasible"],
            basis=Reason.of(_BASIS[evidence]),
        )
        return Judgement(
            outcome_type="validated", evidence=evidence, **because(within), **self.found
        )

    def _run(self, approach_codes: Collection[str]) -> Evidence:
        proposal, context = self.proposal, self.context
        scope.check_claim_shape(proposal)
        self.bands = scope.own_bands(proposal)
        items = scope.stated_items(proposal, self.bands, context.baseline)
        calculations = _parsed(proposal)

        self.check = "baseline"
        lines = scope.anchored_lines(items, context.baseline)

        self.check = "scope"
        scope.check_scope(lines, approach_codes, context.dimension)
        if len(lines) > 1 and not calculations and not approach_codes:
            raise Rejection("several-lines")
        self._note_ceiling(lines, {})

        if calculations:
            return self._check_calculated(calculations, lines)
        self._check_economics()
        self._check_ceiling(self.found["saving"], lines, "", Reason.of("ways-out-uncalculated"))
        self.check = "evidence"
        cited(proposal.citations, context)
        return "ceiling-only"

    def _check_calculated(
        self, calculations: Mapping[str, ParsedCalculation], lines: Mapping[str, CostLine]
    ) -> Evidence:
        claim = self.proposal.claimed_saving_nok
        readings = {code: self._read(code, each, lines) for code, each in calculations.items()}
        whole = readings.pop(_WHOLE) if len(readings) > 1 and _WHOLE in readings else None
        parts, doubts = self._parts(readings, lines)
        trace = trace_of(list(readings.values()))
        total = sum((reading.value for reading in readings.values()), Fraction(0))
        self.found |= {"trace": trace, "doubts": tuple(doubts), "saving": claim or trace.result}

        self.check = "evidence"
        if whole and not is_close(whole.value, total):
            result = to_cents(as_decimal(whole.value))
            raise Rejection("items-disagree", total=trace.result, result=result)
        if trace.result <= 0:
            raise Rejection("no-saving", formula=trace.formula, result=trace.result)
        if claim:
            check_claim(claim, list(readings.values()), trace)

        # A cautious claim lowers the saving on each line alike.
        share = Fraction(claim) / total if claim else 1
        savings = {part.code: as_decimal(part.value * share) for part in parts}
        self._note_ceiling({part.code: part.line for part in parts}, savings)
        self.check = "ceiling"
        for part in parts:
            if (saving := to_cents(as_decimal(part.value))) > to_cents(part.line.total):
                raise Rejection("above-cost", saving=saving, code=part.code, cost=part.line.total)

        self._check_economics()
        evidence: Evidence = "assumed" if self.found["doubts"] else "traced"
        self.found["range"] = saving_range(parts, {**self.bands, **self.context.bands})
        try:
            for code, line, *_ in parts:
                where = Reason.of("on-line", code=code) if len(lines) > 1 else ""
                self._check_ceiling(savings[code], {code: line}, where, Reason.of("ways-out"))
        except Rejection:
            self.found |= {"above_ceiling": True, "evidence": evidence}
            raise
        return evidence

    def _check_economics(self) -> None:
        self.check = "economics"
        economics = check_economics(self.proposal, self.context)
        doubts = (doubt for cost in economics.costs.values() for doubt in cost.doubts)
        self.found |= {"economics": economics, "doubts": (*self.found.get("doubts", ()), *doubts)}

    def _read(self, code: str, parsed: ParsedCalculation, lines: Mapping[str, CostLine]) -> Reading:
        context = self.context
        own = {code: lines[code]} if code else lines
        self.check = "evidence"
        citations = cited(self.proposal.citations, context)
        choices = find_meanings(parsed, Lookup(context, citations, {**own, **lines}))
        self.check = "units"
        if not context.baseline or not all(line.unit for line in own.values()):
            return as_written(parsed.expression, choices)
        claim = None if code and len(lines) > 1 else self.proposal.claimed_saving_nok
        period = context.baseline.period
        most = sum((line.total for line in own.values()), Decimal(0))
        return check_units(parsed.expression, choices, context.currency, period, claim, most)

    def _parts(
        self, readings: Mapping[str, Reading], lines: Mapping[str, CostLine]
    ) -> tuple[list[Part], list[Reason]]:
        parts, doubts = [], []
        for code, reading in readings.items():
            own = {code: lines[code]} if code else lines
            own_parts, unsure = split(reading, own, self.context)
            parts += own_parts
            doubts += [*doubts_of(reading), *unsure]
            unitless = [code for code, line in own.items() if not line.unit]
            doubts += [Reason.of("no-line-unit", code=code) for code in unitless]
            for part in () if unitless else own_parts:
                doubts += doubts_about(part, self.context.currency)
                doubts += doubts_about_repeats(part.expression, part.chosen)
            doubts += () if unitless else doubts_about_subjects(reading, lines)
        return parts, list({doubt.text: doubt for doubt in doubts}.values())

    def _note_ceiling(self, lines: Mapping[str, CostLine], savings: Mapping[str, Decimal]) -> None:
        baseline = self.context.baseline
        self.found |= self._spread(lines)._asdict() | {
            "feasible": ceiling(lines.values(), baseline),
            "counted_codes": tuple(lines),
            "lines": tuple(
                LineSaving(
                    code=code,
                    quantity=line.quantity,
                    unit=line.unit,
                    unit_cost=line.unit_cost,
                    ceiling=ceiling([line], baseline),
                    saving=to_cents(savings[code]) if code in savings else None,
                )
                for code, line in lines.items()
            ),
        }

    def _check_ceiling(
        self, saving: Decimal, lines: Mapping[str, CostLine], where: Reason | str, ways_out: Reason
    ) -> None:
        claim = saving if saving == self.found["saving"] else to_cents(saving)
        self.check = "risk"
        has_band = any(code in self.bands or code in self.context.bands for code in lines)
        if has_band and claim > (p90 := self._spread(lines).p90):
            raise Rejection("above-p90", claim=claim, p90=p90, where=where, ways_out=ways_out)
        self.check = "ceiling"
        if claim > (most := ceiling(lines.values(), self.context.baseline)):
            raise Rejection(
                "above-ceiling", claim=claim, feasible=most, where=where, ways_out=ways_out
            )

    def _spread(self, lines: Mapping[str, CostLine]) -> Spread:
        """Of the ceiling, as prices vary in their bands."""
        baseline, bands = self.context.baseline, self.context.bands
        spread = simulate(lines, {**self.bands, **bands}, baseline)
        if bands.keys() & lines.keys() and self.bands.keys() - bands.keys():
            # A wide band of its own on one line must not undo the bundle's band on another.
            spread = min(spread, simulate(lines, bands, baseline), key=lambda each: each.p90)
        return spread


def _parsed(proposal: Proposal) -> dict[str, ParsedCalculation]:
    """By cost code. The items' own savings may use the inputs of the proposal's calculation."""
    whole = proposal.calculation
    shared = whole.inputs if whole else ()
    parsed = {}
    if any(item.saving for item in proposal.affected_items):
        for item in proposal.affected_items:
            if item.saving is None:
                raise Rejection("no-item-saving", code=item.code)
            inputs = (*shared, *item.saving.inputs)
            parsed[item.code] = ParsedCalculation.of(item.saving.expression, inputs, item.code)
    if whole and (whole.expression or not parsed):
        parsed[_WHOLE] = ParsedCalculation.of(whole.expression, shared)
    return parsed
