"""Finds changes to `bundlegate.toml`. All need review, since they could loosen the checks."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from bundlegate.base.phrases import format_number
from bundlegate.compiler.rules.catalogue import LEVELS, severity_of
from bundlegate.formats.diff import Change
from bundlegate.formats.settings import Settings

_RANK = {"off": 0, "warning": 1, "error": 2}
Key = tuple[str, ...]


def settings_changes(old: Settings, new: Settings) -> Iterator[Change]:
    before, after = dict(_flattened(old)), dict(_flattened(new))
    for key in {**before, **after}:
        if before.get(key) == after.get(key):
            continue
        name, values = ".".join(key), (_shown(before.get(key)), _shown(after.get(key)))
        if key[:2] in (("lint", "rules"), ("lint", "paths")) and key[-1] in LEVELS:
            levels = _level(key, before), _level(key, after)
            if _RANK[levels[1]] < _RANK[levels[0]]:
                where = f" for {key[2]}" if key[1] == "paths" else ""
                message = f"{key[-1]} is lowered from {levels[0]} to {levels[1]}{where}"
                yield Change("rule-lowered", name, message, *levels, True)
                continue
        yield Change("settings", name, f"{name}: {values[0]} → {values[1]}", *values, True)
    patterns = old.lint.paths, new.lint.paths
    if [p for p in patterns[0] if p in patterns[1]] != [p for p in patterns[1] if p in patterns[0]]:
        message = "lint.paths stand in another order, and the last that matches wins"
        yield Change("settings", "lint.paths", message, needs_review=True)


def _flattened(value: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    table = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(table, Mapping):
        for name, inner in table.items():
            yield from _flattened(inner, (*key, name))
    else:
        yield key, value


def _level(key: Key, values: Mapping[Key, Any]) -> str:
    rule = key[-1]
    level: str = (
        values.get(key) or values.get(("lint", "rules", rule)) or severity_of(rule, "project")
    )
    return level


def _shown(value: Any) -> str:
    if isinstance(value, Decimal):
        return format_number(value)
    return "not set" if value is None else json.dumps(value, ensure_ascii=False, default=str)
