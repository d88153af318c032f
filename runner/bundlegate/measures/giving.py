"""From what an expert said to a verdict, and from a typed id to what it names."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from string import hexdigits
from typing import TypeVar

from pydantic import ValidationError

from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import explain
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.formats.verdict import DECISIONS, Answer, ProposalSummary, Verdict, parse_rate
from bundlegate.measures.inbox import open_drafts, standing
from bundlegate.measures.pending import latest

T = TypeVar("T")

_ID_HINT = " Give the id that `bundlegate pending` prints, such as c91cb2fe1aa139a9."


def find_subject(typed_id: str, subjects: Iterable[ProposalSummary]) -> ProposalSummary:
    """A prefix will do, if only one proposal has it."""
    return _by_prefix(typed_id, latest(subjects), "proposal")


def verdict_on(
    subject: ProposalSummary,
    answer: Answer,
    *,
    rate: str = "",
    reason: str = "",
    by: str,
    given_at: datetime,
    origin: str = "",
) -> Verdict:
    """Pure, so the same event always gives the same record and `file_name`. `rate` is as typed.

    The latest `given_at` stands: set verdicts from one event a microsecond apart.
    """
    try:
        return Verdict(
            verdict_id=subject.verdict_id,
            decision=DECISIONS[answer],
            realization_rate=parse_rate(rate) if rate else None,
            reason=reason.strip(),
            by=by.strip(),
            given_at=given_at,
            origin=origin,
            proposal=subject,
        )
    except ValidationError as error:
        raise Refusal("; ".join(why for _, why in explain(error, Verdict))) from None


def confirmed(typed_id: str, verdicts: Sequence[Verdict], by: str, given_at: datetime) -> Verdict:
    """A model's draft, as a person's verdict."""
    draft = _by_prefix(typed_id, open_drafts(verdicts), "unconfirmed draft")
    said = {"confirmed": True, "by": by.strip() or draft.by, "given_at": given_at}
    return draft.model_copy(update=said)


def promotable(typed_id: str, verdicts: Sequence[Verdict]) -> Verdict:
    """The standing verdict on a proposal, if it is a confirmed approval."""
    verdict = _by_prefix(typed_id, open_drafts(verdicts) | standing(verdicts), "verdict")
    if not verdict.confirmed:
        raise Refusal(
            f"the verdict on {verdict.verdict_id} is a model's draft that nobody has confirmed"
        )
    if verdict.decision == "rejected":
        raise Refusal(
            f"the verdict on {verdict.verdict_id} is a rejection, and only an approval can be"
            " promoted. Runs still learn from it in the inbox"
        )
    return verdict


def _by_prefix(typed_id: str, known: Mapping[str, T], noun: str) -> T:
    prefix = typed_id.strip().lower()
    matches = [name for name in known if prefix and name.startswith(prefix)]
    if len(matches) > 1:
        raise Refusal(f"'{typed_id}' starts the id of several {noun}s: {join_names(matches)}")
    if not matches:
        hint = "" if all(character in hexdigits for character in prefix) else _ID_HINT
        raise Refusal(
            f"no {noun} has an id that starts with '{typed_id}' ({len(known)} looked at)."
            + (did_you_mean(prefix, known) or hint)
        )
    return known[matches[0]]
