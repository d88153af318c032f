"""The two number files."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.phrases import format_number, phrase
from bundlegate.base.record import Amount, Number, PositiveAmount, Record, Text

DEFAULT_CURRENCY = "NOK"
DEFAULT_SAVING_SHARE = Decimal("0.30")

Share = Annotated[PositiveAmount, Field(le=1)]
Period = Literal["year", "total"]
Band = tuple[Amount, Amount]  # the lowest and highest unit cost


class CostLine(Record):
    quantity: Amount
    unit_cost: Amount
    description: str | None = None
    unit: str | None = None
    dimension: str | None = None
    source: str | None = None
    max_saving_share: Share | None = None  # in place of the baseline's

    @property
    def total(self) -> Decimal:
        return self.quantity * self.unit_cost


class AffectedItem(Record):
    """A cost line with the quantity and price that a measure states for it."""

    code: Text
    quantity: Number
    unit_cost: Number


class Baseline(Record):
    """`cost-baseline.json`: the project's real cost lines."""

    project_id: Text
    currency: Text = DEFAULT_CURRENCY
    period: Period = "year"  # what the quantities cover
    max_saving_share: Share = DEFAULT_SAVING_SHARE
    items: Annotated[Mapping[str, CostLine], Field(min_length=1)]

    @property
    def total(self) -> Decimal:
        return sum((line.total for line in self.items.values()), Decimal(0))


def check_shape(items: Sequence[AffectedItem], bands: Mapping[str, Band]) -> None:
    """Raises MisplacedError unless amounts are positive, no code stands twice, and each band
    holds its price."""
    prices: dict[str, Decimal] = {}
    for place, item in enumerate(items):
        if item.code in prices:
            raise MisplacedError(
                phrase("cost code '{code}' is listed twice", code=item.code),
                "affected_items",
                place,
            )
        for field, amount in (("quantity", item.quantity), ("unit_cost", item.unit_cost)):
            if amount <= 0:
                reason = phrase(
                    "{code}: {field} must be above zero, not {amount}",
                    code=item.code,
                    field=field,
                    amount=format_number(amount),
                )
                raise MisplacedError(reason, "affected_items", place, field)
        prices[item.code] = item.unit_cost
    for code, (low, high) in bands.items():
        band = phrase(
            "{code}: the band {low}–{high}",
            code=code,
            low=format_number(low),
            high=format_number(high),
        )
        if not 0 <= low <= high:
            raise MisplacedError(
                phrase("{band} must rise from zero or more", band=band), "assumptions", code
            )
        if code in prices and not low <= prices[code] <= high:
            reason = phrase(
                "{band} does not hold its unit cost {price}",
                band=band,
                price=format_number(prices[code]),
            )
            raise MisplacedError(reason, "assumptions", code)


class Candidate(Record):
    """`validator-input.json`: the one projected measure, with the project's price bands."""

    project_id: Text
    measure: Text
    measure_type: Text | None = None
    affected_items: Annotated[tuple[AffectedItem, ...], Field(min_length=1)]
    claimed_saving_nok: PositiveAmount
    assumptions: Mapping[str, Band] = {}

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(item.code for item in self.affected_items)

    @model_validator(mode="after")
    def _has_sound_shape(self) -> Self:
        check_shape(self.affected_items, self.assumptions)
        return self
