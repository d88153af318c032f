"""Changes to a mandate, and approaches whose stated figures now settle otherwise."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from bundlegate.formats.bundle import Bundle
from bundlegate.formats.diff import Change
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.formats.phrases import listed, plain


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
    if changed := [name for name in fields if getattr(old, name) != getattr(new, name)]:
        yield Change("mandate", "", f"the mandate changed: {listed(changed)}")
    before, after = ({approach.id: approach for approach in m.approaches} for m in (old, new))
    for name in {**before, **after}:
        if name not in before or name not in after:
            what = "added" if name in after else "removed"
            yield Change("mandate", name, f"the approach {name} was {what}")
        elif edits := listed(_edits(before[name], after[name])):
            yield Change("mandate", name, f"the approach {name} changed: {edits}")


def flips(before: Mapping[str, Settled], after: Mapping[str, Settled]) -> Iterator[Change]:
    for name, now in after.items():
        if (was := before.get(name)) and was.status != now.status:
            states = (each.status.upper().replace("-", " ") for each in (was, now))
            why = f"before, {was.reason}" if now.status == "validated" else now.reason
            message = f"{name} flips from {' to '.join(states)}: {why}"
            yield Change("outcome", name, message, was.status, now.status)


def _edits(old: Approach, new: Approach) -> Iterator[str]:
    for field in Approach.model_fields:
        was, now = getattr(old, field), getattr(new, field)
        if was != now:
            is_claim = field == "claimed_saving_nok" and was and now
            yield f"{field} {plain(was)} → {plain(now)}" if is_claim else field
