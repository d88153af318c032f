"""The version of the JSON that commands print."""

from collections.abc import Mapping
from typing import Any

JSON_FORMAT = 1  # keys may be added within a format, and none is renamed or removed


def versioned(*parts: Mapping[str, Any]) -> dict[str, Any]:
    """Join the parts into one object that starts with its `format`."""
    return {"format": JSON_FORMAT} | {key: value for part in parts for key, value in part.items()}
