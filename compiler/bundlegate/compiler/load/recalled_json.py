"""A JSON file that loaded before, recalled without pydantic.

Importing pydantic takes longer than all the rest of a commit's lint. So the cache keeps each valid
record's fields and properties as plain data, and the rules get an object that answers to the same
names. Only `lint` and `build` ask for these; other commands have the records themselves.
"""

from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from bundlegate.base.json_positions import Positions


class RecalledFile:
    """Stands in for a JsonFile."""

    def __init__(self, plain: Any, text: str) -> None:
        self.value, self.text = _from_plain(plain), text

    def position(self, *location: str | int) -> tuple[int, int]:
        return self._positions.of(location)

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.text)


def to_plain(value: Any) -> Any:
    """Lists mark what marshal has no type for; a record's own sequences are tuples."""
    if isinstance(value, Decimal):
        return ["decimal", str(value)]
    if isinstance(value, tuple):
        return tuple(map(to_plain, value))
    if isinstance(value, Mapping):
        return {key: to_plain(inner) for key, inner in value.items()}
    if (fields := getattr(type(value), "model_fields", None)) is None:
        return value
    properties = (name for name, each in vars(type(value)).items() if isinstance(each, property))
    return ["record", {name: to_plain(getattr(value, name)) for name in (*fields, *properties)}]


def _from_plain(plain: Any) -> Any:
    match plain:
        case tuple():
            return tuple(map(_from_plain, plain))
        case dict():
            return {key: _from_plain(inner) for key, inner in plain.items()}
        case ["decimal", digits]:
            return Decimal(digits)
        case [_, fields]:
            return SimpleNamespace(**_from_plain(fields))
    return plain
