"""What a measure is said to save, and on what grounds."""

from typing import Any

from bundlegate.base.record import Number, Record, Text

ASSUMPTION = "assumption"  # the source of an input that the bundle does not hold


class Input(Record):
    name: Text
    value: Number
    source: Text


class Calculation(Record):
    expression: Text
    inputs: tuple[Input, ...] = ()


class Claim(Record):
    """The keys that an approach, a model's draft, a proposal and a settlement's line share.

    Each of those inherits them, so the JSON stays flat and a new key is added here alone. They
    list `Claim` as their first base, which puts its keys after those of the other base.
    """

    measure_type: Text | None = None
    citations: tuple[Text, ...] = ()
    calculation: Calculation | None = None
    claimed_saving_nok: Number | None = None

    @property
    def codes(self) -> tuple[str, ...]:
        """The cost lines that the claim is made on."""
        raise NotImplementedError

    def claim_fields(self) -> dict[str, Any]:
        """The shared keys, for handing the claim on to the next record."""
        return {name: getattr(self, name) for name in Claim.model_fields}
