"""Changes to a mandate, and approaches whose stated figures now settle otherwise."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from bundlegate.base.phrases import format_number, join_names
from bundlegate.compiler.diff.fields import field_edits
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.diff import Change
from bundlegate.formats.mandate import Approach, Mandate


class Settled(NamedTuple):
    status: str
    reason: str


# The runner settles, and the compiler may not import it. The keys are approach ids.
Settle = Callable[[Bundle, Mandate], Mapping[str, Settled]]


def mandate_changes(old: Mandate | None, new: Mandate | None) -> Iterator[Change]:
    if not old or not new:
        if old or new:
            what = "is new, or loads again" if new else "is gone, or no longer loads"
            yield Change("mandate", "", f"the mandate {what}")
        return
    fields = [name for name in Mandate.model_fields if name != "approaches"]
    if edits := join_names(field_edits(old, new, fields)):
        yield Change("mandate", "", f"the mandate changed: {edits}")
    before, after = ({approach.id: approach for approach in m.approaches} for m in (old, new))
    for name in {**before, **after}:
        if name not in before or name not in after:
            what = "added" if name in after else "removed"
            if name in after and (claim := after[name].claimed_saving_nok):
                what += f", and claims {format_number(claim)}"
            yield Change("mandate", name, f"the approach {name} was {what}")
        elif edits := join_names(field_edits(before[name], after[name], Approach.model_fields)):
            raised = _reaches_further(before[name], after[name])
            message = f"the approach {name} changed: {edits}"
            message += ", which can raise its ceiling" * raised
            yield Change("mandate", name, message, needs_review=raised)


def flips(before: Mapping[str, Settled], after: Mapping[str, Settled]) -> Iterator[Change]:
    for name, now in after.items():
        if (was := before.get(name)) and was.status != now.status:
            states = (each.status.upper().replace("-", " ") for each in (was, now))
            why = f"before, {was.reason}" if now.status == "validated" else now.reason
            message = f"{name} flips from {' to '.join(states)}: {why}"
            yield Change("outcome", name, message, was.status, now.status)


def _reaches_further(old: Approach, new: Approach) -> bool:
    """An approach's ceiling is that of its cost lines, and one that names none may use any."""
    before, after = set(old.affected_codes), set(new.affected_codes)
    return bool(before and (after - before or not after))
