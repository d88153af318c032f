"""What the proposer and the checker answer. A model writes the fields in this order."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from bundlegate.base.record import Number, Record, Text
from bundlegate.formats.claim import Calculation, Claim, Cost, Lifetime, Recurs, TypedCalculation
from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import PriceBand, Proposal, ProposedItem
from bundlegate.formats.work import CheckerVerdict

# The schema asks a model only for codes, citations and formulas: the validator finds the figures
# and does the arithmetic. A reply may still give all that a proposal can.
_Formula = Annotated[
    TypedCalculation | None,
    BeforeValidator(
        lambda formula: formula.strip() or None if isinstance(formula, str) else formula
    ),
    WithJsonSchema({"type": "string"}),
]


class _Item(Record):
    code: Text
    quantity: SkipJsonSchema[Number | None] = None
    unit_cost: SkipJsonSchema[Number | None] = None
    saving: _Formula = None


class _PricedItem(_Item):
    quantity: Number
    unit_cost: Number


class _Answer(Record):
    rationale: str = ""
    answer: Literal["proposal", "unsupported"] = "proposal"
    measure: str = ""
    affected_items: tuple[_Item, ...] = ()
    assumptions: SkipJsonSchema[tuple[PriceBand, ...]] = ()


class Draft(Claim, _Answer):
    """A proposal, or the answer that the bundle supports none."""

    measure_type: str | SkipJsonSchema[None] = None
    calculation: _Formula = None
    claimed_saving_nok: SkipJsonSchema[Number | None] = None
    # A strict schema would make the model invent these. They come from the mandate instead.
    investment: SkipJsonSchema[Cost | None] = None
    grant: SkipJsonSchema[Cost | None] = None
    added_cost: SkipJsonSchema[Cost | None] = None
    lifetime_years: SkipJsonSchema[Lifetime | None] = None
    recurs: SkipJsonSchema[Recurs | None] = None

    @property
    def proposal(self) -> Proposal:
        """Without what a strict schema made the model fill in for no reason."""
        fields = {name: getattr(self, name) for name in Proposal.model_fields}
        is_split = len(self.affected_items) > 1 or not self.calculation
        fields["affected_items"] = [
            dict(item) | {"saving": item.saving if is_split else None}
            for item in self.affected_items
        ]
        fields["measure_type"] = (self.measure_type or "").strip() or None
        return Proposal(**fields)

    @model_validator(mode="before")
    @classmethod
    def _drops_filler(cls, data: Any) -> Any:
        declines = isinstance(data, dict) and data.get("answer") == "unsupported"
        return _without_filler(data) if declines else data

    @model_validator(mode="after")
    def _proposes_something(self) -> Self:
        if self.answer == "proposal" and (lacking := self._lacking()):
            raise ValueError(f"lacks {', '.join(lacking)}")
        return self

    def _lacking(self) -> list[str]:
        needed = {"affected_items"} - self.model_fields_set
        return sorted(needed | (set() if self.measure.strip() else {"measure"}))


class UnanchoredDraft(Draft):
    """With no baseline, the model must state each line's quantity and price."""

    affected_items: tuple[_PricedItem, ...] = ()


UNKNOWN = "unknown"  # in place of a formula, where the bundle supports none


def _ask_for_few_keys(schema: dict[str, Any]) -> None:
    # The formula comes first: a small model that explains first does its own arithmetic, wrongly.
    keys = ("saved", "citations", "measure_type", "rationale")
    schema["properties"] = {key: schema["properties"][key] for key in keys}


class OneLineDraft(Draft):
    """For an approach on one cost line. The model says only what is saved, and the program supplies
    the name, the line and its price. A reply without `saved` is read as a whole draft."""

    model_config = ConfigDict(json_schema_extra=_ask_for_few_keys)

    saved: str = ""

    @model_validator(mode="before")
    @classmethod
    def _declines_without_a_formula(cls, data: Any) -> Any:
        saved = data.get("saved") if isinstance(data, dict) else None
        if isinstance(saved, str) and saved.strip(" .\n").casefold() in ("", UNKNOWN, "ukjent"):
            return _without_filler(data)
        return data

    def _lacking(self) -> list[str]:
        return [] if self.saved else super()._lacking()

    def for_approach(self, approach: Approach) -> Proposal:
        """The proposal, with `saved` as its calculation and not yet priced."""
        return Proposal(
            measure=approach.label,
            measure_type=approach.measure_type or (self.measure_type or "").strip() or None,
            rationale=self.rationale,
            affected_items=tuple(ProposedItem(code=code) for code in approach.affected_codes),
            citations=tuple(dict.fromkeys(self.citations)),
            calculation=Calculation(expression=self.saved.strip()),
        )


def _without_filler(data: dict[str, Any]) -> dict[str, Any]:
    """A strict schema makes a model fill every field, also when it declines."""
    cited = data["citations"] if isinstance(data.get("citations"), list) else ()
    paths = [path for path in cited if isinstance(path, str) and path.strip()]
    return {"answer": "unsupported", "rationale": data.get("rationale", ""), "citations": paths}


class Review(Record):
    # The verdict comes first: a small model that explains first talks itself into rejecting.
    verdict: CheckerVerdict
    reason: str = ""


class BareReview(Review):
    """Asks for no reason, since a small model would copy one from its prompt's examples."""

    reason: SkipJsonSchema[str] = ""


class Objection(Record):
    reason: str
