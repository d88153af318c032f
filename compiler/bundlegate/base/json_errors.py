"""Pydantic's errors, retold in the terms of the person who typed the file."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from bundlegate.base.phrases import Phrase, did_you_mean, phrase

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_MISSING_KEY = ("missing", "missing_argument")
_MESSAGES = {
    "finite_number": "must be a finite number, not NaN or Infinity",
    "decimal_type": "must be a number",
    "string_type": "must be text in quotes",
    "string_too_short": "must not be empty",
    "too_short": "must not be empty",
    "tuple_type": "must be a list in [brackets]",
    "dict_type": "must be an object in {braces}",
    "model_type": "must be an object in {braces}",
}

Location = tuple[str | int, ...]

_STRING = r'"(?:[^"\\]++|\\.)*+"'  # possessive, or each character costs memory
_TOKEN = re.compile(rf"(?P<key>{_STRING})\s*:|{_STRING}|[{{}}\[\]]|[^\s,{{}}\[\]]+")


class MisplacedError(ValueError):
    """Raised by a model's own check, to point at the value inside it that is wrong."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.location = location


def explain(error: ValidationError, model: Any) -> Iterator[tuple[Location, str]]:
    """Turn pydantic's errors into one sentence for each mistake, with the place of its value."""
    details = error.errors()
    unknown = [detail["loc"] for detail in details if detail["type"] in _UNKNOWN_KEY]
    known = _keys_of(model) if unknown else set()
    suggest = cache(lambda key: did_you_mean(key, known - {key}))  # every row may repeat a slip
    suggesting = cache(lambda key: did_you_mean(key, known))
    suggestions = {at: suggest(str(at[-1])) for at in unknown}
    misspelt = {(at[:-1], suggestion) for at, suggestion in suggestions.items()}
    parents = {detail["loc"][:end] for detail in details for end in range(len(detail["loc"]))}
    for detail in details:
        at = detail["loc"]
        if detail["type"] in _UNKNOWN_KEY:
            yield (
                at,
                phrase(
                    "unknown key '{at}'.{suggestion}", at=dotted(at), suggestion=suggestions[at]
                ),
            )
        elif detail["type"] in _MISSING_KEY:
            if (at[:-1], suggesting(str(at[-1]))) not in misspelt:
                yield at, phrase("'{at}' is missing", at=dotted(at))
        elif at not in parents:  # a list is not also too short for having lost a bad item
            yield _about_value(detail)


def dotted(location: Location) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".")


def _about_value(detail: ErrorDetails) -> tuple[Location, str]:
    at, context = detail["loc"], detail.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, MisplacedError):
        return (*at, *cause.location), cause.args[0]
    if cause:
        reason = next((text for text in cause.args if isinstance(text, Phrase)), str(cause))
    elif context.get("ge") == 0:
        reason = "must not be negative"
    else:
        reason = _MESSAGES.get(detail["type"], detail["msg"].replace("Input should", "must"))
    if not isinstance(reason, Phrase):
        reason = phrase(reason)
    return at, phrase("{key}: {reason}", key=dotted(at), reason=reason) if at else phrase(
        "the file {reason}", reason=reason
    )


def _keys_of(model: Any) -> set[str]:
    schema = TypeAdapter(model).json_schema()
    parts = (schema, *schema.get("$defs", {}).values())
    keys = {key for part in parts for key in part.get("properties", ())}
    return keys | set(_named_tuple_fields(model))


def _named_tuple_fields(model: Any) -> Iterator[str]:
    """Find a named tuple's field names, which its JSON Schema leaves out."""
    for name in getattr(model, "_fields", ()):
        yield name
        yield from _named_tuple_fields(model.__annotations__[name])
    for argument in getattr(model, "__args__", ()):
        yield from _named_tuple_fields(argument)


def locations(text: str) -> Iterator[tuple[Location, int]]:
    """Where each key and list item starts. Only a file with a problem is read this slowly."""
    location: list[str | int] = []
    for token in _TOKEN.finditer(text):
        if token["key"]:
            location[-1] = json.loads(token["key"])
            yield tuple(location), token.start()
        elif token[0] in ("}", "]"):
            location.pop()
        else:
            if location and isinstance(location[-1], int):
                location[-1] += 1
                yield tuple(location), token.start()
            if token[0] in ("{", "["):
                location.append("" if token[0] == "{" else -1)


class Positions:
    def __init__(self, text: str) -> None:
        self._known: dict[Location, tuple[int, int]] = {(): (1, 1)}
        line, line_start, counted_to = 1, -1, 0
        for location, offset in locations(text):
            line += text.count("\n", counted_to, offset)
            line_start = max(line_start, text.rfind("\n", counted_to, offset))
            counted_to = offset
            self._known[location] = (line, offset - line_start)

    def of(self, location: Location) -> tuple[int, int]:
        """Find where a value starts, or where its parent does if the value is missing."""
        while location not in self._known:
            location = location[:-1]
        return self._known[location]
