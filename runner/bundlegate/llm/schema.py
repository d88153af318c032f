"""Turns a record type into a strict JSON schema that both OpenAI and Azure accept."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from bundlegate.base.record import Record
from bundlegate.llm.chat import Json

Choices = Mapping[str, Collection[str]]  # the values that a text field may take, by its name

# Far inside OpenAI's 1,000 values and 120,000 characters, since an enum is paid for in each call.
ENUM_VALUES = 120
ENUM_CHARACTERS = 4_000
ALL_ENUM_VALUES = 900
# A small model that is given no bounds repeats itself until its reply is cut off.
MOST_ITEMS = 8
LONGEST_TEXT = 600


def fits_enum(values: Collection[str]) -> bool:
    if not 0 < len(values) <= ENUM_VALUES or sum(map(len, values)) > ENUM_CHARACTERS:
        return False
    # OpenAI refuses these in a strict schema's literals.
    return not any('"' in value or "\\" in value or not value.isprintable() for value in values)


def strict_schema(shape: type[Record], choices: Choices, bounded: bool = False) -> Json:
    """Build a schema in which every field is required and no other is allowed.

    A field with `choices` becomes an enum if they fit. `bounded` limits lists and texts in length.
    """
    source = _source(shape)
    values_left = ALL_ENUM_VALUES

    def strict(node: Json, name: str) -> dict[str, Any]:
        nonlocal values_left
        if "$ref" in node:
            return strict(source["$defs"][node["$ref"].rpartition("/")[2]], name)
        if "anyOf" in node:
            return {"anyOf": [strict(option, name) for option in node["anyOf"]]}
        kind = node["type"]
        if kind == "object":
            properties = {key: strict(value, key) for key, value in node["properties"].items()}
            closed = {"required": list(properties), "additionalProperties": False}
            return {"type": kind, "properties": properties, **closed}
        if kind == "array":
            bound = {"maxItems": node.get("maxItems", MOST_ITEMS)} if bounded else {}
            return {"type": kind, "items": strict(node["items"], name), **bound}
        if kind != "string":
            return {"type": kind}
        values = [node["const"]] if "const" in node else node.get("enum", choices.get(name, ()))
        if fits_enum(values) and len(values) <= values_left:
            values_left -= len(values)
            return {"type": kind, "enum": list(values)}
        bound = {"maxLength": node.get("maxLength", LONGEST_TEXT)} if bounded else {}
        return {"type": kind, **bound}

    return strict(source, "")


@cache
def _source(shape: type[Record]) -> Json:
    return shape.model_json_schema()
