"""What measures really saved, as the ledger records it."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, date
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StrictBool

from bundlegate.base.record import Number, Record, StoredRecord
from bundlegate.formats.reasons import Reason
from bundlegate.formats.verdict import MeasureKey, ProposalSummary, Words, answer_name


class MeasuredShare(Record):
    """One measure's part of a result."""

    proposal: ProposalSummary  # the one that was carried out
    saving: Number
    expected: Number  # just before it was measured


class MeterReport(Record):
    """How a result was worked out from readings. Quantities are for one year."""

    method: Literal["degree_days", "like_months"]
    unit: str
    saved_quantity: Number
    baseline_quantity: Number  # what would have been used without the measures
    margin: Number  # the saved quantity lies within ± this, with 90% confidence
    uncertainty: Number | None  # the margin as a share of it; None if nothing was saved
    cv_rmse: Number
    within_noise: StrictBool
    provisional: StrictBool
    covers_every_line: StrictBool  # false if a measure also saves what the meter cannot show
    unit_costs: tuple[Number, ...]  # for each measure, as when it was proposed
    installed: tuple[date, date]
    days_before: int
    days_after: int
    notes: tuple[str, ...] = ()
    files: Mapping[str, str] = {}  # the SHA-256 of each, by name

    @property
    def weather_corrected(self) -> bool:
        """If not, the margin covers only the scatter between months, and the true one is wider."""
        return self.method == "degree_days"

    @property
    def teaches_a_rate(self) -> bool:
        return self.covers_every_line and not (self.provisional or self.within_noise)

    @property
    def caveats(self) -> tuple[Reason, ...]:
        """What must be said wherever the result is shown."""
        applies = {
            "result-provisional": self.provisional,
            "result-within-noise": self.within_noise,
            "result-partial": not self.covers_every_line,
            "result-no-weather": not self.weather_corrected,
        }
        return tuple(Reason.of(kind) for kind in applies if applies[kind])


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
    meter: MeterReport | None = None

    def share_of(self, key: MeasureKey) -> MeasuredShare:
        return next(share for share in self.measures if share.proposal.measure_key == key)

    @property
    def caveats(self) -> tuple[Reason, ...]:
        return self.meter.caveats if self.meter else ()

    @property
    def name(self) -> str:
        return answer_name(self.measures[0].proposal.verdict_id, self.given_at)

    @property
    def file_name(self) -> str:
        digest = hashlib.sha256(self.to_json().encode()).hexdigest()[:12]
        return f"{self.given_at.astimezone(UTC):%Y%m%dT%H%M%SZ}-{digest}.json"
