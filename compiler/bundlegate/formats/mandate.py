"""`mandate.json`: what a run is ordered to evaluate. It never decides what is approved."""

from decimal import Decimal
from typing import Self

from pydantic import StrictBool, model_validator

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.phrases import phrase
from bundlegate.base.record import PositiveAmount, Record, SafeName, Text
from bundlegate.formats.claim import Claim

OWN_PROPOSAL = "own-proposal"


class _Named(Record):
    id: SafeName
    label: Text
    description: str = ""
    affected_codes: tuple[Text, ...] = ()
    bundle_id: Text | None = None


class Approach(Claim, _Named):
    claimed_saving_nok: PositiveAmount | None = None
    # Ids of other approaches. Lint checks them.
    requires: tuple[Text, ...] = ()
    excludes: tuple[Text, ...] = ()
    combines_with: tuple[Text, ...] = ()

    @property
    def codes(self) -> tuple[str, ...]:
        return self.affected_codes

    @model_validator(mode="after")
    def _names_each_code_once(self) -> Self:
        seen: set[str] = set()
        for place, code in enumerate(self.affected_codes):
            if code in seen:
                raise MisplacedError(
                    phrase("cost code '{code}' is listed twice", code=code), "affected_codes", place
                )
            seen.add(code)
        return self

    @model_validator(mode="after")
    def _grant_is_within_investment(self) -> Self:
        grant, investment = self.grant, self.investment
        if isinstance(grant, Decimal) and isinstance(investment, Decimal) and grant > investment:
            reason = phrase("the grant of '{id}' is more than its investment", id=self.id)
            raise MisplacedError(reason, "grant")
        return self


class Mandate(Record):
    objective: Text
    success_criteria: str = ""
    allow_own_proposals: StrictBool = True
    approaches: tuple[Approach, ...] = ()

    @property
    def agenda(self) -> tuple[Approach, ...]:
        """The approaches to evaluate: the mandate's, then the system's own if it is allowed."""
        own = Approach(id=OWN_PROPOSAL, label="The system's own proposal")
        return (*self.approaches, own) if self.allow_own_proposals else self.approaches

    @model_validator(mode="after")
    def _orders_something_distinct(self) -> Self:
        if not self.approaches and not self.allow_own_proposals:
            reason = "nothing to evaluate: no approaches, and allow_own_proposals is false"
            raise MisplacedError(reason, "allow_own_proposals")
        # Ids become file names, and Windows and macOS ignore letter case in those.
        seen: set[str] = set()
        for place, approach in enumerate(self.approaches):
            name = approach.id.casefold()
            if name in seen or name == OWN_PROPOSAL:
                why = (
                    phrase("is repeated")
                    if name in seen
                    else phrase("is reserved for the system's own proposal")
                )
                raise MisplacedError(
                    phrase("approach id '{id}' {why}", id=approach.id, why=why),
                    "approaches",
                    place,
                    "id",
                )
            seen.add(name)
        return self
