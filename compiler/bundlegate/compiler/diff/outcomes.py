"""Judges a mandate on both sides: which figures, outcomes and savings have changed."""

from collections.abc import Iterator, Mapping

from bundlegate.base.phrases import format_amount, format_number, join_names
from bundlegate.compiler.calculations import Judgements, judge_approaches
from bundlegate.compiler.diff.figures import FigureEdit, figure_edits
from bundlegate.compiler.diff.mandates import paired_approaches
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.diff import Change
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.formats.proposal import Judgement
from bundlegate.formats.reasons import Reason

_Answer = Judgement | Reason
_GRADES = (None, "ceiling-only", "assumed", "traced")  # from worst to best


def outcome_changes(
    old: Bundle, old_mandate: Mandate, new: Bundle, new_mandate: Mandate, now: float
) -> Iterator[Change]:
    before, after = _judged(old, old_mandate, now), _judged(new, new_mandate, now)
    users: dict[FigureEdit, dict[str, bool]] = {}  # each approach, and whether it is broken
    for earlier, approach in paired_approaches(old_mandate.approaches, new_mandate.approaches):
        if not (earlier and approach):
            continue
        was, answer = before.by_approach[earlier.id], after.by_approach[approach.id]
        yield from _flip(approach.id, was, answer)
        yield from _other_saving(approach, was, answer)
        for edit in figure_edits(was, answer, before.files, after.files):
            users.setdefault(edit, {})[approach.id] = _is_worse(was, answer)
    yield from (_figure_change(edit, approaches) for edit, approaches in users.items())


def _judged(bundle: Bundle, mandate: Mandate, now: float) -> Judgements:
    if bundle.baseline:
        return judge_approaches(bundle, mandate.approaches, now)
    ids = (approach.id for approach in mandate.approaches)
    return Judgements(dict.fromkeys(ids, Reason.from_text("no cost baseline loads")), {})


def _status(answer: _Answer) -> str:
    return "not-evaluated" if isinstance(answer, Reason) else answer.outcome_type


def _why(answer: _Answer) -> str:
    """Leave out the advice on a ceiling, which the mandate's own outcome gives."""
    why = answer if isinstance(answer, Reason) else answer.why
    return why.in_words.removesuffix(f". {why.values.get('ways_out')}")


def _is_worse(old: _Answer, new: _Answer) -> bool:
    """Whether it lost its outcome or its grade, or gained a doubt."""
    if isinstance(old, Reason) or isinstance(new, Reason):
        return isinstance(new, Reason)
    if old.outcome_type != new.outcome_type:
        return new.outcome_type == "rejected"
    has_fallen = _GRADES.index(new.evidence) < _GRADES.index(old.evidence)
    return has_fallen or len(new.doubts) > len(old.doubts)


def _flip(name: str, old: _Answer, new: _Answer) -> Iterator[Change]:
    statuses = _status(old), _status(new)
    if statuses[0] != statuses[1]:
        states = (status.upper().replace("-", " ") for status in statuses)
        before = _why(old).removeprefix("claimed ")  # so that it fits a comment's line
        why = f"before, {before}" if statuses[1] == "validated" else _why(new)
        yield Change("outcome", name, f"{name} flips from {' to '.join(states)}: {why}", *statuses)
    elif isinstance(old, Judgement) and isinstance(new, Judgement) and old.evidence != new.evidence:
        grades = old.evidence or "ungraded", new.evidence or "ungraded"
        why = "; ".join(doubt.in_words for doubt in new.doubts) if new.evidence else _why(new)
        message = f"{name} goes from {' to '.join(grades)}" + (f": {why}" if why else "")
        yield Change("grade", name, message, *grades)


def _other_saving(approach: Approach, old: _Answer, new: _Answer) -> Iterator[Change]:
    """A calculated saving can rise with no edit to a claim, and is then reviewed as one is."""
    was, saving = (each.saving if isinstance(each, Judgement) else None for each in (old, new))
    if saving and saving != was and approach.claimed_saving_nok is None:
        rises = saving > (was or 0)
        before, after = format_number(was) if was else None, format_number(saving)
        message = (
            f"the calculated saving of {approach.id} {'rises' if rises else 'falls'}:"
            f" {format_amount(was) if was else 'none'} → {format_amount(saving)}"
        )
        yield Change("saving", approach.id, message, before, after, needs_review=rises)


def _figure_change(edit: FigureEdit, is_broken: Mapping[str, bool]) -> Change:
    broken = [name for name in is_broken if is_broken[name]]
    others = [name for name in is_broken if not is_broken[name]]
    what = f"{edit.before} → {edit.after}" if edit.after else f"{edit.before} is gone"
    message = f"{edit.path}, line {edit.line}: {what}" + (f" ({edit.cell})" if edit.cell else "")
    message += f"; it breaks {join_names(broken)}" if broken else ""
    message += f"; it is used by {join_names(others)}" if others else ""
    return Change("figure", edit.path, message, edit.before, edit.after)
