"""Finds the columns that change a row's price: a discount, a factor, or a price unit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from math import prod
from typing import Literal

from bundlegate.authoring.prices import words
from bundlegate.authoring.tables.table import Row, StoredDate
from bundlegate.base.numerals import readings_of

Adjustment = Literal["discount", "factor"]

_NUMBER = re.compile(r"\b(\d[\d ,.]*)(%?)")  # also in `per 100`, but not in `m2`
_MOST_COMBINED = 3  # each one multiplies the readings to try
_ONE = Decimal(1)


def adjustment_named(name: str) -> Adjustment | None:
    if words.DISCOUNT.match(name):
        return "discount"
    return "factor" if words.FACTOR.match(name) else None


def changing_cells(
    adjustments: Mapping[int, Adjustment], row: Row
) -> Iterator[tuple[str, Sequence[Decimal]]]:
    """List the cells that change the price, each with every multiplier that it can mean."""
    for column, kind in adjustments.items():
        cell = row.cell(column)
        if multipliers := [it for it in _multipliers(kind, cell) if it != _ONE]:
            yield cell, multipliers


def possible_prices(
    adjustments: Mapping[int, Adjustment], row: Row, price: Decimal
) -> Iterator[Decimal]:
    """List the prices that the adjustments could give, starting with the price as it stands."""
    choices = [(_ONE, *multipliers) for _, multipliers in changing_cells(adjustments, row)]
    return (prod(chosen, start=price) for chosen in product(*choices[:_MOST_COMBINED]))


def _multipliers(kind: Adjustment, cell: str) -> Iterator[Decimal]:
    match = _NUMBER.search(cell)
    if not match or type(cell) is StoredDate:
        return
    for number in readings_of(match[1].rstrip(" ,.")).values():
        value = number / 100 if match[2] else number
        if kind == "discount":  # 20 and 0.2 both mean a fifth off
            yield from (_ONE - value / 100, _ONE - value)
        else:  # 1.25 is a mark-up, and 100 a price per hundred
            yield from (value, _ONE / value) if value else (value,)
