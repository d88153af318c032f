"""What a measure is said to save, and on what grounds."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.record import Number, Record, Text

ASSUMPTION = "assumption"  # the source of an input that the bundle does not hold

Aggregate = Literal["sum", "mean"]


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


class Claim(Record):
    """The keys that an approach, a model's draft, a proposal and a settlement's line share.

    Each of those inherits them, so the JSON stays flat and a new key is added here alone. They
    list `Claim` as their first base, which puts its keys after those of the other base.
    """

    measure_type: Text | None = None
    citations: tuple[Text, ...] = ()
    calculation: TypedCalculation | None = None
    claimed_saving_nok: Number | None = None

    @property
    def codes(self) -> tuple[str, ...]:
        """The cost lines that the claim is made on."""
        raise NotImplementedError

    @property
    def sources(self) -> tuple[str, ...]:
        """Its citations and its inputs' sources, as they are written."""
        inputs = self.calculation.inputs if self.calculation else ()
        return (*self.citations, *(given.source for given in inputs))

    def claim_fields(self) -> dict[str, Any]:
        """The shared keys, for handing the claim on to the next record."""
        return {name: getattr(self, name) for name in Claim.model_fields}
