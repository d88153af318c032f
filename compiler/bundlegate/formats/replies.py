"""What the proposer and the checker answer. A model writes the fields in this order."""

from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import model_validator
from pydantic.json_schema import SkipJsonSchema

from bundlegate.base.record import Number, Record
from bundlegate.formats.claim import Calculation, Claim
from bundlegate.formats.costs import AffectedItem
from bundlegate.formats.proposal import PriceBand, Proposal
from bundlegate.formats.work import CheckerVerdict


class _Answer(Record):
    rationale: str = ""
    answer: Literal["proposal", "unsupported"] = "proposal"
    measure: str = ""
    affected_items: tuple[AffectedItem, ...] = ()
    assumptions: tuple[PriceBand, ...] = ()


class Draft(Claim, _Answer):
    """A proposal, or the answer that the bundle supports none."""

    measure_type: str | SkipJsonSchema[None] = None
    calculation: Calculation | SkipJsonSchema[None] = None
    claimed_saving_nok: Number = Decimal(0)

    @property
    def proposal(self) -> Proposal:
        fields = {name: getattr(self, name) for name in Proposal.model_fields}
        return Proposal(**fields | {"measure_type": (self.measure_type or "").strip() or None})

    @model_validator(mode="before")
    @classmethod
    def _drops_filler(cls, data: Any) -> Any:
        """A strict schema makes a model fill every field, also when it declines."""
        if isinstance(data, dict) and data.get("answer") == "unsupported":
            cited = data["citations"] if isinstance(data.get("citations"), list) else ()
            paths = [path for path in cited if isinstance(path, str) and path.strip()]
            rationale = data.get("rationale", "")
            return {"answer": "unsupported", "rationale": rationale, "citations": paths}
        return data

    @model_validator(mode="after")
    def _proposes_something(self) -> Self:
        needed = {"affected_items", "claimed_saving_nok"} - self.model_fields_set
        lacking = sorted(needed | (set() if self.measure.strip() else {"measure"}))
        if self.answer == "proposal" and lacking:
            raise ValueError(f"lacks {', '.join(lacking)}")
        return self


class Review(Record):
    reason: str = ""
    verdict: CheckerVerdict
