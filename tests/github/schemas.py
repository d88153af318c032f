"""Holds the loopback API and its events to GitHub's published OpenAPI descriptions."""

import json
import os
import re
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

FOLDER = os.environ.get("BUNDLEGATE_TEST_OPENAPI")
_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "null": None}


def _with_null_as_a_type(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type."""
    if node.get("nullable") is True and isinstance(node.get("type"), str):
        node["type"] = [node["type"], "null"]
        if "enum" in node:
            node["enum"].append(None)
    return node


@cache
def _description(name):
    return json.loads(Path(FOLDER, f"{name}.json").read_bytes(), object_hook=_with_null_as_a_type)


def _resolved(node, root):
    while "$ref" in node:
        section, name = node["$ref"].split("/")[2:]
        node = root["components"][section][name]
    return node


def _filled(schema, value, root):
    """The value with blanks for what it lacks. A key that GitHub does not publish is an error."""
    schema = _resolved(schema, root)
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return _filled(choices[0], value, root)
    if parts := [_resolved(part, root) for part in schema.get("allOf", ())]:
        properties = {k: v for part in reversed(parts) for k, v in part["properties"].items()}
        required = [key for part in parts for key in part.get("required", ())]
        schema = {"type": "object", "properties": properties, "required": required}
    if value is ...:
        kind = schema.get("type", "object")
        kind = kind if isinstance(kind, str) else "null" if "null" in kind else kind[0]
        if kind != "object":
            return schema["enum"][0] if "enum" in schema and kind != "null" else _BLANKS[kind]
        value = {}
    if isinstance(value, list):
        return [_filled(schema["items"], item, root) for item in value]
    if isinstance(value, dict) and (properties := schema.get("properties")):
        wanted = dict.fromkeys(schema.get("required", ()), ...) | value
        return {key: _filled(properties[key], each, root) for key, each in wanted.items()}
    return value


def _conforming(content, value, root, fill=True):
    schema = content["content"]["application/json"]["schema"]
    value = _filled(schema, value, root) if fill else value
    Draft202012Validator({**schema, "components": root["components"]}).validate(value)
    return value


def event(name, payload):
    if not FOLDER:
        return payload
    root = _description("webhooks")
    return _conforming(root["webhooks"][name]["post"]["requestBody"], payload, root)


def exchange(method, template, query, body, status, reply):
    """Checks a request and its successful reply, and returns the reply in full."""
    if not FOLDER:
        return reply
    root = _description("rest")
    operation = root["paths"][re.sub("^/repo", "/repos/{owner}/{repo}", template)][method.lower()]
    known = {_resolved(each, root)["name"] for each in operation.get("parameters", ())}
    assert query.keys() <= known
    if body is not None:
        _conforming(operation["requestBody"], body, root, fill=False)
    return _conforming(_resolved(operation["responses"][str(status)], root), reply, root)
