"""What a measure is said to save and to cost, and on what grounds."""

from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, WithJsonSchema, model_validator

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.record import Amount, Number, Record, Text

ASSUMPTION = "assumption"  # the source of an input that the bundle does not hold

COST_KEYS = ("investment", "grant", "added_cost")
ECONOMIC_KEYS = (*COST_KEYS, "lifetime_years", "recurs")
LONGEST_LIFETIME = 200  # years; more is a date or a number of running hours

Aggregate = Literal["sum", "mean"]
Recurs = Literal["yearly", "once"]


class Input(Record):
    """A named figure, or the sum or mean of a table's column."""

    name: Text
    value: Number | None = None
    source: Text
    quote: Text | None = None  # words that pick its place in the source
    low: Number | None = None
    high: Number | None = None
    column: Text | None = None
    aggregate: Aggregate | None = None

    @model_validator(mode="after")
    def _says_what_it_is(self) -> Self:
        if (self.column is None) != (self.aggregate is None):
            raise MisplacedError(f"the input '{self.name}' needs both 'column' and 'aggregate'")
        if self.value is None and self.column is None:
            raise MisplacedError(f"the input '{self.name}' needs a 'value', or a 'column'")
        if (self.low is None) != (self.high is None):
            raise MisplacedError(f"the input '{self.name}' needs both 'low' and 'high'")
        return self


class Calculation(Record):
    expression: Text | None = None  # may be left out where each item has its own saving
    inputs: tuple[Input, ...] = ()


def _from_expression(typed: object) -> object:
    return {"expression": typed} if isinstance(typed, str) else typed


# As people type it: an expression alone, or an object with its inputs.
TypedCalculation = Annotated[
    Calculation, BeforeValidator(_from_expression, json_schema_input_type=str | Calculation)
]


class CostCalculation(Calculation):
    expression: Text
    citations: tuple[Text, ...] = ()  # in place of the claim's


def _amount_or_calculation(typed: object) -> object:
    """Check it as the one that it looks like, so that a mistake gets one message and not two."""
    if isinstance(typed, str | dict | CostCalculation):
        return CostCalculation.model_validate(_from_expression(typed))
    return _amount_checker().validate_python(typed)


@cache
def _amount_checker() -> TypeAdapter[Decimal]:
    return TypeAdapter(Amount)


Cost = Annotated[
    Amount | CostCalculation,
    BeforeValidator(_amount_or_calculation, json_schema_input_type=Amount | str | CostCalculation),
]
Lifetime = Annotated[
    Number,
    Field(gt=0, le=LONGEST_LIFETIME),
    WithJsonSchema({"type": "number", "exclusiveMinimum": 0, "maximum": LONGEST_LIFETIME}),
]


class Claim(Record):
    """The keys that an approach, a model's draft, a proposal and a settlement's line share.

    Each of those inherits them, so the JSON stays flat and a new key is added here alone. They
    list `Claim` as their first base, which puts its keys after those of the other base.
    """

    measure_type: Text | None = None
    citations: tuple[Text, ...] = ()
    calculation: TypedCalculation | None = None
    claimed_saving_nok: Number | None = None
    investment: Cost | None = None  # None is unknown, not zero
    grant: Cost | None = None
    added_cost: Cost | None = None  # a year
    lifetime_years: Lifetime | None = None
    recurs: Recurs | None = None  # by default `once` if the baseline's period is `total`

    @property
    def codes(self) -> tuple[str, ...]:
        """The cost lines that the claim is made on."""
        raise NotImplementedError

    @property
    def sources(self) -> tuple[str, ...]:
        """Its citations and its inputs' sources, as they are written."""
        costs = self.cost_calculations.values()
        calculations = filter(None, (self.calculation, *costs))
        return (
            *self.citations,
            *(citation for cost in costs for citation in cost.citations),
            *(given.source for calculation in calculations for given in calculation.inputs),
        )

    @property
    def cost_calculations(self) -> dict[str, CostCalculation]:
        """Those of the investment, grant and added cost that are not plain amounts."""
        stated = {key: getattr(self, key) for key in COST_KEYS}
        return {key: cost for key, cost in stated.items() if isinstance(cost, CostCalculation)}

    def with_economics_of(self, other: "Claim") -> Self:
        """Fill in the economic keys that this claim leaves out. They keep the other's citations."""
        stated = {key: getattr(other, key) for key in ECONOMIC_KEYS}
        for key, cost in other.cost_calculations.items():
            stated[key] = cost.model_copy(update={"citations": cost.citations or other.citations})
        return self.model_copy(
            update={key: value for key, value in stated.items() if getattr(self, key) is None}
        )

    def claim_fields(self) -> dict[str, Any]:
        """The shared keys, for handing the claim on to the next record."""
        return {name: getattr(self, name) for name in Claim.model_fields}
