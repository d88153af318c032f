"""What measures really saved, as the ledger records it."""

import hashlib
from collections.abc import Mapping
from datetime import UTC
from typing import Annotated

from pydantic import AwareDatetime, Field, JsonValue, StrictBool

from bundlegate.base.record import Number, Record, StoredRecord
from bundlegate.formats.verdict import ProposalSummary, Words, answer_name


class MeasuredShare(Record):
    """One measure's part of a result."""

    proposal: ProposalSummary  # the one that was carried out
    saving: Number


class MeasuredResult(StoredRecord):
    """One file in the inbox's `results` folder. It is never changed: a later one replaces it."""

    measures: Annotated[tuple[MeasuredShare, ...], Field(min_length=1)]
    saving: Number  # of all of them together; it may be zero or negative
    rate: Number | None = None  # the saving as a share of what they claimed
    teaches_a_rate: StrictBool = True  # not if it is provisional, or within its noise
    by: Words
    reason: Words = ""
    given_at: AwareDatetime
    replaces: tuple[str, ...] = ()  # the names of earlier results
    meter: Mapping[str, JsonValue] | None = None  # how it was worked out from readings

    @property
    def name(self) -> str:
        return answer_name(self.measures[0].proposal.verdict_id, self.given_at)

    @property
    def file_name(self) -> str:
        digest = hashlib.sha256(self.to_json().encode()).hexdigest()[:12]
        return f"{self.given_at.astimezone(UTC):%Y%m%dT%H%M%SZ}-{digest}.json"
