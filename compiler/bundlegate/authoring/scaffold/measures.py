"""Merges typed measures into a mandate's approaches, and grades each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from bundlegate.authoring.scaffold.citations import concept_called, find_citations
from bundlegate.authoring.scaffold.typed_measure import (
    SAVING,
    TypedMeasure,
    is_stated,
    read_values,
    split_list,
)
from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import explain
from bundlegate.base.phrases import did_you_mean
from bundlegate.compiler import markup
from bundlegate.formats.costs import Baseline
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach
from bundlegate.formats.proposal import Judgement
from bundlegate.formats.reasons import Reason
from bundlegate.validator.approach_links import Links, check_links
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.stated import judge_stated

PROJECTED = "projected-measure"  # the id of the first measure, where it comes from no sheet
_MOST_PROBLEMS = 10


class GradedMeasure(NamedTuple):
    approach: Approach
    answer: Judgement | Reason  # a reason says why it was not evaluated
    change: Literal["added", "updated", "unchanged"] = "unchanged"
    rival_sources: Sequence[str] = ()  # they hold its figures equally well, so none was cited

    @property
    def judgement(self) -> Judgement | None:
        return self.answer if isinstance(self.answer, Judgement) else None


def grade(approach: Approach, context: ValidationContext) -> GradedMeasure:
    stated = judge_stated(approach, context)
    return GradedMeasure(approach, stated if isinstance(stated, Reason) else stated.judgement)


def merge_measures(
    typed: Sequence[TypedMeasure],
    approaches: Sequence[Approach],
    baseline: Baseline,
    context: ValidationContext,
) -> list[GradedMeasure]:
    """Make each measure a new approach, or an update of the one with its id or its name.

    Raises Refusal, with every row's problem, if any is unreadable or surely wrong.
    """
    stored = {approach.id: approach for approach in approaches}
    ids = _ids_of(typed, approaches)
    names = {_folded(name): it.id for it in approaches for name in (it.label, it.id)}
    for measure, own_id in zip(typed, ids, strict=True):
        aliases = (measure.label, own_id, measure.number, measure.texts.get("id", ""))
        names |= {_folded(name): own_id for name in aliases if name}

    graded, problems = [], list[str]()
    for measure, own_id in zip(typed, ids, strict=True):
        with _noting_refusal(measure, problems):
            values = read_values(measure, baseline) | {"id": own_id, "label": measure.label}
            for key in values.keys() & Links._fields:
                values[key] = values[key] and _linked_ids(key, values[key], names)
            graded.append(_merged(values, stored.get(own_id), context))
    if not problems:
        merged = stored | {each.approach.id: each.approach for each in graded}
        links = {own_id: Links.of(approach) for own_id, approach in merged.items()}
        problems = [it.message for it in check_links(links) if it.approach_id in ids]
    if problems:
        more = [f"and {len(problems) - _MOST_PROBLEMS} more"] * (len(problems) > _MOST_PROBLEMS)
        raise Refusal("\n  ".join([*problems[:_MOST_PROBLEMS], *more]))
    return graded


def approach_called(label: str, approaches: Sequence[Approach]) -> Approach | None:
    return next((it for it in approaches if _folded(it.label) == _folded(label)), None)


def free_id(label: str, taken: set[str]) -> str:
    """Make an id from a name. `taken` has the other ids, in lower case."""
    names = markup.numbered(markup.slug(label, "approach"))
    return next(
        name for name in names if name not in taken and name not in (OWN_PROPOSAL, PROJECTED)
    )


def _ids_of(typed: Sequence[TypedMeasure], approaches: Sequence[Approach]) -> list[str]:
    by_id = {approach.id.casefold(): approach.id for approach in approaches}
    by_label = {_folded(approach.label): approach.id for approach in approaches}
    given_ids = [text if is_stated(text := it.texts.get("id", "")) else "" for it in typed]
    taken = by_id.keys() | map(str.casefold, given_ids)
    first_use: dict[tuple[str, str], TypedMeasure] = {}
    ids = []
    for measure, given in zip(typed, given_ids, strict=True):
        known = by_id.get(given.casefold()) or by_label.get(_folded(measure.label))
        own_id = known or given or free_id(measure.label, taken)
        if own_id.casefold() == OWN_PROPOSAL:
            raise Refusal(f"{measure.place}: the id '{own_id}' is reserved")
        for kind, name in (("name", measure.label), ("id", own_id), ("number", measure.number)):
            first = first_use.setdefault((kind, _folded(name)), measure)
            if name and first is not measure:
                raise Refusal(f"{measure.place}: the {kind} '{name}' is also that of {first.place}")
        taken.add(own_id.casefold())
        ids.append(own_id)
    return ids


def _linked_ids(key: str, text: str, names: Mapping[str, str]) -> tuple[str, ...]:
    """Each measure may be named by its id, its name or its number. A name may hold a comma."""
    ids = []
    for part in filter(str.strip, text.replace("\n", ";").split(";")):
        for name in [part] if _folded(part) in names else split_list(part):
            if _folded(name) not in names:
                hint = did_you_mean(_folded(name), names)
                raise Refusal(f"it {key.replace('_', ' ')} '{name}', which is no measure.{hint}")
            ids.append(names[_folded(name)])
    return tuple(dict.fromkeys(ids))


def _merged(
    values: dict[str, Any], earlier: Approach | None, context: ValidationContext
) -> GradedMeasure:
    if named := values.get("citations"):
        values["citations"] = [concept_called(name, context) for name in split_list(named)]
    approach = _validated({**dict(earlier or ()), **values})
    if earlier and approach.calculation not in (earlier.calculation, None) and SAVING not in values:
        approach = approach.model_copy(update={SAVING: None})  # it was the old sum's result
    if not approach.codes and (approach.calculation or approach.claimed_saving_nok):
        raise Refusal("a measure needs at least one cost code")
    approach, rivals = (approach, ()) if named else _with_citations(approach, context)
    graded = grade(approach, context)
    if graded.judgement and graded.judgement.is_surely_wrong:
        raise Refusal(graded.judgement.why.in_words)
    if earlier is None:
        return graded._replace(change="added", rival_sources=rivals)
    change: Literal["updated", "unchanged"] = "unchanged" if approach == earlier else "updated"
    return graded._replace(change=change, rival_sources=rivals)


def _validated(values: Mapping[str, Any]) -> Approach:
    try:
        return Approach.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        reasons = "; ".join(why for _, why in explain(error, Approach))
        raise Refusal(reasons.replace(SAVING, "saving")) from None


def _with_citations(approach: Approach, context: ValidationContext) -> tuple[Approach, list[str]]:
    """Cite the concepts that hold its figures. Also gives those that could not be told apart."""
    update: dict[str, Any] = {}
    citations, rivals = approach.citations, list[str]()
    if (saving := approach.calculation) and saving.expression and not saving.inputs:
        found = find_citations(saving.expression, approach.codes, context, citations)
        citations = update["citations"] = found.paths or citations
        rivals += found.rivals
    for key, cost in approach.cost_calculations.items():
        if not cost.inputs:
            cited = cost.citations or citations
            found = find_citations(cost.expression, approach.codes, context, cited)
            rivals += found.rivals
            if found.paths and found.paths != cited:
                update[key] = cost.model_copy(update={"citations": found.paths})
    return approach.model_copy(update=update), list(dict.fromkeys(rivals))


@contextmanager
def _noting_refusal(measure: TypedMeasure, problems: list[str]) -> Iterator[None]:
    try:
        yield
    except Refusal as why:
        problems.append(f"{measure.place}: {why}" if measure.place else str(why))


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
