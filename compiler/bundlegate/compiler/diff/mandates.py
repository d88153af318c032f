"""Changes to a mandate and its approaches."""

from collections.abc import Iterator, Sequence

from bundlegate.base.phrases import format_amount, join_names
from bundlegate.compiler.diff.files import field_edits
from bundlegate.formats.claim import ECONOMIC_KEYS
from bundlegate.formats.diff import Change
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.validator.approach_links import Links


def mandate_changes(old: Mandate | None, new: Mandate | None) -> Iterator[Change]:
    if not new:
        if old:
            yield Change(
                "mandate", "", "the mandate is gone, or no longer loads", needs_review=True
            )
        return
    fields = [name for name in Mandate.model_fields if name != "approaches"]
    if not old:
        yield Change("mandate", "", "the mandate is new, or loads again", needs_review=True)
    elif edits := join_names(field_edits(old, new, fields)):
        opens_up = new.allow_own_proposals and not old.allow_own_proposals
        yield Change("mandate", "", f"the mandate changed: {edits}", needs_review=opens_up)
    for before, after in paired_approaches(old.approaches if old else (), new.approaches):
        if before and after:
            yield from _approach_edit(before, after)
        elif approach := before or after:
            what = f"added{_scope(after)}" if after else "removed, and is no longer checked"
            message = f"the approach {approach.id} was {what}"
            yield Change("mandate", approach.id, message, needs_review=True)


def paired_approaches(
    old: Sequence[Approach], new: Sequence[Approach]
) -> Iterator[tuple[Approach | None, Approach | None]]:
    """Match approaches by id, and then by label, so that a new id hides no other change."""
    by_id = {approach.id: approach for approach in old}
    matches = [(by_id.pop(approach.id, None), approach) for approach in new]
    id_by_label = {approach.label: approach.id for approach in by_id.values()}
    for earlier, approach in matches:
        yield earlier or by_id.pop(id_by_label.get(approach.label, ""), None), approach
    yield from ((approach, None) for approach in by_id.values())


def _approach_edit(old: Approach, new: Approach) -> Iterator[Change]:
    if not (edits := join_names(field_edits(old, new, Approach.model_fields))):
        return
    # An approach's ceiling is that of its cost lines, and one that names none may use any.
    before, after = set(old.affected_codes), set(new.affected_codes)
    reaches_further = bool(before and (after - before or not after))
    claims_more = (new.claimed_saving_nok or 0) > (old.claimed_saving_nok or 0)
    changes_funding = any(field_edits(old, new, (*ECONOMIC_KEYS, *Links._fields)))
    message = f"the approach {old.id} changed: {edits}"
    message += ", which can raise its ceiling" * reaches_further
    needs_review = reaches_further or claims_more or changes_funding or old.id != new.id
    yield Change("mandate", new.id, message, needs_review=needs_review)


def _scope(approach: Approach) -> str:
    lines = join_names(approach.affected_codes) or "any cost line"
    claim = approach.claimed_saving_nok
    return f", and claims {format_amount(claim)} on {lines}" if claim else f", on {lines}"
