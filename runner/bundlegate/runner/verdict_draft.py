"""Asks a model to turn an expert's free text into a draft verdict, for the expert to confirm."""

from datetime import datetime
from typing import Literal

from bundlegate.base.errors import Refusal, ServiceFailure, refusing_as
from bundlegate.base.record import Record
from bundlegate.formats.verdict import ProposalSummary, Verdict
from bundlegate.llm.chat import Unanswered
from bundlegate.llm.client import Models
from bundlegate.llm.session import ModelSession
from bundlegate.measures.new_verdict import verdict_on
from bundlegate.runner.prompts import prompt


class _DraftedAnswer(Record):
    reason: str = ""
    answer: Literal["approve", "adjust", "reject", "unclear"]
    rate: str = ""


def draft_verdict(
    summary: ProposalSummary, text: str, models: Models, by: str, given_at: datetime
) -> Verdict:
    session = ModelSession(models, summary.verdict_id)
    asked = prompt("drafter", subject=summary, text=text)
    try:
        reading = models.run(lambda: session.ask("drafter", asked, _DraftedAnswer))
    except Unanswered as failure:
        kind = ServiceFailure if failure.stop == "service" else Refusal
        raise kind(f"no draft was made: {failure}") from None
    if reading.answer == "unclear":
        raise Refusal(f"the model found no decision in the text. It says: {reading.reason}")
    rate = "" if reading.answer == "reject" else reading.rate
    with refusing_as("the model's draft does not hold"):
        verdict = verdict_on(
            summary, reading.answer, rate=rate, reason=reading.reason, by=by, given_at=given_at
        )
    model = models.profile.model_of("drafter")
    return verdict.model_copy(update={"confirmed": False, "drafted_by": model, "source_text": text})
