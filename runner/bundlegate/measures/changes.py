"""Finds what has changed among the cost lines and figures that a proposal used."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from bundlegate.base.phrases import format_number
from bundlegate.formats.bundle import BASELINE, CANDIDATE
from bundlegate.formats.claim import ECONOMIC_KEYS, Input
from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.current import why_withdrawn
from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import Judgement, Place, Proposal, TracedInput
from bundlegate.formats.reasons import Reason
from bundlegate.formats.standing import Proposed
from bundlegate.measures.history import Project, SourceFile
from bundlegate.measures.same_sum import lines_used
from bundlegate.measures.verdict_id import verdict_id
from bundlegate.validator.canonical import canonical_form
from bundlegate.validator.figures.columns import columns_called
from bundlegate.validator.figures.reader import FigureReader, values_in

_NUMBER = re.compile(r"\d(?:[\d.,\s]*\d)?")


class ChangeFinder:
    """Holds proposals against their projects as they are now, and reads each source once."""

    def __init__(self) -> None:
        self._sources: dict[tuple[str, str, str], _Source | None] = {}
        self._derived = cache(lambda derive: derive())

    def changes(self, proposed: Proposed, project: Project) -> tuple[Reason, ...]:
        if not proposed.read_whole:
            return (Reason.of("proposal-gone"),)
        proposal, judgement = proposed.read_whole()
        if proposed.has_derived_baseline and not project.baseline and project.derive_baseline:
            project = project._replace(baseline=self._derived(project.derive_baseline))
        found = [*_changed_lines(proposed, proposal, judgement, project)]
        found += _changes_in_mandate(proposed, project)
        calculations = (*proposal.cost_calculations.values(), proposal.calculation)
        stated = {given.name: given for each in calculations if each for given in each.inputs}
        for used in judgement.traced_inputs:
            for place in _places(used):
                if place.source in (BASELINE, CANDIDATE):
                    is_own_line = place.source == BASELINE and place.code in ("", *proposal.codes)
                    if not is_own_line and not _is_in_number_file(used.value, place, project):
                        found.append(Reason.of("figure-gone", path=place.source, old=used.value))
                elif source := self._source(project, place.source):
                    change = source.change_in(used, place, stated.get(used.name))
                    found += filter(None, [change, source.withdrawal(place.source, judgement)])
                else:
                    found.append(Reason.of("source-gone", path=place.source))
        return tuple({reason.text: reason for reason in found}.values())

    def _source(self, project: Project, path: str) -> "_Source | None":
        key = project.project_id, project.bundle_id, path
        if key not in self._sources:
            file = project.read_source(path)
            currency = project.baseline.currency if project.baseline else DEFAULT_CURRENCY
            self._sources[key] = _Source(file, currency) if file else None
        return self._sources[key]


class _Source:
    """A concept that figures were taken from. Rewording or moving a figure changes nothing."""

    def __init__(self, file: SourceFile, currency: str) -> None:
        self._body, self._reader = file.body, FigureReader(file.body, currency=currency)
        self._withdrawn = why_withdrawn(file.entry)

    def withdrawal(self, path: str, judgement: Judgement) -> Reason | None:
        """Why the concept no longer holds, unless the proposal already had that as a doubt."""
        if not self._withdrawn:
            return None
        doubts = (doubt.inner for doubt in judgement.doubts if doubt.inner.kind == "not-current")
        known = [doubt.values["why"] for doubt in doubts if doubt.values["path"] == path]
        if self._withdrawn in known:
            return None
        return Reason.of("source-withdrawn", path=path, why=self._withdrawn)

    def change_in(self, used: TracedInput, place: Place, stated: Input | None) -> Reason | None:
        if stated and stated.column and stated.aggregate:
            columns = columns_called(self._reader, stated.column, stated.aggregate)
            values = [column.figure.value for column in columns]
            is_same = any(abs(value - used.value) <= abs(value) / 10**9 for value in values)
            return None if is_same else _changed(place, used.value, next(iter(values), None))
        if not place.words:
            return self._change_in_line(used.value, place)
        if any(figure.quote == place.quote for figure in self._reader.near(used.value)):
            return None
        wording = _without_numbers(place.quote)
        edited = [f for f in self._reader.figures if _without_numbers(f.quote) == wording]
        edited = [f for f in edited if f.row == place.row]
        alike = edited or (f for f in self._reader.figures if f.row == place.row)
        if any(figure.words.split() == place.words.split() for figure in alike):
            return None
        new = next((f.words for f in edited if f.words not in place.quote or f.row), None)
        return _changed(place, place.words, new)

    def _change_in_line(self, value: Decimal, place: Place) -> Reason | None:
        """A format 1 record has only the figure's value, and the line as it was written."""
        if place.quote.strip("…") in self._body:
            return None
        wording = _without_numbers(place.quote)
        lines = [line for line in self._body.split("\n") if _without_numbers(line) == wording]
        values = values_in("\n\n".join(lines) or self._body)
        if value in values:
            return None
        new = values - values_in(place.quote) if lines else set()
        return _changed(place, value, max(new, default=None))


def _changes_in_mandate(proposed: Proposed, project: Project) -> Iterator[Reason]:
    """Hold the approach that a run was given against the project's mandate as it is now."""
    then, source = proposed.approach, proposed.source
    if not then or project.approaches is None or (source and not source.has_own_mandate):
        return
    now = project.approaches.get(then.id)
    if not now:
        # A format 1 run has no source, and may have been given another mandate.
        yield Reason.of("approach-gone" if source else "approach-not-found", approach=then.id)
        return
    changed = [key for key in ECONOMIC_KEYS if getattr(then, key) != getattr(now, key)]
    if then.claimed_saving_nok != now.claimed_saving_nok:
        changed.append("claimed_saving_nok")
    if source and _stated_sum(then) != _stated_sum(now):
        changed.append("calculation")
    yield from (Reason.of("term-changed", key=key) for key in changed)


def _stated_sum(approach: Approach) -> object:
    return approach.calculation and canonical_form(approach.calculation)


def _changed_lines(
    proposed: Proposed, proposal: Proposal, judgement: Judgement, project: Project
) -> Iterator[Reason]:
    summary, baseline = proposed.summary, project.baseline
    cannot_derive = proposed.has_derived_baseline and not project.derive_baseline
    if baseline is None and (cannot_derive or not summary.anchored):
        return  # there are no cost lines to hold it against
    if baseline and baseline.currency != summary.currency:
        yield Reason.of("currency-changed", old=summary.currency, new=baseline.currency)
    # The id covers the lines as the baseline had them, which a proposal may have misquoted.
    about = summary.project_id, summary.approach_id, proposal, summary.claimed_saving_nok
    if verdict_id(*about, baseline) == summary.verdict_id:
        return
    found = []
    for code, quantity, unit_cost in lines_used(proposal, judgement):
        line = baseline.items.get(code) if baseline else None
        if line is None:
            found.append(Reason.of("line-gone", code=code))
            continue
        if quantity is not None and quantity != line.quantity:
            found.append(Reason.of("quantity-changed", code=code, old=quantity, new=line.quantity))
        if unit_cost is not None and unit_cost != line.unit_cost:
            found.append(Reason.of("price-changed", code=code, old=unit_cost, new=line.unit_cost))
    yield from found or [Reason.of("lines-changed")]


def _places(used: TracedInput) -> tuple[Place, ...]:
    if used.places or used.line is None:
        return used.places
    return (Place(source=used.source, line=used.line, quote=used.quote),)


def _is_in_number_file(value: Decimal, place: Place, project: Project) -> bool:
    """Look for a figure of another cost line than the proposal's own, or of the candidate."""
    held: list[Decimal] = []
    if place.source == BASELINE and project.baseline and place.code in project.baseline.items:
        line = project.baseline.items[place.code]
        held = [line.quantity, line.unit_cost, line.total]
    if place.source == CANDIDATE and (candidate := project.candidate):
        held = [n for item in candidate.affected_items for n in (item.quantity, item.unit_cost)]
        held += (end for band in candidate.assumptions.values() for end in band)
    return value in held or any(format_number(each) == place.words for each in held)


def _changed(place: Place, old: Decimal | str, new: Decimal | str | None) -> Reason:
    if new is None:
        return Reason.of("figure-gone", path=place.source, old=old)
    return Reason.of("figure-changed", path=place.source, old=old, new=new)


def _without_numbers(text: str) -> str:
    return " ".join(_NUMBER.sub("#", text).split())
